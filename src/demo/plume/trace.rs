//! The demo's solver as an event trace. There are three things to find:
//!
//! - **A late sender:** the flame lies in two blocks, whose neighbours wait for their halos.
//! - **A collective** that passes the delay on to all other ranks.
//! - **A put epoch** between two fences, in which those blocks hand particles on.

use std::path::Path;

use crate::demo::otf2::definitions::Details;
use crate::demo::otf2::{Event, Layout, Operation, Writer};
use crate::demo::random::Random;
use crate::error::Result;
use crate::order::OrderBy;

const MICROSECOND: u64 = 1000;
const LATENCY: u64 = 40 * MICROSECOND;
const HALO_BYTES: u64 = 256 << 10;
const MIGRATION_INTERVAL: usize = 4;
const KERNELS: [&str; 4] = [
    "compute_fluxes",
    "limit_slopes",
    "update_cells",
    "apply_boundary",
];
const SWEEPS: usize = 3;

pub fn write(folder: &Path) -> Result<()> {
    write_sized(folder, 16, 12)
}

pub fn write_sized(folder: &Path, processes: usize, steps: usize) -> Result<()> {
    let writer = Writer::create(
        folder,
        Layout {
            processes,
            threads: 1,
            big_endian: false,
        },
    )?;
    let mut job = Job {
        writer,
        clocks: vec![0; processes],
        random: Random::new(7),
    };
    job.within("main", |job| {
        job.each(|job, rank| job.work(rank, "MPI_Init", 3000.0));
        job.each(|job, rank| job.work(rank, "read_mesh", if rank == 0 { 6000.0 } else { 300.0 }));
        job.collective("MPI_Bcast", Operation::Broadcast, 4 << 20);
        job.on_window("MPI_Win_create", Operation::Create);
        (1..=steps).for_each(|number| job.within("step", |job| job.step(number)));
        job.on_window("MPI_Win_free", Operation::Destroy);
        job.each(|job, rank| job.work(rank, "MPI_Finalize", 500.0));
    });
    job.writer.finish(&Details::default())
}

/// All ranks, each with its own clock.
struct Job {
    writer: Writer,
    clocks: Vec<u64>,
    random: Random,
}

impl Job {
    fn step(&mut self, number: usize) {
        self.within("advect", |job| {
            job.each(|job, rank| {
                for kernel in KERNELS.repeat(SWEEPS) {
                    job.work(rank, kernel, 450.0);
                }
            });
        });
        // The flame flares up once.
        let heat = if number % 12 == 7 { 9500.0 } else { 4200.0 };
        self.each(|job, rank| {
            job.work(
                rank,
                "burn_cells",
                if job.has_flame(rank) { heat } else { 900.0 },
            )
        });
        self.within("exchange_halo", Self::exchange_halo);
        self.within("choose_time_step", |job| {
            job.collective("MPI_Allreduce", Operation::AllReduce, 8)
        });
        if number.is_multiple_of(MIGRATION_INTERVAL) {
            self.within("migrate_particles", Self::migrate_particles);
        }
        self.each(|job, rank| {
            let particles = if job.has_flame(rank) {
                24 * (number % MIGRATION_INTERVAL) as u64
            } else {
                0
            };
            job.record(rank, 0, Event::Memory((180 + particles) << 20));
        });
    }

    fn has_flame(&self, rank: usize) -> bool {
        [5, 6]
            .map(|sixteenth| sixteenth * self.clocks.len() / 16)
            .contains(&rank)
    }

    fn neighbours(&self, rank: usize) -> [usize; 2] {
        [self.clocks.len() - 1, 1].map(|distance| (rank + distance) % self.clocks.len())
    }

    fn each(&mut self, mut act: impl FnMut(&mut Self, usize)) {
        (0..self.clocks.len()).for_each(|rank| act(self, rank));
    }

    /// Lets `delay` pass on the rank, then records the event.
    fn record(&mut self, rank: usize, delay: u64, event: Event<'_>) {
        self.clocks[rank] += delay;
        self.writer.push(rank, self.clocks[rank], event);
    }

    fn within(&mut self, function: &str, body: impl FnOnce(&mut Self)) {
        self.each(|job, rank| job.record(rank, MICROSECOND, Event::Enter(function)));
        body(self);
        self.each(|job, rank| job.record(rank, MICROSECOND, Event::Leave(function)));
    }

