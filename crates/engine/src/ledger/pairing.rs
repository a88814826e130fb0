//! Which of the lock's lines is about which record, after people have moved and edited both.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::lock::{BETWEEN_IDS, Entry, Line, Lock, Locked, State, plain_key, value_of};
use npcstat_core::files::{folder_of, view};
use npcstat_core::stats::Value;
use npcstat_servers::mapping::Repeats;
use npcstat_servers::syntax::Path;
use npcstat_servers::{Part, Record, RecordId, Tree};

/// Limits the work for an NPC with very many spawns that have all been edited.
const MOST_CANDIDATES: usize = 256;

/// What the lock calls a record: its ids, or else its label or its names.
pub fn key_of(record: &Record, ids: &[u32]) -> String {
    if !ids.is_empty() {
        return ids.iter().map(u32::to_string).collect::<Vec<_>>().join(BETWEEN_IDS);
    }
    match &record.label {
        Some(label) => label.to_string(),
        None => record.written_names.join(BETWEEN_IDS),
    }
}

/// What the lock calls each part of the mapping.
pub fn section_names(tree: &Tree) -> Vec<String> {
    let name = &tree.server().name;
    let of_part = |part| if part == 0 { name.clone() } else { format!("{name}-{}", part + 1) };
    (0..tree.server().parts.len()).map(of_part).collect()
}

/// Whether records of this part are told apart by their content, when so many share a key.
pub fn needs_content(part: &Part, sharing_a_key: usize) -> bool {
    part.repeats == Repeats::Apart || sharing_a_key > 1
}

/// All that a record holds, in a form that no layout changes. `text` is that of its span.
pub fn content_of(part: &Part, record: &Record, text: &[u8]) -> Option<String> {
    Some(part.syntax.record(&view(text)).ok()?.get(&record.within)?.leaves().join(" "))
}

/// How well a line suits a record. An earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    is_as_added: bool,
    equal_leaves: usize,
    holds_our_values: bool,
    is_in_same_file: bool,
    has_same_key: bool,
}

struct Pairing<'a> {
    tree: &'a Tree,
    /// What the lock calls each file of the tree.
    files: &'a [String],
    /// A line leaves when it is paired.
    lines: Vec<Option<Line>>,
    paired: Vec<(RecordId, Line)>,
    /// The new name of each file that is gone, and whose records were found in another.
    renamed: HashMap<String, String>,
}

/// A record that has no line yet.
struct Unpaired {
    record: RecordId,
    key: String,
    content: Option<String>,
}

