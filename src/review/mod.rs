//! The review page, with the engine behind it.

mod decisions;
mod desk;
mod detail;
mod effect;
pub(crate) mod http;
mod view;

pub(crate) use desk::Desk;
pub(crate) use view::View;
