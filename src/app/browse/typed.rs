//! A path as it is being typed, with the entries of its folder that could complete it.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf, is_separator};

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Context, EventFilter, Id, Key, Modifiers, Response, TextEdit, Ui};

use super::listing::{Entry, Listing};
use super::purpose::Purpose;
use crate::app::widgets;
use crate::error::Result;
use crate::remote::{Address, Host, Hosts};

pub struct TypedPath {
    pub purpose: Purpose,
    text: String,
    /// The folder that the program put there, for as long as the text begins with it.
    offered: Option<String>,
    /// The start of a name as the user typed it. Picking an entry leaves it, so the list stays still.
    pub prefix: String,
    pub listing: Option<Listing>,
    /// The cursor goes to the end of the text in the next frame.
    replaced: bool,
    pub wants_focus: bool,
}

impl TypedPath {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            text: String::new(),
            offered: None,
            prefix: String::new(),
            listing: None,
            replaced: false,
            wants_focus: false,
        }
    }

    pub fn path(&self) -> Option<PathBuf> {
        match self.text.trim() {
            "" => None,
            text => Some(expand_home(text)),
        }
    }

    pub fn set_path(&mut self, path: &Path) {
        self.text = path.to_string_lossy().into_owned();
        self.offered = Some(self.text.clone()).filter(|text| text.ends_with(is_separator));
        self.prefix.clear();
        self.replaced = true;
    }

    /// All after the last separator, or after the host.
    pub fn name(&self) -> &str {
        let name = self.text.rsplit(is_separator).next().unwrap_or_default();
        match self.host() {
            Some(host) if name.len() == self.text.len() => name
                .trim_start()
                .get(host.to_string().len() + 1..)
                .unwrap_or(name),
            _ => name,
        }
    }

    fn address(&self, text: &Path) -> Result<Address> {
        match self.purpose {
            Purpose::Open | Purpose::Folder => Address::parse(text),
            Purpose::Save => Ok(Address {
                host: None,
                path: text.to_owned(),
            }),
        }
    }

    pub fn host(&self) -> Option<Host> {
        self.address(Path::new(self.text.trim_start())).ok()?.host
    }

    /// Starts the login that listing the typed folder needs, if it needs one.
    pub fn log_in(&mut self, hosts: &Hosts) -> bool {
        let Some(host) = self.host() else {
            return false;
        };
        if hosts.logged_in(&host).is_some() {
            return false;
        }
        self.listing = hosts
            .log_in(&host)
            .err()
            .map(|error| Listing::failed(self.folder(), error));
        self.wants_focus = true;
        true
    }

    pub fn folder(&self) -> PathBuf {
        match self.text[..self.text.len() - self.name().len()].trim_start() {
            "" => ".".into(),
            folder => expand_home(folder),
        }
    }

    pub fn set_name(&mut self, name: &str) {
        self.text
            .replace_range(self.text.len() - self.name().len().., name);
        self.replaced = true;
    }

    /// Starts to read the folder if the text now names another.
    pub fn follow_folder(&mut self, context: &Context, hosts: &Hosts) {
        let folder = self.folder();
        if self
            .listing
            .as_ref()
            .is_some_and(|listing| listing.folder == folder)
        {
            return;
        }
        let listing = match self.address(&folder) {
            Ok(address) => Listing::read(context, hosts, folder, address),
            Err(error) => Listing::failed(folder, error),
        };

        self.listing = Some(listing);
    }

    pub fn entries(&self) -> &[Entry] {
        self.listing.as_ref().map_or(&[], Listing::known_entries)
    }

    pub fn named_entry(&self) -> Option<&Entry> {
        let name = self.name();
        self.entries().iter().find(|entry| entry.name == name)
    }

    pub fn names_run_to_open(&self) -> bool {
        self.purpose == Purpose::Open && self.named_entry().is_some_and(Entry::is_run)
    }

    /// Hidden entries show only once their dot is typed.
    pub fn matches(&self) -> Vec<&Entry> {
        let fits = |entry: &&Entry| {
            entry.name.starts_with(&self.prefix)
                && entry.name.starts_with('.') == self.prefix.starts_with('.')
                && (entry.is_folder || self.purpose != Purpose::Folder)
        };
        self.entries().iter().filter(fits).collect()
    }

    /// Goes as far as all matches agree, and into a folder that is the only one or was picked.
    pub fn complete(&mut self) -> bool {
        let picked = self.named_entry().filter(|entry| entry.name != self.prefix);
        let completed = match picked.map_or_else(|| self.matches(), |entry| vec![entry])[..] {
            [] => return false,
            [only] if only.is_folder => only.name.clone() + MAIN_SEPARATOR_STR,
            ref several => common_start(several.iter().map(|entry| &*entry.name)).to_owned(),
        };
        let grows = completed.len() > self.name().len() && completed.starts_with(self.name());
        if grows {
            self.set_name(&completed);
            self.prefix = self.name().to_owned();
        }
        grows
    }

    /// Picks the match after or before the one that the text names.
    fn step(&mut self, forwards: bool) {
        let matches = self.matches();
        let next = match matches.iter().position(|entry| entry.name == self.name()) {
            Some(current) if forwards => matches.get(current + 1),
            Some(current) => matches.get(current.wrapping_sub(1)),
            None if forwards => matches.first(),
            None => matches.last(),
        };
        if let Some(name) = next.map(|entry| entry.name.clone()) {
            self.set_name(&name);
        }
    }

    /// The text field. With `completing`, Tab completes, the arrows pick a match and Esc keeps the focus.
    pub fn edit(
        &mut self,
        ui: &mut Ui,
        hosts: &Hosts,
        label: &str,
        width: f32,
        completing: bool,
    ) -> Response {
        let id = ui.scope_id().with(label);
        if completing && ui.memory(|memory| memory.has_focus(id)) {
            let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            if pressed(Key::Tab) && !self.log_in(hosts) {
                self.complete();
            }
            for (key, forwards) in [(Key::ArrowDown, true), (Key::ArrowUp, false)] {
                if pressed(key) {
                    self.step(forwards);
                }
            }
        }
        if std::mem::take(&mut self.replaced) {
            self.move_cursor_to_end(ui, id);
        }
        let kept = EventFilter {
            tab: completing,
            escape: completing,
            horizontal_arrows: true,
            vertical_arrows: true,
        };
        let edit = widgets::field(&mut self.text, label, width)
            .id(id)
            .event_filter(kept);
        let response = ui.add(edit).accessible_name(label);
        if response.changed() {
            if self.drop_offer() {
                self.move_cursor_to_end(ui, id);
            }
            self.prefix = self.name().to_owned();
        }
        // The login's dialog has the keyboard meanwhile.
        if hosts.logging_in().is_none() && std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        response
    }

    /// A whole path typed after the offered folder replaces it. Any other `//` is the user's, and stays.
    fn drop_offer(&mut self) -> bool {
        self.offered
            .take_if(|offered| !self.text.starts_with(&**offered));
        let is_whole = |rest: &str| Path::new(rest).has_root() || rest.starts_with("~/");
        let offered = self
            .offered
            .take_if(|offered| is_whole(&self.text[offered.len()..]));
        offered
            .map(|offered| self.text.drain(..offered.len()))
            .is_some()
    }

    fn move_cursor_to_end(&self, context: &Context, id: Id) {
        let mut state = TextEdit::load_state(context, id).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::one(CCursor::new(
                self.text.chars().count(),
            ))));
        state.store(context, id);
    }
}

