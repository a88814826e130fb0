//! The tables in which a server pairs labels with ids, and the records that go by them.

use std::path::{Path, PathBuf};

use npcstat_core::error::{Error, Result};
use npcstat_core::files::{self, view};

use crate::Tree;

/// The nearest file of this name, which is beside `file`, above it, or in a `pack` folder there.
pub(crate) fn companion(file: &Path, name: &str) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let places = |folder: &Path| [folder.join(name), folder.join("pack").join(name)];
    file.ancestors().skip(1).flat_map(places).find(|path| path.is_file())
}

/// Such as `12=cow`, `cow:12`, `const val COW = 12`, or the two with a tab between them.
fn pair(line: &str) -> Option<(u32, String)> {
    let (left, right) = line.trim_start_matches('\u{FEFF}').trim().split_once(['=', '\t', ':'])?;
    match left.trim().parse() {
        Ok(id) => Some((id, right.trim().to_owned())),
        Err(_) => Some((
            right.trim().parse().ok()?,
            left.split_whitespace().last()?.trim_matches('"').to_owned(),
        )),
    }
}

/// The lines of the table `npc` in OpenRune's `gamevals.dat`. Counts have 32 bits, and lengths 16.
fn packed_lines(mut bytes: &[u8]) -> Option<Vec<String>> {
    fn count(bytes: &mut &[u8]) -> Option<u32> {
        Some(u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?))
    }
    fn text(bytes: &mut &[u8]) -> Option<String> {
        let length = u16::from_be_bytes(bytes.split_off(..2)?.try_into().ok()?);
        Some(view(bytes.split_off(..length.into())?).into_owned())
    }
    let mut lines = Vec::new();
    for _ in 0..count(&mut bytes)? {
        let is_of_npcs = text(&mut bytes)? == "npc";
        for _ in 0..count(&mut bytes)? {
            lines.extend(Some(text(&mut bytes)?).filter(|_| is_of_npcs));
        }
    }
    Some(lines)
}

/// Each id of a file with its text. Of a file with `[sections]`, only that of NPCs counts.
pub(crate) fn pairs(path: &Path) -> Result<Vec<(u32, String)>> {
    let bytes = files::read(path)?;
    if files::extension(path) == "dat" {
        let lines = packed_lines(&bytes).ok_or_else(|| {
            Error::at(path.display(), "it is cut short; install the server again")
        })?;
        return Ok(lines.iter().filter_map(|line| pair(line)).collect());
    }
    let (mut pairs, mut is_of_npcs) = (Vec::new(), true);
    for line in view(&bytes).lines() {
        if line.starts_with('[') {
            is_of_npcs = line.trim_end().ends_with("npc]");
        } else if is_of_npcs {
            pairs.extend(pair(line));
        }
    }
    Ok(pairs)
}

/// `goblin_cook` as the name `Goblin cook`.
fn as_name(label: &str) -> String {
    let mut letters =
        label.chars().map(|letter| if letter == '_' { ' ' } else { letter.to_ascii_lowercase() });
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

impl Tree {
    /// The files that a pattern of `labels` means.
    fn tables(&self, pattern: &str) -> Vec<PathBuf> {
        match (pattern.strip_prefix("**/"), self.files.first()) {
            (Some(end), _) => {
                self.found.all_files.iter().filter(|path| path.ends_with(end)).cloned().collect()
            }
            (None, Some(file)) => Vec::from_iter(companion(&file.path, pattern)),
            (None, None) => Vec::new(),
        }
    }

    /// Gives each record the ids of its labels.
    pub(super) fn read_labels(&mut self) -> Result<()> {
        let server = self.server().clone();
        for part in &server.parts {
            for (at, pattern) in part.labels.iter().enumerate() {
                let tables = self.tables(&pattern.0);
                self.lacks_labels |= at == 0 && tables.is_empty() && part.section.is_some();
                for path in tables {
                    let pairs = pairs(&path)?;
                    let first = pairs.iter().find(|(id, _)| *id == 0).map(|(_, label)| label);
                    if let Some((own, due)) =
                        first.zip(part.first_label.as_ref()).filter(|(own, due)| own != due)
                    {
                        let why = format!(
                            "this is not {}, in which NPC 0 is {due}, as here it is {own}; give a copy of `npcstat servers {0}` with your game and scale to --server",
                            server.name
                        );
                        return Err(Error::at(path.display(), why));
                    }
                    self.labels.extend(
                        pairs.into_iter().map(|(id, label)| (part.plain_label(&label).into(), id)),
                    );
                    self.inputs.push(path);
                }
            }
        }
        for file in self.files.iter().filter(|file| !server.parts[file.part].labels.is_empty()) {
            for record in &mut self.records[file.records.clone()] {
                let own = if record.symbols.is_empty() {
                    record.label.as_slice()
                } else {
                    &record.symbols[..]
                };
                let ids: Vec<u32> =
                    own.iter().filter_map(|label| self.labels.get(label)).copied().collect();
                record.written_ids.extend(&ids);
                record.identity.ids.extend(ids);
                record.symbols.retain(|label| !self.labels.contains_key(label));
                // Without the table, many labels still name their monsters, which is enough to look at them.
                if self.lacks_labels && record.written_ids.is_empty() {
                    record.identity.names =
                        record.symbols.iter().map(|label| as_name(label)).collect();
                    record.identity.covers_namesakes = true;
                }
            }
        }
        self.label_by_id = self
            .labels
            .iter()
            .map(|(label, id)| (*id, label.clone()))
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        Ok(())
    }

    /// What to do, where the table of labels is not there.
    pub fn missing_labels(&self) -> Option<String> {
        let part = self.server().parts.first().filter(|_| self.lacks_labels)?;
        let cure = part
            .labels_made_by
            .as_ref()
            .map_or("put it back".into(), |command| format!("run `{command}` to make it"));
        Some(format!(
            "{} is missing, so records are only matched to monsters by their labels; {cure}",
            part.labels.first()?.0.trim_start_matches("**/")
        ))
    }

    /// Names the records whose labels no table has.
    pub fn unknown_labels(&self) -> Option<String> {
        let mut unknown =
            self.records.iter().filter(|record| !self.lacks_labels && !record.symbols.is_empty());
        let first = unknown.next()?;
        let count = npcstat_core::messages::counted(1 + unknown.count(), "record");
        Some(format!(
            "not checked, as no table has the NPC that it names: {count}, such as {} in {}",
            first.symbols[0],
            first.identity.place.short()
        ))
    }
}
