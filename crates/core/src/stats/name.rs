//! Monsters' names, as they are compared and as they stand in a spreadsheet.

use unicode_normalization::UnicodeNormalization;

pub fn without_colour(name: &str) -> String {
    let mut parts = name.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_colour = |tag: &str| {
            ["col=", "/col"]
                .iter()
                .any(|start| tag.get(..4).is_some_and(|own| own.eq_ignore_ascii_case(start)))
        };
        match part.split_once('>').filter(|(tag, _)| is_colour(tag)) {
            Some((_, text)) => plain.push_str(text),
            None => plain.extend(["<", part]),
        }
    }
    plain
}

/// `Skeleton` of `Skeleton (Ape Atoll)`.
pub fn without_qualifier(name: &str) -> Option<&str> {
    name.trim_end().strip_suffix(')')?.rsplit_once('(').map(|(name, _)| name)
}

/// What namesakes share, whatever qualifies their names.
pub fn family_key(name: &str) -> String {
    name_key(without_qualifier(name).unwrap_or(name))
}

/// Whether a label such as `hobgoblin_armed` can stand for an NPC of this name. It can if a word
/// of either starts as one of the other does, or if it spells the name's initials.
pub fn label_fits(label: &str, name: &str) -> bool {
    const START: usize = 4;
    let [label, name] = [label, name].map(|text| without_colour(text).to_lowercase());
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphabetic() && c != '\'')
            .filter(|word| !word.is_empty())
            .map(|word| word.replace('\'', ""))
            .collect()
    };
    let (ours, theirs) = (words(&label), words(&name));
    let shares_a_word = |words: &[String], other: &[String]| {
        let other = other.concat();
        words.iter().any(|word| {
            word.len() > 2 && other.contains(&word.chars().take(START).collect::<String>())
        })
    };
    let initials: String = theirs.iter().filter_map(|word| word.chars().next()).collect();
    ours.is_empty()
        || theirs.is_empty()
        || ours.concat() == theirs.concat()
        || ours.contains(&initials)
        || shares_a_word(&theirs, &ours)
        || shares_a_word(&ours, &theirs)
}

/// A name without its letter case, spacing or colour tags.
pub fn name_key(name: &str) -> String {
    let mut name = without_colour(name).to_lowercase();
    if !name.is_ascii() {
        name = name.replace('’', "'").nfkc().collect();
    }
    name.retain(|c| !c.is_whitespace() && !c.is_control() && c != '_');
    name
}

/// Whether a spreadsheet would run this as a formula, or it could be taken for a guarded one.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Takes off the apostrophe that was put before a formula.
pub fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
