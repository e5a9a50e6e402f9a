//! The window.

mod browse;
mod command;
mod communication;
mod dialogs;
mod figure_view;
mod flame;
mod frame;
mod gestures;
mod overview;
mod ranks;
mod session;
mod source;
mod start;
pub mod startup;
mod theme;
mod timeline;
mod tree;
mod waits;
mod widgets;

use std::path::PathBuf;
use std::time::Duration;

use command::{Command, Typing};
use dialogs::Dialogs;
use eframe::egui::{CentralPanel, Context, Key, Modifiers, Ui, ViewportCommand, gui_zoom};
use frame::Frame;
use session::{Action, Session};
use start::StartScreen;
use startup::Launch;

use crate::engine::Engine;
use crate::engine::jobs::Jobs;
use crate::settings::Settings;

/// How often progress is drawn while work is under way. Otherwise only input and answers cause a frame.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The whole application. `startup` drives it with either renderer and saves its settings.
pub struct App {
    session: Session,
    start: StartScreen,
    frame: Frame,
    dialogs: Dialogs,
    title: String,
    covered_frames: u8,
}

impl App {
    pub fn new(context: &Context, launch: Launch, settings: Settings) -> Self {
        theme::install(context, settings.theme);
        let woken = context.clone();
        let session = Session::new(Jobs::new(Engine::new(launch.access), move || woken.request_repaint()), settings);
        if launch.demo {
            session.act(Action::Run(Command::OpenDemo));
        } else if !launch.paths.is_empty() {
            session.act(Action::Open(launch.paths));
        }
        Self {
            session,
            start: StartScreen::default(),
            frame: Frame::default(),
            dialogs: Dialogs::default(),
            title: "rankscope".into(),
            covered_frames: 0,
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if !theme::is_installed(ui) {
            return ui.request_repaint();
        }
        let typing = self.typing(ui);
        self.listen(ui, typing);
        self.run_window_commands(ui);
        CentralPanel::no_frame().show(ui, |ui| {
            ui.painter().rect_filled(ui.max_rect(), 0, theme::Palette::of(ui).panel);
            self.frame.show(ui, &mut self.session, typing, &mut self.start);
        });
        self.dialogs.show(ui, &mut self.session);
        // What lies beneath a new dialog counts as hovered for two more frames, and would keep its tooltip.
        self.covered_frames = if widgets::is_uncovered(ui) { 0 } else { self.covered_frames.saturating_add(1) };
        if self.session.end_frame() || (1..=3).contains(&self.covered_frames) {
            ui.request_repaint();
        } else if self.session.is_busy() {
            ui.request_repaint_after(PROGRESS_INTERVAL);
        }
        self.update_title(ui);
    }

    /// Whatever changes in them is saved after the frame.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.session.settings
    }

    /// Whether an answer is still to come.
    pub fn is_busy(&self) -> bool {
        self.session.is_busy()
    }

    fn typing(&self, ui: &Ui) -> Typing {
        if !widgets::is_uncovered(ui) {
            Typing::InDialog
        } else if ui.text_edit_focused() {
            Typing::InField
        } else if self.session.tab().is_tree() && ui.memory(|memory| memory.focused()).is_none_or(|id| id == tree::id())
        {
            Typing::InTree
        } else {
            Typing::Elsewhere
        }
    }

    fn listen(&mut self, ui: &Ui, typing: Typing) {
        let session = &mut self.session;
        if typing != Typing::InDialog {
            let commands = ui.input_mut(|input| command::typed(input, typing));
            commands.into_iter().for_each(|command| session.act(Action::Run(command)));
            let can_clear = session.problem.is_some() || !session.search().is_empty();
            if can_clear
                && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
                && session.problem.take().is_none()
            {
                session.act(Action::Search(String::new()));
            }
        }
        let dropped: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            session.act(Action::Open(dropped));
        }
    }

    fn run_window_commands(&mut self, ui: &Ui) {
        let session = &mut self.session;
        for command in session.just_run() {
            match *command {
                Command::Quit => ui.send_viewport_cmd(ViewportCommand::Close),
                Command::Theme(choice) => theme::choose(ui, choice),
                Command::LargerText => gui_zoom::zoom_in(ui),
                Command::SmallerText => gui_zoom::zoom_out(ui),
                Command::NormalText => ui.set_zoom_factor(1.0),
                _ => {}
            }
        }
        if let Some(text) = session.clipboard.take() {
            ui.copy_text(text);
        }
    }

    fn update_title(&mut self, ui: &Ui) {
        let labels: Vec<&str> = self.session.summary().runs.iter().map(|run| &*run.label).collect();
        let title = if labels.is_empty() { "rankscope".into() } else { format!("{} – rankscope", labels.join(", ")) };
        if title != self.title {
            ui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
