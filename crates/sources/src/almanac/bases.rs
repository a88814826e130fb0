//! A digest of each record of the bases as they were published, which shows what a fork has changed.
//!
//! A line of `bases.tsv` has a base, an id, and two characters for that id and each one after it.

use std::collections::HashMap;

const LETTERS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const NO_RECORD: Digest = *b"..";
const IDS_A_LINE: u32 = 64;

pub type Digest = [u8; 2];

pub fn digest(checksum: u32) -> Digest {
    [checksum / 36, checksum].map(|part| LETTERS[part as usize % 36])
}

/// By id. It is empty for a base that the almanac does not have.
pub fn published(base: &str) -> HashMap<u32, Digest> {
    let mut digests = HashMap::new();
    for line in include_str!("../../almanac/bases.tsv").lines() {
        let Some(rest) = line.strip_prefix(base).and_then(|rest| rest.strip_prefix('\t')) else {
            continue;
        };
        let Some((Ok(first), text)) =
            rest.split_once('\t').map(|(id, text)| (id.parse::<u32>(), text))
        else {
            continue;
        };
        let pairs = text.as_bytes().as_chunks::<2>().0.iter().copied();
        digests.extend((first..).zip(pairs).filter(|(_, digest)| *digest != NO_RECORD));
    }
    digests
}

/// The lines of one base.
pub fn lines(base: &str, digests: &HashMap<u32, Digest>) -> String {
    let mut firsts: Vec<u32> = digests.keys().map(|id| id - id % IDS_A_LINE).collect();
    firsts.sort_unstable();
    firsts.dedup();
    let mut text = String::new();
    for first in firsts {
        let pairs = (first..first.saturating_add(IDS_A_LINE))
            .flat_map(|id| digests.get(&id).copied().unwrap_or(NO_RECORD));
        text += &format!(
            "{base}\t{first}\t{}\n",
            pairs.map(char::from).collect::<String>().trim_end_matches('.')
        );
    }
    text
}