impl Pairing<'_> {
    fn holds(&self, record: RecordId, entry: &Entry) -> bool {
        match self.tree.fields_of(record).find(|(_, field)| field.path_text == entry.path) {
            Some((id, field)) => {
                self.tree[record].value(id).map(Value::plain)
                    == value_of(field, &entry.wrote).map(Value::plain)
            }
            // The mapping has lost the field, so its text is looked up by the lock's own path.
            None => Path::try_from(entry.path.to_string()).is_ok_and(|path| {
                self.tree.text_at(record, &path).as_deref() == Some(&*entry.wrote)
            }),
        }
    }

    fn likeness(&self, unpaired: &Unpaired, line: &Line) -> Option<Likeness> {
        let mut equal_leaves = 0;
        if let (Some(now), Some(then)) = (&unpaired.content, &line.content) {
            let now: Vec<&str> = now.split(' ').collect();
            equal_leaves = then.split(' ').filter(|leaf| now.contains(leaf)).count();
        }
        let (record, entries) = (unpaired.record, &line.locked.entries);
        let file = &self.files[self.tree[record].file.0];
        let likeness = Likeness {
            is_as_added: line.locked.is_text_as_added(self.tree.text_of(record)),
            equal_leaves,
            holds_our_values: line
                .old
                .as_ref()
                .map_or(entries.is_empty(), |old| old.is_held_by(self.tree, record))
                || entries.iter().any(|entry| self.holds(record, entry)),
            is_in_same_file: line.file.as_ref().is_none_or(|own| own == file),
            has_same_key: line.key == unpaired.key,
        };
        // A record that we added is known by its text, so a person's record is never taken for it.
        let is_another =
            line.locked.is_added() && !likeness.is_in_same_file && !likeness.is_as_added;
        (!is_another).then_some(likeness)
    }

    fn take(&mut self, record: RecordId, line: usize) {
        if let Some(line) = self.lines[line].take() {
            let now = &self.files[self.tree[record].file.0];
            if let Some(old) =
                line.file.as_ref().filter(|old| *old != now && !self.files.contains(old))
            {
                self.renamed.insert(old.clone(), now.clone());
            }
            self.paired.push((record, line));
        }
    }

    /// Pairs the records that are just as the lock left them, which is nearly all of them.
    fn pair_unchanged(&mut self, unpaired: &mut Vec<Unpaired>, lines: &[usize]) {
        let mut by_identity: HashMap<(String, Option<String>), Vec<usize>> = HashMap::new();
        for &at in lines.iter().rev() {
            let Some(line) = &self.lines[at] else { continue };
            let key = if line.content.is_some() { plain_key(&line.key) } else { &line.key };
            by_identity.entry((key.into(), line.content.clone())).or_default().push(at);
        }
        unpaired.retain(|one| {
            let by_content = (plain_key(&one.key).to_owned(), one.content.clone());
            let identity = match one.content {
                Some(_) if by_identity.contains_key(&by_content) => by_content,
                _ => (one.key.clone(), None),
            };
            let Some(candidates) = by_identity.get_mut(&identity) else { return true };
            let line = candidates.last().and_then(|at| self.lines[*at].as_ref());
            let fits = line.and_then(|line| self.likeness(one, line)).is_some_and(|likeness| {
                likeness.is_in_same_file && (likeness.holds_our_values || identity.1.is_some())
            });
            if let Some(at) = candidates.pop_if(|_| fits) {
                self.take(one.record, at);
            }
            !fits
        });
    }

    /// Pairs the rest with the lines that share an id with them, the most alike first.
    fn pair_changed(&mut self, unpaired: &[Unpaired], lines: &[usize]) {
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        for &at in lines {
            for id in self.lines[at].iter().flat_map(|line| plain_key(&line.key).split(BETWEEN_IDS))
            {
                by_id.entry(id).or_default().push(at);
            }
        }
        let mut pairs = Vec::new();
        for (number, one) in unpaired.iter().enumerate() {
            let candidates = plain_key(&one.key).split(BETWEEN_IDS).filter_map(|id| by_id.get(id));
            for &at in candidates.flatten().take(MOST_CANDIDATES) {
                let likeness = self.lines[at].as_ref().and_then(|line| self.likeness(one, line));
                pairs.extend(likeness.map(|likeness| (likeness, number, at)));
            }
        }
        pairs.sort_by(|a, b| b.0.cmp(&a.0));
        let mut is_paired = vec![false; unpaired.len()];
        for (likeness, number, at) in pairs {
            let (false, Some(line)) = (is_paired[number], &self.lines[at]) else { continue };
            is_paired[number] = true;
            let is_file_away = line.file.as_ref().is_some_and(|file| !self.files.contains(file));
            if likeness.holds_our_values || !is_file_away {
                self.take(unpaired[number].record, at);
                continue;
            }
            // It was renamed and edited, or it is another record while ours is away. Either way
            // its values are a person's, and the line waits for its own file.
            let edited = |entry: &Entry| Entry { state: State::Edited, ..entry.clone() };
            let entries = line.locked.entries.iter().map(edited).collect();
            let locked = Locked { entries, ..Locked::default() };
            self.paired.push((unpaired[number].record, Line { locked, old: None, ..line.clone() }));
        }
    }

    fn records_of(&self, part: usize, lines: &[usize]) -> Vec<Unpaired> {
        let tree = self.tree;
        let mut unpaired = Vec::new();
        let mut counts: HashMap<String, usize> = HashMap::new();
        for record in tree.ids().filter(|record| tree.file_of(*record).part == part) {
            let key = key_of(&tree[record], &tree[record].written_ids);
            let count = counts.entry(key.clone()).or_default();
            *count += 1;
            let key = if *count == 1 { key } else { format!("{key} #{count}") };
            unpaired.push(Unpaired { record, key, content: None });
        }
        let stored = lines.iter().filter_map(|at| self.lines[*at].as_ref());
        let with_content: std::collections::HashSet<&str> =
            stored.filter(|line| line.content.is_some()).map(|line| plain_key(&line.key)).collect();
        unpaired.par_iter_mut().filter(|one| with_content.contains(plain_key(&one.key))).for_each(
            |one| {
                let record = one.record;
                one.content = content_of(tree.part_of(record), &tree[record], tree.text_of(record));
            },
        );
        unpaired
    }
}

/// Takes each line that is about a record out of the lock.
pub fn pair(tree: &Tree, files: &[String], lock: &mut Lock) -> Vec<(RecordId, Line)> {
    let lines = std::mem::take(&mut lock.lines);
    // A line goes by its file, so that the mapping may get another name, or other parts.
    let parts = tree.files.iter().map(|file| file.part);
    let part_of_file: HashMap<&String, usize> = files.iter().zip(parts).collect();
    let sections = section_names(tree);
    let mut by_part = vec![Vec::new(); sections.len()];
    for (at, line) in lines.iter().enumerate() {
        let by_file = line.file.as_ref().and_then(|file| part_of_file.get(file).copied());
        let by_name = || sections.iter().position(|name| *name == line.section);
        // If the file has been renamed too, only the number of the part is left to go by.
        let by_number = || {
            let is_gone = !folder_of(&lock.path).join(line.file.as_ref()?).exists();
            let number =
                line.section.rsplit_once('-').and_then(|(_, number)| number.parse::<usize>().ok());
            Some(number.filter(|number| (2..=sections.len()).contains(number)).unwrap_or(1) - 1)
                .filter(|_| is_gone)
        };
        if let Some(part) = by_file.or_else(by_name).or_else(by_number) {
            by_part[part].push(at);
        }
    }

    let mut pairing = Pairing {
        tree,
        files,
        lines: lines.into_iter().map(Some).collect(),
        paired: Vec::new(),
        renamed: HashMap::new(),
    };
    for (part, lines) in by_part.iter().enumerate().filter(|(_, lines)| !lines.is_empty()) {
        let mut unpaired = pairing.records_of(part, lines);
        pairing.pair_unchanged(&mut unpaired, lines);
        pairing.pair_changed(&unpaired, lines);
    }
    // An earlier release listed its new records before it wrote them.
    let is_real = |line: &Line| !(lock.header.pending && line.locked.is_added());
    let left = pairing
        .lines
        .into_iter()
        .flatten()
        .filter(|line| !line.locked.is_empty() || line.old.is_some());
    lock.lines = left.filter(is_real).collect();
    // A record that is missing from a renamed file has been deleted, and is not away with the old name.
    for file in lock.lines.iter_mut().filter_map(|line| line.file.as_mut()) {
        if let Some(new) = pairing.renamed.get(file) {
            file.clone_from(new);
        }
    }
    pairing.paired
}
