//! The Waits pane: waiting by kind, call path and rank, the longest waits, and the timeline of the chosen one.

use eframe::egui::{Align, Rect, Response, Ui};

use super::command::Command;
use super::communication::choose_run;
use super::frame::split::{Axis, Split, pane};
use super::session::{Action, Session, Tab};
use super::theme::{CONTROL, GAP, Palette, ROW};
use super::timeline::TimelinePane;
use super::widgets::{self, Column, Icon, TableRow, at_right, badge, chip, section_title, subdued, tool_bar};
use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::view::{Anchor, ViewKind};
use crate::analysis::waits::totals::Focus;
use crate::analysis::waits::{Pattern, Wait};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::query::jobs::Asked;
use crate::query::trace::waits::{Explained, Share, WaitReport, WaitsOf};

const LISTED: usize = 200;
/// A narrower list leaves out when each wait starts.
const WIDE_LIST: f32 = 760.0;

pub struct WaitsPane {
    run: usize,
    /// The run that `focus` refers to.
    focused_run: Option<RunId>,
    focus: Focus,
    /// The longest wait in focus is to be chosen as soon as it is known.
    wants_worst: bool,
    /// The wait whose row had the keyboard last.
    visited: Option<Wait>,
    breakdown_share: f32,
    list_share: f32,
}

impl Default for WaitsPane {
    fn default() -> Self {
        Self {
            run: 0,
            focused_run: None,
            focus: Focus::default(),
            wants_worst: false,
            visited: None,
            breakdown_share: 0.25,
            list_share: 0.3,
        }
    }
}

impl WaitsPane {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, timeline: &mut TimelinePane) {
        let (id, asked) = tool_bar(ui, |ui| {
            choose_run(ui, session, &mut self.run);
            let id = session.summary().runs[self.run].id;
            if self.focused_run.replace(id) != Some(id) {
                let is_untouched = |(run, viewpoint)| run != self.run || viewpoint == Default::default();
                (self.focus, self.wants_worst) = (Focus::default(), session.timeline().is_none_or(is_untouched));
            }
            let query =
                WaitsOf { study: session.study().clone(), run: self.run, focus: self.focus.clone(), count: LISTED };
            let asked = session.jobs.ask(("waits", id), query);
            asked.latest().inspect(|report| self.heading(ui, report));
            (id, asked)
        });
        let report = match asked {
            Asked::Failed(error) => return widgets::failed(ui, &error),
            Asked::Pending { progress, last: None } => return widgets::pending(ui, &progress),
            Asked::Pending { last: Some(report), .. } => report,
            Asked::Ready(report) => {
                if let Some(worst) = report.worst.first().filter(|_| std::mem::take(&mut self.wants_worst)) {
                    session.act(Action::ChooseWait(id, worst.wait));
                }
                report
            }
        };
        if report.count == 0 && self.focus == Focus::default() {
            let hint = "No rank waits for another in a message, a collective, an OpenMP barrier or a one-sided access.";
            return widgets::empty(ui, Icon("hourglass"), "No waits", hint);
        }
        let sides = Split::new(ui.available_rect_before_wrap(), Axis::Across, self.breakdown_share);
        let right = Split::new(sides.second, Axis::Down, self.list_share);
        let before = self.focus.clone();
        self.breakdowns(ui, sides.first, session, id, &report);
        self.wants_worst |= self.focus != before;
        longest(&mut pane(ui, "longest", right.first), session, id, &report.worst, &mut self.visited);
        timeline.show(&mut pane(ui, "timeline", right.second), session);
        right.handle(ui, ui.scope_id().with("list"), &mut self.list_share);
        sides.handle(ui, ui.scope_id().with("breakdowns"), &mut self.breakdown_share);
    }

    /// The sum of what is in focus, a chip for each part of the focus, and the caveats.
    fn heading(&mut self, ui: &mut Ui, report: &WaitReport) {
        ui.add_space(GAP - 2.0);
        section_title(ui, &format!("{} of waiting", Typeset.quantity(report.seconds, "s")));
        let (waits, share) =
            (Typeset.counted(report.count, "wait"), Typeset.percent(report.seconds / report.run_seconds));
        subdued(ui, &format!("· {share} of all time · {waits}"));
        ui.add_space(GAP);
        let focus = &mut self.focus;
        focus.patterns.retain(|pattern| !chip(ui, Icon("hourglass"), pattern.title()).clicked());
        focus.context.take_if(|context| {
            let name = report.paths.iter().find(|path| path.key == *context).map_or("One call path", |path| &path.name);
            chip(ui, Icon("function"), name).clicked()
        });
        for (row, shares, role) in
            [(&mut focus.row, &report.ranks, "Waiting"), (&mut focus.cause, &report.causes, "Late")]
        {
            row.take_if(|row| {
                let name = shares.iter().find(|share| share.key == *row).map_or("", |share| &share.name);
                chip(ui, Icon("cpu"), &format!("{role} rank {name}")).clicked()
            });
        }
        at_right(ui, |ui| {
            for caveat in report.caveats(Typeset) {
                badge(ui, caveat.split(':').next().unwrap_or_default(), Palette::of(ui).warning).on_hover_text(&caveat);
            }
        });
    }

    fn breakdowns(&mut self, ui: &mut Ui, whole: Rect, session: &Session, run: RunId, report: &WaitReport) {
        let WaitReport { kinds, paths, ranks, causes, .. } = report;
        let format = NumberFormat::new("s", largest(kinds.iter().map(|kind| kind.seconds)));
        // Their places are fixed, so that nothing moves under the pointer when the focus changes.
        let height = (whole.height() / 4.0 - CONTROL).max(ROW).div_euclid(ROW) * ROW + CONTROL;
        let mut part = |position: u8, title: &'static str| {
            let top = whole.top() + f32::from(position) * height;
            let bottom = if position == 3 { whole.bottom() } else { top + height };
            Breakdown {
                ui: pane(ui, title, Rect::from_x_y_ranges(whole.x_range(), top..=bottom)),
                title,
                format: &format,
            }
        };
        let mut pattern = self.focus.patterns.first().copied();
        part(0, "Kind").show(kinds, &mut pattern, Pattern::depth, |_, _| {});
        self.focus.patterns = pattern.into_iter().collect();
        part(1, "Call path").show(
            paths,
            &mut self.focus.context,
            |_| 0,
            |context, response| {
                response.context_menu(|ui| {
                    if ui.add(widgets::Item::new(&Command::ShowIn(Tab::TopDown).label())).clicked() {
                        pattern.inspect(|pattern| session.act(Action::Metric(pattern.name().to_owned())));
                        session.act(Action::Show(
                            ViewKind::TopDown,
                            RowKey { run, anchor: Anchor { context, ..Anchor::default() } },
                        ));
                    }
                });
            },
        );
        part(2, "Waiting rank").show(ranks, &mut self.focus.row, |_| 0, |_, _| {});
        part(3, "Late rank").show(causes, &mut self.focus.cause, |_| 0, |_, _| {});
    }
}

