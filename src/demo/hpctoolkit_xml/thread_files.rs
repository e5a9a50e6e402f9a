//! A file for each thread, loose or in a container.

use std::path::Path;

use crate::bytes::sink::{Sink, write_file};
use crate::demo::recording::{Recording, Thread};
use crate::error::Result;
use crate::formats::hpctoolkit_xml::{END_MARKER, MULTI_PROCESS, MULTI_THREADING};

/// How the per-thread files of one kind are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerThread {
    /// In a FileDB2 container, as hpcviewer leaves them.
    Merged,
    /// As hpcprof writes them.
    Loose,
    Absent,
}

pub struct ThreadFiles<'a> {
    pub run: &'a Recording,
    pub folder: &'a Path,
    pub container: &'a str,
    pub prefix: &'a str,
    pub suffix: &'a str,
}

impl ThreadFiles<'_> {
    /// `size` and `content` are asked for each thread.
    pub fn write(
        &self,
        how: PerThread,
        size: impl Fn(usize) -> usize,
        content: impl Fn(usize, &mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self {
            run: Recording { threads, .. },
            folder,
            container,
            prefix,
            suffix,
        } = self;
        match how {
            PerThread::Absent => Ok(()),
            PerThread::Loose => threads.iter().enumerate().try_for_each(
                |(
                    index,
                    Thread {
                        host,
                        process,
                        thread,
                    },
                )| {
                    let name = format!(
                        "{prefix}app-{process:06}-{thread:03}-{host:08x}-{}-0.{suffix}",
                        10_000 + process
                    );
                    write_file(&folder.join(name), |out| content(index, out))
                },
            ),
            PerThread::Merged => write_file(&folder.join(container), |out| {
                write_rank_table(threads, size, out)?;
                (0..threads.len()).try_for_each(|thread| content(thread, out))?;
                out.put(END_MARKER.to_be_bytes())
            }),
        }
    }
}

fn write_rank_table(
    threads: &[Thread],
    size: impl Fn(usize) -> usize,
    out: &mut Sink<'_>,
) -> Result<()> {
    let flags = threads.iter().fold(0, |flags, thread| {
        flags
            | (MULTI_PROCESS * u32::from(thread.process != 0))
            | (MULTI_THREADING * u32::from(thread.thread != 0))
    });
    out.put(flags.to_be_bytes())?;
    out.put((threads.len() as u32).to_be_bytes())?;
    let mut offset = 8 + 16 * threads.len() as u64;
    for (index, thread) in threads.iter().enumerate() {
        out.put(thread.process.to_be_bytes())?;
        out.put(thread.thread.to_be_bytes())?;
        out.put(offset.to_be_bytes())?;
        offset += size(index) as u64;
    }
    Ok(())
}
