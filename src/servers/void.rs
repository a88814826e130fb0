//! Void 634: a TOML table for each NPC, in files named `*.npcs.toml`.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Table};

use super::line_edit::LineEditor;
use super::{Change, Context, Field, I32, Parsed, Record, Server, SourceFile, Splice, x1, x10};
use crate::error::{Error, Result};
use crate::facts::Raw;
use crate::files::{self, Lines};
use crate::stats::{Stat, Style, Styles};

pub(super) struct Void;

/// A key that the server does not list stops it from starting, so add none lightly.
const FIELDS: &[Field] = &[
    x10(Stat::Hitpoints, "hitpoints", I32),
    x1(Stat::Attack, "att", I32),
    x1(Stat::Strength, "str", I32),
    x1(Stat::Defence, "def", I32),
    x1(Stat::Ranged, "range", I32),
    x1(Stat::Magic, "mage", I32),
    x10(Stat::MeleeMaxHit, "max_hit_melee", I32),
    x10(Stat::RangedMaxHit, "max_hit_range", I32),
    x10(Stat::MagicMaxHit, "max_hit_magic", I32),
    x1(Stat::MeleeAttack, "attack_bonus", I32),
    x1(Stat::AttackSpeed, "attack_speed", I32),
    x1(Stat::StabDefence, "stab_defence", I32),
    x1(Stat::SlashDefence, "slash_defence", I32),
    x1(Stat::CrushDefence, "crush_defence", I32),
    x1(Stat::MagicDefence, "magic_defence", I32),
    x1(Stat::RangedDefence, "range_defence", I32),
];

/// A table knows melee, but not stab from slash, and the rest does not drive Void's combat.
const ONLY_READ: &[Field] = &[
    x1(Stat::Style, "style", I32),
    x1(Stat::XpBonus, "xp_bonus", I32),
    x1(Stat::StabAttack, "stab_attack", I32),
    x1(Stat::SlashAttack, "slash_attack", I32),
    x1(Stat::CrushAttack, "crush_attack", I32),
    x1(Stat::MagicAttack, "magic_attack", I32),
    x1(Stat::RangedAttack, "range_attack", I32),
];

/// A max hit applies only to attacks of its suffix, so the one of the table's `style` comes first.
fn keys(table: &Table, field: &Field) -> Vec<&'static str> {
    if field.stat != Stat::MeleeMaxHit {
        return vec![field.key];
    }
    let style = table.get("style").and_then(Item::as_str).unwrap_or("melee");
    let mut keys = vec![field.key, "max_hit_stab", "max_hit_slash", "max_hit_crush"];
    keys.sort_by_key(|key| key.strip_prefix("max_hit_") != Some(style));
    keys
}

fn raw(item: &Item) -> Raw {
    let number = item.as_float().or(item.as_integer().map(|number| number as f64));
    number.map_or_else(|| item.as_str().unwrap_or(item.type_name()).into(), Raw::Number)
}

/// From its header to its last value.
fn span(table: &Table) -> Range<usize> {
    let header = table.span().unwrap_or_default();
    let ends =
        table.get_values().into_iter().filter_map(|(_, value)| value.span()).map(|span| span.end);
    header.start..ends.max().unwrap_or(header.end)
}

impl Server for Void {
    fn name(&self) -> &'static str {
        "void"
    }

    fn home(&self) -> &'static str {
        "data/**/*.npcs.toml"
    }

    fn is_named_like_its_file(&self, path: &Path) -> bool {
        files::name(path).ends_with("npcs.toml")
    }

    fn recognises(&self, file: &SourceFile<'_>) -> bool {
        files::extension(file.path) == "toml"
    }

    fn read(&self, file: &SourceFile<'_>, _: &mut Context) -> Result<Parsed> {
        let lines = Lines::of(file.text);
        let place =
            |span: Option<Range<usize>>| file.place.line(lines.at(span.unwrap_or_default().start));
        let document = Document::parse(file.text).map_err(|error| {
            Error::at(place(error.span()), format!("not valid TOML: {}", error.message()))
        })?;
        let mut parsed = Parsed::default();
        for (label, table) in
            document.iter().filter_map(|(label, item)| Some((label, item.as_table()?)))
        {
            let mut record = Record::new(place(table.span()), span(table));
            record.label = Some(label.to_owned());
            record.parent = table.get("clone").and_then(Item::as_str).map(str::to_owned);
            table.get("id").iter().for_each(|id| parsed.read_id(&mut record, &raw(id).to_string()));
            for field in FIELDS.iter().chain(ONLY_READ) {
                if let Some(item) = keys(table, field).into_iter().find_map(|key| table.get(key)) {
                    parsed.read_field(&mut record, field, &raw(item));
                }
            }
            let stats = &mut record.fact.stats;
            let with_hits = Style::ALL.into_iter().filter(|style| stats.has(style.max_hit()));
            stats.styles = Styles::of(stats.style().into_iter().chain(with_hits));
            stats.set(Stat::MaxHit, stats.style().and_then(|style| stats.get(style.max_hit())));
            parsed.records.push(record);
        }
        Ok(parsed)
    }

    fn fields(&self, _: &SourceFile<'_>) -> &'static [Field] {
        FIELDS
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change],
    ) -> Result<Vec<Splice>, String> {
        let within = record.span();
        let document = Document::parse(&file.text[within.clone()])
            .map_err(|error| error.message().to_owned())?;
        let table = document
            .iter()
            .find_map(|(_, item)| item.as_table())
            .ok_or("it is not a plain table")?;
        let (editor, mut splices) = (LineEditor { file, comment: "#" }, Vec::new());
        for change in changes {
            let (keys, value, remark) =
                (keys(table, change.field), change.spelled([""; 3]), change.remark.as_deref());
            let existing: Vec<_> = keys.iter().filter_map(|key| table.get(key)?.span()).collect();
            if existing.is_empty() {
                splices.push(editor.add_after(
                    within.end,
                    &format!("{} = {value}", keys[0]),
                    remark,
                ));
            }
            for old in existing {
                splices.extend(editor.replace(
                    within.start + old.start..within.start + old.end,
                    value.clone(),
                    remark,
                ));
            }
        }
        Ok(splices)
    }
}
