//! Postpones the signals that end the process, so that they cannot leave a file half replaced, or a temporary folder.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

/// How many `Postponed` values exist.
static HOLDERS: AtomicUsize = AtomicUsize::new(0);
/// The signal that is to end the process, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While one exists, Ctrl+C, `kill` and a hangup wait. They take effect when the last is dropped.
pub struct Postponed(());

impl Postponed {
    pub fn new() -> Self {
        system::install_handlers();
        let is_first = HOLDERS.fetch_add(1, SeqCst) == 0;
        let signal = PENDING.load(SeqCst);
        if is_first && signal != 0 {
            // Another thread is about to end the process, so no new work may start.
            system::end_by(signal);
        }
        Self(())
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        let was_last = HOLDERS.fetch_sub(1, SeqCst) == 1;
        let signal = PENDING.load(SeqCst);
        if was_last && signal != 0 {
            system::end_by(signal);
        }
    }
}

/// Runs `clean_up` when the process exits or a signal is about to end it. Only the first call counts.
pub fn before_the_end(clean_up: fn()) {
    system::before_the_end(clean_up, Postponed::new());
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod system {
    use std::io::Read;
    use std::os::fd::IntoRawFd;
    use std::sync::atomic::AtomicI32;
    use std::sync::{Once, OnceLock};

    use libc::{c_int, sighandler_t};

    use super::{HOLDERS, PENDING, SeqCst};

    static CLEAN_UP: OnceLock<fn()> = OnceLock::new();
    /// A handler may not remove files, so it writes to this pipe, and a thread does.
    static ALARM: AtomicI32 = AtomicI32::new(-1);

    pub fn before_the_end(clean_up: fn(), postponed: super::Postponed) {
        extern "C" fn at_exit() {
            CLEAN_UP.get().inspect(|clean_up| clean_up());
            // Work that failed because its files were removed must not decide the exit status.
            let signal = PENDING.load(SeqCst);
            if signal != 0 {
                end_by(signal);
            }
        }
        if CLEAN_UP.set(clean_up).is_err() {
            return;
        }
        // SAFETY: the function takes nothing, and does not unwind.
        unsafe { libc::atexit(at_exit) };
        // Without a pipe or a thread, `postponed` is dropped, and a signal ends the process at once.
        let Ok((mut alarm, trigger)) = std::io::pipe() else {
            return;
        };
        ALARM.store(trigger.into_raw_fd(), SeqCst);
        let wait = move || {
            if PENDING.load(SeqCst) != 0 || alarm.read_exact(&mut [0]).is_ok() {
                clean_up();
            }
            drop(postponed);
        };
        _ = std::thread::Builder::new().spawn(wait);
    }

    pub fn install_handlers() {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(|| {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
                install(signal);
            }
        });
    }

    fn install(signal: c_int) {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature of one without `SA_SIGINFO`.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // A signal that is ignored, as under `nohup`, stays ignored.
            if action.sa_sigaction == libc::SIG_DFL {
                action.sa_sigaction = on_signal as *const () as sighandler_t;
                action.sa_flags = libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    extern "C" fn on_signal(signal: c_int) {
        let is_first = PENDING.swap(signal, SeqCst) == 0;
        let alarm = ALARM.load(SeqCst);
        if is_first && alarm >= 0 {
            // SAFETY: the byte lives through the call, which is allowed in a signal handler.
            unsafe { libc::write(alarm, [0_u8].as_ptr().cast(), 1) };
        }
        if HOLDERS.load(SeqCst) == 0 {
            end_by(signal);
        }
    }

    /// The parent sees the same exit status as without a handler.
    pub fn end_by(signal: c_int) {
        // SAFETY: both calls take no pointers and are allowed in a signal handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            // The first process of a container is immune to signals that have no handler.
            if libc::getpid() == 1 {
                libc::_exit(128 + signal);
            }
        }
    }
}

#[cfg(not(unix))]
mod system {
    pub fn install_handlers() {}

    pub fn before_the_end(_clean_up: fn(), _postponed: super::Postponed) {}

    pub fn end_by(_signal: i32) {}
}

#[cfg(test)]
mod tests {
    /// The test starts itself as a child, which is sent the signal.
    #[test]
    #[cfg(unix)]
    fn a_signal_ends_the_process_only_after_the_file_is_written() {
        use std::os::unix::process::ExitStatusExt;
        use std::process::Command;

        use super::*;
        use crate::bytes::write_file;

        const VARIABLE: &str = "RANKSCOPE_TEST_FILE";
        if let Some(path) = std::env::var_os(VARIABLE) {
            let _postponed = Postponed::new();
            Command::new("sh")
                .args(["-c", "kill -TERM $PPID"])
                .status()
                .unwrap();
            while PENDING.load(SeqCst) == 0 {
                std::thread::yield_now();
            }
            return write_file(path.as_ref(), |_| Ok(())).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        let mut child = Command::new(std::env::current_exe().unwrap());
        child
            .arg("a_signal_ends_the_process_only_after_the_file_is_written")
            .env(VARIABLE, &path);
        assert_eq!(child.output().unwrap().status.signal(), Some(libc::SIGTERM));
        assert!(path.exists());
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
