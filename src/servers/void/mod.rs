//! Void 634: a TOML table for each NPC, in files named `*.npcs.toml`.

mod attacks;
mod sections;

use std::path::{Path, PathBuf};

use super::line_edit::LineEditor;
use super::tree::Tree;
use super::{About, Change, Field, Format, Parsed, Part, Record, Repeats, SourceFile, Splice};
use crate::error::{Error, Result};
use crate::files::{self, Lines};
use crate::stats::{MeleeType, Stat, Stats, Style, Styles};
use attacks::Attacks;
use sections::Section;

pub(super) struct Void(About);

impl Void {
    /// A key that the server does not list stops it from starting, so add none lightly.
    pub fn new() -> Self {
        let level = |(stat, key)| Field::x1(stat, key).defaults_to(1);
        let cached = |(stat, key)| Field { is_in_cache: true, ..Field::x1(stat, key) };
        let mut fields = vec![Field::x10(Stat::Hitpoints, "hitpoints")];
        fields.extend(
            Stat::LEVELS.into_iter().zip(["att", "str", "def", "range", "mage"]).map(level),
        );
        let hits = Style::ALL.into_iter().zip(["max_hit_melee", "max_hit_range", "max_hit_magic"]);
        fields.extend(hits.map(|(style, key)| Field::x10(style.max_hit(), key)));
        // The one accuracy bonus, whatever the style.
        fields.push(Field::x1(Stat::MeleeAttack, "attack_bonus").defaults_to(0));
        fields.extend(
            [
                (Stat::AttackSpeed, "attack_speed"),
                (Stat::StabDefence, "stab_defence"),
                (Stat::SlashDefence, "slash_defence"),
                (Stat::CrushDefence, "crush_defence"),
                (Stat::MagicDefence, "magic_defence"),
                (Stat::RangedDefence, "range_defence"),
            ]
            .map(cached),
        );
        // These do not drive its combat.
        fields.extend(
            [
                (Stat::Style, "style"),
                (Stat::XpBonus, "xp_bonus"),
                (Stat::StabAttack, "stab_attack"),
                (Stat::SlashAttack, "slash_attack"),
                (Stat::CrushAttack, "crush_attack"),
                (Stat::MagicAttack, "magic_attack"),
                (Stat::RangedAttack, "range_attack"),
            ]
            .map(|(stat, key)| Field::x1(stat, key).only_read()),
        );
        Self(About::new("void", vec![Part::new("**/*.npcs.toml", fields, Repeats::Merged)]))
    }
}

/// The keys that may hold a field. Of the melee hits, that of the table's `style` comes first.
fn keys<'a>(section: &Section<'_>, field: &'a Field) -> Vec<&'a str> {
    if field.stat != Stat::MeleeMaxHit {
        return vec![&field.key];
    }
    let style = section.text("style").unwrap_or_default();
    let mut keys = vec![&field.key, "max_hit_stab", "max_hit_slash", "max_hit_crush"];
    keys.sort_by_key(|key| key.strip_prefix("max_hit_") != Some(&style));
    keys
}

/// The styles of its attacks, the one that its `style` names first.
fn styles(record: &Record, held: &Stats) -> Option<Styles> {
    let attacks = || record.attacks.iter().flatten();
    let named = held.style().filter(|named| attacks().any(|(style, _)| style == named));
    let mut styles = Styles::of(named.into_iter().chain(attacks().map(|(style, _)| *style)))?;
    styles.melee_type = attacks().find_map(|(_, offense)| MeleeType::named(offense));
    Some(styles)
}

fn style_of_hit(field: &Field) -> Option<Style> {
    Style::ALL.into_iter().find(|style| style.max_hit() == field.stat)
}

impl Format for Void {
    fn about(&self) -> &About {
        &self.0
    }

