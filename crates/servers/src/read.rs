//! One file's records, as a part of a mapping describes them.

use super::record::FieldSet;
use super::syntax::{Content, Fault, Member, Node, Path, Step, Syntax};
use super::{Field, FieldId, FieldValue, Part, Record};
use npcstat_core::files::{self, Lines};
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_core::stats::{Place, Stat, Unit};
use npcstat_sources::facts::Fact;

/// Void's key for the name of an NPC's attacks.
const ATTACKS: &str = "combat_def";

fn members<'a>(node: Node<'a>) -> Vec<Member<'a>> {
    match node.content {
        Content::Table(members) => members,
        Content::List(items) => items.into_iter().map(Member::unlabelled).collect(),
        _ => Vec::new(),
    }
}

/// Whether a whole JSON object is a table of records by their keys, and not one record.
fn holds_records(part: &Part, object: &Node<'_>) -> bool {
    let is_one = part.id_is("$file") || part.names.is_some() || object.get(&part.id).is_some();
    !is_one && object.children().any(Node::is_table)
}

fn take<'a>(node: Node<'a>, path: &[Step]) -> Option<Node<'a>> {
    let Some((step, rest)) = path.split_first() else { return Some(node) };
    let child = match step {
        Step::Key(key) => members(node).into_iter().rfind(|member| member.key == *key)?,
        Step::Index(at) => members(node).into_iter().nth(*at)?,
        Step::Where(..) => return None,
    };
    take(child.value, rest)
}

/// Calls `visit` with each record of a file's text.
pub fn each_record<'a>(
    part: &Part,
    text: &'a str,
    visit: &mut dyn FnMut(Member<'a>),
) -> Result<(), Fault> {
    if let (Syntax::Xml, Some(path)) = (&part.syntax, &part.records) {
        let root = Syntax::Xml.record(text)?;
        let records = if part.has_record_at_root() {
            vec![root]
        } else {
            take(root, path)
                .map(members)
                .unwrap_or_default()
                .into_iter()
                .map(|member| member.value)
                .collect()
        };
        for record in records.into_iter().filter(Node::is_table) {
            visit(Member::unlabelled(record));
        }
        return Ok(());
    }
    let is_object = part.syntax == Syntax::Json
        && !text.trim_start_matches('\u{FEFF}').trim_start().starts_with('[');
    part.syntax.read(text, &mut |item| {
        if part.section.as_ref().is_some_and(|name| *name != item.key) {
            return;
        }
        let records = match &part.records {
            Some(path) => take(item.value, path).map(members).unwrap_or_default(),
            None if is_object && holds_records(part, &item.value) => members(item.value),
            None => vec![item],
        };
        for record in records {
            if part.parents_in.as_deref() == Some(&record.key) {
                members(record.value).into_iter().for_each(&mut *visit);
            } else if record.value.is_table() {
                visit(record);
            }
        }
    })
}

/// The records of one file's text by itself, or why it does not parse.
pub fn records_in(part: &Part, path: &std::path::Path, text: &str) -> Result<Vec<Record>, String> {
    Ok(Reader::read(part, path, text)?.records)
}

pub(super) struct Reader<'a> {
    part: &'a Part,
    place: Place,
    lines: Lines,
    /// The number in the file's name.
    file_id: Option<u32>,

    pub records: Vec<Record>,
    pub report: Diagnostics,
    /// The fields that some record has a key for, even an empty one.
    pub keys: FieldSet,
}

impl<'a> Reader<'a> {
    pub fn read(part: &'a Part, path: &std::path::Path, text: &'a str) -> Result<Self, String> {
        let name = files::name(path);
        let digits = name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
        let mut reader = Self {
            part,
            place: Place::file(files::shown(path)),
            lines: Lines::of(text),
            file_id: digits.and_then(|digits| digits.parse().ok()),

            records: Vec::new(),
            report: Diagnostics::default(),
            keys: FieldSet::default(),
        };
        match each_record(part, text, &mut |item| reader.add(&item)) {
            Ok(()) => Ok(reader),
            Err(Fault { at, why }) => {
                Err(format!("{}: {why}", reader.place.line(reader.lines.at(at))))
            }
        }
    }

    fn add(&mut self, item: &Member<'_>) {
        let mut record = self.record(&item.value, &item.key);
        (record.span, record.start) = (item.value.span.clone(), item.span.start);
        if let Some(least) = self.part.columns
            && record.width < least
        {
            let message =
                format!("{}: expected {least} values; the line is skipped", record.identity.place);
            return self.report.add(Concern::UnreadRow, message);
        }
        let (span, label) = (record.span.clone(), record.label.clone());
        self.records.push(record);

        let Some(path) = &self.part.variations else { return };
        for (at, node) in item.value.get(path).into_iter().flat_map(Node::children).enumerate() {
            let mut variation = self.record(node, "");
            (variation.span, variation.start) = (span.clone(), node.span.start);
            variation.within = Path([path, &[Step::Index(at)][..]].concat());
            variation.parent_label = label.clone();
            self.records.push(variation);
        }
    }

