//! The operations of any trace's GPUs, and which streams make up one GPU.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use crate::error::Result;
use crate::model::communication::Communication;
use crate::model::{
    Category, ContextId, GpuClass, GpuLog, GpuOperation, RankId, RankRole, StandIn, Step, Ticks,
    Trace, TraceRowId, Tree,
};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// The streams of one process on one GPU. Where the trace names no GPU, those are all that the process has.
pub struct Device {
    pub process: u32,
    pub name: Option<String>,
    pub streams: Vec<TraceRowId>,
    /// The process's master thread, if that was traced.
    pub master: Option<TraceRowId>,
    pub rows_of_process: Range<TraceRowId>,
}

/// By process, and then by first stream.
pub fn devices(trace: &dyn Trace, is_chosen: impl Fn(TraceRowId) -> bool) -> Vec<Device> {
    let rows = trace.rows();
    let mut masters = BTreeMap::new();
    let mut rows_of: BTreeMap<u32, Range<TraceRowId>> = BTreeMap::new();
    let mut streams: BTreeMap<(u32, Option<&str>), Vec<TraceRowId>> = BTreeMap::new();
    for rank in rows.ids() {
        let row = TraceRowId(rank.0);
        let process = rows.coordinates(rank).process;
        rows_of.entry(process).or_insert(row..row).end = TraceRowId(row.0 + 1);
        match rows.role(rank) {
            RankRole::Master => {
                masters.insert(process, row);
            }
            RankRole::Stream if is_chosen(row) => {
                let of_device = streams.entry((process, rows.device(rank)));
                of_device.or_default().push(row);
            }
            _ => {}
        }
    }
    let mut devices: Vec<Device> = streams
        .into_iter()
        .map(|((process, name), streams)| Device {
            process,
            name: name.map(str::to_owned),
            streams,
            master: masters.get(&process).copied(),
            rows_of_process: rows_of[&process].clone(),
        })
        .collect();
    devices.order_by_key(|device| (device.process, device.streams[0]));
    devices
}

/// The trace's own log, or else one that is made from the steps of its streams, and so knows no launches.
pub fn log_of(trace: &dyn Trace, tree: &Tree, progress: &Progress) -> Result<Arc<GpuLog>> {
    if let Some(log) = trace.gpu_log() {
        return Ok(log);
    }
    let classes = classes(tree);
    let communication = trace.communication(progress)?;
    let of_row = |row: TraceRowId| {
        progress.check()?;
        if trace.rows().role(RankId(row.0)) != RankRole::Stream {
            return Ok(Vec::new());
        }
        let mut operations = from_steps(trace, row, &classes)?;
        if let Some(communication) = &communication {
            operations.extend(copies(communication, row));
        }
        Ok(operations)
    };
    let rows = (0..trace.rows().len()).map(TraceRowId::new);
    let operations = parallel::try_map(rows, of_row)?;
    Ok(Arc::new(GpuLog::new(operations, Vec::new())))
}

/// For each context, what a stream does in it. `None` where that is no work.
pub fn classes(tree: &Tree) -> Vec<Option<GpuClass>> {
    let mut classes = vec![Some(GpuClass::Compute); tree.count()];
    for context in tree.ids().skip(1) {
        let above = tree.parent(context).unwrap_or(ContextId::ROOT);
        let inherited = classes[above.index()];
        let function = tree.function(context);
        classes[context.index()] = match (function.stand_in, function.category) {
            (Some(StandIn::Idle | StandIn::GpuWait), _) | (_, Category::Measurement) => None,
            (Some(StandIn::GpuCopy), _) => Some(GpuClass::Memory),
            (_, Category::Gpu) if inherited == Some(GpuClass::Compute) => {
                Some(GpuClass::of_kernel(&function.name))
            }
            _ => inherited,
        };
    }
    classes
}

fn from_steps(
    trace: &dyn Trace,
    row: TraceRowId,
    classes: &[Option<GpuClass>],
) -> Result<Vec<GpuOperation>> {
    let mut operations = Vec::new();
    let mut previous: Option<Step> = None;
    trace.steps(row, trace.span().start.saturating_sub(1), &mut |step| {
        if let Some(began) = previous.replace(step)
            && let Some(context) = began.context
            && let Some(class) = classes[context.index()]
            && step.time > began.time
        {
            operations.push(unlaunched(began.time, step.time, context, class));
        }
        ControlFlow::Continue(())
    })?;
    Ok(operations)
}

/// Score-P records a copy as a one-sided access of its stream, outside any call.
fn copies(communication: &Communication, row: TraceRowId) -> impl Iterator<Item = GpuOperation> {
    communication.row(row).accesses.iter().filter_map(|access| {
        let end = access.completion?.max(access.start);
        Some(GpuOperation {
            bytes: Some(access.bytes_put.saturating_add(access.bytes_got)),
            ..unlaunched(access.start, end, ContextId::ROOT, GpuClass::Memory)
        })
    })
}

fn unlaunched(start: Ticks, end: Ticks, context: ContextId, class: GpuClass) -> GpuOperation {
    GpuOperation {
        start,
        end,
        context,
        class,
        recording: 0,
        launch: None,
        occupancy: None,
        bytes: None,
    }
}

/// The operations of some streams, by recording and start.
pub fn operations_of<'a>(log: &'a GpuLog, streams: &[TraceRowId]) -> Vec<&'a GpuOperation> {
    let mut operations: Vec<&GpuOperation> = streams
        .iter()
        .flat_map(|&stream| log.operations(stream))
        .collect();
    operations.sort_by_key(|operation| (operation.recording, operation.start));
    operations
}
