//! What a server's own code does with its monsters. It reads Java and Kotlin as tokens, by the
//! patterns that a mapping declares, and it never writes.

mod file;
mod scopes;
mod source;
mod subject;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use memchr::memmem::Finder;
use rayon::prelude::*;

use crate::Located;
use crate::mapping::code_rule::{Meaning, Rule};
use file::Whom;
use npcstat_core::formulas::Rolls;
use npcstat_core::stats::{Place, Row, Stat, Style, Value};
use scopes::Scopes;
pub use source::Source;
pub(crate) use source::is_elsewhere;

/// So many names are looked up in other files, as each takes a pass over all of them.
const MOST_LOOK_UPS: usize = 200;

/// A value that the code sets, so that no fight uses the file's.
#[derive(Debug, Clone)]
pub struct Setting {
    pub stat: Stat,
    /// `None` where it is no plain number.
    pub value: Option<Value>,
    pub place: Place,
    /// Somebody gave this very monster a value of its own.
    pub is_design: bool,
}

#[derive(Debug, Clone)]
pub struct Script {
    /// The highest hit of its own.
    pub hit: Setting,
    /// Some of its attacks use the file's max hit.
    pub follows_file: bool,
    /// Its style, where no attack uses the file's.
    pub style: Option<Setting>,
    /// The styles other than melee that it rolls with, whatever the file names.
    pub styles: Vec<Style>,
}

#[derive(Default)]
pub struct Code {
    pub file_count: usize,
    scripts_by_id: HashMap<u32, Script>,
    scripts_by_name: HashMap<String, Script>,
    settings: HashMap<u32, Vec<Setting>>,
    /// What it may set for an NPC, or for another. Nothing follows from these.
    pub unsure: HashMap<u32, Vec<Setting>>,
    /// The NPCs that it spawns, with the values that it gives them as it does.
    pub spawns: HashMap<u32, Vec<Setting>>,
    /// Where it rolls for a hit, and how, if that is a way that we know.
    pub rolls: Option<(Option<Rolls>, Place)>,
    pub highest_level: Option<i64>,
}

/// Finds the ids behind constants and classes.
struct Names<'a> {
    source: &'a Source,
    known: HashMap<String, Vec<u32>>,
}

impl Names<'_> {
    fn look_up(&self, whom: &Whom, name: &str) -> Vec<u32> {
        let mut ids = Vec::new();
        if matches!(whom, Whom::Constant(_)) {
            ids.extend(
                self.source
                    .with(&format!("{name} ="))
                    .iter()
                    .filter_map(|own| file::constants(&own.tokens()).get(name).copied()),
            );
            ids.dedup();
            // Two constants of one name cannot be told apart.
            return if ids.len() == 1 { ids } else { Vec::new() };
        }
        for own in self.source.with(&format!("new {name}(")) {
            let tokens = own.tokens();
            let scopes = Scopes::of(&tokens);
            for (at, [new, class, bracket, first]) in tokens.array_windows().enumerate() {
                if new.text == "new" && class.text == name && bracket.text == "(" {
                    match first.number() {
                        Some(id) => ids.push(id),
                        None => {
                            ids.extend(scopes.around(at).into_iter().flat_map(|scope| &scope.ids))
                        }
                    }
                }
            }
        }
        ids
    }

    fn ids(&mut self, all: &[Whom]) -> Vec<u32> {
        let mut ids = Vec::new();
        for whom in all {
            match whom {
                Whom::Id(id) => ids.push(*id),
                Whom::Name(_) => {}
                Whom::Constant(name) | Whom::Class(name) => {
                    if !self.known.contains_key(name) && self.known.len() < MOST_LOOK_UPS {
                        self.known.insert(name.clone(), self.look_up(whom, name));
                    }
                    ids.extend(self.known.get(name).into_iter().flatten());
                }
            }
        }
        ids
    }
}

impl Source {
    /// The source below a server's root.
    pub fn of(found: &Located, root: &Path) -> Self {
        let paths = found.server.about.code.iter().flat_map(|rule| rule.paths.iter());
        let others: Vec<&str> =
            paths.map(String::as_str).filter(|path| path.contains('.')).collect();
        Self::read(&found.all_files, root, &others)
    }
}

