//! How far a row can be trusted.

use std::fmt;

/// How far a row can be trusted. They are ordered from the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Grade {
    /// No main level is guessed.
    Exact,
    /// The intervals of its main levels are narrow.
    Good,
    /// They are wide.
    Rough,
    /// The inputs conflict, or the result is unlike any real monster.
    Doubtful,
}

impl Grade {
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Exact, Self::Good, Self::Rough, Self::Doubtful];

    /// Its name in a table.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `exact` would promise more than that nothing is guessed.
    #[doc(hidden)]
    pub fn for_people(self) -> &'static str {
        if self == Self::Exact { "not guessed" } else { self.name() }
    }

    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|grade| {
            [grade.name(), grade.for_people()]
                .iter()
                .any(|own| own.eq_ignore_ascii_case(name.trim()))
        })
    }
}

impl fmt::Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
