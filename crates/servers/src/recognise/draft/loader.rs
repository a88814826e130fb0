//! What the server's own loader settles about a draft: which keys it reads, and which words it takes.

use super::sheet::Sheet;
use super::weigh::Weighed;
use crate::code::Source;
use crate::syntax::Syntax;
use npcstat_core::stats::Stat;

/// A key is a stray one if fewer records than one in so many have it, while others are nearly everywhere.
const RARE: usize = 5;

/// The enum of the loader's own field says how each style is spelled. `common` are the loader's other keys.
fn keep_words_of_enum(weighed: &mut Weighed, key: &str, common: &[&str], source: &Source) {
    let Some(words) = weighed.field.as_mut().and_then(|field| field.words.as_mut()) else { return };
    let spelled: Vec<String> = words.values().flatten().cloned().collect();
    let mut enums = source.enums_with(&spelled.iter().map(String::as_str).collect::<Vec<_>>());
    // The field's type stands on the line that declares it, or that reads its key.
    let in_loader = source.lines_naming(key, common).concat();
    let beside_key = if enums.iter().any(|(name, _)| in_loader.contains(name)) {
        in_loader
    } else {
        source.lines_naming(key, &[]).concat()
    };
    if enums.iter().any(|(name, _)| beside_key.contains(name)) {
        enums.retain(|(name, _)| beside_key.contains(name));
    } else {
        enums.retain(|(_, constants)| {
            words.values().all(|own| own.iter().any(|word| constants.contains(&word.as_str())))
        });
    }
    let constants: Vec<&str> = enums.into_iter().flat_map(|(_, constants)| constants).collect();
    for (meaning, own) in words.iter_mut().filter(|_| !constants.is_empty()) {
        for word in own.extract_if(.., |word| !constants.contains(&word.as_str())) {
            weighed.evidence += &format!("; the code's enum has no {}", word.escape_debug());
        }
        if own.is_empty() {
            own.extend(
                constants
                    .iter()
                    .find(|constant| super::styles::meaning(constant) == Some(meaning))
                    .map(|constant| constant.to_string()),
            );
        }
    }
    words.retain(|_, own| !own.is_empty());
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
    let is_named = |key: &str| !source.lines_naming(key, &[]).is_empty();
    // Where the source names few of the keys, the loader is not among it, or makes the keys up.
    let names_most_keys = !matches!(sheet.syntax, Syntax::Columns(_))
        && 2 * settled.iter().filter(|column| is_named(column.key())).count() > settled.len();
    let has_common_level = columns_weighed.iter().any(|weighed| {
        weighed.field.is_some()
            && weighed.candidate.is_level()
            && common.contains(&sheet.columns[weighed.column].key())
    });
    for weighed in columns_weighed.iter_mut().filter(|weighed| weighed.field.is_some()) {
        let column = &sheet.columns[weighed.column];
        keep_words_of_enum(weighed, column.key(), &common, source);
        if names_most_keys && !is_named(column.key()) {
            weighed.evidence += ", but no source file names that key";
            weighed.field = None;
            continue;
        }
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