impl Code {
    pub fn read(found: &Located, source: &Source) -> Self {
        let rules = &found.server.about.code;
        let finders: Vec<Vec<Finder<'_>>> = rules
            .iter()
            .map(|rule| {
                rule.find
                    .iter()
                    .flat_map(|pattern| pattern.telltales())
                    .map(|text| Finder::new(&text).into_owned())
                    .collect()
            })
            .collect();
        let of_file = |own: &source::SourceFile| {
            let may_be_here = |(at, rule): &(usize, &Rule)| {
                (rule.paths.is_empty() || rule.paths.iter().any(|path| own.spelled.contains(path)))
                    && finders[*at].iter().any(|finder| own.may_have(finder))
            };
            let here: Vec<_> = rules.iter().enumerate().filter(may_be_here).collect();
            (!here.is_empty()).then(|| file::read(&found.server, own, &here))
        };
        let mut code = Self { file_count: source.file_count(), ..Self::default() };
        let (mut names, mut signs, mut lists) =
            (Names { source, known: HashMap::new() }, Vec::new(), Vec::new());
        for mut one in source.files.par_iter().filter_map(of_file).collect::<Vec<_>>() {
            signs.append(&mut one.signs);
            lists.append(&mut one.lists);
            code.add(one, &mut names);
        }
        lists.sort_by_key(|(rule, ..)| *rule);
        let settings = lists.into_iter().map(|(_, whom, settings)| (whom, settings)).collect();
        code.add(file::Mentions { settings, ..Default::default() }, &mut names);
        // The mapping lists its most telling rule first.
        let first = |meaning| {
            signs.iter().filter(|(at, _)| rules[*at].means == meaning).min_by_key(|(at, _)| *at)
        };
        code.rolls = first(Meaning::Rolls).map(|(at, place)| (rules[*at].rolls, place.clone()));
        code.highest_level = first(Meaning::Levels).and_then(|(at, _)| rules[*at].highest);
        code
    }

    fn add(&mut self, found: file::Mentions, names: &mut Names<'_>) {
        for (all, script) in found.scripts {
            self.scripts_by_id.extend(names.ids(&all).into_iter().map(|id| (id, script.clone())));
            for whom in all {
                if let Whom::Name(name) = whom {
                    self.scripts_by_name.insert(name, script.clone());
                }
            }
        }
        for (by_id, mentions, needs_values) in [
            (&mut self.settings, found.settings, true),
            (&mut self.unsure, found.unsure, true),
            (&mut self.spawns, found.spawns, false),
        ] {
            for (all, settings) in
                mentions.iter().filter(|(_, settings)| !(needs_values && settings.is_empty()))
            {
                for id in names.ids(all) {
                    by_id.entry(id).or_default().extend_from_slice(settings);
                }
            }
        }
    }

    /// Gives the NPCs of each record the attacks of the class that it names.
    pub fn read_handlers(&mut self, tree: &crate::Tree, source: &Source) {
        let Some(rule) =
            tree.server().about.code.iter().find(|rule| rule.means == Meaning::Handler)
        else {
            return;
        };
        let mut by_class: HashMap<&std::ffi::OsStr, Vec<&source::SourceFile>> = HashMap::new();
        for file in &source.files {
            by_class.entry(file.path.file_stem().unwrap_or_default()).or_default().push(file);
        }
        let of_record = |record: &crate::Record| {
            let path = format!("/{}.", record.handler.as_ref()?.replace('.', "/"));
            let class: &std::ffi::OsStr = record.handler.as_ref()?.rsplit('.').next()?.as_ref();
            let own = by_class.get(class)?.iter().find(|own| own.spelled.contains(&path))?;
            Some((record.identity.ids.clone(), file::handler(tree.server(), own, rule)?))
        };
        for (ids, script) in tree.records.par_iter().filter_map(of_record).collect::<Vec<_>>() {
            self.scripts_by_id.extend(ids.into_iter().map(|id| (id, script.clone())));
        }
    }

    /// An NPC that a spawn file has too still fights with the files' values there.
    pub fn forget_values_of(&mut self, in_spawn_files: &HashSet<u32>) {
        for (_, settings) in self.spawns.iter_mut().filter(|(id, _)| in_spawn_files.contains(id)) {
            settings.clear();
        }
    }

    /// A script for an NPC's id wins over one for its name.
    pub fn script(&self, row: &Row) -> Option<&Script> {
        self.scripts_by_id.get(&row.id?).or_else(|| self.scripts_by_name.get(row.name.as_deref()?))
    }

    /// The values of an NPC that are set in code, one for each stat.
    pub fn settings(&self, row: &Row) -> Vec<Setting> {
        let by_id = [&self.settings, &self.spawns]
            .into_iter()
            .filter_map(|settings| settings.get(&row.id?))
            .flatten();
        let of_script =
            self.script(row).filter(|script| !script.follows_file).map(|script| &script.hit);
        let mut settings: Vec<Setting> = Vec::new();
        for setting in of_script
            .into_iter()
            .chain(self.script(row).and_then(|script| script.style.as_ref()))
            .chain(by_id)
        {
            if settings.iter().all(|other| other.stat != setting.stat) {
                settings.push(setting.clone());
            }
        }
        settings
    }
}
