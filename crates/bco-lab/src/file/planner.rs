//! From the tables of a file to checked series.

use std::collections::HashSet;
use std::sync::Arc;

use bco_core::{Arms, Subsets, check};
use bco_game::Seeds;
use toml::Value;

use super::case::{Built, Case};
use super::keys::{ExperimentKeys, SHARED_TABLES, SeriesKeys};
use super::part::{Part, not_found};
use super::plan::{Candidate, Design, Grid};
use super::series::{Point, Scope, Series};
use super::size::{Footprint, Size};
use super::table::Table;
use super::{claims, file_name, plain_text};
use crate::error::{Mistake, Span};
use crate::outline::{MEAN_LOSS, Outline, SHARE_OUTSIDE, SeriesOutline};
use crate::registry::{Arguments, BuildData, Data, DataFolder, Registry, Role, Space, Vectors};

struct Planner<'a> {
    registry: &'a Registry,
    folder: &'a DataFolder,
    keys: ExperimentKeys,
    arguments: Arguments,
    has_one_learner: bool,
    loaded: Vec<(toml::Table, Arc<Data>)>,
    labels: HashSet<String>,
    grids: Vec<Grid>,
    size: Size,
}

pub(crate) fn plan(
    name: &str,
    root: &Table<'_>,
    registry: &Registry,
    folder: &DataFolder,
) -> Result<(Design, Size), Mistake> {
    let keys = ExperimentKeys::new();
    let others = SHARED_TABLES.into_iter().chain(["horizon", "learner", "claim"]);
    root.allow(
        "the experiment",
        &keys
            .component
            .names()
            .chain(SeriesKeys::new().component.names())
            .chain(others)
            .collect::<Vec<_>>(),
    )?;
    let arguments = root.arguments(&keys.component)?;
    check::count("checkpoints", arguments.get(&keys.checkpoints), 1, 100_000)
        .map_err(|error| Mistake::new(&root.span_of("checkpoints"), error))?;
    let learners = root.tables("learner")?.filter(|learners| !learners.is_empty());
    let learners = learners.ok_or_else(|| {
        Mistake::new(&root.span, "the experiment has no [[learner]]; `bco new` writes a starter")
    })?;

    let (loaded, labels, grids, size) = Default::default();
    let has_one_learner = learners.len() == 1;
    let mut planner =
        Planner { registry, folder, keys, arguments, has_one_learner, loaded, labels, grids, size };
    for learner in &learners {
        planner.add(&Scope { root, learner })?;
    }
    planner.finish(name, root)
}

impl Planner<'_> {
    /// The set decides the type of the decisions, and with it where the other names are looked up.
    fn add(&mut self, scope: &Scope<'_>) -> Result<(), Mistake> {
        let (name, span) = scope.required("set")?.name()?;
        match self.registry.components(Role::Set).into_iter().find(|(_, set)| set.name == name) {
            Some((Vectors::WORDS, _)) => self.add_sweep::<Vectors>(scope),
            Some((Arms::WORDS, _)) => self.add_sweep::<Arms>(scope),
            Some(_) => self.add_sweep::<Subsets>(scope),
            None => Err(Mistake::new(&span, not_found(self.registry, Role::Set, "", name))),
        }
    }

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
        if series.horizons.is_empty() {
            let data = data.as_ref().ok_or_else(|| {
                Mistake::new(span, "the experiment has no `horizon`: the number of rounds")
            })?;
            series.horizons.push(data.examples.labels().len() as u64);
        }
        let mut outline = Self::outline(&series, span)?;
        let (resolved, shows_bound) = (series.resolved(), series.shows_bound);
        let mut case = Built::new(series, data)?;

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
        let mut footprint = Footprint::default();
        for &horizon in &outline.horizons {
            footprint = footprint.max(case.check(horizon, Seeds::new(seed, 0))?);
            outline.bounds.extend(shows_bound.then(|| case.bound(horizon, seed)).transpose()?);
        }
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
            let metric = format!("{}_regret", regret.setup.component.name.replace('-', "_"));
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

    fn load(&mut self, part: &Part<BuildData>) -> Result<Arc<Data>, Mistake> {
        let key = part.setup.resolved();
        if let Some((_, data)) = self.loaded.iter().find(|(loaded, _)| *loaded == key) {
            return Ok(data.clone());
        }
        let data = Arc::new(part.make(|build, arguments| build(self.folder, arguments))?);
        self.size.kept_bytes += data.examples.bytes() as f64;
        self.loaded.push((key, data.clone()));
        Ok(data)
    }

    fn finish(self, name: &str, root: &Table<'_>) -> Result<(Design, Size), Mistake> {
        let Self { keys, arguments, grids, loaded, .. } = &self;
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
        let is_synthetic = loaded.iter().any(|(_, data)| data.synthetic);
        let has_rates = series.iter().any(SeriesOutline::has_rate);
        let mut origins: Vec<String> = loaded.iter().map(|(_, data)| data.origin.clone()).collect();
        origins.sort_unstable();
        origins.dedup();
        let (claims, claim_tables) = claims::read(root, &series)?;

        let stated = [("version", env!("CARGO_PKG_VERSION")), ("name", name), ("title", &title)];
        let mut resolved =
            toml::Table::from_iter(stated.map(|(key, text)| (key.to_owned(), text.into())));
        resolved.extend(
            keys.component.written(arguments).into_iter().filter(|(key, _)| key != "version"),
        );
        resolved.insert("learner".to_owned(), Value::Array(Vec::new()));
        resolved.extend(
            (!claim_tables.is_empty()).then(|| ("claim".to_owned(), Value::from(claim_tables))),
        );
        let checksums: String = loaded
            .iter()
            .map(|(_, data)| format!("# The examples have the checksum {:08x}.\n", checksum(data)))
            .collect();

        let frame = Outline {
            name: if is_synthetic { format!("{name}-synthetic") } else { name.to_owned() },
            title: if is_synthetic { format!("{title} (synthetic stand-in)") } else { title },
            description: arguments.get(&keys.description).unwrap_or_default(),
            origins,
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

fn checksum(data: &Data) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    let mut bytes = Vec::new();
    for (index, label) in data.examples.labels().iter().enumerate() {
        bytes.clear();
        bytes.extend(label.to_le_bytes());
        for (coordinate, value) in data.examples.features(index) {
            bytes.extend(coordinate.to_le_bytes());
            bytes.extend(value.to_le_bytes());
        }
        hasher.update(&bytes);
    }
    hasher.finalize()
}
