//! The report page of `check`.
