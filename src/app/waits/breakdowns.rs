//! The waiting by kind, call path, waiting rank and late rank. Each list narrows the others.

use eframe::egui::{Rect, Response, Ui};

use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::analysis::waits::Pattern;
use crate::analysis::waits::totals::Focus;
use crate::app::command::Command;
use crate::app::frame::split::pane;
use crate::app::session::Session;
use crate::app::theme::{CONTROL, ROW};
use crate::app::widgets;
use crate::app::widgets::{Column, Item, TableRow, boxed, section_title, subdued};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::protocol::waits::{Share, WaitReport};
use crate::view::{Action, Tab};

pub fn show(
    ui: &mut Ui,
    whole: Rect,
    session: &Session,
    run: RunId,
    report: &WaitReport,
    focus: &mut Focus,
) {
    let WaitReport {
        kinds,
        paths,
        ranks,
        causes,
        ..
    } = report;
    let format = NumberFormat::new("s", largest(kinds.iter().map(|kind| kind.seconds)));
    // Their places are fixed, so that nothing moves under the pointer when the focus changes.
    let height = (whole.height() / 4.0 - CONTROL).max(ROW).div_euclid(ROW) * ROW + CONTROL;
    let mut part = |position: u8, title: &'static str| {
        let top = whole.top() + f32::from(position) * height;
        let bottom = if position == 3 {
            whole.bottom()
        } else {
            top + height
        };
        Breakdown {
            ui: pane(
                ui,
                title,
                Rect::from_x_y_ranges(whole.x_range(), top..=bottom),
            ),
            title,
            format: &format,
        }
    };
    let mut pattern = focus.patterns.first().copied();
    part(0, "Kind").show(kinds, &mut pattern, Pattern::depth, |_, _| {});
    focus.patterns = pattern.into_iter().collect();
    let offer_tree = |context, response: &Response| {
        response.context_menu(boxed(|ui| {
            if ui
                .add(Item::new(&Command::ShowIn(Tab::TopDown).label()))
                .clicked()
            {
                pattern.inspect(|pattern| session.act(Action::Metric(pattern.name().to_owned())));
                session.act(Action::Show(
                    ViewKind::TopDown,
                    RowKey::of_unfiltered(run, context),
                ));
            }
        }));
    };
    part(1, "Call path").show(paths, &mut focus.context, |_| 0, offer_tree);
    part(2, "Waiting rank").show(ranks, &mut focus.row, |_| 0, |_, _| {});
    part(3, "Late rank").show(causes, &mut focus.cause, |_| 0, |_, _| {});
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
        let heading = self.format.header("Waited");
        let longest = largest(shares.iter().map(|it| it.seconds));
        let before = *focused;
        let row = |position: usize| {
            let Share {
                key, name, seconds, ..
            } = &shares[position];
            let cells = vec![name.clone(), self.format.value(*seconds)];
            TableRow {
                cells,
                share: seconds / longest,
                depth: depth(*key),
                is_selected: before == Some(*key),
            }
        };
        let columns = [
            Column::Text(self.title, 1.0),
            Column::Number(&heading, 76.0),
        ];
        widgets::table(
            &mut self.ui,
            &columns,
            shares.len(),
            row,
            |position, response| {
                let share = &shares[position];
                if response.clicked() {
                    *focused = if before == Some(share.key) {
                        None
                    } else {
                        Some(share.key)
                    };
                }
                respond(share.key, &response);
                response.on_hover_ui(boxed(|ui| {
                    section_title(
                        ui,
                        &format!(
                            "{} in {}",
                            Typeset.quantity(share.seconds, "s"),
                            Typeset.counted(share.count, "wait")
                        ),
                    );
                    ui.label(&share.detail);
                    subdued(
                        ui,
                        if before == Some(share.key) {
                            "Click to see all again"
                        } else {
                            "Click to see only these"
                        },
                    );
                }));
            },
        );
    }
}
