use std::io::Read;

use bco_core::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ledger::{Import, Ledger, Store};
use crate::session::{Definition, Learnt, Session};
use crate::strategy::{DefaultStrategy, Strategy};
use crate::{Ask, Edit, History, Imported, Receipt, Report, Request, Settings, Status, Value};

/// A [`Strategy`] over named knobs in their own units, with its ledger in memory. A refused call
/// changes nothing.
///
/// ```
/// use bco_tuner::{Knob, Report, Settings, Tuner};
///
/// let knobs = vec![Knob { start: Some(2.0), ..Knob::new("bid", 0.5, 3.0) }];
/// let mut tuner = Tuner::new(Settings { knobs, ..Settings::default() })?;
/// assert_eq!(tuner.ask().decision["bid"], 2.0);
/// tuner.tell(0.7)?;
///
/// // In the next round an operator overrode the bid, and in the one after nothing was measured.
/// tuner.ask();
/// tuner.tell(Report { applied: vec![("bid".into(), 1.5.into())], ..0.4.into() })?;
/// tuner.ask();
/// tuner.skip()?;
/// assert_eq!((tuner.status().round, tuner.status().measured), (4, 2));
///
/// // The first number was wrong.
/// tuner.undo(1)?;
/// assert_eq!(tuner.status().recent_loss, Some(0.4));
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tuner<S = DefaultStrategy> {
    pub(crate) session: Session<S>,
    pub(crate) ledger: Ledger,
}

impl Tuner {
    /// A tuner that has played no round.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::with_strategy(settings)
    }
}

impl<S: Strategy> Tuner<S> {
    /// A tuner that runs the strategy `S`, and has played no round.
    pub fn with_strategy(settings: Settings) -> Result<Self> {
        Self::replay(Definition::new(settings)?, Ledger::default())
    }

    pub(crate) fn replay(definition: Definition, ledger: Ledger) -> Result<Self> {
        let space = definition.space()?;
        Ok(Self { session: Session::replay(definition, space, &ledger)?, ledger })
    }

    /// Drops rounds that have ended, so that memory stays bounded however long the run. Whatever
    /// needs them is then refused: an undo, edit, import, history, review or state file.
    pub fn without_ledger(mut self) -> Self {
        self.ledger.forget();
        self
    }

    /// What the tuner was built from, as edits have left it.
    pub fn settings(&self) -> &Settings {
        &self.session.definition.settings
    }

    /// The strategy, as the rounds have left it.
    pub fn strategy(&self) -> &S {
        &self.session.learnt.strategy
    }

    /// The setting to apply in this round. Asking again repeats it, until the round ends.
    ///
    /// Any context counts as not recorded. [`ask_with`](Self::ask_with) takes one.
    pub fn ask(&mut self) -> Ask {
        let asked = self.session.ask(&mut self.ledger, &Request::default(), true);
        asked.expect("an empty request has nothing to refuse").0
    }

    /// [`ask`](Self::ask) in a context, for a replica, or without waiting for the last report.
    pub fn ask_with(&mut self, request: &Request) -> Result<Ask> {
        Ok(self.session.ask(&mut self.ledger, request, false)?.0)
    }

    /// Ends a round with a loss, or with a whole [`Report`].
    ///
    /// A round that was skipped or undone takes a new report. For any other the first one stands.
    pub fn tell(&mut self, report: impl Into<Report>) -> Result<Receipt> {
        self.session.tell(&mut self.ledger, report.into())
    }

    /// Ends a round in which the setting was applied but nothing was measured.
    pub fn skip(&mut self) -> Result<Receipt> {
        self.tell(Report::default())
    }

    /// Ends a round in which the setting broke the system.
    pub fn fail(&mut self) -> Result<Receipt> {
        self.tell(Report::failure())
    }

    /// Strikes out the report of a round. Imported rounds have negative numbers.
    pub fn undo(&mut self, round: i64) -> Result<Receipt> {
        self.session.undo(&mut self.ledger, round)
    }

    /// Changes the settings, and keeps what was learnt.
    pub fn edit(&mut self, edit: &Edit) -> Result<()> {
        let edited = self.session.edited(&*self.ledger.all()?, edit)?;
        (self.session, self.ledger) = edited;
        Ok(())
    }

    /// Learns from earlier rounds in a CSV table: all of them, or none if any is refused.
    ///
    /// The table has the column `loss`, and one for each knob, as `NAME` or `knob:NAME`. It may have
    /// contexts and metrics likewise, and the other columns of a [`History`].
    pub fn import(&mut self, csv: impl Read) -> Result<Imported> {
        self.session.import(&mut self.ledger, &Import::new(csv)?)
    }

    /// What has been found so far, for the context last seen.
    pub fn status(&self) -> Status {
        self.session.latest_status()
    }

    /// What has been found so far, for a context. What it leaves out is as last seen.
    pub fn status_in(&self, context: &[(String, Value)]) -> Result<Status> {
        self.session.status(context)
    }

    /// Every round.
    pub fn history(&self) -> Result<History<'_>> {
        Ok(History { columns: &self.session.space.columns, ledger: self.ledger.all()? })
    }
}

/// A tuner that is saved in this way continues exactly, but only in the version that saved it. The
/// format must be able to hold NaN, as JSON cannot.
impl<S: Strategy> Serialize for Tuner<S> {
    fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
        (&self.session.definition, &self.ledger, &self.session.learnt).serialize(out)
    }
}

impl<'de, S: Strategy> Deserialize<'de> for Tuner<S> {
    fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
        let (definition, ledger, learnt) = <(Definition, Ledger, Learnt<S>)>::deserialize(input)?;
        let assemble = || {
            let Settings { knobs, context, .. } = &definition.settings;
            let has_shape = ledger.has_shape(knobs.len(), context.len());
            let session = Session { space: definition.space()?, definition, learnt };
            let misfit = || Error::refused("the rounds do not fit the knobs");
            (has_shape && session.is_consistent())
                .then_some(Self { session, ledger })
                .ok_or_else(misfit)
        };
        assemble().map_err(serde::de::Error::custom)
    }
}
