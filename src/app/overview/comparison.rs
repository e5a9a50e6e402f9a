//! The Overview of several runs: the total change, the functions that explain it, and how well the runs pair.

use std::sync::Arc;

use eframe::egui::{Color32, CursorIcon, Label, RichText, Sense, Ui, vec2};

use super::cards::{footnote, go_to, title_of, titled};
use super::line::{Line, meter};
use super::{STYLE, ask, figure_in_card, scaling, two_columns};
use crate::analysis::compare::changes::Change;
use crate::analysis::view::ViewKind;
use crate::app::figure_view::FigureView;
use crate::app::frame::{advice, run_colour, run_letter};
use crate::app::session::{Action, Session};
use crate::app::theme::{self, GAP, PADDING, Palette, TIGHT};
use crate::app::tree::measures_of_comparison;
use crate::app::widgets::{segmented, subdued};
use crate::figure::Figure;

use crate::model::Metric;
use crate::query::compare::{Against, BY_FUNCTION, Changes, ChangesOf, Matching, MatchingOf};
use crate::query::plot::comparison::{CHANGE_ROWS, change_chart};
use crate::query::plot::{Plot, PlotKind};
use crate::query::window::overview::OtherChangesOf;

/// The chart has at least so many functions, where fewer explain the change.
const FEWEST_BARS: usize = 5;

#[derive(Default)]
pub struct ComparisonOverview {
    /// Of three or more runs, the one that the user holds against the baseline.
    later: Option<usize>,
    view: FigureView,
    chart: Option<(Arc<Changes>, Arc<dyn Figure>)>,
}

impl ComparisonOverview {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let mut against = Against::last_run(session.study(), session.metric());
        against.run = self.later.filter(|&later| later < against.run).unwrap_or(against.run);
        self.heading(ui, session, against.run);
        ui.spacing_mut().item_spacing = [PADDING; 2].into();
        let Some(metric) = session.shared_metric(session.metric()) else { return };
        advice::notices(ui, session, against.run);
        let has_change = metric.runs[0].and(metric.runs[against.run]).is_some();
        let pairing = |ui: &mut Ui| {
            if let Some(matching) = ask(ui, session, MatchingOf(against.clone())) {
                pairing(ui, session, &matching, against.run);
            }
        };
        if !has_change {
            return pairing(ui);
        }
        if session.study().scaling.is_some() {
            return scaling::show(ui, session, &mut self.view, pairing);
        }
        let Some(changes) = ask(ui, session, ChangesOf { against: against.clone(), most: CHANGE_ROWS }) else { return };
        let findings = |ui: &mut Ui| {
            total(ui, &changes, against.run);
            self.functions(ui, session, &changes, against.run);
        };
        two_columns(ui, findings, |ui| {
            pairing(ui);
            if let Some(totals) = ask(ui, session, OtherChangesOf(against.clone())) {
                other_metrics(ui, session, &totals);
            }
        });
    }

    fn heading(&mut self, ui: &mut Ui, session: &Session, mut later: usize) {
        let (runs, is_scaling) = (&session.summary().runs, session.study().scaling.is_some());
        let title = match is_scaling {
            true => format!("Scaling over {}", STYLE.counted(runs.len(), "run")),
            false => format!("From {} to {}", runs[0].label, runs[later].label),
        };
        ui.spacing_mut().item_spacing.y = TIGHT;
        ui.add(Label::new(RichText::new(title).font(theme::heading()).color(Palette::of(ui).emphasis)).truncate());
        let describe = |run: usize| {
            let ranks = Some(runs[run].ranks).filter(|&count| count > 0).map(|count| STYLE.counted(count, "rank"));
            let facts =
                [Some(runs[run].origin.tool.to_owned()), Some(STYLE.counted(runs[run].contexts, "context")), ranks];
            format!("{}: {}", run_letter(run), facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
        };
        subdued(ui, &[0, later].map(describe).join(" · "));
        ui.add_space(TIGHT);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            measures_of_comparison(ui, session);
        });
        if runs.len() > 2 && !is_scaling {
            let labels: Vec<String> = (1..runs.len()).map(|run| format!("A to {}", run_letter(run))).collect();
            let choices: Vec<(usize, &str)> = (1..).zip(labels.iter().map(String::as_str)).collect();
            if ui.horizontal(|ui| segmented(ui, &mut later, &choices)).inner {
                self.later = Some(later);
                ui.request_repaint();
            }
        }
        ui.add_space(PADDING - TIGHT);
    }

    fn functions(&mut self, ui: &mut Ui, session: &Session, changes: &Arc<Changes>, later: usize) {
        let count = changes.explaining.max(FEWEST_BARS).min(changes.functions.len());
        self.chart.take_if(|(kept, _)| !Arc::ptr_eq(kept, changes));
        let (_, chart) = self.chart.get_or_insert_with(|| (changes.clone(), Arc::new(change_chart(changes, count))));
        let plot = Plot {
            kind: PlotKind::Changes,
            study: session.study().clone(),
            metric: session.metric().to_owned(),
            top: Some(count.max(1)),
            only_run: (session.study().runs.len() > 2).then_some(later),
            ..Plot::default()
        };
        titled(ui, "Functions that explain it", "", |ui| {
            let shown = figure_in_card(ui, session, &mut self.view, chart, (plot, &explanation(changes)));
            if let Some((label, _)) = shown.1.and_then(|item| changes.functions.get(item)) {
                ui.set_cursor_icon(CursorIcon::PointingHand);
                if shown.0.clicked() {
                    go_to(session, BY_FUNCTION, label.key, session.metric(), changes.scope);
                }
            }
        });
    }
}

