//! A source file's text. Its path comes from an experiment, so only a small regular text file is ever read.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::path::Path;

use rustc_hash::FxBuildHasher;

use crate::bytes::Bytes;

use crate::error::{Result, aliases};

use crate::protocol::source::SourceText;

const LARGEST_FILE: u64 = 8 << 20;
/// Generated code can have lines that no screen shows and that take long to lay out.
const LONGEST_LINE: usize = 1000;
const TAB_WIDTH: usize = 8;

impl SourceText {
    pub fn read(path: &Path) -> Result<Self> {
        let file = Bytes::open(path)?;
        let refuse = |cause: &str| {
            file.error(cause)
                .advise("Locate the folder that has the program's source.")
        };
        if file.size() > LARGEST_FILE {
            return Err(refuse(&format!(
                "larger than the limit of {} MiB for a source file",
                LARGEST_FILE >> 20
            )));
        }
        let bytes = file.all()?;
        if bytes.contains(&0) {
            return Err(refuse("not a text file"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<String> = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(displayed)
            .collect();
        Ok(Self {
            path: aliases::shown(path),
            width: lines
                .iter()
                .map(|line| line.chars().count())
                .max()
                .unwrap_or(0),
            lines,
            is_lossy: matches!(text, Cow::Owned(_)),
            fingerprint: FxBuildHasher.hash_one(&bytes),
        })
    }
}

fn displayed(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    let mut column = 0;
    for letter in line.chars() {
        if column >= LONGEST_LINE {
            shown.push('…');
            break;
        }
        let width = if letter == '\t' {
            TAB_WIDTH - column % TAB_WIDTH
        } else {
            1
        };
        let letter = match letter {
            // The window's fonts lack it.
            char::REPLACEMENT_CHARACTER => '?',
            _ if letter.is_control() => ' ',
            _ => letter,
        };
        shown.extend(std::iter::repeat_n(letter, width));
        column += width;
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::source::locate;
    use crate::progress::Progress;

    fn read(content: &[u8]) -> Result<SourceText> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        SourceText::read(file.path())
    }

    #[test]
    fn line_ends_a_byte_order_mark_and_tabs_leave_the_lines_as_they_are() {
        let text = read(b"\xef\xbb\xbfint a;\r\n\r\nx\ty\x1b;\r\n").unwrap();
        assert_eq!(text.lines, ["int a;", "", "x       y ;"]);
        assert!(!text.is_lossy);
    }

    #[test]
    fn latin_1_is_shown_and_marked() {
        let text = read(b"! M\xfcller\nend\n").unwrap();
        assert_eq!(text.lines, ["! M?ller", "end"]);
        assert!(text.is_lossy);
    }

    #[test]
    fn only_a_small_regular_text_file_is_read() {
        assert_eq!(read(b"\x7fELF\0\0").unwrap_err().cause(), "not a text file");
        let large = tempfile::NamedTempFile::new().unwrap();
        large.as_file().set_len(LARGEST_FILE + 1).unwrap();
        assert_eq!(
            SourceText::read(large.path()).unwrap_err().cause(),
            "larger than the limit of 8 MiB for a source file"
        );
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(
            SourceText::read(folder.path()).unwrap_err().cause(),
            "not a regular file"
        );
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_recorded_path_to_a_pipe_or_a_device_is_not_found() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("main.c");
        rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
        for recorded in ["main.c", "/dev/zero", "./src/dev/zero"] {
            let located =
                locate::in_folders(recorded, &[folder.path().to_owned()], &Progress::default());
            assert_eq!(located, Ok(None));
            assert_eq!(locate::as_recorded(recorded, folder.path()), None);
        }
        assert_eq!(
            SourceText::read(&pipe).unwrap_err().cause(),
            "not a regular file"
        );
    }
}
