//! The process against the textbook formulas, computed densely and with the kernel written out anew.

use std::f64::consts::TAU;
use std::iter::zip;

use bco_core::Stream;
use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, Mat, Side};

use super::hyperparameters::Name::*;
use super::*;
use crate::search::summary::Summary;
use crate::strategy::Axis;

const ROWS: usize = 37;
const CONTEXT: &[f64] = &[60.0];
const SITUATION: Situation<'_> = Situation { time: 40.0, replica: 1, context: CONTEXT };

/// Two numbers with a choice between them, a load, memory filters and two replicas.
fn evidence(rows: usize) -> Evidence {
    let knobs = vec![Axis::Number, Axis::Choice { options: 3 }, Axis::Number];
    let layout = Layout {
        knobs,
        context: vec![Axis::Number],
        filters: 3,
        discounts: [0.2, 0.6, 0.9],
        metrics: 0,
    };
    let (mut evidence, mut stream) = (Evidence::new(layout), Stream::new(3));
    for row in 0..rows {
        let mut values: Vec<f64> = (0..13).map(|_| 0.3 * stream.gaussian()).collect();
        (values[1], values[12]) = (stream.index(3) as f64, 50.0 + 20.0 * stream.uniform());
        let loss = Mean {
            value: (values[0] - 0.3).powi(2) + 0.1 * values[1] + 0.05 * stream.gaussian(),
            count: 1.0 + (row % 3) as f64,
        };
        let time = Mean::of((row / 2) as f64);
        evidence.push(Summary { replica: row % 2, time, loss, ..Summary::default() }, &values);
    }
    evidence
}

/// A process with every term on.
fn process(evidence: &Evidence) -> Process {
    let mut process = Process::new(evidence, None, Constants::default(), true, None);
    process.coarseness[2] = 0.4;
    process.fit(evidence, &[0.2, 1.0, -0.1]);
    let sizes = [
        (Season, 0.3),
        (Cycle, 0.2),
        (SlopeDrift, 0.8),
        (SeasonLength, 6.0),
        (ReplicaLevel, 0.2),
        (LagSlope, 0.4),
    ];
    sizes.into_iter().for_each(|(name, size): (_, f64)| process.hyper[name] = size.ln());
    [(Disturbance, 0.0), (Frequency, 0.2), (FastWeight, 0.05), (SlowWeight, -0.2)]
        .into_iter()
        .for_each(|(name, value)| process.hyper[name] = value);
    process.frame.relevance = vec![0.2, -0.3, 0.0, 0.1];
    process.condition_afresh(evidence);
    process.posterior.solve_weights();
    process
}

/// The scaled numeric knobs.
fn scaled(process: &Process, site: Site<'_>) -> [f64; 2] {
    let frame = &process.frame;
    [0, 2].map(|knob| {
        let lag = |(filter, weight): (usize, f64)| {
            weight * site.lags.get(3 * filter + knob).unwrap_or(&0.0)
        };
        let felt = site.point[knob]
            + process.filter_weights().into_iter().enumerate().map(lag).sum::<f64>();
        (felt - frame.centre[knob]) * frame.relevance[knob].exp() / frame.units[knob]
    })
}

fn prior_mean(process: &Process, site: Site<'_>) -> f64 {
    let (terms, [a, b], centre) =
        (process.posterior.kernel.terms, scaled(process, site), &process.frame.centre);
    terms.curvature * (a * a + 0.6 * b * b)
        + 2.0 * terms.inward_pull * (a * centre[0] + b * centre[2])
}

fn covariance(process: &Process, sites: [Site<'_>; 2]) -> f64 {
    let (terms, frame) = (process.posterior.kernel.terms, &process.frame);
    let matern = |distance: f64| (1.0 + distance + distance * distance / 3.0) * (-distance).exp();
    let dot = |a: &[f64], b: &[f64]| zip(a, b).map(|(a, b)| a * b).sum::<f64>();
    let [x, y] = sites.map(|site| scaled(process, site));
    let loads = sites.map(|site| (site.context[0] - frame.centre[3]) / frame.units[3]);
    // An option is a corner of a simplex.
    let [r, s] = [0, 1].map(|side| {
        let mut rest = [0.0, 0.0, 0.0, loads[side] * frame.relevance[3].exp()];
        rest[sites[side].point[1] as usize] = 0.5 * frame.relevance[1].exp();
        rest
    });
    let inner = dot(&x, &y) + dot(&r, &s);
    let squared: f64 =
        zip(x.iter().chain(&r), y.iter().chain(&s)).map(|(a, b)| (a - b).powi(2)).sum();
    let shape = inner
        + terms.common_slope * (x[0] + x[1]) * (y[0] + y[1])
        + terms.bowl * dot(&x, &x) * dot(&y, &y)
        + terms.separable * ((x[0] * y[0]).powi(2) + (x[1] * y[1]).powi(2))
        + terms.interaction * inner * inner
        + terms.coupling * dot(&x, &y) * dot(&r, &s)
        + terms.matern * matern(terms.rate * squared.sqrt());
    let [t, u] = sites.map(|site| site.time.value);
    let wave = |harmonic: f64| {
        (0.2 * harmonic.powf(-process.hyper.size(CycleSmoothness))).powi(2)
            * (TAU * 0.2 * harmonic * (t - u)).cos()
    };
    let lags = sites.map(|site| {
        [0, 1, 2].map(|knob| {
            site.lags.get(3 + knob).unwrap_or(&0.0) * frame.relevance[knob].exp()
                / frame.units[knob]
        })
    });
    // The rows span 19 rounds.
    shape
        + terms.constant
        + (0.09 + (0.8_f64 * 6.0 / 19.0).powi(2) * dot(&x, &y))
            * matern(5f64.sqrt() / 6.0 * (t - u).abs())
        + (wave(1.0) + wave(2.0)) * sites[0].time.count * sites[1].time.count
        + 0.04 * f64::from(sites[0].replica == sites[1].replica)
        + 0.16 * dot(&lags[0], &lags[1])
}

fn lasting(point: &[f64]) -> Site<'_> {
    Site { point, lags: &[], context: CONTEXT, replica: 1, time: Mean { value: 40.0, count: 0.0 } }
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-5 * (1.0 + expected.abs()), "{found} is not {expected}");
}

