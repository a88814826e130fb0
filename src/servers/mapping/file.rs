//! Reading a mapping file, and naming each mistake in it.

use std::path::Path;

use super::path::{self, Step};
use super::{Layout, Located, MappedField, Mapping};
use crate::error::Result;
use crate::files::settings::{Setting, Settings};
use crate::report::suggestion;
use crate::servers::field::Words;
use crate::servers::{About, Field, Part, Repeats};
use crate::stats::{MeleeType, Stat, Style, Styles, game_named};

const FORMAT: i64 = 1;
const SERVER_KEYS: [&str; 6] = ["npcstat_server", "server", "game", "level_sets", "note", "also"];
const PART_KEYS: [&str; 11] = [
    "files",
    "shape",
    "unique_name",
    "records",
    "id",
    "name",
    "names",
    "attackable",
    "repeats",
    "arrays",
    "fields",
];
const FIELD_KEYS: [&str; 6] = ["path", "scale", "unset", "names", "write", "optional"];

fn located(setting: &Setting<'_>, text: &str) -> Result<Located> {
    let steps = path::parse(text).filter(|steps| matches!(steps[0], Step::Key(_)));
    let steps = steps.ok_or_else(|| {
        setting.fault("is no path; write one like hitpoints, levels.ATTACK or stats[0]")
    })?;
    Ok(Located { steps, text: text.to_owned(), place: setting.place() })
}

fn path_in(table: &Setting<'_>, key: &str) -> Result<Option<Located>> {
    table.get(key).map(|setting| located(&setting, setting.text()?)).transpose()
}

fn pattern(setting: &Setting<'_>) -> Result<String> {
    let text = setting.text()?.replace('\\', "/");
    if text.starts_with('/') || text.contains(':') || text.split('/').any(|part| part == "..") {
        return Err(setting.fault("leads out of the server's root; give a path below it"));
    }
    glob::Pattern::new(&text)
        .map_err(|error| setting.fault(&format!("is no pattern ({})", error.msg)))?;
    Ok(text.trim_start_matches("./").to_owned())
}

/// The words, and whether they are numbers.
fn words(names: &Setting<'_>) -> Result<(Words, bool)> {
    let plain = Style::ALL.map(|style| (style.name(), Styles::from(style)));
    let meanings = [plain, MeleeType::ALL.map(|own| (own.name(), own.into()))].concat();
    names.allow_only(&meanings.iter().map(|(name, _)| *name).collect::<Vec<_>>())?;
    let (mut words, mut has_codes) = (Words::default(), false);
    for (name, styles) in meanings {
        for word in names.get(name).iter().flat_map(Setting::items) {
            has_codes |= word.integer().is_ok();
            let text = word
                .integer()
                .map(|code| code.to_string())
                .or_else(|_| word.text().map(str::to_owned))?;
            words.0.push((styles, text));
        }
    }
    Ok((words, has_codes))
}

fn field(column: &str, setting: &Setting<'_>) -> Result<(Field, MappedField)> {
    let near = || suggestion(column, Stat::ALL.iter().map(|stat| stat.column()));
    let stat = Stat::from_column(column)
        .ok_or_else(|| setting.fault(&format!("is no column of a table{}", near())))?;
    let path = match setting.text() {
        Ok(text) => located(setting, text)?,
        Err(_) => {
            setting.allow_only(&FIELD_KEYS)?;
            path_in(setting, "path")?.ok_or_else(|| setting.fault("needs a path"))?
        }
    };
    let mut field = Field::x1(stat, &path.text);
    let is_optional = setting.flag("optional", false)?;
    let mut mapped =
        MappedField { stat, path, is_optional, unset_words: Vec::new(), has_codes: false };
    field.is_written = setting.flag("write", true)?;
    if let Some(scale) = setting.get("scale") {
        field.factor =
            scale.integer().ok().filter(|factor| (1..=10_000).contains(factor)).ok_or_else(
                || scale.fault("must be a whole number from 1, such as 10 for life points"),
            )?;
    }
    for value in setting.get("unset").iter().flat_map(Setting::items) {
        match value.integer() {
            Ok(number) if stat != Stat::Style => field.unset.push(number),
            Ok(code) => mapped.unset_words.push(code.to_string()),
            Err(_) => mapped.unset_words.push(value.text()?.to_owned()),
        }
    }
    match (setting.get("names"), stat) {
        (Some(names), Stat::Style) => (field.words, mapped.has_codes) = words(&names)?,
        (Some(names), _) => return Err(names.fault("is only for the style")),
        (None, Stat::Style) if field.is_written => {
            return Err(
                setting.fault("needs the server's words, as in names = { melee = [\"MELEE\"] }")
            );
        }
        (None, _) => {}
    }
    Ok((field, mapped))
}

