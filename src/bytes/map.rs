//! Memory maps, and what happens when a file shrinks under one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use parking_lot::Mutex;

/// The length and the file of every map, by its address.
static MAPS: Mutex<BTreeMap<usize, (usize, PathBuf)>> = Mutex::new(BTreeMap::new());

#[derive(Debug)]
pub struct Map(Mmap);

impl Map {
    #[allow(unsafe_code)]
    pub fn new(file: &File, path: &Path) -> io::Result<Self> {
        // SAFETY: the map is read-only and every access is bounds-checked. Another process could still
        // change the file; experiments are written once, and `Access::Read` serves where that may not hold.
        let map = unsafe { Mmap::map(file) }?;
        MAPS.lock().insert(map.as_ptr().addr(), (map.len(), path.to_owned()));
        Ok(Self(map))
    }
}

impl Deref for Map {
    type Target = Mmap;

    fn deref(&self) -> &Mmap {
        &self.0
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        MAPS.lock().remove(&self.0.as_ptr().addr());
    }
}

/// Reading a page that its file no longer has cannot fail with an error: it raises a signal. After this call that
/// ends the process with a message and the exit code of unusable input. It is for the program, not the library.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn explain_lost_pages() {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
    }
}

#[cfg(not(target_os = "linux"))]
pub fn explain_lost_pages() {}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
extern "C" fn on_bus_error(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the system passes a valid `info`. Locking and allocating are sound here because the signal comes from
    // this thread's own read of a map, which neither the allocator nor a holder of the lock makes.
    unsafe {
        let (address, maps) = ((*info).si_addr().addr(), MAPS.lock());
        if let Some((_, (_, path))) =
            maps.range(..=address).next_back().filter(|(start, (len, _))| address - *start < *len)
        {
            let message = format!(
                "error: {}: the file shrank or became unreadable while it was open. \
                 Open it again; with --read positioned, rankscope outlives such a change.\n",
                path.to_string_lossy().replace(char::is_control, "?")
            );
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(2);
        }
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
