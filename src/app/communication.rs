//! The Communication pane: the matrix or the sizes of messages or one-sided accesses, beside the collectives.

use crate::app::session::Event;
use crate::protocol::plot::{DrawingOf, MatrixPlot, Plot, Plotted, SizesPlot};
use crate::view::PlotPane;
use std::sync::Arc;

use eframe::egui::Ui;

use super::command::Command;
use super::figure_view::{FigureView, screen_look};
use super::frame::choose_traced_run;
use super::frame::split::{Axis, Split, pane};
use super::gestures::{Gestures, Manner};
use super::session::Session;
use super::theme::{GAP, Palette};
use super::widgets;
use super::widgets::{
    Button, Column, Icon, TableRow, at_right, boxed, checkbox, divider, segmented, subdued,
    tool_bar,
};
use crate::analysis::table::RowKey;
use crate::analysis::traffic::Messages;
use crate::analysis::view::ViewKind;
use crate::engine::jobs::Asked;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::figure::{Drawing, Look, Zoom};
use crate::model::communication::Member;
use crate::protocol::traffic::{CollectiveLine, TrafficOf, TrafficReport};
use crate::view::{Action, MatrixState};

/// In a narrower pane the collectives go below the matrix.
const SIDE_BY_SIDE: f32 = 1100.0;

pub struct CommunicationPane {
    matrix_share: f32,
    figure: FigureView,
    gestures: Gestures,
}

impl Default for CommunicationPane {
    fn default() -> Self {
        Self {
            matrix_share: 0.55,
            figure: FigureView::default(),
            gestures: Gestures::default(),
        }
    }
}

impl CommunicationPane {
    pub fn export(session: &Session) {
        session.act(Event::ExportFigure(
            Box::new(Self::plot(session)),
            session.state().matrix.zoom,
        ));
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some(run) = session.communicating_run() else {
            return;
        };

        self.gestures.begin(session, PlotPane::Matrix);
        let asked = session.jobs.ask(
            "traffic",
            TrafficOf {
                study: session.study().clone(),
                run,
            },
        );
        tool_bar(ui, |ui| {
            choose_traced_run(ui, session, run, |trace| trace.has_communication);
            asked
                .latest()
                .inspect(|report| self.tools(ui, session, report));
        });
        let report = match asked {
            Asked::Failed(error) => return widgets::failed(ui, &error),
            Asked::Pending {
                progress,
                last: None,
            } => return widgets::pending(ui, &progress),
            Asked::Ready(report)
            | Asked::Pending {
                last: Some(report), ..
            } => report,
        };
        let whole = ui.available_rect_before_wrap();
        let split = Split::new(
            whole,
            if whole.width() > SIDE_BY_SIDE {
                Axis::Across
            } else {
                Axis::Down
            },
            self.matrix_share,
        );
        let matrix = &mut pane(ui, "matrix", split.first.shrink(GAP));
        let look = Look {
            log: session.state().matrix.log,
            zoom: if session.state().matrix.shows_sizes {
                Zoom::default()
            } else {
                self.gestures.zoom()
            },
            ..screen_look(matrix, matrix.available_size())
        };
        match session
            .jobs
            .ask("traffic", DrawingOf(Self::plot(session), look))
        {
            Asked::Failed(error) => widgets::failed(matrix, &error),
            Asked::Pending {
                progress,
                last: None,
            } => widgets::pending(matrix, &progress),
            Asked::Ready(figure)
            | Asked::Pending {
                last: Some(figure), ..
            } => self.show_matrix(matrix, session, &figure),
        }
        collectives(
            &mut pane(ui, "collectives", split.second),
            session,
            run,
            &report.collectives,
        );
        if let Some(share) = split.handle(ui, ui.scope_id().with("matrix")) {
            self.matrix_share = share;
        }
    }

    fn show_matrix(&mut self, ui: &mut Ui, session: &Session, figure: &Arc<Drawing>) {
        let has_letters =
            ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        let shown = self.figure.show(ui, figure);
        if session.state().matrix.shows_sizes {
            return;
        }
        if let Some((_, surface)) = shown.surface(
            None,
            Manner {
                is_square: true,
                has_letters,
                ..Manner::PLAIN
            },
        ) {
            if surface.response.hovered() {
                session.give_hint(surface.manner.hint());
            }
            self.gestures.follow(ui, session, surface);
        }
    }

    fn plot(session: &Session) -> Plot {
        let mut of = Plotted::whole_program(session.study(), session.metric());
        let chosen = session.state().matrix;
        if chosen.shows_sizes {
            let traffic = chosen.traffic;
            return Plot::new(of, SizesPlot { traffic });
        }
        if session.is_comparison() {
            of.only_run = session.communicating_run();
        }
        Plot::new(
            of,
            MatrixPlot {
                traffic: chosen.traffic,
                amount: chosen.amount,
            },
        )
    }