#[test]
fn predictions_and_the_likelihood_are_those_of_the_dense_formulas() {
    let evidence = evidence(ROWS);
    let mut process = process(&evidence);
    let (site, terms, scale) = (
        |row: usize| Site::from(evidence.row(row)),
        process.posterior.kernel.terms,
        process.scale(),
    );
    let noise = |row: usize, column| {
        f64::from(row == column) * terms.noise / evidence.summaries[row].loss.count
    };
    let matrix = Mat::from_fn(ROWS, ROWS, |row, column| {
        covariance(&process, [site(row), site(column)]) + noise(row, column)
    });
    let factor = matrix.llt(Side::Lower).unwrap();
    let inverse = factor.inverse();
    let residuals = |scale: f64| {
        Col::from_fn(ROWS, |row| {
            process.warp.apply(evidence.summaries[row].loss.value) / scale
                - prior_mean(&process, site(row))
        })
    };

    let half_log_determinant: f64 = (0..ROWS).map(|row| factor.L()[(row, row)].ln()).sum();
    let misfit = |scale: f64| {
        let residuals = residuals(scale);
        0.5 * (residuals.transpose() * &inverse * &residuals)
            + (ROWS - 1) as f64 * scale.ln()
            + half_log_determinant
            - 0.5 * terms.constant.ln()
    };
    assert_near(process.posterior.misfit(), misfit(scale));
    assert!(misfit(scale) < misfit(1.01 * scale).min(misfit(0.99 * scale)));

    let points = [[0.1, 0.0, 0.2], [-0.4, 2.0, 0.3], [0.15, 0.0, 0.2]];
    let across = points
        .map(|point| Col::from_fn(ROWS, |row| covariance(&process, [site(row), lasting(&point)])));
    let means = [0, 1, 2].map(|at| {
        scale
            * (prior_mean(&process, lasting(&points[at]))
                + across[at].transpose() * &inverse * residuals(scale))
    });
    let between = |a: usize, b: usize| {
        scale
            * scale
            * (covariance(&process, [lasting(&points[a]), lasting(&points[b])])
                - across[a].transpose() * &inverse * &across[b])
    };
    let expected = [1, 2].map(|at| {
        (
            between(at, at),
            between(at, at) - 2.0 * between(at, 0) + between(0, 0),
            between(at, at) - between(at, 0),
        )
    });
    let found = process.predict(&evidence.layout, &SITUATION, points.as_flattened(), true);
    zip(found.mean, means).for_each(|(found, expected)| assert_near(found, expected));
    for (at, (own, apart, shared)) in zip(1.., expected) {
        assert_near(found.deviation[at], own.sqrt());
        assert_near(found.difference_deviation[at], apart.sqrt());
        assert_near(found.alignment[at], shared / (own * apart).sqrt());
    }
}

#[test]
fn the_gradient_is_that_of_the_mean() {
    let evidence = evidence(ROWS);
    let (mut process, point, mut gradient) = (process(&evidence), [0.1, 2.0, -0.3], [0.0; 3]);
    process.gradient(&evidence.layout, &SITUATION, &point, &mut gradient);
    for knob in [0, 2] {
        let mut pair = [point; 2];
        (pair[0][knob], pair[1][knob]) = (point[knob] - 1e-4, point[knob] + 1e-4);
        let means = process.predict(&evidence.layout, &SITUATION, pair.as_flattened(), false).mean;
        assert_near(process.scale() * gradient[knob], (means[1] - means[0]) / 2e-4);
    }
    assert_eq!(gradient[1], 0.0);
}

#[test]
fn rows_taken_in_one_by_one_give_the_same_bits_as_all_at_once() {
    let mut process = process(&evidence(14));
    let mut at_once = process.clone();
    (15..=ROWS).for_each(|rows| assert!(process.take_in(&evidence(rows)).is_some()));
    at_once.take_in(&evidence(ROWS));
    assert_eq!(*process.posterior.weights, *at_once.posterior.weights);
}

#[test]
fn an_awaited_row_narrows_the_variance_and_leaves_the_mean() {
    let (evidence, point) = (evidence(ROWS), [0.9, 0.0, -0.8]);
    let mut process = process(&evidence);
    let predict =
        |process: &mut Process| process.predict(&evidence.layout, &SITUATION, &point, true);
    let before = predict(&mut process);
    let (summary, values) = (
        Summary { replica: 1, time: Mean::of(40.0), ..Summary::default() },
        [&point[..], &[0.0; 9], CONTEXT].concat(),
    );
    process.await_row(Row { summary: &summary, values: &values, layout: &evidence.layout });
    let after = predict(&mut process);
    assert!(after.mean[0] == before.mean[0] && after.deviation[0] < 0.5 * before.deviation[0]);
    process.forget_awaited();
    assert_eq!(predict(&mut process).deviation[0], before.deviation[0]);
}
