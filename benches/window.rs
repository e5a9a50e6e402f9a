//! Times the real application without a display, and prints one JSON object per figure.
//!
//! `cargo bench --bench window -- INPUTS [SCREENSHOTS]`, where INPUTS holds the `WINDOW_INPUTS` of `rows.py`.

#[path = "window/cancel.rs"]
mod cancel;
#[path = "window/slow_link.rs"]
mod slow_link;
#[path = "../tests/support/mod.rs"]
mod support;
#[path = "window/what_if.rs"]
mod what_if;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use eframe::egui::epaint::Primitive;
use eframe::egui::{
    ClippedPrimitive, Color32, Context, Event, Key, Mesh, Modifiers, MouseWheelSource,
    MouseWheelUnit, Pos2, RawInput, Rect, TextureId, TouchPhase, pos2, vec2,
};
use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;
use rankscope::internal::{App, Host, Launch, Rasteriser, Settings, Tab};
use serde_json::json;

use crate::support::hpctoolkit_sparse;
use crate::support::synthetic::Shape;

const SIZE: [usize; 2] = [1440, 900];
const IN_MAIN_PANE: Pos2 = pos2(400.0, 400.0);

fn meshes(primitives: &[ClippedPrimitive]) -> impl Iterator<Item = &Mesh> {
    primitives.iter().filter_map(|it| match &it.primitive {
        Primitive::Mesh(mesh) => Some(mesh),
        _ => None,
    })
}

struct Window {
    context: Context,
    app: App,
    rasteriser: Rasteriser,
    primitives: Vec<ClippedPrimitive>,
    /// The delay of each wish for a frame.
    wishes: Receiver<Duration>,
    opened: Instant,
    /// The milliseconds until a frame first drew a picture of many cells, as the preview of a trace is.
    first_picture: Option<f64>,
}

impl Window {
    fn open(path: &Path, settings: Settings) -> Self {
        assert!(path.exists(), "{} is missing", path.display());
        let mut launch = Launch::of([path]);
        launch.view.tab = Some(Tab::TopDown);
        Self::launch(launch, settings).0
    }

    /// Also gives the milliseconds until its first screen is whole.
    fn launch(launch: Launch, settings: Settings) -> (Self, f64) {
        let context = Context::default();
        let (sender, wishes) = mpsc::channel();
        context.set_request_repaint_callback(move |request| _ = sender.send(request.delay));
        let app = App::new(&context, launch, settings);
        let rasteriser = Rasteriser::default();
        let opened = Instant::now();
        let mut window = Self {
            context,
            app,
            rasteriser,
            primitives: Vec::new(),
            wishes,
            opened,
            first_picture: None,
        };
        let first_screen = window.settle(vec![Event::PointerMoved(IN_MAIN_PANE)]);
        (window, first_screen)
    }

