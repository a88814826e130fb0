//! Applying a mapping's rules to one source file.

use std::collections::HashMap;
use std::ops::Range;

use super::scopes::{Scopes, WIDEST_RANGE};
use super::source::SourceFile;
use super::subject::{Aim, Subject};
use super::{Script, Setting};
use crate::Mapping;
use crate::mapping::code_rule::{Match, Meaning, Rule, matches};
use crate::syntax::tokens::{Token, closing};
use npcstat_core::stats::{Place, Stat, Style, Value};

/// A pattern may be found so often in one file. More is generated code.
const MOST_MATCHES: usize = 5000;

/// How code says which NPC it means.
pub(super) enum Whom {
    Id(u32),
    Name(String),
    /// A constant of another file.
    Constant(String),
    /// The NPCs that are made as this class.
    Class(String),
}

#[derive(Default)]
pub(super) struct Mentions {
    pub scripts: Vec<(Vec<Whom>, Script)>,
    pub settings: Vec<(Vec<Whom>, Vec<Setting>)>,
    pub spawns: Vec<(Vec<Whom>, Vec<Setting>)>,
    /// Each with its rule's place in the mapping, as the first rule wins.
    pub lists: Vec<(usize, Vec<Whom>, Vec<Setting>)>,
    /// What may be set for these NPCs, or for another.
    pub unsure: Vec<(Vec<Whom>, Vec<Setting>)>,
    /// The rules about the server as a whole that were found, by their place in the mapping.
    pub signs: Vec<(usize, Place)>,
}

/// The constants that are given a plain number.
pub(super) fn constants<'a>(tokens: &[Token<'a>]) -> HashMap<&'a str, u32> {
    let mut constants = HashMap::new();
    for [name, sign, number, after] in tokens.array_windows() {
        if sign.text == "=" && is_constant(name.text) && !"+-*/.".contains(after.text) {
            constants.extend(number.number().map(|number| (name.text, number)));
        }
    }
    constants
}

fn is_constant(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_uppercase())
        && !word.contains(|letter: char| letter.is_ascii_lowercase())
}

struct Reader<'a> {
    server: &'a Mapping,
    file: &'a SourceFile,
    tokens: &'a [Token<'a>],
    constants: HashMap<&'a str, u32>,
    scopes: Scopes,
    /// Where the class calls `super(`, and the end of that constructor.
    constructor: Option<Range<usize>>,
}

