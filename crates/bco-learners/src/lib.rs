#![doc = include_str!("../README.md")]

mod adaptive_step;
mod affine_newton;
mod arms;
mod bandit_newton;
mod basis;
mod constant;
mod convex;
mod distribution;
mod fkm;
mod frank_wolfe;
mod gradu;
mod hazan_kale;
mod hedge;
mod kumar;
mod linear;
mod ogd;
mod predictors;
mod probing;
mod scaling;
mod step;
mod uniform;

pub use affine_newton::{AffineNewton, AffineNewtonRecipe};
pub use arms::{
    ArmRecipe, BlumMansour, BlumMansourRecipe, Exp3, Exp3Form, Exp3Recipe, Exp3S, Exp3SRecipe,
    Sharing, TsallisEstimator, TsallisInf, TsallisInfRecipe, TsallisSwitch, TsallisSwitchRecipe,
    Ucb, UcbRecipe,
};
pub use bandit_newton::{BanditNewton, BanditNewtonRecipe};
pub use constant::{Constant, ConstantRecipe};
pub use convex::{
    GaussianMethod, GaussianRecipe, GaussianSearch, GridKernel, GridKernelRecipe, LineKernel,
    LineKernelRecipe, OnlineNewton, OnlineNewtonRecipe, SecondOrder, SecondOrderRecipe,
};
pub use fkm::{Fkm, FkmRecipe};
pub use frank_wolfe::{FrankWolfe, FrankWolfeRecipe};
pub use gradu::{Gradu, GraduRecipe};
pub use hazan_kale::{HazanKale, HazanKaleRecipe};
pub use hedge::{Hedge, HedgeRecipe};
pub use kumar::{Kumar, KumarRecipe};
pub use linear::{
    LazySpanner, McMahanBlum, McMahanBlumRecipe, Scrible, ScribleRecipe, Spanner, SpannerSource,
};
pub use ogd::{Ogd, OgdRecipe};
pub use predictors::{
    BanditPredictor, BanditPredictorRecipe, InterceptSearch, InterceptSearchRecipe, LinearModels,
    NewtonPredictor, NewtonPredictorRecipe,
};
pub use step::Schedule;
pub use uniform::{
    RandomArm, RandomPoint, RandomSubset, RandomVertex, Sampler, Uniform, UniformRecipe,
};

/// What it takes to build, play or write a learner, so that this crate is the only one to depend on.
pub mod prelude {
    pub use bco_core::set::{self, Ball, BoxSet, L1Ball, Simplex};
    pub use bco_core::{
        ArmLearner, Arms, Baseline, ConvexProblem, ConvexSet, Derived, Domain, Error, Features,
        Gradient, GradientLearner, Learner, LinearOracle, LossRange, Recipe, RegretBound, Result,
        Stream, Subsets, Turn, check, child_seed, vector,
    };
    pub use bco_memory::Memory;
}
