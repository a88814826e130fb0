//! Text as a tree with spans, and an edit as a splice. Nothing here knows a stat.

mod blocks;
mod calls;
mod columns;
mod editor;
mod json;
mod path;
pub(crate) mod tokens;
mod toml;
mod xml;

use std::borrow::Cow;
use std::ops::Range;

pub use columns::Columns;
pub use editor::{Editor, Literal, Made, Slots};
pub use path::{Path, Step};

use npcstat_core::files::newline;

const BYTE_ORDER_MARK: char = '\u{FEFF}';
/// No server nests its records so deeply, and a limit keeps the readers off the end of the stack.
const MAX_NESTING: usize = 64;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Syntax {
    #[default]
    Json,
    Toml,
    Xml,
    /// Lines of `key=value` below a `[label]`.
    Blocks,
    Columns(Columns),
    /// Kotlin's calls of the function with this name, each with its block of settings.
    Calls(String),
}

#[derive(Debug)]
pub struct Node<'a> {
    pub span: Range<usize>,
    pub content: Content<'a>,
}

#[derive(Debug)]
pub enum Content<'a> {
    /// A null, or an empty text.
    Blank,
    Scalar(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Table(Vec<Member<'a>>),
}

#[derive(Debug)]
pub struct Member<'a> {
    /// Empty for an item of a file that has no label.
    pub key: Cow<'a, str>,
    /// The key and the value together.
    pub span: Range<usize>,
    pub value: Node<'a>,
}

/// Why a text does not parse, and at which byte.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub why: String,
}

/// Text that takes the place of a range of bytes.
pub type Splice = (Range<usize>, String);

/// Where `part`, which is a slice of `text`, lies in it.
fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The white space that stands before `at`, from its last line break.
pub(crate) fn gap_before(text: &str, at: usize) -> &str {
    let gap = &text[text[..at].trim_end().len()..at];
    &gap[gap.rfind("\r\n").or(gap.rfind('\n')).unwrap_or(0)..]
}

fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |end| at + end)
}

fn start_of_line(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

impl<'a> Node<'a> {
    fn scalar(span: Range<usize>, text: Cow<'a, str>) -> Self {
        let content = if text.trim().is_empty() { Content::Blank } else { Content::Scalar(text) };
        Self { span, content }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn members(&self) -> &[Member<'a>] {
        match &self.content {
            Content::Table(members) => members,
            _ => &[],
        }
    }

    /// Each text in it with its path, in an order that no layout changes.
    pub fn leaves(&self) -> Vec<String> {
        let mut leaves = Vec::new();
        self.add_leaves("", &mut leaves);
        leaves.sort();
        leaves
    }

    fn add_leaves(&self, path: &str, leaves: &mut Vec<String>) {
        let dot = if path.is_empty() { "" } else { "." };
        match &self.content {
            Content::Blank => {}
            Content::Scalar(text) => {
                leaves.push(format!("{path}={text}").replace(char::is_whitespace, "_"))
            }
            Content::List(items) => {
                for (at, item) in items.iter().enumerate() {
                    item.add_leaves(&format!("{path}[{at}]"), leaves);
                }
            }
            Content::Table(members) => {
                for member in members {
                    member.value.add_leaves(&format!("{path}{dot}{}", member.key), leaves);
                }
            }
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.content, Content::Table(_))
    }

    /// The items of a list, or the values of a table.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let items = match &self.content {
            Content::List(items) => &items[..],
            _ => &[],
        };
        items.iter().chain(self.members().iter().map(|member| &member.value))
    }

    /// Its own text, or else that of each child.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.text().into_iter().chain(self.children().filter_map(Self::text))
    }

    /// Of a repeated key, the last counts.
    pub fn member(&self, key: &str) -> Option<&Self> {
        Some(&self.members().iter().rfind(|member| member.key == key)?.value)
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Key(key) => self.member(key),
            Step::Index(at) => self.children().nth(*at),
            Step::Where(key, wanted) => self
                .children()
                .find(|child| child.member(key).and_then(Self::text) == Some(wanted.as_str())),
        }
    }

    pub fn get(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, Self::child)
    }

    /// The text at a path, and where its value starts. An index also reaches into a text such as
    /// `"1,2,3"`.
    pub fn text_at(&self, path: &[Step]) -> Option<(&str, usize)> {
        let (last, before) = path.split_last()?;
        let holder = self.get(before)?;
        if let (Step::Index(at), Some(list)) = (last, holder.text()) {
            return Some((list.split(',').nth(*at)?, holder.span.start));
        }
        let node = holder.child(last)?;
        Some((node.text()?, node.span.start))
    }
}

