//! A Kalman filter of a linear model's weights, with a diagonal or a full covariance. Both take their gain from
//! one [`Measurement`], so they can share a row.

mod diagonal;
mod full;
mod measurement;

pub(super) use diagonal::DiagonalFilter;
pub(super) use full::FullFilter;
pub(super) use measurement::Measurement;