pub fn was_submitted(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter))
}

fn expand_home(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

fn common_start<'a>(names: impl Iterator<Item = &'a str>) -> &'a str {
    let shared = |common: &'a str, name: &'a str| {
        let same = common.chars().zip(name.chars()).take_while(|(a, b)| a == b);
        &common[..same.map(|(letter, _)| letter.len_utf8()).sum()]
    };
    names.reduce(shared).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::engine::Engine;
    use crate::remote::Ssh;

    fn typed(folder: &Path, name: &str) -> TypedPath {
        let mut typed = TypedPath::new(Purpose::Open);
        typed.set_path(&folder.join(name));
        typed.prefix = name.into();
        let hosts = Hosts::new(Arc::new(Engine::default()), Ssh::default(), Arc::new(|| {}));
        typed.follow_folder(&Context::default(), &hosts);
        while typed.listing.as_ref().unwrap().entries().is_none() {
            std::thread::yield_now();
        }
        typed
    }

    #[test]
    fn completion_goes_as_far_as_the_matches_agree() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["größe-1", "größe-2", "other", ".hidden"] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
        }
        assert_eq!(typed(folder.path(), "").matches().len(), 3);
        assert!(!typed(folder.path(), "x").complete());

        let mut several = typed(folder.path(), "g");
        assert!(several.complete() && !several.complete());
        assert_eq!(several.name(), "größe-");
        several.step(false);
        assert!(several.complete());
        assert_eq!(
            (several.folder(), several.name()),
            (folder.path().join("größe-2"), "")
        );

        let mut hidden = typed(folder.path(), ".");
        assert!(hidden.complete());
        assert_eq!(hidden.folder(), folder.path().join(".hidden"));
    }

    #[test]
    fn only_a_whole_path_right_after_the_offered_folder_replaces_it() {
        let after_typing = |offered: &str, keys: &str| {
            let mut typed = TypedPath::new(Purpose::Open);
            typed.set_path(Path::new(offered));
            for key in keys.chars() {
                typed.text.push(key);
                typed.drop_offer();
            }
            typed.text
        };
        assert_eq!(after_typing("/runs/", "/scratch//after"), "/scratch//after");
        assert_eq!(after_typing("/runs/", "~/after"), "~/after");
        assert_eq!(after_typing("/runs/", "old//after"), "/runs/old//after");
        assert_eq!(after_typing("", "/scratch//after"), "/scratch//after");
    }

    #[test]
    fn only_a_leading_tilde_is_the_home_folder() {
        assert_eq!(
            expand_home("~/runs"),
            dirs::home_dir().unwrap().join("runs")
        );
        assert_eq!(expand_home("~runs/~"), Path::new("~runs/~"));
    }
}
