//! The window without OpenGL: winit for events, our rasteriser for pixels, softbuffer to show them.

use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Color32, Vec2, ViewportId, ViewportInfo, vec2};
use egui_winit::ActionRequested;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::shell::{self, Shell};
use super::{Launch, Rasteriser};
use crate::settings::Settings;

/// Nothing else paces the frames, as there is no vertical sync.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);
const MAX_TEXTURE_SIDE: usize = 8192;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// egui's wish for a frame, which any thread can send.
struct Repaint {
    when: Instant,
    pass: u64,
}

pub fn run(launch: Launch, settings: Settings) -> Result<(), String> {
    let event_loop = EventLoop::<Repaint>::with_user_event()
        .build()
        .map_err(|error| error.to_string())?;
    let context = egui::Context::default();
    let proxy = event_loop.create_proxy();
    context.set_request_repaint_callback(move |request| {
        if let Some(when) = Instant::now().checked_add(request.delay) {
            // This fails only once the window has closed.
            let _ = proxy.send_event(Repaint {
                when,
                pass: request.current_cumulative_pass_nr,
            });
        }
    });
    let mut handler = Handler {
        context,
        waiting: Some((launch, settings)),
        open: None,
        failure: None,
    };
    event_loop
        .run_app(&mut handler)
        .map_err(|error| error.to_string())?;
    handler.failure.map_or(Ok(()), Err)
}

struct Handler {
    context: egui::Context,
    waiting: Option<(Launch, Settings)>,
    open: Option<OpenWindow>,
    failure: Option<String>,
}

impl Handler {
    fn stop_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if let Err(error) = outcome {
            self.failure = Some(error.to_string());
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Repaint> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((launch, settings)) = self.waiting.take() {
            let opened = OpenWindow::new(&self.context, event_loop, launch, settings);
            let outcome = opened.map(|open| self.open = Some(open));
            self.stop_on_failure(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            // The system has lost our pixels, so they are sent even if they are the same.
            WindowEvent::RedrawRequested => {
                open.shown.clear();
                let outcome = open.frame(event_loop);
                self.stop_on_failure(event_loop, outcome);
            }
            event => {
                if open.input.on_window_event(&open.window, &event).repaint {
                    open.schedule(Instant::now());
                }
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, repaint: Repaint) {
        let is_current = self.context.cumulative_pass_nr() <= repaint.pass + 1;
        if is_current && let Some(open) = &mut self.open {
            open.schedule(repaint.when);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() {
            return;
        }
        let Some(open) = &mut self.open else { return };
        let is_due = open.next_frame.is_some_and(|when| when <= Instant::now());
        let outcome = if is_due {
            open.frame(event_loop)
        } else {
            Ok(())
        };
        event_loop.set_control_flow(
            open.next_frame
                .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
        self.stop_on_failure(event_loop, outcome);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The clipboard must go before the connection to the display does.
        self.open = None;
    }
}

struct OpenWindow {
    shell: Shell,
    input: egui_winit::State,
    info: ViewportInfo,
    rasteriser: Rasteriser,
    /// What the screen holds. A frame that equals it is not sent, which counts over a network.
    shown: Vec<Color32>,
    last_frame: Instant,
    next_frame: Option<Instant>,
    surface: softbuffer::Surface<Rc<Window>, Rc<Window>>,
    window: Rc<Window>,
}

impl OpenWindow {
    fn new(
        context: &egui::Context,
        event_loop: &ActiveEventLoop,
        launch: Launch,
        settings: Settings,
    ) -> Outcome<Self> {
        let screens = event_loop
            .available_monitors()
            .map(|it| it.size().to_logical::<f32>(it.scale_factor()));
        let largest = screens
            .map(|size| vec2(size.width, size.height))
            .reduce(Vec2::max)
            .filter(|size| size.min_elem() > 0.0);
        let size = Vec2::from(settings.window_size).min(largest.unwrap_or(Vec2::INFINITY));
        let window = Rc::new(egui_winit::create_window(
            context,
            event_loop,
            &shell::viewport(&settings).with_inner_size(size),
        )?);
        let surface =
            softbuffer::Surface::new(&softbuffer::Context::new(window.clone())?, window.clone())?;
        let scale = Some(window.scale_factor() as f32);
        let theme = event_loop.system_theme();
        let input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            event_loop,
            scale,
            theme,
            Some(MAX_TEXTURE_SIDE),
        );
        let mut info = ViewportInfo::default();
        egui_winit::update_viewport_info(&mut info, context, &window, true);
        Ok(Self {
            shell: Shell::new(context, launch, settings),
            input,
            info,
            rasteriser: Rasteriser::default(),
            shown: Vec::new(),
            last_frame: Instant::now(),
            next_frame: Some(Instant::now()),
            surface,
            window,
        })
    }

    fn schedule(&mut self, when: Instant) {
        let when = when.max(self.last_frame + FRAME_INTERVAL);
        self.next_frame = Some(self.next_frame.map_or(when, |planned| planned.min(when)));
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Outcome {
        self.last_frame = Instant::now();
        self.next_frame = None;
        let context = self.input.egui_ctx().clone();
        egui_winit::update_viewport_info(&mut self.info, &context, &self.window, false);
        let mut input = self.input.take_egui_input(&self.window);
        input.viewports.insert(ViewportId::ROOT, self.info.clone());
        let mut output = context.run_ui(input, |ui| self.shell.show(ui));

        self.input
            .handle_platform_output(&self.window, output.platform_output);
        if let Some(viewport) = output.viewport_output.remove(&ViewportId::ROOT) {
            self.obey(viewport.commands);
        }
        if self.info.close_requested() {
            event_loop.exit();
        }
        self.rasteriser.update_textures(&mut output.textures_delta);
        self.present(
            &context.tessellate(output.shapes, output.pixels_per_point),
            output.pixels_per_point,
        )
    }

    fn obey(&mut self, commands: Vec<egui::ViewportCommand>) {
        let mut actions = Vec::new();
        egui_winit::process_viewport_commands(
            self.input.egui_ctx(),
            &mut self.info,
            commands,
            &self.window,
            &mut actions,
        );
        for action in actions {
            let event = match action {
                ActionRequested::Cut => Some(egui::Event::Cut),
                ActionRequested::Copy => Some(egui::Event::Copy),
                ActionRequested::Paste => self.input.clipboard_text().map(egui::Event::Paste),
                ActionRequested::Screenshot(_) | ActionRequested::PaintWhileHidden => None,
            };
            self.input.egui_input_mut().events.extend(event);
            self.schedule(Instant::now());
        }
    }

    fn present(&mut self, primitives: &[egui::ClippedPrimitive], pixels_per_point: f32) -> Outcome {
        let size = self.window.inner_size();
        let Some(width) = NonZeroU32::new(size.width) else {
            return Ok(());
        };
        let Some(height) = NonZeroU32::new(size.height) else {
            return Ok(());
        };
        let background = self.input.egui_ctx().global_style().visuals.panel_fill;
        let resolution = [size.width as usize, size.height as usize];
        let pixels = self
            .rasteriser
            .draw(primitives, pixels_per_point, resolution, background);
        if pixels == self.shown {
            return Ok(());
        }
        pixels.clone_into(&mut self.shown);
        self.surface.resize(width, height)?;
        let mut buffer = self.surface.buffer_mut()?;
        for (target, pixel) in buffer.iter_mut().zip(pixels) {
            // The top byte is unused, but Weston without OpenGL passes it on as alpha.
            *target = u32::from_be_bytes(pixel.to_array()).rotate_right(8);
        }
        Ok(buffer.present()?)
    }
}
