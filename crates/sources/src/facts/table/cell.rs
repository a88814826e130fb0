//! A stat's cell in a table that a person keeps. It is read, or it is named: none vanishes.

use super::Header;
use crate::facts::number::is_blank;
use crate::facts::{Accepted, Fact, Raw, attacks};
use npcstat_core::stats::{Scale, Stat, Unit};

pub(super) const REPLACE: &str = "replace";
/// How the months start in the languages that spreadsheets are most often set to.
const MONTHS: &str = "jan ene gen feb fev fév mar mär mrz mrt apr abr avr may mai mag mei jun jul jui giu lug aug \
                      ago aoû sep set oct okt ott out nov dec dez dic déc";
/// Words that change what a number means.
const NOT_PLAIN: &str = "k m x e s sec secs second seconds ms am pm to or plus more less least times each twice \
                         double thousand million";

/// The number in `11 (wiki)` or `8 dmg`.
fn without_remark(text: &str, scale: Scale) -> Option<&str> {
    let (number, remark) =
        text.split_at(text.find(|c: char| c.is_alphabetic() || "([".contains(c))?);
    let other_scale: &[&str] =
        if scale == Scale::X1 { &["lp", "life", "lifepoints"] } else { &["hp", "hitpoints"] };
    let is_plain = |word: &str| {
        !(MONTHS.split(' ').any(|month| word.starts_with(month))
            || NOT_PLAIN.split(' ').any(|own| own == word)
            || other_scale.contains(&word))
    };
    let is_plain = remark.to_lowercase().split(|c: char| !c.is_alphabetic()).all(is_plain);
    // In `8O` the letter was meant for a digit.
    let starts_as_digit = number.ends_with(|c: char| c.is_ascii_digit())
        && remark.split(|c: char| !c.is_alphabetic()).next().is_some_and(|word| {
            word.chars().count() == 1
                || !word.is_empty() && word.chars().all(|c| "oOlIS".contains(c))
        });
    let is_plain = is_plain && !starts_as_digit;
    let number = number.trim_end();
    (is_plain
        && number.ends_with(|c: char| c.is_ascii_digit())
        && !remark.contains(|c: char| c.is_ascii_digit()))
    .then_some(number)
}

/// The factor of a cell such as `+20%`. A bonus that is itself a percentage takes only the form `x2`.
pub(super) fn factor(stat: Stat, raw: &Raw) -> Option<Result<f64, String>> {
    let Raw::Text(text) = raw else { return None };
    let factor = crate::facts::tuning::factor(text)?;
    match stat {
        Stat::Style | Stat::CombatLevel | Stat::Size => {
            Some(Err("cannot change by a share; give the value itself".into()))
        }
        _ if stat.unit() == Unit::Flag => {
            Some(Err("cannot change by a share; write yes or no".into()))
        }
        Stat::MagicStrength | Stat::XpBonus if text.contains('%') => None,
        _ => Some(factor),
    }
}

/// Refuses a cell that says by how much to change a value, as it would be read as the value itself.
/// In corrections, `+20` may mean either.
pub(super) fn refuse_relative(
    stat: Stat,
    raw: &Raw,
    is_correction: bool,
) -> Result<(), &'static str> {
    let Raw::Text(text) = raw else { return Ok(()) };
    let is_percentage = [Stat::MagicStrength, Stat::XpBonus].contains(&stat);
    let is_signed = is_correction && text.starts_with(['+', '-']);
    let is_relative = match text.contains(['%', '％']) {
        true => {
            !stat.is_hit() && !is_percentage || text.ends_with('%') && (is_signed || !is_percentage)
        }
        false => {
            is_signed && text.starts_with('+') && !matches!(stat.unit(), Unit::Bonus | Unit::Number)
        }
    };
    match (is_relative, is_correction && !is_percentage) {
        (false, _) => Ok(()),
        // A spreadsheet drops the plus of +20%, so a bare 20% may mean either.
        (true, true) => Err(
            "may be a change or a value; write x1.2 or +20% for a change, or else the value itself",
        ),
        (true, false) => Err("is a change, and not a value; give the value itself"),
    }
}

/// The values in a cell such as `replace 86`, or `replace 20 or 30` for an NPC with several records.
fn read_accepted(fact: &mut Fact, stat: Stat, scale: Scale, list: &str) -> Result<(), String> {
    for text in list.split(" or ") {
        let mut seen = Fact::default();
        seen.try_read(stat, scale, &text.into())?;
        let value = seen.stats.value(stat).ok_or("needs the server's value, as in replace 86")?;
        fact.accepted.push(Accepted::Value(stat, value.plain()));
    }
    Ok(())
}

/// A cell that is understood and not used gives the reason.
pub(super) fn read(
    fact: &mut Fact,
    stat: Stat,
    scale: Scale,
    raw: &Raw,
    header: &Header<'_>,
) -> Result<Option<&'static str>, String> {
    if let Raw::Text(text) = raw
        && let Some((word, list)) = text.split_at_checked(REPLACE.len())
        && word.eq_ignore_ascii_case(REPLACE)
    {
        return read_accepted(fact, stat, scale, list).map(|()| None);
    }
    let text = match raw {
        Raw::Number(share)
            if header.hides_percent
                && [Stat::MagicStrength, Stat::XpBonus].contains(&stat)
                && share.abs() < 1.0
                && *share != 0.0 =>
        {
            return Err("may be shown as a percentage, which an .xls does not tell; save it as .xlsx, or type the number".into());
        }
        Raw::Text(text) if text.starts_with('=') && text.len() > 1 => {
            return Err("is a formula with no saved value; open the file in a spreadsheet, and save it again".into());
        }
        // The wiki's labels are names of special attacks, and no remarks.
        Raw::Text(text)
            if header.game.is_none() && stat.unit() != Unit::Style && !is_blank(text) =>
        {
            text
        }
        _ => return fact.try_read(stat, scale, raw).map(|()| None),
    };
    let outcome = fact.try_read(stat, scale, raw);
    if outcome.is_ok() && (stat != Stat::MaxHit || fact.stats.has(stat)) {
        return Ok(None);
    }
    match without_remark(text, scale) {
        _ if outcome.is_ok() && attacks::is_special(text) => Ok(Some("is a special attack, which no level explains, and is not used")),
        Some(number) => fact.try_read(stat, scale, &number.into()).map(|()| None),
        None if text.starts_with('#') => Err("is a spreadsheet's error; mend its formula".into()),
        None => Err(outcome.err().unwrap_or("is not a number; if a spreadsheet made a date of it, type it again in a cell formatted as a number".into())),
    }
}
