//! The source of the selected row, with each line's cost in the margin.

mod colours;
mod margin;
mod text_view;

use std::path::PathBuf;

use eframe::egui::{Align, Label, Layout, RichText, Ui};
use text_view::{Content, TextView};

use super::browse::{Chooser, Purpose};
use super::command::Command;
use super::frame::{close_button, command_button, run_letter};
use super::session::Session;
use super::theme;
use super::theme::{GAP, Palette};
use super::widgets::{
    Button, Icon, at_right, badge, bar, empty, empty_with, explain, failed, padded, segmented,
};
use crate::analysis::run::RunId;
use crate::analysis::view::ViewKind;
use crate::app::source::colours::ColoursOf;
use crate::engine::jobs::Asked;
use crate::model::base_name;
use crate::protocol::source::{Lookup, MarginOf, Places, PlacesOf, SourcePlace, TextOf};
use crate::view::{Action, Selection};

const SOURCE: Icon = Icon("file-code");
const REMEMBERED_FOLDERS: usize = 12;

pub struct SourcePane {
    chooser: Chooser,
    /// The folders located for each run since it was opened, the newest first.
    located: Vec<(RunId, PathBuf)>,
    /// Side by side, the position of the one run that it shows.
    side: Option<usize>,
    /// Whether the call site was last shown rather than the callee.
    showed_call: bool,
    /// The chooser opens in the next frame, which knows the file.
    is_to_locate: bool,
    /// Whether the user asked for the call site or the callee, and of which row.
    wants_call: Option<(Selection, bool)>,
    view: TextView,
}

impl Default for SourcePane {
    fn default() -> Self {
        Self {
            chooser: Chooser::new(Purpose::Folder),
            located: Vec::new(),
            side: None,
            showed_call: false,
            is_to_locate: false,
            wants_call: None,
            view: TextView::default(),
        }
    }
}

/// What the pane shows in this frame.
struct Shown<'a> {
    run: usize,
    places: &'a Places,
    place: &'a SourcePlace,
    is_call: bool,
    text: Asked<Lookup>,
}

impl Shown<'_> {
    /// In a function, its hot line.
    fn line(&self) -> u32 {
        match self.places.hot_line {
            Some(hot_line) if !self.is_call => hot_line,
            _ => self.place.line,
        }
    }

    fn is_found(&self) -> bool {
        self.text
            .latest()
            .is_some_and(|lookup| lookup.text.is_some())
    }
}

impl SourcePane {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, side: Option<usize>) {
        self.side = side;
        let Selection { view, row, .. } = session.selection();
        let asked = session.jobs.ask(
            ui.scope_id(),
            PlacesOf {
                study: session.study().clone(),
                view,
                row,
                metric: session.metric().to_owned(),
            },
        );
        let sides = asked
            .latest()
            .filter(|sides| sides.len() == session.study().runs.len())
            .unwrap_or_default();

