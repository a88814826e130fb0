//! Matrix's packed twins. The server reads a text only while its twin is missing, so the two
//! change together, and a twin is never deleted.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use crate::mapping::Quirks;
use crate::syntax::Member;
use crate::{ServerFile, Tree, each_record};
use npcstat_core::error::{Result, refuse};
use npcstat_core::files::view;
use npcstat_core::files::{self, Lines};
use npcstat_core::messages::{Concern, Diagnostics, counted};

/// For each part of the mapping: its twin's name, and the bytes of each of a line's values.
const TWINS: [(&str, &[usize]); 2] = [
    ("packedCombatDefinitions.ncd", &[2, 2, 2, 2, 2, 1, 1, 4, 2, 1, 2, 2, 1]),
    ("packedBonuses.nb", &[2; 11]),
];
const STYLES: [&str; 5] = ["MELEE", "RANGE", "MAGE", "SPECIAL", "SPECIAL2"];
const TEMPERS: [&str; 2] = ["PASSIVE", "AGRESSIVE"];
const ID_BYTES: usize = 2;

/// The packed record that counts for each id.
type Packed = BTreeMap<[u8; ID_BYTES], Vec<u8>>;

pub struct Twin {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    widths: &'static [usize],
}

fn id_of(record: &[u8]) -> [u8; ID_BYTES] {
    [record[0], record[1]]
}

fn pack_line(line: &Member<'_>, widths: &[usize]) -> Option<Vec<u8>> {
    let (mut values, mut bytes) = (line.value.texts(), Vec::new());
    for width in widths {
        let text = values.next()?;
        let code = |words: &[&str]| words.iter().position(|word| word.eq_ignore_ascii_case(text));
        let number = match code(&STYLES).or(code(&TEMPERS)) {
            Some(code) => code as i64,
            None => text.parse().ok()?,
        };
        bytes.extend(&number.to_be_bytes()[8 - width..]);
    }
    Some(bytes)
}

/// A record for each line of a text, in its order, as the server would pack it.
fn pack(tree: &Tree, part: usize, text: &[u8]) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    // Lines of columns always parse.
    let _ = each_record(&tree.server().parts[part], &view(text), &mut |line| {
        records.extend(pack_line(&line, TWINS[part].1))
    });
    records
}

fn by_id<'a>(records: impl Iterator<Item = &'a [u8]>) -> Packed {
    records.map(|record| (id_of(record), record.to_vec())).collect()
}

impl Twin {
    /// The twin of a text, if it has one.
    pub fn of(tree: &Tree, file: &ServerFile) -> Result<Option<Self>> {
        let Some(&(name, widths)) = TWINS.get(file.part) else { return Ok(None) };
        let path = file.path.with_file_name(name);
        if tree.server().about.quirks != Some(Quirks::Matrix) || !path.exists() {
            return Ok(None);
        }
        let twin = Self { bytes: files::read(&path)?, path, widths };
        if !twin.bytes.len().is_multiple_of(twin.width()) {
            refuse!(
                "{} is damaged: its {} bytes are no whole number of records of {}; restore it from version control",
                twin.path.display(),
                twin.bytes.len(),
                twin.width()
            );
        }
        Ok(Some(twin))
    }

    fn width(&self) -> usize {
        self.widths.iter().sum()
    }

    fn records(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.width())
    }

    /// Its bytes once it agrees with this text. Records that a later one supersedes stay.
    pub fn following(&self, tree: &Tree, part: usize, text: &[u8]) -> Vec<u8> {
        let lines = pack(tree, part, text);
        // A twin in the order of its text stays so, whatever order our records were added in.
        let is_in_order = |file: &ServerFile| {
            pack(tree, part, &file.bytes)
                .iter()
                .map(|line| id_of(line))
                .eq(self.records().map(id_of))
        };
        if tree.files.iter().filter(|file| file.part == part).any(is_in_order) {
            return lines.concat();
        }
        let wanted = by_id(lines.iter().map(Vec::as_slice));
        let (mut seen, mut records) = (HashSet::new(), Vec::new());
        for old in self.records().rev() {
            match wanted.get(&id_of(old)) {
                Some(new) if seen.insert(id_of(old)) => records.push(&new[..]),
                Some(_) => records.push(old),
                None => {}
            }
        }
        records.reverse();
        records.extend(lines.iter().map(Vec::as_slice).filter(|line| !seen.contains(&id_of(line))));
        records.concat()
    }
}

