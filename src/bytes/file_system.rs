//! What differs between operating systems and between file systems.

use std::fs::File;
use std::io;
use std::path::Path;

/// A plain `open` would wait for a writer if a pipe has taken the file's place.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    match options.read(true).open(path) {
        // A file server on this machine holds a lease on the file, and gives it up for those who wait.
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => File::open(path),
        opened => opened,
    }
}

/// Whether the file is missing or forbidden, as opposed to the system failing or running out of something.
pub fn is_unavailable_to_user(cause: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    #[cfg(unix)]
    if cause.raw_os_error() == Some(libc::ELOOP) {
        return true;
    }
    matches!(
        cause.kind(),
        NotFound | PermissionDenied | NotADirectory | InvalidFilename
    )
}

/// One call, which may read less than the buffer holds.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}

#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match read_at(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

/// Whether the file is known to be on this machine's own disks or in its memory.
#[cfg(target_os = "linux")]
pub fn is_local(file: &File) -> bool {
    rustix::fs::fstatfs(file).is_ok_and(|system| is_local_type(system.f_type as u32))
}

/// Whether the path is known to be on a file system where every call goes over the network.
#[cfg(target_os = "linux")]
pub fn is_remote(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|system| !is_local_type(system.f_type as u32))
}

#[cfg(target_os = "macos")]
pub fn is_remote(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|system| system.f_flags & libc::MNT_LOCAL as u32 == 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_remote(_path: &Path) -> bool {
    false
}

/// The local ones are listed, since new cluster file systems keep appearing and a read is right on any of them.
#[cfg(target_os = "linux")]
fn is_local_type(magic_number: u32) -> bool {
    const LOCAL: [u32; 16] = [
        0x0000_EF53, // ext2, ext3 and ext4
        0x5846_5342, // XFS
        0x9123_683E, // Btrfs
        0x2FC1_2FC1, // ZFS
        0xF2F5_2010, // F2FS
        0xCA45_1A4E, // bcachefs
        0x3153_464A, // JFS
        0x5265_4973, // ReiserFS
        0x0102_1994, // tmpfs
        0x8584_58F6, // ramfs
        0x794C_7630, // overlayfs, the root of a container
        0x7371_7368, // SquashFS
        0xE0F5_E1E2, // EROFS
        0x0000_4D44, // FAT
        0x2011_BAB0, // exFAT
        0x7366_746E, // NTFS
    ];
    LOCAL.contains(&magic_number)
}

#[cfg(target_os = "macos")]
pub fn is_local(file: &File) -> bool {
    rustix::fs::fstatfs(file).is_ok_and(|system| system.f_flags & libc::MNT_LOCAL as u32 != 0)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn is_local(_file: &File) -> bool {
    true
}

#[cfg(test)]
mod tests {
    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_system_is_remote_unless_it_is_known_to_be_local() {
        let weka = 0x1803_1977;
        let lustre = 0x0BD0_0BD0;
        let unheard_of = 0x1234_5678;
        assert!(
            ![weka, lustre, unheard_of]
                .into_iter()
                .any(super::is_local_type)
        );
        assert!(super::is_local_type(libc::EXT4_SUPER_MAGIC as u32));
    }
}
