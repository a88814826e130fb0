//! Which NPCs a stretch of code is about, going by the `if`, `case` or `when` that it stands under.

use std::ops::Range;

use super::subject::{self, Subject};
use crate::syntax::tokens::Token;

/// A wider range of ids is a check of bounds, and no list of monsters.
pub(super) const WIDEST_RANGE: u32 = 500;
/// No test of ids is longer, which bounds the work on code that is cut off.
const LONGEST_CONDITION: usize = 1000;

pub(super) struct Scope {
    range: Range<usize>,
    pub ids: Vec<u32>,
    /// Whose id is tested.
    pub subject: Subject,
}

pub(super) struct Scopes(Vec<Scope>);

fn between(least: u32, most: u32) -> impl Iterator<Item = u32> {
    (most.abs_diff(least) <= WIDEST_RANGE).then_some(least..=most).into_iter().flatten()
}

/// A file's tokens, with where each bracket and each statement ends.
struct Layout<'a> {
    tokens: &'a [Token<'a>],
    /// For each opening bracket, the place of the one that closes it. Any other token has its own place.
    closings: Vec<usize>,
    /// For each token, the end of a body that starts there: its block, or else its statement or its line.
    body_ends: Vec<usize>,
}

impl<'a> Layout<'a> {
    fn of(tokens: &'a [Token<'a>]) -> Self {
        let (mut closings, mut open): (Vec<usize>, _) = ((0..tokens.len()).collect(), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            match token.depth() {
                1 => open.push(at),
                -1 => closings[open.pop().unwrap_or(at)] = at,
                _ => {}
            }
        }
        let mut body_ends = vec![tokens.len(); tokens.len() + 1];
        for (at, token) in tokens.iter().enumerate().rev() {
            let last = closings[at];
            let ends_line = tokens.get(last + 1).is_some_and(|next| next.line > tokens[last].line);
            // An `if` that has only another as its body reaches as far as that one.
            let is_condition = token.text == "(" && at > 0 && tokens[at - 1].text == "if";
            body_ends[at] = match token.text {
                ";" | "}" | "else" => at,
                "{" => last,
                _ if ends_line && !is_condition => last + 1,
                _ => body_ends[last + 1],
            };
        }
        Self { tokens, closings, body_ends }
    }

    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    fn number(&self, at: usize) -> Option<u32> {
        self.tokens.get(at)?.number()
    }

    /// The ids of a condition such as `id == 50 || id >= 6026 && id <= 6045`, and whose they are.
    fn ids_in(&self, condition: Range<usize>) -> Option<(Subject, Vec<u32>)> {
        let (mut at, end) =
            (condition.start, condition.end.min(condition.start + LONGEST_CONDITION));
        let (mut found, mut least): (Option<(Subject, Vec<u32>)>, _) = (None, None);
        while at < end {
            if self.text(at) == "!" && self.text(at + 1) == "(" {
                at = self.closings[at + 1];
            } else if let Some(subject) = subject::of_id(self.tokens, at) {
                let sign = if self.text(at + 1) == "(" { at + 3 } else { at + 1 };
                let mut ids = Vec::new();
                match (self.text(sign), self.text(sign + 1), self.number(sign + 2)) {
                    ("=", "=", Some(id)) => ids.push(id),
                    (">", "=", Some(id)) => least = Some(id),
                    ("<", "=", Some(most)) => {
                        ids.extend(least.take().into_iter().flat_map(|least| between(least, most)))
                    }
                    _ => {}
                }
                match &mut found {
                    Some((first, all)) if *first == subject => all.append(&mut ids),
                    None if !ids.is_empty() => found = Some((subject, ids)),
                    _ => {}
                }
            }
            at += 1;
        }
        found
    }

    /// Java's cases. One runs to the next label that follows a statement.
    fn cases(&self, body: Range<usize>) -> Vec<(Range<usize>, Vec<u32>)> {
        let (mut cases, mut ids) = (Vec::new(), Vec::new());
        let (mut at, mut start, mut has_statement) = (body.start, body.start, false);
        while at < body.end {
            if ["case", "default"].contains(&self.text(at)) {
                if std::mem::take(&mut has_statement) {
                    cases.push((start..at, std::mem::take(&mut ids)));
                    start = at;
                }
                while at < body.end && ![":", ">"].contains(&self.text(at)) {
                    ids.extend(self.number(at));
                    at += 1;
                }
            } else {
                (has_statement, at) = (true, self.closings[at]);
            }
            at += 1;
        }
        cases.push((start..body.end, ids));
        cases
    }

    /// The arms of Kotlin's `when`, such as `20, in 30..35 -> ...`.
    fn arms(&self, body: Range<usize>) -> Vec<(Range<usize>, Vec<u32>)> {
        let (mut arms, mut ids, mut is_negated, mut at) =
            (Vec::new(), Vec::new(), false, body.start);
        while at < body.end {
            match (self.text(at), self.text(at + 1), self.number(at)) {
                ("-", ">", _) => {
                    let end = self.body_ends[at + 2].max(at + 2);
                    ids.retain(|_| !is_negated);
                    arms.push((at + 2..end, std::mem::take(&mut ids)));
                    (is_negated, at) = (false, end);
                    continue;
                }
                ("!", ..) => is_negated = true,
                (_, ".", Some(least)) => {
                    ids.extend(
                        self.number(at + 3).into_iter().flat_map(|most| between(least, most)),
                    );
                    at += 3;
                }
                (.., id) => ids.extend(id),
            }
            at += 1;
        }
        arms
    }
}

