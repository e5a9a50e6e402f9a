//! The file browser inside the window. Its path field is its whole state: the list shows that path's folder.

use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers, RichText, Ui, vec2};

use super::entry_list;
use super::purpose::Purpose;
use super::typed::{TypedPath, was_submitted};
use crate::app::theme::Palette;
use crate::app::widgets::{self, Button, Icon};
use crate::remote::{Address, Hosts};

pub enum Outcome {
    Chosen(PathBuf),
    Cancelled,
}

pub struct Browser {
    title: String,
    typed: TypedPath,
    /// The name to save under, which moves along from folder to folder.
    file_name: String,
    /// Enter was pressed, perhaps before the folder was read.
    is_submitted: bool,
}

impl Browser {
    pub fn new(purpose: Purpose, title: &str, start: &Path) -> Self {
        let mut typed = TypedPath::new(purpose);
        typed.set_path(start);
        typed.wants_focus = true;
        Self {
            title: title.to_owned(),
            file_name: typed.name().to_owned(),
            typed,
            is_submitted: false,
        }
    }

    pub fn is_remote(&self) -> bool {
        self.typed.host().is_some()
    }

    pub fn log_in(&mut self, hosts: &Hosts) {
        self.typed.log_in(hosts);
    }

    pub fn show(&mut self, ui: &Ui, hosts: &Hosts) -> Option<Outcome> {
        let room = ui.content_rect().size();
        let mut outcome = None;
        let is_open = widgets::dialog(ui, &self.title.clone(), 680.0, |ui| {
            self.places(ui, hosts);
            let field = self
                .typed
                .edit(ui, hosts, "Path", ui.available_width(), true);
            self.is_submitted |= was_submitted(ui, &field) && !self.typed.log_in(hosts);
            self.typed.follow_folder(ui, hosts);
            if field.changed() {
                self.file_name = self.typed.name().to_owned();
            }
            let height = (room.y - 260.0).clamp(72.0, 384.0);
            ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
                self.list(ui, height)
            });
            outcome = self
                .buttons(ui)
                .or_else(|| self.submit().map(Outcome::Chosen));
        });
        if is_open {
            outcome
        } else {
            Some(Outcome::Cancelled)
        }
    }

    /// The folder above the one that is listed.
    fn parent(&self, hosts: &Hosts) -> Option<PathBuf> {
        let folder = self.typed.folder();
        let Some(host) = self.typed.host() else {
            return Some(std::path::absolute(folder).ok()?.parent()?.to_owned());
        };
        let path = Address::parse(&folder).ok()?.path;
        let connection = hosts.logged_in(&host)?;
        let absolute = connection
            .expand_home(Path::new("~"))
            .join(connection.expand_home(&path));
        Some(host.spell(absolute.parent()?))
    }

    fn places(&mut self, ui: &mut Ui, hosts: &Hosts) {
        let parent = self.parent(hosts);
        let home = match self.typed.host() {
            Some(host) => Some(host.spell(Path::new("~"))),
            None => dirs::home_dir(),
        };
        let by_key = ui.input_mut(|input| input.consume_key(Modifiers::ALT, Key::ArrowUp));
        ui.horizontal(|ui| {
            let places = [
                ("Up", "arrow-up", parent),
                ("Home", "house", home),
                ("Working folder", "terminal", std::env::current_dir().ok()),
            ];
            for (name, icon, place) in places {
                let is_asked = ui
                    .add_enabled(place.is_some(), Button::quiet(name).icon(Icon(icon)))
                    .clicked()
                    || by_key && name == "Up";
                if is_asked && let Some(place) = place {
                    self.enter(&place);
                }
            }
        });
    }

    fn enter(&mut self, folder: &Path) {
        let name = if self.typed.purpose == Purpose::Save {
            &self.file_name
        } else {
            ""
        };
        self.typed.set_path(&folder.join(name));
        self.typed.wants_focus = true;
    }

    fn list(&mut self, ui: &mut Ui, height: f32) {
        ui.set_min_height(height);
        let note = match self
            .typed
            .listing
            .as_ref()
            .and_then(|listing| listing.entries())
        {
            None => RichText::new("Reading the folder…").weak(),
            Some(Err(error)) => RichText::new(error.to_string()).color(Palette::of(ui).error),
            Some(Ok(_)) if self.typed.matches().is_empty() => match self.typed.prefix.as_str() {
                "" => RichText::new("Nothing to choose in this folder").weak(),
                prefix => RichText::new(format!("No name here begins with “{prefix}”")).weak(),
            },
            Some(Ok(_)) => {
                if let Some(click) = entry_list::show(ui, &self.typed, height) {
                    self.typed.set_name(&click.name);
                    self.typed.wants_focus = true;
                    self.is_submitted = click.is_double;
                }
                return;
            }
        };
        ui.label(note);
    }

    /// Enter and a double click go into a folder, unless it is a run to open.
    fn submit(&mut self) -> Option<PathBuf> {
        self.typed.listing.as_ref()?.entries()?;
        if !std::mem::take(&mut self.is_submitted) {
            return None;
        }
        self.typed.wants_focus = true;
        match self.typed.named_entry() {
            Some(entry) if entry.is_folder && !self.typed.names_run_to_open() => {
                if entry.name == self.file_name {
                    self.file_name.clear();
                }
                self.enter(&self.typed.path()?);
                None
            }
            _ => self.choice(),
        }
    }

    /// The path, if it is of the kind that is asked for.
    fn choice(&self) -> Option<PathBuf> {
        self.typed.listing.as_ref()?.entries()?.as_ref().ok()?;
        let is_this_folder = matches!(self.typed.name(), "" | "." | "..");
        let is_folder = if is_this_folder {
            Some(true)
        } else {
            self.typed.named_entry().map(|entry| entry.is_folder)
        };
        let fits = match self.typed.purpose {
            Purpose::Open => is_folder.is_some(),
            Purpose::Folder => is_folder == Some(true),
            Purpose::Save => is_folder != Some(true),
        };
        if fits { self.typed.path() } else { None }
    }

    fn buttons(&mut self, ui: &mut Ui) -> Option<Outcome> {
        let choice = self.choice();
        let replaces = self.typed.purpose == Purpose::Save
            && choice.is_some()
            && self.typed.named_entry().is_some();
        let verb = match self.typed.purpose {
            Purpose::Open => "Open this",
            Purpose::Folder => "Choose this folder",
            Purpose::Save if replaces => "Replace",
            Purpose::Save => "Save here",
        };
        widgets::dialog_buttons(ui, |ui| {
            let is_chosen = ui
                .add_enabled(choice.is_some(), Button::primary(verb))
                .clicked();
            let is_cancelled = ui.add(Button::new("Cancel")).clicked();
            if replaces {
                ui.colored_label(Palette::of(ui).warning, "A file of this name exists");
            } else {
                widgets::subdued(ui, "Tab completes, ↑ ↓ pick, Enter opens");
            }
            match choice {
                Some(path) if is_chosen => Some(Outcome::Chosen(path)),
                _ if is_cancelled => Some(Outcome::Cancelled),
                _ => None,
            }
        })
    }
}
