//! The records of files of one shape, as a column for each path.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::column::Column;
use super::keys;
use crate::ROOT;
use crate::syntax::{Columns, Content, Member, Node, Path, Step, Syntax};
use npcstat_core::files::{self, view};

/// Stats lie near the top of a record, and in short lists. The rest is drops and dialogue.
const DEEPEST: usize = 4;
const LONGEST_LIST: usize = 24;
const MOST_COLUMNS: usize = 400;
const LONGEST_TEXT: usize = 80;
/// The middle one of so many lines shows how columns are parted, as the first may be a heading.
const LINES_TO_TELL: usize = 41;

#[derive(Default)]
pub(super) struct Sheet {
    /// From the server's root.
    pub files: Vec<PathBuf>,
    pub syntax: Syntax,
    /// The keys below which a file keeps its records.
    pub records: Vec<Step>,
    /// The key of a table of records that only serve as parents.
    pub parents_in: Option<String>,
    pub has_pack: bool,
    pub columns: Vec<Column>,
    by_path: HashMap<Vec<Step>, usize>,
    /// The lists that are kept in one text, such as `"1,2,3"`.
    pub lists_in_text: HashSet<Vec<Step>>,
    /// For each record: its key, the number in its file's name, and how many values it has.
    pub labels: Vec<Box<str>>,
    pub file_ids: Vec<Option<u32>>,
    pub widths: Vec<usize>,
}

impl Column {
    pub fn numbers(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let parsed =
            |(record, text): &(usize, Box<str>)| Some((*record, text.parse::<f64>().ok()?));
        self.cells.iter().filter_map(parsed).filter(|(_, number)| number.is_finite())
    }

    pub fn is_numeric(&self) -> bool {
        10 * self.numbers().count() >= 7 * self.cells.len()
    }
}

/// How a line such as `npc = 1<tab>Man` or `1 - 70 422` is parted.
fn columns_of(line: &str) -> Columns {
    let (word, values) = match line.split_once('=') {
        Some((word, values)) if word.trim().chars().all(char::is_alphabetic) => {
            (Some(word.trim().to_owned()), values)
        }
        _ => (None, line),
    };
    // A name may hold one such mark, so one alone parts values only where no space does.
    let fewest = if values.trim().contains(' ') { 2 } else { 1 };
    let split = ['\t', ';', ',', '|', ':', '=']
        .into_iter()
        .find(|mark| values.trim().matches(*mark).count() >= fewest);
    Columns { word, split }
}

fn syntax_of(extension: &str, text: &str) -> Syntax {
    let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let lines: Vec<&str> = lines
        .filter(|line| !(line.is_empty() || line.starts_with(['/', '#', '*', ';'])))
        .take(LINES_TO_TELL)
        .collect();
    let first = lines.first().copied().unwrap_or_default();
    let is_label = first.starts_with('[') && first.ends_with(']') && !first.contains(['{', ',']);
    match extension {
        "json" | "jsonc" | "json5" => Syntax::Json,
        "toml" => Syntax::Toml,
        _ if first.starts_with('<') => Syntax::Xml,
        _ if is_label => Syntax::Blocks,
        _ if first.starts_with(['[', '{']) => Syntax::Json,
        _ => Syntax::Columns(columns_of(lines.get(lines.len() / 2).unwrap_or(&first))),
    }
}

fn has_id(node: &Node<'_>) -> bool {
    // `npc` names an id in one file, and a whole record in another.
    let is_plain = |value: &Node<'_>| !value.is_table() && !value.children().any(Node::is_table);
    let is_xml_list = |value: &Node<'_>| value.members().iter().all(|item| item.key == "int");
    node.members().iter().any(|member| {
        keys::is_id(&member.key) && (is_plain(&member.value) || is_xml_list(&member.value))
    })
}

/// Whether most of what a node holds is records.
fn holds_records(node: &Node<'_>) -> bool {
    let tables = node.children().filter(|child| child.is_table()).count();
    !has_id(node) && tables > 0 && 10 * tables >= 8 * node.children().count()
}

