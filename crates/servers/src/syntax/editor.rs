//! Changing one record in the layout that it already has. Each change has an exact inverse.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;

use super::blocks::PARAM;
use super::{
    Content, Member, Node, Path, Splice, Step, Syntax, end_of_line, gap_before, start_of_line,
};
use npcstat_core::files::view;

const OTHER_SHAPE: &str = "it has another shape than the mapping's paths say";

/// What a list starts as, when a record without it gets a value in one of its slots.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "must be a list of whole numbers, or a text such as \"0,0,0\"")]
pub enum Slots {
    List(Vec<i64>),
    /// A list that is kept in one text.
    Text(String),
}

impl Slots {
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::List(numbers) => numbers.iter().map(i64::to_string).collect(),
            Self::Text(text) => text.split(',').map(str::to_owned).collect(),
        }
    }
}

/// A value to write.
#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    /// A number. It gets quotes only in place of a value that had them.
    Bare(String),
    /// Text, which gets quotes where the syntax has them.
    Word(String),
    /// Exactly this, as it once stood in the file.
    Verbatim(String),
}

impl Literal {
    pub fn text(&self) -> &str {
        let (Self::Bare(text) | Self::Word(text) | Self::Verbatim(text)) = self;
        text
    }
}

/// The outermost thing that a change replaced or created.
#[derive(Debug, Clone, PartialEq)]
pub struct Made {
    /// How many steps of the path lead to it.
    pub depth: usize,
    /// Its earlier text, if there was any.
    pub old: Option<String>,
}

pub struct Editor<'a> {
    pub syntax: &'a Syntax,
    pub arrays: &'a BTreeMap<Path, Slots>,
    /// That of the file, as a record of one line has none to go by.
    pub newline: &'static str,
    pub bytes: Vec<u8>,
}

/// How a JSON object spaces its members.
struct Spacing {
    before_member: String,
    colon: String,
    before_end: String,
}

impl Spacing {
    fn of(text: &str, table: &Node<'_>) -> Self {
        let Some(last) = table.members().last() else {
            return Self { before_member: " ".into(), colon: ": ".into(), before_end: " ".into() };
        };
        let key = &text[last.span.start..last.value.span.start];
        let colon = &key[key.trim_end_matches([' ', ':']).len()..];
        Self {
            before_member: gap_before(text, last.span.start).into(),
            colon: if colon.trim() == ":" { colon } else { ": " }.into(),
            before_end: gap_before(text, table.span.end.saturating_sub(1)).into(),
        }
    }

    /// The spacing of an object that is a member of this one.
    fn inner(&self) -> Self {
        let indent = match self.before_member.strip_prefix(&self.before_end) {
            Some(indent) if self.before_end.contains('\n') => indent,
            _ => "",
        };
        Self {
            before_member: format!("{}{indent}", self.before_member),
            colon: self.colon.clone(),
            before_end: self.before_member.clone(),
        }
    }
}

/// Where each value of a text such as `"1,2,3"` lies.
fn slots_in_text(text: &str, list: &Node<'_>) -> Vec<Range<usize>> {
    let inner = text[list.span.clone()].trim_matches(['"', '\'']);
    inner.split(',').map(|slot| super::span_in(text, slot)).collect()
}

