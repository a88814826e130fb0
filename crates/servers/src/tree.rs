//! All of a server's files and records.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, Range};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Mapping;
use super::read::Reader;
use super::record::FieldSet;
use super::syntax::Step;
use super::{Field, FieldId, FileId, Part, Record, RecordId, Server};
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;
use npcstat_core::files::view;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::Place;

/// A server's files, not yet read.
#[derive(Clone)]
pub struct Located {
    pub server: Server,
    /// The folder that holds all its files, and none that it loads whatever their names.
    pub home: PathBuf,
    /// Each with its part.
    pub files: Vec<(PathBuf, usize)>,
    /// The folders among them that were not looked into, each with the reason.
    pub passed_over: Vec<String>,
    /// Files that look like a second copy of these.
    pub copies: Vec<PathBuf>,
    /// Every file below the root.
    pub all_files: std::sync::Arc<[PathBuf]>,
    /// The files are called what its loader calls them, and were not only told by their shape.
    pub is_named: bool,
    /// The user named the server.
    pub is_chosen: bool,
}

pub struct ServerFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub part: usize,
    pub is_read_only: bool,
    /// Its share of the tree's records.
    pub records: Range<usize>,
    keys: FieldSet,
}

pub struct Tree {
    pub found: Located,
    pub description: String,
    pub files: Vec<ServerFile>,
    pub records: Vec<Record>,
    /// A record that the loader uses, and one for the same NPC that it passes over.
    pub duplicates: Vec<(RecordId, RecordId)>,
    /// The ids that its tables give to labels, and the other way round.
    pub(super) labels: HashMap<Box<str>, u32>,
    pub label_by_id: HashMap<u32, Box<str>>,
    pub(super) lacks_labels: bool,
    /// Every file that was read, or that could not be.
    pub inputs: Vec<PathBuf>,
    /// Every file parsed, so a record that is not here is not in the server.
    pub is_whole: bool,
}

/// The deepest folder that holds all of these files.
fn common_folder<'a>(paths: impl Iterator<Item = &'a Path> + Clone) -> Option<&'a Path> {
    let first = paths.clone().next()?;
    let common = first
        .ancestors()
        .skip(1)
        .find(|above| paths.clone().all(|path| path.starts_with(above)))?;
    Some(if common == Path::new("") { Path::new(".") } else { common })
}

impl Located {
    /// No server, so no files.
    pub fn none(home: &Path) -> Self {
        let (files, passed_over) = (Vec::new(), Vec::new());
        Self {
            server: Mapping::none(),
            home: home.into(),
            files,
            passed_over,
            copies: Vec::new(),
            all_files: [].into(),
            is_named: false,
            is_chosen: false,
        }
    }

    /// The files that hold its monsters' values, each with its part.
    pub fn files_of_records(&self) -> impl Iterator<Item = &(PathBuf, usize)> + Clone {
        self.files.iter().filter(|(_, part)| !self.server.parts[*part].is_only_spawns())
    }

    /// Such as `darkan, in 2596 files below data/npcs/combatdefs`.
    pub fn describe(&self) -> String {
        let (name, paths) =
            (&self.server.name, self.files_of_records().map(|(path, _)| path.as_path()));
        match (paths.clone().count(), paths.clone().next(), common_folder(paths)) {
            (1, Some(only), _) => format!("{name}, in {}", files::shown(only)),
            (count, _, Some(folder)) => {
                format!("{name}, in {count} files below {}", folder.display())
            }
            _ => name.clone(),
        }
    }
}

impl Tree {
    /// A file that does not parse is reported and left out.
    pub(super) fn read_files(
        found: Located,
        read: &(dyn Fn(&Path) -> Result<Vec<u8>> + Sync),
        report: &mut Diagnostics,
    ) -> Result<Self> {
        let paths: Vec<_> = found.files_of_records().cloned().collect();
        let mut seen = HashSet::new();
        if let Some((path, _)) = paths.iter().find(|(path, _)| !seen.insert(path)) {
            refuse!(
                "{} is in two parts of the mapping, whose edits would overlap; give each part its own files",
                path.display()
            );
        }
        let open = |(path, part): &(PathBuf, usize)| -> Result<_> {
            let bytes = read(path)?;
            let text = view(&bytes);
            let Reader { records, report, keys, .. } =
                Reader::read(&found.server.parts[*part], path, &text).map_err(Error::Invalid)?;
            drop(text);
            Ok((
                ServerFile {
                    path: path.clone(),
                    is_read_only: files::is_read_only(path),
                    bytes,
                    part: *part,
                    records: 0..0,
                    keys,
                },
                records,
                report,
            ))
        };
        let opened: Vec<_> = paths.par_iter().map(open).collect();
        let mut tree = Self {
            description: found.describe(),
            inputs: paths.into_iter().map(|(path, _)| path).collect(),
            is_whole: found.passed_over.is_empty(),
            found,
            files: Vec::new(),
            records: Vec::new(),
            duplicates: Vec::new(),
            labels: HashMap::new(),
            label_by_id: HashMap::new(),
            lacks_labels: false,
        };
        for folder in &tree.found.passed_over {
            report.add(Concern::PassedOver, folder.clone());
        }
        for outcome in opened {
            match outcome {
                // A file that only has some of the keys, and names no NPC, is of another kind.
                Ok((file, records, _))
                    if tree.inputs.len() > 1
                        && !tree.found.is_named
                        && !tree.names_an_npc(&file, &records) => {}
                Ok((file, records, own)) => {
                    tree.add(file, records);
                    report.append(own);
                }
                Err(error) if tree.inputs.len() == 1 => return Err(error),
                Err(error) => {
                    tree.is_whole = false;
                    report.add(Concern::UnreadFile, format!("{error}; the file is left alone"));
                }
            }
        }
        tree.resolve()?;
        Ok(tree)
    }

