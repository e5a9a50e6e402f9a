//! The new content of a file while it is being written. It has no name, so nothing is left if the process ends.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use super::signals::Postponed;

const NAME_PREFIX: &str = ".rankscope-";

pub struct Draft {
    pub file: File,
    /// The permissions of the file that it becomes, before the umask is applied.
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has modes"))]
    mode: u32,
}

impl Draft {
    pub fn in_folder(folder: &Path, mode: u32) -> io::Result<Self> {
        if let Some(file) = create_linkable(folder, mode) {
            return Ok(Self { file, mode });
        }
        // Here the file has a name for a moment.
        let _postponed = Postponed::new();
        Ok(Self {
            file: tempfile::tempfile_in(folder)?,
            mode,
        })
    }

    /// A file in `folder` with this content, which is removed unless it is persisted.
    pub fn named_in(&mut self, folder: &Path) -> io::Result<NamedTempFile> {
        let mut builder = Builder::new();
        builder.prefix(NAME_PREFIX);
        if let Ok(linked) = builder.make_in(folder, |name| link(&self.file, name)) {
            return Ok(linked);
        }
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(self.mode));
        let mut copy = builder.tempfile_in(folder)?;
        self.file.rewind()?;
        io::copy(&mut self.file, copy.as_file_mut())?;
        // A network file system reports a full disk only now.
        copy.as_file().sync_all()?;
        Ok(copy)
    }
}

/// A file without a name that can be given one later, which saves a copy. Most local file systems offer it.
#[cfg(target_os = "linux")]
fn create_linkable(folder: &Path, mode: u32) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options()
        .read(true)
        .write(true)
        .mode(mode)
        .custom_flags(libc::O_TMPFILE)
        .open(folder)
        .ok()
}

#[cfg(target_os = "linux")]
fn link(file: &File, name: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD};

    let linked = file.try_clone()?;
    rustix::fs::linkat(
        CWD,
        format!("/proc/self/fd/{}", file.as_raw_fd()),
        CWD,
        name,
        AtFlags::SYMLINK_FOLLOW,
    )?;
    Ok(linked)
}

#[cfg(not(target_os = "linux"))]
fn create_linkable(_folder: &Path, _mode: u32) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_file: &File, _name: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
