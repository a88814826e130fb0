//! The data of the page on which monsters are reviewed and corrected.

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value as Json, json};

use super::Entries;
use crate::estimate::EstimatedRow;
use crate::output::value_json;
use crate::reconcile::{Monster, Relative};
use crate::stats::{Kind, Origin, Stat, StatSet, Stats, Style, Value};

/// What the page shows and edits, in its order.
const FIELDS: [Stat; 8] = [
    Stat::Attack,
    Stat::Strength,
    Stat::Defence,
    Stat::Ranged,
    Stat::Magic,
    Stat::Hitpoints,
    Stat::MaxHit,
    Stat::Style,
];

const SCRIPTS: [&str; 4] = [
    include_str!("web/review/formulas.js"),
    include_str!("web/review/edits.js"),
    include_str!("web/review/detail.js"),
    include_str!("web/review/main.js"),
];

/// The corrections that are in force, a row for each monster. A download keeps them.
pub(crate) struct Corrections(Vec<Json>);

impl Corrections {
    pub fn of<'a>(monsters: impl Iterator<Item = &'a Monster>) -> Self {
        let row = |Monster { row, origins, removed, .. }: &Monster| {
            let stats = row.stats.only(origins.of_kind(Kind::Correction));
            let removed = &removed.as_ref().map(|removed| removed.0).unwrap_or_default();
            // A removal of the hit stands for that of every style.
            let removed = if removed.contains(Stat::MaxHit) {
                (*removed - StatSet::HITS) | Stat::MaxHit
            } else {
                *removed
            };
            let removed = removed.iter().map(|stat| (stat.column(), "none".into()));
            let values: BTreeMap<_, Json> = removed
                .chain(stats.values().map(|(stat, value)| (stat.column(), value_json(value))))
                .collect();
            (!values.is_empty()).then(|| json!({ "id": row.id, "name": row.name, "level": row.combat_level(), "values": values }))
        };
        Self(monsters.filter_map(row).collect())
    }
}

pub(crate) struct Review<'a> {
    pub title: String,
    pub rows: &'a [EstimatedRow],
    /// What a server has now, beside each row.
    pub present: Option<Vec<Stats>>,
    pub corrections: Corrections,
    /// The name of the file that they came from.
    pub replaces: Option<String>,
    /// What applies the download, given `--corrections`.
    pub command: &'static str,
}

fn fields(stats: &Stats) -> Json {
    let main_style = |value| {
        if let Value::Styles(styles) = value { Value::Styles(styles.main.into()) } else { value }
    };
    FIELDS.iter().map(|stat| stats.value(*stat).map(main_style).map(value_json)).collect()
}

/// Without folders, as a page may be passed on.
fn origin(origin: &Origin) -> String {
    origin.place.as_ref().map_or_else(
        || origin.kind.to_string(),
        |place| format!("{}: {}", origin.kind, place.short()),
    )
}

fn relative(one: &Relative) -> Json {
    json!({ "level": one.combat_level, "values": fields(&one.row.stats), "origin": origin(&one.origin) })
}

impl Review<'_> {
    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut monsters = Entries::default();
        for (at, row) in self.rows.iter().enumerate() {
            let (own, stats, doubt) = (&row.monster.row, row.stats(), row.doubt());
            let interval = |stat| {
                row.level(stat)
                    .filter(|_| row.guessed().contains(stat))
                    .map(|level| [level.low, level.high])
            };
            let entry = json!({
                "name": own.name,
                "level": own.combat_level(),
                "grade": row.grade().name(),
                "review": doubt.as_ref().map(|doubt| doubt.text()),
                "doubt": doubt.as_ref().map_or(0.0, |doubt| (100.0 * doubt.factor).round()),
                "notes": row.notes(),
                "values": fields(&stats),
                "intervals": FIELDS.map(interval),
                "kinds": FIELDS.map(|stat| row.origin(stat).map(|origin| origin.kind.to_string())),
                "bonuses": Style::ALL.map(|style| stats.get(style.strength_bonus()).unwrap_or_default().x10()),
                "present": self.present.as_ref().map(|present| fields(&present[at])),
            });
            monsters.add(own.id, entry, |entry| {
                entry["places"] =
                    json!(FIELDS.map(|stat| Some(row.origin(stat)?.place.as_ref()?.short())));
                entry["relatives"] =
                    row.monster.relatives.nearest(own).into_iter().map(relative).collect();
            });
        }
        let data = json!({
            "title": self.title,
            "fields": FIELDS.map(Stat::column),
            "corrections": self.corrections.0,
            "replaces": self.replaces,
            "command": self.command,
            "monsters": monsters.list,
        });
        super::write(include_str!("web/review/body.html"), &SCRIPTS, &data, out)
    }
}