    fn record(&mut self, node: &Node<'_>, label: &str) -> Record {
        let part = self.part;
        let text_at = |path: &Option<Path>| Some(node.text_at(path.as_ref()?)?.0.trim());
        let mut record = Record {
            identity: Fact::new(self.place.line(self.lines.at(node.span.start))),
            label: (!label.is_empty()).then(|| label.into()),
            width: node.members().len(),
            is_attackable: text_at(&part.attackable)
                .map(|flag| !["false", "0", "hide"].contains(&flag)),
            handler: text_at(&part.handler).map(Into::into),
            attacks_name: node.member(ATTACKS).and_then(Node::text).map(Into::into),
            ..Record::default()
        };
        record.parent_label =
            part.parent.as_ref().and_then(|path| node.get(path)?.texts().last()).map(Into::into);
        if part.fights_with.iter().any(|path| node.get(path).is_some()) {
            record.is_attackable = Some(true);
        }
        record.keeps_id =
            part.remap.as_ref().is_some_and(|remap| text_at(&remap.flag) == Some("false"));
        self.read_ids(&mut record, node, label);

        record.identity.covers_namesakes = part.names.is_some();
        let names = part.name.as_ref().or(part.names.as_ref()).and_then(|path| node.get(path));
        for name in names.into_iter().flat_map(Node::texts) {
            // Dumps of a cache call a nameless NPC `null`, and no such NPC fights.
            if name.eq_ignore_ascii_case("null") {
                record.is_attackable = record.is_attackable.map(|_| false);
            } else if part.names.is_some() {
                record.identity.names.push(name.to_owned());
            } else {
                record.identity.names.push(name.replace('_', " "));
            }
        }
        if record.written_ids.is_empty() {
            record.written_names = record.identity.names.to_vec();
        }

        for (at, field) in (0..).zip(&part.fields) {
            self.read_field(&mut record, node, FieldId(at), field);
        }
        record.cells.shrink_to_fit();
        record
    }

    fn read_ids(&mut self, record: &mut Record, node: &Node<'_>, label: &str) {
        let part = self.part;
        let texts: Vec<&str> = if part.id_is("$key") && part.labels.is_empty() {
            vec![label]
        } else {
            node.get(&part.id)
                .or_else(|| node.get(part.other_id.as_ref()?))
                .into_iter()
                .flat_map(Node::texts)
                .collect()
        };
        for text in texts {
            match text.trim().parse() {
                Ok(id) => record.written_ids.push(id),
                // A record that is switched off.
                Err(_) if text.trim() == "-1" => {}
                Err(_) if !part.labels.is_empty() => {
                    record.symbols.push(part.plain_label(text).into())
                }
                Err(_) => {
                    let message = record.identity.place.bad_cell("id", text, "is not an id");
                    self.report.add(Concern::UnreadValue, message);
                }
            }
        }
        if part.section.is_some() || !record.symbols.is_empty() {
            record.label = record.symbols.first().cloned();
        }
        if part.id_is("$file") {
            record.written_ids.extend(self.file_id);
        }
        record.identity.ids = record.written_ids.iter().copied().collect();
    }

    fn read_field(&mut self, record: &mut Record, node: &Node<'_>, id: FieldId, field: &Field) {
        if field.needs_table
            && node.get(&field.path[..field.path.len() - 1]).is_none_or(|table| !table.is_table())
        {
            record.unused.insert(id);
        }
        if field.needs_key && node.get(&field.path).is_none() {
            record.unused.insert(id);
        }
        if let Some(path) = &field.projectile {
            record.has_projectile = node.text_at(path).is_some_and(|(text, _)| text != "-1");
        }
        let Some((text, at)) = node.text_at(&field.path) else {
            if !self.keys.contains(id) && node.get(&field.path).is_some() {
                self.keys.insert(id);
            }
            // An absent trait is as much a choice as one that is spelled out, and so it is no gap.
            if field.stat.is_trait() {
                record.implied.extend(field.when_absent().map(|value| (id, value)));
            }
            return;
        };
        self.keys.insert(id);
        let (line, read) = (self.lines.at(at), field.read(text));
        if field.stat == Stat::CombatLevel {
            // Custom bosses have joke levels, which are no fault.
            let level = read.clone().unwrap_or_default().filter(|level| !field.is_unset(*level));
            record.identity.stats.set_value(Stat::CombatLevel, level);
        }
        let value = match read {
            Ok(None)
                if !matches!(field.stat.unit(), Unit::Style | Unit::Flag)
                    || field.is_unset_word(text) =>
            {
                return;
            }
            Ok(value) => value,
            Err(_) if field.stat == Stat::CombatLevel || field.stat.is_trait() => None,
            Err(why) => {
                // In a script, an expression is as good a value as a number.
                let is_number = text.trim().parse::<f64>().is_ok()
                    || matches!(self.part.syntax, Syntax::Calls(_));
                let message = self.place.line(line).bad_cell(&field.path.to_string(), text, &why);
                let concern = if is_number { Concern::PassedOver } else { Concern::UnreadValue };
                self.report.add(concern, format!("{message}; it is passed over"));
                None
            }
        };
        record.cells.push(FieldValue { field: id, line: line as u32, value });
    }
}
