#![doc = include_str!("../README.md")]

mod draw;
mod page;
mod panel;
mod save;

pub use draw::Figure;
pub use page::{grid, page};
pub use panel::{Axis, CATEGORY_LIMIT, Panel, Point, Series, Style};
pub use save::save;
