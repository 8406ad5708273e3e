use bco_core::{Features, Result, check};
use serde::{Deserialize, Serialize};

use super::dither::{CURVATURE, Reading};
use super::kalman::{DiagonalFilter, Measurement};
use super::recent_mean::RecentMean;

/// The prior share of the losses' variance that the features explain.
const EXPLAINED_VARIANCE: f64 = 0.2;

/// A forecast stops growing here, in standard deviations. It moves the score, which moves the loss,
/// which moves the forecast, and that loop must not run away.
const FORECAST_LIMIT: f64 = 0.7;

/// The most by which one cycle changes the tilt.
const TILT_STEP_LIMIT: f64 = 0.25;

/// A forecast of how costly a row is, and the tilt: how far to move a costly row's score.
///
/// The forecast needs no probes, so it is learned fast. Costly rows often err on the same side, such
/// as the rows that get clicks when clicks are rare. Probes then have only the tilt to find, sign
/// included, and where the forecast tells nothing the tilt stays near zero.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Difficulty {
    forecasts: DiagonalFilter,
    sums: Sums,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Sums {
    usual_forecast: RecentMean,
    tilt: f64,
    /// The tilt's precision over the prior's, and what this cycle says of its slope.
    precision: f64,
    response: f64,
}

impl Difficulty {
    pub fn new(dimension: usize) -> Self {
        Self {
            forecasts: DiagonalFilter::new(dimension, EXPLAINED_VARIANCE),
            sums: Sums::default(),
        }
    }

    pub fn reset(&mut self) {
        self.forecasts.reset();
        self.sums = Sums::default();
    }

    /// How many standard deviations above the usual level `row`'s loss should be.
    #[inline]
    pub fn forecast(&self, row: &Features) -> f64 {
        self.forecasts.predict(row) - self.sums.usual_forecast.value
    }

    /// What the tilted forecast adds to a feature's weight.
    #[inline]
    pub fn weight(&self, coordinate: u32) -> f64 {
        self.sums.tilt * self.forecasts.mean(coordinate)
    }

    /// What it adds to the intercept, so that a row of the usual difficulty is not moved.
    #[inline]
    pub fn intercept(&self) -> f64 {
        -self.sums.tilt * self.sums.usual_forecast.value
    }

    /// Learns from the `reading` of a row that had this `forecast`.
    #[inline]
    pub fn update(&mut self, row: &Features, forecast: f64, reading: Reading) {
        let Sums { usual_forecast, tilt, precision, response } = &mut self.sums;
        usual_forecast.push(usual_forecast.value + forecast);
        let leverage = reading.filtered * forecast;
        *response += leverage * reading.residual;
        *precision += leverage * leverage;
        if reading.ends_cycle {
            let step = std::mem::take(response) / (CURVATURE * (1.0 + *precision));
            *tilt -= step.clamp(-TILT_STEP_LIMIT, TILT_STEP_LIMIT);
        }

        if forecast.abs() <= FORECAST_LIMIT || forecast * reading.residual < 0.0 {
            let measurement = Measurement { gain: 1.0, innovation: reading.residual };
            self.forecasts.update(row.iter().copied(), measurement, 0.0, |_| f64::MAX);
        }
    }

    pub fn check(&self, dimension: usize) -> Result<()> {
        let Sums { usual_forecast, tilt, precision, response } = self.sums;
        let sums = [usual_forecast.value, tilt, precision.sqrt(), response];
        check::vector("the tilt's sums", &sums, sums.len())?;
        self.forecasts.check(dimension)
    }
}
