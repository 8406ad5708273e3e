//! One `[[learner]]` of the file, with all that it plays against, and the points of its sweep.

use bco_core::check;
use bco_registry::spec::{Mistake, Part, Setup, Span, Stack, Table};
use bco_registry::{
    BuildAdversary, BuildData, BuildMemory, BuildRegret, BuildSet, BuildWrapper, Entries,
    ParameterType, Registry, Role, Space,
};
use toml::Value;

use super::keys::{self, RECORDED_KEYS, SHARED_TABLES, SeriesKeys};
use super::plain_text;
use crate::outline::swept_word;

#[derive(Clone)]
pub(crate) struct Series<S: Space> {
    pub label: String,
    pub panel: Option<String>,
    legend: Option<String>,
    look: Option<u64>,
    pub horizons: Vec<u64>,
    pub horizon_span: Span,
    pub seeds: u64,
    pub repeats: u64,
    pub shows_bound: bool,
    pub tuning_seeds: Option<u64>,
    pub chosen: Option<String>,
    /// The value of each parameter that tells it from the other points of its sweep.
    pub swept: toml::Table,
    pub learner: Stack<S>,
    pub regrets: Vec<Part<BuildRegret<S>>>,
    pub data: Option<Part<BuildData>>,
    pub set: Part<BuildSet<S>>,
    pub memory: Option<Part<BuildMemory>>,
    pub adversary: Part<BuildAdversary<S>>,
    pub wrappers: Vec<Part<BuildWrapper<S>>>,
}

/// What a component is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Learner,
    Regret,
    Problem,
}

/// One point of a sweep.
pub(crate) struct Point<S: Space> {
    /// Its label ends in the swept values, but for those that are tuned.
    pub series: Series<S>,
    /// The swept values that belong to the problem.
    pub problem: String,
    /// The swept values that are tuned.
    pub tuned: String,
    /// The tuned parameters that are at an end of their lists of three or more numbers.
    pub at_ends: Vec<String>,
}

/// A `[[learner]]` table over the top of its file.
pub(crate) struct Scope<'a> {
    pub root: &'a Table<'a>,
    pub learner: &'a Table<'a>,
}

impl<'a> Scope<'a> {
    fn holder(&self, key: &str) -> &'a Table<'a> {
        if self.learner.get(key).is_some() { self.learner } else { self.root }
    }

    pub fn required(&self, key: &str) -> Result<Table<'a>, Mistake> {
        let missing = || {
            Mistake::new(
                &self.learner.span,
                format!("the experiment has no [{key}]; `bco list {key}` shows the choices"),
            )
        };
        self.holder(key).table(key)?.ok_or_else(missing)
    }

    fn optional<S: Space, F: ?Sized>(
        &self,
        registry: &Registry,
        role: Role,
        entries: &Entries<F>,
    ) -> Result<Option<Part<F>>, Mistake> {
        let table = self.holder(role.word()).table(role.word())?;
        table.map(|table| registry.part(&table, (role, S::KIND, entries), &[])).transpose()
    }

    fn count(&self, key: &'static str, count: u64, least: u64, most: u64) -> Result<u64, Mistake> {
        let span = self.holder(key).span_of(key);
        match count < least {
            true => Err(Mistake::new(&span, format!("`{key}` must be at least {least}"))),
            false => {
                check::within(key, count, least, most).map_err(|error| Mistake::new(&span, error))
            }
        }
    }
}

impl<S: Space> Series<S> {
    pub fn read(scope: &Scope<'_>, registry: &Registry) -> Result<Self, Mistake> {
        const LAST_LOOK: u64 = 39;
        let (own, keys, table) = (S::components(registry), SeriesKeys::new(), scope.learner);
        let own_keys: Vec<_> = keys
            .component
            .keys()
            .chain(SHARED_TABLES)
            .chain(RECORDED_KEYS)
            .chain(["horizon"])
            .collect();
        let set = registry.part(&scope.required("set")?, (Role::Set, S::KIND, &own.sets), &[])?;
        let adversary = scope.required("adversary")?;
        let arguments = table.arguments_or(scope.root, &keys.component)?;
        let learner = Stack::read(registry, table, &own_keys, arguments.get(&keys.unconstrained))?;

        let horizons = scope.holder("horizon").slot(&keys::horizon())?;
        let mut rounds: Vec<u64> = horizons.values.iter().filter_map(u64::read).collect();
        rounds.sort_unstable();
        rounds.dedup();
        let regrets = match scope.holder("regret").get("regret") {
            Some(_) => registry.parts(
                scope.holder("regret"),
                "regret",
                (Role::Regret, S::KIND, &own.regrets),
            )?,
            None => Vec::from_iter(own.regrets.with_defaults("policy", &learner.learner().span)),
        };
        let at_least_one = |key, count| scope.count(key, count, 1, u64::MAX);
        let legend = arguments
            .get(&keys.legend)
            .map(|text| plain_text("legend", text, &table.span_of("legend")));
        Ok(Self {
            label: arguments.get(&keys.label).unwrap_or(learner.label()),
            panel: arguments.get(&keys.panel),
            legend: legend.transpose()?,
            look: arguments
                .get(&keys.look)
                .map(|look| scope.count("look", look, 0, LAST_LOOK))
                .transpose()?,
            horizons: rounds,
            horizon_span: horizons.span.unwrap_or(table.span.clone()),
            seeds: at_least_one("seeds", arguments.get(&keys.seeds))?,
            repeats: at_least_one("repeats", arguments.get(&keys.repeats))?,
            shows_bound: arguments.get(&keys.bound),
            tuning_seeds: arguments
                .get(&keys.tuning_seeds)
                .map(|count| at_least_one("tuning_seeds", count))
                .transpose()?,
            chosen: table.plain_value("chosen")?.as_ref().and_then(String::read),
            swept: table
                .plain_value("swept")?
                .and_then(|swept| swept.try_into().ok())
                .unwrap_or_default(),
            data: scope.optional::<S, _>(registry, Role::Data, &registry.data)?,
            memory: scope.optional::<S, _>(registry, Role::Memory, &registry.memories)?,
            adversary: registry.part(
                &adversary,
                (Role::Adversary, S::KIND, &own.adversaries),
                &["wrappers"],
            )?,
            wrappers: registry.parts(
                &adversary,
                "wrappers",
                (Role::Wrapper, S::KIND, &own.wrappers),
            )?,
            set,
            learner,
            regrets,
        })
    }