fn explanation(changes: &Changes) -> String {
    let explained: f64 =
        changes.functions[..changes.explaining].iter().map(|(_, change)| change.difference().abs()).sum();
    let share = STYLE.percent(explained / changes.movement);
    match changes.explaining {
        0 => String::new(),
        1 => format!("The first has {share} of all change, up and down."),
        count => format!("The first {count} have {share} of all change, up and down."),
    }
}

/// A large number with a caption below it.
pub fn headline(ui: &mut Ui, number: &str, colour: Color32, dot: Option<Color32>, caption: &str) {
    ui.add(Label::new(RichText::new(number).font(theme::display()).color(colour)).truncate());
    ui.horizontal(|ui| {
        if let Some(dot) = dot {
            ui.spacing_mut().item_spacing.x = TIGHT;
            let (rect, _) = ui.allocate_exact_size(vec2(GAP, GAP), Sense::hover());
            ui.painter().circle_filled(rect.center(), TIGHT, dot);
        }
        ui.add(Label::new(RichText::new(caption).color(Palette::of(ui).subdued)).truncate());
    });
}

pub fn colour_of_change(ui: &Ui, change: f64) -> Color32 {
    let palette = Palette::of(ui);
    match change {
        _ if change > 0.0 => palette.worse,
        _ if change < 0.0 => palette.better,
        _ => palette.emphasis,
    }
}

fn total(ui: &mut Ui, changes: &Changes, later: usize) {
    let (total @ Change(values), unit) = (changes.total, &changes.metric.unit);
    let subject = format!("{}{}", title_of(&changes.metric), if changes.is_per_process { " per process" } else { "" });
    titled(ui, "Total change", &subject, |ui| {
        ui.columns_const(|[before, after, change]| {
            for (side, (ui, run)) in [(before, 0), (after, later)].into_iter().enumerate() {
                let value = STYLE.quantity(values[side].unwrap_or(f64::NAN), unit);
                let caption = format!("{}  {}", run_letter(run), changes.runs[side]);
                ui.vertical(|ui| headline(ui, &value, Palette::of(ui).emphasis, Some(run_colour(run)), &caption));
            }
            let amount = STYLE.signed_quantity(total.difference(), unit);
            let (number, caption) = match total.relative() {
                Some(0.0) => ("None".to_owned(), "The totals are equal".to_owned()),
                Some(fraction) => (STYLE.signed_percent(fraction), amount),
                None => (amount, String::new()),
            };
            change.vertical(|ui| headline(ui, &number, colour_of_change(ui, total.difference()), None, &caption));
        });
    });
}

fn other_metrics(ui: &mut Ui, session: &Session, totals: &[(Metric, Change)]) {
    if totals.is_empty() {
        return;
    }
    titled(ui, "Other metrics", "Totals", |ui| {
        for (metric, change) in totals {
            let is_changed = change.difference() != 0.0;
            let [before, after] = [change.before(), change.after()].map(|value| STYLE.quantity(value, &metric.unit));
            let line = Line {
                name: title_of(metric),
                aside: &if is_changed { format!("{before} to {after}") } else { before },
                value: &if is_changed {
                    STYLE.signed_percent(change.relative().unwrap_or(f64::NAN))
                } else {
                    "unchanged".to_owned()
                },
                colour: Some(if is_changed {
                    colour_of_change(ui, change.difference())
                } else {
                    Palette::of(ui).faint
                }),
                ..Line::default()
            };
            if line.show(ui).on_hover_text("Explain the change in this metric").clicked() {
                session.act(Action::Metric(metric.name.clone()));
            }
        }
    });
}

fn pairing(ui: &mut Ui, session: &Session, matching: &Matching, later: usize) {
    titled(ui, "Pairing", "By call path", |ui| {
        let palette = Palette::of(ui);
        let shares: Vec<(f64, String)> = match matching.matched {
            Some(matched) => vec![(matched, "of the cost is in paired rows".to_owned())],
            None => (matching.shares.into_iter().zip([0, later]))
                .filter_map(|(share, run)| Some((share?, format!("of {}’s cost is in paired rows", run_letter(run)))))
                .collect(),
        };
        ui.columns(shares.len().max(1), |columns| {
            for (ui, (share, caption)) in columns.iter_mut().zip(shares) {
                ui.vertical(|ui| {
                    headline(ui, &STYLE.percent(share), palette.emphasis, None, &caption);
                    ui.add_space(TIGHT);
                    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
                    meter(ui, track, share, if matching.trouble.is_some() { palette.warning } else { palette.accent });
                });
            }
        });
        ui.add_space(GAP);
        for row in &matching.unpaired {
            let aside = row.caller.as_ref().map(|caller| format!("called by {caller}")).unwrap_or_default();
            let (name, value) = (&row.label.short_name, &format!("only in {}", run_letter(row.run)));
            let line = Line {
                name,
                aside: &aside,
                value,
                share: Some(row.share),
                colour: Some(run_colour(row.run)),
                ..Line::default()
            };
            if line.show(ui).on_hover_text(format!("{}\n{aside}", row.label.full_name).trim_end()).clicked() {
                session.act(Action::Show(ViewKind::TopDown, row.label.key));
            }
        }
        let note = match matching.unpaired.is_empty() {
            true => "No cost is in a call that one run alone has.",
            false => "The largest calls that one run alone has, with their share of that run.",
        };
        footnote(ui, Some(note.to_owned()));
    });
}
