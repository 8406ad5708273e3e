//! A component as one table sets it up.

use std::sync::Arc;

use bco_core::Error;
use toml::Value;

use super::{Mistake, Span, Table};
use crate::registry::Entry;
use crate::{
    Arguments, Component, Entries, Fallback, Parameter, Registry, Role, SpaceKind, unknown,
};

/// The most entries of a list of components.
const LIST_LIMIT: usize = 16;

/// A component's builder `F`, and its arguments at the current point of a sweep.
pub struct Part<F: ?Sized> {
    build: Arc<F>,
    /// All but the builder.
    pub setup: Setup,
}

/// A component and the values that a table gives it.
#[derive(Clone)]
pub struct Setup {
    /// The component.
    pub component: Arc<Component>,
    /// The values of each of its parameters.
    pub slots: Arc<[Slot]>,
    /// The current one of each.
    pub arguments: Arguments,
    /// Where its name stands.
    pub span: Span,
}

/// The values that a table gives one parameter.
#[derive(Debug, Clone)]
pub struct Slot {
    /// Empty if it is left to be derived.
    pub values: Vec<Value>,
    /// Whether they were written as a list.
    pub is_swept: bool,
    /// Where they stand, if they were written at all.
    pub span: Option<Span>,
}

impl Slot {
    /// What a parameter is when it is left out, unless it is required.
    pub(super) fn left_out(parameter: &Parameter) -> Option<Self> {
        let values = match &parameter.fallback {
            Fallback::Required => return None,
            Fallback::Value(value) => vec![value.clone()],
            Fallback::Derived(_) => Vec::new(),
        };
        Some(Self { values, is_swept: false, span: None })
    }
}

impl<F: ?Sized> Clone for Part<F> {
    fn clone(&self) -> Self {
        Self { build: self.build.clone(), setup: self.setup.clone() }
    }
}

impl Registry {
    /// The kind of decisions in the set that `table` names. It decides where all other names are looked up.
    pub fn space_of(&self, table: &Table<'_>) -> Result<SpaceKind, Mistake> {
        let (name, span) = table.name()?;
        let found = self.components(Role::Set).into_iter().find(|(_, set)| set.name() == name);
        found
            .and_then(|(space, _)| space)
            .ok_or_else(|| Mistake::new(&span, self.not_found(Role::Set, None, name)))
    }

    /// The component that `table` names among `entries`, which have this `role` in this `space`. Besides its
    /// parameters, the table may hold `other_keys`.
    pub fn part<F: ?Sized>(
        &self,
        table: &Table<'_>,
        (role, space, entries): (Role, SpaceKind, &Entries<F>),
        other_keys: &[&str],
    ) -> Result<Part<F>, Mistake> {
        let (name, span) = table.name()?;
        let entry = entries
            .find(name)
            .ok_or_else(|| Mistake::new(&span, self.not_found(role, Some(space), name)))?;
        let is_ambiguous = |key: &&str| other_keys.contains(key) && table.get(key).is_some();
        if let Some(key) = entry.component.keys().find(is_ambiguous) {
            let message = format!(
                "`{key}` has a meaning of its own here, so rename that parameter of `{name}`"
            );
            return Err(Mistake::new(&table.span_of(key), message));
        }
        Ok(Part::new(
            entry,
            table.slots(&entry.component, &[&["name"], other_keys].concat())?,
            span,
        ))
    }

    /// The same for each table of the list under `key`.
    pub fn parts<F: ?Sized>(
        &self,
        holder: &Table<'_>,
        key: &str,
        among: (Role, SpaceKind, &Entries<F>),
    ) -> Result<Vec<Part<F>>, Mistake> {
        let tables = holder.tables(key)?.unwrap_or_default();
        if tables.len() > LIST_LIMIT {
            return Err(Mistake::new(
                &holder.span_of(key),
                format!("`{key}` may list at most {LIST_LIMIT} entries"),
            ));
        }
        tables.iter().map(|table| self.part(table, among, &[])).collect()
    }

