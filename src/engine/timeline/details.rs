//! The exact facts about one thing in a timeline.

use std::ops::Range;

use super::chain::describe_chain;
use super::parts::{TraceSummaryOf, open_trace};
use crate::analysis::causes::{AnalysedTrace, chain};
use crate::analysis::names::demangle;
use crate::analysis::timeline::subject::{LaunchArrow, Subject, Visit};
use crate::analysis::timeline::{IDLE, TraceSummary};
use crate::analysis::waits::Wait;
use crate::cache::size::vec_bytes;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::number::Style;
use crate::figure::timeline::Clock;
use crate::model::communication::{Collective, Communication, Epoch, Message, RmaAccess};
use crate::model::{ContextId, GpuOperation, RankId, Ticks, TraceRowId, base_name};
use crate::progress::Progress;
use crate::protocol::timeline::{Details, Explain, TimelineTarget};

impl Query for Explain {
    type Answer = Option<Details>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<Details>> {
        let Self(source, target) = self;
        let summary = engine.get(&TraceSummaryOf(source.clone()), progress)?;
        if !fits_trace(target, &summary) {
            return Ok(None);
        }
        match target {
            TimelineTarget::Subject(subject) => describe(&summary, subject, progress),
            TimelineTarget::Chain(wait) => {
                let (experiment, _) = open_trace(source, engine, progress)?;
                let Some(trace) = AnalysedTrace::of(&experiment) else {
                    return Ok(None);
                };
                let chain = chain(&*trace.graph(progress)?, wait, progress)?;
                Ok(chain.map(|chain| describe_chain(&summary, &chain)))
            }
            TimelineTarget::Pixel {
                rows,
                frame,
                time,
                slack,
            } => {
                for &row in rows {
                    if let Some(visit) = summary.visit_near(row, *frame, *time, *slack, progress)? {
                        return describe(&summary, &Subject::Visit(visit), progress);
                    }
                }
                Ok(None)
            }
        }
    }

    fn weight(details: &Option<Details>) -> usize {
        let Some(details) = details else { return 0 };
        let facts: usize = details
            .facts
            .iter()
            .map(|(label, text)| label.len() + text.len())
            .sum();
        let names: usize = details.stack.iter().map(|(_, name)| name.len()).sum();
        let steps: usize = details.steps.iter().map(String::len).sum();
        steps
            + vec_bytes(&details.subjects)
            + details.title.len()
            + vec_bytes(&details.facts)
            + facts
            + vec_bytes(&details.stack)
            + names
    }
}

/// Whether the trace has the rows and contexts that the target names. A request can carry a target from an
/// earlier measurement of the run.
fn fits_trace(target: &TimelineTarget, summary: &TraceSummary) -> bool {
    /// Times up to this size can be added and subtracted without overflow.
    const LARGEST_TIME: Ticks = Ticks::MAX / 4;
    let has_row = |row: TraceRowId| row.index() < summary.trace.rows().len();
    let has_context = |context: ContextId| context.index() < summary.tree.count();
    let is_time = |time: Ticks| (-LARGEST_TIME..=LARGEST_TIME).contains(&time);
    let subject = match target {
        TimelineTarget::Subject(subject) => subject,
        TimelineTarget::Chain(wait) => &Subject::Wait(*wait),
        TimelineTarget::Pixel {
            rows,
            frame,
            time,
            slack,
        } => {
            let has_rows = rows.iter().all(|&row| has_row(row));
            return has_rows
                && has_context(*frame)
                && is_time(*time)
                && (0..=LARGEST_TIME).contains(slack);
        }
    };
    let has_places = match subject {
        Subject::Visit(visit) => {
            has_row(visit.row) && has_context(visit.frame) && has_context(visit.leaf)
        }
        Subject::Message(message) => has_row(message.sender) && has_row(message.receiver),
        Subject::Access(access) => has_row(access.origin) && has_row(access.target),
        Subject::Launch(arrow) => has_row(arrow.thread) && has_row(arrow.stream),
        Subject::Wait(wait) => has_row(wait.row) && has_row(wait.late) && has_context(wait.context),
        Subject::Epoch { row, .. } | Subject::Flush(row, _) => has_row(*row),
        Subject::Link { row, cause, .. } => has_row(*row) && has_row(*cause),
        Subject::Collective { .. } => true,
    };
    let span = subject.span();
    has_places && is_time(span.start) && is_time(span.end)
}

