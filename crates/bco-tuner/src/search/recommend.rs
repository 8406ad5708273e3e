//! What to deploy.

use bco_core::{Stream, child_seed};

use super::LocalSearch;
use super::acquisition::Goal;
use super::evidence::is_same_point;
use super::gain::Difference;
use super::model::Criterion;
use super::summary::Mean;
use crate::strategy::{Domain, Interval, Recommendation};

struct Advice {
    best: Vec<f64>,
    gain: Option<Interval>,
    /// The best point measured, whether or not its lead is clear.
    leader: Vec<f64>,
}

impl LocalSearch {
    /// A copy whose models have seen every round that has ended. Looking must not change the run.
    pub(super) fn up_to_date(&self) -> Self {
        let mut copy = self.clone();
        (0..copy.replicas.len()).for_each(|replica| copy.close_row(replica));
        copy.update_model();
        copy
    }

    /// The point to deploy, and its gain on the start.
    pub(crate) fn advice(&self, domain: &mut impl Domain) -> (Vec<f64>, Option<Interval>) {
        let Advice { best, gain, .. } = self.up_to_date().advise(domain, &[]);
        (best, gain)
    }

    /// The fallback, unless it is unsafe or a safe point that was measured is clearly better.
    fn advise(&mut self, domain: &mut impl Domain, context: &[f64]) -> Advice {
        let situation = &self.present(context);
        let Self { start, model, baseline, acquisition, .. } = self;
        // A fallback keeps its place only while it seems no worse than the start.
        let is_refuted = model.evidence.has_measured(start)
            && model
                .excess(situation, &baseline.fallback, start)
                .is_some_and(|gain| gain.estimate < 0.0);
        let mut best = if is_refuted { start.clone() } else { baseline.fallback.clone() };
        let is_playable = domain.project(&mut best);
        let mut leader = best.clone();
        if model.evidence.loss_rows == 0 {
            return Advice { best, gain: None, leader };
        }
        acquisition.best_measured(model, domain, (situation, Criterion::default()), 0, &mut leader);

        let gain = model.sceptically(|model| {
            let is_start = is_same_point(&best, start);
            // A fallback that no row covers is out of date, so it gets no benefit of the doubt.
            let is_outdated = !is_start && !model.evidence.has_measured(&best);
            let lead = match is_start || is_outdated {
                true => baseline.gain_at(model, situation, start, &leader),
                false => model.excess(situation, &leader, &best),
            };
            let is_better =
                lead.is_some_and(|lead| lead.is_positive() || (is_outdated && lead.estimate > 0.0));
            if (is_better && model.is_safe(situation, &leader))
                || !is_playable
                || !model.is_safe(situation, &best)
            {
                best.clone_from(&leader);
            }
            baseline.gain_at(model, situation, start, &best)
        });
        let gain = gain.filter(|_| !is_same_point(&best, start)).map(Difference::interval);
        Advice { best, gain, leader }
    }

    /// The advice, with what more rounds are likely to bring.
    pub(super) fn recommendation(
        mut self,
        domain: &mut impl Domain,
        context: &[f64],
    ) -> Recommendation {
        let Advice { best, gain, leader } = self.advise(domain, context);
        if self.model.evidence.loss_rows == 0 {
            return Recommendation { best, gain, further_gain: None, spread: None };
        }
        let situation = &self.present(context);
        let (radius, stream) =
            (self.trust_radius(), &mut Stream::new(child_seed(self.seed, self.decisions)));
        let Self { model, acquisition, .. } = &mut self;

        // What the most promising point nearby may still gain, at about half a standard deviation.
        let (mut promising, criterion) =
            (leader.clone(), Criterion { optimism: 1.0, ..Criterion::default() });
        let goal = Goal { situation, criterion, centre: &leader, radius, generations: 12 };
        acquisition.search(model, domain, &goal, stream, None, &mut promising);
        let further_gain = model
            .excess(situation, &promising, &best)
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
        Recommendation { best, gain, further_gain, spread }
    }
}
