//! Clicks and keys in, rows out. Every step waits until the window has all its answers.
//!
//! Unless a test says otherwise, those come from a `rankscope serve`, so that each request and reply crosses the wire.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Role, Ui, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use rankscope::internal::protocol::Backend;
use rankscope::internal::{Access, App, Connection, Engine, Host, Launch, Prompts, Settings, demo};

use crate::renderer::CpuRenderer;
use rankscope::internal::Tab;

/// Before and after.
pub fn demo() -> &'static [PathBuf; 2] {
    static PATHS: OnceLock<[PathBuf; 2]> = OnceLock::new();
    PATHS.get_or_init(|| {
        demo::write(
            &tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))
                .unwrap()
                .keep(),
        )
        .unwrap()
    })
}

pub fn before() -> &'static Path {
    &demo()[0]
}

pub fn after() -> &'static Path {
    &demo()[1]
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: String,
    pub depth: usize,
    pub cells: Vec<String>,
    pub is_selected: bool,
}

impl Row {
    /// A blank cell is zero.
    pub fn number(&self, column: usize) -> f64 {
        let digits = self.cells[column]
            .replace(['\u{2009}', '%'], "")
            .replace('−', "-");
        if digits.is_empty() {
            0.0
        } else {
            digits
                .parse()
                .unwrap_or_else(|_| panic!("no number in {self:?}"))
        }
    }

    /// Whether the cell is `expected`, rounded to the digits that it has.
    #[track_caller]
    pub fn assert_shows(&self, column: usize, expected: f64) {
        let decimals = self.cells[column]
            .split_once('.')
            .map_or(0, |(_, rest)| rest.matches(char::is_numeric).count());
        let error = (self.number(column) - expected).abs();
        assert!(
            error <= 0.501 * 10f64.powi(-(decimals as i32)),
            "expected {expected} in column {column} of {self:?}"
        );
    }
}

pub struct Window {
    pub harness: Harness<'static, Option<App>>,
}

/// Most tests read the tree, and not the Overview that a run opens on.
fn on_the_tree(paths: &[&Path]) -> Launch {
    let mut launch = Launch::of(paths);
    if !paths.is_empty() {
        launch.view.tab = Some(Tab::TopDown);
    }
    launch
}

impl Window {
    /// Only the tree, which is all that most tests read.
    pub fn open(paths: &[&Path]) -> Self {
        let mut settings = Settings::default();
        settings.layout.panes.shows_ranks = false;
        settings.layout.panes.shows_source = false;
        Self::with_settings(paths, settings)
    }

    /// With the rank plot and the source.
    pub fn open_whole(paths: &[&Path]) -> Self {
        Self::with_settings(paths, Settings::default())
    }

    pub fn with_settings(paths: &[&Path], settings: Settings) -> Self {
        Self::launch(on_the_tree(paths), settings)
    }

    /// As a shell would start it.
    pub fn from_command(line: &str) -> Self {
        let words: Vec<_> = shlex::split(line)
            .unwrap()
            .into_iter()
            .map(Into::into)
            .collect();
        Self::launch(Launch::parse(&words).unwrap(), Settings::default())
    }

    /// With the engine in this process, as a user's window has it for local runs.
    pub fn in_process(access: Access, paths: &[&Path], settings: Settings) -> Self {
        let mut window = Self::over(Arc::new(Engine::new(access)), on_the_tree(paths), settings);
        window.settle();
        window
    }

    pub fn launch(launch: Launch, settings: Settings) -> Self {
        let mut window = Self::start(launch, settings);
        window.settle();
        window
    }

    /// It does not wait for the runs.
    pub fn start(launch: Launch, settings: Settings) -> Self {
        let mut server = Command::new(env!("CARGO_BIN_EXE_rankscope"));
        server.arg("serve");
        let host = Host::try_from("server".to_owned()).unwrap();
        let connection =
            Connection::start(host, server, Prompts::OnTerminal, Arc::new(|| {})).unwrap();
        Self::over(Arc::new(connection), launch, settings)
    }

    fn over(backend: Arc<dyn Backend>, launch: Launch, settings: Settings) -> Self {
        let size = settings.window_size;
        let mut start = Some((backend, launch, settings));
        let frame = move |ui: &mut Ui, app: &mut Option<App>| {
            if let Some((backend, launch, settings)) = start.take() {
                *app = Some(App::over(backend, ui, launch, settings));
            }
            app.as_mut().unwrap().show(ui);
        };
        let builder = Harness::builder()
            .with_size(size)
            .with_render_cursor(false)
            .renderer(CpuRenderer::default());
        Self {
            harness: builder.build_ui_state(frame, None),
        }
    }

    pub fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    /// It fails if the window never stops asking for frames, so every test also shows that an idle one rests.
    pub fn settle(&mut self) -> &mut Self {
        let start = Instant::now();
        let mut quiet_frames = 0;
        while quiet_frames < 3 {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "restless: {:?}",
                self.harness.ctx.repaint_causes()
            );
            self.harness.step();
            let is_busy = self.app().is_busy();
            quiet_frames = if is_busy || self.harness.ctx.has_requested_repaint() {
                0
            } else {
                quiet_frames + 1
            };
            if is_busy {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        self
    }

    /// Of several, the last, which is the one in front.
    #[track_caller]
    pub fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness
            .query_all_by_label(label)
            .last()
            .unwrap_or_else(|| panic!("nothing is labelled {label}"))
    }

