use std::borrow::Borrow;

use bco_adversaries::{Adversary, Shape};
use bco_core::{Error, Result, check};

use super::decisions::{Decisions, Finite, Kind, Vectors};
use super::differences::{DIFFERENCE_LIMIT, Differences, poll};
use super::limits::{WORK_LIMIT, check_work};
use super::polynomial::{Polynomial, minimise_quadratic};
use super::solver::{Evaluation, Solution, Solver};
use super::{Benchmark, Comparator, check_total, replay_constant, target_gap};
use crate::{Checkpoints, Observer};

const DEFAULT_PASSES: u64 = 2_000;

/// Up to this dimension, recovering a quadratic from its gradients takes fewer replays than descent does.
const RECOVERY_LIMIT: usize = 50;

/// Policy regret: the comparator plays one decision from the first round to the last.
///
/// It takes the first route that is open:
///
/// 1. the adversary's [`best_constant`](Adversary::best_constant);
/// 2. a replay of each of finitely many decisions;
/// 3. a solver, on the adversary's [`constant_gradient`](Adversary::constant_gradient);
/// 4. the same solver, on a loss that is declared affine or quadratic and is recovered from replays;
/// 5. the same solver, on finite differences of replays, in a convex set of up to 1,000 dimensions.
///
/// The solver stops at a gap of a millionth of the loss range a round, or when it stalls or runs out of
/// passes. The [gap](Benchmark::gap) is always certified: by convexity if the adversary
/// [declares](Adversary::constant_shape) it, and otherwise by its
/// [`convex_relaxation`](Adversary::convex_relaxation) or the least loss of its range. It may stay wide
/// for a kinked loss in more than about eight dimensions, and for a curved loss over an oracle.
///
/// ```
/// use bco_adversaries::MyopicArms;
/// use bco_core::Arms;
/// use bco_game::Checkpoints;
/// use bco_game::regret::{BestConstant, Comparator, Decisions};
///
/// let adversary = MyopicArms::default();
/// let mut comparator = BestConstant::new(&adversary, &Decisions::arms(Arms(2))?, 300)?;
/// let benchmark = comparator.benchmark(&adversary, &Checkpoints::last(300)?)?;
/// assert!((benchmark.totals[0] - 100.0).abs() < 1e-9);
/// # Ok::<(), bco_core::Error>(())
/// ```
pub struct BestConstant<D: ?Sized + ToOwned> {
    decisions: Decisions<D>,
    passes: u64,
}

