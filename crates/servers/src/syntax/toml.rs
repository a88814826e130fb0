//! TOML as servers read it: a flat list of sections, in which a key may be repeated.

use std::borrow::Cow;
use std::ops::Range;

use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document, parse_value};
use toml_parser::{ParseError, Source};

use super::{Content, Fault, MAX_NESTING, Member, Node, end_of_line};

/// The events of a text that has parsed, so each is where TOML's grammar puts it.
struct Events<'a> {
    source: Source<'a>,
    events: std::iter::Peekable<std::vec::IntoIter<Event>>,
}

fn span(event: &Event) -> Range<usize> {
    event.span().start()..event.span().end()
}

impl<'a> Events<'a> {
    fn of(text: &'a str, is_document: bool) -> Result<Self, Fault> {
        let source = Source::new(text);
        let (mut events, mut error) = (Vec::<Event>::new(), None::<ParseError>);
        let parse = if is_document { parse_document } else { parse_value };
        parse(
            &source.lex().into_vec(),
            &mut RecursionGuard::new(&mut events, MAX_NESTING as u32),
            &mut error,
        );
        if let Some(error) = error {
            let at = error.unexpected().or(error.context()).map_or(0, |span| span.start());
            return Err(Fault { at, why: format!("not valid TOML: {}", error.description()) });
        }
        events.retain(|event| {
            use EventKind::{Comment, KeySep, Newline, ValueSep, Whitespace};
            !matches!(event.kind(), Whitespace | Comment | Newline | ValueSep | KeySep)
        });
        Ok(Self { source, events: events.into_iter().peekable() })
    }

    fn take(&mut self, kind: EventKind) -> Option<Event> {
        self.events.next_if(|event| event.kind() == kind)
    }

    /// A key with its dots, and where it starts.
    fn key(&mut self) -> Option<(Cow<'a, str>, usize)> {
        let mut whole: Option<(Cow<'a, str>, usize)> = None;
        while let Some(event) = self.take(EventKind::SimpleKey) {
            let mut part = Cow::Borrowed("");
            self.source.get(event)?.decode_key(&mut part, &mut ());
            whole = Some(match whole {
                Some((before, start)) => (before + "." + part, start),
                None => (part, span(&event).start),
            });
        }
        whole
    }

    fn members(&mut self) -> Option<Vec<Member<'a>>> {
        let mut members = Vec::new();
        while let Some((key, start)) = self.key() {
            self.take(EventKind::KeyValSep)?;
            let value = self.value()?;
            members.push(Member { key, span: start..value.span.end, value });
        }
        Some(members)
    }

    fn value(&mut self) -> Option<Node<'a>> {
        let first = self.events.next()?;
        let content = match first.kind() {
            EventKind::InlineTableOpen => Content::Table(self.members()?),
            EventKind::ArrayOpen => {
                let mut items = Vec::new();
                while self.events.peek()?.kind() != EventKind::ArrayClose {
                    items.push(self.value()?);
                }
                Content::List(items)
            }
            _ => {
                let mut text = Cow::Borrowed("");
                let _ = self.source.get(first)?.decode_scalar(&mut text, &mut ());
                return Some(Node::scalar(span(&first), text));
            }
        };
        let closing = self.events.next()?;
        Some(Node { span: span(&first).start..span(&closing).end, content })
    }

    /// From its header to the end of the line of its last value.
    fn section(&mut self, text: &str) -> Option<Member<'a>> {
        let start = span(&self.events.next()?).start;
        let (key, _) = self.key()?;
        let header_end = span(&self.events.next()?).end;
        let members = self.members()?;
        let span =
            start..end_of_line(text, members.last().map_or(header_end, |last| last.span.end));
        Some(Member {
            key,
            span: span.clone(),
            value: Node { span, content: Content::Table(members) },
        })
    }
}

/// What stands above the first header is an item without a label.
pub(super) fn read<'a>(text: &'a str, visit: &mut dyn FnMut(Member<'a>)) -> Result<(), Fault> {
    let mut events = Events::of(text, true)?;
    let top = events.members().unwrap_or_default();
    if let Some(last) = top.last() {
        let span = 0..end_of_line(text, last.span.end);
        visit(Member::unlabelled(Node { span, content: Content::Table(top) }));
    }
    // A table such as `[npc.params]` belongs to the `[[npc]]` before it.
    let mut open: Option<Member<'a>> = None;
    while let Some(mut section) = events.section(text) {
        if let Some(owner) =
            open.as_mut().filter(|owner| text[owner.span.clone()].starts_with("[["))
            && let Some(key) =
                section.key.strip_prefix(&*owner.key).and_then(|rest| rest.strip_prefix('.'))
            && let Content::Table(members) = &mut owner.value.content
        {
            section.key = key.to_owned().into();
            (owner.span.end, owner.value.span.end) = (section.span.end, section.span.end);
            members.push(section);
        } else if let Some(finished) = open.replace(section) {
            visit(finished);
        }
    }
    open.into_iter().for_each(visit);
    Ok(())
}

pub(super) fn inline_table(text: &str) -> Result<Node<'_>, Fault> {
    Events::of(text, false)?.value().ok_or_else(|| Fault { at: 0, why: "it is no table".into() })
}
