//! One `[[learner]]` of the file, with all that it plays against, and the points of its sweep.

use toml::Value;

use super::keys::{self, SHARED_TABLES, SeriesKeys};
use super::part::{Part, Setup};
use super::table::Table;
use crate::error::{Mistake, Span};
use crate::registry::{
    Arguments, BuildAdversary, BuildData, BuildLearner, BuildMemory, BuildReduction, BuildRegret,
    BuildSet, BuildWrapper, Entries, Registry, Role, Space,
};

#[derive(Clone)]
pub(crate) struct Series<S: Space> {
    pub label: String,
    pub panel: Option<String>,
    pub horizons: Vec<u64>,
    pub horizon_span: Span,
    pub seeds: u64,
    pub repeats: u64,
    pub shows_bound: bool,
    pub is_unconstrained: bool,
    pub tuning_seeds: Option<u64>,
    pub chosen: Option<String>,
    /// The reduction that keeps a learner in the set, unless the file lists it or does without.
    pub confinement: Option<Part<BuildReduction<S>>>,
    pub learner: Part<BuildLearner<S>>,
    pub reductions: Vec<Part<BuildReduction<S>>>,
    pub regrets: Vec<Part<BuildRegret<S>>>,
    pub data: Option<Part<BuildData>>,
    pub set: Part<BuildSet<S>>,
    pub memory: Option<Part<BuildMemory>>,
    pub adversary: Part<BuildAdversary<S>>,
    pub wrappers: Vec<Part<BuildWrapper<S>>>,
}

/// The name of the reduction that keeps plays in the set.
const CONFINEMENT: &str = "minkowski";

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
    pub at_ends: Vec<&'static str>,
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
}

struct Reader<'a> {
    registry: &'a Registry,
    space: &'static str,
}

impl Reader<'_> {
    fn one<F: ?Sized>(
        &self,
        table: &Table<'_>,
        role: Role,
        entries: &Entries<F>,
        other_keys: &[&'static str],
    ) -> Result<Part<F>, Mistake> {
        Part::read(table, entries, (self.registry, role, self.space), other_keys)
    }

    fn optional<F: ?Sized>(
        &self,
        scope: &Scope<'_>,
        role: Role,
        entries: &Entries<F>,
    ) -> Result<Option<Part<F>>, Mistake> {
        scope
            .holder(role.word())
            .table(role.word())?
            .map(|table| self.one(&table, role, entries, &[]))
            .transpose()
    }

    fn list<F: ?Sized>(
        &self,
        holder: &Table<'_>,
        key: &str,
        role: Role,
        entries: &Entries<F>,
    ) -> Result<Vec<Part<F>>, Mistake> {
        const LONGEST: usize = 16;
        let tables = holder.tables(key)?.unwrap_or_default();
        if tables.len() > LONGEST {
            return Err(Mistake::new(
                &holder.span_of(key),
                format!("`{key}` may list at most {LONGEST} entries"),
            ));
        }
        tables.iter().map(|table| self.one(table, role, entries, &[])).collect()
    }
}

impl<S: Space> Series<S> {
    pub fn read(scope: &Scope<'_>, registry: &Registry) -> Result<Self, Mistake> {
        let (reader, shelf, keys) =
            (Reader { registry, space: S::WORDS }, S::shelf(registry), SeriesKeys::new());
        let own_keys: Vec<_> =
            keys.component.names().chain(SHARED_TABLES).chain(["horizon", "reductions"]).collect();
        let set = reader.one(&scope.required("set")?, Role::Set, &shelf.sets, &[])?;
        let adversary = scope.required("adversary")?;
        let learner = reader.one(scope.learner, Role::Learner, &shelf.learners, &own_keys)?;
        let reductions =
            reader.list(scope.learner, "reductions", Role::Reduction, &shelf.reductions)?;

        let (own, shared) =
            (scope.learner.arguments(&keys.component)?, scope.root.arguments(&keys.component)?);
        let pick =
            |(name, (own, shared))| if scope.learner.get(name).is_some() { own } else { shared };
        let arguments = Arguments(
            keys.component.names().zip(own.0.into_iter().zip(shared.0)).map(pick).collect(),
        );
        let at_least_one = |key: &str, count: u64| match count {
            0 => Err(Mistake::new(
                &scope.holder(key).span_of(key),
                format!("`{key}` must be at least 1"),
            )),
            _ => Ok(count),
        };
        let stack = [&learner.setup].into_iter().chain(reductions.iter().map(|part| &part.setup));
        let default_label = stack.map(|setup| setup.component.name).collect::<Vec<_>>().join(" + ");

        let horizons = scope.holder("horizon").slot(&keys::horizon().parameters[0])?;
        let mut rounds: Vec<u64> =
            horizons.values.iter().filter_map(crate::ParameterType::read).collect();
        rounds.sort_unstable();
        rounds.dedup();

        let regrets = match scope.holder("regret").get("regret") {
            Some(_) => {
                reader.list(scope.holder("regret"), "regret", Role::Regret, &shelf.regrets)?
            }
            None => {
                Vec::from_iter(Part::with_defaults(&shelf.regrets, "policy", &learner.setup.span))
            }
        };
        let is_unconstrained = arguments.get(&keys.unconstrained);
        let is_confined = reductions.iter().any(|part| part.setup.component.name == CONFINEMENT);
        let tuning_seeds = arguments.get(&keys.tuning_seeds);
        Ok(Self {
            is_unconstrained: is_unconstrained && !is_confined,
            confinement: Part::with_defaults(&shelf.reductions, CONFINEMENT, &learner.setup.span)
                .filter(|_| !is_unconstrained && !is_confined),
            tuning_seeds: tuning_seeds
                .map(|count| at_least_one("tuning_seeds", count))
                .transpose()?,
            chosen: arguments.get(&keys.chosen),
            label: arguments.get(&keys.label).unwrap_or(default_label),
            panel: arguments.get(&keys.panel),
            horizons: rounds,
            horizon_span: horizons.span.unwrap_or(scope.learner.span.clone()),
            seeds: at_least_one("seeds", arguments.get(&keys.seeds))?,
            repeats: at_least_one("repeats", arguments.get(&keys.repeats))?,
            shows_bound: arguments.get(&keys.bound),
            data: reader.optional(scope, Role::Data, &registry.data)?,
            memory: reader.optional(scope, Role::Memory, &registry.memories)?,
            adversary: reader.one(
                &adversary,
                Role::Adversary,
                &shelf.adversaries,
                &["wrappers"],
            )?,
            wrappers: reader.list(&adversary, "wrappers", Role::Wrapper, &shelf.wrappers)?,
            set,
            learner,
            reductions,
            regrets,
        })
    }

