//! What the user keeps between runs: one JSON file in the platform's configuration folder.

mod file;
mod merge;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::file::{FOLDER_VARIABLE, SettingsFile};
use crate::analysis::metrics::formulas::Formula;
use crate::error::{Error, Result};
use crate::remote::Host;
use crate::view::{ColumnChoices, PaneChoices, Preferences};

/// Raised only when a field changes its meaning; a new field needs just a default.
const VERSION: u64 = 1;
const MAX_RECENT: usize = 12;

const LAST_VIEW_NAME: &str = "last-view.rankscope";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThemeChoice {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedFormula {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// As the user left them last, for the next run that is opened.
    #[serde(flatten)]
    pub panes: PaneChoices,
    /// The tree's share of the width.
    pub tree_width: f32,
    /// The same beside a rank plot without source. `None` leaves it to the window's size.
    pub tree_width_without_source: Option<f32>,
    /// The rank plot and the source lie below the tree, which then has the whole width.
    pub details_below: bool,
    /// The tree's share of the height, when they are below it.
    pub tree_height: f32,
    /// The rank plot's share of what it divides with the source.
    pub ranks_share: f32,
    /// In the rank plot the left button zooms and the right one chooses ranks, instead of the reverse.
    pub drag_zooms: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            panes: PaneChoices::default(),
            tree_width: 0.66,
            tree_width_without_source: None,
            details_below: false,
            tree_height: 0.55,
            ranks_share: 0.5,
            drag_zooms: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Columns {
    /// As the user left them last, for the next run that is opened.
    #[serde(flatten)]
    pub choices: ColumnChoices,
    /// Only those that the user has dragged.
    pub widths: BTreeMap<String, f32>,
}

/// The default belongs to no file and is never saved, which is what tests want.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u64,
    /// Newest first. Add to it with `remember`.
    pub recent: Vec<PathBuf>,
    pub theme: ThemeChoice,
    /// Width and height in the desktop's logical pixels.
    pub window_size: [f32; 2],
    pub text_zoom: f32,
    pub layout: Layout,
    pub columns: Columns,
    pub formulas: Vec<SavedFormula>,
    /// Where to look for source files that are not where the profile says.
    pub source_folders: Vec<PathBuf>,
    /// Fields of a later release of the same format, which saving must not lose.
    #[serde(flatten)]
    unknown: serde_json::Map<String, Value>,
    #[serde(skip)]
    file: Option<SettingsFile>,
    /// Why the file could not be used or saved. The window shows it until it is dismissed.
    #[serde(skip)]
    pub problem: Option<Error>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            recent: Vec::new(),
            theme: ThemeChoice::default(),
            window_size: [1440.0, 900.0],
            text_zoom: 1.0,
            layout: Layout::default(),
            columns: Columns::default(),
            formulas: Vec::new(),
            source_folders: Vec::new(),
            unknown: serde_json::Map::new(),
            file: None,
            problem: None,
        }
    }
}

impl Settings {
    /// The user's settings, or the defaults where there are none that can be used.
    pub fn load() -> Self {
        let named = std::env::var_os(FOLDER_VARIABLE)
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let folder = named.or_else(|| Some(dirs::config_dir()?.join("rankscope")));
        folder.map_or_else(Self::default, |folder| Self::load_from(&folder))
    }

    pub fn load_from(folder: &Path) -> Self {
        let file = SettingsFile::in_folder(folder);
        let settings = match file.read(Self::parse) {
            Ok(settings) => settings.unwrap_or_default(),
            Err(problem) => Self {
                problem: Some(problem),
                ..Self::default()
            },
        };
        file.set_loaded(settings.to_document().unwrap_or_default());
        Self {
            file: Some(file),
            ..settings
        }
    }

    pub fn parse(text: &[u8]) -> Result<Self> {
        let document = parse_json(text)?;
        match document["version"].as_u64() {
            None => return Err(Error::new("the settings have no format version")),
            Some(version) if version > VERSION => {
                return Err(Error::new(format!(
                    "the settings are from a newer rankscope (format {version})"
                )));
            }
            Some(_) => {}
        }
        let mut settings: Self = serde_json::from_value(document).map_err(damaged)?;
        settings.window_size = settings.window_size.map(|side| side.clamp(320.0, 8192.0));
        settings.text_zoom = settings.text_zoom.clamp(0.2, 5.0);
        // An infinite number would be saved as `null`, which the next start takes for damage.
        let Layout {
            tree_width,
            tree_height,
            ranks_share,
            ..
        } = &mut settings.layout;
        for share in [tree_width, tree_height, ranks_share] {
            *share = share.clamp(0.0, 1.0);
        }
        for width in settings.columns.widths.values_mut() {
            *width = width.clamp(0.0, 8192.0);
        }
        settings.recent.truncate(MAX_RECENT);
        Ok(settings)
    }

