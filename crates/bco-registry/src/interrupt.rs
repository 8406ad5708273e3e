//! Stopping a game, a solver or a whole experiment from within a round.
//!
//! A round's calls cannot fail, which keeps them fast. So a callback that does fail calls [`abort`], and the stack
//! unwinds to the nearest [`catch`], as does a [`Cancellation`]. No panic message is printed.
//!
//! ```
//! use bco_registry::interrupt::{Interruption, abort, catch};
//!
//! let outcome = catch(|| "no number".parse::<f64>().unwrap_or_else(|cause| abort(cause)));
//! assert!(matches!(outcome, Err(Interruption::Failed(_))));
//! ```

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Why some work did not finish.
#[derive(Debug, thiserror::Error)]
pub enum Interruption {
    /// Its [`Cancellation`] was used.
    #[error("the run was cancelled")]
    Cancelled,
    /// A callback gave this error to [`abort`].
    #[error(transparent)]
    Failed(Box<dyn Error + Send + Sync>),
}

/// Ends the work of the nearest [`catch`] with `cause`.
#[cold]
pub fn abort(cause: impl Into<Box<dyn Error + Send + Sync>>) -> ! {
    resume_unwind(Box::new(Interruption::Failed(cause.into())))
}

/// Does `work`, unless it is aborted or cancelled. A panic passes through.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Interruption> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast() {
        Ok(interruption) => *interruption,
        Err(panic) => resume_unwind(panic),
    })
}

/// A switch, shared by its clones, with which one thread stops the work of others.
#[derive(Debug, Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Stops the work at its next [`check`](Self::check).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Ends the work of the nearest [`catch`], if it has been cancelled.
    #[inline]
    pub fn check(&self) {
        #[cold]
        fn unwind() -> ! {
            resume_unwind(Box::new(Interruption::Cancelled))
        }
        if self.0.load(Ordering::Relaxed) {
            unwind();
        }
    }
}
