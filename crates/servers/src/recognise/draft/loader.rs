//! What the server's own loader settles about a draft: which keys it reads, and which words it takes.

use super::sheet::Sheet;
use super::weigh::Weighed;
use crate::code::Source;
use crate::syntax::Syntax;
use npcstat_core::stats::Stat;

/// A key is a stray one if fewer records than one in so many have it, while others are nearly everywhere.
const RARE: usize = 5;

/// The enum that has most of the files' words says how each style is spelled.
fn keep_words_of_enum(weighed: &mut Weighed, source: &Source) {
    let Some(words) = weighed.field.as_mut().and_then(|field| field.words.as_mut()) else { return };
    let Some(commonest) =
        words.get("melee").or(words.values().next()).and_then(|own| own.first()).cloned()
    else {
        return;
    };
    let styles_in = |constants: &Vec<&str>| {
        words
            .values()
            .filter(|own| own.iter().any(|word| constants.contains(&word.as_str())))
            .count()
    };
    let enums: Vec<_> = source
        .enums_with(&commonest)
        .into_iter()
        .filter(|own| styles_in(own) == words.len())
        .collect();
    // Where enums disagree, there is no telling which of them the loader uses.
    let is_known = |word: &String| enums.iter().any(|constants| constants.contains(&word.as_str()));
    for own in words.values_mut().filter(|_| !enums.is_empty()) {
        for word in own.extract_if(.., |word| !is_known(word)) {
            weighed.evidence += &format!("; the code's enum has no {}", word.escape_debug());
        }
    }
}

pub(super) fn confirm(sheet: &Sheet, source: &Source, columns_weighed: &mut [Weighed]) {
    let settled: Vec<_> = columns_weighed
        .iter()
        .filter(|weighed| weighed.field.is_some())
        .map(|weighed| &sheet.columns[weighed.column])
        .collect();
    let is_at_top = |column: &&&super::column::Column| {
        column.path.len() == 1 && !matches!(sheet.syntax, Syntax::Columns(_))
    };
    let common: Vec<&str> = settled
        .iter()
        .filter(is_at_top)
        .filter(|column| 10 * column.cells.len() >= 9 * sheet.len())
        .map(|column| column.key())
        .collect();
    // The loader is the file that has the keys which nearly all records have.
    let read = if common.len() > 1 { source.words_beside(&common) } else { Default::default() };
    let has_common_level = columns_weighed.iter().any(|weighed| {
        weighed.field.is_some()
            && weighed.candidate.is_level()
            && common.contains(&sheet.columns[weighed.column].key())
    });
    for weighed in columns_weighed.iter_mut().filter(|weighed| weighed.field.is_some()) {
        let column = &sheet.columns[weighed.column];
        keep_words_of_enum(weighed, source);
        if !is_at_top(&&column) || read.contains(column.key()) {
            continue;
        }
        // Few monsters have a magic or a ranged level, so those keys are rare in any server.
        let is_for_all = [Stat::Attack, Stat::Strength, Stat::Defence].contains(&weighed.candidate);
        if !read.is_empty() {
            weighed.evidence += ", but the server's loader has no such key";
            weighed.field = None;
        } else if has_common_level && is_for_all && RARE * column.cells.len() < sheet.len() {
            weighed.evidence +=
                &format!(", but only {} of {} records have it", column.cells.len(), sheet.len());
            weighed.field = None;
        }
    }
}