impl Scopes {
    pub fn of(tokens: &[Token<'_>]) -> Self {
        let (layout, mut scopes) = (Layout::of(tokens), Vec::new());
        for at in (1..tokens.len()).filter(|at| tokens[*at].text == "(") {
            let (keyword, closing) = (tokens[at - 1].text, layout.closings[at]);
            let body = closing + 1;
            if keyword == "if"
                && let Some((subject, ids)) = layout.ids_in(at + 1..closing)
            {
                scopes.push(Scope { range: body..layout.body_ends[body], ids, subject });
            } else if ["switch", "when"].contains(&keyword) && layout.text(body) == "{" {
                let name = if layout.text(closing - 1) == ")" {
                    closing.saturating_sub(3)
                } else {
                    closing - 1
                };
                let Some(subject) = subject::of_id(tokens, name) else { continue };
                let inside = body + 1..layout.closings[body];
                let branches =
                    if keyword == "when" { layout.arms(inside) } else { layout.cases(inside) };
                scopes.extend(branches.into_iter().map(|(range, ids)| Scope {
                    range,
                    ids,
                    subject: subject.clone(),
                }));
            }
        }
        Self(scopes)
    }

    /// The innermost scope around a token.
    pub fn around(&self, at: usize) -> Option<&Scope> {
        self.0
            .iter()
            .filter(|scope| scope.range.contains(&at))
            .max_by_key(|scope| scope.range.start)
    }
}

#[cfg(test)]
mod tests {
    use super::Scopes;
    use crate::syntax::tokens::tokens;

    fn ids_at(text: &str, names: &str) -> Vec<Vec<u32>> {
        let tokens = tokens(text, true);
        let scopes = Scopes::of(&tokens);
        let place = |name| tokens.iter().position(|token| token.text == name).unwrap();
        names
            .split(' ')
            .map(|name| {
                scopes.around(place(name)).map(|scope| scope.ids.clone()).unwrap_or_default()
            })
            .collect()
    }

    #[test]
    fn a_statement_belongs_to_the_nearest_condition_on_an_id() {
        let text = "if (n.getId() == 1 || n.getId() == 2) a(); b(); if (id >= 4 && id <= 6) { if (x) c(); }
             switch (npc.getId()) { case 7: case 8: d(); break; case 9, 10 -> e(); default: f(); }
             switch (phase) { case 1: g(); } if (id != 3) h(); if (id == ";
        let expected: [&[u32]; 8] = [&[1, 2], &[], &[4, 5, 6], &[7, 8], &[9, 10], &[], &[], &[]];
        assert_eq!(ids_at(text, "a b c d e f g h"), expected);
    }

    #[test]
    fn kotlins_arms_count_and_a_negation_or_an_items_id_does_not() {
        let text = "when (npc.id) {\n 1, in 3..4 -> a()\n 5 -> {\n b() }\n !in 6..7 -> c()\n else -> d() }
            if (id == 8) e()\n f()\n if (!(id == 9)) g()\n if (item.getId() == 10) h() if (id == 11) i() else j()";
        let expected: [&[u32]; 10] = [&[1, 3, 4], &[5], &[], &[], &[8], &[], &[], &[], &[11], &[]];
        assert_eq!(ids_at(text, "a b c d e f g h i j"), expected);
    }
}
