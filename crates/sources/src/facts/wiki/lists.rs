//! Pages of 2012 that list a monster's combat levels in one field, and its other values beside them.

/// A comma before three digits parts two entries only if they are of like size, as `90,110` are
/// and `1,200` are not.
fn is_thousands(before: &str, after: &str) -> bool {
    let digits = |text: &str| text.chars().take_while(char::is_ascii_digit).collect::<String>();
    let (left, right) = (digits(before.trim_start()), digits(after));
    let is_alike = left
        .parse::<u64>()
        .ok()
        .zip(right.parse::<u64>().ok())
        .is_some_and(|(left, right)| right / 8 < left);
    right.len() == 3 && left == before.trim_start() && (right.starts_with('0') || !is_alike)
}

/// The entries of a list of plain numbers, without their remarks. Any other text is one entry.
pub(super) fn entries(text: &str) -> Vec<String> {
    let has_styles = crate::facts::styles(text).is_ok_and(|styles| styles.is_some());
    let bare: String = text
        .split(['(', ')'])
        .step_by(2)
        .collect::<String>()
        .replace(" and ", ";")
        .replace(" or ", ";");
    let mut entries: Vec<String> = Vec::new();
    for part in bare.split(['/', '\n', ';', '&']) {
        let mut before: Option<&str> = None;
        for piece in part.split(',') {
            match (entries.last_mut(), before) {
                (Some(last), Some(before)) if is_thousands(before, piece) => {
                    last.push_str(piece.trim())
                }
                _ => {
                    entries.extend(Some(piece.trim().to_owned()).filter(|piece| !piece.is_empty()))
                }
            }
            before = Some(piece);
        }
    }
    let is_entry = |entry: &String| {
        entry == "?" || entry.trim_start_matches('~').trim_end_matches('?').parse::<u32>().is_ok()
    };
    let is_list = entries.len() > 1
        && entries.iter().all(is_entry)
        && !has_styles
        && !crate::facts::attacks::is_special(text);
    if is_list { entries } else { vec![text.to_owned()] }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comma_parts_entries_or_thousands() {
        for (text, expected) in [
            ("75, 82,86", "75|82|86"),
            ("90,110", "90|110"),
            ("1,200", "1,200"),
            ("12,500", "12,500"),
            ("1,000/1,250", "1000|1250"),
            ("9 (unarmed)\n13 (armed)", "9|13"),
            ("80 (Melee), 60 (Magic)", "80 (Melee), 60 (Magic)"),
        ] {
            assert_eq!(super::entries(text).join("|"), expected);
        }
    }
}