    fn names_an_npc(&self, file: &ServerFile, records: &[Record]) -> bool {
        let is_named = |record: &Record| {
            !record.written_ids.is_empty()
                || !record.identity.names.is_empty()
                || record.label.is_some()
        };
        file.part > 0 || records.is_empty() || records.iter().any(is_named)
    }

    fn add(&mut self, mut file: ServerFile, mut records: Vec<Record>) {
        for record in &mut records {
            record.file = FileId(self.files.len());
            record.identity.game = self.found.server.game();
        }
        file.records = self.records.len()..self.records.len() + records.len();
        self.files.push(file);
        if self.records.is_empty() {
            self.records = records;
        } else {
            self.records.append(&mut records);
        }
    }

    pub fn server(&self) -> &Server {
        &self.found.server
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = RecordId> + Clone + use<> {
        (0..self.records.len()).map(RecordId)
    }

    pub fn file_of(&self, record: RecordId) -> &ServerFile {
        &self[self[record].file]
    }

    #[inline]
    pub fn part_of(&self, record: RecordId) -> &Part {
        &self.server().parts[self.file_of(record).part]
    }

    pub fn fields_of(&self, record: RecordId) -> impl Iterator<Item = (FieldId, &Field)> + Clone {
        self.part_of(record).fields_with_ids()
    }

    #[inline]
    pub fn field(&self, record: RecordId, field: FieldId) -> &Field {
        &self.part_of(record).fields[usize::from(field.0)]
    }

    /// The line of a record's value, or that of the record where it has none.
    pub fn place(&self, record: RecordId, field: FieldId) -> Place {
        let own = &self[record].identity.place;
        self[record].cell(field).map_or(own.clone(), |cell| own.line(cell.line as usize))
    }

    /// The text of a record. That of a variation is the text of the record around it.
    pub fn text_of(&self, record: RecordId) -> &[u8] {
        &self.file_of(record).bytes[self[record].span.clone()]
    }

    /// What a record has at a path, without its quotes.
    pub fn text_at(&self, record: RecordId, path: &[Step]) -> Option<String> {
        let text = view(self.text_of(record));
        let node = self.part_of(record).syntax.record(&text).ok()?;
        Some(node.get(&self[record].within)?.text_at(path)?.0.trim().to_owned())
    }

    /// The same with its quotes, as an undo must restore it.
    pub fn verbatim_at(&self, record: RecordId, path: &[Step]) -> Option<String> {
        let (text, plain) = (view(self.text_of(record)), self.text_at(record, path)?);
        let node = self.part_of(record).syntax.record(&text).ok()?;
        let whole =
            node.get(&self[record].within)?.get(path).and_then(|own| text.get(own.span.clone()));
        Some(whole.filter(|whole| whole.trim_matches('"') == plain).map_or(plain, str::to_owned))
    }

    /// Whether a fight takes its health from the cache, or from a kind of file that is here.
    pub fn shows_health(&self) -> bool {
        let has_health = |part: &Part| {
            part.fields.iter().any(|field| {
                field.stat == npcstat_core::stats::Stat::Hitpoints && field.is_written()
            })
        };
        let mut parts = self.server().parts.iter().enumerate();
        self.server().about.overlay
            || parts
                .any(|(at, part)| has_health(part) && self.files.iter().any(|file| file.part == at))
    }

    /// Whether any record of a part has a key for this field.
    pub fn has_key(&self, part: usize, field: FieldId) -> bool {
        self.files.iter().any(|file| file.part == part && file.keys.contains(field))
    }

    /// The folder that a new file of this part goes into.
    pub fn folder_of_part(&self, part: usize) -> Option<&Path> {
        common_folder(
            self.files.iter().filter(move |file| file.part == part).map(|file| file.path.as_path()),
        )
    }
}

impl Index<RecordId> for Tree {
    type Output = Record;

    fn index(&self, record: RecordId) -> &Record {
        &self.records[record.0]
    }
}

impl Index<FileId> for Tree {
    type Output = ServerFile;

    fn index(&self, file: FileId) -> &ServerFile {
        &self.files[file.0]
    }
}
