//! What the param keys mean, which depends on the era and not on the build.

use std::collections::BTreeMap;
use std::fmt;

use npcstat_decoders::{Cache, Game, Npc, Param};

use npcstat_core::stats::{Key, MeleeType, Stat, Stats, Style, Tenths, Unit};

/// Old School's attack type, which codes the styles differently from the same key in RuneScape.
const OLD_SCHOOL_ATTACK_TYPE: u32 = 26;
/// Some Old School records keep their ranged strength here.
const OLD_SCHOOL_OTHER_RANGED_STRENGTH: u32 = 189;

/// A period in which the param keys keep their meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Era {
    /// RuneScape before the Evolution of Combat.
    Classic,
    /// Old School RuneScape.
    OldSchool,
    /// RuneScape after the Evolution of Combat, where the same keys hold accuracy and max hit.
    Evolution,
}

fn number(param: &Param) -> Option<i64> {
    match *param {
        Param::Int(number) => Some(number.into()),
        Param::Long(number) => Some(number),
        _ => None,
    }
}

impl Era {
    /// The combat beta ran beside the old game, so only the keys tell the two apart.
    pub(super) fn of(cache: &Cache) -> Self {
        let is_evolved = |npc: &Npc| {
            [Stat::Armour, Stat::WeaknessId].iter().any(|stat| Self::Evolution.is_in(*stat, npc))
        };
        match cache.profile().game() {
            Game::OldSchool => Self::OldSchool,
            _ if cache.iter().any(is_evolved) => Self::Evolution,
            _ => Self::Classic,
        }
    }

    /// Whether an Old School cache gives any attack type. Most leave those to the server.
    pub(super) fn has_styles(self, cache: &Cache) -> bool {
        self == Self::OldSchool
            && cache.iter().any(|npc| npc.param(OLD_SCHOOL_ATTACK_TYPE).is_some())
    }

    pub(super) fn key(self, stat: Stat) -> Key {
        stat.keys()[self as usize]
    }

    pub(super) fn is_in(self, stat: Stat, npc: &Npc) -> bool {
        matches!(self.key(stat), Key::X1(key) | Key::X10(key) if npc.param(key).is_some())
    }

    fn read_params<'a>(self, param: impl Fn(u32) -> Option<&'a Param>, stats: &mut Stats) {
        for &stat in Stat::ALL {
            let value = match self.key(stat) {
                Key::X1(key) => param(key).and_then(number).map(Tenths::from_x1),
                Key::X10(key) => param(key).and_then(number).map(Tenths::from_x10),
                Key::Opcode | Key::No => continue,
            };
            match (stat.unit(), value.map(Tenths::x1)) {
                (Unit::Style, Some(code @ 1..=3)) => stats.set_style(Style::ALL[code as usize - 1]),
                (Unit::Style, _) => {}
                _ => stats.set(stat, value),
            }
        }
    }

    pub(super) fn stats(self, npc: &Npc) -> Stats {
        let mut stats = Stats::default();
        let levels = npc.levels();
        for (stat, value) in [
            (Stat::CombatLevel, npc.combat_level()),
            (Stat::Size, npc.size().map(u16::from)),
            (Stat::Hitpoints, levels.hitpoints),
            (Stat::Attack, levels.attack),
            (Stat::Strength, levels.strength),
            (Stat::Defence, levels.defence),
            (Stat::Ranged, levels.ranged),
            (Stat::Magic, levels.magic),
        ] {
            stats.set_whole(stat, value.map(i64::from));
        }
        if npc.params().len() > 0 {
            self.read_params(|key| npc.param(key), &mut stats);
        }
        if self == Self::OldSchool {
            let other = npc.param(OLD_SCHOOL_OTHER_RANGED_STRENGTH).and_then(number);
            stats.set_whole(Stat::RangedStrength, stats.whole(Stat::RangedStrength).or(other));
            match npc.param(OLD_SCHOOL_ATTACK_TYPE).and_then(number) {
                Some(code @ 0..=2) => stats.set_styles(Some(MeleeType::ALL[code as usize].into())),
                Some(3) => stats.set_style(Style::Ranged),
                Some(4) => stats.set_style(Style::Magic),
                _ => {}
            }
        }
        stats
    }

    /// The defaults that the cache defines.
    pub(super) fn defined_defaults(self, definitions: &BTreeMap<u32, Param>) -> Stats {
        let mut defaults = Stats::default();
        self.read_params(|key| definitions.get(&key), &mut defaults);
        defaults
    }

    /// The defaults of the era's last build, for a cache without param definitions.
    pub(super) fn usual_defaults(self) -> Stats {
        let mut defaults = Stats::default();
        for &stat in
            Stat::ALL.iter().filter(|stat| !matches!(self.key(**stat), Key::Opcode | Key::No))
        {
            match stat {
                Stat::Style => defaults.set_style(Style::Melee),
                Stat::AttackSpeed => defaults.set_whole(stat, 4),
                Stat::WeaknessId => defaults.set_whole(stat, 7),
                Stat::WeaknessAffinity => defaults.set_whole(stat, 90),
                Stat::WeakClassAffinity => defaults.set_whole(stat, 70),
                Stat::SameClassAffinity => defaults.set_whole(stat, 60),
                Stat::StrongClassAffinity => defaults.set_whole(stat, 50),
                _ => defaults.set_whole(stat, 0),
            }
        }
        defaults
    }
}

impl fmt::Display for Era {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Classic => "before the Evolution of Combat",
            Self::OldSchool => "Old School",
            Self::Evolution => "after the Evolution of Combat",
        })
    }
}
