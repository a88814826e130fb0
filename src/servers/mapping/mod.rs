//! A server that keeps its NPCs in JSON, as a mapping file describes it.

mod file;
mod path;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::json::{self, Spacing, raw, span};
use super::tree::Tree;
use super::{About, Change, Field, Format, Parsed, Record, Server, SourceFile, Splice};
use crate::error::{Error, Result};
use crate::files::{self, Lines};
use crate::report::suggestion;
use crate::stats::{self, Place, Stat, StatSet, Stats};
use path::{Setter, Step};

const PRESETS: [&str; 9] = [
    include_str!("../presets/2006scape.toml"),
    include_str!("../presets/darkan.toml"),
    include_str!("../presets/elvarg.toml"),
    include_str!("../presets/kronos.toml"),
    include_str!("../presets/luna.toml"),
    include_str!("../presets/ruse.toml"),
    include_str!("../presets/tarnish.toml"),
    include_str!("../presets/xeros.toml"),
    include_str!("../presets/zenyte.toml"),
];

/// In fewer records, a preset's key may be absent from all by chance.
const RECORDS_TO_JUDGE_A_PRESET: usize = 50;

pub(super) fn presets() -> impl Iterator<Item = Server> {
    let parse = |text| file::parse(text, Path::new("preset")).expect("a test reads each preset");
    PRESETS
        .into_iter()
        .map(move |text| Arc::new(Mapping { is_preset: true, ..parse(text) }) as Server)
}

pub(super) fn read(path: &Path) -> Result<Server> {
    Ok(Arc::new(file::parse(&files::read_text(path)?, path)?))
}

/// A path, with its text and its place in the mapping.
struct Located {
    steps: Vec<Step>,
    text: String,
    place: Place,
}

struct MappedField {
    stat: Stat,
    path: Located,
    /// No record need have it yet.
    is_optional: bool,
    /// For a style: the words for "not filled in", and whether its words are numbers.
    unset_words: Vec<String>,
    has_codes: bool,
}

/// Where one part keeps things.
struct Layout {
    /// Keys that its files have. Of those joined by `|`, one is enough.
    shape: Vec<String>,
    is_named_uniquely: bool,
    /// The records, where they are not the whole file.
    records: Option<Located>,
    /// `None` for a record's key in an object.
    id: Option<Located>,
    name: Option<Located>,
    /// A list of names, each of which stands for all NPCs so called.
    names: Option<Located>,
    attackable: Option<Located>,
    arrays: Vec<(Vec<Step>, Vec<i64>)>,
    fields: Vec<MappedField>,
}

struct Mapping {
    about: About,
    layouts: Vec<Layout>,
    note: Option<String>,
    text: String,
    is_preset: bool,
}

fn items<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    value.as_array().map_or(std::slice::from_ref(value), |array| &array.elements)
}

impl Layout {
    /// Each record, with its key if it has one.
    fn records<'v, 'a>(&self, document: &'v Value<'a>) -> Vec<(Option<&'v str>, &'v Value<'a>)> {
        let holder =
            self.records.as_ref().map_or(Some(document), |at| path::get(document, &at.steps));
        let Some(holder) = holder else { return Vec::new() };
        let is_record =
            |id: &Located| path::get(holder, &id.steps).is_some() || self.names.is_some();
        match holder.as_object().filter(|_| !self.id.as_ref().is_some_and(is_record)) {
            Some(object) => {
                object.properties.iter().map(|one| (Some(one.name.as_str()), &one.value)).collect()
            }
            None => items(holder).iter().map(|item| (None, item)).collect(),
        }
    }

    fn read(
        &self,
        key: Option<&str>,
        value: &Value<'_>,
        fields: &[Field],
        record: &mut Record,
        parsed: &mut Parsed,
    ) {
        let get = |at: Option<&Located>| path::get(value, &at?.steps);
        let texts =
            |at| get(at).into_iter().flat_map(items).filter_map(raw).map(|raw| raw.to_string());
        let key = key.filter(|_| self.id.is_none()).map(str::to_owned);
        texts(self.id.as_ref()).chain(key).for_each(|id| parsed.read_id(record, &id));
        texts(self.name.as_ref().or(self.names.as_ref())).for_each(|name| record.name(&name));
        record.fact.covers_namesakes = self.names.is_some();
        for (field, mapped) in fields.iter().zip(&self.fields) {
            let Some(held) = get(Some(&mapped.path)) else { continue };
            parsed.seen |= field.stat;
            let is_set = |raw: &crate::facts::Raw| {
                !mapped.unset_words.iter().any(|word| word.eq_ignore_ascii_case(&raw.to_string()))
            };
            raw(held).filter(is_set).iter().for_each(|raw| parsed.read_field(record, field, raw));
        }
        // Dumps of a cache give level 1 to the NPCs that have none.
        let is_attackable = get(self.attackable.as_ref())
            .and_then(Value::as_boolean_lit)
            .is_some_and(|flag| flag.value);
        if self.attackable.is_some()
            && !is_attackable
            && record.fact.stats.whole(Stat::CombatLevel) == Some(1)
        {
            record.fact.stats.remove(Stat::CombatLevel);
        }
    }
}

