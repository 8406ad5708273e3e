//! Learners for losses that are linear, or affine, in the decision.

mod mcmahan_blum;
mod scrible;
mod spanner;

pub use mcmahan_blum::{McMahanBlum, McMahanBlumRecipe};
pub use scrible::{Scrible, ScribleRecipe};
pub use spanner::{LazySpanner, Spanner, SpannerSource};
