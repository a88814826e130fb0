//! Kotlin's calls such as `set_combat_def(id) { stats { hitpoints = 220 } }`, read as records.
//!
//! A block is a table, and `key = value` is a member. The first argument is the member `npc`,
//! with the names of loops and values replaced by the ids or the constants that they stand for.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::{Token, closing, tokens};
use super::{Content, Fault, MAX_NESTING, Member, Node, span_in};

/// These only put ids into a list, or a list into another form.
const LIST_WORDS: &str =
    "( ) , + * . intArrayOf arrayOf listOf setOf mutableListOf toIntArray toList toTypedArray";

/// No record is for more NPCs, and no list of them has more tokens. This bounds the work on any script.
const LONGEST_LIST: usize = 2000;

/// The ids or the constants that a name stands for. `None` where they are worked out as the server runs.
type Ids = Option<Vec<String>>;

struct Script<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    values: HashMap<&'a str, Ids>,
    /// The loops around the token at hand, each with its depth and its variable.
    loops: Vec<(i32, &'a str, Ids)>,
}

impl<'a> Script<'a> {
    fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The bytes of some tokens, of which there is at least one.
    fn span(&self, range: Range<usize>) -> Range<usize> {
        span_in(self.text, self.word(range.start)).start
            ..span_in(self.text, self.word(range.end - 1)).end
    }

    /// The end of the expression that starts here. It may go on in the next line after a sign.
    fn end_of_expression(&self, start: usize) -> usize {
        let mut depth = 0;
        for at in start..self.tokens.len().min(start + LONGEST_LIST) {
            let is_on_new_line = at > start && self.tokens[at].line > self.tokens[at - 1].line;
            let goes_on = at > start && "+-*/.".contains(self.word(at - 1)) || self.word(at) == ".";
            let is_next_setting =
                at > start && self.word(at + 1) == "=" && self.word(at + 2) != "=";
            let is_end = [",", ";", ")", "}"].contains(&self.word(at));
            if depth == 0 && (is_end || is_next_setting || is_on_new_line && !goes_on) {
                return at;
            }
            depth += self.tokens[at].depth();
        }
        self.tokens.len().min(start + LONGEST_LIST).max(start)
    }

    /// The start of the expression that ends before `end`, such as `ids` or `(cows + calves)`.
    fn start_of_receiver(&self, end: usize) -> usize {
        let mut depth = 0;
        for at in (end.saturating_sub(LONGEST_LIST)..end).rev() {
            depth += self.tokens[at].depth();
            let before = self.tokens[at.saturating_sub(1)];
            let is_called = self.word(at) == "("
                && before.line == self.tokens[at].line
                && before.text.starts_with(char::is_alphabetic);
            if depth == 0 && !is_called && self.word(at) != "." && before.text != "." {
                return at;
            }
        }
        end
    }

    fn ids(&self, range: Range<usize>) -> Ids {
        let (mut ids, mut at) = (Vec::new(), range.start);
        while at < range.end.min(self.tokens.len()) && ids.len() < LONGEST_LIST {
            let word = self.word(at);
            let in_loop =
                self.loops.iter().rfind(|(_, name, _)| *name == word).map(|(.., ids)| ids);
            if let Some(own) = in_loop.or(self.values.get(word)) {
                ids.extend(own.clone()?);
            } else if word.starts_with(char::is_uppercase) && self.word(at + 1) == "." {
                ids.push(format!("{word}.{}", self.word(at + 2)));
                at += 2;
            } else if let Some(number) = self.tokens[at].number() {
                ids.push(number.to_string());
            } else if !LIST_WORDS.split(' ').any(|own| own == word) {
                return None;
            }
            // A range or a sum of ids is no list of them.
            let is_sum = self.word(at + 1) == "+"
                && self.tokens.get(at + 2).is_some_and(|next| next.number().is_some());
            if is_sum || self.word(at + 1) == "." && self.word(at + 2) == "." {
                return None;
            }
            at += 1;
        }
        Some(ids)
    }