        let has_row = |&run: &usize| sides.get(run).is_some_and(|side| side.has_row);
        let run = self
            .side
            .or_else(|| {
                [session.state().source_run]
                    .into_iter()
                    .chain(0..sides.len())
                    .find(has_row)
            })
            .unwrap_or(0);
        let shown = sides
            .get(run)
            .and_then(|places| self.choose(ui, session, run, places));
        self.showed_call = shown.as_ref().is_some_and(|shown| shown.is_call);
        if std::mem::take(&mut self.is_to_locate) {
            self.locate(ui, shown.as_ref());
        }
        self.show_bar(ui, session, run, shown.as_ref());
        match (&shown, &asked) {
            (Some(shown), _) => self.show_text(ui, session, shown),
            (None, Asked::Failed(error)) => failed(ui, error),
            (None, _) if sides.is_empty() => {}
            (None, _) if !has_row(&run) => empty(
                ui,
                SOURCE,
                "Not in this run",
                "The selected row is only in the other run.",
            ),
            (None, _) if row.is_root() => empty(
                ui,
                SOURCE,
                "No source to show",
                "Select a function, a loop or a line.",
            ),
            (None, _) => empty(
                ui,
                SOURCE,
                "No source recorded",
                "The profile names no file for this row.",
            ),
        }
        if let Some(folder) = self.chooser.show(ui) {
            self.located
                .insert(0, (session.summary().runs[run].id, folder.clone()));
            session.change_settings(|settings| {
                let remembered = &mut settings.source_folders;
                remembered.retain(|known| *known != folder);
                remembered.insert(0, folder);
                remembered.truncate(REMEMBERED_FOLDERS);
            });
        }
    }

    pub fn run(&mut self, command: Command, session: &Session) {
        match command {
            Command::HotLine => self.view.return_to_mark(),
            Command::ToggleCallSite => {
                self.wants_call = Some((session.selection(), !self.showed_call))
            }
            // Side by side, the folder is remembered for both.
            Command::LocateSource => self.is_to_locate = self.side != Some(1),
            _ => {}
        }
    }

    fn locate(&mut self, ui: &Ui, shown: Option<&Shown<'_>>) {
        let sought = shown.map_or("the source", |shown| base_name(&shown.place.file));
        self.chooser.title = format!("Choose the folder that has {sought}, or one above it");
        self.chooser.open(ui, None);
    }

    /// The callee or the call site: as the user asks, or else the one whose file is there.
    fn choose<'a>(
        &self,
        ui: &Ui,
        session: &Session,
        run: usize,
        places: &'a Places,
    ) -> Option<Shown<'a>> {
        let id = session.summary().runs[run].id;
        let look_up = |is_call: bool| {
            let place = if is_call {
                places.call.as_ref()?
            } else {
                places.code.as_ref()?
            };
            let query = TextOf {
                recorded: place.file.clone(),
                folder: places.folder.clone(),
                chosen: self
                    .located
                    .iter()
                    .filter(|(run, _)| *run == id)
                    .map(|(_, folder)| folder.clone())
                    .collect(),
                remembered: session.settings.source_folders.clone(),
            };
            Some(Shown {
                run,
                places,
                place,
                is_call,
                text: session.jobs.ask((ui.scope_id(), is_call), query),
            })
        };
        let selection = session.selection();
        let wish = self
            .wants_call
            .filter(|(row, _)| *row == selection)
            .map(|(_, wants_call)| wants_call);
        let is_found = |shown: &Shown<'_>| shown.text.latest().map(|lookup| lookup.text.is_some());
        match (look_up(false), look_up(true)) {
            (Some(code), Some(call)) => {
                let only_call_is_there =
                    (is_found(&code), is_found(&call)) == (Some(false), Some(true));
                Some(
                    if wish.unwrap_or(selection.at_call || places.is_call || only_call_is_there) {
                        call
                    } else {
                        code
                    },
                )
            }
            (code, call) => code.or(call),
        }
    }

    fn show_bar(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        mut run: usize,
        shown: Option<&Shown<'_>>,
    ) {
        bar(ui, |ui| {
            at_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                close_button(ui, session, Command::ToggleSource);
                // Where the file is missing, the pane itself has the button.
                if shown.is_some_and(Shown::is_found) && ui.available_width() > 230.0 {
                    if ui
                        .add(Button::icon_only(
                            Command::LocateSource.icon(),
                            &Command::LocateSource.label(),
                        ))
                        .clicked()
                    {
                        self.locate(ui, shown);
                    }
                    command_button(ui, session, Command::HotLine, false);
                }
                if let Some(&Shown {
                    mut is_call,
                    places:
                        Places {
                            code: Some(_),
                            call: Some(_),
                            ..
                        },
                    ..
                }) = shown
                    && segmented(ui, &mut is_call, &[(false, "Callee"), (true, "Call site")])
                {
                    self.wants_call = Some((session.selection(), is_call));
                }
                let letters: Vec<String> =
                    (0..session.study().runs.len()).map(run_letter).collect();
                let runs: Vec<(usize, &str)> =
                    letters.iter().map(String::as_str).enumerate().collect();
                if session.is_comparison() && self.side.is_none() && segmented(ui, &mut run, &runs)
                {
                    session.act(Action::SourceRun(run));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    title(ui, self.side, shown)
                });
            });
        });
    }

    fn show_text(&mut self, ui: &mut Ui, session: &Session, shown: &Shown<'_>) {
        let file = &shown.place.file;
        let line = shown.line();
        if let Asked::Failed(error) = &shown.text {
            return padded(ui, |ui| explain(ui, error));
        }
        // While another file is read, the last one's text would stand under the wrong name.
        let Some(lookup) = shown
            .text
            .latest()
            .filter(|lookup| lookup.recorded == *file)
        else {
            return;
        };
        let Some(text) = &lookup.text else {
            self.view = TextView::default();
            let hint = if line > 0 {
                format!("{file}, line {line}")
            } else {
                file.clone()
            };
            if empty_with(ui, SOURCE, "Source file not found", &hint, |ui| {
                ui.add(Button::new("Locate…"))
            })
            .clicked()
            {
                self.locate(ui, Some(shown));
            }
            return;
        };
        let colours = session
            .jobs
            .ask(ui.scope_id(), ColoursOf::around(text, self.view.top()))
            .latest();
        let query = MarginOf {
            study: session.study().clone(),
            run: shown.run,
            file: file.clone(),
            metric: session.metric().to_owned(),
        };
        let margin = session
            .jobs
            .ask(ui.scope_id(), query)
            .latest()
            .filter(|margin| margin.file == *file);
        let content = Content {
            text,
            colours: colours.as_deref(),
            margin: &margin.unwrap_or_default(),
            marked: line,
            is_paired: self.side.is_some(),
        };
        if let Some(row) = self.view.show(ui, &content) {
            session.act(Action::Select(ViewKind::TopDown, row));
        }
    }
}

