//! Opening a round, ending it, and taking its report back.

use std::collections::BTreeSet;
use std::iter::zip;

use bco_core::{Error, LossRange, Result, check};

use super::Session;
use crate::ledger::{Ending, Entry, Record, Store, now};
use crate::space::check_name;
use crate::strategy::{Round, Strategy};
use crate::{Ask, METRIC_LIMIT, Receipt, Report, Request};

/// The most replicas of a tuner, and of each import.
pub const REPLICA_LIMIT: usize = 1000;

pub(super) fn check_replicas<'a>(names: impl Iterator<Item = &'a Option<String>>) -> Result<()> {
    check::count("the number of replicas", BTreeSet::from_iter(names).len(), 0, REPLICA_LIMIT)
        .map(drop)
}

impl<S: Strategy> Session<S> {
    /// The round to play, and whether anything changed. A new round needs every context, unless
    /// `context_is_optional`.
    pub fn ask<L: Store>(
        &mut self,
        store: &mut L,
        request: &Request,
        context_is_optional: bool,
    ) -> Result<(Ask, bool), L::Error> {
        let given = self.space.columns.context.read_all(&request.context)?;
        let replica = &request.replica;
        let open = self.learnt.progress.open_round(replica).filter(|_| !request.advance);
        let (record, is_changed) = match open.map(|round| store.get(round)).transpose()?.flatten() {
            Some(record) => self.repeat(store, record, &given)?,
            None => {
                let context = self.new_context(&given, context_is_optional)?;
                self.check_replica(replica)?;
                let record = self.open(replica, context);
                store.put(&record)?;
                (record, true)
            }
        };
        let decision = self.space.columns.knobs.named(record.applied);
        Ok((Ask { round: record.entry.round as u64, decision }, is_changed))
    }

    fn check_replica(&self, replica: &Option<String>) -> Result<()> {
        let known = &self.learnt.progress.replicas;
        match replica {
            Some(name) if !known.contains_key(replica) => {
                check_name("a replica's name", name)?;
                check_replicas(known.keys().chain([replica]))
            }
            _ => Ok(()),
        }
    }

    fn new_context(&self, given: &[(usize, f64)], is_optional: bool) -> Result<Vec<f64>> {
        let declared = &self.definition.settings.context;
        let mut context = vec![f64::NAN; declared.len()];
        given.iter().for_each(|&(place, value)| context[place] = value);
        match zip(declared, &context).find(|(_, value)| value.is_nan() && !is_optional) {
            Some((absent, _)) => Err(Error::refused(format!(
                "a new round needs a value of context {:?}",
                absent.name
            ))),
            None => Ok(context),
        }
    }

    fn open(&mut self, name: &Option<String>, context: Vec<f64>) -> Record {
        let Self { definition, space, learnt } = self;
        let number = learnt.progress.last_round + 1;
        let replica = learnt.progress.replica(definition, name);
        let turn = replica.next_turn;
        let round =
            Round { id: number as u64, replica: replica.index, time: turn, context: &context };
        let mut point = vec![0.0; definition.start.len()];
        learnt.strategy.propose(space, round, &mut point);
        let mut applied = space.setting(&point, &[&replica.last_asked, &definition.start]);
        if !replica.move_origins.is_empty() {
            space.limit_moves(&mut applied, |knob| replica.move_origins[knob].value);
        }
        let entry =
            Entry { round: number, turn, told: f64::NAN, asked_at: now(), ..Entry::default() };
        let record = Record { entry, replica: name.clone(), context, applied, ..Record::default() };
        self.begin(turn, &record);
        record
    }

    /// An open round that is asked for again is played now: in the context given now, and within
    /// the space as an edit has left it.
    fn repeat<L: Store>(
        &mut self,
        store: &mut L,
        mut record: Record,
        context: &[(usize, f64)],
    ) -> Result<(Record, bool), L::Error> {
        let mut is_changed = !self.space.contains(&record.applied);
        if is_changed && !self.space.conform(&mut record.applied) {
            record.applied = self.space.start().to_vec();
        }
        for &(place, value) in context {
            is_changed |= std::mem::replace(&mut record.context[place], value) != value;
        }
        if is_changed {
            let ledger = store.all()?.into_owned();
            self.revise(store, ledger, std::slice::from_ref(&record))?;
        }
        Ok((record, is_changed))
    }

