//! From the tables of a file to checked series.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use bco_core::{Arms, Derived, Subsets, check};
use bco_game::Seeds;
use bco_registry::spec::{Mistake, Part, Span, Table};
use bco_registry::{Arguments, BuildData, Data, Registry, Space, SpaceKind, Vectors};
use toml::Value;

use super::benchmarks::Benchmarks;
use super::case::{Built, Case};
use super::keys::{ExperimentKeys, SHARED_TABLES, SeriesKeys};
use super::plan::{Candidate, Design, Grid};
use super::series::{Point, Scope, Series};
use super::size::{Footprint, Size};
use super::{FigureSettings, Source, claims, file_name, plain_text};
use crate::outline::{MEAN_LOSS, Outline, SHARE_OUTSIDE, SeriesOutline};

struct Planner<'a> {
    registry: &'a Registry,
    source: &'a Source,
    keys: ExperimentKeys,
    arguments: Arguments,
    has_one_learner: bool,
    labels: HashSet<String>,
    /// By the tables of a game and of a kind of regret.
    benchmarks: HashMap<String, Arc<Benchmarks>>,
    /// The memory of the inputs that `size` has counted.
    input_bytes: usize,
    grids: Vec<Grid>,
    size: Size,
}

pub(super) fn plan(
    root: &Table<'_>,
    source: &Source,
    registry: &Registry,
) -> Result<(Design, Size), Mistake> {
    let (keys, own_keys) =
        (ExperimentKeys::new(), [SeriesKeys::new().component, FigureSettings::component()]);
    let known = keys.component.keys().chain(own_keys.iter().flat_map(|keys| keys.keys()));
    let others = SHARED_TABLES.into_iter().chain(["horizon", "learner", "claim", "version"]);
    root.allow("the experiment", &Vec::from_iter(known.chain(others)))?;
    let arguments = root.arguments(&keys.component)?;
    check::count("checkpoints", arguments.get(&keys.checkpoints), 1, 100_000)
        .map_err(|error| Mistake::new(&root.span_of("checkpoints"), error))?;
    let learners = root.tables("learner")?.filter(|learners| !learners.is_empty());
    let learners = learners.ok_or_else(|| {
        Mistake::new(&root.span, "the experiment has no [[learner]]; `bco new` writes a starter")
    })?;

    let (labels, benchmarks, input_bytes, grids, size) = Default::default();
    let has_one_learner = learners.len() == 1;
    let mut planner = Planner {
        registry,
        source,
        keys,
        arguments,
        has_one_learner,
        labels,
        benchmarks,
        input_bytes,
        grids,
        size,
    };
    for learner in &learners {
        let scope = &Scope { root, learner };
        match registry.space_of(&scope.required("set")?)? {
            SpaceKind::Vectors => planner.add_sweep::<Vectors>(scope),
            SpaceKind::Arms => planner.add_sweep::<Arms>(scope),
            SpaceKind::Subsets => planner.add_sweep::<Subsets>(scope),
        }?;
    }
    planner.finish(root)
}

