//! Running an experiment's jobs in parallel.

mod budget;
mod journal;
mod merge;
mod rounds;
mod shard;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bco_game::Seeds;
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
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { threads: None, out: None, progress: &|_| () }
    }
}

impl Experiment {
    /// Tunes the series that ask for it, then plays every run that the journal does not hold yet.
    pub fn run(&self, options: RunOptions<'_>) -> Result<Results> {
        let plan = self.tune(Shard::WHOLE, options)?;
        self.play(&plan, Shard::WHOLE, Stage::Scoring, options).map(|records| plan.results(records))
    }

    /// Plays one shard of the runs into `options.out`, from where [`merge`] takes them. Every shard does all
    /// the tuning.
    pub fn run_shard(&self, shard: Shard, options: RunOptions<'_>) -> Result<()> {
        self.play(&self.tune(shard, options)?, shard, Stage::Scoring, options).map(drop)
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
        options.out.map_or(Ok(()), |out| self.check_out(out))?;
        let tried = self.design.tuning().map(|plan| {
            self.play(&plan, shard, Stage::Tuning, options).map(|records| plan.results(records))
        });
        let tried = tried.transpose()?;
        Ok(self.design.settle(tried.iter().flat_map(Results::series).map(SeriesResults::score)))
    }

    fn play(
        &self,
        plan: &Plan,
        shard: Shard,
        stage: Stage,
        options: RunOptions<'_>,
    ) -> Result<Vec<Option<Record>>> {
        let outline = &plan.outline;
        let pool = thread_pool(options.threads)?;
        let (journal, finished) =
            options.out.map(|out| Journal::open(out, outline, shard, stage)).transpose()?.unzip();
        let shard = if stage == Stage::Tuning { Shard::WHOLE } else { shard };
        let mut records: Vec<Option<Record>> = outline.jobs().map(|_| None).collect();
        for (job, record) in finished.into_iter().flatten() {
            records.get_mut(job).map(|slot| slot.insert(record));
        }

        let jobs = outline.jobs().zip(&mut records).enumerate();
        let pending: Vec<_> =
            jobs.filter(|(index, (_, record))| record.is_none() && shard.holds(*index)).collect();
        let saved =
            options.out.filter(|_| outline.save_rounds).map(OutputFolder::open).transpose()?;
        if let Some(folder) = &saved {
            let mut files = pending.iter().map(|(_, (job, _))| outline.rounds_file(*job));
            files.try_for_each(|file| folder.check(&Output::Rounds(file)))?;
        }
        let footprint = |job: Job| plan.footprints[job.series];
        let largest = pending
            .iter()
            .map(|(_, (job, _))| footprint(*job))
            .fold(Footprint::default(), Footprint::max);
        let budget = Budget::for_runs(largest, &pool)?;
        let total = pending.iter().map(|(_, (job, _))| outline.rounds(*job)).sum();
        let done = AtomicU64::new(0);
        let advance = |rounds| {
            (options.progress)(Progress {
                done: done.fetch_add(rounds, Ordering::Relaxed) + rounds,
                total,
            })
        };
        advance(0);
        // Jobs differ in length by orders of magnitude, so each thread takes one at a time.
        pool.install(|| {
            pending.into_iter().par_bridge().try_for_each(|(index, (job, slot))| {
                let _claim = budget.claim(footprint(job).estimate);
                let record = slot.insert(self.play_job(plan, job, saved.as_ref(), &advance)?);
                journal.as_ref().map_or(Ok(()), |journal| journal.append(index, record))
            })
        })?;
        Ok(records)
    }

    fn play_job(
        &self,
        plan: &Plan,
        job: Job,
        saved: Option<&OutputFolder>,
        advance: &dyn Fn(u64),
    ) -> Result<Record> {
        let outline = &plan.outline;
        let checkpoints =
            outline.checkpoints(job.horizon).map_err(|error| Error::Refused(error.to_string()))?;
        let log = saved.map(|folder| RoundLog::new(folder, outline, job)).transpose()?;
        let mut watcher =
            Watcher { log, advance, played: 0, reported: 0, calls: 0, last_report: Instant::now() };
        let result = plan.cases[job.series].run(
            &checkpoints,
            Seeds::new(outline.seed, job.draw),
            &mut watcher,
        );
        advance(outline.rounds(job) - watcher.reported);
        watcher.log.map_or(Ok(()), RoundLog::finish)?;
        result.map_err(|mistake| self.locate(mistake))
    }
}

impl Plan {
    fn results(self, records: Vec<Option<Record>>) -> Results {
        let records = records.into_iter().flatten().collect();
        Results { outline: self.outline, records, unlike_machines: Vec::new() }
    }
}

fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let refused = |error: &dyn std::fmt::Display| Error::Refused(error.to_string());
    let threads = threads
        .map(|threads| bco_core::check::count("the number of threads", threads, 1, THREAD_LIMIT));
    let threads = threads.transpose().map_err(|error| refused(&error))?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|error| refused(&error))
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
