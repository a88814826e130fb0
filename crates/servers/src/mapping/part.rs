//! One kind of file of a server.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use toml::Spanned;

use super::Field;
use crate::FieldId;
use crate::syntax::{Columns, Path, Slots, Step, Syntax};
use npcstat_core::files::settings::List;
use npcstat_core::messages::suggestion;
use npcstat_core::stats::Stat;

/// A record keeps a bit for each.
const MAX_FIELDS: usize = 64;
/// What `records` is where each XML file is one record.
pub const ROOT: &str = "$root";

/// What the loader makes of several records of one NPC.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    First,
    #[default]
    Last,
    /// A later one overrides just the values that it has.
    Merged,
    /// Each stands by itself, as spawns do.
    Apart,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SyntaxName {
    #[default]
    Json,
    Toml,
    Xml,
    Blocks,
    Columns,
    Calls,
}

/// A pattern below the server's root. One that starts with `**/` may be anywhere.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct FilePattern(pub String);

impl TryFrom<String> for FilePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.replace('\\', "/");
        if text.starts_with('/') || text.contains(':') || text.split('/').any(|part| part == "..") {
            return Err("leads out of the server's root; give a path below it".into());
        }
        glob::Pattern::new(&text).map_err(|error| format!("is no pattern ({})", error.msg))?;
        Ok(Self(text.trim_start_matches("./").to_owned()))
    }
}

impl fmt::Display for FilePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A file of lines `old=new`, through which the loader maps each record's id.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remap {
    pub file: FilePattern,
    /// The path of a flag that is false for a record whose id stays.
    pub flag: Option<Path>,
}

/// How a record is added.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    /// With `{id}`, `{name}`, `{label}`, `{combat_level}` and `{size}` for the NPC's own.
    pub text: String,
    /// The name of the file to put it in. Without one, it goes after the last record.
    pub file: Option<FilePattern>,
    /// Paths, such as animations, that are copied from an NPC which looks the same.
    #[serde(default)]
    pub borrow: List<Path>,
    /// The same, from an NPC of the same name, whatever it looks like.
    #[serde(default)]
    pub borrow_by_name: List<Path>,
    /// Stats alone make a whole record, so an export adds one without being asked.
    #[serde(default)]
    pub stats_only: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub files: List<FilePattern>,
    #[serde(default, rename = "syntax")]
    syntax_name: SyntaxName,
    /// For columns: the word that starts a record's line, what parts its values, and their number.
    line: Option<String>,
    split: Option<char>,
    pub columns: Option<usize>,
    /// Keys that its files have. Of those joined by `|`, one is enough.
    #[serde(default)]
    pub shape: List<String>,
    /// The same for a file of another name, where that takes more to be sure.
    pub shape_elsewhere: Option<List<String>>,
    unique_name: Option<bool>,
    /// The records, where they are not the file's own items. In XML, `$root` is the root itself.
    pub records: Option<Path>,
    /// A path, `$key` for the record's key or label, or `$file` for the number in its file's name.
    pub id: Path,
    /// Where the id is, in a record that has nothing at `id`.
    pub other_id: Option<Path>,
    /// Only the TOML's `[[sections]]`, or the Kotlin's calls, of this name are records.
    pub section: Option<String>,
    /// The files that pair labels with ids. Each is beside the records or above them, or after `**/` anywhere.
    #[serde(default)]
    pub labels: List<FilePattern>,
    /// What records put before a label, such as `npc.`.
    #[serde(default)]
    pub label_prefix: String,
    /// The label of id 0, which tells this base from a relative with other ids.
    pub first_label: Option<String>,
    /// What makes the first of `labels`, where installing the server does.
    pub labels_made_by: Option<String>,
    /// The loader matches `names` letter for letter.
    #[serde(default)]
    pub exact_names: bool,
    /// The class that has the NPC's attacks.
    pub handler: Option<Path>,
    pub remap: Option<Remap>,
    pub name: Option<Path>,
    /// A list of names, each of which stands for all NPCs so called.
    pub names: Option<Path>,
    /// A flag, or a number that is 0, for an NPC that does not fight.
    pub attackable: Option<Path>,
    /// An NPC fights only if its record has one of these.
    #[serde(default)]
    pub fights_with: List<Path>,
    /// A flag that is true for a boss.
    pub boss: Option<Path>,
    /// The label of the record whose values it inherits.
    pub parent: Option<Path>,
    /// Where both have a value, the parent's counts.
    #[serde(default)]
    pub parent_wins: bool,
    /// The key of a table of further records, which only serve as parents.
    pub parents_in: Option<String>,
    /// A list of records inside a record, which inherit from it.
    pub variations: Option<Path>,
    #[serde(default)]
    pub repeats: Repeats,
    /// Its values replace those of the first part, for an NPC that has a record there.
    #[serde(default)]
    pub overrides: bool,
    /// Its NPCs are the ones that stand in the world.
    #[serde(default)]
    pub spawns: bool,
    /// These spawns only add to a main list, so without that list they do not say who is absent.
    #[serde(default)]
    pub extra: bool,
    /// New numbers are written in quotes.
    #[serde(default)]
    pub quoted: bool,
    #[serde(default)]
    pub arrays: BTreeMap<Path, Slots>,
    pub template: Option<Template>,
    #[serde(default, rename = "fields")]
    fields_by_column: BTreeMap<Spanned<String>, List<Field>>,

    #[serde(skip)]
    pub syntax: Syntax,
    /// In the order of the mapping's file.
    #[serde(skip)]
    pub fields: Vec<Field>,
}