fn repeats(setting: Option<Setting<'_>>) -> Result<Repeats> {
    let Some(setting) = setting else { return Ok(Repeats::Last) };
    let choices = [("first", Repeats::First), ("last", Repeats::Last), ("merged", Repeats::Merged)];
    let text = setting.text()?;
    let chosen = choices.iter().find(|(name, _)| *name == text);
    chosen
        .map(|(_, repeats)| *repeats)
        .ok_or_else(|| setting.fault("must be first, last or merged"))
}

fn part(table: &Setting<'_>) -> Result<(Part, Layout)> {
    let (mut fields, mut mapped) = (Vec::new(), Vec::<MappedField>::new());
    for (column, setting) in table.require("fields")?.members()? {
        let (field, own) = field(column, &setting)?;
        let overlaps = |other: &&MappedField| {
            let differs = other.path.steps.iter().zip(&own.path.steps).find(|(a, b)| a != b);
            differs.is_none_or(|(a, b)| std::mem::discriminant(a) != std::mem::discriminant(b))
        };
        if let Some(other) = mapped.iter().find(overlaps) {
            return Err(setting.fault(&format!(
                "clashes with the path of {}; give each field its own",
                other.stat
            )));
        }
        fields.push(field);
        mapped.push(own);
    }
    let mut arrays = Vec::new();
    for (text, slots) in
        table.get("arrays").map(|arrays| arrays.members()).transpose()?.unwrap_or_default()
    {
        arrays.push((
            located(&slots, text)?.steps,
            slots.items().iter().map(Setting::integer).collect::<Result<_>>()?,
        ));
    }
    let shape = table.get("shape").map(|shape| shape.items()).unwrap_or_default();
    let id = table.require("id")?;
    let layout = Layout {
        is_named_uniquely: table.flag("unique_name", shape.is_empty())?,
        shape: shape.iter().map(|keys| keys.text().map(str::to_owned)).collect::<Result<_>>()?,
        records: path_in(table, "records")?,
        id: (id.text()? != "$key").then(|| located(&id, id.text()?)).transpose()?,
        name: path_in(table, "name")?,
        names: path_in(table, "names")?,
        attackable: path_in(table, "attackable")?,
        arrays,
        fields: mapped,
    };
    let files = table.require("files")?.items().iter().map(pattern).collect::<Result<_>>()?;
    Ok((
        Part { files, fields, repeats: repeats(table.get("repeats"))?, holds_ratings: false },
        layout,
    ))
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Mapping> {
    let settings = Settings::parse(text, path)?;
    let top = settings.top("npcstat_server", FORMAT)?;
    top.allow_only(&[&SERVER_KEYS[..], &PART_KEYS].concat())?;
    let mut parts = vec![part(&top)?];
    for table in top.get("also").iter().flat_map(Setting::items) {
        table.allow_only(&PART_KEYS)?;
        parts.push(part(&table)?);
    }
    let (parts, layouts) = parts.into_iter().unzip();
    let text_of = |key| top.get(key).map(|setting| setting.text().map(str::to_owned)).transpose();
    let name = text_of("server")?
        .unwrap_or_else(|| path.file_stem().unwrap_or_default().display().to_string());
    let game = top.get("game").map(|game| {
        game_named(game.text()?).ok_or_else(|| game.fault("must be runescape or oldschool"))
    });
    let about = About {
        game: game.transpose()?,
        has_level_sets: top.flag("level_sets", false)?,
        ..About::new(&name, parts)
    };
    Ok(Mapping { about, layouts, note: text_of("note")?, text: text.to_owned(), is_preset: false })
}
