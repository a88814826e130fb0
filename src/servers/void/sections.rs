//! TOML as Void reads it: a flat list of sections, in which the last of a repeated key wins.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};
use toml_parser::{ParseError, Source};

const MAX_NESTING: u32 = 64;

#[derive(Default)]
pub(super) struct Entry<'a> {
    pub key: Cow<'a, str>,
    /// Where the value is.
    pub span: Range<usize>,
    /// The value, unless it is a list or a table.
    pub text: Cow<'a, str>,
    /// The keys and values of each inline table in it.
    pub tables: Vec<Vec<(Cow<'a, str>, Cow<'a, str>)>>,
}

#[derive(Default)]
pub(super) struct Section<'a> {
    /// With its dots.
    pub name: String,
    /// From its header to its last value.
    pub span: Range<usize>,
    pub entries: Vec<Entry<'a>>,
}

impl Section<'_> {
    pub fn get(&self, key: &str) -> Option<&Entry<'_>> {
        self.entries.iter().rfind(|entry| entry.key == key)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).map(|entry| entry.text.to_string())
    }
}

/// An error comes with its offset.
pub(super) fn parse(text: &str) -> Result<Vec<Section<'_>>, (usize, String)> {
    let source = Source::new(text);
    let (mut events, mut error) = (Vec::<Event>::new(), None::<ParseError>);
    parse_document(
        &source.lex().into_vec(),
        &mut RecursionGuard::new(&mut events, MAX_NESTING),
        &mut error,
    );
    if let Some(error) = error {
        let at = error.unexpected().or(error.context()).map_or(0, |span| span.start());
        return Err((at, format!("not valid TOML: {}", error.description())));
    }
    // What stands above the first header is no section's.
    let mut sections = vec![Section::default()];
    let (mut key, mut depth) = (Cow::Borrowed(""), 0_usize);
    for event in &events {
        let (span, mut decoded) = (event.span().start()..event.span().end(), Cow::Borrowed(""));
        let (Some(raw), Some(section)) = (source.get(event), sections.last_mut()) else { continue };
        match (event.kind(), section.entries.last_mut()) {
            (EventKind::StdTableOpen | EventKind::ArrayTableOpen, _) => {
                sections.push(Section { span, ..Section::default() });
            }
            (EventKind::StdTableClose | EventKind::ArrayTableClose, _) => {
                (section.name, section.span.end) =
                    (std::mem::take(&mut key).into_owned(), span.end);
            }
            (EventKind::SimpleKey, _) => {
                raw.decode_key(&mut decoded, &mut ());
                key = if key.ends_with('.') { key + decoded } else { decoded };
            }
            (EventKind::KeySep, _) => key.to_mut().push('.'),
            (EventKind::KeyValSep, _) if depth == 0 => {
                section.entries.push(Entry { key: std::mem::take(&mut key), ..Entry::default() });
            }
            (EventKind::ArrayOpen | EventKind::InlineTableOpen, Some(entry)) => {
                if depth == 0 {
                    (entry.span, entry.text) = (span, "a list or a table".into());
                }
                entry.tables.extend((event.kind() == EventKind::InlineTableOpen).then(Vec::new));
                depth += 1;
            }
            (EventKind::ArrayClose | EventKind::InlineTableClose, Some(entry)) => {
                (entry.span.end, section.span.end, depth) =
                    (span.end, span.end, depth.saturating_sub(1));
            }
            (EventKind::Scalar, Some(entry)) => {
                let _ = raw.decode_scalar(&mut decoded, &mut ());
                match entry.tables.last_mut() {
                    _ if depth == 0 => {
                        (section.span.end, entry.span, entry.text) = (span.end, span, decoded)
                    }
                    Some(table) => table.push((std::mem::take(&mut key), decoded)),
                    None => {}
                }
            }
            _ => {}
        }
    }
    Ok(sections.split_off(1))
}
