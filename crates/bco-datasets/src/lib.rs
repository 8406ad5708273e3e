#![doc = include_str!("../README.md")]

mod catalog;
mod cell;
mod clicks;
mod convert;
mod draft;
mod error;
mod features;
#[cfg(feature = "fetch")]
mod fetch;
mod input;
mod locate;
mod order;
mod ratings;
mod schema;
mod sink;
pub mod synthetic;
mod table;
mod text;
mod vectorised;
mod workers;
mod writer;

pub use catalog::Dataset;
pub use clicks::{Click, Clicks};
pub use convert::{Progress, Summary, convert};
pub use draft::Draft;
pub use error::{Error, Place, Result};
pub use features::{FeatureMap, Features};
#[cfg(feature = "fetch")]
pub use fetch::{Download, Expected, Fetched, Stage};
pub use order::Order;
pub use ratings::{Rating, Ratings};
pub use schema::Kind;