impl Reader<'_> {
    fn place(&self, at: usize) -> Place {
        Place::file(self.file.path.display()).line(self.tokens[at].line as usize)
    }

    fn number(&self, argument: &[Token<'_>]) -> Option<u32> {
        let [only] = argument else { return None };
        only.number().or(self.constants.get(only.text).copied())
    }

    /// A number of the code is in the unit of the server's field.
    fn value(&self, stat: Stat, argument: &[Token<'_>]) -> Option<Value> {
        let field = self.server.fields().find(|field| field.stat == stat)?;
        field.read(&self.number(argument)?.to_string()).ok()?
    }

    /// The NPCs that a match names, if its pattern names any.
    fn named(&self, found: &Match<'_>) -> Option<Vec<Whom>> {
        if let (Some(from), Some(to)) = (found.get("from"), found.get("to")) {
            let range = self
                .number(from)
                .zip(self.number(to))
                .filter(|(from, to)| from.abs_diff(*to) <= WIDEST_RANGE);
            return Some(
                range.into_iter().flat_map(|(from, to)| from..=to).map(Whom::Id).collect(),
            );
        }
        let whom = |argument: &[Token<'_>]| match (self.number(argument), argument) {
            (Some(id), _) => Some(Whom::Id(id)),
            (_, [only]) if only.string().is_some() => {
                only.string().map(|name| Whom::Name(name.into()))
            }
            (_, [name] | [_, Token { text: ".", .. }, name]) if is_constant(name.text) => {
                Some(Whom::Constant(name.text.into()))
            }
            _ => None,
        };
        Some(
            found
                .get("id")
                .or(found.get("ids"))?
                .split(|token| token.text == ",")
                .filter_map(whom)
                .collect(),
        )
    }

    /// The NPCs that the code around a match is about: those of an `if` or a `case`, or else those
    /// of the class, if this is its constructor or a method that it overrides.
    fn around(&self, found: &Match<'_>) -> (Vec<Whom>, Aim) {
        // A pattern may itself start with what it is called on.
        let has_subject = self.tokens.get(found.start + 1).is_some_and(|next| next.text == ".");
        let subject =
            Subject::of(self.tokens, (found.start + 2 * usize::from(has_subject)).min(found.end));
        if let Some(scope) = self.scopes.around(found.start) {
            // What a method returns under a test of an id is for that NPC.
            let is_returned = self.tokens[found.start].text == "return";
            let aim = if is_returned { Aim::Same } else { scope.subject.aim_of(&subject) };
            return (scope.ids.iter().copied().map(Whom::Id).collect(), aim);
        }
        let class = self.file.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_method = self.tokens[found.start..found.end].iter().any(|token| token.text == "{");
        // The class that all NPCs have only returns what the files say.
        let is_own = subject.is_this() && !class.eq_ignore_ascii_case("npc");
        let Some(constructor) = self
            .constructor
            .as_ref()
            .filter(|own| is_own && (is_method || own.contains(&found.start)))
        else {
            return (Vec::new(), Aim::Other);
        };
        let id = self
            .tokens
            .get(constructor.start + 2..constructor.start + 3)
            .and_then(|first| self.number(first));
        (vec![id.map_or_else(|| Whom::Class(class.into()), Whom::Id)], Aim::Same)
    }

    fn settings(&self, rule: &Rule, found: &Match<'_>) -> Vec<Setting> {
        let place = self.place(found.start);
        let mut settings: Vec<Setting> = rule
            .fields
            .iter()
            .map(|field| Setting {
                stat: field.0,
                value: None,
                place: place.clone(),
                is_design: false,
            })
            .collect();
        for (name, argument) in &found.read {
            let Some(stat) = Stat::from_column(name) else {
                continue;
            };
            // Code that kills, heals or restores a monster sets its health too.
            if rule.means != Meaning::Sets || self.number(argument) > Some(1) {
                settings.retain(|setting| setting.stat != stat);
                settings.push(Setting {
                    stat,
                    value: self.value(stat, argument),
                    place: place.clone(),
                    is_design: rule.means == Meaning::Sets,
                });
            }
        }
        settings
    }

    /// The style that a handler attacks in, unless it also uses the file's. Several have no one value.
    fn own_style(&self, rule: &Rule) -> Option<Setting> {
        let found = matches(&rule.style, self.tokens);
        let first =
            found.first().filter(|_| matches(&rule.follows_style, self.tokens).is_empty())?;
        let field = self.server.fields().find(|field| field.stat == Stat::Style)?;
        let style =
            |own: &Match<'_>| Some(field.read(own.get("style")?.first()?.text).ok()??.plain());
        let value =
            style(first).filter(|value| found.iter().all(|other| style(other) == Some(*value)));
        Some(Setting { stat: Stat::Style, value, place: self.place(first.start), is_design: false })
    }

    /// A file with several scripts has a block for each.
    fn script(&self, rule: &Rule, found: &Match<'_>, is_alone: bool) -> Script {
        let is_block =
            !is_alone && self.tokens.get(found.end).is_some_and(|token| token.text == "{");
        let (start, end) = if is_block {
            (found.end, closing(self.tokens, found.end))
        } else {
            (0, self.tokens.len())
        };
        let body = &self.tokens[start..end];
        let hit_of = |hit: &Match<'_>| {
            Some((self.value(Stat::MaxHit, hit.get("max_hit")?)?.number()?, start + hit.start))
        };
        let highest =
            matches(&rule.hit, body).iter().filter_map(hit_of).max_by_key(|(hit, _)| *hit);
        let says = |words: [&str; 2]| {
            body.array_windows().any(|[dot, word]| dot.text == "." && words.contains(&word.text))
        };
        let styles = [(Style::Ranged, ["RANGE", "RANGED"]), (Style::Magic, ["MAGE", "MAGIC"])];
        Script {
            hit: Setting {
                stat: Stat::MaxHit,
                value: highest.map(|(hit, _)| Value::Number(hit)),
                place: self.place(highest.map_or(found.start, |(_, at)| at)),
                is_design: false,
            },
            follows_file: !matches(&rule.follows, body).is_empty(),
            style: self.own_style(rule),
            styles: styles
                .into_iter()
                .filter(|(_, words)| says(*words))
                .map(|(style, _)| style)
                .collect(),
        }
    }
}

