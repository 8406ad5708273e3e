//! A summary of the ledger whose size does not grow with it, so that a round need not read the past.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter::zip;

use serde::{Deserialize, Serialize};

use super::Definition;
use super::move_origin::MoveOrigin;
use crate::ledger::{Ending, Record};

/// How many rounds count as recent.
pub(crate) const RECENT_ROUNDS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Replica {
    /// Counted from 0 in order of appearance, the replicas of imports included.
    pub index: usize,
    pub next_turn: i64,
    pub last_round: i64,
    pub last_asked: Vec<f64>,
    /// One for each knob, or none if no knob has a greatest move.
    pub move_origins: Vec<MoveOrigin>,
    pub waiting: BTreeSet<i64>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    pub replicas: BTreeMap<Option<String>, Replica>,
    /// The index of each replica of each import.
    imported_replicas: BTreeMap<(u32, Option<String>), usize>,
    replica_count: usize,
    pub last_round: i64,
    pub last_reported: Option<i64>,
    /// The last value recorded of each context.
    pub context: Vec<f64>,
    pub metric_names: BTreeSet<String>,
    pub imported: u64,
    pub measured: u64,
    pub skipped: u64,
    pub failed: u64,
    pub recent_losses: VecDeque<f64>,
    pub recent_endings: VecDeque<Ending>,
    first_loss: Option<f64>,
    pub loss_has_varied: bool,
    /// Whether anything has been learnt that a migrated state file did not know.
    pub has_news: bool,
}

impl Progress {
    pub fn new(definition: &Definition) -> Self {
        let context = vec![f64::NAN; definition.settings.context.len()];
        let mut progress = Self { context, ..Self::default() };
        if let Some(inherited) = &definition.inherited {
            progress.last_round = inherited.rounds as i64;
            progress.measured = inherited.unlogged_measured;
            progress.skipped = inherited.unlogged_skipped;
            progress.loss_has_varied = inherited.loss_has_varied;
            let count = inherited.unlogged_measured.min(RECENT_ROUNDS as u64) as usize;
            progress.recent_losses = vec![inherited.recent_loss; count].into();
        }
        progress
    }

    pub fn open_round(&self, replica: &Option<String>) -> Option<i64> {
        let Replica { last_round, waiting, .. } = self.replicas.get(replica)?;
        waiting.contains(last_round).then_some(*last_round)
    }

    /// The replica of this name, which is added if it is new.
    pub fn replica(&mut self, definition: &Definition, name: &Option<String>) -> &mut Replica {
        if !self.replicas.contains_key(name) {
            let has_limit = definition.settings.knobs.iter().any(|knob| knob.max_move.is_some());
            let origins =
                definition.start.iter().filter(|_| has_limit).copied().map(MoveOrigin::new);
            let replica = Replica {
                index: self.replica_count,
                next_turn: 0,
                last_round: 0,
                last_asked: definition.start.clone(),
                move_origins: origins.collect(),
                waiting: BTreeSet::new(),
            };
            self.replica_count += 1;
            self.replicas.insert(name.clone(), replica);
        }
        self.replicas.get_mut(name).expect("it was just added")
    }

    /// Notes that a round was asked for, and returns the index of its replica.
    pub fn begin(&mut self, definition: &Definition, record: &Record) -> usize {
        for (last, &value) in zip(&mut self.context, &record.context) {
            *last = if value.is_nan() { *last } else { value };
        }
        let entry = &record.entry;
        if entry.import > 0 {
            self.imported += 1;
            let key = (entry.import, record.replica.clone());
            let index = *self.imported_replicas.entry(key).or_insert(self.replica_count);
            self.replica_count = self.replica_count.max(index + 1);
            return index;
        }
        self.last_round = self.last_round.max(entry.round);
        let replica = self.replica(definition, &record.replica);
        (replica.next_turn, replica.last_round) = (entry.turn + 1, entry.round);
        replica.waiting.insert(entry.round);
        replica.last_asked.copy_from_slice(record.asked());
        zip(&mut replica.move_origins, record.asked())
            .for_each(|(origin, &asked)| origin.value = asked);
        replica.index
    }

    pub fn end(&mut self, definition: &Definition, record: &Record) {
        let entry = &record.entry;
        match entry.ending {
            Ending::Measured => self.measured += 1,
            Ending::Skipped => self.skipped += 1,
            Ending::Failed => self.failed += 1,
            Ending::Waiting | Ending::Undone => {}
        }
        if let Some(loss) = entry.loss() {
            self.loss_has_varied |= *self.first_loss.get_or_insert(loss) != loss;
        }
        for (name, _) in &record.metrics {
            if !self.metric_names.contains(name) {
                self.metric_names.insert(name.clone());
            }
        }
        let inherited =
            definition.inherited.as_ref().map_or(0, |inherited| inherited.rounds as i64);
        self.has_news |= !(1..=inherited).contains(&entry.round) || entry.ended_at != 0;
        if entry.import > 0 {
            return;
        }

        remember(&mut self.recent_endings, entry.ending);
        entry.loss().into_iter().for_each(|loss| remember(&mut self.recent_losses, loss));
        let replica = self.replica(definition, &record.replica);
        replica.waiting.remove(&entry.round);
        if replica.last_round == entry.round {
            for (at, origin) in replica.move_origins.iter_mut().enumerate() {
                origin.observe(
                    &definition.settings.knobs[at],
                    record.asked()[at],
                    record.applied[at],
                );
            }
        }
    }
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == RECENT_ROUNDS {
        recent.pop_front();
    }
    recent.push_back(item);
}
