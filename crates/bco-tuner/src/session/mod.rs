//! The rules of tuning, whether the ledger is in memory or in a file.
//!
//! A new round or its first report goes to the strategy at once. Whatever changes the past rebuilds
//! the strategy, by replaying the ledger.

mod advice;
mod definition;
mod move_origin;
mod progress;
mod rounds;

use bco_core::Result;
use serde::{Deserialize, Serialize};

use crate::ledger::{Ending, Import, Ledger, Record, Store};
use crate::strategy::{Outcome, Round, Strategy};
use crate::{Edit, Imported, Space};
pub(crate) use definition::Definition;
#[cfg(feature = "sqlite")]
pub(crate) use definition::Inherited;
use progress::Progress;
pub(crate) use progress::RECENT_ROUNDS;
pub use rounds::REPLICA_LIMIT;

/// All that follows from the definition and the ledger, and is kept only to save replaying them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Learnt<S> {
    progress: Progress,
    pub strategy: S,
}

#[derive(Debug, Clone)]
pub(crate) struct Session<S> {
    pub definition: Definition,
    pub space: Space,
    pub learnt: Learnt<S>,
}

impl<S: Strategy> Session<S> {
    /// The session that has seen the rounds of `ledger`.
    pub fn replay(definition: Definition, space: Space, ledger: &Ledger) -> Result<Self> {
        let strategy = S::new(definition.problem(&space))?;
        let learnt = Learnt { progress: Progress::new(&definition), strategy };
        let mut session = Self { definition, space, learnt };
        for (time, record) in ledger.timeline() {
            session.begin(time, &record);
            if record.entry.ending != Ending::Waiting {
                session.end(&record);
            }
        }
        Ok(session)
    }

    fn begin(&mut self, time: i64, record: &Record) {
        let replica = self.learnt.progress.begin(&self.definition, record);
        let round =
            Round { id: record.entry.round as u64, replica, time, context: &record.context };
        self.learnt.strategy.begin(round, &self.space.point(record.asked()));
    }

    fn end(&mut self, record: &Record) {
        self.learnt.progress.end(&self.definition, record);
        let settings = &self.definition.settings;
        let limited = settings.limits.iter().map(|limit| {
            record.metric(&limit.metric).map_or(f64::NAN, |value| limit.sign() * value)
        });
        let metrics: Vec<f64> = limited.collect();
        let outcome = match record.entry.ending {
            Ending::Measured => {
                Outcome::Measured { loss: settings.sign() * record.entry.told, metrics: &metrics }
            }
            Ending::Skipped => Outcome::Skipped,
            Ending::Failed => Outcome::Failed,
            Ending::Waiting | Ending::Undone => Outcome::Withdrawn,
        };
        self.learnt.strategy.end(
            record.entry.round as u64,
            &self.space.point(&record.applied),
            outcome,
        );
    }

    /// Adds or replaces `records`, and learns everything again.
    fn revise<L: Store>(
        &mut self,
        store: &mut L,
        mut ledger: Ledger,
        records: &[Record],
    ) -> Result<(), L::Error> {
        records.iter().for_each(|record| ledger.insert(record));
        *self = Self::replay(self.definition.clone(), self.space.clone(), &ledger)?;
        records.iter().try_for_each(|record| store.put(record))
    }

    pub fn import<L: Store>(
        &mut self,
        store: &mut L,
        table: &Import,
    ) -> Result<Imported, L::Error> {
        let ledger = store.all()?.into_owned();
        let (records, imported) =
            table.records(&self.space, &self.definition.settings.limits, &ledger)?;
        self.check_metrics(records.iter().flat_map(|record| &record.metrics))?;
        rounds::check_replicas(records.iter().map(|record| &record.replica))?;
        if !records.is_empty() {
            self.revise(store, ledger, &records)?;
        }
        Ok(imported)
    }

    /// The session and the ledger after an edit.
    pub fn edited(&self, ledger: &Ledger, edit: &Edit) -> Result<(Self, Ledger)> {
        let has_played = self.learnt.progress.last_round > 0;
        let (definition, translation) = self.definition.edited(edit, has_played)?;
        let translate = |record: Record| Record {
            applied: translation.apply(&record.applied),
            overridden: record.overridden.as_ref().map(|asked| translation.apply(asked)),
            ..record
        };
        let (space, ledger) = (definition.space()?, ledger.records().map(translate).collect());
        Ok((Self::replay(definition, space, &ledger)?, ledger))
    }

    /// The round of the last report that this session took.
    #[cfg(feature = "sqlite")]
    pub fn last_reported(&self) -> Option<i64> {
        self.learnt.progress.last_reported
    }

    /// Whether a round is waiting for its first report.
    #[cfg(feature = "sqlite")]
    pub fn is_waiting(&self, round: i64) -> bool {
        self.learnt.progress.replicas.values().any(|replica| replica.waiting.contains(&round))
    }

    /// Whether what was learnt belongs to so many knobs and contexts as the definition has.
    pub fn is_consistent(&self) -> bool {
        let (progress, settings) = (&self.learnt.progress, &self.definition.settings);
        let fits = |replica: &progress::Replica| {
            replica.last_asked.len() == settings.knobs.len()
                && [0, settings.knobs.len()].contains(&replica.move_origins.len())
        };
        progress.context.len() == settings.context.len() && progress.replicas.values().all(fits)
    }
}