    fn not_found(&self, role: Role, space: Option<SpaceKind>, name: &str) -> String {
        let components = self.components(role);
        let served = components
            .iter()
            .filter(|(_, other)| other.name() == name)
            .filter_map(|(space, _)| *space);
        let served: Vec<String> = served.map(|space| space.to_string()).collect();
        if let Some(space) = space.filter(|_| !served.is_empty()) {
            let (role, served) = (role.word(), served.join(" and "));
            return format!(
                "the {role} `{name}` is for {served}, but the decision set holds {space}"
            );
        }
        let has_name =
            |&other: &Role| self.components(other).iter().any(|(_, own)| own.name() == name);
        if let Some(other) = Role::ALL.into_iter().find(has_name) {
            let advice = match other {
                Role::Wrapper => format!("list it in an adversary's `wrappers = [\"{name}\"]`"),
                Role::Reduction => format!("list it in a learner's `reductions = [\"{name}\"]`"),
                _ => format!("name it under `{}`", other.word()),
            };
            return format!(
                "`{name}` is no {}, but a kind of {}; {advice}",
                role.word(),
                other.word()
            );
        }
        let fitting =
            components.iter().filter(|(own, _)| own.is_none() || space.is_none() || *own == space);
        let mut names: Vec<&str> = fitting.map(|(_, component)| component.name()).collect();
        names.sort_unstable();
        unknown(role.word(), name, names)
    }
}

impl<F: ?Sized> Entries<F> {
    fn find(&self, name: &str) -> Option<&Entry<F>> {
        self.0.iter().find(|entry| entry.component.name() == name)
    }

    /// The component `name` as if it were named at `span` and given no parameter.
    pub fn with_defaults(&self, name: &str, span: &Span) -> Option<Part<F>> {
        let entry = self.find(name)?;
        let slots =
            entry.component.parameters().iter().map(Slot::left_out).collect::<Option<_>>()?;
        Some(Part::new(entry, slots, span.clone()))
    }
}

impl<F: ?Sized> Part<F> {
    fn new(entry: &Entry<F>, slots: Vec<Slot>, span: Span) -> Self {
        let arguments = Arguments(slots.iter().map(|slot| slot.values.first().cloned()).collect());
        let setup =
            Setup { component: entry.component.clone(), slots: slots.into(), arguments, span };
        Self { build: entry.build.clone(), setup }
    }

    /// Calls the component's builder, and points its error at the text.
    pub fn make<T>(
        &self,
        call: impl FnOnce(&F, &Arguments) -> Result<T, Error>,
    ) -> Result<T, Mistake> {
        call(&self.build, &self.setup.arguments).map_err(|error| blame([&self.setup], &error))
    }
}

/// Points `error` at the parameter that it names, if one of `suspects` was given it, or else at the first.
pub fn blame<'a>(suspects: impl IntoIterator<Item = &'a Setup> + Clone, error: &Error) -> Mistake {
    let named = match error {
        Error::Parameter { name, .. } | Error::Count { name, .. } | Error::Length { name, .. } => {
            *name
        }
        _ => "",
    };
    let mentions = |parameter: &str| named.split([' ', '\'']).any(|word| word == parameter);
    let given = suspects.clone().into_iter().find_map(|setup| {
        let mut parameters = setup.component.keys().zip(setup.slots.iter());
        parameters
            .find_map(|(name, slot)| Some((setup, slot.span.clone().filter(|_| mentions(name))?)))
    });
    match given.or_else(|| suspects.into_iter().next().map(|setup| (setup, setup.span.clone()))) {
        Some((setup, span)) => {
            Mistake::new(&span, format!("in `{}`: {error}", setup.component.name()))
        }
        None => Mistake::new(&(0..0), error),
    }
}

impl Setup {
    /// Makes the value at `place` in the slot at `index` the current one.
    pub fn choose(&mut self, index: usize, place: usize) {
        self.arguments.0[index] = self.slots[index].values.get(place).cloned();
    }

    /// For a set: gives it this dimension or number of arms, if that was left out.
    pub fn imply_size(&mut self, size: usize) {
        if let Some(index) =
            self.component.keys().position(|key| ["dimension", "count"].contains(&key))
        {
            self.arguments.0[index].get_or_insert((size as i64).into());
        }
    }

    /// The table that sets the component up in the same way, with its defaults written out.
    pub fn resolved(&self) -> toml::Table {
        let mut table =
            toml::Table::from_iter([("name".to_owned(), Value::from(self.component.name()))]);
        table.extend(self.component.written(&self.arguments));
        table
    }
}
