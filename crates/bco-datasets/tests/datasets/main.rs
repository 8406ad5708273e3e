//! The crate as its users meet it. Every fixture is generated here.

mod archives;
mod bad_input;
mod damage;
mod features;
#[cfg(feature = "fetch")]
mod fetch;
mod fixtures;
mod layouts;
mod locate;
mod numbers;
mod parquet_input;
#[cfg(feature = "fetch")]
mod server;
mod streams;
mod synthetic;