    /// Takes note of a value or a loop that starts at this token.
    fn note_name(&mut self, at: usize, depth: i32) {
        match [0, 1, 2, 3].map(|ahead| self.word(at + ahead)) {
            ["val" | "var", name, "=", _] => {
                self.values.insert(name, self.ids(at + 3..self.end_of_expression(at + 3)));
            }
            [".", "forEach", "{", name] => {
                let name = if self.word(at + 4) == "-" { name } else { "it" };
                self.loops.push((depth, name, self.ids(self.start_of_receiver(at)..at)));
            }
            ["for", "(", name, "in"] => {
                self.loops.push((depth, name, self.ids(at + 4..self.end_of_expression(at + 4))))
            }
            _ => {}
        }
    }

    /// The settings and the blocks between two braces.
    fn members(&self, inside: Range<usize>, nesting: usize) -> Vec<Member<'a>> {
        let (mut members, mut at) = (Vec::new(), inside.start);
        while at < inside.end {
            let (end, value) = match self.word(at + 1) {
                "{" if nesting < MAX_NESTING => {
                    let end = (closing(&self.tokens, at + 1) + 1).min(inside.end);
                    (
                        end,
                        Node {
                            span: self.span(at..end),
                            content: Content::Table(self.members(at + 2..end - 1, nesting + 1)),
                        },
                    )
                }
                "=" if self.end_of_expression(at + 2) > at + 2 => {
                    let end = self.end_of_expression(at + 2);
                    let span = self.span(at + 2..end);
                    let number = self.tokens[at + 2].number().filter(|_| end == at + 3);
                    (
                        end,
                        Node::scalar(
                            span.clone(),
                            number.map_or(self.text[span].into(), |own| own.to_string().into()),
                        ),
                    )
                }
                _ => {
                    at = closing(&self.tokens, at) + 1;
                    continue;
                }
            };
            members.push(Member { key: self.word(at).into(), span: self.span(at..end), value });
            at = end;
        }
        members
    }

    /// The call whose name is at this token, and the place of its last token.
    fn call(&self, at: usize) -> Result<(Member<'a>, usize), Fault> {
        let first = if self.word(at + 3) == "=" { at + 4 } else { at + 2 };
        let (argument, bracket) =
            (first..self.end_of_expression(first), closing(&self.tokens, at + 1));
        let has_block = self.word(bracket + 1) == "{";
        let last = if has_block { closing(&self.tokens, bracket + 1) } else { bracket };
        if last >= self.tokens.len() || argument.is_empty() {
            return Err(Fault {
                at: self.span(at..at + 1).start,
                why: "this call is not complete".into(),
            });
        }
        let span = self.span(argument.clone());
        let ids = self.ids(argument).unwrap_or_else(|| vec![self.text[span.clone()].to_owned()]);
        let items = ids.into_iter().map(|id| Node::scalar(span.clone(), id.into())).collect();
        let mut members = vec![Member {
            key: "npc".into(),
            span: span.clone(),
            value: Node { span, content: Content::List(items) },
        }];
        members.extend(self.members(bracket + 2..last, 0));
        let span = self.span(at..last + 1);
        Ok((
            Member {
                key: self.word(at).into(),
                span: span.clone(),
                value: Node { span, content: Content::Table(members) },
            },
            last,
        ))
    }
}

pub(super) fn read<'a>(
    function: &str,
    text: &'a str,
    visit: &mut dyn FnMut(Member<'a>),
) -> Result<(), Fault> {
    let mut script =
        Script { text, tokens: tokens(text, true), values: HashMap::new(), loops: Vec::new() };
    let (mut at, mut depth) = (0, 0);
    while at < script.tokens.len() {
        match script.word(at) {
            "{" => depth += 1,
            "}" => {
                depth -= 1;
                while script.loops.pop_if(|(own, ..)| *own >= depth).is_some() {}
            }
            word if word == function
                && script.word(at + 1) == "("
                && script.word(at.wrapping_sub(1)) != "fun" =>
            {
                let (call, last) = script.call(at)?;
                visit(call);
                at = last;
            }
            _ => script.note_name(at, depth),
        }
        at += 1;
    }
    Ok(())
}
