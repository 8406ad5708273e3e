//! Playing runs in other processes, which share no folder with this one.
//!
//! The experiment travels with all that it has read, and records travel back. Both are bytes that only this
//! version reads.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Batch, RunOptions};
use crate::file::Source;
use crate::results::Record;
use crate::{Error, Experiment, Registry, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A way to have [`play_shard`] called elsewhere, such as on a cluster. It does its own scheduling and retrying.
pub trait Workers {
    /// Into how many shards a batch of runs is cut, at most.
    fn shards(&self) -> usize;

    /// Has each of `shards` played with `experiment`, and gives each answer to `finished`, in any order.
    fn play(
        &self,
        experiment: &[u8],
        shards: Vec<Vec<u8>>,
        finished: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
struct Work<S> {
    source: S,
    choices: Option<Vec<usize>>,
    /// Tells whether the worker has made the same runs of it.
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    instruction_set: String,
    records: Vec<(usize, Record)>,
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(&(VERSION, value)).map_err(Error::refused)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let damaged = |_| Error::refused("a message between bco and its worker is damaged");
    match postcard::take_from_bytes::<&str>(bytes).map_err(damaged)? {
        (VERSION, rest) => postcard::from_bytes(rest).map_err(damaged),
        (other, _) => Err(Error::Refused(format!(
            "every worker needs the same bco, but {VERSION} met {other:.20}"
        ))),
    }
}

impl Experiment {
    /// Returns the workers' instruction sets, if they were not all the same.
    pub(super) fn play_on(
        &self,
        workers: &dyn Workers,
        mut batch: Batch<'_>,
    ) -> Result<Vec<String>> {
        let (plan, mut instruction_sets) = (batch.plan, BTreeSet::new());
        // The series of one draw share their comparators, so they go together.
        batch.jobs.sort_by_key(|(_, job)| job.draw);
        let shards = batch.jobs.chunks(batch.jobs.len().div_ceil(workers.shards().max(1)).max(1));
        let shards =
            shards.map(|jobs| encode(&Vec::from_iter(jobs.iter().map(|&(index, _)| index))));
        let work = Work {
            source: &self.source,
            choices: plan.choices.clone(),
            fingerprint: plan.outline.fingerprint(),
        };
        let mut awaited: HashMap<_, _> = batch.jobs.iter().copied().collect();
        workers.play(&encode(&work)?, shards.collect::<Result<_>>()?, &mut |answer| {
            let Answer { instruction_set, records } = decode(answer)?;
            instruction_sets.insert(instruction_set);
            for (index, record) in records {
                if let Some(job) = awaited.remove(&index) {
                    (batch.finish)(index, record)?;
                    (batch.advance)(plan.outline.rounds(job));
                }
            }
            Ok(())
        })?;
        if !awaited.is_empty() {
            return Err(Error::Refused(format!(
                "the workers left {} runs unplayed",
                awaited.len()
            )));
        }
        Ok(if instruction_sets.len() > 1 { Vec::from_iter(instruction_sets) } else { Vec::new() })
    }
}

/// Plays a `shard` of an `experiment`, both as [`Workers::play`] was given them, and returns the answer. It reads
/// and writes no file. `registry` must have the components that the experiment names.
pub fn play_shard(
    experiment: &[u8],
    shard: &[u8],
    registry: &Registry,
    options: RunOptions<'_>,
) -> Result<Vec<u8>> {
    let Work::<Source> { source, choices, fingerprint } = decode(experiment)?;
    let (experiment, wanted) =
        (Experiment::check(source, registry)?, decode::<BTreeSet<usize>>(shard)?);
    let plan = choices.map_or_else(
        || experiment.design.tuning(),
        |choices| Some(experiment.design.settle(&choices)),
    );
    let plan = plan.filter(|plan| plan.outline.fingerprint() == fingerprint);
    let plan = &plan.ok_or_else(|| {
        Error::refused("a worker reads the experiment differently: its components are not the same")
    })?;

    let jobs =
        plan.outline.jobs().enumerate().filter(|(index, _)| wanted.contains(index)).collect();
    let records = Mutex::new(Vec::new());
    let finish = &|index, record| {
        records.lock().unwrap_or_else(PoisonError::into_inner).push((index, record));
        Ok(())
    };
    experiment.play_here(
        Batch { plan, jobs, advance: &|_| (), finish },
        RunOptions { out: None, ..options },
    )?;
    let records = records.into_inner().unwrap_or_else(PoisonError::into_inner);
    encode(&Answer { instruction_set: bco_core::vector::instruction_set(), records })
}
