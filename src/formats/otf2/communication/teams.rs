//! The forks and barriers of thread teams. Each thread's n-th run of a team is the same run.

use super::pending::{TeamBarrierId, TeamEntry};
use super::recorder::Recorder;
use crate::formats::otf2::fields::Fields;
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::records::id;
use crate::model::Ticks;
use crate::model::communication::{Fork, ForkedWorker, TeamArrival};
use crate::order::OrderBy;

impl Recorder<'_> {
    pub fn record_team(&mut self, now: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        match kind {
            id::THREAD_FORK => self.teams.fork = Some(now),
            id::TEAM_BEGIN => self.begin_team(now, self.global(IdKind::Communicator, fields)?),
            _ => {
                self.teams.next_barriers.pop();
                if self.teams.has_been_worker {
                    self.log.idle_from = Some(now);
                }
            }
        }
        Some(())
    }

    fn begin_team(&mut self, now: Ticks, team: u32) {
        let runs = self.teams.runs.entry(team).or_default();
        let run = *runs;
        *runs += 1;
        self.teams.next_barriers.push(TeamBarrierId {
            process: self.log.process,
            team,
            run,
            barrier: 0,
        });

        let archive = self.archive;
        let row = self.row();
        let master = archive.system.team_master(&archive.definitions, team, row);
        let entry = if master.is_some() {
            self.teams.has_been_worker = true;
            TeamEntry::Worker(ForkedWorker {
                row,
                idle_since: self.log.idle_from.take().unwrap_or(Ticks::MIN),
                start: now,
            })
        } else {
            let forked = self.teams.fork.take().unwrap_or(now);
            TeamEntry::Master { row, forked }
        };
        self.teams.entries.push(((team, run), entry));
    }
}

pub fn barriers(recorders: &mut [Recorder<'_>]) -> Vec<Vec<TeamArrival>> {
    let mut barriers = Vec::new();
    for threads in recorders.chunk_by_mut(|a, b| a.log.process == b.log.process) {
        let mut arrivals: Vec<_> = threads
            .iter_mut()
            .flat_map(|it| std::mem::take(&mut it.teams.arrivals))
            .collect();
        arrivals.sort_by_key(|&(id, _)| id);
        let instances = arrivals
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|threads| threads.len() > 1);
        barriers.extend(
            instances.map(|threads| threads.iter().map(|(_, arrival)| arrival.clone()).collect()),
        );
    }
    barriers
}

/// Those that have a master and a worker.
pub fn forks(recorders: &mut [Recorder<'_>]) -> Vec<Fork> {
    let mut forks = Vec::new();
    for threads in recorders.chunk_by_mut(|a, b| a.log.process == b.log.process) {
        let mut entries: Vec<_> = threads
            .iter_mut()
            .flat_map(|it| std::mem::take(&mut it.teams.entries))
            .collect();
        entries.order_by_key(|&(run, _)| run);
        for of_run in entries.chunk_by(|a, b| a.0 == b.0) {
            let mut master = None;
            let mut workers = Vec::with_capacity(of_run.len() - 1);
            for &(_, entry) in of_run {
                match entry {
                    TeamEntry::Master { row, forked } => master = Some((row, forked)),
                    TeamEntry::Worker(worker) => workers.push(worker),
                }
            }
            if let Some((master, time)) = master
                && !workers.is_empty()
            {
                forks.push(Fork {
                    master,
                    time,
                    workers: workers.into(),
                });
            }
        }
    }
    forks
}