    /// The milliseconds that it takes on the window's thread, up to the triangles.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let screen_rect = Some(Rect::from_min_size(
            Pos2::ZERO,
            SIZE.map(|side| side as f32).into(),
        ));
        let input = RawInput {
            screen_rect,
            events,
            time: Some(self.opened.elapsed().as_secs_f64()),
            ..RawInput::default()
        };
        let start = Instant::now();
        let mut output = self.context.run_ui(input, |ui| self.app.show(ui));
        self.primitives = self
            .context
            .tessellate(output.shapes, output.pixels_per_point);
        let time = milliseconds(start);
        let is_picture = |id: &TextureId| *id != TextureId::default();
        if output
            .textures_delta
            .set
            .iter()
            .any(|(id, _)| is_picture(id))
        {
            self.first_picture.get_or_insert(milliseconds(self.opened));
        }
        self.rasteriser.update_textures(&mut output.textures_delta);
        time
    }

    /// The milliseconds from the input to the frame that shows its last answer.
    fn settle(&mut self, events: Vec<Event>) -> f64 {
        let start = Instant::now();
        self.frame(events);
        let mut shown = milliseconds(start);
        let mut calm_frames = 0;
        // An action takes effect after its frame, and its answer may lead to another question.
        while calm_frames < 3 {
            let is_busy = self.app.is_busy();
            while self.app.is_busy()
                && self
                    .wishes
                    .recv_timeout(Duration::from_millis(20))
                    .is_ok_and(|delay| !delay.is_zero())
            {}
            let before = std::mem::take(&mut self.primitives);
            self.frame(Vec::new());
            let now = milliseconds(start);
            calm_frames = if is_busy { 0 } else { calm_frames + 1 };
            // A job that ends within its frame never makes the window busy, and shows only as a change.
            if calm_frames <= 1 || !meshes(&before).eq(meshes(&self.primitives)) {
                shown = now;
            }
        }
        shown
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) -> f64 {
        let event = |pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        };
        self.settle(vec![event(true), event(false)])
    }

    fn expand_everything(&mut self) {
        self.press(Modifiers::COMMAND, Key::Num2);
        self.press(Modifiers::NONE, Key::Home);
        self.settle(vec![Event::Text("*".into())]);
    }

    fn scrolling_frame(&mut self) -> f64 {
        let unit = MouseWheelUnit::Point;
        let phase = TouchPhase::Move;
        let modifiers = Modifiers::NONE;
        let delta = vec2(-5.0, -60.0);
        let source = MouseWheelSource::Trackpad;
        typical((0..100).map(|_| {
            let time = self.frame(vec![Event::MouseWheel {
                unit,
                delta,
                phase,
                source,
                modifiers,
            }]);
            self.settle(Vec::new());
            time
        }))
    }

    /// Zooms the timeline in from the whole run until single events are read and drawn, panning on the way. The slowest
    /// zoom level counts, by the middle one of its three moves.
    fn slowest_zoom(&mut self) -> f64 {
        let mut slowest: f64 = 0.0;
        for _ in 0..24 {
            let mut moves = [Key::W, Key::D, Key::A].map(|key| self.press(Modifiers::NONE, key));
            moves.sort_by(f64::total_cmp);
            slowest = slowest.max(moves[1]);
        }
        slowest
    }

    fn cpu_frame(&mut self) -> f64 {
        typical((0..30).map(|_| {
            let start = Instant::now();
            self.rasteriser
                .draw(&self.primitives, 1.0, SIZE, Color32::BLACK);
            milliseconds(start)
        }))
    }

    /// How many frames it asks for in a second, once its animations have ended.
    fn idle_repaints(&mut self) -> f64 {
        self.settle(vec![Event::PointerGone]);
        let mut repaints_in_a_second = || {
            let start = Instant::now();
            let mut repaints = 0;
            while start.elapsed() < Duration::from_secs(1) {
                std::thread::sleep(Duration::from_millis(16));
                if self.wishes.try_iter().count() > 0 {
                    self.frame(Vec::new());
                    repaints += 1;
                }
            }
            repaints
        };
        repaints_in_a_second();
        f64::from(repaints_in_a_second())
    }

    fn photograph(&mut self, folder: Option<&Path>, name: &str) {
        let Some(folder) = folder else { return };
        let pixels = self
            .rasteriser
            .draw(&self.primitives, 1.0, SIZE, Color32::BLACK);
        let bytes: Vec<u8> = pixels.iter().flat_map(Color32::to_array).collect();
        let path = folder.join(name).with_extension("png");
        image::save_buffer(
            path,
            &bytes,
            SIZE[0] as u32,
            SIZE[1] as u32,
            image::ColorType::Rgba8,
        )
        .unwrap();
    }
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

/// Nine in ten take at most this long.
fn typical(times: impl Iterator<Item = f64>) -> f64 {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    times[times.len() * 9 / 10]
}

fn report(name: &str, value: f64) {
    println!("{}", json!({"name": name, "value": value}));
}

