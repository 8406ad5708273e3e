//! Long work on a thread of its own, so that the calling thread can answer Ctrl-C.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use bco_registry::interrupt::Cancellation;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);

/// Work that has not stopped this long after it was cancelled, such as a slow callback, is left to stop by itself.
const GRACE: Duration = Duration::from_millis(400);

/// As much as a main thread has, since users' callbacks run on it.
const STACK_BYTES: usize = 8 << 20;

/// Does `work` without the interpreter lock. Meanwhile it calls `tick` now and then, and cancels the work if that
/// or a signal handler raises.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    mut tick: impl FnMut() -> PyResult<()>,
    work: impl FnOnce(&Cancellation) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (cancellation, (sender, receiver)) = (Cancellation::default(), channel::<()>());
    let for_worker = cancellation.clone();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let _closed_when_done = sender;
        // This keeps one thread state for all the callbacks, which would otherwise each make their own.
        Python::attach(|py| py.detach(|| work(&for_worker)))
    })?;
    let receiver = Mutex::new(receiver);
    let is_running_after = |time| {
        let wait = || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(time);
        py.detach(wait) == Err(RecvTimeoutError::Timeout)
    };
    while is_running_after(POLL) {
        if let Err(error) = py.check_signals().and_then(|()| tick()) {
            cancellation.cancel();
            is_running_after(GRACE);
            return Err(error);
        }
    }
    let outcome = py.detach(|| worker.join()).unwrap_or_else(|panic| resume_unwind(panic))?;
    tick().map(|()| outcome)
}
