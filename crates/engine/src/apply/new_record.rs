//! The text of a record that we add, and the file that it goes into.

use std::path::{Path, PathBuf};

use super::draft::{Draft, Edited};
use super::rewrite::NewRecord;
use crate::lock::{History, Written, checksum};
use npcstat_core::files::{self, newline};
use npcstat_core::stats::{Row, Stat};
use npcstat_servers::syntax::Literal;
use npcstat_servers::{FieldId, RecordId, Tree, quirks};

/// With an id and an extension, a label of this length is a file name that every system takes.
const LONGEST_LABEL: usize = 64;

/// A place in a template's `borrow` and `borrow_by_name`, and the text to put there.
pub type Borrowed = Vec<(usize, String)>;

/// All that a new record is made from.
pub struct Recipe<'a> {
    /// The owner's files.
    pub tree: &'a Tree,
    pub part: usize,
    /// The folder that holds the other files of its part.
    pub folder: Option<&'a Path>,
    pub id: u32,
    pub monster: &'a Row,
    /// The shared record that it starts as a copy of, in place of the template.
    pub copy_of: Option<RecordId>,
    pub borrowed: &'a Borrowed,
    pub values: &'a [(FieldId, Written)],
}

impl Recipe<'_> {
    /// A name that every syntax takes as a label, and every system as part of a file's name.
    fn label(&self) -> String {
        if let Some(label) =
            self.tree.label_by_id.get(&self.id).filter(|_| self.tree.server().about.overlay)
        {
            return self.tree.server().parts[self.part].syntax.escape(label);
        }
        let name = self.monster.name.as_deref().unwrap_or("npc").to_lowercase();
        let words =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut label = words.take(8).collect::<Vec<_>>().join("_");
        label.truncate(LONGEST_LABEL);
        format!("{label}_npc{}", self.id)
    }

    /// The file that it goes into, if it is in none yet.
    pub fn home(&self) -> Option<PathBuf> {
        let tree = self.tree;
        let shared_file = self.copy_of.map(|shared| &tree.file_of(shared).path);
        let Some(pattern) = &tree.server().parts[self.part].template.as_ref()?.file else {
            let last = || {
                tree.files.iter().rfind(|file| file.part == self.part && !file.records.is_empty())
            };
            return shared_file.or_else(|| Some(&last()?.path)).cloned();
        };
        let mut name =
            pattern.0.replace("{id}", &self.id.to_string()).replace("{label}", &self.label());
        let folder = shared_file.map(|file| files::folder_of(file)).or(self.folder)?;
        let folder = quirks::loaded_folder(&tree.found, folder);
        // A file that is named for this NPC may hold another's record.
        while pattern.0.contains('{') && files::join(&folder, &name).exists() {
            name = format!("npcstat_{name}");
        }
        Some(files::join(&folder, name))
    }

    fn start(&self, newline: &'static str) -> Edited<Draft<'_>> {
        let part = &self.tree.server().parts[self.part];
        let template = part.template.as_ref().ok_or("the mapping has no template")?;
        let number = |stat| self.monster.stats.whole(stat).unwrap_or(1).to_string();
        let text = template
            .text
            .trim_end()
            .replace("\r\n", "\n")
            .replace('\n', newline)
            .replace("{id}", &self.id.to_string())
            .replace("{label}", &self.label())
            .replace("{combat_level}", &number(Stat::CombatLevel))
            .replace("{size}", &number(Stat::Size))
            .replace(
                "{name}",
                &part.syntax.escape(self.monster.name.as_deref().unwrap_or_default()),
            );
        let mut draft = Draft::new(part, text.into_bytes(), newline);
        if let Some(shared) = self.copy_of {
            draft.editor.bytes = self.tree.text_of(shared).to_vec();
            draft.set_ids(&[self.id])?;
            if let Some(names) = &part.names {
                draft.editor.remove(names)?;
            }
        }
        for (at, text) in self.borrowed {
            if let Some(path) =
                template.borrow.iter().chain(template.borrow_by_name.iter()).nth(*at)
            {
                draft.editor.set(path, &Literal::Verbatim(text.clone()))?;
            }
        }
        Ok(draft)
    }

    /// The record, for the file at `path`. An error says why it cannot be made.
    pub fn make(&self, path: PathBuf) -> Edited<NewRecord> {
        let mut of_part = self.tree.files.iter().filter(|file| file.part == self.part);
        let like =
            self.copy_of.map(|shared| self.tree.file_of(shared)).or_else(|| of_part.next_back());
        let mut draft = self.start(newline(like.map_or(&[], |file| &file.bytes)))?;
        draft.write_all(self.values, true)?;
        // An undo removes the whole record, so no old values need to be kept.
        for entry in &mut draft.locked.entries {
            (entry.old_text, entry.made) = (None, None);
        }
        let (text, mut locked) = (draft.editor.bytes, draft.locked);
        locked.history =
            Some(History { added: Some(checksum(&text)), ..History::default() }.into());
        Ok(NewRecord {
            part: self.part,
            id: self.id,
            path,
            text,
            is_indented: self.copy_of.is_some(),
            locked,
        })
    }
}
