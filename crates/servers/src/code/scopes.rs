//! Which NPCs a stretch of code is about, going by the `if` or the `case` that it stands under.

use std::ops::Range;

use crate::syntax::tokens::Token;

/// A wider range of ids is a check of bounds, and no list of monsters.
pub(super) const WIDEST_RANGE: u32 = 500;

pub(super) struct Scopes(Vec<(Range<usize>, Vec<u32>)>);

fn is_id(token: &Token<'_>) -> bool {
    ["id", "getId", "npcId", "npcType", "getNpcId"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(token.text))
}

/// The ids of a condition such as `id == 50 || id >= 6026 && id <= 6045`.
fn ids_in(condition: &[Token<'_>]) -> Vec<u32> {
    let condition: Vec<&Token<'_>> =
        condition.iter().filter(|token| token.depth() == 0).take(1000).collect();
    let (mut ids, mut least) = (Vec::new(), None);
    for [name, first, second, number] in condition.array_windows() {
        match (first.text, second.text, number.number().filter(|_| is_id(name))) {
            ("=", "=", Some(id)) => ids.push(id),
            (">", "=", Some(id)) => least = Some(id),
            ("<", "=", Some(most)) => {
                ids.extend(
                    least
                        .take()
                        .filter(|least| most.abs_diff(*least) <= WIDEST_RANGE)
                        .into_iter()
                        .flat_map(|least| least..=most),
                );
            }
            _ => {}
        }
    }
    ids
}

/// For each opening bracket, the place of the one that closes it. Any other token has its own place.
fn ends(tokens: &[Token<'_>]) -> Vec<usize> {
    let (mut ends, mut open): (Vec<usize>, _) = ((0..tokens.len()).collect(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.depth() {
            1 => open.push(at),
            -1 => ends[open.pop().unwrap_or(at)] = at,
            _ => {}
        }
    }
    ends
}

impl Scopes {
    pub fn of(tokens: &[Token<'_>]) -> Self {
        let (ends, mut scopes) = (ends(tokens), Self(Vec::new()));
        for (at, [keyword, bracket]) in tokens.array_windows().enumerate() {
            if bracket.text != "(" {
                continue;
            }
            let (condition, body) = (&tokens[at + 1..ends[at + 1]], ends[at + 1] + 1);
            if keyword.text == "if"
                && let ids @ [_, ..] = &ids_in(condition)[..]
            {
                let mut end = body;
                while tokens.get(end).is_some_and(|token| ![";", "{"].contains(&token.text)) {
                    end += 1;
                }
                scopes.0.push((body..ends.get(end).copied().unwrap_or(end), ids.to_vec()));
            } else if keyword.text == "switch" && condition.iter().any(is_id) && body < tokens.len()
            {
                scopes.add_cases(tokens, &ends, body + 1..ends[body]);
            }
        }
        scopes
    }

    /// A case runs to the next label that follows a statement.
    fn add_cases(&mut self, tokens: &[Token<'_>], ends: &[usize], body: Range<usize>) {
        let (mut at, mut start, mut ids, mut has_statement) =
            (body.start, body.start, Vec::new(), false);
        while at < body.end {
            if ["case", "default"].contains(&tokens[at].text) {
                if std::mem::take(&mut has_statement) {
                    self.0.push((start..at, std::mem::take(&mut ids)));
                    start = at;
                }
                while at < body.end && ![":", ">"].contains(&tokens[at].text) {
                    ids.extend(tokens[at].number());
                    at += 1;
                }
            } else {
                (has_statement, at) = (true, ends[at]);
            }
            at += 1;
        }
        self.0.push((start..body.end, ids));
    }

    /// The ids of the innermost scope around a token.
    pub fn around(&self, at: usize) -> Option<&[u32]> {
        let around = self.0.iter().filter(|(range, _)| range.contains(&at));
        around.max_by_key(|(range, _)| range.start).map(|(_, ids)| &ids[..])
    }
}

#[cfg(test)]
mod tests {
    use super::Scopes;
    use crate::syntax::tokens::tokens;

    #[test]
    fn a_statement_belongs_to_the_nearest_condition_on_an_id() {
        let tokens = tokens(
            "if (id == 1 || n.getId() == 2) a(); b(); if (id >= 4 && id <= 6) { if (x) c(); }
             switch (npc.getId()) { case 7: case 8: d(); break; case 9, 10 -> e(); default: f(); }
             switch (phase) { case 1: g(); } if (id != 3) h(); if (id == ",
        );
        let scopes = Scopes::of(&tokens);
        let ids = |name| {
            scopes
                .around(tokens.iter().position(|token| token.text == name).unwrap())
                .unwrap_or_default()
        };
        let expected: [&[u32]; 8] = [&[1, 2], &[], &[4, 5, 6], &[7, 8], &[9, 10], &[], &[], &[]];
        assert_eq!(["a", "b", "c", "d", "e", "f", "g", "h"].map(ids), expected);
    }
}