enum Route<'a, D: ?Sized + ToOwned> {
    Known(D::Owned),
    Replays(&'a Finite<D>),
    Gradients(&'a Vectors<D>),
    Probes(&'a Vectors<D>, Polynomial),
    Differences(&'a Vectors<D>),
}

impl<D: ?Sized + ToOwned> BestConstant<D> {
    /// The best of `decisions`. It is refused if no route is open for `adversary` over `horizon` rounds.
    pub fn new(
        adversary: &impl Adversary<Decision = D>,
        decisions: &Decisions<D>,
        horizon: u64,
    ) -> Result<Self> {
        let comparator = Self { decisions: decisions.clone(), passes: DEFAULT_PASSES };
        comparator.route(adversary, horizon)?;
        Ok(comparator)
    }

    /// Lets the solver replay the game up to `passes` times, in place of 2,000.
    pub fn with_passes(self, passes: u64) -> Result<Self> {
        Ok(Self { passes: check::within("the solver's passes", passes, 1, 1_000_000)?, ..self })
    }

    /// The best decision over `horizon` rounds, and the most by which its total loss may exceed the least.
    pub fn find(
        &self,
        adversary: &impl Adversary<Decision = D>,
        horizon: u64,
    ) -> Result<(D::Owned, f64)> {
        let end = Checkpoints::last(horizon)?;
        let total = |decision: &D| Ok(replay_constant(adversary, decision, &end)?[0]);
        let target = target_gap(adversary, horizon);
        let convex = adversary.constant_shape() >= Shape::Convex;
        let (vectors, solution) = match self.route(adversary, horizon)? {
            Route::Known(best) => return Ok((best, 0.0)),
            Route::Replays(finite) => {
                let mut best = ((finite.nth)(0), f64::INFINITY);
                for decision in finite.iter() {
                    let total = total(decision.borrow())?;
                    if total < best.1 {
                        best = (decision, total);
                    }
                }
                return Ok((best.0, 0.0));
            }
            Route::Gradients(vectors) => {
                let found = self.follow_gradients(adversary, vectors, horizon, target)?;
                let function = |point: &[f64]| total((vectors.as_decision)(point));
                (vectors, if convex { found } else { poll(&function, &*vectors.region, found)? })
            }
            Route::Probes(vectors, polynomial) => {
                let probes = polynomial.probes();
                let values = probes.iter().map(|probe| total((vectors.as_decision)(probe)));
                let values = values.collect::<Result<Vec<_>>>()?;
                (vectors, polynomial.minimise(&values, &*vectors.region, target)?)
            }
            Route::Differences(vectors) => {
                let (function, region) =
                    (&|point: &[f64]| total((vectors.as_decision)(point)), &*vectors.region);
                let work = difference_replays(region.start().len()) * horizon as f64;
                let evaluations = self.passes.min((WORK_LIMIT / work) as u64);
                (vectors, Differences { function, region, convex, target, evaluations }.run()?)
            }
        };
        let mut bound = solution.bound.max(adversary.loss_range().low() * horizon as f64);
        if let Some(relaxed) = adversary.convex_relaxation().filter(|_| !convex) {
            let (best, gap) = self.find(&relaxed, horizon)?;
            bound = bound.max(replay_constant(&relaxed, best.borrow(), &end)?[0] - gap);
        }
        Ok(((vectors.as_decision)(&solution.point).to_owned(), (solution.value - bound).max(0.0)))
    }

    fn route(
        &self,
        adversary: &impl Adversary<Decision = D>,
        horizon: u64,
    ) -> Result<Route<'_, D>> {
        self.decisions.check_game(adversary, horizon)?;
        if let Some(best) = adversary.best_constant(horizon).filter(|_| self.decisions.complete) {
            return Ok(Route::Known(best));
        }
        let vectors = match &self.decisions.kind {
            Kind::Finite(finite) => {
                check_work("replaying every constant decision", finite.count * horizon as f64)?;
                return Ok(Route::Replays(finite));
            }
            Kind::Vectors(vectors) => vectors,
        };
        let start = vectors.region.start();
        if adversary.clone().constant_gradient((vectors.as_decision)(&start)).is_some() {
            check_work("solving for the best constant", 100.0 * horizon as f64)?;
            return Ok(Route::Gradients(vectors));
        }
        if let Some(polynomial) =
            Polynomial::of(adversary.constant_shape(), &*vectors.region, horizon)?
        {
            return Ok(Route::Probes(vectors, polynomial));
        }
        if start.len() > DIFFERENCE_LIMIT || vectors.region.chord(0).is_none() {
            return Err(Error::refused(format!(
                "without a gradient, the best constant is found only in a convex set of up to \
                 {DIFFERENCE_LIMIT} dimensions; list the decisions to try, as `among` does"
            )));
        }
        let work = 100.0 * difference_replays(start.len()) * horizon as f64;
        check_work("solving for the best constant without a gradient", work)?;
        Ok(Route::Differences(vectors))
    }

    fn follow_gradients(
        &self,
        adversary: &impl Adversary<Decision = D>,
        vectors: &Vectors<D>,
        horizon: u64,
        target: f64,
    ) -> Result<Solution> {
        let mut objective = |point: &[f64], sum: &mut [f64]| {
            let (mut copy, decision, mut total) =
                (adversary.clone(), (vectors.as_decision)(point), 0.0);
            sum.fill(0.0);
            for _ in 0..horizon {
                let gradient = copy.constant_gradient(decision);
                let gradient = gradient
                    .ok_or_else(|| Error::refused("the adversary stopped offering gradients"))?;
                gradient.check(sum.len())?;
                gradient.add_to(sum, 1.0);
                total += copy.play(decision);
            }
            check_total(total).map(Evaluation::exact)
        };
        if adversary.constant_shape() == Shape::Quadratic
            && vectors.region.start().len() <= RECOVERY_LIMIT
        {
            return minimise_quadratic(&mut objective, &*vectors.region, target);
        }
        Solver {
            objective: &mut objective,
            convex: adversary.constant_shape() >= Shape::Convex,
            target,
            evaluations: self.passes.min(WORK_LIMIT as u64 / horizon),
        }
        .run(&*vectors.region)
    }
}

/// The replays that one gradient takes.
fn difference_replays(dimension: usize) -> f64 {
    2.0 * dimension as f64 + 1.0
}

impl<A: Adversary> Observer<A> for BestConstant<A::Decision> {
    fn is_watching(&self) -> bool {
        false
    }
}

impl<A: Adversary> Comparator<A> for BestConstant<A::Decision> {
    fn benchmark(&mut self, adversary: &A, checkpoints: &Checkpoints) -> Result<Benchmark> {
        let (best, gap) = self.find(adversary, checkpoints.horizon())?;
        Ok(Benchmark { totals: replay_constant(adversary, best.borrow(), checkpoints)?, gap })
    }
}
