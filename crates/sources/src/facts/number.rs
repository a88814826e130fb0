//! Numbers as people type them.

use std::fmt;

use unicode_normalization::UnicodeNormalization;

use npcstat_core::stats::{Scale, Stat, Tenths, Unit};

/// A cell that is not empty.
#[derive(Debug, Clone, PartialEq)]
pub enum Raw {
    /// From a format that has numbers, so that its separators are not in doubt.
    Number(f64),
    Text(String),
}

impl From<&str> for Raw {
    fn from(text: &str) -> Self {
        Self::Text(text.trim().to_owned())
    }
}

impl fmt::Display for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Ways to say that there is no value.
pub(super) fn is_blank(text: &str) -> bool {
    const BLANKS: &[&str] = &[
        "",
        "-",
        "--",
        "–",
        "—",
        "n/a",
        "na",
        "no",
        "none",
        "null",
        "non-combat",
        "unknown",
        "tbd",
        "varies",
        "various",
        "variable",
    ];
    let text = text.trim().trim_end_matches('?');
    BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank))
        || text.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("varies ("))
}

fn without_hedges(mut text: &str) -> &str {
    for hedge in
        ["(approx)", "(approx.)", "(approximately)", "(unconfirmed)", "approx", "approx.", "?", "%"]
    {
        text = text.strip_suffix(hedge).unwrap_or(text).trim_end();
    }
    for hedge in ["~", "≈", "approx.", "approx", "about"] {
        text = text.strip_prefix(hedge).unwrap_or(text).trim_start();
    }
    text
}

fn is_in_thousands(digits: &str, separator: char) -> bool {
    let mut groups = digits.trim_start_matches(['-', '+']).split(separator);
    let first = groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    first && digits.contains(separator) && groups.all(|group| group.len() == 3)
}

const NOT_A_NUMBER: &str = "is not a number";

fn parse(text: &str) -> Result<Option<f64>, &'static str> {
    if let Ok(whole) = text.parse::<i32>() {
        return Ok(Some(whole.into()));
    }
    if is_blank(text) {
        return Ok(None);
    }
    // MediaWiki leaves a pair of DEL characters where a footnote was.
    let text = text
        .nfkc()
        .filter(|c| *c != '\x7f')
        .collect::<String>()
        .to_lowercase()
        .replace(['−', '–'], "-");
    let text = without_hedges(text.trim());
    // No stat has three decimals, so the last separator is the decimal one unless three digits follow.
    let (whole, fraction) = match text.rsplit_once([',', '.']) {
        _ if is_in_thousands(text, '.')
            && text.matches('.').count() == 1
            && !text.contains([',', 'e']) =>
        {
            return Err("could have a decimal point or a thousands point; write it without");
        }
        _ if is_in_thousands(text, ',') && !text.contains('.')
            || is_in_thousands(text, '.') && !text.contains([',', 'e']) =>
        {
            (text, "0")
        }
        Some(parts) => parts,
        None if text.contains('e') => return finite(text),
        None => (text, "0"),
    };
    match [',', '.', ' ', '\'', '’']
        .into_iter()
        .find(|separator| is_in_thousands(whole, *separator))
    {
        Some(separator) => finite(&format!("{}.{fraction}", whole.replace(separator, ""))),
        None if text.contains(|c: char| c.is_ascii_digit()) => {
            finite(&format!("{whole}.{fraction}"))
        }
        None => Err(NOT_A_NUMBER),
    }
}

fn finite(text: &str) -> Result<Option<f64>, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Some).ok_or(NOT_A_NUMBER)
}

pub fn number(raw: &Raw) -> Result<Option<f64>, &'static str> {
    match raw {
        Raw::Number(number) => Ok(Some(*number)),
        Raw::Text(text) => parse(text),
    }
}

fn is_whole(number: f64) -> bool {
    (number - number.round()).abs() < 1e-4
}