struct Breakdown<'a> {
    ui: Ui,
    title: &'static str,
    format: &'a NumberFormat,
}

impl Breakdown<'_> {
    /// A click puts a row in focus, or takes it out again.
    fn show<Key: Copy + PartialEq>(
        mut self,
        shares: &[Share<Key>],
        focused: &mut Option<Key>,
        depth: impl Fn(Key) -> usize,
        mut respond: impl FnMut(Key, &Response),
    ) {
        let (heading, longest, before) =
            (self.format.header("Waits"), largest(shares.iter().map(|it| it.seconds)), *focused);
        let row = |position: usize| {
            let Share { key, name, seconds, .. } = &shares[position];
            let cells = vec![name.clone(), self.format.value(*seconds)];
            TableRow { cells, share: seconds / longest, depth: depth(*key), is_selected: before == Some(*key) }
        };
        let columns = [Column::Text(self.title, 1.0), Column::Number(&heading, 76.0)];
        widgets::table(&mut self.ui, &columns, shares.len(), row, |position, response| {
            let share = &shares[position];
            if response.clicked() {
                *focused = Some(share.key).filter(|&key| before != Some(key));
            }
            respond(share.key, &response);
            response.on_hover_ui(|ui| {
                section_title(
                    ui,
                    &format!("{} in {}", Typeset.quantity(share.seconds, "s"), Typeset.counted(share.count, "wait")),
                );
                ui.label(&share.detail);
            });
        });
    }
}

fn longest(ui: &mut Ui, session: &Session, run: RunId, waits: &[Explained], visited: &mut Option<Wait>) {
    let (chosen, longest): (Option<Wait>, f64) =
        (session.chosen_wait(), waits.first().map_or(0.0, |wait| wait.seconds));
    let format = NumberFormat::new("s", longest);
    let length = format.header("Longest");
    let columns = [
        Column::Number(&length, 84.0),
        Column::Text("Kind", 1.0),
        Column::Number("Rank", 40.0),
        Column::Text("Waits in", 1.7),
        Column::Number("Late rank", 56.0),
        Column::Text("Which runs", 1.7),
        Column::Number("Start (s)", 68.0),
    ];
    let row = |position: usize| {
        let Explained { wait, start, seconds, rank, call, cause, running, .. } = &waits[position];
        let running = running.as_ref().map(|(_, call, _)| call.clone()).unwrap_or_default();
        let who =
            [wait.pattern.title().to_owned(), rank.clone(), call.clone(), cause.clone().unwrap_or_default(), running];
        let cells = [format.value(*seconds)].into_iter().chain(who).chain([Typeset.fixed(*start, 6)]).collect();
        TableRow { cells, share: seconds / longest, depth: 0, is_selected: chosen == Some(*wait) }
    };
    let shown = columns.len() - usize::from(ui.available_width() < WIDE_LIST);
    widgets::table(ui, &columns[..shown], waits.len(), row, |position, response| {
        let wait = waits[position].wait;
        if response.clicked() {
            *visited = Some(wait);
            response.request_focus();
            session.act(Action::ChooseWait(run, wait));
        } else if response.has_focus() && visited.replace(wait) != Some(wait) {
            // The arrow keys move the keyboard's focus, and the timeline follows.
            response.scroll_to_me(Some(Align::Center));
            session.act(Action::ChooseWait(run, wait));
        }
        response.on_hover_ui(|ui| tell(ui, &waits[position]));
    });
}

fn tell(ui: &mut Ui, Explained { wait, cause, running, subject, .. }: &Explained) {
    section_title(ui, wait.pattern.title());
    subdued(ui, wait.pattern.description());
    subject.iter().for_each(|subject| _ = ui.label(widgets::capitalised(subject)));
    if let (Some(cause), Some((_, call, share))) = (cause, running) {
        ui.label(format!("Rank {cause} spends {} of the wait in {call}", Typeset.percent(*share)));
    }
}
