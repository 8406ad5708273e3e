use std::fmt;

use crate::Space;
use crate::outline::SeriesOutline;

const SERIES_LIMIT: f64 = 10_000.0;
const RUN_LIMIT: f64 = 1e7;
/// Months on one core, for the cheapest learner.
const ROUND_LIMIT: f64 = 1e14;
/// The same, for the cheapest learner in many dimensions.
const COORDINATE_LIMIT: f64 = 1e16;
const KEPT_LIMIT: f64 = 8e9;
const SAVED_LIMIT: f64 = 1e12;

/// The memory of one run.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// What its learner and adversary declare, without which it cannot run.
    pub tables: usize,
    /// That, with a generous allowance for all else.
    pub estimate: usize,
}

impl Footprint {
    /// For `games` at once on `set`, between a learner and an adversary with tables of these bytes.
    pub fn new(learner: usize, adversary: usize, set: &impl Space, games: usize) -> Self {
        const VECTORS_PER_GAME: usize = 32;
        const COMPARATOR_VECTORS: usize = 8;
        /// The recipe, the learner, the comparator and its solver each hold one.
        const COPIES_OF_SET: usize = 4;
        // Besides each game's copy of the adversary there is the original, and a comparator's replay.
        let tables = learner.saturating_add(2 * adversary);
        let vectors =
            games * VECTORS_PER_GAME + COMPARATOR_VECTORS + COPIES_OF_SET * set.workspace();
        let vectors = vectors.saturating_mul(set.size() * size_of::<f64>());
        let all_tables =
            learner.saturating_add(adversary).saturating_mul(games).saturating_add(2 * adversary);
        Self { tables, estimate: all_tables.saturating_add(vectors) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { tables: self.tables.max(other.tables), estimate: self.estimate.max(other.estimate) }
    }
}

/// How large an experiment is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Size {
    /// The number of series: each learner at each point of its sweep, and each that is chosen from those.
    pub series: f64,
    /// The number of runs, over all series, horizons, seeds and repeats.
    pub runs: f64,
    /// The number of rounds in all runs.
    pub rounds: f64,
    /// The same, each counted once for every coordinate of its decision.
    pub coordinates: f64,
    /// The memory that the data and the results take.
    pub kept_bytes: f64,
    /// An estimate of the memory that the largest run takes besides, while it plays.
    pub run_bytes: f64,
    /// The size, before compression, of the rounds saved to disk.
    pub saved_bytes: f64,
}

impl Size {
    /// Refuses a sweep of `points` before any of it is built.
    pub(crate) fn check_sweep(&self, points: f64) -> Result<(), String> {
        Self { series: self.series + points, ..*self }.check()
    }

