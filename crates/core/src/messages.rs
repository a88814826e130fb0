//! What a job noticed, and carried on past.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use crate::stats::{Row, Stat};

/// How much a [`Diagnostic`] matters. They are ordered from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It tells what was done.
    Note,
    /// Something may not be as it was meant.
    Warning,
    /// Something could not be read or written, so the result lacks it.
    Error,
}

macro_rules! concerns {
    ($($concern:ident $severity:ident $heading:literal;)*) => {
        /// What a [`Diagnostic`] is about.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Concern {
            $(#[doc = concat!("About ", $heading, ".")] $concern,)*
        }

        impl Concern {
            fn usual(self) -> (Severity, &'static str) {
                match self {
                    $(Self::$concern => (Severity::$severity, $heading),)*
                }
            }
        }
    };
}

concerns! {
    Cache           Warning "a fault in a cache";
    Dialect         Note    "a cache in a format of its own";
    Bonuses         Warning "bonuses that a cache lacks";
    UnreadFile      Error   "a file that cannot be read";
    UnreadRow       Error   "a row that cannot be read";
    UnreadValue     Error   "a value that cannot be read";
    NoFacts         Warning "a file without facts";
    Ignored         Warning "a row or a column that is ignored";
    Server          Note    "a server";
    OtherGame       Warning "ids of another game";
    OtherName       Warning "an id with another name";
    Unmatched       Warning "an unmatched fact";
    AmbiguousName   Warning "an ambiguous name";
    Conflict        Warning "facts that conflict";
    Filler          Note    "filler of one kind, set aside";
    Impossible      Warning "a fact that cannot be right";
    Scale           Warning "a fact that looks ten times too large or small";
    Levels          Warning "levels that are not used";
    Contradiction   Warning "levels that contradict their own source";
    NotLoaded       Warning "a file that the server may not load";
    ServerHazard    Warning "a line that the server cannot read";
        SharedRecord    Warning "a record shared by different NPCs";
    HeldBack         Warning "a record that is not written in full";
    PassedOver      Warning "a value or a folder that is skipped";
    Undrafted       Note    "a file that a draft leaves out";
    Unwritten       Error   "a value that cannot be written";
    Unfetched       Error   "a download that failed";
    NotOnWiki       Warning "a name that was not found";
}

/// One thing that a job noticed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What it is about.
    pub concern: Concern,
    /// How much it matters.
    pub severity: Severity,
    /// What happened, and where.
    pub message: String,
    /// What diagnostics of one cause share.
    #[doc(hidden)]
    pub heading: Cow<'static, str>,
    /// The id and the name of the monster, if it is about one.
    subject: Option<Box<Row>>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

#[derive(Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn add(&mut self, concern: Concern, message: String) {
        let (severity, heading) = concern.usual();
        self.0.push(Diagnostic {
            concern,
            severity,
            message,
            heading: heading.into(),
            subject: None,
        });
    }

    /// For a concern that has causes of several kinds.
    pub fn add_as(&mut self, concern: Concern, severity: Severity, cause: String, message: String) {
        self.0.push(Diagnostic {
            concern,
            severity,
            message,
            heading: cause.into(),
            subject: None,
        });
    }

    /// As [`Self::add_as`], with the concern's usual severity.
    pub fn add_about(&mut self, concern: Concern, cause: String, message: String) {
        self.add_as(concern, concern.usual().0, cause, message);
    }

    /// As [`Self::add`], about one monster.
    pub fn add_for(&mut self, monster: &Row, concern: Concern, message: String) {
        self.add(concern, message);
        self.attribute(self.0.len() - 1, monster);
    }

    /// Says that all but the first `from` diagnostics are about this monster.
    pub fn attribute(&mut self, from: usize, monster: &Row) {
        for one in self.0.iter_mut().skip(from) {
            let identity = Row {
                id: monster.id,
                name: monster.name.clone(),
                stats: monster.stats.only(Stat::CombatLevel),
            };
            one.subject = Some(identity.into());
        }
    }

    /// Drops what is about other monsters than these, or than those that `selects` would take.
    pub fn narrow<'a>(
        &mut self,
        chosen: impl Iterator<Item = &'a Row>,
        selects: &dyn Fn(&Row) -> bool,
    ) {
        // Names count, as another game has other ids for the same monsters.
        let names: HashSet<String> = chosen.filter_map(Row::name_key).collect();
        self.0.retain(|one| match &one.subject {
            Some(monster) => {
                selects(monster) || monster.name_key().is_some_and(|name| names.contains(&name))
            }
            None => one.concern != Concern::Filler,
        });
    }

    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    pub fn only(mut self, concern: Concern) -> Self {
        self.0.retain(|one| one.concern == concern);
        self
    }

    pub fn forget_concerns(&mut self, concerns: &[Concern]) {
        self.0.retain(|one| !concerns.contains(&one.concern));
    }

    /// Drops the diagnostics of one cause.
    pub fn forget(&mut self, cause: &str) {
        self.0.retain(|one| one.heading != cause);
    }

    /// Takes in another's diagnostics, with none above `most`.
    pub fn absorb(&mut self, other: Self, most: Severity) {
        let capped = |one: Diagnostic| Diagnostic { severity: one.severity.min(most), ..one };
        self.0.extend(other.0.into_iter().map(capped));
    }

    /// Makes warnings of the errors of one cause, but for the first `from` diagnostics.
    pub fn excuse(&mut self, cause: &str, from: usize) {
        let of_cause = self.0.iter_mut().skip(from).filter(|one| one.heading == cause);
        of_cause.for_each(|one| one.severity = one.severity.min(Severity::Warning));
    }

    /// Makes errors of the warnings, but for the first `from` diagnostics. Says whether there are any.
    pub fn make_errors(&mut self, from: usize) -> bool {
        let mut has_errors = false;
        for one in self.0.iter_mut().skip(from).filter(|one| one.severity > Severity::Note) {
            (one.severity, has_errors) = (Severity::Error, true);
        }
        has_errors
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|one| one.severity == Severity::Error)
    }

    pub fn into_all(self) -> Vec<Diagnostic> {
        self.0
    }

    pub fn all(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Those of each cause together, in the order in which the causes came up.
    pub fn by_cause(&self) -> Vec<Vec<&Diagnostic>> {
        let mut groups: Vec<Vec<&Diagnostic>> = Vec::new();
        for one in &self.0 {
            let is_alike = |group: &&mut Vec<&Diagnostic>| {
                group[0].severity == one.severity && group[0].heading == one.heading
            };
            match groups.iter_mut().find(is_alike) {
                Some(group) => group.push(one),
                None => groups.push(vec![one]),
            }
        }
        groups
    }
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match (items.pop().unwrap_or_default(), items.is_empty()) {
        (only, true) => only,
        (last, false) => format!("{} and {last}", items.join(", ")),
    }
}

/// `; did you mean b?`, if one of `choices` is spelled much like `word`.
pub fn suggestion<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let distance =
        |choice: &str| strsim::osa_distance(&word.to_lowercase(), &choice.to_lowercase());
    let nearest = choices.into_iter().map(|choice| (distance(choice), choice)).min();
    let near = nearest.filter(|(distance, _)| *distance <= (word.len() / 3).max(2));
    near.map(|(_, choice)| format!("; did you mean {choice}?")).unwrap_or_default()
}

/// Text with its control characters spelled out, so that none can act on a terminal.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let spell = |c: char| if is_unsafe(c) { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}