/// `None` for a subject that the trace does not record.
fn describe(
    summary: &TraceSummary,
    subject: &Subject,
    progress: &Progress,
) -> Result<Option<Details>> {
    let details = Details {
        subjects: vec![subject.clone()],
        ..Details::default()
    };
    let mut writer = Writer {
        summary,
        clock: Clock::of(&*summary.trace),
        details,
    };
    // A visit must not wait until all communication is read.
    let communication = match subject {
        Subject::Visit(_) | Subject::Launch(_) => None,
        _ => summary.trace.communication(progress)?,
    };
    match (subject, communication.as_deref()) {
        (Subject::Visit(visit), _) => writer.visit(visit),
        (Subject::Launch(arrow), _) => match summary.trace.gpu_log() {
            Some(log) if LaunchArrow::of(&log, arrow.stream, arrow.position) == Some(*arrow) => {
                writer.launch(arrow, &log.operations(arrow.stream)[arrow.position]);
            }
            _ => return Ok(None),
        },
        // A link has no facts beyond those of its chain.
        (Subject::Link { .. }, _) | (_, None) => return Ok(None),
        (Subject::Message(message), Some(log)) => writer.message(message, log),
        (Subject::Access(access), Some(log)) => writer.access(access, log),
        (Subject::Wait(wait), Some(log)) => writer.wait(wait, log)?,
        (Subject::Collective { position, span }, Some(log)) => {
            match log.collectives.get(*position) {
                Some(collective) if collective.span() == *span => {
                    writer.collective(&collective, log)
                }
                _ => return Ok(None),
            }
        }
        (
            Subject::Epoch {
                row,
                position,
                span,
                ..
            },
            Some(log),
        ) => match log.row(*row).epochs.get(*position) {
            Some(epoch) if epoch.span == *span => writer.epoch(epoch, log),
            _ => return Ok(None),
        },
        (Subject::Flush(row, span), Some(_)) => {
            writer.begin("The tracer writes its buffer", *row, None);
            writer.span("Duration", span);
        }
    }
    Ok(Some(writer.details))
}

/// Puts the details of one subject together, line by line.
struct Writer<'a> {
    summary: &'a TraceSummary,
    clock: Clock,
    details: Details,
}

