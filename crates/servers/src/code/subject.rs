//! Whom a call is made on, and whether that is the NPC whose id was tested.

use crate::syntax::tokens::Token;

/// A variable of one of these names, or with one of these words in it, is no NPC.
const OTHER_NAMES: [&str; 7] = ["p", "p2", "c", "target", "victim", "killer", "owner"];
const OTHER_WORDS: [&str; 5] = ["player", "item", "object", "weapon", "spell"];
const NPC_NAMES: [&str; 5] = ["npc", "n", "mob", "monster", "boss"];
const ID_NAMES: [&str; 5] = ["id", "getId", "npcId", "npcType", "getNpcId"];
/// A longer chain of calls is not followed to its start.
const LONGEST_CHAIN: usize = 40;

/// What stands before the dot of a call, such as `npc` or `getPlayer()`. It is empty for `this`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Subject(String);

/// Whether a call is about the NPC of the test around it.
#[derive(PartialEq)]
pub(super) enum Aim {
    Same,
    Unsure,
    Other,
}

impl Subject {
    /// That of the call whose name is at `at`.
    pub fn of(tokens: &[Token<'_>], at: usize) -> Self {
        let (mut start, mut depth, mut needs_name) = (at, 0, false);
        while start > at.saturating_sub(LONGEST_CHAIN) {
            let token = tokens[start - 1];
            let is_name =
                token.text.starts_with(|first: char| first.is_alphabetic() || first == '_');
            match token.text {
                _ if depth < 0 => {}
                "." if !needs_name => needs_name = true,
                "?" | "!" | ")" | "]" if needs_name => {}
                _ if needs_name && is_name => needs_name = false,
                _ => break,
            }
            (start, depth) = (start - 1, depth + token.depth());
        }
        let words = tokens[start..at].iter().map(|token| token.text);
        let chain: String =
            words.filter(|word| !["this", "super", "?", "!"].contains(word)).collect();
        Self(chain.trim_matches('.').to_lowercase())
    }

    pub fn is_this(&self) -> bool {
        self.0.is_empty()
    }

    fn is_no_npc(&self) -> bool {
        let last = self.0.rsplit('.').next().unwrap_or_default();
        OTHER_NAMES.contains(&last) || OTHER_WORDS.iter().any(|word| last.contains(word))
    }

    /// `self` is whose id was tested.
    pub fn aim_of(&self, call: &Self) -> Aim {
        if call == self || self.is_this() && NPC_NAMES.contains(&call.0.as_str()) {
            Aim::Same
        } else if self.is_this() && !call.is_no_npc() {
            // A bare id may be that of any NPC at hand.
            Aim::Unsure
        } else {
            Aim::Other
        }
    }
}

/// Whose id the word at `at` is, if it is an NPC's.
pub(super) fn of_id(tokens: &[Token<'_>], at: usize) -> Option<Subject> {
    let word = tokens.get(at)?.text;
    let subject = ID_NAMES
        .iter()
        .any(|name| name.eq_ignore_ascii_case(word))
        .then(|| Subject::of(tokens, at))?;
    (!subject.is_no_npc()).then_some(subject)
}
