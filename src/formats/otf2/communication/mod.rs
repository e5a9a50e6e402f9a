//! The second pass over the events, which collects what the locations told each other.
//!
//! A `Recorder` replays each location and hands its records to `messages`, `collectives`, `rma`, `teams` and
//! `tracks`. Then `requests` joins the threads of each process, and `matching` and `collectives` join the
//! processes.

mod collectives;
mod matching;
mod messages;
mod pending;
mod recorder;
mod requests;
mod rma;
mod small_map;
mod teams;
mod tracks;

use std::collections::BTreeMap;

use self::recorder::Recorder;
use super::archive::Archive;
use super::location::Location;
use crate::cache::Memo;
use crate::error::Result;
use crate::model::communication::{Communication, CommunicatorId, WindowId};
use crate::parallel;
use crate::progress::Progress;

pub fn read(
    archive: &Archive,
    locations: &[Location],
    progress: &Progress,
) -> Result<Communication> {
    progress.begin(
        "Reading messages",
        locations.iter().map(|location| location.end_offset).sum(),
    );
    let record = |location| {
        let mut recorder = Recorder::new(archive, location, progress);
        location.replay(archive, 0, &mut recorder)?;
        Ok(recorder.finish())
    };
    let mut recorders: Vec<Recorder<'_>> = parallel::try_map(locations, record)?;
    let counters = recorders
        .iter_mut()
        .flat_map(|recorder| recorder.tracks.finish())
        .collect();
    recorders.truncate(archive.system.processes.len());
    let unattributed = recorders.iter().map(|recorder| recorder.unattributed).sum();
    let processes = recorders.chunk_by_mut(|a, b| a.log.process == b.log.process);
    let uncompleted_receives = processes.map(requests::settle).sum();
    progress.check()?;
    let team_barriers = teams::barriers(&mut recorders);
    let forks = teams::forks(&mut recorders);
    let mut rows = Vec::new();
    let mut parts = Vec::new();
    let mut receive_orders = Vec::new();
    let mut unrecorded_receives = BTreeMap::new();
    for mut recorder in recorders {
        recorder.log.pack();
        rows.push(recorder.log);
        parts.push(recorder.parts);
        receive_orders.push(recorder.receive_order);
        for (function, count) in recorder.unrecorded_receives {
            let name = archive.regions.symbols.function(function).name.to_string();
            *unrecorded_receives.entry(name).or_default() += count;
        }
    }
    let ((), collectives) = parallel::join(
        || matching::match_messages(&mut rows, &receive_orders),
        || collectives::assemble(archive, parts),
    );
    let definitions = &archive.definitions;
    let name = |name: u32| definitions.text(name).to_owned();
    Ok(Communication {
        rows,
        collectives,
        team_barriers,
        forks,
        idling_functions: archive.regions.idling_functions(),
        clock_repair: None,
        counters,
        unattributed,
        uncompleted_receives,
        unrecorded_receives,
        waits: Memo::new(&archive.cache),
        world_size: archive.system.world().len(),
        communicator_names: definitions
            .communicators
            .iter()
            .map(|(&id, it)| (CommunicatorId(id), name(it.name)))
            .collect(),
        window_names: definitions
            .windows
            .iter()
            .map(|(&id, it)| (WindowId(id), name(it.name)))
            .collect(),
    })
}
