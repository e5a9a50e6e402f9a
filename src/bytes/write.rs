//! The one way in which the program writes a file for the user.
//!
//! The outcome is that of `cp`: links are followed, pipes and devices are written into, a read-only file is refused,
//! and a file that exists keeps its mode, its owner and its other names. Unlike `cp`, it touches the target only once
//! all of the content exists, so a failure or a signal leaves the old file whole and no temporary file behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::signals::Postponed;
use crate::error::{Error, Result};

const ORDINARY_MODE: u32 = 0o666;
const PRIVATE_MODE: u32 = 0o600;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes what `fill` produces to `path`. Nothing reaches the path unless `fill` succeeds.
pub fn write_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    write_with_mode(path, ORDINARY_MODE, fill)
}

/// The same, but a file that is new can be read only by its owner.
pub fn write_private_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    write_with_mode(path, PRIVATE_MODE, fill)
}

fn write_with_mode<T>(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let failed = |cause| explain(path, cause);
    let target = Target::open(path).map_err(failed)?;
    let mut draft = target.draft(mode).map_err(failed)?;
    let result = fill(&mut draft.file).map_err(|error| error.about(path))?;
    target.receive(draft).map_err(failed)?;
    Ok(result)
}

fn explain(path: &Path, cause: io::Error) -> Error {
    let cause = match cause.kind() {
        // Whoever read the pipe has seen enough.
        io::ErrorKind::BrokenPipe => return Error::cancelled(),
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        io::ErrorKind::Other => cause.to_string(),
        // The full text may name a temporary file.
        kind if cause.raw_os_error().is_none() => kind.to_string(),
        _ => cause.to_string(),
    };
    Error::in_file(path, format!("cannot write: {cause}"))
        .advise("Choose a file that you may write, in a folder that exists and has room.")
}

/// What a path leads to. The paths in it are those at the end of any symbolic links.
enum Target {
    New(PathBuf),
    Existing(File, PathBuf),
    /// A pipe, a device, or a file that a process holds open and that was named as `/dev/stdout` is.
    Stream(File),
}

impl Target {
    fn open(path: &Path) -> io::Result<Self> {
        let links = follow_links(path);
        let end = links.last().map_or(path, PathBuf::as_path).to_owned();
        // The system follows the links itself, and so applies its own rules to them.
        let file = match File::options().write(true).open(path) {
            Ok(file) => file,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::New(end)),
            Err(cause) => return Err(cause),
        };
        let metadata = file.metadata()?;
        let names_descriptor = links
            .iter()
            .any(|link| link.starts_with("/proc") || link.starts_with("/dev/fd"));
        if !metadata.is_file() || names_descriptor {
            return Ok(Self::Stream(file));
        }
        // The system lets root open it all the same.
        if metadata.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        Ok(Self::Existing(file, end))
    }

    fn draft(&self, mode: u32) -> io::Result<Draft> {
        let elsewhere = || Draft::in_folder(&std::env::temp_dir(), PRIVATE_MODE);
        match self {
            Self::New(path) => Draft::in_folder(folder_of(path), mode),
            // A file can be writable in a folder that is not.
            Self::Existing(_, path) => {
                Draft::in_folder(folder_of(path), PRIVATE_MODE).or_else(|_| elsewhere())
            }
            Self::Stream(_) => elsewhere(),
        }
    }

    fn receive(self, mut draft: Draft) -> io::Result<()> {
        match self {
            Self::New(path) => {
                let _postponed = Postponed::new();
                draft.named_in(folder_of(&path))?.persist(&path)?;
            }
            Self::Existing(mut old, path) => {
                // A crash must not leave an empty file in place of the old one.
                draft.file.sync_all()?;
                let _postponed = Postponed::new();
                if replace(&old, &path, &mut draft).is_err() {
                    overwrite(&mut old, &mut draft.file)?;
                }
            }
            // A reader can stall for ever, so signals are not postponed.
            Self::Stream(mut stream) => {
                if stream.metadata()?.is_file() {
                    stream.set_len(0)?;
                }
                draft.file.rewind()?;
                io::copy(&mut draft.file, &mut stream)?;
            }
        }
        Ok(())
    }
}

/// The path, and then the path that each symbolic link leads to. The last need not exist.
fn follow_links(path: &Path) -> Vec<PathBuf> {
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next)
        .take(MOST_LINKS + 1)
        .collect()
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// Puts a new file in the old one's place in one step. It fails if the two would differ in more than their content.
fn replace(old: &File, path: &Path, draft: &mut Draft) -> io::Result<()> {
    let metadata = old.metadata()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return Err(io::Error::other("the file has other names"));
    }
    let new = draft.named_in(folder_of(path))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        std::os::unix::fs::fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
    }
    new.as_file().set_permissions(metadata.permissions())?;
    #[cfg(target_os = "linux")]
    if extended_attributes(old) != extended_attributes(new.as_file()) {
        return Err(io::Error::other("the file has attributes of its own"));
    }
    new.persist(path)?;
    Ok(())
}

