//! XML, in which an element with children or attributes is a table, and any other is a text.
//!
//! A document's own entities are never fetched or expanded: they stay as they are written.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{BYTE_ORDER_MARK, Content, Fault, MAX_NESTING, Member, Node, span_in};

struct Parser<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    /// The length of a byte-order mark, which the reader does not see.
    skipped: usize,
}

fn unescaped(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(text.into())
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let body = text.trim_start_matches(BYTE_ORDER_MARK);
        Self { text, reader: Reader::from_str(body), skipped: text.len() - body.len() }
    }

    fn at(&self) -> usize {
        self.skipped + self.reader.buffer_position() as usize
    }

    fn fault(&self, why: impl std::fmt::Display) -> Fault {
        Fault { at: self.at().min(self.text.len()), why: format!("not valid XML: {why}") }
    }

    /// The next event, and where it starts.
    fn next(&mut self) -> Result<(usize, Event<'a>), Fault> {
        let start = self.at();
        match self.reader.read_event() {
            Ok(Event::Eof) => Err(self.fault("it ends early")),
            Ok(event) => Ok((start, event)),
            Err(error) => Err(self.fault(error)),
        }
    }

    /// The name and the attributes of the tag that starts at `start`.
    fn tag(&self, start: usize, tag: &BytesStart<'_>) -> (&'a str, Vec<Member<'a>>) {
        let inner = &self.text[start + 1..start + 1 + tag.len()];
        let own = BytesStart::from_content(inner, tag.name().as_ref().len());
        let mut members = Vec::new();
        for attribute in own.attributes().with_checks(false).flatten() {
            let Cow::Borrowed(value) = attribute.value else { continue };
            let (key, value) =
                (span_in(self.text, attribute.key.as_ref()), span_in(self.text, value));
            members.push(Member {
                span: key.start..value.end + 1,
                key: self.text[key].into(),
                value: Node::scalar(value.clone(), unescaped(&self.text[value])),
            });
        }
        (&inner[..tag.name().as_ref().len()], members)
    }

    /// Calls `visit` with each child up to the closing tag. Returns where each piece of the
    /// element's own text lies, without the comments between them.
    fn children(
        &mut self,
        depth: usize,
        visit: &mut dyn FnMut(Member<'a>),
    ) -> Result<Vec<Range<usize>>, Fault> {
        let mut pieces: Vec<Range<usize>> = Vec::new();
        loop {
            let (start, event) = self.next()?;
            let piece = match event {
                Event::Start(tag) => {
                    visit(self.element(start, &tag, depth + 1)?);
                    continue;
                }
                Event::Empty(tag) => {
                    visit(self.empty_element(start, &tag));
                    continue;
                }
                Event::End(_) => return Ok(pieces),
                Event::Text(_) | Event::GeneralRef(_) => start..self.at(),
                Event::CData(_) => start + "<![CDATA[".len()..self.at() - "]]>".len(),
                _ => continue,
            };
            match pieces.last_mut() {
                Some(last) if last.end == piece.start => last.end = piece.end,
                _ if self.text[piece.clone()].trim().is_empty() => {}
                _ => pieces.push(piece),
            }
        }
    }

    /// The text of an element without children, whose content starts at `opened`.
    fn text_node(&self, opened: usize, pieces: &[Range<usize>]) -> Node<'a> {
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else {
            return Node::scalar(opened..opened, "".into());
        };
        let whole = self.text[first.start..last.end].trim();
        if pieces.len() == 1 {
            return Node::scalar(span_in(self.text, whole), unescaped(whole));
        }
        let joined: String = pieces.iter().map(|piece| &self.text[piece.clone()]).collect();
        Node::scalar(span_in(self.text, whole), unescaped(joined.trim()).into_owned().into())
    }

    fn empty_element(&self, start: usize, tag: &BytesStart<'_>) -> Member<'a> {
        let (name, members) = self.tag(start, tag);
        let value = Node { span: start..self.at(), content: Content::Table(members) };
        Member { key: name.into(), span: start..self.at(), value }
    }

    fn element(
        &mut self,
        start: usize,
        tag: &BytesStart<'_>,
        depth: usize,
    ) -> Result<Member<'a>, Fault> {
        if depth > MAX_NESTING {
            return Err(self.fault("it is past the limit of 64 levels of nesting"));
        }
        let (name, mut members) = self.tag(start, tag);
        let opened = self.at();
        let pieces = self.children(depth, &mut |child| members.push(child))?;
        let value = if members.is_empty() {
            self.text_node(opened, &pieces)
        } else {
            Node { span: start..self.at(), content: Content::Table(members) }
        };
        Ok(Member { key: name.into(), span: start..self.at(), value })
    }
}

pub(super) fn read<'a>(text: &'a str, visit: &mut dyn FnMut(Member<'a>)) -> Result<(), Fault> {
    let mut parser = Parser::new(text);
    loop {
        match parser.next()? {
            (_, Event::Start(_)) => break,
            (_, Event::Empty(_)) => return Ok(()),
            _ => {}
        }
    }
    // A tag names a kind of record, so it is no label.
    parser.children(0, &mut |child| visit(Member { key: "".into(), ..child })).map(drop)
}

/// The first element of a text, which for a whole file is its root.
pub(super) fn element(text: &str) -> Result<Node<'_>, Fault> {
    let mut parser = Parser::new(text);
    loop {
        match parser.next()? {
            (start, Event::Start(tag)) => return Ok(parser.element(start, &tag, 0)?.value),
            (start, Event::Empty(tag)) => return Ok(parser.empty_element(start, &tag).value),
            _ => {}
        }
    }
}
