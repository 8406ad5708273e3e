//! The nearest point of a box that keeps linear relations, as if every knob were continuous.
//!
//! It is Newton's method on the dual, which has one multiplier for each relation. The box is kept by
//! clamping, so the dual is piecewise quadratic, and each line search is exact.

use std::iter::zip;

/// A relation holds if it is broken by less than this share of the size of its terms.
const TOLERANCE: f64 = 1e-14;

/// An inequality is kept by this share where there is room, so that no rounding breaks it.
const MARGIN: f64 = 1e-12;

/// Added to the Hessian's diagonal, as a share of it, since relations may repeat each other.
const RIDGE: f64 = 1e-11;

#[derive(Debug, Clone)]
pub(super) struct Row {
    pub coefficients: Vec<f64>,
    pub bound: f64,
    pub is_equality: bool,
    /// The size that the terms are taken to have when all are near zero.
    pub least_size: f64,
}

impl Row {
    /// By how much the sum exceeds the bound, and the size of the terms.
    fn excess(&self, point: &[f64]) -> (f64, f64) {
        let terms = zip(&self.coefficients, point).map(|(coefficient, value)| coefficient * value);
        let (sum, size) =
            terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        (sum - self.bound, size + self.bound.abs() + self.least_size)
    }
}

/// What is known of one relation during a solve.
#[derive(Debug, Clone, Default)]
struct Dual {
    multiplier: f64,
    excess: f64,
    tolerance: f64,
}

/// The problem's data, and room to solve it without allocating.
#[derive(Debug, Clone)]
pub(super) struct Polytope {
    rows: Vec<Row>,
    pub target: Vec<f64>,
    /// A coordinate's squared distance from the target is divided by its weight.
    pub weights: Vec<f64>,
    pub bounds: Vec<(f64, f64)>,
    pub point: Vec<f64>,
    unclamped: Vec<f64>,
    /// The coefficients of the active rows, summed with the weights `direction`.
    combined: Vec<f64>,
    duals: Vec<Dual>,
    active: Vec<usize>,
    direction: Vec<f64>,
    hessian: Vec<f64>,
    /// Steps at which a coordinate enters or leaves the box, with the change of curvature there.
    kinks: Vec<(f64, f64)>,
}

impl Polytope {
    pub fn new(rows: Vec<Row>, dimension: usize) -> Self {
        let (count, zeros) = (rows.len(), || vec![0.0; dimension]);
        Self {
            rows,
            target: zeros(),
            weights: zeros(),
            bounds: vec![(0.0, 0.0); dimension],
            point: zeros(),
            unclamped: zeros(),
            combined: zeros(),
            duals: vec![Dual::default(); count],
            active: vec![0; count],
            direction: vec![0.0; count],
            hessian: vec![0.0; count * count],
            kinks: vec![(0.0, 0.0); 2 * dimension],
        }
    }

    /// Whether `point` keeps the equalities to within rounding, and the inequalities exactly.
    pub fn holds_exactly(&self) -> bool {
        self.holds(0.0)
    }

    /// Whether `point` keeps every relation to within rounding.
    pub fn holds_nearly(&self) -> bool {
        self.holds(TOLERANCE)
    }

    fn holds(&self, inequality_tolerance: f64) -> bool {
        self.rows.iter().all(|row| match row.excess(&self.point) {
            (excess, size) if row.is_equality => excess.abs() <= TOLERANCE * size,
            (excess, size) => excess <= inequality_tolerance * size,
        })
    }

    /// Sets `point` to the solution, and returns whether there is one.
    pub fn solve(&mut self) -> bool {
        self.solve_with(MARGIN)
            || (self.rows.iter().any(|row| !row.is_equality) && self.solve_with(0.0))
    }

    fn solve_with(&mut self, margin: f64) -> bool {
        self.unclamped.copy_from_slice(&self.target);
        self.duals.fill(Dual::default());
        for _ in 0..50 + 10 * self.rows.len() {
            if self.evaluate(margin) {
                return true;
            }
            self.choose_direction();
            if !self.take_step() {
                return false;
            }
        }
        self.holds_nearly()
    }

    /// Finds the point of the present multipliers, and returns whether it is the solution.
    fn evaluate(&mut self, margin: f64) -> bool {
        for (value, (free, &(low, high))) in
            zip(&mut self.point, zip(&self.unclamped, &self.bounds))
        {
            *value = free.max(low).min(high);
        }
        self.active.clear();
        let mut is_solved = true;
        for (index, (row, dual)) in zip(&self.rows, &mut self.duals).enumerate() {
            let (excess, size) = row.excess(&self.point);
            dual.excess = if row.is_equality { excess } else { excess + margin * size };
            dual.tolerance = TOLERANCE * size;
            if row.is_equality || dual.multiplier > 0.0 || dual.excess > dual.tolerance {
                self.active.push(index);
                is_solved &= dual.excess.abs() <= dual.tolerance;
            }
        }
        is_solved
    }

