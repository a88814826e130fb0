//! What a header means.

use npcstat_decoders::Profile;

use npcstat_core::stats::{Scale, Stat, Unit, header_key};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Column {
    Id,
    Name,
    /// A max hit has no scale of its own, unless its header ends in `x1` or `x10`.
    Stat(Stat, Option<Scale>),
    OtherStyles,
    /// One end of an estimate's interval.
    Bound {
        stat: Stat,
        is_high: bool,
    },
    Source,
    Notes,
    Game,
    Guessed,
    Corrected,
    Borrowed,
    Almanac,
    Unconfirmed,
    FormulaMaxHit,
    Grade,
    Family,
    Version,
    /// In corrections, `add` accepts a new record.
    Record,
    Group,
    KillTime,
    Player,
    Like,
    /// A remark, or what npcstat wrote that is of no use as a fact.
    Passed,
}

impl Column {
    pub fn of(header: &str) -> Option<Self> {
        let key = header_key(header);
        let before = |suffix| key.strip_suffix(suffix).and_then(Stat::from_key);
        let scaled = |suffix, scale| {
            let stat = key.strip_suffix(suffix).and_then(|key| {
                Stat::from_key(key).or(is_life_points(key).then_some(Stat::Hitpoints))
            });
            stat.filter(|stat| stat.unit() == Unit::Health)
                .map(|stat| Self::Stat(stat, Some(scale)))
        };
        let bound = |suffix, is_high| before(suffix).map(|stat| Self::Bound { stat, is_high });
        let is_field = |profile: &Profile| profile.field_names().contains(&header);
        match (key.as_str(), Stat::from_key(&key)) {
            ("id" | "ids" | "npcid" | "monsterid", _) => Some(Self::Id),
            ("name" | "npc" | "npcname" | "monster" | "monstername" | "page", _) => {
                Some(Self::Name)
            }
            ("allstyles" | "meleetype", _) => Some(Self::OtherStyles),
            ("source", _) => Some(Self::Source),
            ("family", _) => Some(Self::Family),
            ("version", _) => Some(Self::Version),
            ("notes", _) => Some(Self::Notes),
            ("game", _) => Some(Self::Game),
            ("guessed", _) => Some(Self::Guessed),
            ("corrected", _) => Some(Self::Corrected),
            ("borrowed", _) => Some(Self::Borrowed),
            ("almanac", _) => Some(Self::Almanac),
            ("unconfirmed", _) => Some(Self::Unconfirmed),
            ("formulamaxhit", _) => Some(Self::FormulaMaxHit),
            ("grade", _) => Some(Self::Grade),
            ("record", _) => Some(Self::Record),
            ("group", _) => Some(Self::Group),
            ("killtime", _) => Some(Self::KillTime),
            ("like", _) => Some(Self::Like),
            ("player", _) => Some(Self::Player),
            ("note" | "comment" | "comments" | "remark" | "remarks" | "why" | "reason", _) => {
                Some(Self::Passed)
            }
            ("review" | "handsetchance" | "transformsinto" | "params" | "namedparams", _) => {
                Some(Self::Passed)
            }
            (key, _) if is_life_points(key) => Some(Self::Stat(Stat::Hitpoints, Some(Scale::X10))),
            (_, Some(stat)) => Some(Self::Stat(stat, (!stat.is_hit()).then_some(Scale::X1))),
            _ if Profile::ALL.iter().any(is_field) => Some(Self::Passed),
            _ => scaled("x10", Scale::X10)
                .or(scaled("x1", Scale::X1))
                .or(bound("low", false))
                .or(bound("high", true)),
        }
    }

    pub fn is_read(self) -> bool {
        matches!(
            self,
            Self::Id | Self::Name | Self::Stat(..) | Self::Group | Self::KillTime | Self::Like
        )
    }

    /// The main style comes before the other styles, and those before the hits.
    pub fn reading_order(self) -> u8 {
        match self {
            Self::Stat(Stat::Style, _) => 0,
            Self::OtherStyles => 1,
            _ => 2,
        }
    }
}

fn is_life_points(key: &str) -> bool {
    ["lp", "lps", "lifepoints", "lifepoint"].contains(&key)
}
