#![doc = include_str!("../README.md")]

mod catalog;
mod cell;
mod clicks;
mod column;
mod convert;
mod draft;
mod error;
mod features;
#[cfg(feature = "fetch")]
mod fetch;
mod input;
mod locate;
mod numbers;
mod order;
mod ratings;
mod schema;
mod sink;
pub mod synthetic;
mod table;
mod text;
mod time_order;
mod vectorised;
mod workers;
mod writer;

pub use catalog::Dataset;
pub use clicks::{Click, Clicks};
pub use column::CELL_LIMIT;
pub use convert::{Progress, Summary, convert};
pub use draft::Draft;
pub use error::{Error, Place, Result};
pub use features::{FeatureMap, Features};
#[cfg(feature = "fetch")]
pub use fetch::{Download, Expected, Fetched, Stage};
pub use numbers::NumberTable;
pub use order::Order;
pub use ratings::{Rating, Ratings};
pub use schema::Kind;