/// Linux only.
fn anonymous_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))?
        .trim()
        .strip_suffix(" kB")?;
    Some(kilobytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn timeline(inputs: &Path, screenshots: Option<&Path>) -> f64 {
    let mut window = Window::open(&inputs.join("otf2-50m"), Settings::default());
    window.press(Modifiers::COMMAND, Key::Num6);
    window.photograph(screenshots, "timeline");
    report("timeline-zoom", window.slowest_zoom());
    window.photograph(screenshots, "timeline-zoomed");
    anonymous_megabytes()
        .into_iter()
        .for_each(|megabytes| report("timeline-memory", megabytes));
    window.cpu_frame()
}

fn huge_timeline(inputs: &Path, screenshots: Option<&Path>) {
    let mut launch = Launch::of([inputs.join("otf2-500m")]);
    launch.view.tab = Some(Tab::Timeline);
    let (mut window, _) = Window::launch(launch, Settings::default());
    window.photograph(screenshots, "huge-timeline");
    report(
        "huge-first-picture",
        window.first_picture.expect("a timeline was drawn"),
    );
    report("huge-zoom", window.slowest_zoom());
}

fn selection(inputs: &Path, screenshots: Option<&Path>) -> f64 {
    let mut window = Window::open(&inputs.join("mdb-2g"), Settings::default());
    window.expand_everything();
    report(
        "selection",
        typical((0..30).map(|_| window.press(Modifiers::NONE, Key::ArrowDown))),
    );
    window.photograph(screenshots, "selection");
    report("idle", window.idle_repaints());
    window.cpu_frame()
}

/// No file holds a million rows on a million ranks, so each gets a window of its own and the two frames are added.
fn frames(screenshots: Option<&Path>) {
    let folder = tempfile::tempdir().unwrap();
    let tall = folder.path().join("rows");
    let wide = folder.path().join("ranks");
    // A fifth of them get no value, and so no row.
    let rows = Shape {
        contexts: 1_250_000,
        processes: 2,
        metrics: 100,
        density: 0.01,
        ..Shape::default()
    };
    hpctoolkit_sparse::write(&rows.recording(), &tall).unwrap();
    let ranks = Shape {
        contexts: 8,
        processes: 1_000_000,
        density: 1.0,
        ..Shape::default()
    };
    hpctoolkit_xml::write(
        &ranks.recording(),
        &wide,
        PerThread::Merged,
        PerThread::Absent,
    )
    .unwrap();

    let metrics = rows.recording().metrics.into_iter().map(|(name, _)| name);
    let columns = metrics.flat_map(|metric| {
        ["inclusive", "exclusive"].map(|part| json!({"metric": metric, "part": part}))
    });
    let settings = json!({"version": 1, "columns": {"single": columns.collect::<Vec<_>>()}});
    let mut window = Window::open(
        &tall,
        Settings::parse(settings.to_string().as_bytes()).unwrap(),
    );
    window.expand_everything();
    let for_rows = window.scrolling_frame();
    window.photograph(screenshots, "rows");

    let mut window = Window::open(&wide, Settings::default());
    window.expand_everything();
    report("frame", for_rows + window.scrolling_frame());
    window.photograph(screenshots, "ranks");
}

/// Over a link with 50 ms round trips and 10 Mbit/s. Starting the server counts, and a real ssh's login would not.
fn remote(inputs: &Path) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let kilobytes = || log.as_file().metadata().unwrap().len() as f64 / 1e3;
    let open = |name: &str| {
        let mut launch = Launch::of([inputs.join(name)]);
        launch.view.tab = Some(Tab::TopDown);
        launch.view.host = Some(Host::try_from("cluster".to_owned()).unwrap());
        launch.ssh = slow_link::ssh(log.path());
        Window::launch(launch, Settings::default())
    };

    let (mut window, first_screen) = open("sparse-1m");
    report("remote-first-screen", first_screen);
    report("remote-first-screen-size", kilobytes());
    window.press(Modifiers::COMMAND, Key::Num2);
    window.press(Modifiers::NONE, Key::Home);
    let selections = (0..30).map(|_| window.press(Modifiers::NONE, Key::ArrowDown));
    report("remote-selection", typical(selections));
    window.expand_everything();
    report("remote-frame", window.scrolling_frame());
    drop(window);

    let (mut window, _) = open("otf2-50m");
    window.press(Modifiers::COMMAND, Key::Num6);
    let mut times = Vec::new();
    let mut largest: f64 = 0.0;
    for _ in 0..24 {
        let before = kilobytes();
        times.push(window.press(Modifiers::NONE, Key::W));
        largest = largest.max(kilobytes() - before);
    }
    report("remote-zoom", typical(times.into_iter()));
    report("remote-timeline-size", largest);
}

fn main() {
    let mut words = std::env::args_os().skip(1);
    if let (Some(flag), Some(log)) = (words.next(), words.next())
        && flag == slow_link::FLAG
    {
        return slow_link::run(log.into());
    }
    let paths: Vec<PathBuf> = std::env::args_os()
        .skip(1)
        .filter(|word| word != "--bench")
        .map(PathBuf::from)
        .collect();
    let Some(inputs) = paths.first() else {
        return eprintln!("usage: cargo bench --bench window -- INPUTS [SCREENSHOTS]");
    };
    let screenshots = paths.get(1).map(PathBuf::as_path);
    // The timeline comes first, while the process holds no other memory.
    report(
        "cpu-frame",
        timeline(inputs, screenshots).max(selection(inputs, screenshots)),
    );
    frames(screenshots);
    remote(inputs);
    for (name, delay) in what_if::delays(inputs) {
        report(name, delay);
    }
    huge_timeline(inputs, screenshots);
    cancel::delays(inputs).for_each(|(name, delay)| report(name, delay));
}
