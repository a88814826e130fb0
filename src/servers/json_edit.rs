//! Editing JSON in place, in the layout that the file already has.

use std::ops::Range;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::Splice;
use crate::facts::Raw;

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
        Value::NumberLit(number) => number.value,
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
pub(super) struct Spacing<'a> {
    before_member: &'a str,
    colon: &'a str,
    before_end: &'a str,
}

impl<'a> Spacing<'a> {
    pub const INLINE: Self = Self { before_member: " ", colon: ": ", before_end: " " };

    pub fn of(text: &'a str, object: &Object<'_>) -> Self {
        let Some(last) = object.properties.last() else { return Self::INLINE };
        let colon =
            Some(&text[last.name.end()..last.value.start()]).filter(|colon| colon.trim() == ":");
        let (before_member, before_end) =
            (gap_before(text, last.start()), gap_before(text, object.end() - 1));
        Self { before_member, colon: colon.unwrap_or(": "), before_end }
    }

    fn members(&self, members: &[(&str, String)], deeper: &str) -> String {
        let member = |(key, value): &(&str, String)| {
            format!("{}{deeper}\"{key}\"{}{value}", self.before_member, self.colon)
        };
        members.iter().map(member).collect::<Vec<_>>().join(",")
    }

    /// An object to stand beside this one.
    pub fn sibling(&self, members: &[(&str, String)]) -> String {
        format!("{{{}{}}}", self.members(members, ""), self.before_end)
    }

    /// An object to be a member of this one.
    pub fn child(&self, members: &[(&str, String)]) -> String {
        let deeper = self
            .before_member
            .strip_prefix(self.before_end)
            .filter(|_| self.before_end.contains('\n'));
        format!("{{{}{}}}", self.members(members, deeper.unwrap_or("")), self.before_member)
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
        splices.push((at..at, format!("{comma}{}", Spacing::of(text, object).members(&added, ""))));
    }
    splices
}
