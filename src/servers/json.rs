//! Editing JSON in place, in the layout that the file already has.

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::Splice;
use crate::facts::Raw;

/// The text with spaces in place of each `#` comment, which Gson accepts and the parser does not.
pub(super) fn without_hash_comments(text: &str) -> Cow<'_, str> {
    let (mut text, mut at) = (Cow::Borrowed(text), 0);
    if !text.contains('#') {
        return text;
    }
    while let Some(start) = text[at..].find(['"', '/', '#']).map(|found| at + found) {
        let rest = &text[start..];
        let line = || rest.find(['\r', '\n']).unwrap_or(rest.len());
        let length = match rest.as_bytes() {
            [b'"', inner @ ..] => {
                let mut is_escaped = false;
                let ends = |byte: &u8| {
                    let is_plain = !is_escaped;
                    is_escaped = is_plain && *byte == b'\\';
                    is_plain && *byte == b'"'
                };
                inner.iter().position(ends).map_or(rest.len(), |end| end + 2)
            }
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'/', b'/', ..] | [b'#', ..] => line(),
            _ => 1,
        };
        at = start + length;
        if rest.starts_with('#') {
            text.to_mut().replace_range(start..at, &" ".repeat(length));
        }
    }
    text
}

/// The servers' parsers accept comments, but not a missing comma.
pub(super) fn parse(text: &str) -> Result<Value<'_>, String> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options);
    parsed
        .map_err(|error| format!("not valid JSON: {error}"))?
        .value
        .ok_or_else(|| "it is empty".into())
}

pub(super) fn parse_object(text: &str) -> Result<Object<'_>, String> {
    match parse(text)? {
        Value::Object(object) => Ok(object),
        _ => Err("expected a JSON object".into()),
    }
}

pub(super) fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Of a repeated key, the last counts.
pub(super) fn member<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<&'o Value<'a>> {
    object.properties.iter().rfind(|member| member.name.as_str() == key).map(|member| &member.value)
}

/// `None` for null and for an empty string.
pub(super) fn raw(value: &Value<'_>) -> Option<Raw> {
    let text = match value {
        Value::StringLit(text) => &text.value,
        Value::NumberLit(number) => {
            return Some(number.value.parse().map_or(number.value.into(), Raw::Number));
        }
        Value::NullKeyword(_) => "",
        _ => "neither a number nor a string",
    };
    Some(Raw::from(text)).filter(|_| !text.trim().is_empty())
}

/// The white space that stands before `at`, from its last line break.
pub(super) fn gap_before(text: &str, at: usize) -> &str {
    let gap = &text[text[..at].trim_end().len()..at];
    &gap[gap.rfind("\r\n").or(gap.rfind('\n')).unwrap_or(0)..]
}

/// How an object spaces its members.
pub(super) struct Spacing {
    before_member: String,
    colon: String,
    before_end: String,
}

impl Spacing {
    pub fn inline() -> Self {
        Self { before_member: " ".into(), colon: ": ".into(), before_end: " ".into() }
    }

    pub fn of(text: &str, object: &Object<'_>) -> Self {
        let Some(last) = object.properties.last() else { return Self::inline() };
        let colon =
            Some(&text[last.name.end()..last.value.start()]).filter(|colon| colon.trim() == ":");
        Self {
            before_member: gap_before(text, last.start()).into(),
            colon: colon.unwrap_or(": ").into(),
            before_end: gap_before(text, object.end() - 1).into(),
        }
    }

    fn members(&self, members: &[(&str, String)]) -> String {
        let member = |(key, value): &(&str, String)| {
            format!("{}{}{}{value}", self.before_member, serde_json::Value::from(*key), self.colon)
        };
        members.iter().map(member).collect::<Vec<_>>().join(",")
    }

    /// A new object with this spacing.
    pub fn object(&self, members: &[(&str, String)]) -> String {
        format!("{{{}{}}}", self.members(members), self.before_end)
    }

    /// The spacing of an object that is a member of this one.
    pub fn inner(&self) -> Self {
        let step = self
            .before_member
            .strip_prefix(&self.before_end)
            .filter(|_| self.before_end.contains('\n'));
        Self {
            before_member: format!("{}{}", self.before_member, step.unwrap_or("")),
            colon: self.colon.clone(),
            before_end: self.before_member.clone(),
        }
    }
}

/// Gives each key its value: in place where the object has the key, and else at its end.
pub(super) fn set_members(
    text: &str,
    object: &Object<'_>,
    members: Vec<(&str, String)>,
) -> Vec<Splice> {
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    for (key, value) in members {
        match member(object, key) {
            Some(old) => splices.push((span(old), value)),
            None => added.push((key, value)),
        }
    }
    if !added.is_empty() {
        let (at, comma) =
            object.properties.last().map_or((object.start() + 1, ""), |last| (last.end(), ","));
        splices.push((at..at, format!("{comma}{}", Spacing::of(text, object).members(&added))));
    }
    splices
}