/// Their names and values. Access control lists are among them.
#[cfg(target_os = "linux")]
fn extended_attributes(file: &File) -> std::collections::BTreeMap<Vec<u8>, Vec<u8>> {
    /// The limit of Linux, for the list of names and for a value.
    const LARGEST: usize = 64 << 10;
    let mut names = vec![0; LARGEST];
    let len = rustix::fs::flistxattr(file, &mut names[..]).unwrap_or(0);
    let with_value = |name: &[u8]| {
        let mut value = vec![0; LARGEST];
        let len = rustix::fs::fgetxattr(file, name, &mut value[..]).unwrap_or(0);
        value.truncate(len);
        (name.to_owned(), value)
    };
    names[..len]
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(with_value)
        .collect()
}

/// Writes into the old file itself. The part beyond its end goes first, so a full disk shows before anything is lost.
fn overwrite(old: &mut File, new: &mut File) -> io::Result<()> {
    let old_len = old.metadata()?.len();
    let new_len = new.metadata()?.len();
    if new_len > old_len
        && let Err(cause) = copy_range(new, old, old_len, new_len - old_len)
    {
        old.set_len(old_len)?;
        return Err(cause);
    }
    copy_range(new, old, 0, old_len.min(new_len))?;
    old.set_len(new_len)
}

fn copy_range(from: &mut File, to: &mut File, offset: u64, len: u64) -> io::Result<()> {
    from.seek(SeekFrom::Start(offset))?;
    to.seek(SeekFrom::Start(offset))?;
    io::copy(&mut Read::take(from, len), to)?;
    to.sync_all()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn write(path: &Path, text: &str) -> Result<()> {
        write_file(path, |out| {
            out.write_all(text.as_bytes())
                .map_err(|cause| Error::new(cause.to_string()))
        })
    }

    fn read(path: &Path) -> String {
        fs::read_to_string(path).unwrap()
    }

    #[test]
    fn nothing_shows_in_the_folder_until_all_is_written_and_nothing_after_a_failure() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        write(&path, "old").unwrap();
        for target in [&path, &folder.path().join("new.csv")] {
            let failed = write_file::<()>(target, |out| {
                out.write_all(b"new").unwrap();
                assert_eq!(folder.path().read_dir().unwrap().count(), 1);
                Err(Error::new("no"))
            });
            assert_eq!(failed.unwrap_err().path(), Some(target.as_path()));
        }
        assert_eq!(read(&path), "old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_file_keeps_its_mode_and_a_read_only_one_is_refused() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        write(&path, "old").unwrap();
        for mode in [0o600, 0o664, 0o750] {
            fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
            write(&path, "new").unwrap();
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
        fs::set_permissions(&path, PermissionsExt::from_mode(0o444)).unwrap();
        assert!(write(&path, "newer").is_err());
        assert_eq!(read(&path), "new");
    }

    #[test]
    #[cfg(unix)]
    fn every_name_of_a_file_shows_the_new_content() {
        let folder = tempfile::tempdir().unwrap();
        let [link, file, other_name] =
            ["link", "file", "other"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink("file", &link).unwrap();
        for text in ["through a link to nothing", "through a link"] {
            write(&link, text).unwrap();
            assert!(link.is_symlink());
            assert_eq!(read(&file), text);
        }
        fs::hard_link(&file, &other_name).unwrap();
        for text in ["longer than what the file held before", "shorter"] {
            write(&link, text).unwrap();
            assert_eq!(read(&other_name), text);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_pipe_is_written_into() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| write(&pipe, "rows").unwrap());
            assert_eq!(read(&pipe), "rows");
        });
        assert!(std::os::unix::fs::FileTypeExt::is_fifo(
            &pipe.metadata().unwrap().file_type()
        ));
    }

    #[test]
    fn a_draft_that_cannot_be_linked_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let mut draft = Draft::in_folder(folder.path(), ORDINARY_MODE).unwrap();
        draft.file.write_all(b"rows").unwrap();
        // Once a file has lost its last name, it cannot get another.
        drop(draft.named_in(folder.path()).unwrap());
        assert_eq!(read(draft.named_in(folder.path()).unwrap().path()), "rows");
    }
}