    pub fn has(&self, text: &str) -> bool {
        self.harness
            .query_all_by_label_contains(text)
            .next()
            .is_some()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Self {
        self.node(label).click();
        self.settle()
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) -> &mut Self {
        self.node(label).click_secondary();
        self.settle()
    }

    #[track_caller]
    pub fn click_with(&mut self, modifiers: Modifiers, label: &str) -> &mut Self {
        self.node(label).click_modifiers(modifiers);
        self.settle()
    }

    pub fn right_click_at(&mut self, pos: Pos2) -> &mut Self {
        self.harness.hover_at(pos);
        for pressed in [true, false] {
            self.harness.event(Event::PointerButton {
                pos,
                button: PointerButton::Secondary,
                pressed,
                modifiers: Modifiers::NONE,
            });
        }
        self.settle()
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        [from.lerp(to, 0.5), to, to + vec2(0.0, 1.0)]
            .into_iter()
            .for_each(|place| self.harness.hover_at(place));
        self.harness.drop_at(to);
        self.settle()
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.chord(Modifiers::NONE, key)
    }

    pub fn control(&mut self, key: Key) -> &mut Self {
        self.chord(Modifiers::COMMAND, key)
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle()
    }

    pub fn type_text(&mut self, text: &str) -> &mut Self {
        self.harness.event(Event::Text(text.into()));
        self.settle()
    }

    /// In place of what the focused field holds.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.control(Key::A).type_text(text).key(Key::Enter)
    }

    /// Runs a command from the palette.
    pub fn command(&mut self, name: &str) -> &mut Self {
        self.control(Key::K).type_text(name).key(Key::Enter)
    }

    /// Selects the first row that the search finds, and leaves the search.
    pub fn find(&mut self, name: &str) -> &mut Self {
        self.control(Key::F).type_text(name).key(Key::Escape)
    }

    /// Those on the screen, from the top. Side by side, A's come before B's.
    pub fn rows(&self) -> Vec<Row> {
        let row = |node: Node<'_>| {
            let node = node.accesskit_node();
            Row {
                name: node.label().unwrap(),
                depth: node.level().unwrap(),
                cells: node
                    .value()
                    .unwrap()
                    .split(" | ")
                    .map(str::to_owned)
                    .collect(),
                is_selected: node.is_selected() == Some(true),
            }
        };
        self.harness
            .query_all_by_role(Role::TreeItem)
            .map(row)
            .collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.rows().into_iter().map(|row| row.name).collect()
    }

    #[track_caller]
    pub fn row(&self, name: &str) -> Row {
        self.rows()
            .into_iter()
            .find(|row| row.name == name)
            .unwrap_or_else(|| panic!("no {name} in {:?}", self.names()))
    }

    #[track_caller]
    pub fn selected(&self) -> Row {
        self.rows()
            .into_iter()
            .find(|row| row.is_selected)
            .expect("the selected row is on the screen")
    }

    /// In the first row of that name, under that header.
    #[track_caller]
    pub fn number(&self, row: &str, header: &str) -> f64 {
        let headers = self.headers();
        let column = headers.iter().position(|known| known == header);
        self.row(row)
            .number(column.unwrap_or_else(|| panic!("no {header} in {headers:?}")))
    }

    /// The whole label of the first widget whose label has this in it.
    #[track_caller]
    pub fn text_with(&self, part: &str) -> String {
        let found = self.harness.query_all_by_label_contains(part).next();
        let found = found.unwrap_or_else(|| panic!("no label has {part} in it"));
        let node = found.accesskit_node();
        node.label().or_else(|| node.value()).unwrap()
    }

    /// What Ctrl+C puts on the clipboard.
    pub fn copy(&mut self) -> String {
        self.harness.event(Event::Copy);
        self.clipboard()
    }

    /// What a command of the palette puts there.
    pub fn copied_by(&mut self, command: &str) -> String {
        self.control(Key::K)
            .type_text(command)
            .harness
            .key_press(Key::Enter);
        let text = self.clipboard();
        self.settle();
        text
    }

    /// For what the window notices by itself.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        let start = Instant::now();
        while !self.settle().has(text) {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "{text} never appeared"
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        self
    }

    /// For a window that does not come to rest meanwhile.
    #[track_caller]
    pub fn step_until(&mut self, text: &str) {
        let start = Instant::now();
        while !self.has(text) {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "{text} never appeared"
            );
            std::thread::sleep(Duration::from_millis(10));
            self.harness.step();
        }
        // A dialog finds its place in the frames after it has grown.
        self.harness.run_steps(3);
    }

    pub fn clipboard(&mut self) -> String {
        let commands = std::iter::repeat_with(|| {
            self.harness.step();
            std::thread::sleep(Duration::from_millis(5));
            self.harness
                .output()
                .platform_output
                .commands
                .first()
                .cloned()
        });
        match commands.take(4000).flatten().next() {
            Some(OutputCommand::CopyText(text)) => text,
            _ => panic!("nothing was copied"),
        }
    }

    pub fn headers(&self) -> Vec<String> {
        let headers = self.harness.query_all_by_role(Role::ColumnHeader);
        headers
            .skip(1)
            .filter_map(|node| node.accesskit_node().label())
            .collect()
    }
}
