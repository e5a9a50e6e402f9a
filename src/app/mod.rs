//! The window.

mod browse;
mod causes;
mod command;
mod communication;
mod details_place;
mod dialogs;
mod figure_view;
mod flame;
mod frame;
mod gestures;
mod gpu;
mod layout;
mod login;
mod overview;
mod panes;
mod ranks;
mod runs;
mod session;
mod source;
mod start;
pub mod startup;
mod theme;
mod timeline;
mod trace_preview;
mod tree;
mod waits;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use command::{Command, Typing};
use dialogs::Dialogs;
use eframe::egui::{CentralPanel, Context, Key, Modifiers, Ui, ViewportCommand, gui_zoom};
use layout::Layout;
use login::LoginDialog;
use session::{Event, Notice, Opening, Session};
use start::StartScreen;

use crate::cli::Launch;
use crate::engine::Engine;
use crate::engine::jobs::Jobs;
use crate::protocol::Backend;
use crate::remote::Hosts;
use crate::settings::Settings;
use crate::view::Action;

/// How often progress is drawn while work is under way. Otherwise only input and answers cause a frame.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// The whole application. `startup` drives it with either renderer and saves its settings.
pub struct App {
    session: Session,
    start: StartScreen,
    layout: Layout,
    dialogs: Dialogs,
    login: LoginDialog,
    title: String,
    covered_frames: u8,
}

impl App {
    pub fn new(context: &Context, launch: Launch, settings: Settings) -> Self {
        let engine = Arc::new(Engine::new(launch.access));
        Self::over(engine, context, launch, settings)
    }

    /// `local` answers for the paths that name no host.
    pub fn over(
        local: Arc<dyn Backend>,
        context: &Context,
        launch: Launch,
        settings: Settings,
    ) -> Self {
        theme::install(context, settings.theme);
        let woken = context.clone();
        let jobs = Jobs::new(local.clone(), move || woken.request_repaint());
        let hosts = Hosts::new(local, launch.ssh, jobs.waker());
        if let Some(connection) = launch.connection {
            hosts.adopt(connection);
        }
        let session = Session::new(jobs, hosts, settings);
        let description = Box::new(launch.view);
        if launch.demo {
            session.act(Opening::Demo {
                description,
                folder: None,
            });
        } else if launch.is_from_file {
            session.act(Opening::FromFile(description));
        } else if !description.study.runs.is_empty() {
            session.act(Opening::Described(description));
        }
        Self {
            session,
            start: StartScreen::default(),
            layout: Layout::default(),
            dialogs: Dialogs::default(),
            login: LoginDialog::default(),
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

        CentralPanel::no_frame().show(ui, |ui| {
            ui.painter()
                .rect_filled(ui.max_rect(), 0, theme::Palette::of(ui).panel);
            self.layout.show(ui, &self.session, typing, &mut self.start);
        });
        self.dialogs.show(ui, &self.session);
        self.login.show(ui, &self.session);
        // What lies beneath a new dialog counts as hovered for two more frames, and would keep its tooltip.
        self.covered_frames = if widgets::is_uncovered(ui) {
            0
        } else {
            self.covered_frames.saturating_add(1)
        };
        let has_acted = self.take_events(ui);
        let has_answers = self.session.end_frame();
        if let Some(text) = self.session.take_clipboard() {
            ui.copy_text(text);
        }
        if has_acted || has_answers || (1..=3).contains(&self.covered_frames) {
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
        } else if self.session.tab().is_tree()
            && ui
                .memory(|memory| memory.focused())
                .is_none_or(|id| id == tree::id())
        {
            Typing::InTree
        } else {
            Typing::Elsewhere
        }
    }

    fn listen(&self, ui: &Ui, typing: Typing) {
        let session = &self.session;
        if typing != Typing::InDialog {
            for command in ui.input_mut(|input| command::typed(input, typing)) {
                session.act(command);
            }
            let takes_escape =
                || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
            if session.problem.is_some() && takes_escape() {
                session.act(Event::Dismiss(Notice::Problem));
            } else if !session.search().is_empty() && takes_escape() {
                // Leaving a search is the end of typing it, and no step of its own.
                session.amend(Action::Search(String::new()));
            }
        }
        let dropped: Vec<PathBuf> = ui.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .map(|file| file.path().to_owned())
                .collect()
        });
        if !dropped.is_empty() {
            session.act(Opening::Paths(dropped));
        }
    }

    /// Carries out what the user did in this frame. True if that is anything.
    fn take_events(&mut self, ui: &Ui) -> bool {
        let mut has_acted = false;
        while let Some(event) = self.session.next_event() {
            has_acted = true;
            match event {
                Event::Command(command) if self.session.allows(command) => self.run(ui, command),
                Event::Command(_) => {}
                Event::ExportFigure(plot, zoom) => {
                    self.dialogs.export_figure(*plot, zoom, &self.session)
                }
                event => self.session.handle(event),
            }
        }
        has_acted
    }

    /// A command concerns the window, a dialog, a pane or the view. Each takes its own and ignores the others.
    fn run(&mut self, ui: &Ui, command: Command) {
        match command {
            Command::Quit => ui.send_viewport_cmd(ViewportCommand::Close),
            Command::Theme(choice) => theme::choose(ui, choice),
            Command::LargerText => gui_zoom::zoom_in(ui),
            Command::SmallerText => gui_zoom::zoom_out(ui),
            Command::NormalText => ui.set_zoom_factor(1.0),
            _ => {}
        }
        self.dialogs.run(command, &self.session);
        self.layout.run(command, &self.session);
        self.session.handle(Event::Command(command));
    }

    fn update_title(&mut self, ui: &Ui) {
        let labels: Vec<&str> = self
            .session
            .summary()
            .runs
            .iter()
            .map(|run| &*run.label)
            .collect();
        let title = match &self.session.state().host {
            _ if labels.is_empty() => "rankscope".into(),
            Some(host) => format!("{} on {host} – rankscope", labels.join(", ")),
            None => format!("{} – rankscope", labels.join(", ")),
        };
        if title != self.title {
            ui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
