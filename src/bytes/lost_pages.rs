//! Keeps the process alive when a mapped file shrinks.
//!
//! Reading a page that the file no longer has cannot return an error: it raises SIGBUS. The handler puts zeros in the
//! map's place and marks it, the reader runs on to its end, and the mark turns its answer into an error. Windows does
//! not let a mapped file shrink.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// Every map, by its address.
static MAPS: Mutex<BTreeMap<usize, Watched>> = Mutex::new(BTreeMap::new());

struct Watched {
    #[cfg_attr(not(unix), expect(dead_code, reason = "only the handler reads it"))]
    len: usize,
    has_lost_pages: bool,
}

pub fn watch(map: &[u8]) {
    #[cfg(unix)]
    handler::install();
    MAPS.lock().insert(
        map.as_ptr().addr(),
        Watched {
            len: map.len(),
            has_lost_pages: false,
        },
    );
}

pub fn forget(map: &[u8]) {
    MAPS.lock().remove(&map.as_ptr().addr());
}

pub fn has_any(map: &[u8]) -> bool {
    MAPS.lock()
        .get(&map.as_ptr().addr())
        .is_some_and(|watched| watched.has_lost_pages)
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod handler {
    use std::sync::OnceLock;

    use libc::{c_int, c_void, sighandler_t, siginfo_t};

    use super::MAPS;

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    /// That of Rust's runtime, or of the program that uses the library.
    static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

    pub fn install() {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
        PREVIOUS.get_or_init(|| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            let mut previous: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_bus_error as *const () as sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        });
    }

    extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        // SAFETY: the system passes a valid `info`.
        let address = unsafe { (*info).si_addr().addr() };
        if replace_with_zeros(address) {
            return;
        }
        let is_function = |action: &&libc::sigaction| {
            ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
        };
        // SAFETY: the previous handler is called with the signature that its flags declare.
        unsafe {
            match PREVIOUS.get().filter(is_function) {
                Some(action) if action.sa_flags & libc::SA_SIGINFO != 0 => {
                    std::mem::transmute::<sighandler_t, Handler>(action.sa_sigaction)(
                        signal, info, context,
                    );
                }
                Some(action) => std::mem::transmute::<sighandler_t, extern "C" fn(c_int)>(
                    action.sa_sigaction,
                )(signal),
                None => {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
            }
        }
    }

    /// Whether the address is in one of our maps, and can now be read.
    fn replace_with_zeros(address: usize) -> bool {
        // Locking is sound here: the signal comes from this thread's own read, and no holder of the lock reads a map.
        let mut maps = MAPS.lock();
        let Some((&start, map)) = maps.range_mut(..=address).next_back() else {
            return false;
        };
        if address - start >= map.len {
            return false;
        }
        map.has_lost_pages = true;
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: it replaces exactly our own map, which cannot be unmapped while the lock is held.
        let zeros =
            unsafe { libc::mmap(start as *mut c_void, map.len, libc::PROT_READ, flags, -1, 0) };
        zeros != libc::MAP_FAILED
    }
}