    pub fn preferences(&self) -> Preferences {
        let formula = |saved: &SavedFormula| Formula {
            name: saved.name.clone(),
            text: saved.text.clone(),
        };
        Preferences {
            columns: self.columns.choices.clone(),
            panes: self.layout.panes,
            formulas: self.formulas.iter().map(formula).collect(),
        }
    }

    /// Where the window keeps the view that it showed last. `None` for settings that belong to no file.
    pub fn last_view_path(&self) -> Option<PathBuf> {
        Some(self.file.as_ref()?.folder().join(LAST_VIEW_NAME))
    }

    /// Puts the path first among the recent ones. JSON cannot hold a path that is not Unicode.
    pub fn remember(&mut self, host: Option<&Host>, path: &Path) {
        let path = match host {
            Some(host) => Ok(host.spell(path)),
            None => std::path::absolute(path),
        };
        if let Ok(path) = path
            && path.to_str().is_some()
        {
            self.recent.retain(|recent| *recent != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT);
        }
    }

    /// Saves what has changed since loading or the last saving, and keeps what other windows have saved meanwhile.
    /// A file that cannot be used is left as it is.
    pub fn save(&self) -> Result<()> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        file.save(self.to_document()?, |text| Self::parse(text)?.to_document())
    }

    fn to_document(&self) -> Result<Value> {
        // By way of text, since `to_value` would widen 0.66 to 0.6600000262260437.
        let text = serde_json::to_vec(self)
            .map_err(|cause| Error::new(format!("cannot save the settings: {cause}")))?;
        parse_json(&text)
    }
}

fn parse_json(text: &[u8]) -> Result<Value> {
    let byte_order_mark = "\u{feff}".as_bytes();
    serde_json::from_slice(text.strip_prefix(byte_order_mark).unwrap_or(text)).map_err(damaged)
}