    pub fn tell<L: Store>(&mut self, store: &mut L, report: Report) -> Result<Receipt, L::Error> {
        let ending = self.check_report(&report)?;
        let overrides = self.space.columns.knobs.read_all(&report.applied)?;
        overrides.iter().try_for_each(|&(knob, value)| self.space.check_applied(knob, value))?;
        let round = self.round_of(&report)?;
        // A round that is not in the ledger has ended and been forgotten.
        let Some(mut record) = store.get(round)? else { return Ok(Receipt::Repeated) };
        if let Some(name) = report.replica.as_ref().filter(|_| report.replica != record.replica) {
            return Err(Error::refused(format!("round {round} is not of replica {name:?}")).into());
        }
        let before = record.entry.ending;
        if before == ending || matches!(before, Ending::Measured | Ending::Failed) {
            return Ok(Receipt::Repeated);
        }

        if !overrides.is_empty() {
            let asked = record.asked().to_vec();
            overrides.into_iter().for_each(|(knob, value)| record.applied[knob] = value);
            record.overridden = Some(asked).filter(|asked| *asked != record.applied);
        }
        let told = report.loss.unwrap_or(record.entry.told);
        record.entry = Entry { ending, told, ended_at: now(), ..record.entry };
        record.metrics = report.metrics;
        if before == Ending::Waiting {
            store.put(&record)?;
            self.end(&record);
        } else {
            let ledger = store.all()?.into_owned();
            self.revise(store, ledger, &[record])?;
        }
        self.learnt.progress.last_reported = Some(round);
        Ok(Receipt::Recorded)
    }

    fn check_report(&self, report: &Report) -> Result<Ending> {
        self.check_metrics(&report.metrics)?;
        let count = |metric: &str| report.metrics.iter().filter(|(name, _)| name == metric).count();
        if let Some((name, _)) = report.metrics.iter().find(|(name, _)| count(name) > 1) {
            return Err(Error::refused(format!("metric {name:?} is given two values")));
        }
        let Some(loss) = report.loss else {
            return Ok(if report.failed { Ending::Failed } else { Ending::Skipped });
        };
        LossRange::ANY.check(loss)?;
        let limits = &self.definition.settings.limits;
        match limits.iter().find(|limit| count(&limit.metric) == 0) {
            _ if report.failed => Err(Error::refused("a round that failed has no loss")),
            Some(limit) => Err(Error::refused(format!(
                "metric {:?} has a limit, so it must come with each loss",
                limit.metric
            ))),
            None => Ok(Ending::Measured),
        }
    }

    pub(super) fn check_metrics<'a>(
        &self,
        metrics: impl IntoIterator<Item = &'a (String, f64)>,
    ) -> Result<()> {
        let (known, mut new) = (&self.learnt.progress.metric_names, BTreeSet::new());
        for (name, value) in metrics {
            if !LossRange::ANY.contains(*value) {
                let cause =
                    format!("metric {name:?} must be from -1e100 to 1e100, but is {value:?}");
                return Err(Error::refused(cause));
            }
            if !known.contains(name) && new.insert(name) {
                check_name("a metric's name", name)?;
                check::count("the number of metrics", known.len() + new.len(), 0, METRIC_LIMIT)?;
            }
        }
        Ok(())
    }

    /// The round that a report names, or else the only one that its replica has waiting.
    fn round_of(&self, report: &Report) -> Result<i64> {
        let progress = &self.learnt.progress;
        let replica = &report.replica;
        let next = progress.last_round + 1;
        let unasked = || format!("round {next} has not been asked for: ask first");
        let cause = match report.round.map(|round| (round, i64::try_from(round))) {
            Some((_, Ok(round))) if (1..next).contains(&round) => return Ok(round),
            Some((round, _)) => match progress.open_round(replica).unwrap_or(next) {
                present if present as u64 == round => unasked(),
                present => format!("round {round} was told, but this is round {present}"),
            },
            None => {
                let own = progress.replicas.get(replica).map(|replica| &replica.waiting);
                match own.and_then(|own| own.first().zip(own.last())) {
                    Some((first, last)) if first == last => return Ok(*first),
                    Some((first, last)) => {
                        format!("several rounds from {first} to {last} are waiting: name the round")
                    }
                    None if let Some(name) = replica => {
                        format!("replica {name:?} has no round waiting: ask first")
                    }
                    None if progress.replicas.values().any(|other| !other.waiting.is_empty()) => {
                        "only named replicas have rounds waiting: name the replica or the round"
                            .into()
                    }
                    None => unasked(),
                }
            }
        };
        Err(Error::refused(cause))
    }

    pub fn undo<L: Store>(&mut self, store: &mut L, round: i64) -> Result<Receipt, L::Error> {
        let ledger = store.all()?.into_owned();
        let absent = || Error::refused(format!("the ledger has no round {round}"));
        let mut record = ledger.record(round).ok_or_else(absent)?;
        match record.entry.ending {
            Ending::Waiting => {
                Err(Error::refused(format!("round {round} has no report to undo")).into())
            }
            Ending::Undone => Ok(Receipt::Repeated),
            _ => {
                record.entry = Entry { ending: Ending::Undone, ended_at: now(), ..record.entry };
                record.metrics.clear();
                self.revise(store, ledger, &[record]).map(|()| Receipt::Recorded)
            }
        }
    }
}