    fn tools(&mut self, ui: &mut Ui, session: &Session, report: &TrafficReport) {
        let mut shows_sizes = session.state().matrix.shows_sizes;
        if segmented(ui, &mut shows_sizes, &[(false, "Matrix"), (true, "Sizes")]) {
            session.act(Action::Matrix(MatrixState {
                shows_sizes,
                ..session.state().matrix
            }));
        }
        let mut kind = session
            .state()
            .matrix
            .traffic
            .unwrap_or(report.usual_kind());
        if segmented(
            ui,
            &mut kind,
            &[
                (TrafficKind::Messages, "Messages"),
                (TrafficKind::Rma, "One-sided"),
            ],
        ) {
            session.act(Command::MatrixOf(kind));
        }
        let mut amount = session.state().matrix.amount;
        if !shows_sizes
            && segmented(
                ui,
                &mut amount,
                &[(Amount::Bytes, "Bytes"), (Amount::Count, "Count")],
            )
        {
            session.act(Command::MatrixIn(amount));
        }
        ui.add_space(GAP);
        let mut is_log = session.state().matrix.log;
        checkbox(ui, &mut is_log, "Log scale");
        if is_log != session.state().matrix.log {
            session.act(Command::LogScale);
        }
        ui.add_space(GAP);
        self.gestures.offer_show_all(ui, session);
        at_right(ui, |ui| {
            if ui
                .add(
                    Button::quiet("Export…")
                        .icon(Icon::EXPORT)
                        .labelled(ui.available_width() > 400.0),
                )
                .clicked()
            {
                Self::export(session);
            }
            divider(ui);
            totals(ui, report, kind);
        });
    }
}

/// Laid out from the right.
fn totals(ui: &mut Ui, report: &TrafficReport, kind: TrafficKind) {
    let count = |count: u64, noun| Typeset.counted(count as usize, noun);
    let size = |bytes: u64| Typeset.quantity(bytes as f64, "B");
    let sent = report.sent;
    let accessed = report.accessed;
    let warning = Palette::of(ui).warning;
    let Messages {
        unmatched_sends,
        unmatched_receives,
        ..
    } = report.messages;
    if !report.caveats.is_empty() {
        let notes: Vec<String> = report.caveats.iter().map(ToString::to_string).collect();
        widgets::badge(ui, "incomplete", warning).on_hover_text(notes.join("\n"));
    }
    let mut text = match kind {
        TrafficKind::Messages => format!("{} · {}", count(sent.count, "message"), size(sent.bytes)),
        TrafficKind::Rma => {
            format!(
                "{} · {} put · {} got",
                count(accessed.count, "operation"),
                size(accessed.bytes),
                size(accessed.bytes_got)
            )
        }
    };
    if unmatched_sends + unmatched_receives > 0 {
        let label = format!(
            "unmatched: {}, {}",
            count(unmatched_sends, "send"),
            count(unmatched_receives, "receive")
        );
        widgets::badge(ui, &label, warning)
            .on_hover_text("The trace lacks their other end. The matrix counts every send");
    } else if kind == TrafficKind::Messages && sent.count > 0 {
        text += " · all matched";
    }
    if ui.available_width() > 240.0 {
        subdued(ui, &text);
    }
}

fn collectives(ui: &mut Ui, session: &Session, run: usize, lines: &[CollectiveLine]) {
    if lines.is_empty() {
        return widgets::empty(
            ui,
            Icon("broadcast"),
            "No collectives",
            "None starts in this range on these ranks.",
        );
    }
    let longest = largest(lines.iter().map(|line| line.seconds));
    let format = NumberFormat::new("s", longest);
    let time = format.header("Time");
    let columns = [
        Column::Text("Collective", 1.0),
        Column::Text("On", 1.0),
        Column::Number(&time, 68.0),
        Column::Number("Count", 52.0),
        Column::Number("Ranks", 40.0),
        Column::Number("Sent", 64.0),
    ];
    let row = |position: usize| {
        let line @ CollectiveLine { total, .. } = &lines[position];
        let title = line.title.clone()
            + if total.incomplete > 0 {
                " (incomplete)"
            } else {
                ""
            };
        let [count, ranks] =
            [total.count as usize, total.most_members].map(|count| Typeset.count(count));
        let sent = if total.bytes_sent > 0 {
            Typeset.quantity(total.bytes_sent as f64, "B")
        } else {
            String::new()
        };
        let cells = vec![
            title,
            line.scope.clone(),
            format.value(line.seconds),
            count,
            ranks,
            sent,
        ];
        TableRow {
            cells,
            share: line.seconds / longest,
            ..TableRow::default()
        }
    };
    widgets::table(ui, &columns, lines.len(), row, |position, response| {
        let line = &lines[position];
        if let Some(Member { context, .. }) = line.total.longest
            && response.clicked()
        {
            let row = RowKey::of_unfiltered(session.summary().runs[run].id, context);
            session.act(Action::Show(ViewKind::TopDown, row));
        }
        response.on_hover_ui(boxed(|ui| {
            widgets::section_title(ui, &format!("{} on {}", line.title, line.scope));
            ui.label(format!(
                "{}, summed over its members",
                Typeset.amount(line.seconds, "s")
            ));
            if line.total.incomplete > 0 {
                ui.label(format!(
                    "{} of them lack a member",
                    Typeset.count(line.total.incomplete as usize)
                ));
            }
            subdued(ui, "Click to show its longest call in the top-down tree");
        }));
    });
}
