//! The ways in which builds encode a record.

use std::fmt;

/// One of the two games, whose ids and build numbers are unrelated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Game {
    /// The main game, from 2004 to today.
    RuneScape,
    /// Old School RuneScape, from 2013.
    OldSchool,
}

/// An opcode table, with the widths that a range of builds gives its payloads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// RuneScape 194 to 377.
    Legacy,
    /// RuneScape 410 to 668.
    RsU16,
    /// RuneScape 670 to 808, which includes 718, 727, 731 and 742.
    RsBig,
    /// RuneScape 809 to 909.
    RsMask,
    /// RuneScape 910 to 950.
    RsSmart,
    /// Old School 1 to 209.
    OsrsOld,
    /// Old School 210 to 242.
    Osrs,
    /// Lost City's pack: RuneScape of 2004, with the server's own fields.
    LostCity,
}

impl Profile {
    /// Every profile: each game's, the oldest first, and then those of servers.
    pub const ALL: &[Self] = &[
        Self::Legacy,
        Self::RsU16,
        Self::RsBig,
        Self::RsMask,
        Self::RsSmart,
        Self::OsrsOld,
        Self::Osrs,
        Self::LostCity,
    ];

    /// Its name, such as `rs-big`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Legacy => "legacy",
            Self::RsU16 => "rs-u16",
            Self::RsBig => "rs-big",
            Self::RsMask => "rs-mask",
            Self::RsSmart => "rs-smart",
            Self::OsrsOld => "osrs-old",
            Self::Osrs => "osrs",
            Self::LostCity => "lost-city",
        }
    }

    /// The profile of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|profile| profile.name().eq_ignore_ascii_case(name))
    }

    /// The game that it belongs to.
    pub fn game(self) -> Game {
        match self {
            Self::OsrsOld | Self::Osrs => Game::OldSchool,
            _ => Game::RuneScape,
        }
    }

    pub(super) fn has_big_ids(self) -> bool {
        matches!(self, Self::RsBig | Self::RsMask | Self::RsSmart)
    }

    pub(super) fn has_icon_mask(self) -> bool {
        matches!(self, Self::RsMask | Self::RsSmart | Self::Osrs)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A profile, and what private servers change when they pack Old School records into an `npc.dat`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Dialect {
    pub profile: Profile,
    pub terminator: u8,
    /// Opcode 112 holds the packer's name.
    pub watermarked: bool,
}

impl From<Profile> for Dialect {
    fn from(profile: Profile) -> Self {
        let terminator =
            if matches!(profile, Profile::Legacy | Profile::LostCity) { b'\n' } else { 0 };
        Self { profile, terminator, watermarked: false }
    }
}