/// An item that says which skill it is may stand anywhere in its list.
fn step_to_item(item: &Node<'_>, at: usize) -> Step {
    for key in ["id", "skill", "stat", "name", "type"] {
        let text = item.member(key).and_then(Node::text).unwrap_or_default();
        if keys::skill(text).is_some() || key == "id" && (1..=2).contains(&text.len()) {
            return Step::Where(key.into(), text.into());
        }
    }
    Step::Index(at)
}

impl Sheet {
    pub fn read(path: &std::path::Path, bytes: &[u8]) -> Result<Self, String> {
        let (text, name) = (view(bytes), files::name(path));
        let syntax = syntax_of(&files::extension(path), &text);

        let mut sheet =
            Self { files: vec![path.to_owned()], syntax: syntax.clone(), ..Self::default() };
        let is_object = syntax == Syntax::Json
            && !text.trim_start_matches('\u{FEFF}').trim_start().starts_with('[');
        let outcome = if syntax == Syntax::Xml {
            syntax.record(&text).map(|root| sheet.add_object(&root))
        } else if is_object {
            syntax.read(&text, &mut |item| sheet.add_object(&item.value))
        } else {
            syntax.read(&text, &mut |item| sheet.add_record(&item.key, &item.value))
        };
        if let Err(fault) = outcome {
            return Err(format!("line {}: {}", files::Lines::of(&text).at(fault.at), fault.why));
        }
        let digits = name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
        let file_id = digits.and_then(|digits| digits.parse().ok()).filter(|_| sheet.len() == 1);
        sheet.file_ids = vec![file_id; sheet.len()];
        if let Syntax::Columns(columns) = &syntax {
            for (column, heading) in sheet.columns.iter_mut().zip(columns.headings(&text)) {
                column.heading = Some(heading.to_owned());
            }
        }
        Ok(sheet)
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_blocks(&self) -> bool {
        self.syntax == Syntax::Blocks
    }

    /// A whole JSON object, or XML's root, is one record, a table of them, or a wrapper around those.
    fn add_object(&mut self, object: &Node<'_>) {
        let (holder, is_xml) = (self.unwrapped(object), self.syntax == Syntax::Xml);
        if !holds_records(holder) {
            self.records = if is_xml { vec![Step::Key(ROOT.into())] } else { Vec::new() };
            return self.add_record("", object);
        }
        if is_xml || !holder.is_table() {
            return holder.children().for_each(|record| self.add_record("", record));
        }
        for member in holder.members() {
            if keys::is_table_of_parents(&member.key) && holds_records(&member.value) {
                self.parents_in = Some(member.key.to_string());
                member
                    .value
                    .members()
                    .iter()
                    .for_each(|parent| self.add_record(&parent.key, &parent.value));
            } else {
                self.add_record(&member.key, &member.value);
            }
        }
    }

    /// What lies inside the keys that hold nearly all of a file, and lead to its records.
    fn unwrapped<'n, 'a>(&mut self, object: &'n Node<'a>) -> &'n Node<'a> {
        let (mut node, mut holder, mut path) = (object, object, Vec::new());
        while !has_id(node) && path.len() < DEEPEST {
            let is_most = |member: &&Member<'_>| 10 * member.span.len() >= 8 * node.span.len();
            let Some(member) = node.members().iter().find(is_most) else { break };
            path.push(Step::Key(member.key.to_string()));
            node = &member.value;
            if holds_records(node) {
                (holder, self.records) = (node, path.clone());
            }
        }
        holder
    }

    fn add_record(&mut self, label: &str, record: &Node<'_>) {
        if record.is_table() {
            self.add_values(record, &mut Vec::new());
            self.labels.push(label.into());
            self.widths.push(record.members().len());
        }
    }

    fn column_at(&mut self, path: &[Step]) -> Option<&mut Column> {
        if !self.by_path.contains_key(path) {
            let own = Path(path.to_vec());
            let can_be_spelled = Path::try_from(own.to_string()).is_ok_and(|read| read == own);
            if self.columns.len() == MOST_COLUMNS || !can_be_spelled {
                return None;
            }
            self.by_path.insert(path.to_vec(), self.columns.len());
            self.columns.push(Column { path: own, heading: None, cells: Vec::new() });
        }
        self.columns.get_mut(self.by_path[path])
    }

    fn add_cell(&mut self, path: &[Step], text: &str) {
        let record = self.len();
        if let Some(column) = self.column_at(path) {
            // Of a repeated key, the last counts.
            column.cells.pop_if(|(earlier, _)| *earlier == record);
            column.cells.push((record, text.trim().chars().take(LONGEST_TEXT).collect()));
        }
    }

    fn add_values(&mut self, node: &Node<'_>, path: &mut Vec<Step>) {
        if let Content::Scalar(text) = &node.content {
            let is_list = text.matches(',').count() >= 4
                && text.split(',').all(|slot| slot.trim().parse::<i64>().is_ok());
            if !is_list {
                return self.add_cell(path, text);
            }
            self.lists_in_text.insert(path.clone());
            for (at, slot) in text.split(',').take(LONGEST_LIST).enumerate() {
                self.add_cell(&[path, &[Step::Index(at)][..]].concat(), slot);
            }
        }
        let members = node.members();
        // XML spells a list as one tag many times.
        let is_list = !node.is_table()
            || !path.is_empty()
                && members.len() > 1
                && members.iter().all(|member| member.key == members[0].key);
        if path.len() == DEEPEST
            || path.last().is_some_and(|step| matches!(step, Step::Key(key) if keys::is_loot(key)))
        {
            return;
        }
        for (at, child) in
            node.children().enumerate().take(if is_list { LONGEST_LIST } else { MOST_COLUMNS })
        {
            path.push(if is_list {
                step_to_item(child, at)
            } else {
                Step::Key(members[at].key.to_string())
            });
            self.add_values(child, path);
            path.pop();
        }
    }

    /// Whether both are of one kind of file: most keys of the smaller are the other's too.
    pub fn is_like(&self, other: &Self) -> bool {
        /// A file of more records than this holds a whole list, and has no siblings.
        const WHOLE_LIST: usize = 400;
        let (own, theirs) = (&self.files[0], &other.files[0]);
        let is_alone =
            |sheet: &Self| sheet.files.len() == 1 && sheet.len() > WHOLE_LIST && !sheet.is_blocks();
        if self.syntax != other.syntax
            || self.records != other.records
            || suffix(own) != suffix(theirs)
        {
            return false;
        }
        if self.is_blocks() || suffix(own).matches('.').count() > 1 {
            return true;
        }
        let shared =
            other.columns.iter().filter(|column| self.by_path.contains_key(&column.path.0)).count();
        let is_near = own.ancestors().take(3).any(|folder| {
            theirs.ancestors().take(4).any(|other| {
                other == folder
                    && (folder != std::path::Path::new("") || own.parent() == theirs.parent())
            })
        });
        let is_named_by_place = matches!(self.syntax, Syntax::Columns(_));
        is_near
            && !is_named_by_place
            && !is_alone(self)
            && !is_alone(other)
            && 2 * shared > self.columns.len().min(other.columns.len())
    }

    pub fn append(&mut self, other: Self) {
        let start = self.len();
        for column in other.columns {
            if let Some(own) = self.column_at(&column.path) {
                own.cells
                    .extend(column.cells.into_iter().map(|(record, text)| (start + record, text)));
            }
        }
        self.parents_in = self.parents_in.take().or(other.parents_in);
        self.lists_in_text.extend(other.lists_in_text);
        self.files.extend(other.files);
        self.labels.extend(other.labels);
        self.file_ids.extend(other.file_ids);
        self.widths.extend(other.widths);
    }
}

/// All from the first dot of a name such as `varrock.npcs.toml`, and else its extension.
pub(super) fn suffix(path: &std::path::Path) -> String {
    let name = npcstat_core::files::name(path);
    let mut parts = name.rsplit('.');
    match (parts.next(), parts.next(), parts.next()) {
        (Some(last), Some(kind), Some(_)) if kind.len() > 2 => format!(".{kind}.{last}"),
        (last, ..) => format!(".{}", last.unwrap_or_default()),
    }
}
