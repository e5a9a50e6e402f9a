//! A host behind a real OpenSSH server. The script `sshd` beside this file says how.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Cluster(TempDir);

impl Cluster {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/support/sshd");
        let status = Command::new("bash")
            .arg(script)
            .arg(folder.path())
            .status()
            .unwrap();
        assert!(status.success(), "the ssh server could not be set up");
        Self(folder)
    }

    /// For `RANKSCOPE_SSH`.
    pub fn client(&self) -> String {
        format!("ssh -F {}", self.0.path().join("config").display())
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home")
    }

    /// The process of each login's sshd.
    pub fn logins(&self) -> Vec<String> {
        let text = std::fs::read_to_string(self.0.path().join("logins")).unwrap_or_default();
        text.lines().map(str::to_owned).collect()
    }

    /// `KILL` cuts the latest link, and `STOP` makes it fall silent.
    pub fn signal_link(&self, signal: &str) {
        let sshd = self.logins().pop().unwrap();
        // For any user but root, a child of the first process carries the session.
        let line = format!("pkill -{signal} -P {sshd} sshd; kill -{signal} {sshd}");
        Command::new("sh").args(["-c", &line]).output().unwrap();
    }
}
