use bco_core::set::{AnySet, DagPaths};
use bco_core::{Arms, Domain, Error, LinearOracle, Result, Subsets};
use bco_game::regret::Decisions;

use super::{Registry, Shelf};

/// A kind of decision set: [`Vectors`], [`Arms`] or [`Subsets`].
pub trait Space: Clone + Send + Sync + 'static {
    /// What a learner plays in it.
    type Decision: ?Sized + ToOwned<Owned: Send + Sync> + PartialEq + 'static;

    /// Its decisions in words.
    const WORDS: &'static str;

    /// The number of coordinates, arms or elements.
    fn size(&self) -> usize;

    /// The workspace that each copy of the set holds, in vectors of that size.
    fn workspace(&self) -> usize {
        0
    }

    /// The set as a comparator chooses from it.
    fn decisions(&self) -> Result<Decisions<Self::Decision>>;

    /// Whether `decision` lies outside it. Only a vector can: any other such decision stops the game.
    fn excludes(&mut self, _decision: &Self::Decision) -> bool {
        false
    }

    /// Appends `decision` as numbers.
    fn write(decision: &Self::Decision, out: &mut Vec<f64>);

    #[doc(hidden)]
    fn shelf(registry: &Registry) -> &Shelf<Self>;

    #[doc(hidden)]
    fn shelf_mut(registry: &mut Registry) -> &mut Shelf<Self>;
}

/// A set of vectors.
#[derive(Debug, Clone)]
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

macro_rules! shelved_in {
    ($field:ident) => {
        const WORDS: &'static str = stringify!($field);

        fn shelf(registry: &Registry) -> &Shelf<Self> {
            &registry.$field
        }

        fn shelf_mut(registry: &mut Registry) -> &mut Shelf<Self> {
            &mut registry.$field
        }
    };
}

impl Space for Vectors {
    type Decision = [f64];
    shelved_in!(vectors);

    fn size(&self) -> usize {
        self.dimension()
    }

    fn workspace(&self) -> usize {
        if matches!(self, Self::Convex(AnySet::TraceNormBall(_))) { 12 } else { 0 }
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
}

impl Space for Arms {
    type Decision = usize;
    shelved_in!(arms);

    fn size(&self) -> usize {
        self.0
    }

    fn decisions(&self) -> Result<Decisions<usize>> {
        Decisions::arms(*self)
    }

    fn write(&arm: &usize, out: &mut Vec<f64>) {
        out.push(arm as f64);
    }
}

impl Space for Subsets {
    type Decision = [bool];
    shelved_in!(subsets);

    fn size(&self) -> usize {
        self.0
    }

    fn decisions(&self) -> Result<Decisions<[bool]>> {
        Decisions::subsets(*self)
    }

    fn write(members: &[bool], out: &mut Vec<f64>) {
        out.extend(members.iter().map(|&member| f64::from(member)));
    }
}
