//! JSON as Gson reads it for most servers: with comments of three kinds, single quotes, bare words
//! and numbers such as `0423`. No JSON crate takes all of those.

use std::borrow::Cow;

use super::{BYTE_ORDER_MARK, Content, Fault, MAX_NESTING, Member, Node, end_of_line};

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",;:[]{}/#\"".contains(&byte)
}

impl<'a> Parser<'a> {
    fn fault(&self, why: &str) -> Fault {
        Fault { at: self.at, why: format!("not valid JSON: {why}") }
    }

    /// The next byte that is no white space and no comment.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => self.at += 1,
                [b'#', ..] | [b'/', b'/', ..] => self.at = end_of_line(self.text, self.at),
                [b'/', b'*', ..] => {
                    let end = self.text[self.at + 2..].find("*/");
                    self.at = end.map_or(self.text.len(), |end| self.at + end + 4);
                }
                [byte, ..] => return Some(byte),
                [] => return None,
            }
        }
    }

    fn quoted(&mut self, quote: u8) -> Result<Cow<'a, str>, Fault> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let (mut end, mut has_escapes) = (start + 1, false);
        while *bytes.get(end).ok_or_else(|| self.fault("a quote is not closed"))? != quote {
            has_escapes |= bytes[end] == b'\\';
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        self.at = end + 1;
        let inner = &self.text[start + 1..end];
        if !has_escapes {
            return Ok(inner.into());
        }
        // Gson also takes `\'`, which strict JSON does not.
        let strict = serde_json::from_str::<String>(&self.text[start..=end]);
        Ok(strict.unwrap_or_else(|_| inner.replace('\\', "")).into())
    }

    fn scalar(&mut self) -> Result<Cow<'a, str>, Fault> {
        if let Some(quote @ (b'"' | b'\'')) = self.peek() {
            return self.quoted(quote);
        }
        let rest = &self.text[self.at..];
        let word = &rest[..rest.bytes().position(ends_word).unwrap_or(rest.len())];
        if word.is_empty() {
            return Err(self.fault(if rest.is_empty() {
                "it ends early"
            } else {
                "expected a value"
            }));
        }
        self.at += word.len();
        Ok(word.into())
    }

    /// Calls `item` for each item between the bracket at hand and its `closing` one.
    fn items(
        &mut self,
        closing: u8,
        mut item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.at += 1;
        while self.peek() != Some(closing) {
            item(self)?;
            match self.peek() {
                // Gson, which most servers use, takes a semicolon too.
                Some(b',' | b';') => self.at += 1,
                Some(byte) if byte == closing => {}
                Some(_) => return Err(self.fault("expected a comma")),
                None => return Err(self.fault("it ends early")),
            }
        }
        self.at += 1;
        Ok(())
    }

    fn member(&mut self, depth: usize) -> Result<Member<'a>, Fault> {
        let start = self.at;
        let key = self.scalar()?;
        if self.peek() != Some(b':') {
            return Err(self.fault("expected a colon"));
        }
        self.at += 1;
        let value = self.value(depth)?;
        Ok(Member { key, span: start..self.at, value })
    }

    fn value(&mut self, depth: usize) -> Result<Node<'a>, Fault> {
        if depth > MAX_NESTING {
            return Err(self.fault("it is past the limit of 64 levels of nesting"));
        }
        let (first, start) = (self.peek(), self.at);
        let content = match first {
            Some(b'{') => {
                let mut members = Vec::new();
                self.items(b'}', |parser| parser.member(depth + 1).map(|one| members.push(one)))?;
                Content::Table(members)
            }
            Some(b'[') => {
                let mut items = Vec::new();
                self.items(b']', |parser| parser.value(depth + 1).map(|one| items.push(one)))?;
                Content::List(items)
            }
            _ => {
                let text = self.scalar()?;
                if &self.text[start..self.at] != "null" {
                    return Ok(Node::scalar(start..self.at, text));
                }
                Content::Blank
            }
        };
        Ok(Node { span: start..self.at, content })
    }
}

pub(super) fn read<'a>(text: &'a str, visit: &mut dyn FnMut(Member<'a>)) -> Result<(), Fault> {
    let at = text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len();
    let mut parser = Parser { text, at };
    let mut item =
        |parser: &mut Parser<'a>| parser.value(0).map(|one| visit(Member::unlabelled(one)));
    match parser.peek() {
        Some(b'[') => parser.items(b']', item)?,
        Some(b'{') => item(&mut parser)?,
        Some(_) => return Err(parser.fault("expected an array or an object")),
        None => return Err(parser.fault("it is empty")),
    }
    match parser.peek() {
        Some(_) => Err(parser.fault("there is more after its end")),
        None => Ok(()),
    }
}

/// Where the comma is that follows the value which ends at `end`, if one does.
pub(super) fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut parser = Parser { text, at: end };
    matches!(parser.peek(), Some(b',' | b';')).then_some(parser.at)
}