    /// Counts a series whose curves have `points` points and whose decisions have `coordinates`.
    pub(crate) fn add(
        &mut self,
        series: &SeriesOutline,
        points: usize,
        coordinates: usize,
        saves_rounds: bool,
    ) -> Result<(), String> {
        const BYTES_PER_JOB: f64 = 160.0;
        let jobs = series.horizons.len() as f64 * series.seeds as f64;
        let rounds = series.horizons.iter().map(|&horizon| horizon as f64).sum::<f64>()
            * series.seeds as f64
            * series.repeats as f64;
        self.series += 1.0;
        self.runs += jobs * series.repeats as f64;
        self.rounds += rounds;
        self.kept_bytes += jobs * (BYTES_PER_JOB + 8.0 * (points * series.metrics.len()) as f64);
        self.coordinates += rounds * coordinates as f64;
        if saves_rounds {
            self.saved_bytes += 8.0 * rounds * (3 + coordinates) as f64;
        }
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        let limits = [
            (self.series, SERIES_LIMIT, "series", "sweep over fewer values"),
            (
                self.runs,
                RUN_LIMIT,
                "runs",
                "lower `seeds` or `repeats`, or sweep over fewer values",
            ),
            (
                self.rounds,
                ROUND_LIMIT,
                "rounds",
                "lower `horizon` or `seeds`, or sweep over fewer values",
            ),
            (
                self.coordinates,
                COORDINATE_LIMIT,
                "rounds times coordinates",
                "lower `horizon`, `seeds` or the dimension",
            ),
            (
                self.kept_bytes,
                KEPT_LIMIT,
                "bytes of data and results in memory",
                "lower `checkpoints`, `seeds` or the data's `rows`",
            ),
            (
                self.saved_bytes,
                SAVED_LIMIT,
                "bytes of saved rounds",
                "turn `save_rounds` off, or lower `horizon` or `seeds`",
            ),
        ];
        limits.iter().find(|(size, limit, ..)| size > limit).map_or(Ok(()), |(size, limit, what, remedy)| {
            Err(format!("the experiment is too large: at least {size:.2e} {what}, and the limit is {limit:e}; {remedy}"))
        })
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { series, runs, rounds, kept_bytes, run_bytes, saved_bytes, .. } = self;
        write!(
            formatter,
            "{series} series, {runs} runs, {rounds:.2e} rounds, {:.1} MB of data and results, {:.1} MB for a run in progress",
            kept_bytes / 1e6,
            run_bytes / 1e6
        )?;
        if *saved_bytes > 0.0 {
            write!(formatter, " and up to {:.1} MB of saved rounds", saved_bytes / 1e6)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use bco_game::Seeds;

    use crate::file::Listener;
    use crate::{DataFolder, Experiment, Registry};

    struct Deaf;

    impl Listener for Deaf {
        fn wants_rounds(&self) -> bool {
            false
        }
        fn round(&mut self, _: &[f64], _: f64) {}
        fn progress(&mut self, _: u64) {}
    }

    /// Checks the footprint of `learner` in `game` against the most that a run of it allocates at once.
    fn compare(game: &str, learner: &str) -> Result<(), String> {
        let text = format!("horizon = 6\n{game}\nlearner = [{learner}]");
        let plan = Experiment::parse("test", &text, &Registry::builtin(), &DataFolder::new("none"))
            .unwrap()
            .plan;
        let checkpoints = plan.outline.checkpoints(6).unwrap();
        let run =
            || drop(plan.cases[0].run(&checkpoints, Seeds::new(0, 0), &mut Deaf, None).unwrap());
        // faer makes its buffer for this thread in the first.
        run();
        let (peak, footprint) =
            (allocation_counter::measure(run).bytes_max as usize, plan.footprints[0]);
        let is_close = footprint.tables == 0 || footprint.estimate < 2 * peak;
        if footprint.tables <= peak && peak <= footprint.estimate + 4096 && is_close {
            return Ok(());
        }
        Err(format!("{peak} bytes against {footprint:?} in\n{text}"))
    }

    #[test]
    fn a_run_takes_about_the_memory_that_is_counted() {
        let cube = |dimension| {
            format!("set = {{ name = 'box', dimension = {dimension} }}\nadversary = 'bowl'")
        };
        let arms =
            |count| format!("set = {{ name = 'arms', count = {count} }}\nadversary = 'bernoulli'");
        let on_state = "set = { name = 'ball', dimension = 40 }\nmemory = { name = 'window', window = 50 }\n\
                        adversary = { name = 'bowl', lingers = 'state', wrappers = 'movement-cost' }";
        let games: [(String, &[&str]); 11] = [
            (cube(2000), &["'fkm'", "'ogd'", "'kumar'", "'scrible'", "'frank-wolfe'", "'uniform'", "'auto'"]),
            (cube(2000), &["'bandit-predictor'", "{ name = 'gradu', window = 100 }", "{ name = 'newton-predictor', joint = 900 }"]),
            (cube(300), &["'bandit-newton'", "'second-order'", "'online-newton'", "'mcmahan-blum'"]),
            (cube(300), &["{ name = 'bandit-newton', reductions = ['minkowski', 'random-switching', 'truncation', 'batching', 'doubling'] }"]),
            (cube(1), &["{ name = 'line-kernel', atoms = 50000 }", "{ name = 'grid-kernel', reach = 20000 }"]),
            (arms(5000), &["'exp3'", "'exp3s'", "'tsallis-inf'", "{ name = 'exp3', repeats = 20 }"]),
            (arms(200), &["'blum-mansour'", "{ name = 'blum-mansour', repeats = 3, regret = [] }"]),
            ("set = { name = 'subsets', elements = 5000 }\nadversary = 'hidden-subset'".to_owned(), &["'hazan-kale'"]),
            ("set = { name = 'trace-norm-ball', rows = 60, columns = 60, radius = 1 }\nadversary = 'bowl'".to_owned(), &["'fkm'", "'ogd'"]),
            ("set = { name = 'grid-paths', rows = 12, columns = 12 }\nadversary = 'linear'".to_owned(), &["'mcmahan-blum'"]),
            (on_state.to_owned(), &["'fkm'"]),
        ];
        let outcomes = games.iter().flat_map(|(game, learners)| {
            learners.iter().map(move |learner| compare(game, learner))
        });
        let misses: Vec<_> = outcomes.filter_map(Result::err).collect();
        assert!(misses.is_empty(), "{}", misses.join("\n\n"));
    }
}
