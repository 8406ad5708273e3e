//! Learners whose decision is a sparse linear model, with its intercept at coordinate 0.

mod bandit_predictor;
mod difficulty;
mod dither;
mod intercept_search;
mod kalman;
mod newton_predictor;
mod recent_mean;
mod row;
mod weights;

pub use bandit_predictor::{BanditPredictor, BanditPredictorRecipe};
pub use intercept_search::{InterceptSearch, InterceptSearchRecipe};
pub use newton_predictor::{NewtonPredictor, NewtonPredictorRecipe};
pub use weights::LinearModels;

/// The coordinate whose feature is always 1.
const INTERCEPT: usize = 0;
