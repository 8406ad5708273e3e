#![doc = include_str!("../README.md")]

mod batching;
mod block_length;
mod doubling;
mod holding;
mod minkowski;
mod random_switching;
mod truncation;

pub use batching::{Batches, Batching, BatchingRecipe};
pub use block_length::batch_size;
pub use doubling::{Doubling, DoublingRecipe};
pub use holding::{Block, BlockPlan, Holding};
pub use minkowski::{Minkowski, MinkowskiRecipe};
pub use random_switching::{CoinFlips, RandomSwitching, RandomSwitchingRecipe, Timing};
pub use truncation::TruncationRecipe;