    fn work(&mut self, rank: usize, function: &str, microseconds: f64) {
        let length = microseconds * (0.92 + 0.16 * self.random.fraction()) * MICROSECOND as f64;
        self.record(rank, MICROSECOND, Event::Enter(function));
        self.record(rank, length as u64, Event::Leave(function));
    }

    fn short_call(&mut self, rank: usize, function: &str, event: Event<'_>) {
        self.record(rank, MICROSECOND, Event::Enter(function));
        self.record(rank, MICROSECOND, event);
        self.record(rank, 8 * MICROSECOND, Event::Leave(function));
    }

    /// The rank stays where it is until a little after `moment`.
    fn await_moment(&mut self, rank: usize, moment: u64) {
        self.clocks[rank] = self.clocks[rank].max(moment) + LATENCY;
    }

    fn exchange_halo(&mut self) {
        let bytes = HALO_BYTES;
        self.each(|job, rank| {
            (0..2).for_each(|request| {
                job.short_call(rank, "MPI_Irecv", Event::IrecvRequest { request })
            });
            for (to, tag) in job.neighbours(rank).into_iter().zip(0..) {
                job.short_call(
                    rank,
                    "MPI_Isend",
                    Event::Isend {
                        to,
                        tag,
                        bytes,
                        request: 2 + tag,
                    },
                );
            }
        });
        let sent = self.clocks.clone();
        self.each(|job, rank| {
            job.record(rank, MICROSECOND, Event::Enter("MPI_Waitall"));
            let mut sides: Vec<(usize, u64)> = job.neighbours(rank).into_iter().zip(0..).collect();
            sides.order_by_key(|&(from, _)| sent[from]);
            for (from, request) in sides {
                job.await_moment(rank, sent[from]);
                job.record(
                    rank,
                    0,
                    Event::Irecv {
                        from,
                        tag: 1 - request,
                        bytes,
                        request,
                    },
                );
                job.record(
                    rank,
                    0,
                    Event::IsendComplete {
                        request: 2 + request,
                    },
                );
            }
            job.record(rank, MICROSECOND, Event::Leave("MPI_Waitall"));
        });
    }

    fn collective(&mut self, function: &str, operation: Operation, bytes: u64) {
        let root = if operation == Operation::Broadcast {
            Some(0)
        } else {
            None
        };
        self.within(function, |job| {
            job.each(|job, rank| job.record(rank, 0, Event::CollectiveBegin));
            let ready = root.map_or_else(|| job.latest(), |root| job.clocks[root]);
            let to_all = bytes * job.clocks.len() as u64;
            job.each(|job, rank| {
                let sent = if root.is_none_or(|root| root == rank) {
                    to_all
                } else {
                    0
                };
                let received = if root.is_some() { bytes } else { to_all };
                job.await_moment(rank, ready);
                job.record(
                    rank,
                    0,
                    Event::CollectiveEnd {
                        operation,
                        root,
                        sent,
                        received,
                    },
                );
            });
        });
    }

    fn latest(&self) -> u64 {
        self.clocks.iter().copied().max().unwrap_or(0)
    }

    fn on_window(&mut self, function: &str, operation: Operation) {
        self.synchronise_window(function, operation, |_, _| {});
    }

    fn synchronise_window(
        &mut self,
        function: &str,
        operation: Operation,
        complete: impl Fn(&mut Self, usize),
    ) {
        self.within(function, |job| {
            job.each(|job, rank| job.record(rank, 0, Event::RmaCollectiveBegin));
            let ready = job.latest();
            job.each(|job, rank| {
                job.await_moment(rank, ready);
                complete(job, rank);
                job.record(rank, 0, Event::RmaCollectiveEnd { operation });
            });
        });
    }

    fn migrate_particles(&mut self) {
        let targets = |job: &Self, rank| {
            let distances = if job.has_flame(rank) { 2..5 } else { 0..0 };
            distances
                .map(|distance| ((rank + distance) % job.clocks.len(), distance as u64))
                .collect::<Vec<_>>()
        };
        self.on_window("MPI_Win_fence", Operation::Barrier);
        self.each(|job, rank| {
            for (target, id) in targets(job, rank) {
                job.work(rank, "pack_particles", 900.0);
                job.short_call(
                    rank,
                    "MPI_Put",
                    Event::RmaPut {
                        target,
                        bytes: (48 << 20) / id,
                        id,
                    },
                );
            }
        });
        self.synchronise_window("MPI_Win_fence", Operation::Barrier, |job, rank| {
            targets(job, rank)
                .into_iter()
                .for_each(|(_, id)| job.record(rank, 0, Event::RmaComplete { id }));
        });
    }
}