    /// Every component, the learner's first.
    fn setups(&mut self) -> Vec<(&mut Setup, Side)> {
        let mut setups: Vec<_> =
            self.learner.setups_mut().map(|setup| (setup, Side::Learner)).collect();
        setups.extend(self.regrets.iter_mut().map(|part| (&mut part.setup, Side::Regret)));
        setups.extend(self.data.iter_mut().map(|part| (&mut part.setup, Side::Problem)));
        setups.push((&mut self.set.setup, Side::Problem));
        setups.extend(self.memory.iter_mut().map(|part| (&mut part.setup, Side::Problem)));
        setups.push((&mut self.adversary.setup, Side::Problem));
        setups.extend(self.wrappers.iter_mut().map(|part| (&mut part.setup, Side::Problem)));
        setups
    }

    /// The number of series in the sweep, and of the candidates that each is chosen from. Candidate c of
    /// series s is the point c·series + s.
    pub fn sweep_size(&mut self) -> (f64, f64) {
        let (is_tuned, mut series, mut candidates) = (self.tuning_seeds.is_some(), 1.0, 1.0);
        for (setup, side) in self.setups() {
            let points: f64 =
                setup.slots.iter().map(|slot| slot.values.len().max(1) as f64).product();
            *if is_tuned && side == Side::Learner { &mut candidates } else { &mut series } *=
                points;
        }
        (series, candidates)
    }

    /// One point of the sweep.
    pub fn at(&self, mut point: usize) -> Point<S> {
        let (mut series, mut swept) = (self.clone(), Vec::new());
        for (setup, side) in series.setups().into_iter().rev() {
            for (index, slot) in
                setup.slots.clone().iter().enumerate().rev().filter(|(_, slot)| slot.is_swept)
            {
                let (place, count) = (point % slot.values.len(), slot.values.len());
                point /= count;
                setup.choose(index, place);
                let (value, key) = (&slot.values[place], &setup.component.parameters()[index].name);
                let is_at_end = count > 2 && !value.is_str() && (place == 0 || place + 1 == count);
                swept.insert(
                    0,
                    (
                        setup.component.name().to_owned(),
                        key.clone(),
                        value.clone(),
                        side,
                        is_at_end,
                    ),
                );
            }
        }
        let (mut problem, mut tuned, mut at_ends) = (Vec::new(), Vec::new(), Vec::new());
        for (component, key, value, side, is_at_end) in &swept {
            let is_shared = swept.iter().filter(|other| other.1 == *key).count() > 1;
            let name = if is_shared { format!("{component}.{key}") } else { key.clone() };
            let word = swept_word(&name, value);
            if self.tuning_seeds.is_some() && *side == Side::Learner {
                tuned.push(word);
                at_ends.extend(is_at_end.then(|| key.clone()));
            } else {
                series.label = format!("{} {word}", series.label);
                series.swept.insert(name, value.clone());
                problem.extend((*side == Side::Problem).then_some(word));
            }
        }
        Point { series, problem: problem.join(" "), tuned: tuned.join(" "), at_ends }
    }

    /// The tables that make its game.
    pub fn game(&self) -> toml::Table {
        let mut adversary = self.adversary.setup.resolved();
        adversary.insert("wrappers".to_owned(), list(self.wrappers.iter().map(|part| &part.setup)));
        let entries = [
            ("data", self.data.as_ref().map(|part| part.setup.resolved())),
            ("set", Some(self.set.setup.resolved())),
            ("memory", self.memory.as_ref().map(|part| part.setup.resolved())),
            ("adversary", Some(adversary)),
        ];
        entries
            .into_iter()
            .filter_map(|(key, table)| Some((key.to_owned(), table?.into())))
            .collect()
    }

    /// The `[[learner]]` table that gives this point alone, with nothing left to the top of the file.
    pub fn resolved(&self) -> toml::Table {
        let whole = |count: u64| Value::Integer(count as i64);
        let entries = [
            ("label", Some(self.label.as_str().into())),
            ("panel", self.panel.as_deref().map(Value::from)),
            ("legend", self.legend.as_deref().map(Value::from)),
            ("look", self.look.map(whole)),
            ("horizon", Some(self.horizons.iter().copied().map(whole).collect::<Vec<_>>().into())),
            ("seeds", Some(whole(self.seeds))),
            ("repeats", Some(whole(self.repeats))),
            ("bound", Some(self.shows_bound.into())),
            ("unconstrained", self.learner.is_unconstrained().then_some(true.into())),
            ("chosen", self.chosen.as_deref().map(Value::from)),
            ("swept", (!self.swept.is_empty()).then(|| self.swept.clone().into())),
            ("reductions", Some(list(self.learner.setups().skip(1)))),
            ("regret", Some(list(self.regrets.iter().map(|part| &part.setup)))),
        ];
        let mut table = self.learner.learner().resolved();
        table.extend(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        table.extend(self.game());
        table
    }
}

fn list<'a>(setups: impl Iterator<Item = &'a Setup>) -> Value {
    Vec::from_iter(setups.map(Setup::resolved)).into()
}
