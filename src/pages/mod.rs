//! Pages that are one HTML file each, and work offline.

pub(crate) mod check;
pub(crate) mod data;

use std::collections::HashMap;
use std::io::{self, Write};

use serde_json::Value as Json;

const SHARED: [&str; 3] =
    [include_str!("web/dom.js"), include_str!("web/table.js"), include_str!("web/plot.js")];

fn write(
    body: &str,
    scripts: &[&str],
    data: &impl serde::Serialize,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Without a `<`, no name can end the script element that holds it.
    let data = serde_json::to_string(data)?.replace('<', "\\u003c");
    let (style, script) = (include_str!("web/style.css"), [&SHARED, scripts].concat().concat());
    write!(
        out,
        include_str!("web/page.html"),
        style = style,
        body = body,
        data = data,
        script = script
    )
}

pub(crate) fn write_review(data: &data::ReviewPage, out: &mut dyn Write) -> io::Result<()> {
    let scripts = [
        include_str!("web/review/engine.js"),
        include_str!("web/review/field.js"),
        include_str!("web/review/detail.js"),
        include_str!("web/review/write.js"),
        include_str!("web/review/list.js"),
        include_str!("web/review/main.js"),
    ];
    write(include_str!("web/review/body.html"), &scripts, data, out)
}

/// A value as a list of its distinct parts, the whole last. A part is a plain value, or a list that
/// starts with the place of its keys, or with -1 for an array, and then has the places of its members.
/// Monsters have most of their parts in common, so this is far smaller than the value itself.
pub(crate) fn pack(value: Json) -> Vec<Json> {
    fn add(value: Json, parts: &mut Vec<Json>, places: &mut HashMap<String, usize>) -> Json {
        let (keys, members): (Json, Vec<Json>) = match value {
            Json::Array(items) => ((-1).into(), items),
            Json::Object(members) => (
                add(members.keys().cloned().collect(), parts, places),
                members.into_values().collect(),
            ),
            plain => return intern(plain, parts, places),
        };
        let part = std::iter::once(keys)
            .chain(members.into_iter().map(|member| add(member, parts, places)))
            .collect();
        intern(part, parts, places)
    }
    fn intern(part: Json, parts: &mut Vec<Json>, places: &mut HashMap<String, usize>) -> Json {
        let at = *places.entry(part.to_string()).or_insert(parts.len());
        parts.extend((at == parts.len()).then_some(part));
        at.into()
    }
    let mut parts = Vec::new();
    add(value, &mut parts, &mut HashMap::new());
    parts
}
