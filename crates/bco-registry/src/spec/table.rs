//! TOML tables that remember where each key stands.

use std::path::Path;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use super::{Mistake, Slot, Span};
use crate::{Arguments, Component, Kind, Parameter, unknown};

/// A value of the text, with its place.
pub type Node<'a> = Spanned<DeValue<'a>>;

/// A table of the file. A component with no parameters may be written as its name alone.
#[derive(Clone)]
pub struct Table<'a> {
    entries: Option<&'a DeTable<'a>>,
    name: Option<&'a Node<'a>>,
    /// Where it stands.
    pub span: Span,
    folder: &'a Path,
}

impl<'a> Table<'a> {
    /// Gives `read` the top of `text`, whose paths are taken from `folder`.
    pub fn parse<T>(
        text: &str,
        folder: &Path,
        read: impl FnOnce(&Table<'_>) -> Result<T, Mistake>,
    ) -> Result<T, Mistake> {
        let root = DeTable::parse(text)
            .map_err(|error| Mistake::new(&error.span().unwrap_or(0..0), error.message()))?;
        let entries = root.get_ref();
        read(&Table { entries: Some(entries), name: entries.get("name"), span: 0..0, folder })
    }

    fn child(&self, key: &str, node: &'a Node<'a>) -> Result<Self, Mistake> {
        let (entries, name) = match node.get_ref() {
            DeValue::Table(entries) => (Some(entries), entries.get("name")),
            DeValue::String(_) => (None, Some(node)),
            other => {
                let found = other.type_str();
                return Err(Mistake::new(
                    &node.span(),
                    format!(
                        "`{key}` must be one table or a name, not of type {found}; to compare several, give each its own [[learner]]"
                    ),
                ));
            }
        };
        Ok(Self { entries, name, span: node.span(), folder: self.folder })
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&'a Node<'a>> {
        self.entries?.get(key)
    }

    /// The one table under `key`.
    pub fn table(&self, key: &str) -> Result<Option<Self>, Mistake> {
        self.get(key).map(|node| self.child(key, node)).transpose()
    }

    /// The tables under `key`, whether it holds one or a list.
    pub fn tables(&self, key: &str) -> Result<Option<Vec<Self>>, Mistake> {
        let read =
            |node: &'a Node<'a>| items(node).iter().map(|item| self.child(key, item)).collect();
        self.get(key).map(read).transpose()
    }

    /// The component that the table names.
    pub fn name(&self) -> Result<(&'a str, Span), Mistake> {
        let node = self.name.ok_or_else(|| {
            Mistake::new(&self.span, "this table needs a `name`; `bco list` shows them all")
        })?;
        let name = node
            .get_ref()
            .as_str()
            .ok_or_else(|| Mistake::new(&node.span(), "`name` must be one name, in quotes"))?;
        Ok((name, node.span()))
    }

    /// Refuses a key that is none of `known`.
    pub fn allow(&self, owner: &str, known: &[&str]) -> Result<(), Mistake> {
        match self
            .entries
            .into_iter()
            .flat_map(DeTable::keys)
            .find(|key| !known.contains(&key.get_ref().as_ref()))
        {
            Some(key) => {
                let hint = unknown("key", key.get_ref(), known.iter().copied());
                Err(Mistake::new(&key.span(), format!("in {owner}: {hint}")))
            }
            None => Ok(()),
        }
    }

    /// The values of each parameter of `component`. Besides them, the table may hold `other_keys`.
    pub(super) fn slots(
        &self,
        component: &Component,
        other_keys: &[&str],
    ) -> Result<Vec<Slot>, Mistake> {
        let known: Vec<&str> = component.keys().chain(other_keys.iter().copied()).collect();
        self.allow(&format!("`{}`", component.name()), &known)?;
        component.parameters().iter().map(|parameter| self.slot(parameter)).collect()
    }

    /// The values of parameters that cannot be swept.
    pub fn arguments(&self, component: &Component) -> Result<Arguments, Mistake> {
        self.arguments_or(self, component)
    }

    /// The same, with those that this table leaves out taken from `shared`.
    pub fn arguments_or(&self, shared: &Self, component: &Component) -> Result<Arguments, Mistake> {
        let holder =
            |parameter: &Parameter| if self.get(&parameter.name).is_some() { self } else { shared };
        let single = |parameter| match holder(parameter).slot(parameter)? {
            Slot { is_swept: true, span: Some(span), .. } => Err(Mistake::new(
                &span,
                format!("`{}` takes one value, not a list", parameter.name),
            )),
            mut slot => Ok(slot.values.pop()),
        };
        component.parameters().iter().map(single).collect::<Result<_, _>>().map(Arguments)
    }

    /// The values of one parameter.
    pub fn slot(&self, parameter: &Parameter) -> Result<Slot, Mistake> {
        let Parameter { name, kind, help, .. } = parameter;
        let Some(node) = self.get(name) else {
            return Slot::left_out(parameter)
                .ok_or_else(|| Mistake::new(&self.span, format!("`{name}` is missing: {help}")));
        };
        let is_swept = depth(node) > kind.depth();
        let nodes = if is_swept { items(node) } else { std::slice::from_ref(node) };
        if nodes.is_empty() {
            return Err(Mistake::new(
                &node.span(),
                format!("the list of values for `{name}` is empty"),
            ));
        }
        let values =
            nodes.iter().map(|node| self.value(parameter, node)).collect::<Result<_, _>>()?;
        Ok(Slot { values, is_swept, span: Some(node.span()) })
    }

    fn value(
        &self,
        Parameter { name, kind, .. }: &Parameter,
        node: &Node<'_>,
    ) -> Result<Value, Mistake> {
        let value = plain(node)?;
        kind.check(name, &value).map_err(|message| Mistake::new(&node.span(), message))?;
        Ok(match (kind, value.as_str()) {
            (Kind::Typed { is_path: true, .. }, Some(path)) => {
                self.folder.join(path).display().to_string().into()
            }
            _ => value,
        })
    }

    /// The value under `key`, of whatever type.
    pub fn plain_value(&self, key: &str) -> Result<Option<Value>, Mistake> {
        self.get(key).map(plain).transpose()
    }

    /// Where `key` stands, or else the table.
    pub fn span_of(&self, key: &str) -> Span {
        self.get(key).map_or(self.span.clone(), Spanned::span)
    }
}

/// The items of a list, or a lone value as a list of one.
pub fn items<'a>(node: &'a Node<'a>) -> &'a [Node<'a>] {
    node.get_ref().as_array().map_or(std::slice::from_ref(node), |items| items)
}

fn plain(node: &Node<'_>) -> Result<Value, Mistake> {
    Value::deserialize(ValueDeserializer::from(node.clone()))
        .map_err(|error| Mistake::new(&node.span(), error.message()))
}

fn depth(node: &Node<'_>) -> usize {
    node.get_ref().as_array().map_or(0, |items| 1 + items.first().map_or(0, depth))
}
