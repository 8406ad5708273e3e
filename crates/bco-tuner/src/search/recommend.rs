//! What to deploy.

use bco_core::{Stream, child_seed};

use super::LocalSearch;
use super::acquisition::Goal;
use super::evidence::is_same_point;
use super::gain::Difference;
use super::model::Criterion;
use super::summary::Mean;
use crate::strategy::{Domain, Recommendation};

impl LocalSearch {
    /// A copy whose models have seen every round that has ended. Looking must not change the run.
    pub(super) fn up_to_date(&self) -> Self {
        let mut copy = self.clone();
        (0..copy.replicas.len()).for_each(|replica| copy.close_row(replica));
        copy.update_model();
        copy
    }

    /// The fallback, unless it is unsafe or a safe point that was measured is clearly better.
    pub(super) fn recommendation(
        mut self,
        domain: &mut impl Domain,
        context: &[f64],
    ) -> Recommendation {
        let situation = &self.present(context);
        let (radius, stream) =
            (self.trust_radius(), &mut Stream::new(child_seed(self.seed, self.decisions)));
        let Self { start, model, baseline, acquisition, pair, .. } = &mut self;
        let mut best = baseline.fallback.clone();
        let is_playable = domain.project(&mut best);
        if model.evidence.loss_rows == 0 {
            return Recommendation { best, gain: None, further_gain: None, spread: None };
        }
        let mut leader = best.clone();
        acquisition.best_measured(model, domain, (situation, Criterion::default()), 0, &mut leader);

        // A fallback that no row covers can be neither confirmed nor beaten, so beating the start is enough.
        let lead = match is_same_point(&best, start) || !model.evidence.has_measured(&best) {
            true => baseline.gain_at(model, situation, start, &leader, pair),
            false => model.excess(situation, &leader, &best, pair),
        };
        let is_better = lead.is_some_and(Difference::is_positive)
            && !model.evidence.has_lone_deviation()
            && model.is_safe(situation, &leader);
        if is_better || !is_playable || !model.is_safe(situation, &best) {
            best.clone_from(&leader);
        }
        let gain = baseline
            .gain_at(model, situation, start, &best, pair)
            .filter(|_| !is_same_point(&best, start));

        // What the most promising point nearby may still gain, at about half a standard deviation.
        let (mut promising, criterion) =
            (leader.clone(), Criterion { optimism: 1.0, ..Criterion::default() });
        let goal = Goal { situation, criterion, centre: &leader, radius, generations: 12 };
        acquisition.search(model, domain, &goal, stream, None, &mut promising);
        let further_gain = model
            .excess(situation, &promising, &best, pair)
            .map(|gain| (gain.estimate + gain.above / 4.0).max(0.0));

        let recent = || model.evidence.rows().rev().take(2 * best.len().min(8) + 8);
        let spread = |knob: usize| {
            recent()
                .map(|row| (row.point()[knob] - leader[knob]).powi(2))
                .collect::<Mean>()
                .value
                .sqrt()
        };
        let spread = (model.evidence.loss_rows > 1).then(|| (0..best.len()).map(spread).collect());
        Recommendation { gain: gain.map(Difference::interval), best, further_gain, spread }
    }
}
