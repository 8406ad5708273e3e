use std::borrow::Borrow;
use std::iter::zip;

use bco_adversaries::Adversary;
use bco_core::{Error, Result};

use super::decisions::{Decisions, Kind};
use super::limits::{check_table, check_work};
use super::polynomial::Polynomial;
use super::solver::Region;
use super::tally::Tally;
use super::{Benchmark, BestConstant, Comparator, target_gap};
use crate::{Checkpoints, Observer};

/// Standard pseudo-regret (Eq. 1 of Arora, Dekel and Tewari 2012): in each round one fixed decision
/// stands in for the learner's, while the past stays as the learner played it.
///
/// Without memory it is [`BestConstant`]. With memory it [peeks](Adversary::peek) at every decision in
/// every round, or for vectors at enough probes to recover a loss that is
/// [declared](Adversary::peek_shape) affine or quadratic. Other vector losses need
/// [listed](Decisions::listed) decisions.
///
/// ```
/// use bco_adversaries::MyopicArms;
/// use bco_core::{Arms, LossRange, Recipe};
/// use bco_game::regret::{BestSubstitute, Decisions};
/// use bco_game::{Checkpoints, Trial};
/// use bco_learners::ConstantRecipe;
///
/// let adversary = MyopicArms::default();
/// let standard = BestSubstitute::new(&adversary, &Decisions::arms(Arms(2))?, 300)?;
/// let trial = Trial { adversary: &adversary, checkpoints: &Checkpoints::last(300)?, repeats: 1 };
/// let greedy = |seed| ConstantRecipe::new(&1, LossRange::UNIT).build(300, seed);
/// let outcome = trial.run(greedy, &mut [Box::new(standard)], &mut ())?;
/// assert!(outcome.regret(0)[0].abs() < 1e-9); // Although arm 0 throughout would cost half as much.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BestSubstitute<D: ?Sized + ToOwned> {
    route: Route<D>,
    probes: Vec<D::Owned>,
    tally: Tally,
}

enum Route<D: ?Sized + ToOwned> {
    NoMemory(BestConstant<D>),
    LeastProbe,
    Recovered(Polynomial, std::sync::Arc<dyn Region>),
}

impl<D: ?Sized + ToOwned> BestSubstitute<D> {
    /// The best of `decisions`, or the reason why it cannot be found.
    pub fn new(
        adversary: &impl Adversary<Decision = D>,
        decisions: &Decisions<D>,
        horizon: u64,
    ) -> Result<Self> {
        const TASK: &str = "peeking at every decision in every round";
        decisions.check_game(adversary, horizon)?;
        let (route, probes) = match &decisions.kind {
            _ if adversary.window() == Some(1) => {
                (Route::NoMemory(BestConstant::new(adversary, decisions, horizon)?), Vec::new())
            }
            Kind::Finite(finite) => {
                // A decision is kept too, and takes the room of several numbers.
                check_table(TASK, 10.0 * finite.count)?;
                check_work(TASK, finite.count * horizon as f64)?;
                (Route::LeastProbe, finite.iter().collect())
            }
            Kind::Vectors(vectors) => {
                let Some(polynomial) =
                    Polynomial::of(adversary.peek_shape(), &*vectors.region, horizon)?
                else {
                    return Err(Error::refused(
                        "standard regret over a set of vectors needs a loss that has no memory, or is \
                         declared affine or quadratic in the newest decision; list the decisions to try, as `among` does",
                    ));
                };
                let as_owned = |probe: &Vec<f64>| (vectors.as_decision)(probe).to_owned();
                let probes = polynomial.probes().iter().map(as_owned).collect();
                (Route::Recovered(polynomial, vectors.region.clone()), probes)
            }
        };
        Ok(Self { route, tally: Tally::new(probes.len()), probes })
    }
}

impl<A: Adversary> Observer<A> for BestSubstitute<A::Decision> {
    fn is_watching(&self) -> bool {
        !self.probes.is_empty()
    }

    fn before_round(&mut self, adversary: &A, _decision: &A::Decision) {
        zip(&mut self.tally.running, &self.probes)
            .for_each(|(total, probe)| *total += adversary.peek(probe.borrow()));
    }
}

impl<A: Adversary> Comparator<A> for BestSubstitute<A::Decision> {
    fn start_run(&mut self, _adversary: &A) {
        self.tally.start_run();
    }

    fn reach_checkpoint(&mut self) {
        self.tally.reach_checkpoint();
    }

    fn benchmark(&mut self, adversary: &A, checkpoints: &Checkpoints) -> Result<Benchmark> {
        match &mut self.route {
            Route::NoMemory(constant) => constant.benchmark(adversary, checkpoints),
            Route::LeastProbe => Ok(self.tally.finish(checkpoints)?.least()),
            Route::Recovered(polynomial, region) => {
                let means = self.tally.finish(checkpoints)?;
                let target = target_gap(adversary, checkpoints.horizon());
                let best = polynomial.minimise(means.at_horizon(), &**region, target)?;
                let mut gradient = best.point.clone();
                let curve =
                    means.benchmark(|row| polynomial.evaluate(row, &best.point, &mut gradient));
                Ok(Benchmark { gap: (best.value - best.bound).max(0.0), ..curve })
            }
        }
    }
}