impl Writer<'_> {
    fn fact(&mut self, label: &str, text: impl ToString) {
        self.details
            .facts
            .push((label.to_owned(), text.to_string()));
    }

    fn rank(&self, row: TraceRowId) -> String {
        let label = self.summary.row_label(row);
        match self.summary.trace.rows().node_name(RankId(row.0)) {
            Some(node) => format!("{label} on {node}"),
            None => label,
        }
    }

    fn begin(&mut self, title: &str, row: TraceRowId, context: Option<ContextId>) {
        self.details.title = title.to_owned();
        self.place(row, context);
        self.fact("Rank", self.rank(row));
    }

    fn place(&mut self, row: TraceRowId, context: Option<ContextId>) {
        self.details.row = Some((row, self.summary.row_label(row)));
        self.details.context = context;
        if let Some(context) = context {
            self.stack(context);
        }
    }

    fn stack(&mut self, leaf: ContextId) {
        const MOST_FRAMES: usize = 200;
        let frames = &self.summary.frames;
        let stack =
            (0..frames.height(leaf).min(MOST_FRAMES)).map(|depth| frames.down_to(leaf, depth));
        self.details.stack = stack
            .map(|frame| (frame, self.summary.frame_name(frame)))
            .collect();
    }

    fn span(&mut self, label: &str, span: &Range<Ticks>) {
        self.fact(label, self.clock.duration(span.end - span.start));
        self.fact("From", self.clock.moment(span.start));
        self.fact("To", self.clock.moment(span.end));
    }

    fn moment(&mut self, label: &str, time: Option<Ticks>) {
        self.fact(
            label,
            time.map_or("not recorded".into(), |time| self.clock.moment(time)),
        );
    }

    fn bytes(&mut self, label: &str, count: u64) {
        self.fact(label, Style::Typeset.counted(count as usize, "byte"));
    }

    fn visit(&mut self, visit: &Visit) {
        let tree = &self.summary.tree;
        self.begin(
            &demangle(&tree.name(visit.frame)),
            visit.row,
            Some(visit.frame),
        );
        self.stack(visit.leaf);
        self.span(
            if self.summary.trace.is_sampled() {
                "Sampled for"
            } else {
                "Duration"
            },
            &visit.span,
        );
        let site = tree.site(visit.frame);
        let file = base_name(tree.symbols().file(site.file));
        if !file.is_empty() && site.line > 0 {
            self.fact("Source", format!("{file}:{}", site.line));
        }
        if let Some(log) = self.summary.trace.gpu_log()
            && let Some(arrow) = LaunchArrow::to(&log, visit)
        {
            self.operation(&arrow, &log.operations(arrow.stream)[arrow.position]);
            self.details.subjects.push(Subject::Launch(arrow));
        }
    }

    fn launch(&mut self, arrow: &LaunchArrow, operation: &GpuOperation) {
        let title = format!("Launch of {}", self.summary.frame_name(operation.context));
        self.begin(&title, arrow.stream, Some(operation.context));
        self.operation(arrow, operation);
        self.span("Ran for", &(operation.start..operation.end));
    }

    fn operation(&mut self, arrow: &LaunchArrow, operation: &GpuOperation) {
        self.fact("Launched by", self.rank(arrow.thread));
        self.moment("Launched", Some(arrow.launched));
        if let Some(delay) = operation.launch_delay() {
            self.fact("Launch delay", self.clock.duration(delay));
        }
        if let Some(occupancy) = operation.occupancy {
            self.fact("Occupancy", format!("{:.0} %", 100.0 * occupancy));
        }
        if let Some(count) = operation.bytes {
            self.bytes("Size", count);
        }
    }

    fn message(&mut self, message: &Message, log: &Communication) {
        let is_matched = message.sent.is_some() && message.received.is_some();
        self.begin(
            if is_matched {
                "Message"
            } else {
                "Unmatched message"
            },
            message.sender,
            None,
        );
        self.fact("To rank", self.rank(message.receiver));
        if let Some(count) = message.bytes {
            self.bytes("Size", count);
        }
        self.moment("Sent", message.sent);
        self.moment("Received", message.received);
        match message
            .received
            .zip(message.sent)
            .map(|(received, sent)| received - sent)
        {
            Some(time) if time < 0 => self.fact(
                "Clock error",
                format!("at least {}", self.clock.duration(-time)),
            ),
            Some(time) => self.fact("Under way", self.clock.duration(time)),
            None => {}
        }
        self.fact("Tag", message.tag);
        self.fact("Communicator", log.communicator_name(message.communicator));
    }

    fn access(&mut self, access: &RmaAccess, log: &Communication) {
        let call = log.row(access.origin).calls.get(access.call as usize);
        self.begin(
            &format!("RMA {}", access.kind.name()),
            access.origin,
            call.map(|call| call.context),
        );
        self.fact("Target", self.rank(access.target));
        for (label, count) in [("Put", access.bytes_put), ("Got", access.bytes_got)] {
            if count > 0 {
                self.bytes(label, count);
            }
        }
        self.moment("Started", Some(access.start));
        self.moment("Completed", access.completion);
        self.fact("Window", log.window_name(access.window));
        self.fact("Id", access.id);
    }

    fn collective(&mut self, collective: &Collective, log: &Communication) {
        let members = &collective.members;
        let Some(last) = members.iter().max_by_key(|member| member.start) else {
            return;
        };
        self.details.title = format!("Collective {}", collective.operation.name());
        self.place(last.row, Some(last.context));
        self.fact("On", log.series_name(collective.series));
        let missing = if collective.is_complete {
            ""
        } else {
            ", incomplete"
        };
        self.fact(
            "Members",
            format!("{}{missing}", Style::Typeset.count(members.len())),
        );
        if let Some(root) = collective.root {
            self.fact("Root", self.rank(root));
        }
        self.fact("Last to arrive", self.rank(last.row));
        self.fact(
            "Late by",
            self.clock.duration(last.start - collective.span().start),
        );
        self.bytes(
            "Sent in all",
            members
                .iter()
                .fold(0, |sum, member| member.sent.saturating_add(sum)),
        );
        self.span("Duration", &collective.span());
    }

    fn epoch(&mut self, epoch: &Epoch, log: &Communication) {
        const MOST_PEERS: usize = 12;
        let call = log.row(epoch.row).calls.get(epoch.opening_call as usize);
        self.begin(
            &format!("RMA {}", epoch.kind.name()),
            epoch.row,
            call.map(|call| call.context),
        );
        self.fact("Window", log.window_name(epoch.window));
        let peers = match epoch.peers.len() {
            0 => "all ranks".to_owned(),
            count if count > MOST_PEERS => Style::Typeset.counted(count, "rank"),
            _ => epoch
                .peers
                .iter()
                .map(|&peer| self.summary.row_label(peer))
                .collect::<Vec<_>>()
                .join(", "),
        };
        self.fact("With", peers);
        self.span("Duration", &epoch.span);
    }

    fn wait(&mut self, wait: &Wait, log: &Communication) -> Result<()> {
        const MOST_FUNCTIONS: usize = 3;
        self.begin(wait.pattern.title(), wait.row, Some(wait.context));
        self.span("Waited", &(wait.start..wait.end));
        if let Some(late) = wait.cause() {
            self.fact("Late rank", self.rank(late));
            let running = self.summary.running(late, wait.start..wait.end)?;
            let busy = running
                .iter()
                .filter(|(frame, _)| *frame != IDLE)
                .take(MOST_FUNCTIONS);
            for (index, &(frame, time)) in busy.enumerate() {
                let text = format!(
                    "{}, {}",
                    self.summary.frame_name(frame),
                    self.clock.duration(time)
                );
                self.fact(if index == 0 { "It was running" } else { "" }, text);
            }
        }
        if let Some(message) = wait.message(log) {
            let size = message
                .bytes
                .map(|count| Style::Typeset.quantity(count as f64, "B") + ", ")
                .unwrap_or_default();
            self.fact("Message", format!("{size}tag {}", message.tag));
            self.fact("On", log.communicator_name(message.communicator));
            self.details.subjects.push(Subject::Message(message));
        } else if let Some(collective) = wait.collective(log) {
            self.fact(
                "Members",
                Style::Typeset.counted(collective.members.len(), "rank"),
            );
            self.fact("On", log.series_name(collective.series));
            self.details.subjects.push(Subject::Collective {
                position: wait.subject as usize,
                span: collective.span(),
            });
        }
        Ok(())
    }
}
