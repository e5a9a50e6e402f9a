//! The source of the selected row, with each line's cost in the margin. In a comparison it is a diff.

mod colours;
mod diff;
mod margin;
mod one_file;
mod room;
mod run_choice;
mod text_view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use diff::DiffPage;
use eframe::egui::{Align, Label, Layout, RichText, Ui};
use margin::Costs;
use one_file::OneFile;
pub use room::Room;
use room::SourceLine;
use run_choice::choose_run;
use text_view::TextView;

use super::browse::{Chooser, Purpose};
use super::command::Command;
use super::frame::{close_button, command_button, run_letter};
use super::session::{Event, Session};
use super::theme;
use super::theme::{GAP, Palette};
use super::widgets::{
    Button, Icon, at_right, badge, bar, capitalised, empty, empty_with, explain, failed, padded,
    segmented,
};
use crate::analysis::run::RunId;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::app::source::colours::ColoursOf;
use crate::engine::jobs::Asked;
use crate::error::Error;
use crate::model::base_name;
use crate::protocol::source::{
    FileText, Margin, MarginOf, NoDiff, Places, RowSource, SourceDiff, SourceOf, SourcePlace,
    SourceText,
};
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
    pub room: Room,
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
            room: Room::default(),
        }
    }
}

/// What the pane shows in this frame.
struct Shown<'a> {
    places: &'a Places,
    place: &'a SourcePlace,
    is_call: bool,
    text: &'a FileText,
    line: u32,
    run: usize,
    diff: Option<SourceDiff<'a>>,
    no_diff: Option<NoDiff>,
}

impl<'a> Shown<'a> {
    fn of(source: &'a RowSource) -> Option<Self> {
        let file = source.shown.as_ref()?;
        Some(Self {
            places: &source.places,
            place: &file.place,
            is_call: file.is_call,
            text: &file.text,
            line: source.marked_line()?,
            run: source.run,
            diff: source.diff(),
            no_diff: source
                .other
                .as_ref()
                .and_then(|other| other.as_ref().err().copied()),
        })
    }

    fn found(&self) -> Option<&Arc<SourceText>> {
        match self.text {
            FileText::Found(text) => Some(text),
            FileText::Missing | FileText::Unreadable(_) => None,
        }
    }
}

impl SourcePane {
    /// Whether one pane serves two runs that stand side by side. It takes two only for files that make no diff.
    pub fn serves_both_runs(&self, session: &Session) -> bool {
        if session.state().hides_source_diff {
            return false;
        }
        let source = self.ask(session, None).latest();
        source.is_none_or(|source| !matches!(source.other, Some(Err(_))))
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, side: Option<usize>) {
        self.side = side;
        let asked = self.ask(session, side);
        let source = asked
            .latest()
            .filter(|source| source.run < session.study().runs.len());
        let run = source
            .as_ref()
            .map_or(side.unwrap_or(0), |source| source.run);
        let shown = source.as_ref().and_then(|source| Shown::of(source));
        self.showed_call = shown.as_ref().is_some_and(|shown| shown.is_call);
        if std::mem::take(&mut self.is_to_locate) {
            self.locate(ui, session, shown.as_ref());
        }
        let room = self.room;
        if !room.is_line() {
            self.show_bar(ui, session, run, shown.as_ref());
        }
        if room.is_line() {
            self.show_line(ui, session, &asked, shown.as_ref());
        } else if let Some(shown) = &shown {
            self.show_text(ui, session, shown);
        } else if let Asked::Failed(error) = &asked {
            failed(ui, error);
        } else if let Some(source) = &source {
            let (title, hint) = absence(session, source.places.has_row);
            empty(ui, SOURCE, title, hint);
        }
        match self
            .chooser
            .show(ui, &session.hosts)
            .map(|folder| session.path_of(&folder))
        {
            Some(Ok(folder)) => self.remember(session, run, folder),
            Some(Err(error)) => session.act(Event::Refuse(error)),
            None => {}
        }
    }