/// The tokens between the braces of the method with this name.
fn body_of(method: &str, tokens: &[Token<'_>]) -> Option<Range<usize>> {
    let starts = (0..tokens.len()).filter(|at| tokens[*at].text == method);
    let opening = starts
        .map(|at| closing(tokens, at + 1) + 1)
        .find(|at| tokens.get(*at).is_some_and(|token| token.text == "{"))?;
    Some(opening..closing(tokens, opening))
}

/// The attacks of a class that a record names.
pub(super) fn handler(server: &Mapping, file: &SourceFile, rule: &Rule) -> Option<Script> {
    let tokens = file.tokens();
    tokens.first()?;
    let reader = Reader {
        constructor: None,
        server,
        file,
        tokens: &tokens,
        constants: constants(&tokens),
        scopes: Scopes::of(&[]),
    };
    let mut script = reader.script(rule, &Match { start: 0, end: 0, read: Vec::new() }, true);
    // One that has no hit of its own may inherit its attacks.
    script.follows_file |= script.hit.value.is_none();
    Some(script)
}

/// `rules` are those that may be in this file, each with its place in the mapping.
pub(super) fn read(server: &Mapping, file: &SourceFile, rules: &[(usize, &Rule)]) -> Mentions {
    let tokens = file.tokens();
    if rules.iter().all(|(_, rule)| matches(&rule.find, &tokens).is_empty()) {
        return Mentions::default();
    }
    let call = tokens
        .array_windows()
        .position(|[word, bracket]| word.text == "super" && bracket.text == "(");
    let constructor = call.filter(|call| *call > 0).map(|call| call..closing(&tokens, call - 1));
    let reader = Reader {
        constructor,
        server,
        file,
        tokens: &tokens,
        constants: constants(&tokens),
        scopes: Scopes::of(&tokens),
    };
    let mut all = Mentions::default();
    for &(at, rule) in rules {
        let mut places = matches(&rule.find, &tokens);
        if let Some(method) = &rule.method {
            let body = body_of(method, &tokens).unwrap_or_default();
            places.retain(|found| body.contains(&found.start));
        }
        for found in places.iter().take(MOST_MATCHES) {
            if matches!(rule.means, Meaning::Rolls | Meaning::Levels) {
                all.signs.push((at, reader.place(found.start)));
                continue;
            }
            let (whom, aim) =
                reader.named(found).map_or_else(|| reader.around(found), |whom| (whom, Aim::Same));
            match (rule.means, aim) {
                (_, Aim::Other) => {}
                (Meaning::Script, _) => {
                    all.scripts.push((whom, reader.script(rule, found, places.len() == 1)))
                }
                (_, Aim::Unsure) => all.unsure.push((whom, reader.settings(rule, found))),
                (Meaning::Lists, _) => all.lists.push((at, whom, reader.settings(rule, found))),
                (Meaning::Spawns, _) => all.spawns.push((whom, reader.settings(rule, found))),
                _ => all.settings.push((whom, reader.settings(rule, found))),
            }
        }
    }
    all
}