fn damaged(cause: serde_json::Error) -> Error {
    Error::new(format!("the settings are damaged: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::file::{FILE_NAME, MAX_FILE_SIZE};
    use super::*;

    fn formula(name: &str, text: &str) -> SavedFormula {
        SavedFormula {
            name: name.into(),
            text: text.into(),
        }
    }

    #[test]
    fn two_windows_keep_each_others_changes() {
        let folder = tempfile::tempdir().unwrap();
        let mut earlier = Settings::load_from(folder.path());
        earlier.formulas = vec![formula("old", "1"), formula("edited", "2")];
        earlier.recent = vec!["/b".into(), "/a".into()];
        earlier.save().unwrap();

        let mut first = Settings::load_from(folder.path());
        let mut second = Settings::load_from(folder.path());
        first.formulas = vec![
            formula("edited", "3"),
            formula("waste", "4"),
            formula("same", "5"),
        ];
        first.layout.panes.side_by_side = true;
        first.columns.widths.insert("name".into(), 300.0);
        first.recent.insert(0, "/c".into());
        first.save().unwrap();
        second.formulas.push(formula("same", "6"));
        second.layout.panes.shows_source = false;
        second.columns.widths.insert("time".into(), 80.0);
        second.recent.reverse();
        second.save().unwrap();
        // Neither knows of the other's changes, and saving again must not undo them.
        first.theme = ThemeChoice::Dark;
        first.save().unwrap();
        second.text_zoom = 2.0;
        second.save().unwrap();

        let both = Settings::load_from(folder.path());
        let formulas = [
            formula("same", "6"),
            formula("edited", "3"),
            formula("waste", "4"),
            formula("same_2", "5"),
        ];
        assert_eq!(both.formulas, formulas);
        assert_eq!(both.recent, ["/a", "/c", "/b"].map(PathBuf::from));
        assert!(both.layout.panes.side_by_side && !both.layout.panes.shows_source);
        assert_eq!(both.columns.widths.len(), 2);
        assert_eq!((both.theme, both.text_zoom), (ThemeChoice::Dark, 2.0));
    }

    #[test]
    fn windows_that_save_at_the_same_time_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let save_formulas = |window: usize| {
            let mut settings = Settings::load_from(folder.path());
            for number in 0..5 {
                settings
                    .formulas
                    .push(formula(&format!("f{window}_{number}"), "1"));
                settings.save().unwrap();
            }
        };
        std::thread::scope(|scope| {
            for window in 0..4 {
                scope.spawn(move || save_formulas(window));
            }
        });
        assert_eq!(Settings::load_from(folder.path()).formulas.len(), 20);
    }

    #[test]
    fn saved_settings_come_back_with_the_fields_of_later_releases() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(FILE_NAME);
        std::fs::write(&file, r#"{"version": 1, "later": [7], "text_zoom": 1e9}"#).unwrap();
        let mut settings = Settings::load_from(folder.path());
        assert_eq!(settings.text_zoom, 5.0);
        settings.theme = ThemeChoice::Dark;
        settings.formulas.push(SavedFormula {
            name: "waste".into(),
            text: "4 * cycles - flops".into(),
        });
        settings.save().unwrap();
        assert_eq!(Settings::load_from(folder.path()), settings);
        assert!(std::fs::read_to_string(&file).unwrap().contains("later"));
        assert_eq!(
            folder.path().read_dir().unwrap().count(),
            2,
            "more than the settings and their lock"
        );
    }

    /// The file is as the first release writes it, with no default value, and must never be changed.
    #[test]
    fn a_file_of_format_1_opens_whole() {
        let text = include_str!("../../tests/fixtures/settings-1.json");
        let stored: serde_json::Value = serde_json::from_str(text).unwrap();
        for saved in [
            text.to_owned(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let settings = Settings::parse(saved.as_bytes()).unwrap();
            assert!(settings.unknown.is_empty(), "{:?}", settings.unknown);
            let read = serde_json::to_value(&settings).unwrap();
            let mut pending = vec![(&stored, &read)];
            while let Some((stored, read)) = pending.pop() {
                match stored.as_object() {
                    Some(fields) => {
                        pending.extend(fields.iter().map(|(name, field)| (field, &read[name])))
                    }
                    None => assert_eq!(stored, read),
                }
            }
        }
    }

    #[test]
    #[cfg(unix)]
    fn saving_replaces_the_file_in_one_step_and_keeps_its_link_and_mode() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let [file, target] = [FILE_NAME, "kept.json"].map(|name| folder.path().join(name));
        let text = r#"{"version": 1, "layout": {"tree_width": 1e300}, "columns": {"widths": {"a": 1e300}}}"#;
        std::fs::write(&target, text).unwrap();
        std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
        let old = std::fs::File::open(&target).unwrap();
        std::os::unix::fs::symlink(&target, &file).unwrap();
        let settings = Settings {
            theme: ThemeChoice::Dark,
            ..Settings::load_from(folder.path())
        };
        settings.save().unwrap();
        assert_eq!(
            std::io::read_to_string(old).unwrap(),
            text,
            "the old content was written over"
        );
        assert!(file.is_symlink());
        assert_eq!(
            target.metadata().unwrap().permissions().mode() & 0o777,
            0o640
        );
        assert_eq!(Settings::load_from(folder.path()), settings);
    }

    #[test]
    fn a_damaged_or_newer_file_is_kept_even_if_it_appears_after_loading() {
        let large = format!(r#"{{"version": 1}}{}"#, " ".repeat(MAX_FILE_SIZE as usize));
        for text in [
            "{\"version\": 1, \"rec",
            "[]",
            r#"{"version": 1, "theme": 3}"#,
            r#"{"version": 2}"#,
            &large,
        ] {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join(FILE_NAME);
            let earlier = Settings {
                text_zoom: 2.0,
                ..Settings::load_from(folder.path())
            };
            std::fs::write(&file, text).unwrap();
            let later = Settings {
                theme: ThemeChoice::Dark,
                ..Settings::load_from(folder.path())
            };
            assert_eq!(later.problem.as_ref().and_then(Error::path), Some(&*file));
            assert!(later.save().is_err());
            assert!(earlier.save().is_err());
            assert_eq!(std::fs::read_to_string(&file).unwrap(), text);

            std::fs::remove_file(&file).unwrap();
            later.save().unwrap();
            assert_eq!(Settings::load_from(folder.path()).theme, ThemeChoice::Dark);
        }
    }

    #[test]
    fn a_folder_that_cannot_be_written_costs_only_the_saving() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        let settings = Settings {
            text_zoom: 2.0,
            ..Settings::load_from(&not_a_folder.path().join("rankscope"))
        };
        assert_eq!(settings.problem, None);
        assert!(
            settings
                .save()
                .unwrap_err()
                .cause()
                .starts_with("cannot save the settings")
        );
    }

    #[test]
    fn recent_paths_are_absolute_unique_and_few() {
        let mut settings = Settings::default();
        (0..20)
            .chain([15])
            .for_each(|run| settings.remember(None, Path::new(&format!("run{run}"))));
        assert_eq!(settings.recent.len(), MAX_RECENT);
        assert!(settings.recent[0].is_absolute() && settings.recent[0].ends_with("run15"));
        assert_eq!(
            settings
                .recent
                .iter()
                .filter(|path| path.ends_with("run15"))
                .count(),
            1
        );
    }
}