impl Mapping {
    /// A path that leads nowhere is a typing error, or a key that the fork has renamed.
    fn refuse_stray_paths(&self, tree: &Tree, part: usize) -> Result<()> {
        let files = || tree.files.iter().filter(move |file| file.part == part);
        let records = || files().flat_map(|file| &tree.records[file.records.clone()]);
        let (layout, Some(first)) = (&self.layouts[part], files().next()) else { return Ok(()) };
        if self.is_preset && records().count() < RECORDS_TO_JUDGE_A_PRESET {
            return Ok(());
        }
        let seen = files().fold(StatSet::default(), |seen, file| seen | file.seen);
        let lacks = |test: fn(&Record) -> bool| !records().any(test);
        let strays = [
            layout.records.as_ref().filter(|_| lacks(|_| true)),
            layout
                .id
                .as_ref()
                .filter(|_| layout.names.is_none() && lacks(|record| !record.fact.ids.is_empty())),
            layout.name.as_ref().filter(|_| lacks(|record| !record.fact.names.is_empty())),
        ];
        let fields =
            layout.fields.iter().filter(|field| !field.is_optional && !seen.contains(field.stat));
        let Some(stray) =
            strays.into_iter().flatten().chain(fields.map(|field| &field.path)).next()
        else {
            return Ok(());
        };
        let (text, mut keys) = (json::without_hash_comments(first.source().text), Vec::new());
        if let Ok(document) = json::parse(&text) {
            let records = layout.records(&document).into_iter().map(|(_, record)| record);
            records
                .take(1000)
                .chain([&document])
                .for_each(|record| path::all(record, "", &mut keys));
        }
        let near = suggestion(
            stray.text.split('[').next().unwrap_or_default(),
            keys.iter().map(String::as_str),
        );
        let (place, cure) = match self.is_preset {
            true => (
                Place::file(&tree.description),
                format!(
                    "if your fork calls it something else, change a copy of `npcstat servers {}`",
                    self.about.name
                ),
            ),
            false => (
                stray.place.clone(),
                "correct it, or if the key is yet to be added, give the field `optional = true`"
                    .into(),
            ),
        };
        Err(Error::at(
            place,
            format!("the path \"{}\" matches no record; {cure}{near}", stray.text),
        ))
    }
}

impl Format for Mapping {
    fn about(&self) -> &About {
        &self.about
    }

    fn mapping(&self) -> Option<&str> {
        Some(&self.text)
    }

    fn has_shape(&self, part: usize, _: &Path, text: &str) -> bool {
        let shape = &self.layouts[part].shape;
        let has = |key: &str| {
            if key == "{" {
                text.trim_start().starts_with('{')
            } else {
                text.contains(&format!("\"{key}\""))
            }
        };
        !shape.is_empty() && shape.iter().all(|keys| keys.split('|').any(has))
    }

    fn is_named_uniquely(&self, part: usize) -> bool {
        self.layouts[part].is_named_uniquely
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
        let (text, lines) = (json::without_hash_comments(file.text), Lines::of(file.text));
        let document = json::parse(&text).map_err(|why| Error::at(&file.place, why))?;
        let (layout, mut parsed) = (&self.layouts[file.part], Parsed::default());
        for (key, value) in layout.records(&document) {
            if value.as_object().is_some() {
                let mut record = Record::new(file.place.line(lines.at(value.start())), span(value));
                layout.read(
                    key,
                    value,
                    &self.about.parts[file.part].fields,
                    &mut record,
                    &mut parsed,
                );
                parsed.records.push(record);
            }
        }
        Ok(parsed)
    }

    fn settle(&self, tree: &mut Tree) -> Result<Vec<PathBuf>> {
        (0..self.layouts.len()).try_for_each(|part| self.refuse_stray_paths(tree, part))?;
        if self.layouts.len() > 1 {
            tree.share_identities();
        }
        Ok(Vec::new())
    }

    /// One bonus for all of melee serves each of its three types.
    fn feed(&self, _: Option<&Record>, field: &Field, row: &Stats) -> Option<Stat> {
        let split = stats::MeleeType::ALL.map(stats::MeleeType::attack_bonus);
        let lacks_split = split.contains(&field.stat) && !split.iter().any(|stat| row.has(*stat));
        Some(if lacks_split { Stat::MeleeAttack } else { field.stat })
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String> {
        let (within, layout) = (record.span(), &self.layouts[file.part]);
        let text = &file.text[within.clone()];
        let parsable = json::without_hash_comments(text);
        let setting = |change: &Change<'_>| {
            let mapped = layout.fields.iter().find(|mapped| mapped.stat == change.field.stat)?;
            let json = match mapped.stat == Stat::Style && !mapped.has_codes {
                true => serde_json::Value::from(change.spelled()).to_string(),
                false => change.spelled(),
            };
            Some((&mapped.path.steps[..], json))
        };
        let settings: Vec<_> = changes.iter().filter_map(setting).collect();
        let setter = Setter { text, arrays: &layout.arrays };
        let splices = setter.set(&json::parse(&parsable)?, &settings, 0, &Spacing::inline())?;
        Ok(splices
            .into_iter()
            .map(|(at, text)| (within.start + at.start..within.start + at.end, text))
            .collect())
    }

    fn advice(&self, _: &SourceFile<'_>) -> Vec<String> {
        self.note.iter().cloned().collect()
    }
}
