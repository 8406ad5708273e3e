//! Running an experiment's jobs in parallel.

mod budget;
mod journal;
mod merge;
mod rounds;
mod shard;
mod workers;

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bco_game::Seeds;
use bco_registry::interrupt::{Cancellation, catch};
use rayon::prelude::*;

use crate::file::{Footprint, Listener, Plan};
use crate::outline::Job;
use crate::output::{Output, OutputFolder};
use crate::results::{Record, SeriesResults};
use crate::{Error, Experiment, Result, Results};
use budget::Budget;
use journal::{Journal, Stage};
pub use merge::merge;
use rounds::RoundLog;
pub use shard::Shard;
pub use workers::{Workers, play_shard};

const THREAD_LIMIT: usize = 4096;

/// How far a run has come, in rounds. Rounds finished by an earlier run are not counted. Any tuning
/// comes first, with a count of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The rounds played.
    pub done: u64,
    /// The rounds to play in all.
    pub total: u64,
}

/// How an experiment is run. None of it changes the results.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The number of threads; by default, one for each core. Fewer play at once if memory is short.
    pub threads: Option<usize>,
    /// A folder in which each finished run is kept, so that a stopped experiment carries on from there.
    /// Shards and saved rounds need one.
    pub out: Option<&'a Path>,
    /// Hears of progress, from any thread.
    pub progress: &'a (dyn Fn(Progress) + Sync),
    /// Stops the run within a round, with [`Error::Interrupted`]. The runs that have finished stay in `out`.
    pub cancellation: Option<&'a Cancellation>,
    /// Other machines or processes to play the runs on.
    pub workers: Option<&'a dyn Workers>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { threads: None, out: None, progress: &|_| (), cancellation: None, workers: None }
    }
}

impl Experiment {
    /// Tunes the series that ask for it, then plays every run that the journal does not hold yet.
    pub fn run(&self, options: RunOptions<'_>) -> Result<Results> {
        let plan = self.tune(Shard::WHOLE, options)?;
        self.play(plan, Shard::WHOLE, options)
    }

    /// Plays one shard of the runs into `options.out`, from where [`merge`] takes them. Every shard does all
    /// the tuning.
    pub fn run_shard(&self, shard: Shard, options: RunOptions<'_>) -> Result<()> {
        self.play(self.tune(shard, options)?, shard, options).map(drop)
    }

    /// Tunes the series that ask for it, and returns the resolved file without playing any run that is scored.
    pub fn resolve(&self, options: RunOptions<'_>) -> Result<String> {
        Ok(self.tune(Shard::WHOLE, options)?.outline.resolved)
    }

    /// Checks the output folder, and chooses each series from its candidates.
    fn tune(&self, shard: Shard, options: RunOptions<'_>) -> Result<Plan> {
        if options.out.is_none() && (self.saves_rounds() || shard != Shard::WHOLE) {
            return Err(Error::Refused(
                "a shard, or an experiment that saves its rounds, needs an output folder"
                    .to_owned(),
            ));
        }
        if options.workers.is_some() && self.saves_rounds() {
            return Err(Error::refused(
                "an experiment that saves its rounds cannot be played by workers",
            ));
        }
        options.out.map_or(Ok(()), |out| self.check_out(out))?;
        let tried = self.design.tuning().map(|plan| self.play(plan, shard, options));
        let tried = tried.transpose()?;
        Ok(self.design.settle(
            &self.design.choose(tried.iter().flat_map(Results::series).map(SeriesResults::score)),
        ))
    }

    /// The results lack the runs of other shards.
    fn play(&self, plan: Plan, shard: Shard, options: RunOptions<'_>) -> Result<Results> {
        let (outline, stage) =
            (&plan.outline, if plan.choices.is_some() { Stage::Scoring } else { Stage::Tuning });
        let journal =
            options.out.map(|out| Journal::open(out, outline, shard, stage, &self.program));
        let (journal, finished) = journal.transpose()?.flatten().unzip();
        let shard = if stage == Stage::Tuning { Shard::WHOLE } else { shard };
        let mut records: Vec<OnceLock<Record>> = outline.jobs().map(|_| OnceLock::new()).collect();
        for (index, record) in finished.into_iter().flatten() {
            records.get_mut(index).map(|slot| slot.set(record));
        }
        let is_pending =
            |&(index, _): &(usize, Job)| records[index].get().is_none() && shard.holds(index);
        let pending: Vec<_> = outline.jobs().enumerate().filter(is_pending).collect();
        let finish = |index: usize, record: Record| {
            let record = records[index].get_or_init(|| record);
            journal.as_ref().map_or(Ok(()), |journal| journal.append(index, record))
        };
        let (total, done) =
            (pending.iter().map(|&(_, job)| outline.rounds(job)).sum(), AtomicU64::new(0));
        let progress = options.progress;
        let advance = |rounds| {
            progress(Progress { done: done.fetch_add(rounds, Ordering::Relaxed) + rounds, total })
        };
        advance(0);
        let batch = Batch { plan: &plan, jobs: pending, advance: &advance, finish: &finish };
        let unlike_machines = match options.workers {
            Some(workers) => self.play_on(workers, batch)?,
            None => self.play_here(batch, options).map(|()| Vec::new())?,
        };
        let records = records.into_iter().filter_map(OnceLock::into_inner).collect();
        Ok(Results { outline: plan.outline, records, unlike_machines })
    }

