//! Opening the window: with OpenGL where that works, and otherwise with our own CPU renderer.

mod cpu;
mod gl;
mod raster;
mod saver;
mod shell;

use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;

pub use raster::Rasteriser;
use shell::STARTED;

use crate::bytes::limits;
use crate::cli::Launch;
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::threads;

/// Set to `cpu`, it has the effect of `Launch::cpu_renderer`.
const RENDERER_VARIABLE: &str = "RANKSCOPE_RENDERER";

/// Runs the window until it is closed. An error says why there can be no window.
pub fn run(launch: Launch) -> Result<()> {
    check_display()?;
    silence_panics_until_started();
    let settings = Settings::load();
    let wants_cpu = launch.cpu_renderer
        || env::var_os(RENDERER_VARIABLE).is_some_and(|renderer| renderer == "cpu");
    if wants_cpu || !has_room_for_driver() {
        return attempt(|| cpu::run(launch, settings)).map_err(|cause| explain(&cause));
    }
    match attempt(|| gl::run(launch, settings)) {
        Ok(()) => Ok(()),
        Err(cause) if STARTED.load(Relaxed) => Err(Error::new(format!(
            "the window failed: {cause}"
        ))
        .advise(format!(
            "If the graphics driver is at fault, set {RENDERER_VARIABLE}=cpu."
        ))),
        Err(_) => restart_with_cpu_renderer(),
    }
}

/// A graphics driver starts a thread for each core and reserves address space freely, and ends the process if it cannot.
fn has_room_for_driver() -> bool {
    const LEAST_ADDRESS_SPACE: u64 = 8 << 30;
    !threads::are_scarce()
        && limits::address_space().is_none_or(|limit| limit >= LEAST_ADDRESS_SPACE)
}

fn check_display() -> Result<()> {
    let needs_variable = cfg!(all(unix, not(target_os = "macos")));
    let is_set = |name: &str| env::var_os(name).is_some_and(|value| !value.is_empty());
    if needs_variable
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
    {
        return Err(Error::new(
            "there is no display for the window (neither DISPLAY nor WAYLAND_DISPLAY is set)",
        )
        .advise("Open HOST:PATH from your own machine, log in with `ssh -X`, or use the subcommands that `rankscope --help` lists."));
    }
    Ok(())
}

/// winit and glutin panic over a missing library or driver, which `attempt` reports in its own words.
fn silence_panics_until_started() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if STARTED.load(Relaxed) {
            report(panic);
        }
    }));
}

fn attempt(
    window: impl FnOnce() -> std::result::Result<(), String>,
) -> std::result::Result<(), String> {
    panic::catch_unwind(AssertUnwindSafe(window)).unwrap_or_else(|payload| {
        if STARTED.load(Relaxed) {
            panic::resume_unwind(payload);
        }
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(text.unwrap_or("the window system failed").to_owned())
    })
}

fn explain(cause: &str) -> Error {
    // winit starts its messages with a place in its own source.
    let cause = cause
        .strip_prefix("os error at ")
        .and_then(|rest| rest.split_once(": "))
        .map_or(cause, |parts| parts.1);
    let remedy = if cause.contains(".so") {
        "Install that library"
    } else if cause.contains("spawn thread") {
        "End some of your other processes or raise `ulimit -u`"
    } else if cause.contains("xlib") {
        "Install whichever of libX11, libX11-xcb, libXcursor and libXi is missing"
    } else {
        "Check DISPLAY and that X forwarding is on (`ssh -X`)"
    };
    Error::new(format!(
        "the window cannot open: {}",
        cause.trim_end_matches('.')
    ))
    .advise(format!(
        "{remedy}, or use the subcommands that `rankscope --help` lists."
    ))
}

/// A process gets only one event loop, and the attempt with OpenGL has used it.
fn restart_with_cpu_renderer() -> Result<()> {
    let failed = |cause: std::io::Error| {
        Error::new(format!(
            "OpenGL does not work here, and restarting without it failed: {cause}"
        ))
        .advise(format!("Set {RENDERER_VARIABLE}=cpu."))
    };
    let mut command = Command::new(env::current_exe().map_err(failed)?);
    command
        .args(env::args_os().skip(1))
        .env(RENDERER_VARIABLE, "cpu");
    crate::bytes::remove_scratch_folders();
    #[cfg(unix)]
    return Err(failed(std::os::unix::process::CommandExt::exec(
        &mut command,
    )));
    #[cfg(not(unix))]
    std::process::exit(command.status().map_err(failed)?.code().unwrap_or(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_library_is_named() {
        let error = explain(
            &attempt(|| panic!("Library libxkbcommon-x11.so could not be loaded.")).unwrap_err(),
        );
        assert_eq!(
            error.cause(),
            "the window cannot open: Library libxkbcommon-x11.so could not be loaded"
        );
        assert!(error.advice().unwrap().starts_with("Install that library"));
        assert!(
            explain("Failed to load one of xlib's shared libraries")
                .advice()
                .unwrap()
                .contains("libXcursor")
        );
    }

    #[test]
    fn places_in_the_source_of_winit_are_left_out() {
        let error =
            explain("os error at /winit/src/mod.rs:788: Failed to open connection to X server");
        assert_eq!(
            error.cause(),
            "the window cannot open: Failed to open connection to X server"
        );
    }
}
