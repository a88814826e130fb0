//! Lost City: blocks of `key=value` in `*.npc` files, with their ids in `npc.pack`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::field::Words;
use super::line_edit::{LineEditor, lines};
use super::tree::Tree;
use super::{About, Change, Field, Format, Parsed, Part, Record, Repeats, SourceFile, Splice};
use crate::error::Result;
use crate::files;
use crate::stats::{MeleeType, Stat, Style, Styles, Value};

pub(super) struct LostCity(About);

impl LostCity {
    /// A key is all that stands before the value on its line.
    pub fn new() -> Self {
        let level = |stat: Stat| Field::x1(stat, &format!("{stat}=")).within(0..=5000);
        let param = |(stat, name)| Field::x1(stat, &format!("param={name},"));
        let mut fields = vec![level(Stat::Hitpoints)];
        fields.extend(Stat::LEVELS.map(level));
        fields.extend(
            [
                (Stat::AttackSpeed, "attackrate"),
                (Stat::MeleeAttack, "attackbonus"),
                (Stat::RangedAttack, "rangeattack"),
                (Stat::MagicAttack, "magicattack"),
                (Stat::MeleeStrength, "strengthbonus"),
                (Stat::RangedStrength, "rangebonus"),
                (Stat::StabDefence, "stabdefence"),
                (Stat::SlashDefence, "slashdefence"),
                (Stat::CrushDefence, "crushdefence"),
                (Stat::MagicDefence, "magicdefence"),
                (Stat::RangedDefence, "rangedefence"),
            ]
            .map(param),
        );
        let melee = MeleeType::ALL.map(|own| (Styles::from(own), own.name()));
        let meanings = melee
            .into_iter()
            .chain([Style::Ranged, Style::Magic].map(|own| (own.into(), own.name())));
        let named = meanings.clone().map(|(styles, name)| (styles, format!("^{name}_style")));
        let numbered =
            meanings.zip(0..).map(|((styles, _), code): (_, u8)| (styles, code.to_string()));
        let style = Field::style("param=damagetype,", Words(named.chain(numbered).collect()));
        // Without the line, the server takes it for crush.
        fields.push(Field { default: Some(Value::Styles(Style::Melee.into())), ..style });
        fields.push(Field::x1(Stat::CombatLevel, "vislevel=").only_read());
        fields.push(Field::x1(Stat::Size, "size=").only_read());
        Self(About::new("lostcity", vec![Part::new("**/*.npc", fields, Repeats::Last)]))
    }
}

/// The nearest `npc.pack`, which is beside the file or in a `pack` folder above it.
fn pack_of(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let places = |folder: &Path| [folder.join("npc.pack"), folder.join("pack/npc.pack")];
    path.ancestors().skip(1).flat_map(places).find(|pack| pack.is_file())
}

fn ids_in(pack: &Path) -> Result<HashMap<String, u32>> {
    let text = files::read_text(pack)?;
    let entries = text.lines().filter_map(|line| line.split_once('='));
    Ok(entries
        .filter_map(|(id, label)| Some((label.trim().to_owned(), id.parse().ok()?)))
        .collect())
}

/// The value on a line, without a comment after it.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    Some(line.strip_prefix(key)?.split("//").next()?.trim_end())
}

impl Format for LostCity {
    fn about(&self) -> &About {
        &self.0
    }

    fn has_shape(&self, _: usize, _: &Path, _: &str) -> bool {
        false
    }

    fn read(&self, file: &SourceFile<'_>) -> Result<Parsed> {
        let editor = LineEditor { file, comment: "//" };
        let (mut parsed, mut block) = (Parsed::default(), None);
        for (number, (start, line)) in lines(file.text).enumerate() {
            let (place, end) = (file.place.line(number + 1), start + line.len());
            let label = value_of(line, "[").and_then(|rest| rest.strip_suffix(']'));
            match (label, &mut block) {
                _ if line.trim().is_empty() || line.starts_with("//") => {}
                (Some(label), _) => {
                    let mut record = Record::new(place, start..end);
                    record.label = Some(label.to_owned());
                    parsed.records.extend(block.replace(record));
                }
                (None, Some(record)) if line.contains('=') => {
                    record.spans[0].end = end;
                    value_of(line, "name=").iter().for_each(|name| record.name(name));
                    for field in &self.0.parts[0].fields {
                        if let Some(value) =
                            value_of(line, &field.key).filter(|value| *value != "hide")
                        {
                            parsed.read_field(record, field, &value.into());
                            record.note_mark(field, editor.mark_above(start));
                        }
                    }
                }
                _ => parsed
                    .problems
                    .push(format!("{place}: expected [name], or key=value below one")),
            }
        }
        parsed.records.extend(block);
        Ok(parsed)
    }

    fn settle(&self, tree: &mut Tree) -> Result<Vec<PathBuf>> {
        let mut packs: HashMap<PathBuf, HashMap<String, u32>> = HashMap::new();
        for file in &tree.files {
            let Some(pack) = pack_of(&file.path) else { continue };
            if !packs.contains_key(&pack) {
                packs.insert(pack.clone(), ids_in(&pack)?);
            }
            for record in &mut tree.records[file.records.clone()] {
                record.fact.ids.extend(
                    record.label.as_ref().and_then(|label| packs[&pack].get(label)).copied(),
                );
            }
        }
        Ok(packs.into_keys().collect())
    }

    fn edit(
        &self,
        file: &SourceFile<'_>,
        record: &Record,
        changes: &[Change<'_>],
    ) -> Result<Vec<Splice>, String> {
        let (span, editor, mut splices) =
            (record.span(), LineEditor { file, comment: "//" }, Vec::new());
        for change in changes {
            let (key, value, remark) =
                (change.field.key.as_str(), change.spelled(), change.remark.as_deref());
            let existing = lines(&file.text[span.clone()])
                .filter_map(|(at, line)| Some((span.start + at + key.len(), value_of(line, key)?)));
            match existing.last() {
                // Melee of no known type is the absence of the line.
                Some((at, _)) if value.is_empty() => splices.extend(editor.remove_line(at)),
                Some((at, old)) => {
                    splices.extend(editor.replace(at..at + old.len(), value, remark))
                }
                None => splices.push(editor.add_after(span.end, &format!("{key}{value}"), remark)),
            }
        }
        Ok(splices)
    }
}
