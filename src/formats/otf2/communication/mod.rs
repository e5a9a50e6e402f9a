//! The second pass over the events, which collects what the locations told each other.

mod collectives;
mod matching;
mod messages;
mod recorder;
mod rma;
mod tracks;

use rayon::prelude::*;

use self::recorder::Recorder;
use super::Archive;
use super::location::Location;
use crate::error::Result;
use crate::model::Lazy;
use crate::model::communication::{Communication, CommunicatorId, WindowId};
use crate::progress::Progress;

pub fn read(archive: &Archive, locations: &[Location], progress: &Progress) -> Result<Communication> {
    progress.begin("Reading messages", locations.iter().map(|location| location.end_offset).sum());
    let record = |location| {
        let mut recorder = Recorder::new(archive, location, progress);
        location.replay(archive, 0, &mut recorder)?;
        Ok(recorder.finish())
    };
    let mut recorders: Vec<Recorder<'_>> = locations.par_iter().with_max_len(1).map(record).collect::<Result<_>>()?;
    let counters = recorders.iter_mut().flat_map(|recorder| recorder.tracks.finish()).collect();
    recorders.truncate(archive.system.processes.len());
    let unattributed = recorders.iter().map(|recorder| recorder.unattributed).sum();
    for threads in recorders.chunk_by_mut(|a, b| a.log.process == b.log.process) {
        messages::settle_requests(threads);
    }
    progress.check()?;
    let team_barriers = collectives::team_barriers(&mut recorders);
    let (mut rows, parts): (Vec<_>, Vec<_>) = recorders.into_iter().map(|it| (it.log, it.parts)).unzip();
    let ((), collectives) =
        rayon::join(|| matching::match_messages(&mut rows), || collectives::assemble(archive, parts));
    let definitions = &archive.definitions;
    let name = |name: u32| definitions.text(name).to_owned();
    Ok(Communication {
        rows,
        collectives,
        team_barriers,
        counters,
        unattributed,
        waits: Lazy::default(),
        world_size: archive.system.world().len(),
        communicator_names: definitions
            .communicators
            .iter()
            .map(|(&id, it)| (CommunicatorId(id), name(it.name)))
            .collect(),
        window_names: definitions.windows.iter().map(|(&id, it)| (WindowId(id), name(it.name))).collect(),
    })
}
