//! How much of the window the source gets, and the line that stands for it where there is none.
//!
//! The first answer decides, so that the tree never moves while the user walks through it.

use eframe::egui::{Align, Label, Layout, RichText, Ui};

use crate::app::command::Command;
use crate::app::frame::{close_button, run_letter};
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette};
use crate::app::widgets::{Button, at_right, bar};
use crate::model::base_name;

const LEAST_STATE: f32 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Room {
    /// A line, until the first answer comes.
    #[default]
    Undecided,
    Line,
    /// A file turned up later, and shares what the rank plot had.
    BesidePlot,
    Pane,
}

impl Room {
    pub fn is_line(self) -> bool {
        matches!(self, Self::Undecided | Self::Line)
    }

    /// After an answer for the selected row.
    pub(super) fn after(self, has_file: bool, has_plot: bool) -> Self {
        match self {
            Self::Undecided if has_file => Self::Pane,
            Self::Undecided => Self::Line,
            Self::Line if has_file && has_plot => Self::BesidePlot,
            settled => settled,
        }
    }
}

pub(super) struct SourceLine<'a> {
    pub side: Option<usize>,
    /// The file as recorded, and the line or 0.
    pub place: Option<(&'a str, u32)>,
    pub state: &'a str,
    pub button: Option<&'a str>,
}

impl SourceLine<'_> {
    /// True if its button is clicked.
    pub fn show(&self, ui: &mut Ui, session: &Session) -> bool {
        bar(ui, |ui| {
            at_right(ui, |ui| {
                close_button(ui, session, Command::ToggleSource);
                let is_clicked = self
                    .button
                    .is_some_and(|label| ui.add(Button::new(label)).clicked());
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.words(ui));
                is_clicked
            })
        })
    }

    fn words(&self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        ui.add_space(GAP);
        ui.spacing_mut().item_spacing.x = GAP;
        if let Some(side) = self.side {
            ui.label(run_letter(side));
        }
        if let Some((file, line)) = self.place {
            let name = match line {
                0 => base_name(file).to_owned(),
                _ => format!("{}:{line}", base_name(file)),
            };
            ui.add(Label::new(RichText::new(name).color(palette.emphasis)).truncate())
                .on_hover_text(format!("Recorded as {file}"));
        }
        // Beside a file's name, the button says enough.
        if self.place.is_none() || ui.available_width() > LEAST_STATE {
            ui.add(Label::new(RichText::new(self.state).color(palette.subdued)).truncate());
        }
    }
}