impl<'a> Member<'a> {
    pub fn unlabelled(value: Node<'a>) -> Self {
        Self { key: "".into(), span: value.span.clone(), value }
    }
}

impl Syntax {
    /// Calls `visit` with each item of a file: the items of a JSON array or else the whole, a
    /// section, a block, a line, or a child of XML's root. Only one is in memory at a time.
    pub fn read<'a>(&self, text: &'a str, visit: &mut dyn FnMut(Member<'a>)) -> Result<(), Fault> {
        match self {
            Self::Json => json::read(text, visit),
            Self::Toml => toml::read(text, visit),
            Self::Xml => xml::read(text, visit),
            Self::Blocks => blocks::read(text, visit),
            Self::Calls(function) => calls::read(function, text, visit),
            Self::Columns(columns) => {
                columns.read(text, visit);
                Ok(())
            }
        }
    }

    /// The text of one record, by itself.
    pub fn record<'a>(&self, text: &'a str) -> Result<Node<'a>, Fault> {
        if *self == Self::Xml {
            return xml::element(text);
        }
        // A TOML table that stood in a list has no header.
        if *self == Self::Toml && text.starts_with('{') {
            return toml::inline_table(text);
        }
        let mut last = None;
        self.read(text, &mut |item| last = Some(item.value))?;
        last.ok_or_else(|| Fault { at: 0, why: "it holds no record".into() })
    }

    /// What starts a comment on a line of its own, where npcstat once marked its guesses so.
    pub fn comment(&self) -> Option<&'static str> {
        match self {
            Self::Toml => Some("#"),
            Self::Blocks | Self::Columns(_) => Some("//"),
            Self::Json | Self::Xml | Self::Calls(_) => None,
        }
    }

    /// What goes between the record that starts at `last` and one that is added after it.
    pub fn separator(&self, text: &str, last: usize) -> String {
        let newline = newline(text.as_bytes());
        match self {
            Self::Json => format!(",{}", gap_before(text, last)),
            Self::Xml => gap_before(text, last).to_owned(),
            Self::Toml | Self::Blocks | Self::Calls(_) => newline.repeat(2),
            Self::Columns(_) => newline.to_owned(),
        }
    }

    /// The bytes that go when a run of neighbouring records is taken out. `previous_end` is where
    /// the record before them ends, if there is one.
    pub fn removal(
        &self,
        text: &str,
        records: &[Range<usize>],
        previous_end: Option<usize>,
    ) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for record in records {
            let before = &text[..record.start];
            if *self == Self::Json || *self == Self::Xml {
                // The line end after a `//` comment must stay, or what follows would join the comment.
                let above = before.trim_end();
                let follows_comment = *self == Self::Json
                    && !above.ends_with([',', '[', '{'])
                    && !text[record.end..].starts_with(['\r', '\n']);
                ranges.push(if follows_comment { record.start } else { above.len() }..record.end);
            } else if previous_end.is_none() {
                // Some loaders stop at an empty first line.
                let rest = text[record.end..].trim_start_matches(['\r', '\n']);
                ranges.push(record.start..text.len() - rest.len());
            } else {
                ranges.push(before.trim_end_matches(['\r', '\n']).len()..record.end);
            }
        }
        if *self == Self::Json {
            // Each takes the comma after it. The last of a list has none, and takes the one before the run.
            for record in records {
                let comma = json::comma_after(text, record.end)
                    .or_else(|| json::comma_after(text, previous_end?));
                ranges.extend(comma.map(|at| at..at + 1));
            }
        }
        ranges
    }

    /// A value as it stands in a file.
    pub fn spell(&self, literal: &Literal) -> String {
        match (literal, self) {
            (Literal::Word(word), Self::Json | Self::Toml) => format!("\"{}\"", self.escape(word)),
            (Literal::Word(word), Self::Xml) => self.escape(word),
            _ => literal.text().to_owned(),
        }
    }

    /// A name as it stands inside quotes, a tag or a column, where it cannot end that.
    pub fn escape(&self, name: &str) -> String {
        let name = name.replace(char::is_control, " ");
        match self {
            Self::Json | Self::Toml => name.replace('\\', "\\\\").replace('"', "\\\""),
            Self::Xml => quick_xml::escape::escape(name).into_owned(),
            Self::Blocks => name.replace("//", "/"),
            Self::Columns(_) | Self::Calls(_) => name.replace(|c: char| !c.is_alphanumeric(), "_"),
        }
    }
}