impl Planner<'_> {
    fn add_sweep<S: Space>(&mut self, scope: &Scope<'_>) -> Result<(), Mistake> {
        let mut sweep = Series::<S>::read(scope, self.registry)?;
        let ((series, count), span) = (sweep.sweep_size(), &scope.learner.span);
        self.size.check_sweep(series * count).map_err(|message| Mistake::new(span, message))?;
        let (series, count) = (series as usize, count as usize);
        for first in 0..series {
            let candidates = (0..count).map(|index| {
                self.candidate(sweep.at(index * series + first), (index, count), span)
            });
            let candidates = candidates.collect::<Result<_, _>>()?;
            self.add_grid(
                Grid { candidates, tuning_seeds: sweep.tuning_seeds.unwrap_or(0) },
                span,
            )?;
        }
        Ok(())
    }

    fn add_grid(&mut self, grid: Grid, span: &Span) -> Result<(), Mistake> {
        let label = &grid.candidates[0].outline.label;
        if label.trim().is_empty() || !self.labels.insert(label.clone()) {
            return Err(Mistake::new(
                span,
                format!("each series needs a `label` of its own, but this one is `{label}`"),
            ));
        }
        self.grids.push(grid);
        Ok(())
    }

    /// Counts and checks one of `count` candidates for a series.
    fn candidate<S: Space>(
        &mut self,
        Point { mut series, problem, tuned, at_ends }: Point<S>,
        (index, count): (usize, usize),
        span: &Span,
    ) -> Result<Candidate, Mistake> {
        // One learner is compared across problems; several are compared on each problem.
        series.panel.get_or_insert(if self.has_one_learner { String::new() } else { problem });
        let tuning_seeds = series.tuning_seeds.filter(|_| count > 1);
        if let Some(seeds) = tuning_seeds {
            let mut chosen = format!("{tuned}, the best of {count} on {seeds} other draws");
            if !at_ends.is_empty() {
                chosen += &format!(" (at an end of the list for {})", at_ends.join(" and "));
            }
            series.chosen = Some(chosen);
        }
        let data = series.data.as_ref().map(|part| self.load(part)).transpose()?;
        let inputs = &self.source.inputs;
        let implied = series
            .adversary
            .make(|_, arguments| series.adversary.setup.component.implied(inputs, arguments))?;
        self.size.kept_bytes +=
            (inputs.bytes() - std::mem::replace(&mut self.input_bytes, inputs.bytes())) as f64;
        if let Some(size) = implied.size {
            series.set.setup.imply_size(size);
        }
        if series.horizons.is_empty() {
            let rounds =
                implied.rounds.or(data.as_ref().map(|data| data.examples.labels().len() as u64));
            series.horizons.push(rounds.ok_or_else(|| {
                Mistake::new(span, "the experiment has no `horizon`: the number of rounds")
            })?);
        }
        let mut outline = Self::outline(&series, span)?;
        let (mut resolved, shows_bound, game) =
            (series.resolved(), series.shows_bound, series.game());
        let benchmarks =
            series.regrets.iter().map(|regret| format!("{game}{}", regret.setup.resolved()));
        let benchmarks =
            benchmarks.map(|key| self.benchmarks.entry(key).or_default().clone()).collect();
        let mut case = Built::new(series, implied, data, inputs.clone(), benchmarks)?;

        let too_large = |message| Mistake::new(span, message);
        if let Some(seeds) = tuning_seeds {
            self.size
                .add(&outline.tried_on(seeds), 1, case.decision_size(), false)
                .map_err(too_large)?;
        }
        // Only one of them is scored.
        if index == 0 {
            let points = if outline.has_rate() {
                1
            } else {
                self.arguments.get(&self.keys.checkpoints).min(outline.horizons[0] as usize)
            };
            let saves_rounds = self.arguments.get(&self.keys.save_rounds);
            self.size
                .add(&outline, points, case.decision_size(), saves_rounds)
                .map_err(too_large)?;
        }
        let seed = self.arguments.get(&self.keys.seed);
        let (mut footprint, mut derived) = (Footprint::default(), Vec::new());
        for &horizon in &outline.horizons {
            footprint = footprint.max(case.check(horizon, Seeds::new(seed, 0))?);
            outline.bounds.extend(shows_bound.then(|| case.bound(horizon, seed)).transpose()?);
            let first = case.derived(horizon, Seeds::new(seed, 0))?;
            if !first.is_empty() {
                let varies =
                    outline.seeds > 1 && case.derived(horizon, Seeds::new(seed, 1))? != first;
                derived.push(derived_table(horizon, first, varies));
            }
        }
        resolved.extend((!derived.is_empty()).then(|| ("derived".to_owned(), derived.into())));
        if case.count_plays_outside(outline.horizons[0], Seeds::new(seed, 0))? {
            outline.metrics.push(SHARE_OUTSIDE.to_owned());
        }
        self.size.run_bytes = self.size.run_bytes.max(footprint.estimate as f64);
        Ok(Candidate { outline, case: Arc::new(case), footprint, resolved })
    }

    fn outline<S: Space>(series: &Series<S>, span: &Span) -> Result<SeriesOutline, Mistake> {
        const MOST_HORIZONS: usize = 100;
        check::count("the number of horizons", series.horizons.len(), 1, MOST_HORIZONS)
            .and_then(|_| {
                series.horizons.iter().try_for_each(|&horizon| check::horizon(horizon).map(drop))
            })
            .map_err(|error| Mistake::new(&series.horizon_span, error))?;
        let label = plain_text("label", series.label.clone(), span)?;
        let mut metrics = Vec::new();
        for regret in &series.regrets {
            let metric = format!("{}_regret", regret.setup.component.name().replace('-', "_"));
            if metrics.contains(&metric) {
                return Err(Mistake::new(
                    &regret.setup.span,
                    "this kind of regret is listed twice; sweep over its parameter instead",
                ));
            }
            metrics.push(metric);
        }
        metrics.push(MEAN_LOSS.to_owned());
        let panel = plain_text("panel", series.panel.clone().unwrap_or_default(), span)?;
        let Series { horizons, seeds, repeats, .. } = series;
        Ok(SeriesOutline {
            label,
            panel,
            metrics,
            horizons: horizons.clone(),
            bounds: Vec::new(),
            seeds: *seeds,
            repeats: *repeats,
        })
    }

    fn load(&self, part: &Part<BuildData>) -> Result<Arc<Data>, Mistake> {
        let read = || part.make(|build, arguments| build(&self.source.data, arguments));
        self.source.inputs.examples(part.setup.resolved().to_string(), read)
    }

    fn finish(self, root: &Table<'_>) -> Result<(Design, Size), Mistake> {
        let Self { keys, arguments, grids, source: Source { name, inputs, .. }, .. } = &self;
        let series: Vec<_> = grids.iter().map(|grid| grid.candidates[0].outline.clone()).collect();
        let name = &file_name(
            arguments.get(&keys.name).unwrap_or(name.to_owned()),
            &root.span_of("name"),
        )?;
        let title = plain_text(
            "title",
            arguments.get(&keys.title).unwrap_or(name.to_owned()),
            &root.span_of("title"),
        )?;
        let is_synthetic = inputs.has_stand_in();
        let has_rates = series.iter().any(SeriesOutline::has_rate);
        let swept =
            grids.iter().filter_map(|grid| grid.candidates[0].resolved.get("swept")?.as_table());
        let swept = BTreeSet::from_iter(swept.flat_map(|swept| swept.keys().map(String::as_str)));
        let (claims, claim_tables) = claims::read(root, &series)?;

        let stated = [("version", env!("CARGO_PKG_VERSION")), ("name", name), ("title", &title)];
        let mut resolved =
            toml::Table::from_iter(stated.map(|(key, text)| (key.to_owned(), text.into())));
        resolved.extend(keys.component.written(arguments));
        resolved.extend(FigureSettings::read(root, &Vec::from_iter(swept))?);
        resolved.insert("learner".to_owned(), Value::Array(Vec::new()));
        resolved.extend(
            (!claim_tables.is_empty()).then(|| ("claim".to_owned(), Value::from(claim_tables))),
        );
        let checksums: String = (inputs.checksums().iter())
            .map(|checksum| format!("# The examples have the checksum {checksum:08x}.\n"))
            .collect();

        let frame = Outline {
            name: if is_synthetic { format!("{name}-synthetic") } else { name.to_owned() },
            title: if is_synthetic { format!("{title} (synthetic stand-in)") } else { title },
            description: arguments.get(&keys.description).unwrap_or_default(),
            origins: inputs.origins(),
            seed: arguments.get(&keys.seed),
            checkpoints: arguments.get(&keys.checkpoints),
            log_x: arguments.get(&keys.log_x).unwrap_or(has_rates),
            log_y: arguments.get(&keys.log_y).unwrap_or(has_rates),
            save_rounds: arguments.get(&keys.save_rounds),
            claims,
            resolved: checksums.clone(),
            identity: checksums,
            series: Vec::new(),
        };
        Ok((Design { frame, resolved, grids: self.grids }, self.size))
    }
}

/// The values of the first draw. A name that a stack has twice is numbered from the inside out.
fn derived_table(horizon: u64, values: Derived, varies_by_draw: bool) -> toml::Table {
    let mut table = toml::Table::from_iter([("horizon".to_owned(), Value::from(horizon as i64))]);
    for (name, value) in values {
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
        let value = if value.fract() == 0.0 && value.abs() < 1e15 {
            Value::from(value as i64)
        } else {
            value.into()
        };
        table.insert(names.find(|name| !table.contains_key(name)).unwrap_or_default(), value);
    }
    table.extend(varies_by_draw.then(|| ("varies_by_draw".to_owned(), true.into())));
    table
}
