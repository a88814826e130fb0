//! Fitting the model's weights, and measuring the estimator.

mod descent;
pub(crate) mod fit;
pub(crate) mod lines;
mod scenario;
pub(crate) mod score;
mod variations;
