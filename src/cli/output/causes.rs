//! A cause of waiting in CSV and JSON.

use serde::Serialize;

use crate::analysis::causes::{CauseKind, Remedy};
use crate::protocol::causes::CauseLine;

#[derive(Serialize)]
pub struct CauseRecord<'a> {
    pub name: &'a str,
    pub path: &'a [String],
    file: Option<&'a str>,
    line: Option<u32>,
    pub processes: &'a [u32],
    pub kind: &'static str,
    pub delay: f64,
    pub delay_short: f64,
    pub delay_long: f64,
    pub gain: Option<f64>,
    pub remedy: &'static str,
    pub remedy_gain: Option<f64>,
    worst: Moment<'a>,
}

#[derive(Serialize)]
struct Moment<'a> {
    rank: &'a str,
    start: f64,
    end: f64,
}

impl<'a> CauseRecord<'a> {
    pub fn of(cause: &'a CauseLine) -> Self {
        Self {
            name: &cause.name,
            path: &cause.path,
            file: (!cause.file.is_empty()).then_some(&cause.file),
            line: (cause.line > 0).then_some(cause.line),
            processes: &cause.processes,
            kind: match cause.kind {
                CauseKind::Imbalance => "imbalance",
                CauseKind::Serial => "serial",
                CauseKind::Mpi => "mpi",
                CauseKind::OpenMp => "openmp",
                CauseKind::Tracer => "tracer",
            },
            delay: cause.delay(),
            delay_short: cause.delay_short,
            delay_long: cause.delay_long,
            gain: cause.gain,
            remedy: match cause.remedy {
                Remedy::Balance => "balance",
                Remedy::Parallelise(_) => "parallelise",
                Remedy::Remove => "remove",
            },
            remedy_gain: cause.remedy_gain,
            worst: Moment {
                rank: &cause.worst_rank,
                start: cause.worst_start,
                end: cause.worst_end,
            },
        }
    }
}
