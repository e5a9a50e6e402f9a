//! The exact facts about one thing in a timeline.

use std::ops::Range;

use super::DigestOf;
use crate::analysis::names::demangle;
use crate::analysis::timeline::exact::Visit;
use crate::analysis::timeline::overlay::Subject;
use crate::analysis::timeline::{Digest, IDLE};
use crate::analysis::waits::Wait;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::number::Style;
use crate::figure::timeline::{Clock, frame_name, row_label};
use crate::model::communication::{Collective, Communication, Epoch, Message, RmaAccess};
use crate::model::{ContextId, RankId, Ticks, TraceRowId, base_name};
use crate::progress::Progress;
use crate::protocol::Source;

/// What the user pointed at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Subject(Subject),
    /// The visit that made a pixel show `frame`: on one of the rows that share it, and within `slack` of `time`.
    Pixel {
        rows: Vec<TraceRowId>,
        frame: ContextId,
        time: Ticks,
        slack: Ticks,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Explain(pub Source, pub Target);

#[derive(Default)]
pub struct Details {
    pub title: String,
    pub facts: Vec<(&'static str, String)>,
    /// The thing itself, and then what belongs to it, such as the message of a wait.
    pub subjects: Vec<Subject>,
    /// The row that it happened on.
    pub row: Option<TraceRowId>,
    /// The call that it happened in, in the unfiltered tree.
    pub context: Option<ContextId>,
    /// From the outermost frame.
    pub stack: Vec<(ContextId, String)>,
}

impl Query for Explain {
    /// `None` where nothing is there.
    type Answer = Option<Details>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<Details>> {
        let digest = engine.get(&DigestOf(self.0.clone()), progress)?;
        let subject = match &self.1 {
            Target::Subject(subject) => Some(subject.clone()),
            Target::Pixel { rows, frame, time, slack } => {
                let visits = rows.iter().map(|&row| digest.visit_near(row, *frame, *time, *slack, progress));
                visits.filter_map(Result::transpose).next().transpose()?.map(Subject::Visit)
            }
        };
        subject.map(|subject| Writer::describe(&digest, subject, progress)).transpose()
    }
}

struct Writer<'a> {
    digest: &'a Digest,
    log: &'a Communication,
    clock: Clock,
    details: Details,
}

impl Writer<'_> {
    fn describe(digest: &Digest, subject: Subject, progress: &Progress) -> Result<Details> {
        let nothing = Communication::default();
        let log = if matches!(subject, Subject::Visit(_)) { None } else { digest.trace.communication(progress)? };
        let details = Details { subjects: vec![subject.clone()], ..Details::default() };
        let mut writer = Writer { digest, log: log.unwrap_or(&nothing), clock: Clock::of(&*digest.trace), details };
        match &subject {
            Subject::Visit(visit) => writer.visit(visit),
            Subject::Message(message) => writer.message(message),
            Subject::Access(access) => writer.access(access),
            Subject::Collective(collective) => writer.collective(collective),
            Subject::Epoch(epoch) => writer.epoch(epoch),
            Subject::Wait(wait) => writer.wait(wait)?,
            Subject::Flush(row, span) => {
                writer.begin("The tracer writes its buffer", *row, None);
                writer.span("Duration", span);
            }
        }
        Ok(writer.details)
    }

    fn fact(&mut self, label: &'static str, text: impl ToString) {
        self.details.facts.push((label, text.to_string()));
    }

    fn rank(&self, row: TraceRowId) -> String {
        let label = row_label(self.digest, row);
        self.digest.trace.rows().node_name(RankId(row.0)).map_or(label.clone(), |node| format!("{label} on {node}"))
    }

    fn begin(&mut self, title: &str, row: TraceRowId, context: Option<ContextId>) {
        (self.details.title, self.details.row, self.details.context) = (title.to_owned(), Some(row), context);
        context.into_iter().for_each(|context| self.stack(context));
        self.fact("Rank", self.rank(row));
    }

    fn stack(&mut self, leaf: ContextId) {
        const MOST_FRAMES: usize = 200;
        let frames = &self.digest.frames;
        let stack = (0..frames.height(leaf).min(MOST_FRAMES)).map(|depth| frames.down_to(leaf, depth));
        self.details.stack = stack.map(|frame| (frame, frame_name(self.digest, frame))).collect();
    }

    fn span(&mut self, label: &'static str, span: &Range<Ticks>) {
        self.fact(label, self.clock.duration(span.end - span.start));
        self.fact("From", self.clock.moment(span.start));
        self.fact("To", self.clock.moment(span.end));
    }

    fn moment(&mut self, label: &'static str, time: Option<Ticks>) {
        self.fact(label, time.map_or("not recorded".into(), |time| self.clock.moment(time)));
    }

    fn bytes(&mut self, label: &'static str, count: u64) {
        self.fact(label, Style::Typeset.counted(count as usize, "byte"));
    }

    fn visit(&mut self, visit: &Visit) {
        let tree = &self.digest.tree;
        self.begin(&demangle(&tree.name(visit.frame)), visit.row, Some(visit.frame));
        self.stack(visit.leaf);
        self.span(if self.digest.trace.is_sampled() { "Sampled for" } else { "Duration" }, &visit.span);
        let site = tree.site(visit.frame);
        match (base_name(tree.symbols().file(site.file)), site.line) {
            ("", _) | (_, 0) => {}
            (file, line) => self.fact("Source", format!("{file}:{line}")),
        }
    }

    fn message(&mut self, message: &Message) {
        let is_matched = message.sent.is_some() && message.received.is_some();
        self.begin(if is_matched { "Message" } else { "Unmatched message" }, message.sender, None);
        self.fact("To rank", self.rank(message.receiver));
        message.bytes.into_iter().for_each(|count| self.bytes("Size", count));
        self.moment("Sent", message.sent);
        self.moment("Received", message.received);
        match message.received.zip(message.sent).map(|(received, sent)| received - sent) {
            Some(time) if time < 0 => self.fact("Clock error", format!("at least {}", self.clock.duration(-time))),
            Some(time) => self.fact("Under way", self.clock.duration(time)),
            None => {}
        }
        self.fact("Tag", message.tag);
        self.fact("Communicator", self.log.communicator_name(message.communicator));
    }

    fn access(&mut self, access: &RmaAccess) {
        let call = self.log.row(access.origin).calls.get(access.call as usize);
        self.begin(&format!("RMA {}", access.kind.name()), access.origin, call.map(|call| call.context));
        self.fact("Target", self.rank(access.target));
        for (label, count) in [("Put", access.bytes_put), ("Got", access.bytes_got)] {
            if count > 0 {
                self.bytes(label, count);
            }
        }
        self.moment("Started", Some(access.start));
        self.moment("Completed", access.completion);
        self.fact("Window", self.log.window_name(access.window));
        self.fact("Id", access.id);
    }

    fn collective(&mut self, collective: &Collective) {
        let members = &collective.members;
        let Some(last) = members.iter().max_by_key(|member| member.start) else { return };
        self.details.title = format!("Collective {}", collective.operation.name());
        (self.details.row, self.details.context) = (Some(last.row), Some(last.context));
        self.stack(last.context);
        self.fact("On", self.log.series_name(collective.series));
        let missing = if collective.is_complete { "" } else { ", incomplete" };
        self.fact("Members", format!("{}{missing}", Style::Typeset.count(members.len())));
        collective.root.into_iter().for_each(|root| self.fact("Root", self.rank(root)));
        self.fact("Last to arrive", self.rank(last.row));
        self.fact("Late by", self.clock.duration(last.start - collective.span().start));
        self.bytes("Sent in all", members.iter().fold(0, |sum, member| member.sent.saturating_add(sum)));
        self.span("Duration", &collective.span());
    }

    fn epoch(&mut self, epoch: &Epoch) {
        const MOST_PEERS: usize = 12;
        let call = self.log.row(epoch.row).calls.get(epoch.opening_call as usize);
        self.begin(&format!("RMA {}", epoch.kind.name()), epoch.row, call.map(|call| call.context));
        self.fact("Window", self.log.window_name(epoch.window));
        let peers = match epoch.peers.len() {
            0 => "all ranks".to_owned(),
            count if count > MOST_PEERS => Style::Typeset.counted(count, "rank"),
            _ => epoch.peers.iter().map(|&peer| row_label(self.digest, peer)).collect::<Vec<_>>().join(", "),
        };
        self.fact("With", peers);
        self.span("Duration", &epoch.span);
    }

    fn wait(&mut self, wait: &Wait) -> Result<()> {
        const MOST_FUNCTIONS: usize = 3;
        self.begin(wait.pattern.title(), wait.row, Some(wait.context));
        self.span("Waited", &(wait.start..wait.end));
        if let Some(late) = wait.cause() {
            self.fact("Late rank", self.rank(late));
            let running = self.digest.running(late, wait.start..wait.end)?;
            let busy = running.iter().filter(|(frame, _)| *frame != IDLE).take(MOST_FUNCTIONS);
            for (index, &(frame, time)) in busy.enumerate() {
                let text = format!("{}, {}", frame_name(self.digest, frame), self.clock.duration(time));
                self.fact(if index == 0 { "It was running" } else { "" }, text);
            }
        }
        if let Some(message) = wait.message(self.log) {
            let size = message.bytes.map(|count| Style::Typeset.quantity(count as f64, "B") + ", ").unwrap_or_default();
            self.fact("Message", format!("{size}tag {}", message.tag));
            self.fact("On", self.log.communicator_name(message.communicator));
        } else if let Some(collective) = wait.collective(self.log) {
            self.fact("Members", Style::Typeset.counted(collective.members.len(), "rank"));
            self.fact("On", self.log.series_name(collective.series));
        }
        let collective = wait.collective(self.log).cloned().map(Subject::Collective);
        self.details.subjects.extend(wait.message(self.log).map(Subject::Message).or(collective));
        Ok(())
    }
}
