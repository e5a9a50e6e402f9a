//! Writes `trace.db`.

use std::io;
use std::path::Path;

use rankscope::internal::demo::recording::Recording;

use super::ids::profile_of;
use super::output::Output;

pub fn write(recording: &Recording, path: &Path) -> io::Result<()> {
    let mut out = Output::create(path, b"trce", 1)?;
    let mut traces = vec![[0; 3]; recording.samples.len()];
    let table = out.table(0, &recording.time_span(), &traces)?;
    for (thread, samples) in recording.samples.iter().enumerate() {
        let start = out.align()?;
        for sample in samples {
            out.bytes(&sample.time.to_le_bytes())?;
            out.bytes(&sample.context.map_or(0, |context| context.0).to_le_bytes())?;
        }
        traces[thread] = [profile_of(recording, thread).into(), start, out.position()];
    }
    out.fill(table, traces.as_flattened())?;
    out.finish(b"trace.db")
}