/// Without a twin the server packs the text, and stops at the first line that is untidy.
fn warn_of_untidy_line(file: &ServerFile, report: &mut Diagnostics) {
    let text = view(&file.bytes);
    let is_untidy = |line: &&str| {
        let is_comment = line.starts_with("//");
        !is_comment
            && (line.is_empty()
                || line.trim() != *line
                || line.contains("//")
                || line.contains("  ")
                || line.starts_with('\u{FEFF}'))
    };
    if let Some(line) = text.lines().find(is_untidy) {
        let number = Lines::of(&text).at(line.as_ptr().addr() - text.as_ptr().addr());
        let message = format!(
            "{}, line {number}: Matrix stops reading at an empty line, a stray space or a comment after the values",
            file.path.display()
        );
        report.add(Concern::ServerHazard, message);
    }
}

/// The text that a twin stands for. Each NPC keeps its line, and those that the text lacks follow.
fn unpack(tree: &Tree, file: &ServerFile, twin: &Twin) -> String {
    let line = |record: Vec<u8>| {
        let (mut rest, mut words) = (&record[..], Vec::new());
        for (column, width) in twin.widths.iter().enumerate() {
            let number =
                rest[..*width].iter().fold(0, |number, byte| number << 8 | i64::from(*byte));
            let word = |words: &[&str]| {
                words.get(number as usize).map_or(number.to_string(), ToString::to_string)
            };
            words.push(match (file.part, column) {
                (_, 0) => format!("{number} -"),
                (0, 9) => word(&STYLES),
                (0, 12) => word(&TEMPERS),
                (0, 1 | 8) => number.to_string(),
                _ if *width == 2 => (number as i16).to_string(),
                _ => number.to_string(),
            });
            rest = &rest[*width..];
        }
        words.join(" ")
    };
    let mut packed = by_id(twin.records());
    let mut lines = vec!["//".to_owned(); Lines::of(&view(&file.bytes)).at(file.bytes.len())];
    for record in tree.records[file.records.clone()].iter().rev() {
        let id = record.written_ids.first().and_then(|id| u16::try_from(*id).ok());
        let at = record
            .identity
            .place
            .line_number()
            .and_then(|number| lines.get_mut(number as usize - 1));
        if let (Some(own), Some(at)) = (id.and_then(|id| packed.remove(&id.to_be_bytes())), at) {
            *at = line(own);
        }
    }
    lines.extend(packed.into_values().map(line));
    lines.join("\n")
}

/// Makes the tree hold what the server reads, where a twin and its text disagree. Such a tree must
/// not be written.
pub fn read_in_place_of_texts(tree: &mut Tree) -> Result<()> {
    let mut texts = HashMap::new();
    for file in &tree.files {
        if let Some(twin) = Twin::of(tree, file)? {
            texts.insert(file.path.clone(), unpack(tree, file, &twin).into_bytes());
        }
    }
    let read =
        |path: &std::path::Path| texts.get(path).cloned().map_or_else(|| files::read(path), Ok);
    *tree = Tree::read_files(tree.found.clone(), &read, &mut Diagnostics::default())?;
    Ok(())
}

/// Refuses a server that loads neither its texts nor their twins, and says why a text cannot be
/// written if it disagrees with its twin. After a write that `was_cut_short`, a twin may lag behind
/// its text, and the next write mends that.
pub fn confirm(
    tree: &Tree,
    was_cut_short: bool,
    report: &mut Diagnostics,
) -> Result<Option<String>> {
    if tree.server().about.quirks != Some(Quirks::Matrix) {
        return Ok(None);
    }
    for file in tree.files.iter().filter(|file| file.part < TWINS.len()) {
        let Some(twin) = Twin::of(tree, file)? else {
            let ratings = file.path.with_file_name(TWINS[1].0);
            let has_only_packed_ratings =
                ratings.exists() && tree.files.iter().all(|file| file.part == 0);
            let has_xml =
                files::folder_of(&file.path).join("../xml/npcCombatDefinitions.xml").exists();
            if file.part == 0 && (has_only_packed_ratings || has_xml) {
                refuse!(
                    "this server does not load {}, as it has no packed copy of that file; \
                     forks of build 637 load data/xml/npcCombatDefinitions.xml, for which `npcstat servers --draft` works out a mapping",
                    file.path.display()
                );
            }
            warn_of_untidy_line(file, report);
            continue;
        };
        let (packed, lines) = (by_id(twin.records()), pack(tree, file.part, &file.bytes));
        let written = by_id(lines.iter().map(Vec::as_slice));
        let mut differing: Vec<_> = packed
            .keys()
            .chain(written.keys())
            .filter(|id| packed.get(*id) != written.get(*id))
            .collect();
        differing.sort();
        differing.dedup();
        if let (Some(first), false) = (differing.first(), was_cut_short) {
            return Ok(Some(format!(
                "{} and {} disagree on {}, such as {}, and the server reads only the first; if the text is right, \
                 move the packed file away, start the server once so that it packs a new one, and run this again",
                twin.path.display(),
                files::short_name(&file.path),
                counted(differing.len(), "NPC"),
                u16::from_be_bytes(**first)
            )));
        }
    }
    Ok(None)
}
