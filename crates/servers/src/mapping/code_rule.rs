//! A mapping's `[[code]]` rules, and their patterns of tokens.

use serde::Deserialize;

use crate::syntax::tokens::{Token, tokens};
use npcstat_core::files::settings::List;
use npcstat_core::formulas::Rolls;
use npcstat_core::stats::Stat;

/// No argument that a pattern skips is longer, which bounds the work on code that is cut off.
const LONGEST_ARGUMENT: usize = 2000;

/// What it means where a rule's pattern is found.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Meaning {
    /// The NPCs of `$ids` attack as this code says.
    Script,
    /// It sets some values of the NPCs that it names, or that the code around it is about.
    Sets,
    /// As `Sets`, in a list that the base has in place of a file, so its values are nobody's design.
    Lists,
    /// The class that a record names has its attacks. It needs no `find`.
    Handler,
    /// It spawns `$id`, perhaps with values of its own.
    Spawns,
    /// Fights use these `rolls`, or without that key some that npcstat does not know.
    Rolls,
    /// The engine has room for levels up to `highest`.
    Levels,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Column(pub Stat);

impl TryFrom<String> for Column {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Stat::from_column(&name)
            .map(Self)
            .ok_or_else(|| format!("{name} is no field; use a name such as hitpoints or max_hit"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rule {
    pub(crate) means: Meaning,
    #[serde(default)]
    pub(crate) find: List<Pattern>,
    /// Only the body of the method with this name counts.
    pub(crate) method: Option<String>,
    /// Only files whose path has one of these in it count.
    #[serde(default, rename = "in")]
    pub(crate) paths: List<String>,
    /// What it sets to something that is no plain number.
    #[serde(default)]
    pub(crate) fields: List<Column>,
    /// In a script: a use of the file's max hit, and a hit of its own.
    #[serde(default)]
    pub(crate) follows: List<Pattern>,
    #[serde(default)]
    pub(crate) hit: List<Pattern>,
    /// In a handler: a style of its own, and a use of the file's.
    #[serde(default)]
    pub(crate) style: List<Pattern>,
    #[serde(default)]
    pub(crate) follows_style: List<Pattern>,
    pub(crate) rolls: Option<Rolls>,
    pub(crate) highest: Option<i64>,
}

/// Code in which `_` is any one argument, and `$name` is one that is read. `$ids` is a whole list.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pattern(Vec<String>);

fn is_gap(word: &str) -> bool {
    word == "_" || word.starts_with('$')
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words: Vec<String> =
            tokens(&text, false).iter().map(|token| token.text.to_owned()).collect();
        for name in words.iter().filter_map(|word| word.strip_prefix('$')) {
            if !["id", "ids", "from", "to"].contains(&name) {
                Column::try_from(name.to_owned())?;
            }
        }
        match words.first() {
            Some(first) if !is_gap(first) => Ok(Self(words)),
            _ => Err("must start with a word of the code, as in \"spawnNpc(_, $id\"".into()),
        }
    }
}

/// One place where a pattern was found.
pub(crate) struct Match<'a> {
    pub start: usize,
    pub end: usize,
    /// By name, without the `$`.
    pub read: Vec<(&'a str, &'a [Token<'a>])>,
}

impl<'a> Match<'a> {
    pub fn get(&self, name: &str) -> Option<&'a [Token<'a>]> {
        self.read.iter().find(|(own, _)| *own == name).map(|(_, tokens)| *tokens)
    }
}

fn argument_length(tokens: &[Token<'_>], is_list: bool) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().take(LONGEST_ARGUMENT).position(|token| {
        depth += token.depth();
        depth < 0 || depth == 0 && (token.text == ";" || token.text == "," && !is_list)
    })
}

impl Pattern {
    /// A file without any of these texts cannot have the pattern: its longest word, as a call if it is one.
    pub fn telltales(&self) -> Vec<String> {
        let words = self.0.iter().enumerate().filter(|(_, word)| !is_gap(word));
        match words.max_by_key(|(_, word)| word.len()) {
            Some((at, word)) if self.0.get(at + 1).is_some_and(|next| next == "(") => {
                vec![format!("{word}("), format!("{word} (")]
            }
            longest => longest.map(|(_, word)| word.clone()).into_iter().collect(),
        }
    }

    fn at<'a>(&'a self, tokens: &'a [Token<'a>], start: usize) -> Option<Match<'a>> {
        let (mut end, mut read) = (start, Vec::new());
        for word in &self.0 {
            if is_gap(word) {
                let length = argument_length(&tokens[end..], word == "$ids")?;
                read.extend(word.strip_prefix('$').map(|name| (name, &tokens[end..end + length])));
                end += length;
            } else if tokens.get(end)?.text == word {
                end += 1;
            } else {
                return None;
            }
        }
        Some(Match { start, end, read })
    }
}

/// Each place where one of the patterns is.
pub(crate) fn matches<'a>(patterns: &'a [Pattern], tokens: &'a [Token<'a>]) -> Vec<Match<'a>> {
    let mut found = Vec::new();
    for pattern in patterns {
        let starts = (0..tokens.len()).filter(|at| tokens[*at].text == pattern.0[0]);
        found.extend(starts.filter_map(|start| pattern.at(tokens, start)));
    }
    found
}