    /// In place of the pane, while it has had no file to show.
    fn show_line(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        asked: &Asked<RowSource>,
        shown: Option<&Shown<'_>>,
    ) {
        let before = self.room;
        let has_file = shown.is_some_and(|shown| !matches!(shown.text, FileText::Missing));
        // An action under way, such as the hot path of a run that opens, is about to select another row.
        if matches!(asked, Asked::Ready(_)) && session.pending().is_none() {
            self.room = self.room.after(has_file, session.shows_ranks());
        }
        let (state, button) = match (asked, asked.latest(), shown) {
            (Asked::Failed(error), ..) => (error.cause(), None),
            (.., Some(_)) if has_file => ("", Some("Show the source")),
            (.., Some(_)) => ("Source file not found", Some("Locate…")),
            (_, Some(source), None) => (absence(session, source.places.has_row).0, None),
            (_, None, None) => ("", None),
        };
        let line = SourceLine {
            side: self.side,
            place: shown.map(|shown| (&*shown.place.file, shown.line)),
            state,
            button,
        };
        if line.show(ui, session) {
            if has_file {
                self.room = Room::Pane;
            } else {
                self.locate(ui, session, shown);
            }
        }
        if self.room != before {
            ui.request_repaint();
        }
    }

    fn ask(&self, session: &Session, side: Option<usize>) -> Asked<RowSource> {
        let selection = session.selection();
        let wants_call = match self.wants_call {
            Some((row, wants_call)) if row == selection => Some(wants_call),
            _ if selection.at_call => Some(true),
            _ => None,
        };
        let chosen = session.state().source_run;
        let is_diff =
            side.is_none() && session.is_comparison() && !session.state().hides_source_diff;
        // The trees compare the last run with the baseline too.
        let run = if is_diff && chosen == 0 {
            session.study().runs.len() - 1
        } else {
            side.unwrap_or(chosen)
        };
        let request = SourceOf {
            study: session.study().clone(),
            view: selection.view,
            row: selection.row,
            metric: session.metric().to_owned(),
            run,
            takes_any_run: side.is_none(),
            against: is_diff.then_some(0),
            wants_call,
            located: self.located.clone(),
            remembered: session.settings.source_folders.clone(),
        };
        session.jobs.ask(side, request)
    }

    fn remember(&mut self, session: &Session, run: usize, folder: PathBuf) {
        if self.room.is_line() {
            self.room = Room::Undecided;
        }
        self.located
            .insert(0, (session.summary().runs[run].id, folder.clone()));
        session.change_settings(|settings| {
            let remembered = &mut settings.source_folders;
            remembered.retain(|known| *known != folder);
            remembered.insert(0, folder);
            remembered.truncate(REMEMBERED_FOLDERS);
        });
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

    fn locate(&mut self, ui: &Ui, session: &Session, shown: Option<&Shown<'_>>) {
        let sought = shown.map_or("the source", |shown| base_name(&shown.place.file));
        self.chooser.title = format!("Choose the folder that has {sought}, or one above it");
        // The source is read where the runs are.
        let start = session.address_of(Path::new(""));
        self.chooser.open(ui, &session.hosts, Some(&start));
    }

    fn show_bar(&mut self, ui: &mut Ui, session: &Session, run: usize, shown: Option<&Shown<'_>>) {
        bar(ui, |ui| {
            at_right(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                close_button(ui, session, Command::ToggleSource);
                // Where the file is missing, the pane itself has the button.
                if shown.and_then(Shown::found).is_some() && ui.available_width() > 230.0 {
                    if ui
                        .add(Button::icon_only(
                            Command::LocateSource.icon(),
                            &Command::LocateSource.label(),
                        ))
                        .clicked()
                    {
                        self.locate(ui, session, shown);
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
                if session.is_comparison() && self.side != Some(0) {
                    let has_no_diff = shown.is_some_and(|shown| shown.no_diff.is_some());
                    choose_run(ui, session, run, has_no_diff || self.side.is_some());
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    title(ui, self.side, shown)
                });
            });
        });
    }

    fn show_text(&mut self, ui: &mut Ui, session: &Session, shown: &Shown<'_>) {
        let file = &shown.place.file;
        let line = shown.line;
        if let FileText::Unreadable(error) = shown.text {
            return padded(ui, |ui| explain(ui, &Error::from_data(error.clone())));
        }
        let Some(text) = shown.found() else {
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
                self.locate(ui, session, Some(shown));
            }
            return;
        };
        let clicked = match &shown.diff {
            Some(diff) => self.show_diff(ui, session, shown, diff),
            None => self.show_file(ui, session, shown, text),
        };
        if let Some(row) = clicked {
            session.act(Action::Select(ViewKind::TopDown, row));
        }
    }

