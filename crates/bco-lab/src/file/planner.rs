//! From the tables of a file to checked series.

use std::collections::HashSet;
use std::sync::Arc;

use bco_core::{Arms, Subsets, check};
use bco_game::Seeds;
use toml::Value;

use super::case::{Built, Case};
use super::keys::{ExperimentKeys, SHARED_TABLES, SeriesKeys};
use super::part::{Part, not_found};
use super::series::{Scope, Series};
use super::size::{Footprint, Size};
use super::table::Table;
use super::{claims, file_name, plain_text};
use crate::error::{Mistake, Span};
use crate::outline::{MEAN_LOSS, Outline, SeriesOutline};
use crate::registry::{Arguments, BuildData, Data, DataFolder, Registry, Role, Space, Vectors};

pub(crate) struct Plan {
    pub outline: Outline,
    pub cases: Vec<Box<dyn Case>>,
    /// For each series, the memory of its largest run.
    pub footprints: Vec<Footprint>,
    pub size: Size,
}

struct Planner<'a> {
    registry: &'a Registry,
    folder: &'a DataFolder,
    keys: ExperimentKeys,
    arguments: Arguments,
    has_one_learner: bool,
    loaded: Vec<(toml::Table, Arc<Data>)>,
    labels: HashSet<String>,
    series: Vec<SeriesOutline>,
    cases: Vec<Box<dyn Case>>,
    footprints: Vec<Footprint>,
    resolved: Vec<toml::Table>,
    size: Size,
}

pub(crate) fn plan(
    name: &str,
    root: &Table<'_>,
    registry: &Registry,
    folder: &DataFolder,
) -> Result<Plan, Mistake> {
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

    let (loaded, labels, series, cases, footprints, resolved, size) = Default::default();
    let has_one_learner = learners.len() == 1;
    let mut planner = Planner {
        registry,
        folder,
        keys,
        arguments,
        has_one_learner,
        loaded,
        labels,
        series,
        cases,
        footprints,
        resolved,
        size,
    };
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
        let (points, span) = (sweep.sweep_size(), &scope.learner.span);
        self.size.check_sweep(points).map_err(|message| Mistake::new(span, message))?;
        for point in 0..points as usize {
            let (mut series, problem) = sweep.at(point);
            // One learner is compared across problems; several are compared on each problem.
            series.panel.get_or_insert(if self.has_one_learner { String::new() } else { problem });
            self.add_series(series, span)?;
        }
        Ok(())
    }

    fn add_series<S: Space>(&mut self, mut series: Series<S>, span: &Span) -> Result<(), Mistake> {
        let data = series.data.as_ref().map(|part| self.load(part)).transpose()?;
        if series.horizons.is_empty() {
            let data = data.as_ref().ok_or_else(|| {
                Mistake::new(span, "the experiment has no `horizon`: the number of rounds")
            })?;
            series.horizons.push(data.examples.labels().len() as u64);
        }
        let mut outline = self.outline(&series, span)?;
        self.resolved.push(series.resolved());
        let shows_bound = series.shows_bound;
        let case = Built::new(series, data)?;

        let points = if outline.has_rate() {
            1
        } else {
            self.arguments.get(&self.keys.checkpoints).min(outline.horizons[0] as usize)
        };
        let saves_rounds = self.arguments.get(&self.keys.save_rounds);
        self.size
            .add(&outline, points, case.decision_size(), saves_rounds)
            .map_err(|message| Mistake::new(span, message))?;
        let seed = self.arguments.get(&self.keys.seed);
        let mut footprint = Footprint::default();
        for &horizon in &outline.horizons {
            footprint = footprint.max(case.check(horizon, Seeds::new(seed, 0))?);
            outline.bounds.extend(shows_bound.then(|| case.bound(horizon, seed)).transpose()?);
        }
        self.size.run_bytes = self.size.run_bytes.max(footprint.estimate as f64);
        self.footprints.push(footprint);
        self.series.push(outline);
        self.cases.push(Box::new(case));
        Ok(())
    }

    fn outline<S: Space>(
        &mut self,
        series: &Series<S>,
        span: &Span,
    ) -> Result<SeriesOutline, Mistake> {
        const MOST_HORIZONS: usize = 100;
        check::count("the number of horizons", series.horizons.len(), 1, MOST_HORIZONS)
            .and_then(|_| {
                series.horizons.iter().try_for_each(|&horizon| check::horizon(horizon).map(drop))
            })
            .map_err(|error| Mistake::new(&series.horizon_span, error))?;
        let label = plain_text("label", series.label.clone(), span)?;
        if label.trim().is_empty() || !self.labels.insert(label.clone()) {
            return Err(Mistake::new(
                span,
                format!("each series needs a `label` of its own, but this one is `{label}`"),
            ));
        }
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

    fn finish(self, name: &str, root: &Table<'_>) -> Result<Plan, Mistake> {
        let Self { keys, arguments, series, loaded, .. } = &self;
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
        let (claims, claim_tables) = claims::read(root, series)?;

        let stated = [("version", env!("CARGO_PKG_VERSION")), ("name", name), ("title", &title)];
        let mut resolved =
            toml::Table::from_iter(stated.map(|(key, text)| (key.to_owned(), text.into())));
        resolved.extend(
            keys.component.written(arguments).into_iter().filter(|(key, _)| key != "version"),
        );
        resolved.insert("learner".to_owned(), self.resolved.clone().into());
        resolved.extend(
            (!claim_tables.is_empty()).then(|| ("claim".to_owned(), Value::from(claim_tables))),
        );
        let checksums: String = loaded
            .iter()
            .map(|(_, data)| format!("# The examples have the checksum {:08x}.\n", checksum(data)))
            .collect();

        let mut outline = Outline {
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
            resolved: format!("{checksums}{resolved}"),
            identity: checksums,
            series: self.series,
        };
        let Outline { seed, checkpoints, log_x, save_rounds, .. } = outline;
        outline.identity += &format!("{seed} {checkpoints} {log_x} {save_rounds}\n");
        for mut table in self.resolved {
            table.retain(|key, _| !["label", "panel", "bound"].contains(&key));
            outline.identity += &table.to_string();
        }
        Ok(Plan { outline, cases: self.cases, footprints: self.footprints, size: self.size })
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
