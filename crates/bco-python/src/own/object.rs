//! An instance of a user's class, which Rust can clone and save.

use pyo3::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::call;

pub struct Object(pub Py<PyAny>);

impl Clone for Object {
    fn clone(&self) -> Self {
        Self(call(|py| Ok(py.import("copy")?.call_method1("deepcopy", (&self.0,))?.unbind())))
    }
}

impl Serialize for Object {
    fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
        call(|py| py.import("cloudpickle")?.call_method1("dumps", (&self.0,))?.extract::<Vec<u8>>())
            .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
        let pickled = Vec::<u8>::deserialize(input)?;
        Ok(Self(call(|py| Ok(py.import("pickle")?.call_method1("loads", (pickled,))?.unbind()))))
    }
}