impl Part {
    /// Works out what follows from its keys. An error has the offset of the key at fault.
    pub(super) fn complete(&mut self) -> Result<(), (usize, String)> {
        self.syntax = match self.syntax_name {
            SyntaxName::Json => Syntax::Json,
            SyntaxName::Toml => Syntax::Toml,
            SyntaxName::Xml => Syntax::Xml,
            SyntaxName::Blocks => Syntax::Blocks,
            SyntaxName::Calls => Syntax::Calls(self.section.clone().ok_or((
                0,
                "needs the function's name, as in section = \"set_combat_def\"".to_owned(),
            ))?),
            SyntaxName::Columns => {
                Syntax::Columns(Columns { word: self.line.take(), split: self.split })
            }
        };
        let mut columns: Vec<_> = std::mem::take(&mut self.fields_by_column).into_iter().collect();
        columns.sort_by_key(|(column, _)| column.span().start);
        for (column, List(fields)) in columns {
            let (at, is_alone) = (column.span().start, fields.len() == 1);
            let Some(stat) = Stat::from_column(column.get_ref()) else {
                let near = suggestion(column.get_ref(), Stat::ALL.iter().map(|stat| stat.column()));
                return Err((at, format!("is no column of a table{near}")));
            };
            for mut field in fields {
                if let Some(other) =
                    self.fields.iter().find(|other| other.path.clashes_with(&field.path))
                {
                    return Err((
                        at,
                        format!("clashes with the path of {}; give each field its own", other.stat),
                    ));
                }
                if self.fields.len() == MAX_FIELDS {
                    return Err((at, format!("is past the limit of {MAX_FIELDS} fields")));
                }
                field.default =
                    field.default.or(self.start_of_slot(&field.path).map(super::field::Word::Code));
                field.complete(stat, is_alone).map_err(|what| (at, what.to_owned()))?;
                self.fields.push(field);
            }
        }
        Ok(())
    }

    /// What `arrays` says that the slot at this path starts as.
    fn start_of_slot(&self, path: &Path) -> Option<i64> {
        let (&Step::Index(at), list) = path.split_last()? else { return None };
        self.arrays.get(&Path(list.to_vec()))?.texts().get(at)?.parse().ok()
    }

    /// A label as its table has it.
    pub fn plain_label<'a>(&self, text: &'a str) -> &'a str {
        text.trim().strip_prefix(&self.label_prefix).unwrap_or(text.trim())
    }

    /// A text that each file with one of its records has.
    pub fn section_start(&self) -> Option<String> {
        let name = self.section.as_ref()?;
        Some(if self.syntax == Syntax::Toml { format!("[[{name}]]") } else { format!("{name}(") })
    }

    /// Whether a file is this part's by its name alone.
    pub fn is_named_uniquely(&self) -> bool {
        self.unique_name.unwrap_or(self.shape.is_empty())
    }

    pub fn is_written(&self) -> bool {
        self.fields.iter().any(Field::is_written)
    }

    /// It is read only to learn which NPCs are spawned.
    pub fn is_only_spawns(&self) -> bool {
        self.spawns && self.fields.is_empty()
    }

    pub fn fields_with_ids(&self) -> impl Iterator<Item = (FieldId, &Field)> + Clone {
        (0..).map(FieldId).zip(&self.fields)
    }

    pub fn has_record_at_root(&self) -> bool {
        matches!(self.records.as_deref(), Some([Step::Key(key)]) if key == ROOT)
    }

    /// Whether `id` is this special word.
    pub fn id_is(&self, word: &str) -> bool {
        matches!(&self.id[..], [Step::Key(key)] if key == word)
    }
}
