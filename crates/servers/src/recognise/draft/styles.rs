//! A server's words or codes for attack styles.

use std::collections::BTreeMap;

use super::column::Column;
use super::identity::Monster;
use super::keys::Hint;
use npcstat_core::stats::MeleeType;
use npcstat_core::stats::Stat;
use npcstat_core::stats::Style;

/// For `melee`, `ranged`, `magic` or a melee type, the server's words, the commonest first.
pub(super) type Words = BTreeMap<&'static str, Vec<String>>;

/// A code stands for the style of this share of its known monsters, and of at least so many.
const LEAST_SHARE: f64 = 0.7;
const FEWEST: usize = 3;

/// A word for several styles at once has no meaning here, and stays as it is.
pub(super) fn meaning(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    let word = word.trim_start_matches('^').trim_end_matches("_style");
    match word {
        "melee" => Some("melee"),
        "range" | "ranged" | "ranging" => Some("ranged"),
        "mage" | "magic" => Some("magic"),
        _ => MeleeType::named(word).map(MeleeType::name),
    }
}

fn meaning_of_code(column: &Column, code: &str, monsters: &[Monster]) -> Option<&'static str> {
    let holders = column.cells.iter().filter(|(_, text)| **text == *code);
    let known: Vec<Style> =
        holders.filter_map(|(record, _)| monsters[*record].truth.as_ref()?.style()).collect();
    let is_shown = |style: &Style| {
        let count = known.iter().filter(|own| *own == style).count();
        count >= FEWEST && count as f64 >= LEAST_SHARE * known.len() as f64
    };
    Style::ALL.into_iter().find(is_shown).map(Style::name)
}

/// The words of a column that holds the style, and the evidence for that.
pub(super) fn words_of(column: &Column, monsters: &[Monster]) -> Option<(Words, String)> {
    /// No server has more styles than this.
    const MOST_WORDS: usize = 40;
    let is_named = column.hint() == Hint::Surely(Stat::Style);
    if !(is_named || column.hint() == Hint::Nothing && !column.is_numeric())
        || column.path.list().is_some()
    {
        return None;
    }
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, text) in &column.cells {
        *counts.entry(text).or_default() += 1;
    }
    let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let (mut words, mut understood, mut in_melee) = (Words::new(), 0, 0);
    for (word, count) in counts.into_iter().take(MOST_WORDS) {
        let is_code = word.parse::<i64>().is_ok();
        let Some(style) =
            (if is_code { meaning_of_code(column, word, monsters) } else { meaning(word) })
        else {
            continue;
        };
        words.entry(style).or_default().push(word.to_owned());
        understood += count;
        in_melee += if ["ranged", "magic"].contains(&style) { 0 } else { count };
    }
    // A column of weaknesses has the same words, and far fewer of them for melee.
    let is_style = 2 * understood > column.cells.len()
        && if is_named {
            !column.is_numeric() || words.len() > 1
        } else {
            2 * in_melee > understood && words.contains_key("melee")
        };
    is_style.then(|| {
        (words, format!("{understood} of its {} values stand for a style", column.cells.len()))
    })
}
