//! The program without a display, in a folder of its own that holds the demo's `before` and `after`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Program(TempDir);

pub struct Outcome {
    pub code: i32,
    pub output: String,
    pub errors: String,
}

impl Outcome {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            output: text(output.stdout),
            errors: text(output.stderr),
        }
    }
}

impl Program {
    pub fn in_empty_folder() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_demo() -> Self {
        let program = Self::in_empty_folder();
        rankscope::internal::demo::write(program.folder()).unwrap();
        program
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.folder());
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.command(arguments))
    }

    /// The output of a command that must succeed.
    pub fn text(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, 0, "{arguments}: {}", outcome.errors);
        outcome.output
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --format json"))).unwrap()
    }

    /// The message of a command that must refuse.
    pub fn refusal(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(
            (outcome.code, &*outcome.output),
            (2, ""),
            "{arguments}: {}",
            outcome.errors
        );
        outcome.errors
    }
}

/// XML databases keep six digits.
#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 1e-5 * expected.abs(),
        "{found} is not {expected}"
    );
}