/// The value of a stat, on a file's `scale`, or why it cannot be one.
pub fn quantity(stat: Stat, scale: Scale, raw: &Raw) -> Result<Option<Tenths>, String> {
    if stat.unit() == Unit::Flag {
        // A remark may follow, as in `No, unless it is robbed`.
        let text = raw.to_string().to_lowercase();
        return match text.trim().split([' ', ',', '(']).next().unwrap_or_default() {
            "1" | "yes" | "y" | "true" | "immune" | "wahr" | "vrai" | "verdadero" => {
                Ok(Some(Tenths::from_x1(1)))
            }
            "0" | "no" | "n" | "false" | "not" | "falsch" | "faux" | "falso" => {
                Ok(Some(Tenths::default()))
            }
            _ if is_blank(&text) => Ok(None),
            _ => Err("is neither yes nor no".into()),
        };
    }
    let Some(number) = number(raw)? else { return Ok(None) };
    let (range, has_tenths) = match stat.unit() {
        Unit::Level | Unit::Ticks | Unit::Tiles | Unit::Style | Unit::Flag => {
            (0.0..=65_535.0, false)
        }
        Unit::Health => (0.0..=1e9, true),
        Unit::Bonus | Unit::Rating | Unit::Number => (i32::MIN.into()..=i32::MAX.into(), true),
    };
    match scale {
        // Clients read an absent combat level as -1, and dumps print that.
        _ if stat == Stat::CombatLevel && number == -1.0 => Ok(None),
        _ if !range.contains(&number) => {
            Err(format!("is outside {} to {}", range.start(), range.end()))
        }
        // A hit that was worked out is rounded down, as in the game.
        Scale::X1 if stat.is_hit() && !is_whole(number * 10.0) => {
            Ok(Some(Tenths::from_x10((number * 10.0) as i64)))
        }
        Scale::X10 if stat.is_hit() && !is_whole(number * 10.0) => {
            Ok(Some(Tenths::from_x10(number as i64)))
        }
        Scale::X10 if !is_whole(number) => {
            Err("has a fraction, which the x10 scale of life points has not".into())
        }
        _ if !has_tenths && !is_whole(number) => Err("is not a whole number".into()),
        _ if !is_whole(number * 10.0) && stat.unit() != Unit::Number => {
            Err("has more than one decimal".into())
        }
        _ => Ok(Some(scale.read(number))),
    }
}

/// One id, or a list of them.
pub(super) fn ids(raw: &Raw) -> Result<Vec<u32>, &'static str> {
    const NOT_AN_ID: &str = "is not an id";
    let id =
        |number: f64| is_whole(number).then(|| u32::try_from(number.round() as i64).ok()).flatten();
    let list = |text: &str| {
        let items = text.split([',', ';', ' ', '\n']).filter(|item| !item.is_empty());
        items.map(|item| item.parse().map_err(|_| NOT_AN_ID)).collect()
    };
    match (number(raw), raw) {
        (Ok(None), _) => Ok(Vec::new()),
        (Ok(Some(_)), Raw::Text(text))
            if [',', ' '].into_iter().any(|mark| is_in_thousands(text, mark)) =>
        {
            Err(
                "could be one id or a list; write an id without a thousands separator, and a list as 20; 172",
            )
        }
        (Ok(Some(_)), Raw::Text(text)) if text.contains(',') && !text.ends_with(",0") => list(text),
        (Ok(Some(number)), _) => id(number).map(|id| vec![id]).ok_or(NOT_AN_ID),
        (Err(why), _) => {
            list(&raw.to_string()).map_err(|other| if why == NOT_A_NUMBER { other } else { why })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_as_people_type_them() {
        for (text, expected) in [
            ("1,160", 1160.0),
            ("8,9", 8.9),
            ("8.9", 8.9),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("1\u{a0}234,5", 1234.5),
            ("30 000", 30000.0),
            ("89 (approx)", 89.0),
            ("~89", 89.0),
            ("−17.5", -17.5),
            ("２２", 22.0),
            ("2.2E+01", 22.0),
            ("1.5e1", 15.0),
            ("1e3", 1000.0),
            ("+22", 22.0),
            ("2.5%", 2.5),
        ] {
            assert_eq!(parse(text), Ok(Some(expected)), "{text}");
        }
    }

    #[test]
    fn doubt_is_an_error_and_a_blank_is_not() {
        for text in [
            "1.160",
            "12 34",
            "1,2,3",
            "NaN",
            "inf",
            "(17)",
            "17-",
            "120 to 124",
            "50+",
            ".",
            "#REF!",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
        for text in ["?", "varies", "N/A", "Varies (1, 2)"] {
            assert_eq!(parse(text), Ok(None), "{text}");
        }
    }
}
