#![doc = include_str!("../README.md")]

mod canvas;
#[cfg(feature = "export")]
mod export;
mod figure;
mod font;
mod legend;
mod look;
mod page;
mod panel;
mod plot;
mod save;
mod scale;

pub use figure::{Figure, Layout};
pub use look::COLOUR_COUNT;
pub use page::{grid, page};
pub use panel::{Axis, CATEGORY_LIMIT, Panel, Point, Series, Style};
pub use save::save;
