//! Seeded stand-ins for the real data, with its shape and with structure to learn.
//!
//! They are written as Parquet, so an experiment reads them as it reads the real thing. One seed
//! gives one file, and fewer rows give the beginning of that file.

use std::collections::HashSet;
use std::path::Path;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::cell::Cell;
use crate::table::Table;
use crate::writer::Writer;
use crate::{Click, Kind, Result};

/// The rows of MovieLens 100K and of Criteo's Kaggle sample, and so of their stand-ins.
pub const ROWS: u64 = 100_000;

const USERS: usize = 943;
const ITEMS: usize = 1_682;

/// Writes the first `limit` of 100,000 ratings by 943 users of 1,682 items, in random order.
///
/// A rating is a global mean, an offset for each of user and item, a rank-4 interaction and noise,
/// rounded to 1 to 5 stars. A few users and items account for most ratings, and no pair occurs
/// twice.
///
/// # Errors
///
/// If `output` cannot be written.
pub fn write_ratings(output: impl AsRef<Path>, limit: Option<u64>, seed: u64) -> Result<()> {
    /// September 1997 to April 1998, when MovieLens 100K was collected.
    const PERIOD: std::ops::Range<i64> = 874_700_000..893_300_000;

    let random = &mut Random::seed_from_u64(seed);
    let users: Vec<_> = (0..USERS).map(|_| LatentTraits::draw(random, 0.42)).collect();
    let items: Vec<_> = (0..ITEMS).map(|_| LatentTraits::draw(random, 0.48)).collect();

    // The first pairs bring in every user and item, so that the matrix has its full size.
    let mut pairs: Vec<_> = (0..ITEMS).map(|item| (item % USERS, item)).collect();
    let mut seen: HashSet<_> = pairs.iter().copied().collect();
    while pairs.len() < ROWS as usize {
        let pair = (popular(random, USERS, 60.0), popular(random, ITEMS, 40.0));
        if seen.insert(pair) {
            pairs.push(pair);
        }
    }
    pairs.shuffle(random);

    let rows = pairs.into_iter().map(|(user, item)| {
        let stars = 3.58 + users[user].affinity(&items[item]) + 0.88 * normal(random);
        let rating = Cell::from_rating(stars.round().clamp(1.0, 5.0));
        [Cell(user as i64 + 1), Cell(item as i64 + 1), rating, Cell(random.random_range(PERIOD))]
    });
    write(Kind::Ratings, output.as_ref(), rows, limit.unwrap_or(ROWS))
}

/// Writes `rows` Criteo rows, of which about a quarter are clicks.
///
/// Integers are heavy-tailed counts, the second going below zero. Categorical columns have from 3
/// to about a million values, a few of them common. Both have missing values, and the label follows
/// a logistic model of both.
///
/// # Errors
///
/// If `output` cannot be written.
pub fn write_clicks(output: impl AsRef<Path>, rows: u64, seed: u64) -> Result<()> {
    let random = &mut Random::seed_from_u64(seed);
    let integers: [_; Click::INTEGERS] =
        std::array::from_fn(|column| IntegerColumn::draw(random, column));
    let categories: [_; Click::CATEGORIES] =
        std::array::from_fn(|column| CategoryColumn::draw(random, column));
    let draw_features = move |random: &mut Random| {
        let mut score = 0.0;
        let integers = integers.each_ref().map(|column| column.sample(random, &mut score));
        let categories = categories.each_ref().map(|column| column.sample(random, &mut score));
        (Click { clicked: false, integers, categories }, score)
    };
    // Centring the score keeps the click rate from depending on the seed.
    let mean_score = (0..1000).map(|_| draw_features(random).1).sum::<f64>() / 1000.0;
    let clicks = std::iter::repeat_with(|| {
        let (click, score) = draw_features(random);
        let log_odds = score - mean_score - 1.6;
        Click { clicked: random.random_bool(1.0 / (1.0 + (-log_odds).exp())), ..click }.cells()
    });
    write(Kind::Clicks, output.as_ref(), clicks, rows)
}

fn write(
    kind: Kind,
    output: &Path,
    rows: impl Iterator<Item: IntoIterator<Item = Cell>>,
    limit: u64,
) -> Result<()> {
    const TABLE_ROWS: usize = 4096;

    let mut writer = Writer::create(kind, output)?;
    let mut rows = rows.take(usize::try_from(limit).unwrap_or(usize::MAX)).peekable();
    while rows.peek().is_some() {
        let mut table = Table::with_capacity(kind, TABLE_ROWS);
        rows.by_ref().take(TABLE_ROWS).for_each(|row| table.push(row));
        writer.push(&table)?;
    }
    writer.finish()
}

fn normal(random: &mut Random) -> f64 {
    random.sample(StandardNormal)
}

/// An index below `count`, with probability about proportional to `1 / (index + flatness)`.
fn popular(random: &mut Random, count: usize, flatness: f64) -> usize {
    let index = flatness * ((1.0 + count as f64 / flatness).powf(random.random()) - 1.0);
    (index as usize).min(count - 1)
}

/// A user or an item.
struct LatentTraits {
    offset: f64,
    factors: [f64; 4],
}

impl LatentTraits {
    fn draw(random: &mut Random, offset_spread: f64) -> Self {
        Self {
            offset: offset_spread * normal(random),
            factors: std::array::from_fn(|_| 0.45 * normal(random)),
        }
    }

    fn affinity(&self, other: &Self) -> f64 {
        self.offset
            + other.offset
            + self.factors.iter().zip(other.factors).map(|(own, other)| own * other).sum::<f64>()
    }
}

struct IntegerColumn {
    missing_rate: f64,
    typical_logarithm: f64,
    least: i32,
    weight: f64,
}

impl IntegerColumn {
    fn draw(random: &mut Random, column: usize) -> Self {
        Self {
            missing_rate: [0.45, 0.0, 0.2, 0.05][column % 4],
            typical_logarithm: random.random_range(0.0..4.0),
            least: if column == 1 { -3 } else { 0 },
            weight: 0.35 * normal(random),
        }
    }

    /// Draws a value, and adds its effect to `score`.
    fn sample(&self, random: &mut Random, score: &mut f64) -> Option<i32> {
        if random.random_bool(self.missing_rate) {
            return None;
        }
        let deviation = normal(random);
        *score += self.weight * deviation;
        Some((self.typical_logarithm + 1.5 * deviation).exp() as i32 + self.least)
    }
}

struct CategoryColumn {
    missing_rate: f64,
    values: usize,
    seed: u64,
}

impl CategoryColumn {
    fn draw(random: &mut Random, column: usize) -> Self {
        let values = (3.0 * 1.66_f64.powi((column * 7 % Click::CATEGORIES) as i32)) as usize;
        Self { missing_rate: [0.0, 0.45, 0.0, 0.04][column % 4], values, seed: random.random() }
    }

    /// Draws a value, and adds its effect to `score`.
    fn sample(&self, random: &mut Random, score: &mut f64) -> Option<u32> {
        if random.random_bool(self.missing_rate) {
            return None;
        }
        // A stream for each value gives it a fixed hash and effect without a table of a million.
        let value =
            &mut Random::seed_from_u64(self.seed ^ popular(random, self.values, 0.5) as u64);
        *score += 0.22 * normal(value);
        Some(value.random())
    }
}
