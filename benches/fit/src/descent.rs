//! Simultaneous perturbation stochastic approximation on the logarithms of the constants.

use std::iter::zip;

use anyhow::{Context, Result};
use bco_core::{Stream, child_seed, vector};
use bco_fit::{FAMILIES, Family};
use bco_tuner::search::Constants;
use rayon::prelude::*;
use serde_json::{Map, Value};

/// Each logarithm is moved by this much, both ways, on one system.
const PERTURBATION: f64 = 0.25;
const STEP_SIZE: f64 = 0.3;
/// One chaotic run must not decide a step.
const MOST_DIFFERENCE: f64 = 1.5;

/// The constants by name.
struct Names(Vec<String>);

impl Names {
    fn fields(&self, logarithms: &[f64]) -> Map<String, Value> {
        zip(&self.0, logarithms).map(|(name, log)| (name.clone(), log.exp().into())).collect()
    }

    fn constants(&self, logarithms: &[f64]) -> Result<Constants> {
        Ok(serde_json::from_value(self.fields(logarithms).into())?)
    }
}

pub fn run(steps: u64, seed: u64) -> Result<()> {
    let present = serde_json::to_value(Constants::default())?;
    let fields = present.as_object().context("the constants are a struct")?.iter();
    let (names, mut logarithms): (Vec<_>, Vec<_>) =
        fields.filter_map(|(name, value)| Some((name.clone(), value.as_f64()?.ln()))).unzip();
    let (names, mut average) = (Names(names), logarithms.clone());
    let batch: Vec<&Family> =
        FAMILIES.iter().flat_map(|family| std::iter::repeat_n(family, 2)).collect();
    for step in 0..steps {
        let sample = |(index, family): (usize, &&Family)| {
            slope(&names, &logarithms, family, child_seed(child_seed(seed, step), index as u64))
        };
        let slopes =
            batch.par_iter().with_max_len(1).enumerate().map(sample).collect::<Result<Vec<_>>>()?;
        slopes.iter().for_each(|slope| {
            vector::add_scaled(&mut logarithms, -STEP_SIZE / batch.len() as f64, slope)
        });
        // An average that leans towards the later steps.
        vector::update(&mut average, &logarithms, |mean, last| {
            mean + (last - mean) * 3.0 / (step as f64 + 3.0)
        });
        if (step + 1) % 10 == 0 || step + 1 == steps {
            println!("after {} steps", step + 1);
            zip(&names.0, &average)
                .for_each(|(name, log)| println!("    {name}: {:.3},", log.exp()));
        }
    }
    Ok(())
}

/// An estimate of the cost's gradient, from one system.
fn slope(names: &Names, logarithms: &[f64], family: &Family, seed: u64) -> Result<Vec<f64>> {
    let mut stream = Stream::new(seed);
    let mut signs: Vec<f64> = logarithms.iter().map(|_| stream.gaussian().signum()).collect();
    let cost = |size: f64| -> Result<f64> {
        let moved: Vec<f64> =
            zip(logarithms, &signs).map(|(log, sign)| log + size * sign).collect();
        Ok(family.cost(names.constants(&moved)?, seed)?)
    };
    let difference =
        (cost(PERTURBATION)? - cost(-PERTURBATION)?).clamp(-MOST_DIFFERENCE, MOST_DIFFERENCE);
    vector::scale(&mut signs, difference / (2.0 * PERTURBATION));
    Ok(signs)
}
