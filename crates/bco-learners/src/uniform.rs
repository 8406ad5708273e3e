use bco_core::{
    ArmLearner, ConvexSet, Learner, LinearOracle, LossRange, Recipe, Result, Stream, Turn,
    Validate, check,
};
use serde::{Deserialize, Serialize};

use crate::arms::check_update;

/// A way to draw decisions at random, with room for the last one drawn.
pub trait Sampler: Clone {
    /// A vector `[f64]`, an arm `usize` or a subset `[bool]`.
    type Decision: ?Sized;

    /// Draws a decision, without allocating.
    fn draw(&mut self, stream: &mut Stream);

    /// The last decision drawn.
    fn drawn(&self) -> &Self::Decision;
}

/// Draws every decision afresh and learns nothing: the control that tells learning from luck.
///
/// ```
/// use bco_core::{Learner, LossRange, Recipe};
/// use bco_learners::UniformRecipe;
///
/// let mut learner = UniformRecipe::arms(4, LossRange::UNIT)?.build(4_000, 1)?;
/// let mut pulls = [0; 4];
/// for _ in 0..4_000 {
///     pulls[*learner.decide(&())] += 1;
///     learner.observe(0.5)?;
/// }
/// assert!(pulls.iter().all(|count| (900..1_100).contains(count)));
/// # Ok::<(), bco_core::Error>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UniformRecipe<L> {
    /// Where the decisions come from.
    pub sampler: L,
    /// The range of the losses.
    pub losses: LossRange,
}

impl UniformRecipe<RandomArm> {
    /// Plays each of `arms` arms equally often.
    pub fn arms(arms: usize, losses: LossRange) -> Result<Self> {
        Ok(Self { sampler: RandomArm { arms, arm: 0 }.validated()?, losses })
    }
}

impl UniformRecipe<RandomSubset> {
    /// Plays each subset of `elements` elements equally often.
    pub fn subsets(elements: usize, losses: LossRange) -> Result<Self> {
        let members = vec![false; check::dimension("elements", elements)?];
        Ok(Self { sampler: RandomSubset { members }, losses })
    }
}

impl<S: ConvexSet> UniformRecipe<RandomPoint<S>> {
    /// Plays [random points](ConvexSet::draw_point) of `set`.
    pub fn points(set: S, losses: LossRange) -> Self {
        Self { sampler: RandomPoint { scratch: set.centre(), point: set.centre(), set }, losses }
    }
}

impl<O: LinearOracle> UniformRecipe<RandomVertex<O>> {
    /// Plays the answers of `oracle` to Gaussian costs. Sharper vertices come up more often.
    pub fn vertices(oracle: O, losses: LossRange) -> Self {
        let zeros = vec![0.0; oracle.dimension()];
        Self { sampler: RandomVertex { oracle, cost: zeros.clone(), vertex: zeros }, losses }
    }
}

impl<L: Sampler> Recipe for UniformRecipe<L> {
    type Learner = Uniform<L>;

    fn build(&self, horizon: u64, seed: u64) -> Result<Uniform<L>> {
        check::horizon(horizon)?;
        let (turn, stream) = (Turn::default(), Stream::new(seed));
        Ok(Uniform { sampler: self.sampler.clone(), turn, stream })
    }

    fn restart(&self, learner: &mut Uniform<L>, horizon: u64) -> Result<()> {
        check::horizon(horizon).map(|_| learner.turn = Turn::default())
    }

    fn loss_range(&self) -> LossRange {
        self.losses
    }
}

/// The learner of a [`UniformRecipe`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Uniform<L> {
    sampler: L,
    turn: Turn,
    stream: Stream,
}

impl<L: Sampler> Learner for Uniform<L> {
    type Decision = L::Decision;
    type Context = ();

    #[inline]
    fn decide(&mut self, (): &()) -> &L::Decision {
        if self.turn.open() {
            self.sampler.draw(&mut self.stream);
        }
        self.sampler.drawn()
    }

    #[inline]
    fn observe(&mut self, loss: f64) -> Result<()> {
        self.turn.close(loss, LossRange::ANY)
    }
}

impl ArmLearner for Uniform<RandomArm> {
    fn arms(&self) -> usize {
        self.sampler.arms
    }

    fn probability(&self, arm: usize) -> f64 {
        f64::from(arm < self.arms()) / self.arms() as f64
    }

    fn decide_on(&mut self, arm: usize) -> Result<()> {
        self.sampler.arm = check::count("the arm", arm, 0, self.arms() - 1)?;
        self.turn.open();
        Ok(())
    }

    fn update(&mut self, arm: usize, loss: f64, weight: f64) -> Result<()> {
        check_update(self.arms(), LossRange::ANY, (arm, loss, weight))?;
        self.turn = Turn::default();
        Ok(())
    }
}

/// The sampler of [`UniformRecipe::arms`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct RandomArm {
    arms: usize,
    arm: usize,
}

impl Sampler for RandomArm {
    type Decision = usize;

    #[inline]
    fn draw(&mut self, stream: &mut Stream) {
        self.arm = stream.index(self.arms);
    }

    #[inline]
    fn drawn(&self) -> &usize {
        &self.arm
    }
}

impl Validate for RandomArm {
    fn validate(&self) -> Result<()> {
        check::count("the arm", self.arm, 0, check::dimension("arms", self.arms)? - 1).map(drop)
    }
}
bco_core::validate_on_load!(RandomArm);

/// The sampler of [`UniformRecipe::subsets`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RandomSubset {
    members: Vec<bool>,
}

impl Sampler for RandomSubset {
    type Decision = [bool];

    fn draw(&mut self, stream: &mut Stream) {
        self.members.fill_with(|| stream.uniform() < 0.5);
    }

    fn drawn(&self) -> &[bool] {
        &self.members
    }
}

/// The sampler of [`UniformRecipe::points`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct RandomPoint<S> {
    set: S,
    scratch: Vec<f64>,
    point: Vec<f64>,
}

impl<S: ConvexSet> Sampler for RandomPoint<S> {
    type Decision = [f64];

    fn draw(&mut self, stream: &mut Stream) {
        self.set.draw_point_using(stream, &mut self.scratch, &mut self.point);
    }

    fn drawn(&self) -> &[f64] {
        &self.point
    }
}

impl<S: ConvexSet> Validate for RandomPoint<S> {
    fn validate(&self) -> Result<()> {
        check::length("the scratch space", &self.scratch, self.set.dimension())?;
        check::vector("the decision", &self.point, self.set.dimension())
    }
}
bco_core::validate_on_load!(RandomPoint<S>);

/// The sampler of [`UniformRecipe::vertices`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct RandomVertex<O> {
    oracle: O,
    cost: Vec<f64>,
    vertex: Vec<f64>,
}

impl<O: LinearOracle + Clone> Sampler for RandomVertex<O> {
    type Decision = [f64];

    fn draw(&mut self, stream: &mut Stream) {
        stream.fill_gaussian(&mut self.cost);
        self.oracle.minimise_linear(&self.cost, &mut self.vertex);
    }

    fn drawn(&self) -> &[f64] {
        &self.vertex
    }
}

impl<O: LinearOracle> Validate for RandomVertex<O> {
    fn validate(&self) -> Result<()> {
        check::length("the cost", &self.cost, self.oracle.dimension())?;
        check::vector("the decision", &self.vertex, self.oracle.dimension())
    }
}
bco_core::validate_on_load!(RandomVertex<O>);