    fn show_file(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        shown: &Shown<'_>,
        text: &Arc<SourceText>,
    ) -> Option<RowKey> {
        let colours = session
            .jobs
            .ask(ui.scope_id(), ColoursOf::around(text, self.view.top()))
            .latest();
        let margin = margin_of(ui, session, shown.run, &shown.place.file).unwrap_or_default();
        let page = OneFile {
            text,
            colours: colours.as_deref(),
            costs: Costs::new(&margin, ui.available_width()),
            marked: shown.line,
        };
        self.view.show(ui, &page, self.side.is_some())
    }

    fn show_diff(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        shown: &Shown<'_>,
        diff: &SourceDiff<'_>,
    ) -> Option<RowKey> {
        let in_view = diff.lines.get(self.view.top()..).unwrap_or_default();
        let colours = [0, 1].map(|version| {
            let top = in_view.iter().find_map(|line| line[version]).unwrap_or(0);
            let request = ColoursOf::around(diff.texts[version], top as usize);
            session.jobs.ask((ui.scope_id(), version), request).latest()
        });
        let [before, after] =
            [0, 1].map(|version| margin_of(ui, session, diff.runs[version], diff.files[version]));
        let version = usize::from(shown.run == diff.runs[1]);
        let page = DiffPage::new(
            diff,
            colours.each_ref().map(Option::as_deref),
            before.as_deref().zip(after.as_deref()).map(Into::into),
            diff.lines
                .iter()
                .position(|line| line[version] == Some(shown.line)),
            ui.available_width(),
            session.state().higher_is_better.contains(session.metric()),
        );
        self.view.show(ui, &page, false)
    }
}

/// `None` while that of this file is on its way.
fn margin_of(ui: &Ui, session: &Session, run: usize, file: &str) -> Option<Arc<Margin>> {
    let request = MarginOf {
        study: session.study().clone(),
        run,
        file: file.to_owned(),
        metric: session.metric().to_owned(),
    };
    match session.jobs.ask((ui.scope_id(), run), request) {
        Asked::Ready(margin) => Some(margin),
        asked => asked.latest().filter(|margin| margin.file == file),
    }
}

/// Why a row has no source: a title and a hint.
fn absence(session: &Session, has_row: bool) -> (&'static str, &'static str) {
    if !has_row {
        (
            "Not in this run",
            "The selected row is only in the other run.",
        )
    } else if session.selection().row.is_root() {
        ("No source to show", "Select a function, a loop or a line.")
    } else {
        (
            "No source recorded",
            "The profile names no file for this row.",
        )
    }
}

fn title(ui: &mut Ui, side: Option<usize>, shown: Option<&Shown<'_>>) {
    let palette = Palette::of(ui);
    ui.add_space(GAP);
    let side = side.map_or(String::new(), |side| format!("{}  ", run_letter(side)));
    let name = match shown.map(|shown| (base_name(&shown.place.file), shown.line)) {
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
    let text = shown.found();
    let read_from = text.as_ref().map_or(String::new(), |text| {
        format!("\nRead from {}", text.path.display())
    });
    label.on_hover_text(format!("Recorded as {}{read_from}", shown.place.file));
    let no_diff = shown.no_diff.map(|why| capitalised(why.cause()) + ".");
    let remarks = [
        (
            no_diff.is_some(),
            "no diff",
            no_diff.as_deref().unwrap_or_default(),
            palette.subdued,
        ),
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
