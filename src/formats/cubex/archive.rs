//! The tar container. Cube breaks tar's rules for checksums and padding, so no tar library reads it.

use rustc_hash::FxHashMap;

use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::base_name;
use crate::progress::Progress;

const BLOCK: u64 = 512;

pub const COPY_AGAIN: &str = "The file is cut or damaged; copy it again from where it was written.";

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub offset: u64,
    pub size: u64,
}

/// The members that are whole.
#[derive(Default)]
pub struct Archive {
    members: FxHashMap<String, Member>,
    /// Why members may be missing. An absent member then no longer means a metric of zeros.
    pub damage: Option<String>,
}

impl Archive {
    pub fn walk(file: &Bytes, progress: &Progress) -> Result<Self> {
        let mut archive = Self::default();
        let mut offset = 0;
        let mut long_size = None;
        let mut may_end = false;
        let mut last = String::new();
        while offset + BLOCK <= file.size() {
            progress.check()?;
            let header = file.range(offset, BLOCK, "a member's header")?;
            offset += BLOCK;
            if header.iter().all(|&byte| byte == 0) {
                may_end = true;
                continue;
            }
            let Some(size) = header_size(&header) else {
                // The search goes on, block by block, for the next header.
                archive.damage.get_or_insert_with(|| {
                    format!("the header at byte {} is damaged", offset - BLOCK)
                });
                continue;
            };
            let size = long_size.take().unwrap_or(size);
            last = base_name(&field(&header[..100])).to_owned();
            if size > file.size() - offset {
                archive.damage = Some(format!("the file ends inside the member {last}"));
                return Ok(archive);
            }
            match header[156] {
                b'x' => {
                    long_size =
                        pax_size(&file.range(offset, size.min(1 << 16), "an extended header")?)
                }
                b'0' | 0 => drop(
                    archive
                        .members
                        .insert(last.clone(), Member { offset, size }),
                ),
                _ => {}
            }
            offset += size.next_multiple_of(BLOCK);
            may_end = last == "anchor.xml";
        }
        if !may_end {
            let place = if last.is_empty() {
                "before its first member".into()
            } else {
                format!("after the member {last}")
            };
            archive
                .damage
                .get_or_insert(format!("the file ends early, {place}"));
        }
        Ok(archive)
    }

    pub fn member(&self, name: &str) -> Option<Member> {
        self.members.get(name).copied()
    }
}

/// Whether the block starts an archive with one of Cube's members.
pub fn starts_report(block: &[u8]) -> bool {
    let name = field(&block[..block.len().min(100)]);
    let name = base_name(&name);
    block.get(257..262) == Some(b"ustar")
        && (["anchor.xml", "remapping.spec"].contains(&name)
            || name.ends_with(".data")
            || name.ends_with(".index"))
}

fn field(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn header_size(header: &[u8]) -> Option<u64> {
    let size = &header[124..136];
    match (&header[257..262], size[0]) {
        // GNU tar writes large sizes in binary.
        (b"ustar", 0x80) => size[4..].try_into().ok().map(u64::from_be_bytes),
        (b"ustar", _) => u64::from_str_radix(field(size).trim(), 8).ok(),
        _ => None,
    }
}

fn pax_size(records: &[u8]) -> Option<u64> {
    field(records).lines().find_map(|record| {
        record
            .split_once(' ')?
            .1
            .strip_prefix("size=")?
            .parse()
            .ok()
    })
}
