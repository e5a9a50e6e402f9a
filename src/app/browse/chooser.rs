//! Asks for a path with the desktop's dialog, or with our browser where the desktop has none.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use eframe::egui::{Context, Id, Ui};

use super::browser::{Browser, Outcome};
use super::purpose::Purpose;
use crate::app::widgets::{self, Button};
use crate::remote::Hosts;

/// rfd reports a missing dialog exactly like Cancel, but sooner than anybody can press that.
const FASTEST_CANCEL: Duration = Duration::from_millis(700);

static DESKTOP_DIALOGS: AtomicBool = AtomicBool::new(false);

/// For a real window. Over SSH a portal would show its dialog on the other machine's screen.
pub fn allow_desktop_dialogs() {
    DESKTOP_DIALOGS.store(std::env::var_os("SSH_CONNECTION").is_none(), Relaxed);
}

pub struct Chooser {
    pub title: String,
    purpose: Purpose,
    start: PathBuf,
    dialog: Option<Dialog>,
}

enum Dialog {
    /// The sender is dropped without an answer if the desktop has no dialog.
    Desktop(Receiver<Outcome>),
    BuiltIn(Box<Browser>),
}

impl Chooser {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            title: purpose.title().to_owned(),
            purpose,
            start: PathBuf::new(),
            dialog: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.dialog.is_some()
    }

    /// Shows the folder that holds `start`, or else the working folder. A host in `start` is logged in to.
    pub fn open(&mut self, context: &Context, hosts: &Hosts, start: Option<&Path>) {
        if self.is_open() {
            return;
        }
        let start = start.unwrap_or(Path::new(""));
        let mut remote = Browser::new(self.purpose, &self.title, start);
        if remote.is_remote() {
            remote.log_in(hosts);
            self.dialog = Some(Dialog::BuiltIn(Box::new(remote)));
            return;
        }
        self.start = std::env::current_dir().unwrap_or_default().join(start);
        self.dialog = Some(if DESKTOP_DIALOGS.load(Relaxed) {
            self.desktop_dialog(context)
        } else {
            self.browser()
        });
    }

    /// Call it in every frame. Returns the path once, when it is chosen.
    pub fn show(&mut self, ui: &Ui, hosts: &Hosts) -> Option<PathBuf> {
        let outcome = match self.dialog.as_mut()? {
            Dialog::BuiltIn(browser) => browser.show(ui, hosts)?,
            Dialog::Desktop(answer) => match answer.try_recv() {
                Ok(outcome) => outcome,
                Err(TryRecvError::Empty) if !gives_up_on_desktop(ui) => return None,
                Err(_) => {
                    DESKTOP_DIALOGS.store(false, Relaxed);
                    self.dialog = Some(self.browser());
                    ui.request_repaint();
                    return None;
                }
            },
        };
        self.dialog = None;
        match outcome {
            Outcome::Chosen(path) => Some(path),
            Outcome::Cancelled => None,
        }
    }

    fn browser(&self) -> Dialog {
        Dialog::BuiltIn(Box::new(Browser::new(
            self.purpose,
            &self.title,
            &self.start,
        )))
    }

    fn desktop_dialog(&self, context: &Context) -> Dialog {
        let (sender, answer) = mpsc::channel();
        let purpose = self.purpose;
        let start = self.start.clone();
        let context = context.clone();
        let title = self.title.clone();
        // Without the thread the sender is dropped, which brings up the built-in browser.
        let _ = std::thread::Builder::new().spawn(move || {
            if let Some(outcome) = ask_desktop(purpose, &title, &start) {
                // Nobody listens if the user has turned to the browser.
                let _ = sender.send(outcome);
            }
            drop(sender);
            context.request_repaint();
        });
        Dialog::Desktop(answer)
    }
}

fn ask_desktop(purpose: Purpose, title: &str, start: &Path) -> Option<Outcome> {
    let folder = start
        .ancestors()
        .find(|path| path.is_dir())
        .unwrap_or(start);
    let name = if folder == start {
        "".into()
    } else {
        start.file_name().unwrap_or_default().to_string_lossy()
    };
    let dialog = rfd::FileDialog::new()
        .set_title(title)
        .set_directory(folder);
    let asked = Instant::now();
    let path = match purpose {
        Purpose::Open | Purpose::Folder => dialog.pick_folder(),
        Purpose::Save => dialog.set_file_name(name).save_file(),
    };
    match path {
        Some(path) => Some(Outcome::Chosen(path)),
        None if asked.elapsed() > FASTEST_CANCEL => Some(Outcome::Cancelled),
        // Nobody cancels that fast, so the desktop has no dialog.
        None => None,
    }
}

/// A portal can hang without showing anything, and a desktop's dialog picks folders or files but never both.
fn gives_up_on_desktop(ui: &Ui) -> bool {
    let modal = widgets::modal(ui, Id::unique("desktop dialog")).show(ui, |ui| {
        ui.label("Waiting for the desktop's file dialog…");
        ui.add(Button::new("Use the built-in browser"))
            .on_hover_text("It can pick single files too")
            .clicked()
    });
    modal.inner
}