impl Editor<'_> {
    /// Parses the record, and applies the splice that `edit` works out.
    fn splice<T>(
        &mut self,
        edit: impl FnOnce(&Self, &str, &Node<'_>) -> Option<(Splice, T)>,
    ) -> Result<T, String> {
        let text = view(&self.bytes);
        let record = self.syntax.record(&text).map_err(|fault| fault.why)?;
        let ((range, new), outcome) = edit(self, &text, &record).ok_or(OTHER_SHAPE)?;
        drop(record);
        drop(text);
        self.bytes.splice(range, new.into_bytes());
        Ok(outcome)
    }

    /// Looks at the record as it now stands.
    pub fn look<T>(&self, look: impl FnOnce(&str, &Node<'_>) -> Option<T>) -> Option<T> {
        let text = view(&self.bytes);
        look(&text, &self.syntax.record(&text).ok()?)
    }

    fn slots_of(&self, list: &[Step]) -> Option<&Slots> {
        self.arrays.iter().find(|(path, _)| list.ends_with(path)).map(|(_, slots)| slots)
    }

    /// The slots of the list at `depth` of a path, as they start, with the value in its own.
    fn slots(&self, path: &[Step], depth: usize, own: String) -> Option<Vec<String>> {
        let Step::Index(at) = path[depth] else { return None };
        let mut slots = self.slots_of(&path[..depth]).map(Slots::texts).unwrap_or_default();
        slots.resize(slots.len().max(at + 1), "0".into());
        slots[at] = own;
        Some(slots)
    }

    /// The text of a new value that stands `depth` steps into a path, and holds the literal.
    fn create(
        &self,
        path: &[Step],
        depth: usize,
        literal: &Literal,
        spacing: &Spacing,
    ) -> Option<String> {
        let Some(step) = path.get(depth) else { return Some(self.syntax.spell(literal)) };
        if let Some(Slots::Text(_)) = self.slots_of(&path[..depth]) {
            let slots = self.slots(path, depth, literal.text().into())?;
            return Some(self.syntax.spell(&Literal::Word(slots.join(","))));
        }
        let inner = spacing.inner();
        let value = self.create(path, depth + 1, literal, &inner)?;
        match (step, self.syntax) {
            (Step::Index(_), Syntax::Json | Syntax::Toml) => {
                Some(format!("[{}]", self.slots(path, depth, value)?.join(", ")))
            }
            (Step::Key(key), Syntax::Json) => {
                let Spacing { before_member, colon, before_end } = inner;
                Some(format!(
                    "{{{before_member}\"{}\"{colon}{value}{before_end}}}",
                    self.syntax.escape(key)
                ))
            }
            (Step::Key(key), Syntax::Toml) => {
                Some(format!("{{ {} = {value} }}", toml_edit::Key::new(key)))
            }
            (Step::Key(key), Syntax::Xml) => Some(format!("<{key}>{value}</{key}>")),
            _ => None,
        }
    }

    /// Adds a line below a table's last value, with the indent of that.
    fn add_line(&self, text: &str, table: &Node<'_>, line: &str) -> Splice {
        // A TOML record's own values stand above the tables that belong to it.
        let is_header = |member: &&Member<'_>| text[member.span.clone()].starts_with('[');
        let end = match table.members().iter().find(is_header) {
            Some(first) => text[..first.span.start].trim_end().len(),
            None if *self.syntax == Syntax::Blocks => text.len(),
            None => end_of_line(
                text,
                table.members().last().map_or(table.span.end, |last| last.span.end),
            ),
        };
        let last = &text[start_of_line(text, end)..end];
        let indent =
            if last.contains('=') { &last[..last.len() - last.trim_start().len()] } else { "" };
        (end..end, format!("{}{indent}{line}", self.newline))
    }

    fn add_member(
        &self,
        text: &str,
        table: &Node<'_>,
        path: &[Step],
        depth: usize,
        literal: &Literal,
    ) -> Option<Splice> {
        let Step::Key(key) = &path[depth] else { return None };
        if *self.syntax == Syntax::Blocks {
            return match path {
                [Step::Key(key)] => {
                    Some(self.add_line(text, table, &format!("{key}={}", literal.text())))
                }
                [Step::Key(first), Step::Key(name)] if first == PARAM => {
                    Some(self.add_line(text, table, &format!("{PARAM}={name},{}", literal.text())))
                }
                _ => None,
            };
        }
        if let Syntax::Calls(_) = self.syntax {
            // A line can be taken out again only where the block's brace has one of its own.
            let has_room = depth + 1 == path.len()
                && end_of_line(text, table.members().last()?.span.end) < table.span.end;
            return has_room
                .then(|| self.add_line(text, table, &format!("{key} = {}", literal.text())));
        }
        if let (Some((owner, _)), [_, Step::Key(inner)], 0) =
            (text.strip_prefix("[[").and_then(|rest| rest.split_once("]]")), path, depth)
        {
            let (key, inner, newline) =
                (toml_edit::Key::new(key), toml_edit::Key::new(inner), self.newline);
            return Some((
                text.len()..text.len(),
                format!(
                    "{newline}[{owner}.{key}]{newline}{inner} = {}",
                    self.syntax.spell(literal)
                ),
            ));
        }
        let spacing = Spacing::of(text, table);
        let value = self.create(path, depth + 1, literal, &spacing)?;
        let last = table.members().last().map(|last| last.span.clone());
        let member = match self.syntax {
            Syntax::Json => format!("\"{}\"{}{value}", self.syntax.escape(key), spacing.colon),
            Syntax::Toml => format!("{} = {value}", toml_edit::Key::new(key)),
            Syntax::Xml => {
                let last = last?;
                let is_element = text[last.clone()].starts_with('<');
                let member = if is_element {
                    format!("<{key}>{value}</{key}>")
                } else {
                    format!("{key}=\"{value}\"")
                };
                return Some((last.end..last.end, spacing.before_member + &member));
            }
            _ => return None,
        };
        if !text[table.span.clone()].starts_with('{') {
            return Some(self.add_line(text, table, &member));
        }
        let (at, comma) = last.map_or((table.span.start + 1, ""), |last| (last.end, ","));
        Some((at..at, format!("{comma}{}{member}", spacing.before_member)))
    }

    /// Makes a list that is too short long enough, with the literal in its slot.
    fn lengthen(
        &self,
        text: &str,
        list: &Node<'_>,
        path: &[Step],
        depth: usize,
        literal: &Literal,
    ) -> Option<Splice> {
        let own = self.create(path, depth + 1, literal, &Spacing::of(text, list))?;
        let more = self.slots(path, depth, own)?.split_off(list.children().count());
        let Some(last) = list.children().last() else {
            return Some((list.span.start + 1..list.span.start + 1, more.join(", ")));
        };
        let comma = format!(",{}", gap_before(text, last.span.start));
        Some((last.span.end..last.span.end, format!("{comma}{}", more.join(&comma))))
    }

    fn set_in_text(
        &self,
        text: &str,
        list: &Node<'_>,
        path: &[Step],
        literal: &Literal,
    ) -> Option<(Splice, Made)> {
        let (&Step::Index(at), depth) = (path.last()?, path.len()) else { return None };
        let slots = slots_in_text(text, list);
        if let Some(slot) = slots.get(at) {
            let old = Some(text[slot.clone()].to_owned());
            return Some(((slot.clone(), literal.text().into()), Made { depth, old }));
        }
        let more = self.slots(path, depth - 1, literal.text().into())?.split_off(slots.len());
        let end = slots.last()?.end;
        let old = Some(text[list.span.clone()].to_owned());
        Some(((end..end, format!(",{}", more.join(","))), Made { depth: depth - 1, old }))
    }

    /// Gives a path its value, and makes whatever is missing on the way.
    pub fn set(&mut self, path: &[Step], literal: &Literal) -> Result<Made, String> {
        self.splice(|editor, text, record| editor.splice_to_set(text, record, path, literal))
    }

    /// Whether [`Self::set`] would work on this record, which is parsed from `text`.
    pub fn can_set(&self, text: &str, record: &Node<'_>, path: &[Step]) -> bool {
        self.splice_to_set(text, record, path, &Literal::Bare(String::new())).is_some()
    }

    fn splice_to_set(
        &self,
        text: &str,
        record: &Node<'_>,
        path: &[Step],
        literal: &Literal,
    ) -> Option<(Splice, Made)> {
        let (mut node, mut table, mut depth) = (record, record, 0);
        while let Some(child) = path.get(depth).and_then(|step| node.child(step)) {
            if node.is_table() {
                table = node;
            }
            (node, depth) = (child, depth + 1);
        }
        let (span, old) = (node.span.clone(), &text[node.span.clone()]);
        let replaced = Made { depth, old: Some(old.to_owned()) };
        match (&node.content, literal) {
            (_, Literal::Verbatim(new)) if depth == path.len() => {
                Some(((span, new.clone()), replaced))
            }
            // A server that keeps its numbers in quotes goes on doing so.
            (Content::Scalar(_) | Content::Blank, Literal::Bare(new))
                if depth == path.len() && old.starts_with('"') =>
            {
                Some(((span, format!("\"{new}\"")), replaced))
            }
            (Content::Scalar(_), _) if depth == path.len() => {
                Some(((span, self.syntax.spell(literal)), replaced))
            }
            (Content::Blank, _) => {
                let new = self.create(path, depth, literal, &Spacing::of(text, table))?;
                Some(((span, new), replaced))
            }
            _ if depth == path.len() => None,
            (Content::Scalar(_), _) if depth + 1 == path.len() => {
                self.set_in_text(text, node, path, literal)
            }
            (Content::List(_), _) => {
                Some((self.lengthen(text, node, path, depth, literal)?, replaced))
            }
            (Content::Table(_), _) => {
                let splice = self.add_member(text, node, path, depth, literal)?;
                Some((splice, Made { depth: depth + 1, old: None }))
            }
            (Content::Scalar(_), _) => None,
        }
    }

    /// The bytes that go with the last member of this key.
    fn extent(&self, text: &str, table: &Node<'_>, key: &str) -> Option<Range<usize>> {
        let members = table.members();
        let at = members.iter().rposition(|member| member.key == key)?;
        let own = members[at].span.clone();
        if *self.syntax == Syntax::Xml {
            return Some(text[..own.start].trim_end().len()..own.end);
        }
        if !text[table.span.clone()].starts_with('{') {
            let above = &text[..start_of_line(text, own.start)];
            let above = above.strip_suffix("\r\n").or(above.strip_suffix('\n')).unwrap_or(above);
            return Some(above.len()..end_of_line(text, own.end));
        }
        let previous = at.checked_sub(1).map(|previous| members[previous].span.end);
        Some(match (previous, members.get(at + 1)) {
            (Some(end), _) if text[end..own.start].trim() == "," => end..own.end,
            (_, Some(next)) => own.start..next.span.start,
            (Some(end), None) => end..own.end,
            (None, None) => table.span.start + 1..own.end,
        })
    }

    /// Takes a key out. A slot cannot go, so it becomes what it starts as.
    pub fn remove(&mut self, path: &[Step]) -> Result<(), String> {
        match path.split_last() {
            Some((Step::Key(key), table)) if !matches!(self.syntax, Syntax::Columns(_)) => self
                .splice(|editor, text, record| {
                    let extent =
                        record.get(table).and_then(|table| editor.extent(text, table, key));
                    Some(((extent.unwrap_or(0..0), String::new()), ()))
                }),
            Some((Step::Index(at), list)) => {
                let slots = self.slots_of(list).map(Slots::texts).unwrap_or_default();
                self.set(path, &Literal::Bare(slots.get(*at).cloned().unwrap_or("0".into())))
                    .map(drop)
            }
            _ => Err(OTHER_SHAPE.into()),
        }
    }

    /// Whether the table or list at `path` holds nothing but what [`Self::set`] makes on the way to
    /// a value. `old` is what stood there before.
    pub fn is_as_made(&self, path: &[Step], old: Option<&str>) -> bool {
        self.look(|_, record| Some(self.is_bare(record.get(path)?, path, old))).unwrap_or(false)
    }

    fn is_bare(&self, node: &Node<'_>, path: &[Step], old: Option<&str>) -> bool {
        let mut start = self.slots_of(path).map(Slots::texts).unwrap_or_default();
        let earlier = old.unwrap_or("").trim_matches(['[', ']', '"']).trim();
        if !["", "null"].contains(&earlier) {
            let earlier: Vec<String> =
                earlier.split(',').map(|slot| slot.trim().to_owned()).collect();
            start.splice(..earlier.len().min(start.len()), earlier);
        }
        let is_start =
            |(at, slot): (usize, &str)| slot.trim() == start.get(at).map_or("0", String::as_str);
        let is_bare = |child: &Node<'_>, step| self.is_bare(child, &[path, &[step]].concat(), None);
        match &node.content {
            Content::Blank => true,
            Content::Scalar(list) => {
                list.contains(',') && list.split(',').enumerate().all(is_start)
            }
            Content::List(items) => items.iter().enumerate().all(|(at, item)| match item.text() {
                Some(slot) => is_start((at, slot)),
                None => is_bare(item, Step::Index(at)),
            }),
            Content::Table(members) => members
                .iter()
                .all(|member| is_bare(&member.value, Step::Key(member.key.to_string()))),
        }
    }
}