fn title(ui: &mut Ui, side: Option<usize>, shown: Option<&Shown<'_>>) {
    let palette = Palette::of(ui);
    ui.add_space(GAP);
    let side = side.map_or(String::new(), |side| format!("{}  ", run_letter(side)));
    let name = match shown.map(|shown| (base_name(&shown.place.file), shown.line())) {
        Some((file, 0)) => file.to_owned(),
        Some((file, line)) => format!("{file}:{line}"),
        None => "Source".to_owned(),
    };
    let label = ui.add(
        Label::new(
            RichText::new(format!("{side}{name}"))
                .font(theme::strong())
                .color(palette.emphasis),
        )
        .truncate(),
    );
    let Some(shown) = shown else { return };
    let text = shown.text.latest().and_then(|lookup| lookup.text.clone());
    let read_from = text.as_ref().map_or(String::new(), |text| {
        format!("\nRead from {}", text.path.display())
    });
    label.on_hover_text(format!("Recorded as {}{read_from}", shown.place.file));
    let remarks = [
        (
            shown.places.is_above,
            "caller",
            "The selected row has no source; this is where its most costly call comes from.",
            palette.subdued,
        ),
        (
            text.as_ref()
                .is_some_and(|text| text.lines.len() < shown.place.line as usize),
            "too short",
            "The file ends before this line, so it is not the version that was measured.",
            palette.warning,
        ),
        (
            text.is_some_and(|text| text.is_lossy),
            "not UTF-8",
            "Characters of another encoding are replaced.",
            palette.subdued,
        ),
    ];
    for (_, word, meaning, colour) in remarks.into_iter().filter(|remark| remark.0) {
        if ui.available_width() > 72.0 {
            ui.add_space(theme::TIGHT);
            badge(ui, word, colour).on_hover_text(meaning);
        }
    }
}