    fn play_here(&self, batch: Batch<'_>, options: RunOptions<'_>) -> Result<()> {
        let (plan, pool, cancellation) =
            (batch.plan, thread_pool(options.threads)?, options.cancellation);
        let saved =
            options.out.filter(|_| plan.outline.save_rounds).map(OutputFolder::open).transpose()?;
        if let Some(folder) = &saved {
            let mut files = batch.jobs.iter().map(|&(_, job)| plan.outline.rounds_file(job));
            files.try_for_each(|file| folder.check(&Output::Rounds(file)))?;
        }
        let footprint = |job: Job| plan.footprints[job.series];
        let largest = batch
            .jobs
            .iter()
            .map(|&(_, job)| footprint(job))
            .fold(Footprint::default(), Footprint::max);
        let budget = Budget::for_runs(largest, &pool)?;
        let play = |&(index, job): &(usize, Job)| {
            let _claim = budget.claim(footprint(job).estimate);
            (batch.finish)(
                index,
                catch(|| self.play_job(plan, job, saved.as_ref(), batch.advance, cancellation))??,
            )
        };
        match pool.current_num_threads() {
            // Callbacks into an interpreter are cheapest on the thread that it knows.
            1 => batch.jobs.iter().try_for_each(play),
            // Jobs differ in length by orders of magnitude, so each thread takes one at a time.
            _ => pool.install(|| batch.jobs.iter().par_bridge().try_for_each(play)),
        }
    }

    fn play_job(
        &self,
        plan: &Plan,
        job: Job,
        saved: Option<&OutputFolder>,
        advance: &dyn Fn(u64),
        cancellation: Option<&Cancellation>,
    ) -> Result<Record> {
        let outline = &plan.outline;
        let checkpoints = outline.checkpoints(job.horizon).map_err(Error::refused)?;
        let log = saved.map(|folder| RoundLog::new(folder, outline, job)).transpose()?;
        let mut watcher =
            Watcher { log, advance, played: 0, reported: 0, calls: 0, last_report: Instant::now() };
        let seeds = Seeds::new(outline.seed, job.draw);
        let result = plan.cases[job.series].run(&checkpoints, seeds, &mut watcher, cancellation);
        advance(outline.rounds(job) - watcher.reported);
        watcher.log.map_or(Ok(()), RoundLog::finish)?;
        result.map_err(|mistake| self.locate(mistake))
    }
}

/// Some jobs of a plan, each with its place among them all.
struct Batch<'a> {
    plan: &'a Plan,
    jobs: Vec<(usize, Job)>,
    /// Hears of rounds that have been played, and takes the record of a job.
    advance: &'a (dyn Fn(u64) + Sync),
    finish: &'a (dyn Fn(usize, Record) -> Result<()> + Sync),
}

fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let threads = threads
        .map(|threads| bco_core::check::count("the number of threads", threads, 1, THREAD_LIMIT));
    let threads = threads.transpose().map_err(Error::refused)?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(Error::refused)
}

struct Watcher<'a> {
    log: Option<RoundLog<'a>>,
    advance: &'a dyn Fn(u64),
    played: u64,
    reported: u64,
    calls: u64,
    last_report: Instant,
}

impl Listener for Watcher<'_> {
    fn wants_rounds(&self) -> bool {
        self.log.is_some()
    }

    fn round(&mut self, decision: &[f64], loss: f64) {
        if let Some(log) = &mut self.log {
            log.push(decision, loss);
        }
    }

    fn progress(&mut self, rounds: u64) {
        self.played += rounds;
        self.calls += 1;
        // A checkpoint can pass in less time than it takes to read the clock.
        if self.calls.is_multiple_of(8) && self.last_report.elapsed() > Duration::from_millis(100) {
            (self.advance)(self.played - self.reported);
            (self.reported, self.last_report) = (self.played, Instant::now());
        }
    }
}
