//! How much of two runs' cost pairs, and the largest calls that do not.

use eframe::egui::Ui;

use super::line::Line;
use super::line::STYLE;
use super::parts::{ask, footnote, headline, titled, wide_meter};
use crate::analysis::view::ViewKind;
use crate::app::frame::{run_colour, run_letter};
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, TIGHT};
use crate::protocol::compare::{MatchingOf, RunPair};
use crate::view::Action;

pub fn show(ui: &mut Ui, session: &Session, against: &RunPair) {
    let Some(matching) = ask(ui, session, MatchingOf(against.clone())) else {
        return;
    };
    titled(ui, "Pairing", "By call path", |ui| {
        let palette = Palette::of(ui);
        let shares: Vec<(f64, String)> = match matching.matched {
            Some(matched) => vec![(matched, "of the cost is in paired rows".to_owned())],
            None => (matching.shares.into_iter().zip([0, against.run]))
                .filter_map(|(share, run)| {
                    Some((
                        share?,
                        format!("of {}’s cost is in paired rows", run_letter(run)),
                    ))
                })
                .collect(),
        };
        ui.columns(shares.len().max(1), |columns| {
            for (ui, (share, caption)) in columns.iter_mut().zip(shares) {
                ui.vertical(|ui| {
                    headline(ui, &STYLE.percent(share), palette.emphasis, None, &caption);
                    ui.add_space(TIGHT);
                    wide_meter(
                        ui,
                        share,
                        if matching.trouble.is_some() {
                            palette.warning
                        } else {
                            palette.measured
                        },
                    );
                });
            }
        });
        ui.add_space(GAP);
        for row in &matching.unpaired {
            let aside = row
                .caller
                .as_ref()
                .map(|caller| format!("called by {caller}"))
                .unwrap_or_default();
            let (name, value) = (
                &row.label.short_name,
                &format!("only in {}", run_letter(row.run)),
            );
            let line = Line {
                name,
                aside: &aside,
                value,
                share: Some(row.share),
                colour: Some(run_colour(row.run)),
                ..Line::default()
            };
            if line
                .show(ui)
                .on_hover_text(format!("{}\n{aside}", row.label.full_name).trim_end())
                .clicked()
            {
                session.act(Action::Show(ViewKind::TopDown, row.label.key));
            }
        }
        let note = match matching.unpaired.is_empty() {
            true => format!(
                "A and {} both have every call that has a cost.",
                run_letter(against.run)
            ),
            false => {
                "The largest calls that one run alone has, with their share of that run.".to_owned()
            }
        };
        footnote(ui, Some(note));
    });
}
