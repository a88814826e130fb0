//! A record on each line. Its values have the keys `1`, `2` and so on.

use std::sync::LazyLock;

use super::{BYTE_ORDER_MARK, Content, Member, Node, span_in};

/// Values after this many are a description, and have no key.
const MAX_COLUMNS: usize = 64;
static KEYS: LazyLock<Vec<String>> =
    LazyLock::new(|| (1..=MAX_COLUMNS).map(|key| key.to_string()).collect());

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns {
    /// Only lines that start with this word and `=` are records.
    pub word: Option<String>,
    /// What parts the values. Without one, any white space does.
    pub split: Option<char>,
}

/// Every record has at least its id, so a line without a digit at the start of any value is none.
fn is_heading(values: &[&str]) -> bool {
    !values.iter().any(|value| value.starts_with(|c: char| c.is_ascii_digit()))
}

/// As in a CSV, a value in quotes may hold the mark. Its quotes are no part of it.
fn split_outside_quotes(body: &str, mark: char) -> Vec<&str> {
    let (mut values, mut rest) = (Vec::new(), Some(body));
    while let Some(text) = rest {
        let quoted = text.trim_start_matches(' ').strip_prefix('"').and_then(|inner| {
            let closes = |(at, _): &(usize, &str)| {
                let after = inner[at + 1..].trim_start_matches(' ');
                after.is_empty() || after.starts_with(mark)
            };
            let (end, _) = inner.match_indices('"').take(MAX_COLUMNS).find(closes)?;
            Some((&inner[..end], inner[end + 1..].split_once(mark).map(|(_, after)| after)))
        });
        let (value, after) = quoted.unwrap_or(
            text.split_once(mark).map_or((text, None), |(value, after)| (value, Some(after))),
        );
        values.push(value.trim());
        rest = after.filter(|_| values.len() < 4 * MAX_COLUMNS);
    }
    values
}

impl Columns {
    /// The part of a line that holds its values, if it is a record.
    fn body<'a>(&self, line: &'a str) -> Option<&'a str> {
        let line = line.split("//").next()?.trim();
        match &self.word {
            Some(word) => line.strip_prefix(word.as_str())?.trim_start().strip_prefix('='),
            None if line.is_empty() || line.starts_with('#') => None,
            None => Some(line),
        }
    }

    fn values<'a>(&self, body: &'a str) -> Vec<&'a str> {
        let mut values: Vec<&str> = match self.split {
            Some(mark) => split_outside_quotes(body, mark),
            None => body.split_whitespace().collect(),
        };
        // A run of tabs lines the columns up, while two commas have an empty value between them.
        if self.split == Some('\t') {
            values.retain(|value| !value.is_empty());
        }
        // As in `12 - 70 422`, a dash after the id is no value.
        if values.get(1) == Some(&"-") {
            values.remove(1);
        }
        values
    }

    /// The names in the fullest line above the records, as a title may stand there too.
    pub fn headings<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let lines =
            text.trim_start_matches(BYTE_ORDER_MARK).lines().filter_map(|line| self.body(line));
        let above = lines.map(|body| self.values(body)).take_while(|values| is_heading(values));
        above
            .max_by_key(|values| values.iter().filter(|value| !value.is_empty()).count())
            .unwrap_or_default()
    }

    pub(super) fn read<'a>(&self, text: &'a str, visit: &mut dyn FnMut(Member<'a>)) {
        for line in text.trim_start_matches(BYTE_ORDER_MARK).lines() {
            // Project Insanity's loaders stop at a line such as `[ENDOFNPCLIST]`.
            if line.trim_start().starts_with("[ENDOF") {
                break;
            }
            let Some(body) = self.body(line) else { continue };
            let (values, mut members) = (self.values(body), Vec::new());
            if is_heading(&values) {
                continue;
            }
            for (key, value) in KEYS.iter().zip(values) {
                let span = span_in(text, value);
                let value = Node::scalar(span.clone(), value.into());
                members.push(Member { key: key.as_str().into(), span, value });
            }
            visit(Member::unlabelled(Node {
                span: span_in(text, line),
                content: Content::Table(members),
            }));
        }
    }
}
