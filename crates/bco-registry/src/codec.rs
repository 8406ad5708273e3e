//! Saving and loading learners whose types are hidden.
//!
//! A hidden value is saved as the number of its type among the built-in ones, and then its own bytes. A
//! reduction holds its base as another hidden value, so a stack is saved layer by layer.

use std::any::Any;
use std::sync::{Arc, LazyLock};

use bco_core::{Arms, Error, Result, Subsets};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::learner::ErasedLearner;
use crate::recipe::ErasedRecipe;
use crate::{AnyLearner, AnyRecipe, Registry, SharedRecipe, Space, Vectors};

static BUILTIN: LazyLock<Registry> = LazyLock::new(Registry::builtin);

/// The place of a type among the [`Codecs`] of its space.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct CodecId(usize);

struct Codec<Hidden> {
    save: fn(&dyn Any) -> Result<Vec<u8>>,
    load: fn(&[u8]) -> Result<Hidden>,
}

/// For each built-in type, how its learner and any recipe are saved and loaded.
pub(crate) struct Codecs<D: ?Sized>(Vec<TypeCodecs<D>>);

struct TypeCodecs<D: ?Sized> {
    learner: Codec<Box<dyn ErasedLearner<D>>>,
    recipe: Option<Codec<Arc<dyn ErasedRecipe<D>>>>,
}

pub(crate) trait Saved: Serialize + DeserializeOwned + 'static {}
impl<T: Serialize + DeserializeOwned + 'static> Saved for T {}

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|_| unsaved())
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| damaged())
}

fn save<T: Saved>(hidden: &dyn Any) -> Result<Vec<u8>> {
    to_bytes(hidden.downcast_ref::<T>().ok_or_else(unsaved)?)
}

fn unsaved() -> Error {
    Error::refused("only the built-in learners and reductions can be saved by name")
}

fn damaged() -> Error {
    Error::refused("the saved bytes are cut short or damaged")
}

impl<D: ?Sized + ToOwned + 'static> Codecs<D> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Adds the type `L`, and returns the function that hides one so that it can be saved.
    pub fn add_learner<L: ErasedLearner<D> + Saved>(
        &mut self,
    ) -> impl Fn(L) -> AnyLearner<D> + Copy + use<L, D> {
        let codec = Some(self.push::<L>(None));
        move |learner| AnyLearner { inner: Box::new(learner), codec }
    }

    /// The same for a recipe, and with it its learners.
    pub fn add_recipe<R: SharedRecipe<D, Learner: Saved> + Saved>(
        &mut self,
    ) -> impl Fn(R) -> AnyRecipe<D> + Copy + use<R, D> {
        let load = |bytes: &[u8]| Ok(Arc::new(from_bytes::<R>(bytes)?) as _);
        let codec = Some(self.push::<R::Learner>(Some(Codec { save: save::<R>, load })));
        move |recipe| AnyRecipe { codec, ..AnyRecipe::new(recipe) }
    }

    fn push<L: ErasedLearner<D> + Saved>(
        &mut self,
        recipe: Option<Codec<Arc<dyn ErasedRecipe<D>>>>,
    ) -> CodecId {
        let load = |bytes: &[u8]| Ok(Box::new(from_bytes::<L>(bytes)?) as _);
        self.0.push(TypeCodecs { learner: Codec { save: save::<L>, load }, recipe });
        CodecId(self.0.len() - 1)
    }
}

impl<Hidden> Codec<Hidden> {
    fn serialize<Out: Serializer>(
        found: Option<(CodecId, &Self)>,
        hidden: &dyn Any,
        out: Out,
    ) -> Result<Out::Ok, Out::Error> {
        let saved =
            found.ok_or_else(unsaved).and_then(|(id, codec)| Ok((id, (codec.save)(hidden)?)));
        saved.map_err(serde::ser::Error::custom)?.serialize(out)
    }

    fn deserialize<'de, In: Deserializer<'de>>(
        find: impl Fn(CodecId) -> Option<&'static Self>,
        input: In,
    ) -> Result<(Option<CodecId>, Hidden), In::Error>
    where
        Hidden: 'static,
    {
        let (id, bytes) = <(CodecId, Vec<u8>)>::deserialize(input)?;
        let hidden = find(id).ok_or_else(damaged).and_then(|codec| (codec.load)(&bytes));
        Ok((Some(id), hidden.map_err(serde::de::Error::custom)?))
    }
}

fn codecs<S: Space>(CodecId(index): CodecId) -> Option<&'static TypeCodecs<S::Decision>> {
    S::components(&BUILTIN).codecs.0.get(index)
}

macro_rules! saved_in {
    ($($space:ty: $decision:ty),+) => {$(
        impl Serialize for AnyLearner<$decision> {
            fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
                let found = self.codec.and_then(|id| Some((id, &codecs::<$space>(id)?.learner)));
                Codec::serialize(found, &*self.inner, out)
            }
        }

        impl<'de> Deserialize<'de> for AnyLearner<$decision> {
            fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
                let (codec, inner) = Codec::deserialize(|id| Some(&codecs::<$space>(id)?.learner), input)?;
                Ok(Self { inner, codec })
            }
        }

        impl Serialize for AnyRecipe<$decision> {
            fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
                let found = self.codec.and_then(|id| Some((id, codecs::<$space>(id)?.recipe.as_ref()?)));
                Codec::serialize(found, &*self.inner, out)
            }
        }

        impl<'de> Deserialize<'de> for AnyRecipe<$decision> {
            fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
                let (codec, inner) = Codec::deserialize(|id| codecs::<$space>(id)?.recipe.as_ref(), input)?;
                Ok(Self { inner, codec, uncharged: None })
            }
        }
    )+};
}
saved_in!(Vectors: [f64], Arms: usize, Subsets: [bool]);
