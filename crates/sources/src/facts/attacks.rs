//! Attack styles and max hits, as the wiki words them.

use super::number::{Raw, is_blank, quantity};
use npcstat_core::stats::{MeleeType, Scale, Stat, Stats, Style, Styles, Tenths};

/// Attacks that no level explains, and conditions under which a hit is not the usual one.
const SPECIAL: &[&str] = &[
    "special",
    "special2",
    "spec",
    "dragonfire",
    "breath",
    "without",
    "with",
    "protect",
    "empowered",
    "total",
];
/// What a list of styles can hold besides styles.
const NO_STYLE: &[&str] = &["typeless", "poison", "curse", "bleed", "all", "area", "counterattack"];
/// Labels that leave a hit the ordinary one.
const ORDINARY: &[&str] =
    &["normal", "default", "standard", "auto", "approx", "unconfirmed", "attack", "x"];

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn has_any(text: &str, wanted: &[&str]) -> bool {
    words(text).any(|word| {
        wanted.contains(&word)
            || wanted.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()))
    })
}

/// In a hybrid such as "magical melee", the last word says which level the damage follows.
fn style_of(phrase: &str) -> Option<Style> {
    words(phrase).rev().find_map(|word| match word {
        "melee" | "stab" | "slash" | "crush" => Some(Style::Melee),
        "ranged" | "range" | "ranging" | "archery" => Some(Style::Ranged),
        "magic" | "mage" | "magical" | "strike" | "blast" | "wave" => Some(Style::Magic),
        _ => None,
    })
}

fn styles_in(lower_case: &str) -> Option<Styles> {
    let phrases =
        lower_case.split([',', ';', '/', '&', '+', '|', '\n']).flat_map(|part| part.split(" and "));
    let ordinary = phrases.filter(|phrase| !has_any(phrase, SPECIAL));
    let mut styles = Styles::of(ordinary.clone().filter_map(style_of))?;
    styles.melee_type = ordinary.flat_map(words).find_map(MeleeType::named);
    Some(styles)
}

/// A list of styles, the main one first.
pub fn styles(text: &str) -> Result<Option<Styles>, String> {
    let text = text.to_lowercase();
    match styles_in(&text) {
        None if !(is_blank(&text) || has_any(&text, SPECIAL) || has_any(&text, NO_STYLE)) => {
            Err("is not melee, ranged or magic".into())
        }
        styles => Ok(styles),
    }
}

/// All the styles of both, with the main one of `first`.
pub(super) fn merge(first: Option<Styles>, second: Option<Styles>) -> Option<Styles> {
    let both = first.into_iter().chain(second);
    let mut merged = Styles::of(both.clone().flat_map(Styles::iter))?;
    merged.melee_type = both.filter_map(|styles| styles.melee_type).next();
    Some(merged)
}

pub(super) fn is_special(text: &str) -> bool {
    has_any(&text.to_lowercase(), SPECIAL)
}

/// Whether a cell has more to it than one number.
pub(super) fn is_list(text: &str) -> bool {
    text.contains(|c: char| c.is_alphabetic() || "(\n×".contains(c))
        && text.contains(|c: char| c.is_ascii_digit())
}

#[derive(Default)]
struct Entry {
    amount: String,
    labels: String,
}

/// Splits `60 (melee), 35 (ranged)` into amounts and their labels.
fn entries(text: &str) -> Vec<Entry> {
    let (mut entries, mut entry, mut depth) = (Vec::new(), Entry::default(), 0_usize);
    let chars: Vec<char> = text.chars().collect();
    for (at, &c) in chars.iter().enumerate() {
        let is_digit = |at: usize| chars.get(at).is_some_and(char::is_ascii_digit);
        let in_number = at > 0 && is_digit(at - 1) && is_digit(at + 1);
        let follows_label =
            at > 0 && !chars[at - 1].is_alphabetic() && entry.labels.trim_end().ends_with(';');
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => {
                depth = depth.saturating_sub(1);
                entry.labels.push(';');
            }
            _ if depth > 0 => entry.labels.push(c),
            ',' if in_number => entry.amount.push(c),
            ',' | ';' | '\n' | '*' => entries.push(std::mem::take(&mut entry)),
            '0'..='9' if follows_label => {
                entries.push(std::mem::replace(
                    &mut entry,
                    Entry { amount: c.into(), ..Entry::default() },
                ));
            }
            'x' if entry.labels.is_empty() => entry.amount.push(c),
            _ if c.is_alphabetic() || !entry.labels.is_empty() => entry.labels.push(c),
            _ => entry.amount.push(c),
        }
    }
    entries.push(entry);
    entries.retain(|entry| !entry.amount.trim().is_empty());
    entries
}

