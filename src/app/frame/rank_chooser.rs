//! Restricting every view to some processes and threads, and saying which ranks count in statistics.

use eframe::egui::{Frame, Popup, TextBuffer, Ui};

use crate::analysis::ranks::choice::{NumberSet, RankChoice};
use crate::analysis::run::Counting;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::theme::GAP;
use crate::app::widgets::{
    Button, checkbox, dialog_buttons, dropdown, entered, fault, field, form_row, marked, rule,
    subdued,
};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::model::formula::SyntaxError;
use crate::protocol::Study;
use crate::protocol::summary::{CountedRanks, Summary, SummaryOf};

/// `All 256 ranks`, `3 of 512 ranks`; in a comparison, of all runs together.
pub fn describe(summary: &Summary) -> String {
    let (chosen, all) = summary.runs.iter().fold((0, 0), |(chosen, all), run| {
        (chosen + run.chosen_ranks, all + run.ranks)
    });
    match summary.runs.len() {
        _ if summary.runs.iter().any(|run| run.ranks == 0) => "No per-rank values".into(),
        _ if chosen < all => format!(
            "{} of {}",
            Typeset.count(chosen),
            Typeset.counted(all, "rank")
        ),
        1 if all == 1 => "1 rank".into(),
        1 => format!("All {}", Typeset.counted(all, "rank")),
        _ => "All ranks".into(),
    }
}

#[derive(Default)]
pub struct RankChooser {
    processes: String,
    threads: String,
    was_open: bool,
    is_to_open: bool,
    /// Enter was pressed, and the choice is applied as soon as it is known to be good.
    is_submitted: bool,
}

impl RankChooser {
    pub fn open(&mut self) {
        self.is_to_open = true;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let label = describe(session.summary());
        let choice = &session.study().ranks;
        let button = Button::new(&label)
            .icon(Command::ChooseRanks.icon())
            .caret()
            .selected(!choice.is_everything());
        let button = ui.add_enabled(session.allows(Command::ChooseRanks), button);
        let button = button.on_disabled_hover_text("Only values over all ranks were recorded");
        if std::mem::take(&mut self.is_to_open) {
            Popup::open_id(ui, Popup::default_response_id(&button));
        }
        if !self.was_open {
            let text = |set: &Option<NumberSet>| {
                set.as_ref().map(NumberSet::to_string).unwrap_or_default()
            };
            *self = Self {
                processes: text(&choice.processes),
                threads: text(&choice.threads),
                ..Self::default()
            };
        }
        let shown = dropdown(&button, 340.0, |ui| {
            Frame::new().inner_margin(GAP).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 6.0;
                self.form(ui, session);
                rule(ui);
                counting(ui, session);
            })
        });
        self.was_open = shown.is_some();
    }

    fn form(&mut self, ui: &mut Ui, session: &Session) {
        let takes_focus = ui.memory(|memory| memory.focused().is_none());
        let processes = number_field(
            ui,
            "Processes",
            &mut self.processes,
            takes_focus,
            &mut self.is_submitted,
        );
        let threads = number_field(
            ui,
            "Threads",
            &mut self.threads,
            false,
            &mut self.is_submitted,
        );
        let mut accepted = None;
        match processes.and_then(|processes| {
            Ok(RankChoice {
                positions: None,
                processes,
                threads: threads?,
            })
        }) {
            Err(error) => fault(ui, &error.message),
            Ok(ranks) => {
                match session.jobs.ask(
                    "ranks",
                    SummaryOf(Study {
                        ranks: ranks.clone(),
                        ..session.study().clone()
                    }),
                ) {
                    Asked::Failed(error) => fault(ui, &error.to_string()),
                    Asked::Pending { .. } => drop(subdued(ui, "…")),
                    Asked::Ready(summary) => {
                        subdued(
                            ui,
                            &format!(
                                "{}. Dragging over the rank plot chooses too.",
                                describe(&summary)
                            ),
                        );
                        accepted = Some(ranks);
                    }
                }
            }
        }
        dialog_buttons(ui, |ui| {
            self.is_submitted |= ui
                .add_enabled(accepted.is_some(), Button::primary("Apply"))
                .clicked();
            if ui
                .add_enabled(
                    !session.study().ranks.is_everything(),
                    Button::new("Use all ranks"),
                )
                .clicked()
            {
                accepted = Some(RankChoice::default());
                self.is_submitted = true;
            }
        });
        if self.is_submitted
            && let Some(ranks) = accepted
        {
            session.change_study(|study| study.ranks = ranks);
            ui.close();
        }
    }
}

fn parse(text: &str) -> Result<Option<NumberSet>, SyntaxError> {
    (!text.trim().is_empty()).then(|| text.parse()).transpose()
}

fn number_field(
    ui: &mut Ui,
    label: &str,
    text: &mut String,
    takes_focus: bool,
    is_submitted: &mut bool,
) -> Result<Option<NumberSet>, SyntaxError> {
    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
        let fault = parse(text.as_str()).err().map(|error| error.span);
        ui.painter()
            .layout_job(marked(ui, text.as_str(), theme::body(), fault))
    };
    let edit = field(text, "All, or such as 0-3,17", f32::INFINITY).layouter(&mut layouter);
    let response = form_row(ui, label, |ui| ui.add(edit)).accessible_name(label);
    if takes_focus {
        response.request_focus();
    }
    *is_submitted = *is_submitted && !response.changed() || entered(&response);
    parse(text)
}

fn counting(ui: &mut Ui, session: &Session) {
    let mut counts_all = session.study().counting == Counting::All;
    if checkbox(ui, &mut counts_all, &Command::CountIdle.label()).changed() {
        session.act(Command::CountIdle);
    }
    subdued(
        ui,
        "Otherwise a row's statistics and plots cover the ranks that could have run it: the master threads if no worker \
         enters it, the GPU streams for a kernel, and never a thread that did no work.",
    );
}

/// Such as `statistics over 30 of 40 ranks (those that do the work)`. `None` where all count anyway.
pub fn describe_counted(session: &Session) -> Option<String> {
    if session.study().counting == Counting::All {
        return Some("statistics count idle threads and GPU streams".into());
    }
    let query = CountedRanks {
        study: session.study().clone(),
        metric: session.metric().to_owned(),
    };
    let answer = session.jobs.ask("counted", query).ready()?;
    let mut counted = 0;
    let mut chosen = 0;
    let mut streams = 0;
    for (own, run) in answer.iter().zip(&session.summary().runs) {
        let Some(own) = own else { continue };
        counted += own;
        chosen += run.chosen_ranks;
        streams += run.streams;
    }
    if counted == chosen {
        return None;
    }
    let is_on_gpu = session.shared_metric(session.metric())?.metric.on_gpu;
    let which = match streams {
        0 => "those that do the work",
        _ if is_on_gpu => "those with GPU work",
        _ if session.study().ranks.is_everything() && counted + streams == chosen => {
            "GPU streams count for kernels only"
        }
        _ => "without idle threads and GPU streams",
    };
    let share = format!(
        "{} of {}",
        Typeset.count(counted),
        Typeset.counted(chosen, "rank")
    );
    Some(format!("statistics over {share} ({which})"))
}
