//! What a row of corrections asks for beyond plain values: shares, groups and fights.

use std::ops::RangeInclusive;

use npcstat_core::formulas::Who;
use npcstat_core::messages::suggestion;
use npcstat_core::stats::{Row, Stat, name_key};

/// The groups that the almanac has.
const ATTRIBUTES: &str = "slayer demon dragon fiery flying golem kalphite leafy penance rat shade spectral undead vampyre xerician";
/// A monster is a boss if it has both so high a combat level and so much health.
const BOSS: (i64, i64) = (200, 200);
const FACTORS: RangeInclusive<f64> = 0.001..=1000.0;
const SECONDS: RangeInclusive<f64> = 1.0..=86_400.0;

#[derive(Debug, Clone, Default)]
pub struct Tuning {
    /// Cells such as `+20%`, as factors.
    pub factors: Vec<(Stat, f64)>,
    pub group: Option<Group>,
    pub kill_time: Option<KillTime>,
    /// The name or the id of the real monster whose values it takes.
    pub like: Option<String>,
    /// The values that it has only from that monster.
    pub liked: npcstat_core::stats::StatSet,
    /// As it was typed, and then as whom that stands for.
    pub player: Option<String>,
    pub who: Who,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum KillTime {
    Seconds(f64),
    /// So many times what it would be without the row.
    Times(f64),
}

impl KillTime {
    pub fn parse(text: &str) -> Result<Self, String> {
        factor(text)
            .map_or_else(|| seconds(text).map(Self::Seconds), |factor| factor.map(Self::Times))
    }
}

impl std::fmt::Display for KillTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Seconds(seconds) => seconds.fmt(f),
            Self::Times(factor) => write!(f, "x{factor}"),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Group {
    All,
    Boss,
    Attribute(String),
    /// With `*` for any letters.
    Names(String),
    Levels(RangeInclusive<i64>),
}

fn decimal(text: &str) -> Option<f64> {
    // In `1,000` the comma may be either a decimal one or a separator of thousands.
    let is_unclear = text.split_once(',').is_some_and(|(_, rest)| rest.len() == 3);
    let is_plain = text.chars().all(|sign| sign.is_ascii_digit() || ".,".contains(sign));
    text.replace(',', ".").parse().ok().filter(|_| is_plain && !is_unclear)
}

/// The factor of a cell such as `+20%`, `-10%` or `x2`. `None` for a cell of another kind.
pub fn factor(text: &str) -> Option<Result<f64, String>> {
    let text: String =
        text.trim_start_matches('\'').chars().filter(|sign| !sign.is_whitespace()).collect();
    let text =
        text.to_lowercase().replace(['×', '*'], "x").replace('％', "%").replace(['−', '–'], "-");
    let share =
        |sign| decimal(text.strip_prefix(sign)?.strip_suffix('%')?).map(|percent| percent / 100.0);
    let times = || decimal(text.strip_prefix('x').or(text.strip_suffix('x'))?);
    let factor = share('+')
        .map(|share| 1.0 + share)
        .or(share('-').map(|share| 1.0 - share))
        .or_else(times)?;
    Some(if FACTORS.contains(&factor) {
        Ok(factor)
    } else {
        Err("is too large a change; keep between x0.001 and x1000".into())
    })
}

/// A number of seconds, such as `90` or `90 s`.
pub fn seconds(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let number = ["seconds", "secs", "sec", "s", ""]
        .iter()
        .find_map(|unit| decimal(text.strip_suffix(unit)?.trim()));
    number
        .filter(|number| SECONDS.contains(number))
        .ok_or("is no kill time; give seconds, from 1 to 86400, such as 90".into())
}

fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

impl Group {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase().replace('–', "-");
        let range = text.trim_start_matches("levels").trim_start_matches("level");
        let ends = range.split_once('-').or(range.split_once("..")).or(range.split_once(" to "));
        let level = |text: &str| text.trim().parse::<i64>().ok();
        if let Some((Some(low), Some(high))) = ends.map(|(low, high)| (level(low), level(high))) {
            return Ok(Self::Levels(low.min(high)..=low.max(high)));
        }
        if let Some(low) = range.strip_suffix('+').and_then(level) {
            return Ok(Self::Levels(low..=i64::MAX));
        }
        let word = if text == "bosses" { "boss" } else { &text };
        let attribute =
            ATTRIBUTES.split(' ').find(|own| *own == word || word.strip_suffix('s') == Some(own));
        match (word, attribute) {
            ("all", _) => Ok(Self::All),
            ("boss", _) => Ok(Self::Boss),
            (_, Some(attribute)) => Ok(Self::Attribute(attribute.into())),
            _ if text.contains('*') => Ok(Self::Names(name_key(&text))),
            _ => Err(format!(
                "is no group; write all, boss, slayer, an attribute such as dragon, a name with * in it, or levels such as 100 to 200{}",
                suggestion(word, ATTRIBUTES.split(' ').chain(["all", "boss"]))
            )),
        }
    }

    /// `attributes` are the almanac's for the monster, such as `slayer dragon fiery`.
    pub fn has(
        &self,
        row: &Row,
        attributes: &str,
        hitpoints: impl FnOnce() -> Option<i64>,
    ) -> bool {
        let Some(level) = row.combat_level().filter(|level| *level > 0) else { return false };
        match self {
            Self::All => true,
            Self::Boss => level >= BOSS.0 && hitpoints().is_none_or(|own| own >= BOSS.1),
            Self::Attribute(word) => {
                attributes.split(' ').any(|own| own.trim_end_matches(char::is_numeric) == word)
            }
            Self::Names(pattern) => row.name_key().is_some_and(|name| matches(pattern, &name)),
            Self::Levels(levels) => levels.contains(&level),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_read_however_it_is_typed() {
        let read =
            |text| factor(text).map(|factor| factor.ok().map(|factor| (100.0 * factor).round()));
        for text in ["+50%", "+ 50 %", "x1.5", "X1,5", "×1.5", "1.5x", "'+50%", "*1.5"] {
            assert_eq!(read(text), Some(Some(150.0)), "{text}");
        }
        assert_eq!(
            ["−10%", "-100%", "50%", "+50", "x", "xinf", "x1,000"].map(read),
            [Some(Some(90.0)), Some(None), None, None, None, None, None]
        );
    }

    #[test]
    fn a_star_is_any_letters() {
        assert_eq!(
            ["*dragon", "b*k*n", "black*", "*", "dragon*", "black*black dragon"]
                .map(|own| matches(own, "black dragon")),
            [true, true, true, true, false, false]
        );
    }
}
