//! What a server's authors meant by a monster.

use std::fmt;

/// Why a monster counts as custom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Custom {
    BossFlag,
    Name,
    CombatLevel(i64),
    RaisedTogether,
    RoundAndFar,
    ChangedFromBase,
    SetInCode,
}

impl fmt::Display for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BossFlag => write!(f, "its record marks it as a boss"),
            Self::Name => write!(f, "the real game has no monster of this name"),
            Self::CombatLevel(real) => {
                write!(f, "in the real game this NPC has combat level {real}")
            }
            Self::RaisedTogether => write!(f, "several of its values were raised together"),
            Self::RoundAndFar => write!(f, "its health is a round number far above the real one"),
            Self::ChangedFromBase => {
                write!(f, "this fork has changed its record, and made it harder")
            }
            Self::SetInCode => write!(f, "the server's code gives it stats of its own"),
        }
    }
}

/// What the authors of a server meant by one monster.
#[derive(Debug, Clone, Copy, Default)]
pub struct Intent {
    pub custom: Option<Custom>,
    /// The fork has changed its record, so somebody chose its values.
    pub is_changed: bool,
}