    /// Newton's direction, without the inequalities whose multipliers it would make negative.
    fn choose_direction(&mut self) {
        loop {
            let count = self.active.len();
            for i in 0..count {
                for j in 0..=i {
                    let entry = self.curvature(self.active[i], self.active[j]);
                    (self.hessian[i * count + j], self.hessian[j * count + i]) = (entry, entry);
                }
                self.direction[i] = self.duals[self.active[i]].excess;
            }
            solve_positive_definite(&mut self.hessian, &mut self.direction[..count]);
            let is_blocked = |(&index, &change): (&usize, &f64)| {
                !self.rows[index].is_equality && self.duals[index].multiplier == 0.0 && change < 0.0
            };
            match zip(&self.active, &self.direction).position(is_blocked) {
                Some(place) => self.active.remove(place),
                None => return,
            };
        }
    }

    fn curvature(&self, first: usize, second: usize) -> f64 {
        let (mut inside, mut all) = (0.0, 0.0);
        let pairs = zip(&self.rows[first].coefficients, &self.rows[second].coefficients);
        for (at, (a, b)) in pairs.enumerate() {
            let (term, (low, high)) = (a * b * self.weights[at], self.bounds[at]);
            all += term;
            if low < high && (low..=high).contains(&self.unclamped[at]) {
                inside += term;
            }
        }
        if first == second {
            inside + RIDGE * if inside > 0.0 { inside } else { all }
        } else {
            inside
        }
    }

    /// Goes to the dual's highest point in the direction. If there is none, nor is there a solution.
    fn take_step(&mut self) -> bool {
        self.combined.fill(0.0);
        let (mut slope, mut noise, mut longest) = (0.0, 0.0, f64::INFINITY);
        for (&index, &change) in zip(&self.active, &self.direction) {
            let (row, dual) = (&self.rows[index], &self.duals[index]);
            zip(&mut self.combined, &row.coefficients).for_each(|(sum, a)| *sum += change * a);
            slope += change * dual.excess;
            noise += change.abs() * dual.tolerance;
            if !row.is_equality && change < 0.0 {
                longest = longest.min(dual.multiplier / -change);
            }
        }
        let (step, slope_left) = self.line_search(slope);
        let step = if slope_left > noise { longest } else { step.min(longest) };
        if !step.is_finite() {
            return false;
        }
        for (&index, &change) in zip(&self.active, &self.direction) {
            let multiplier = &mut self.duals[index].multiplier;
            let reaches_zero = change < 0.0 && *multiplier / -change == step;
            *multiplier = if reaches_zero { 0.0 } else { *multiplier + step * change };
        }
        for (free, (weight, sum)) in zip(&mut self.unclamped, zip(&self.weights, &self.combined)) {
            *free -= step * weight * sum;
        }
        true
    }

    /// The step at which the dual's slope falls to zero or stops falling, and the slope there.
    fn line_search(&mut self, mut slope: f64) -> (f64, f64) {
        self.kinks.clear();
        for (at, &(low, high)) in self.bounds.iter().enumerate() {
            let speed = self.weights[at] * self.combined[at];
            let [a, b] = [low, high].map(|bound| (self.unclamped[at] - bound) / speed);
            let (enters, leaves) = (a.min(b).max(0.0), a.max(b));
            if speed != 0.0 && leaves > enters {
                let curvature = speed * self.combined[at];
                self.kinks.extend([(enters, curvature), (leaves, -curvature)]);
            }
        }
        self.kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut step, mut curvature, mut inside) = (0.0, 0.0, 0);
        for &(kink, change) in &self.kinks {
            let fall = curvature * (kink - step);
            if curvature > 0.0 && fall >= slope {
                return (step + slope / curvature, 0.0);
            }
            inside += if change > 0.0 { 1 } else { -1 };
            (step, slope) = (kink, slope - fall);
            curvature = if inside == 0 { 0.0 } else { curvature + change };
        }
        (step, slope)
    }
}

/// Gaussian elimination in place, which needs no pivoting on such a matrix.
fn solve_positive_definite(matrix: &mut [f64], right: &mut [f64]) {
    let size = right.len();
    for pivot in 0..size {
        for row in pivot + 1..size {
            let factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
            for column in pivot..size {
                matrix[row * size + column] -= factor * matrix[pivot * size + column];
            }
            right[row] -= factor * right[pivot];
        }
    }
    for row in (0..size).rev() {
        let known: f64 = (row + 1..size).map(|at| matrix[row * size + at] * right[at]).sum();
        right[row] = (right[row] - known) / matrix[row * size + row];
    }
}
