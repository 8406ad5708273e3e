//! Keeping the runs that play at once within the machine's memory.

use std::hint::black_box;
use std::sync::{Condvar, Mutex, PoisonError};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::file::Footprint;
use crate::{Error, Result};

/// Any machine that starts the program has this much to spare, so it is not worth asking.
const NEGLIGIBLE_BYTES: usize = 16 << 20;

/// The bytes that runs may hold at once.
pub(super) struct Budget {
    bytes: usize,
    in_use: Mutex<usize>,
    freed: Condvar,
}

impl Budget {
    /// What this machine can spare for runs of up to `largest` on the threads of `pool`.
    pub fn for_runs(largest: Footprint, pool: &rayon::ThreadPool) -> Result<Self> {
        let wanted = largest.estimate.saturating_mul(pool.current_num_threads());
        if wanted <= NEGLIGIBLE_BYTES {
            return Ok(Self::new(wanted));
        }
        // A thread claims address space for its own heap when it first allocates.
        pool.broadcast(|_| drop(black_box(Box::new(0))));
        let (total, available) = physical_memory();
        if largest.tables > total || !can_reserve(largest.tables) {
            return Err(Error::Refused(format!(
                "one run needs at least {:.0} MB of memory, which is more than this process may have; \
                 lower the dimension or the window",
                largest.tables as f64 / 1e6
            )));
        }
        let mut room = available.min(wanted.saturating_mul(2));
        while !can_reserve(room) {
            room = room / 20 * 19;
        }
        Ok(Self::new(room / 10 * 9))
    }

    fn new(bytes: usize) -> Self {
        Self { bytes, in_use: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits until `bytes` more fit, or until nothing else runs.
    pub fn claim(&self, bytes: usize) -> Claim<'_> {
        let in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let must_wait =
            |&mut in_use: &mut usize| in_use > 0 && in_use.saturating_add(bytes) > self.bytes;
        *self.freed.wait_while(in_use, must_wait).unwrap_or_else(PoisonError::into_inner) += bytes;
        Claim { budget: self, bytes }
    }
}

/// A share of a [`Budget`], which returns to it when dropped.
pub(super) struct Claim<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        *self.budget.in_use.lock().unwrap_or_else(PoisonError::into_inner) -= self.bytes;
        self.budget.freed.notify_all();
    }
}

/// The most memory that this process could have, and how much is free, within its container or job.
fn physical_memory() -> (usize, usize) {
    let Ok(mut system) = System::new() else { return (usize::MAX, usize::MAX) };
    system.refresh_memory();
    let group = sysinfo::get_current_pid().ok().and_then(|own| {
        let only_own = ProcessesToUpdate::Some(&[own]);
        system.refresh_processes_specifics(only_own, false, ProcessRefreshKind::nothing());
        system.process(own)?.cgroup_limits()
    });
    // A group's own figure for free memory leaves out the file cache, which gives way.
    let (limit, used) = group.map_or((u64::MAX, 0), |group| (group.total_memory, group.rss));
    let total = system.total_memory().min(limit) + system.total_swap();
    let available = system.available_memory().min(limit.saturating_sub(used));
    (total.try_into().unwrap_or(usize::MAX), available.try_into().unwrap_or(usize::MAX))
}

/// Whether `ulimit` and the like allow `bytes` more. The pages are never touched, so this is free.
fn can_reserve(bytes: usize) -> bool {
    let mut block = Vec::<u8>::new();
    let is_reserved = block.try_reserve_exact(bytes).is_ok();
    black_box(block);
    is_reserved
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::thread;
    use std::time::Duration;

    use super::Budget;

    #[test]
    fn as_many_run_at_once_as_fit_and_one_that_does_not_fit_runs_alone() {
        for (bytes, expected) in [(10, 4), (40, 2), (500, 1)] {
            let (budget, running, most) =
                (Budget::new(100), AtomicUsize::new(0), AtomicUsize::new(0));
            let run = || {
                let _claim = budget.claim(bytes);
                most.fetch_max(running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
                while most.load(Ordering::SeqCst) < expected {
                    thread::yield_now();
                }
                thread::sleep(Duration::from_millis(20));
                running.fetch_sub(1, Ordering::SeqCst);
            };
            thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(run))));
            assert_eq!(most.into_inner(), expected);
        }
    }
}
