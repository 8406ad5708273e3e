//! Learners that aim for √T regret on general convex losses, kinks included.

mod atoms;
mod gaussian_recipe;
mod gaussian_search;
mod grid;
mod grid_kernel;
mod line_kernel;

pub use gaussian_recipe::{
    GaussianMethod, GaussianRecipe, OnlineNewton, OnlineNewtonRecipe, SecondOrder,
    SecondOrderRecipe,
};
pub use gaussian_search::GaussianSearch;
pub use grid_kernel::{GridKernel, GridKernelRecipe};
pub use line_kernel::{LineKernel, LineKernelRecipe};
