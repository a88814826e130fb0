//! Why a job could not be done.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// An error that stops a job. Its message says what is wrong, where, and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A cache could not be opened.
    #[error(transparent)]
    Cache(#[from] npcstat_decoders::Error),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A folder holds no server whose mapping its data bears out.
    #[error("{0}")]
    Unrecognised(String),
    /// The input cannot be used as it is.
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[doc(hidden)]
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    #[doc(hidden)]
    pub fn at(place: impl Display, what: impl Display) -> Self {
        Self::Invalid(format!("{place}: {what}"))
    }
}

/// Returns an [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::Error::Invalid(format!($($message)*)))
    };
}
pub use refuse;