/// The size of one blow, where `28x2` and `15+15` are two of them.
fn blow(amount: &str, scale: Scale) -> Result<Option<Tenths>, String> {
    let read = |text: &str| quantity(Stat::MaxHit, scale, &Raw::from(text));
    let count = |text: &str| matches!(text.trim(), "2" | "3" | "4");
    match (amount.split_once(['x', '×']), amount.split_once('+')) {
        (Some((a, b)), _) if count(a) != count(b) => read(if count(a) { b } else { a }),
        (_, Some((a, b))) if a.trim() == b.trim() => read(a),
        _ => read(amount),
    }
}

/// Sets the max hit, and one for each style if there are several. An error without a text leaves
/// the wording to the caller.
pub(super) fn read_hits(text: &str, scale: Scale, stats: &mut Stats) -> Result<(), Option<String>> {
    let mut hits: Vec<(Option<Style>, Tenths)> = Vec::new();
    let mut is_doubtful = false;
    for Entry { amount, labels } in entries(&text.to_lowercase()) {
        let styles = styles_in(&labels);
        let is_ordinary = styles.is_some()
            || words(&labels).all(|word| word.parse::<u32>().is_ok())
            || has_any(&labels, ORDINARY);
        if !is_ordinary || has_any(&labels, SPECIAL) {
            continue;
        }
        let Some(hit) = blow(&amount, scale).inspect_err(|_| is_doubtful = true).unwrap_or(None)
        else {
            continue;
        };
        let owners: Vec<_> = styles.map_or(vec![None], |styles| styles.iter().map(Some).collect());
        for owner in owners {
            match hits.iter().find(|(other, _)| *other == owner) {
                Some((_, other)) if *other != hit => {
                    return Err(Some("gives several ordinary hits; keep one".into()));
                }
                Some(_) => {}
                None => hits.push((owner, hit)),
            }
        }
    }
    let of = |owner: Option<Style>| hits.iter().find(|(other, _)| *other == owner).copied();
    let Some((owner, hit)) = of(None).or(of(stats.style())).or(hits.first().copied()) else {
        return if is_doubtful { Err(None) } else { Ok(()) };
    };
    let labelled = Styles::of(hits.iter().filter_map(|(owner, _)| *owner));
    if owner.is_some() || stats.styles().is_some() {
        stats.set_styles(merge(merge(owner.map(Styles::from), stats.styles()), labelled));
    }
    for (style, hit) in &hits {
        if let Some(style) = style {
            stats.set(style.max_hit(), *hit);
        }
    }
    stats.set(Stat::MaxHit, hit);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(text: &str) -> Result<[Option<i64>; 4], Option<String>> {
        let mut stats = Stats::default();
        read_hits(text, Scale::X1, &mut stats)?;
        Ok([Stat::MaxHit, Stat::MeleeMaxHit, Stat::RangedMaxHit, Stat::MagicMaxHit]
            .map(|stat| stats.whole(stat)))
    }

    #[test]
    fn a_hit_for_each_style() {
        assert_eq!(hits("60 (Melee), 35 (Ranged)"), Ok([Some(60), Some(60), Some(35), None]));
        assert_eq!(
            hits("18 (Melee; Magic), 50 (Dragonfire)"),
            Ok([Some(18), Some(18), None, Some(18)])
        );
        assert_eq!(hits("28x2 (Magic)\n 21 Ranged"), Ok([Some(28), None, Some(21), Some(28)]));
    }

    #[test]
    fn special_attacks_are_not_ordinary_hits() {
        for text in [
            "21 (Melee), 50+ (Dragonfire)",
            "50 (Dragonfire), 21",
            "21, 14 (without a nose peg)",
            "21 (normal), 30 (Protect from Melee)",
            "21 (melee) 40 (special attack)",
            "21 (approx) (40 for the battle against players)",
            "21+21 (default), 30+30 (empowered)",
        ] {
            assert!(matches!(hits(text), Ok([Some(21), None | Some(21), None, None])), "{text}");
        }
        assert_eq!(hits("50 (Dragonfire)"), Ok([None; 4]));
        assert!(hits("8\n14").is_err());
    }

    #[test]
    fn the_last_word_of_a_hybrid_picks_the_level() {
        let main = |text| styles(text).unwrap().map(|styles| styles.main);
        assert_eq!(main("Magical melee"), Some(Style::Melee));
        assert_eq!(main("Ranged magic, Melee"), Some(Style::Magic));
        assert_eq!(main("Dragonfire"), None);
        assert!(styles("mele").is_err());
    }
}
