//! Tidying up when the process is told to stop.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

/// A value that is tidied on Ctrl-C or a request to terminate, before the process dies of that signal.
/// The tidying waits for whoever holds the value, and nobody gets it afterwards.
pub(super) struct Guarded<T>(Arc<Mutex<T>>);

impl<T: Send + 'static> Guarded<T> {
    #[cfg(unix)]
    pub fn new(value: T, tidy: fn(&mut T)) -> Result<Self> {
        use std::io::{self, IsTerminal};

        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        use signal_hook::iterator::Signals;

        // Under `nohup` neither stream is a terminal, and a hang-up must stay ignored.
        let hang_up = (io::stdout().is_terminal() || io::stderr().is_terminal()).then_some(SIGHUP);
        let mut signals = Signals::new([SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hang_up))?;
        let guarded = Self(Arc::new(Mutex::new(value)));
        let shared = Self(Arc::clone(&guarded.0));
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                let mut value = shared.lock();
                tidy(&mut value);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
        Ok(guarded)
    }

    /// Elsewhere Ctrl-C stops every process of the console at once.
    #[cfg(not(unix))]
    pub fn new(value: T, _: fn(&mut T)) -> Result<Self> {
        Ok(Self(Arc::new(Mutex::new(value))))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
