//! Fitting the model's weights, and measuring the estimator.

mod descent;
pub mod fit;
pub mod lines;
mod scenario;
pub mod score;
mod variations;