    fn has_shape(&self, _: usize, path: &Path, text: &str) -> bool {
        let is_id = |line: &str| {
            line.strip_prefix("id").is_some_and(|rest| rest.trim_start().starts_with('='))
        };
        let is_numbered =
            |line: &str| is_id(line) && line.trim_end().ends_with(|c: char| c.is_ascii_digit());
        files::extension(path) == "toml"
            && text.lines().any(is_numbered)
            && text.contains("hitpoints")
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
        let (lines, editor) = (Lines::of(file.text), LineEditor { file, comment: "#" });
        let place = |at: usize| file.place.line(lines.at(at));
        let mut parsed = Parsed::default();
        for section in sections::parse(file.text).map_err(|(at, why)| Error::at(place(at), why))? {
            let mut record = Record::new(place(section.span.start), section.span.clone());
            (record.parent, record.attacks_name) =
                (section.text("clone"), section.text("combat_def"));
            section.text("id").iter().for_each(|id| parsed.read_id(&mut record, id));
            for field in &self.0.parts[0].fields {
                if let Some(entry) =
                    keys(&section, field).into_iter().find_map(|key| section.get(key))
                {
                    // TOML's point is always a decimal one.
                    let raw = entry
                        .text
                        .parse()
                        .map_or(entry.text.as_ref().into(), crate::facts::Raw::Number);
                    parsed.read_field(&mut record, field, &raw);
                    record.note_mark(field, editor.mark_above(entry.span.start));
                }
            }
            record.label = Some(section.name);
            parsed.records.push(record);
        }
        Ok(parsed)
    }

    fn settle(&self, tree: &mut Tree) -> Result<Vec<PathBuf>> {
        let attacks = Attacks::read(&tree.home)?;
        for at in (0..tree.records.len()).filter(|_| !attacks.files.is_empty()) {
            let named = tree.lineage(at).find_map(|at| tree.records[at].attacks_name.as_ref());
            let hits = named
                .or(tree.records[at].label.as_ref())
                .map(|name| attacks.hits_of(name))
                .unwrap_or_default();
            let record = &mut tree.records[at];
            record.implied =
                hits.iter().filter(|hit| hit.has_max).map(|hit| hit.style.max_hit()).collect();
            record.attacks = Some(hits.into_iter().map(|hit| (hit.style, hit.offense)).collect());
        }
        Ok(attacks.files)
    }

    fn interpret(&self, record: &Record, held: &mut Stats) {
        let with_hits = Style::ALL.into_iter().filter(|style| held.has(style.max_hit()));
        let by_keys = Styles::of(held.style().into_iter().chain(with_hits));
        held.styles = styles(record, held).or(by_keys);
        let Some(main) = held.style() else { return };
        held.set(Stat::MaxHit, held.get(main.max_hit()));
        if let Some(bonus) = held.get(Stat::MeleeAttack) {
            held.set(Stat::MeleeAttack, None);
            held.set(main.attack_bonus(), bonus);
        }
    }

    fn feed(&self, record: Option<&Record>, field: &Field, row: &Stats) -> Option<Stat> {
        let record = record?;
        match (style_of_hit(field), &record.attacks) {
            (Some(own), Some(attacks)) => {
                attacks.iter().any(|(style, _)| *style == own).then_some(field.stat)
            }
            _ if field.stat == Stat::MeleeAttack => {
                let own = styles(record, &record.fact.stats)
                    .map(|styles| styles.main)
                    .or(record.fact.stats.style());
                Some(own.or(row.style()).unwrap_or(Style::Melee).attack_bonus())
            }
            _ => Some(field.stat),
        }
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String> {
        let within = record.span();
        let sections = sections::parse(&file.text[within.clone()]).map_err(|(_, why)| why)?;
        let section = sections.first().ok_or("it is not a plain table")?;
        let (editor, mut splices) = (LineEditor { file, comment: "#" }, Vec::new());
        for change in changes {
            let (keys, value, remark) =
                (keys(section, change.field), change.spelled(), change.remark.as_deref());
            for old in keys.iter().filter_map(|key| section.get(key)) {
                let span = within.start + old.span.start..within.start + old.span.end;
                splices.extend(editor.replace(span, value.clone(), remark));
            }
            // A max hit applies only to attacks whose offense is its suffix.
            let attacks = record
                .attacks
                .iter()
                .flatten()
                .filter(|(style, _)| Some(*style) == style_of_hit(change.field));
            let mut used: Vec<String> =
                attacks.map(|(_, offense)| format!("max_hit_{offense}")).collect();
            if used.is_empty() && keys.iter().all(|key| section.get(key).is_none()) {
                used.push(keys[0].to_owned());
            }
            used.sort();
            used.dedup();
            for key in used.iter().filter(|key| section.get(key).is_none()) {
                splices.push(editor.add_after(within.end, &format!("{key} = {value}"), remark));
            }
        }
        Ok(splices)
    }
}
