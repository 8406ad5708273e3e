//! What to deploy, in the user's units, and what to beware of.

use std::iter::zip;

use bco_core::Result;

use super::Session;
use crate::ledger::Ending;
use crate::strategy::{Axis, Domain, Recommendation, Strategy};
use crate::{Status, Value, Warning};

/// A best value this near to the end of its range, in positions, is at the bound.
const AT_BOUND: f64 = 0.01;

/// Rounds keep failing, or being skipped, once so many and such a share of the recent ones did.
const LEAST_TROUBLES: usize = 3;
const TROUBLE_SHARE: f64 = 0.25;

impl<S: Strategy> Session<S> {
    /// A context that is not given is taken as it was last seen.
    pub fn status(&self, given: &[(String, Value)]) -> Result<Status> {
        let mut context = self.learnt.progress.context.clone();
        for (place, value) in self.space.columns.context.read_all(given)? {
            context[place] = value;
        }
        Ok(self.status_in(context))
    }

    pub fn latest_status(&self) -> Status {
        self.status_in(self.learnt.progress.context.clone())
    }

    fn status_in(&self, context: Vec<f64>) -> Status {
        let (progress, columns) = (&self.learnt.progress, &self.space.columns);
        let (best, Recommendation { gain, further_gain, spread, .. }) = self.recommend(&context);
        let axes = self.space.axes();
        let is_probed = |knob: usize| axes[knob] == Axis::Number && !self.space.is_frozen(knob);
        let relative_spread =
            spread.iter().flatten().enumerate().filter(|&(knob, _)| is_probed(knob));
        let relative_spread = relative_spread.map(|(_, spread)| spread / 2.0).reduce(f64::max);
        let in_units = |(knob, spread)| match is_probed(knob) {
            true => self.space.in_units(knob, best[knob], spread),
            false => f64::NAN,
        };
        let spread = spread.map(|spread| spread.into_iter().enumerate().map(in_units).collect());

        let waiting = progress.replicas.values().flat_map(|replica| &replica.waiting);
        let mut waiting: Vec<u64> = waiting.map(|&round| round as u64).collect();
        waiting.sort_unstable();
        let recent = &progress.recent_losses;
        let effect_detected = gain.is_some_and(|gain| gain.low > 0.0);
        Status {
            round: progress.open_round(&None).unwrap_or(progress.last_round + 1) as u64,
            measured: progress.measured,
            failed: progress.failed,
            skipped: progress.skipped,
            pending: waiting.len() as u64,
            pending_rounds: waiting,
            imported: progress.imported,
            context: columns.context.named(context),
            spread: spread.map(|spread| columns.knobs.amounts(spread)),
            relative_spread,
            gain,
            further_gain,
            recent_loss: (!recent.is_empty())
                .then(|| recent.iter().sum::<f64>() / recent.len() as f64),
            loss_has_varied: progress.loss_has_varied,
            effect_detected,
            warnings: self.warnings(&best, effect_detected),
            best: columns.knobs.named(best),
        }
    }

    pub fn recommend(&self, context: &[f64]) -> (Vec<f64>, Recommendation) {
        let (mut space, start) = (self.space.clone(), &self.definition.start);
        let mut advice = self.learnt.strategy.recommend(&mut space, context);
        let Some(inherited) = &self.definition.inherited else {
            return (space.setting(&advice.best, &[start]), advice);
        };
        // An upgrade alone must not change what is deployed.
        if !self.learnt.progress.has_news {
            advice.best = space.point(&inherited.best);
            let rise = self.learnt.strategy.compare(context, &advice.best, &[space.point(start)]);
            advice.gain = rise.and_then(|rise| rise.first().copied());
        }
        (space.setting(&advice.best, &[&inherited.best, start]), advice)
    }

    fn warnings(&self, best: &[f64], effect_detected: bool) -> Vec<Warning> {
        let (progress, mut warnings) = (&self.learnt.progress, Vec::new());
        let of = progress.recent_endings.len();
        let troubles = |kind| {
            let count = progress.recent_endings.iter().filter(|&&ending| ending == kind).count();
            (count >= LEAST_TROUBLES && count as f64 >= TROUBLE_SHARE * of as f64).then_some(count)
        };
        warnings.extend(troubles(Ending::Failed).map(|count| Warning::Failing { count, of }));
        warnings.extend(troubles(Ending::Skipped).map(|count| Warning::Skipping { count, of }));
        if progress.measured > 1 && !progress.loss_has_varied {
            warnings.push(Warning::ConstantLoss);
        } else if !effect_detected {
            warnings.push(Warning::LittleEvidence);
        }
        for (at, (knob, &value)) in zip(&self.definition.settings.knobs, best).enumerate() {
            let position = self.space.position(at, value);
            if progress.measured > 0
                && self.space.has_interior(at)
                && position.abs() >= 1.0 - AT_BOUND
            {
                warnings
                    .push(Warning::AtBound { knob: knob.name.clone(), is_upper: position > 0.0 });
            }
        }
        warnings
    }
}
