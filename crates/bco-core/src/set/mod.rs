//! Convex decision sets.
//!
//! A set owns the scratch space that its operations need, which is why they take `&mut self`; those
//! used in a round never allocate. Points must be finite and have [`dimension`](LinearOracle::dimension) entries.

mod any;
mod ball;
mod box_set;
mod dag_paths;
mod interval;
mod l1_ball;
mod norm_projection;
mod polytope;
mod simplex;
mod threshold;
mod trace_norm_ball;
mod traits;

pub use any::AnySet;
pub use ball::Ball;
pub use box_set::BoxSet;
pub use dag_paths::DagPaths;
pub use l1_ball::L1Ball;
pub use norm_projection::NormScratch;
pub use polytope::Polytope;
pub use simplex::Simplex;
pub use trace_norm_ball::TraceNormBall;
pub use traits::{ConvexSet, LinearOracle};
