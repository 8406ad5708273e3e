use std::fmt;

use bco_core::set::{AnySet, DagPaths};
use bco_core::{Arms, ConvexSet, Domain, Error, LinearOracle, LossRange, Result, Stream, Subsets};
use bco_game::regret::Decisions;

use serde::{Deserialize, Serialize};

use crate::{Registry, SpaceComponents};

/// Which of the three types a [`Space`] is. It displays as the word for its decisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the type of that name")]
pub enum SpaceKind {
    Vectors,
    Arms,
    Subsets,
}

impl fmt::Display for SpaceKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Vectors => "vectors",
            Self::Arms => "arms",
            Self::Subsets => "subsets",
        })
    }
}

/// A kind of decision set: [`Vectors`], [`Arms`] or [`Subsets`].
pub trait Space: Clone + Send + Sync + 'static {
    /// What a learner plays in it.
    type Decision: ?Sized + ToOwned<Owned: Send + Sync> + PartialEq + 'static;

    /// Which it is.
    const KIND: SpaceKind;

    /// The number of coordinates, arms or elements.
    fn size(&self) -> usize;

    /// The numbers in a decision, as it is [written](Self::write).
    fn decision_length(&self) -> usize {
        self.size()
    }

    /// The bytes of a decision.
    fn decision_bytes(&self) -> usize {
        self.decision_length() * size_of::<f64>()
    }

    /// The workspace that each copy of the set holds, in vectors of that size.
    fn workspace(&self) -> usize {
        0
    }

    /// A Lipschitz constant to assume for `losses` when none is stated: their span over the inner radius, which
    /// bounds the slope of a convex loss at the centre. Only a convex set has one.
    fn typical_slope(&self, _losses: LossRange) -> Option<f64> {
        None
    }

    /// The set as a comparator chooses from it.
    fn decisions(&self) -> Result<Decisions<Self::Decision>>;

    /// Whether `decision` lies outside it. Only a vector can: any other such decision stops the game.
    fn excludes(&mut self, _decision: &Self::Decision) -> bool {
        false
    }

    /// Appends `decision` as numbers.
    fn write(decision: &Self::Decision, out: &mut Vec<f64>);

    /// A random decision.
    fn sample(&mut self, stream: &mut Stream) -> <Self::Decision as ToOwned>::Owned;

    /// The components of `registry` that are for it.
    fn components(registry: &Registry) -> &SpaceComponents<Self>;

    #[doc(hidden)]
    fn components_mut(registry: &mut Registry) -> &mut SpaceComponents<Self>;
}

/// A set of vectors.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Vectors {
    /// A convex set.
    Convex(AnySet),
    /// The paths through a graph, which only a linear oracle can search.
    Paths(DagPaths),
}

impl Vectors {
    /// The set, if it is convex.
    pub fn convex(&self) -> Result<&AnySet> {
        match self {
            Self::Convex(set) => Ok(set),
            Self::Paths(_) => {
                Err(Error::refused("this needs a convex set, which the paths of a graph are not"))
            }
        }
    }
}

impl LinearOracle for Vectors {
    fn dimension(&self) -> usize {
        match self {
            Self::Convex(set) => set.dimension(),
            Self::Paths(paths) => paths.dimension(),
        }
    }

    fn minimise_linear(&mut self, cost: &[f64], out: &mut [f64]) {
        match self {
            Self::Convex(set) => set.minimise_linear(cost, out),
            Self::Paths(paths) => paths.minimise_linear(cost, out),
        }
    }
}

impl Domain for Vectors {
    type Decision = [f64];

    fn contains(&mut self, point: &[f64]) -> bool {
        match self {
            Self::Convex(set) => set.contains(point),
            Self::Paths(paths) => paths.contains(point),
        }
    }
}

macro_rules! registered_as {
    ($kind:ident, $field:ident) => {
        const KIND: SpaceKind = SpaceKind::$kind;

        fn components(registry: &Registry) -> &SpaceComponents<Self> {
            &registry.$field
        }

        fn components_mut(registry: &mut Registry) -> &mut SpaceComponents<Self> {
            &mut registry.$field
        }
    };
}

impl Space for Vectors {
    type Decision = [f64];
    registered_as!(Vectors, vectors);

    fn size(&self) -> usize {
        self.dimension()
    }

    fn workspace(&self) -> usize {
        if matches!(self, Self::Convex(AnySet::TraceNormBall(_))) { 12 } else { 0 }
    }

    fn typical_slope(&self, losses: LossRange) -> Option<f64> {
        self.convex().ok().map(|set| losses.width() / set.inner_radius())
    }

    fn decisions(&self) -> Result<Decisions<[f64]>> {
        Ok(match self {
            Self::Convex(set) => Decisions::convex(set.clone()),
            Self::Paths(paths) => Decisions::oracle(paths.clone()),
        })
    }

    fn excludes(&mut self, point: &[f64]) -> bool {
        !self.contains(point)
    }

    fn write(decision: &[f64], out: &mut Vec<f64>) {
        out.extend_from_slice(decision);
    }

    fn sample(&mut self, stream: &mut Stream) -> Vec<f64> {
        let (mut point, mut cost) = (vec![0.0; self.size()], vec![0.0; self.size()]);
        match self {
            Self::Convex(set) => set.draw_point(stream, &mut point),
            Self::Paths(paths) => {
                stream.fill_gaussian(&mut cost);
                paths.minimise_linear(&cost, &mut point);
            }
        }
        point
    }
}

impl Space for Arms {
    type Decision = usize;
    registered_as!(Arms, arms);

    fn size(&self) -> usize {
        self.0
    }

    fn decisions(&self) -> Result<Decisions<usize>> {
        Decisions::arms(*self)
    }

    fn write(&arm: &usize, out: &mut Vec<f64>) {
        out.push(arm as f64);
    }

    fn decision_length(&self) -> usize {
        1
    }

    fn sample(&mut self, stream: &mut Stream) -> usize {
        stream.index(self.0)
    }
}

impl Space for Subsets {
    type Decision = [bool];
    registered_as!(Subsets, subsets);

    fn size(&self) -> usize {
        self.0
    }

    fn decisions(&self) -> Result<Decisions<[bool]>> {
        Decisions::subsets(*self)
    }

    fn write(members: &[bool], out: &mut Vec<f64>) {
        out.extend(members.iter().map(|&member| f64::from(member)));
    }

    fn decision_bytes(&self) -> usize {
        self.0
    }

    fn sample(&mut self, stream: &mut Stream) -> Vec<bool> {
        (0..self.0).map(|_| stream.uniform() < 0.5).collect()
    }
}