    /// Every component, the learner's first.
    fn setups(&mut self) -> Vec<(&mut Setup, Side)> {
        let mut setups = vec![(&mut self.learner.setup, Side::Learner)];
        setups.extend(self.reductions.iter_mut().map(|part| (&mut part.setup, Side::Learner)));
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
        let mut series = self.clone();
        let mut swept = Vec::new();
        for (setup, side) in series.setups().into_iter().rev() {
            for (index, slot) in
                setup.slots.iter().enumerate().rev().filter(|(_, slot)| slot.is_swept)
            {
                let (place, count) = (point % slot.values.len(), slot.values.len());
                point /= count;
                let (value, key) = (&slot.values[place], setup.component.parameters[index].name);
                setup.arguments.0[index] = Some(value.clone());
                let is_at_end = count > 2 && !value.is_str() && (place == 0 || place + 1 == count);
                swept.insert(0, (setup.component.name, key, value.clone(), side, is_at_end));
            }
        }
        let (mut problem, mut tuned, mut at_ends) = (Vec::new(), Vec::new(), Vec::new());
        for (component, key, value, side, is_at_end) in &swept {
            let is_shared = swept.iter().filter(|other| other.1 == *key).count() > 1;
            let owner = if is_shared { format!("{component}.") } else { String::new() };
            let word = format!(
                "{owner}{key}={}",
                value.as_str().map_or_else(|| value.to_string(), str::to_owned)
            );
            if self.tuning_seeds.is_some() && *side == Side::Learner {
                tuned.push(word);
                at_ends.extend(is_at_end.then_some(*key));
            } else {
                series.label = format!("{} {word}", series.label);
                problem.extend((*side == Side::Problem).then_some(word));
            }
        }
        Point { series, problem: problem.join(" "), tuned: tuned.join(" "), at_ends }
    }

    /// The `[[learner]]` table that gives this point alone, with nothing left to the top of the file.
    pub fn resolved(&self) -> toml::Table {
        fn list<F: ?Sized>(parts: &[Part<F>]) -> Value {
            parts.iter().map(|part| part.setup.resolved()).collect::<Vec<_>>().into()
        }
        let whole = |count: u64| Value::Integer(count as i64);
        let mut adversary = self.adversary.setup.resolved();
        adversary.insert("wrappers".to_owned(), list(&self.wrappers));
        let entries = [
            ("label", Some(self.label.as_str().into())),
            ("panel", self.panel.as_deref().map(Value::from)),
            ("horizon", Some(self.horizons.iter().copied().map(whole).collect::<Vec<_>>().into())),
            ("seeds", Some(whole(self.seeds))),
            ("repeats", Some(whole(self.repeats))),
            ("bound", Some(self.shows_bound.into())),
            ("unconstrained", self.is_unconstrained.then_some(true.into())),
            ("chosen", self.chosen.as_deref().map(Value::from)),
            ("reductions", Some(list(&self.reductions))),
            ("regret", Some(list(&self.regrets))),
            ("data", self.data.as_ref().map(|part| part.setup.resolved().into())),
            ("set", Some(self.set.setup.resolved().into())),
            ("memory", self.memory.as_ref().map(|part| part.setup.resolved().into())),
            ("adversary", Some(adversary.into())),
        ];
        let mut table = self.learner.setup.resolved();
        table.extend(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        table
    }
}
