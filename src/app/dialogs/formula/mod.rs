//! Deriving a metric: the editor, a live preview, and the formulas in use, saved and suggested.

mod editor;
mod preview;

use editor::Editor;
use eframe::egui::{ScrollArea, Ui, vec2};

use crate::analysis::metrics::formulas::{Formula, is_constant, parse};
use crate::analysis::metrics::library::with_inputs;
use crate::analysis::metrics::suggestions::suggestions;
use crate::app::session::Session;
use crate::app::theme::{CONTROL, GAP};
use crate::app::widgets::{
    Button, Icon, Item, card, checkbox, dialog, dialog_buttons, entered, fault, field, form_row,
    group_title, subdued,
};
use crate::engine::jobs::Asked;
use crate::protocol::formula::FormulaPreview;
use crate::settings::SavedFormula;
use crate::view::Action;

const INTRODUCTION: [&str; 3] = [
    "Type a metric's name, and it is completed; a quote lists them. Combine metrics with + − * / ^, comparisons and \
     functions such as min, max, sqrt, log and if.",
    "@name is a metric's value for the whole program. As in hpcviewer, $n and @n mean metric number n. A number with \
     a name, such as peak, is a constant for other formulas.",
    "A formula is evaluated on each row's sums, and on each rank's values for a plot. A division by zero reads n/a, and sorts last.",
];

#[derive(Default)]
pub struct FormulaDialog {
    name: String,
    editor: Editor,
    is_saved: bool,
    /// Enter was pressed, and the formula is added as soon as it is known to be good.
    is_submitted: bool,
}

impl FormulaDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Formula", 620.0, |ui| {
            self.form(ui, session);
            let accepted = card(ui, |ui| {
                ui.set_height(preview::HEIGHT);
                self.check(ui, session)
            });
            self.library(ui, session);
            let is_in_use = session
                .study()
                .formulas
                .iter()
                .any(|formula| formula.name == self.name() && formula.text != self.editor.text);
            let noun = if is_constant(&self.editor.text, &session.summary().metrics) {
                "constant"
            } else {
                "column"
            };
            let label = format!("{} {noun}", if is_in_use { "Replace" } else { "Add" });
            dialog_buttons(ui, |ui| {
                let button = Button::primary(&label);
                self.is_submitted |= ui.add_enabled(accepted.is_some(), button).clicked();
                checkbox(ui, &mut self.is_saved, "Save in my library");
            });
            if self.is_submitted
                && let Some(formula) = accepted
            {
                self.adopt(session, formula);
                ui.close();
            }
        })
    }

    /// A formula without a name is called by its text.
    fn name(&self) -> &str {
        Some(self.name.trim())
            .filter(|name| !name.is_empty())
            .unwrap_or(self.editor.text.trim())
    }

    fn form(&mut self, ui: &mut Ui, session: &Session) {
        let text = form_row(ui, "Formula", |ui| {
            self.editor.show(ui, &session.summary().metrics)
        });
        let name = form_row(ui, "Name", |ui| {
            ui.add(field(
                &mut self.name,
                "For its column, and for use in other formulas",
                f32::INFINITY,
            ))
        });
        let name = name.accessible_name("Name");
        self.is_submitted = self.is_submitted && !text.changed() && !name.changed()
            || entered(&text)
            || entered(&name);
        if ui.memory(|memory| memory.focused().is_none()) {
            text.request_focus();
        }
    }

    /// Shows the preview or the fault, and gives the formula if it is good.
    fn check(&self, ui: &mut Ui, session: &Session) -> Option<Formula> {
        if self.editor.text.trim().is_empty() {
            INTRODUCTION
                .into_iter()
                .for_each(|text| drop(subdued(ui, text)));
            return None;
        }
        let parsed = match parse(&self.editor.text, &session.summary().metrics) {
            Ok(parsed) => parsed,
            Err(_) if self.editor.is_offering => return None,
            Err(error) => {
                fault(ui, &error.message);
                if self
                    .editor
                    .text
                    .get(error.span)
                    .is_some_and(|word| word.starts_with(char::is_alphabetic))
                {
                    subdued(
                        ui,
                        "For a constant such as peak, write its number, or first add that number under its name.",
                    );
                }
                return None;
            }
        };
        let formula = Formula {
            name: self.name().to_owned(),
            text: parsed.portable_text,
        };
        let mut study = session.study().clone();
        // A formula can use only those before it.
        study.formulas.truncate(
            study
                .formulas
                .iter()
                .take_while(|other| other.name != formula.name)
                .count(),
        );
        let asked = session.jobs.ask(
            "formula",
            FormulaPreview {
                study,
                formula: formula.clone(),
            },
        );
        if let Some(rows) = asked.latest() {
            preview::show(ui, &rows);
        }
        if let Asked::Failed(error) = &asked {
            fault(ui, &error.to_string());
        }
        asked.ready().map(|_| formula)
    }

    fn adopt(&self, session: &Session, formula: Formula) {
        if self.is_saved {
            for Formula { name, text } in with_inputs(
                &formula,
                &session.study().formulas,
                &session.summary().metrics,
            ) {
                session.change_settings(|settings| {
                    settings.formulas.retain(|other| other.name != name);
                    settings.formulas.push(SavedFormula { name, text });
                });
            }
        }
        session.act(Action::Formula(formula));
    }

    fn library(&mut self, ui: &mut Ui, session: &Session) {
        let mut in_use = session.study().formulas.clone();
        let saved = session.settings.preferences().formulas;
        in_use.retain(|formula| !saved.contains(formula));
        let mut suggested = suggestions(&session.summary().metrics);
        suggested.retain(|formula| {
            in_use
                .iter()
                .chain(&saved)
                .all(|other| other.name != formula.name)
        });
        let height = (ui.content_rect().height() - 440.0).clamp(2.0 * CONTROL, 8.0 * CONTROL);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
                if let Some(name) = self.shelf(ui, "In use, not saved", &in_use, Some("Stop using"))
                {
                    session.change_study(|study| {
                        study.formulas.retain(|formula| formula.name != name)
                    });
                }
                if let Some(name) = self.shelf(ui, "My library", &saved, Some("Delete")) {
                    session.change_settings(move |settings| {
                        settings.formulas.retain(|formula| formula.name != name)
                    });
                }
                self.shelf(ui, "Suggested for this run", &suggested, None);
            });
    }

    /// A click on a formula puts it in the editor. Gives the name of the one to remove.
    fn shelf(
        &mut self,
        ui: &mut Ui,
        title: &str,
        formulas: &[Formula],
        removal: Option<&str>,
    ) -> Option<String> {
        formulas.first()?;
        group_title(ui, title);
        let mut removed = None;
        for Formula { name, text } in formulas {
            ui.horizontal(|ui| {
                let item = Item::new(name).icon(Icon("function")).note(text);
                if ui
                    .add_sized([ui.available_width() - CONTROL - GAP, CONTROL], item)
                    .clicked()
                {
                    self.name.clone_from(name);
                    self.editor.set_text(ui, text);
                    self.is_submitted = false;
                }
                if removal.is_some_and(|verb| {
                    ui.add(Button::icon_only(Icon("trash"), &format!("{verb} {name}")))
                        .clicked()
                }) {
                    removed = Some(name.clone());
                }
            });
        }
        removed
    }
}
