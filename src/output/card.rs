//! One monster on one screen, which is what `show` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use serde_json::Value as Json;

use super::findings::describe;
use npcstat_core::formulas::Player;
use npcstat_core::report::listed;
use npcstat_core::report::printable;
use npcstat_core::stats::{Kind, Stat, Stats, Style};
use npcstat_engine::plan::RowId;
use npcstat_engine::workspace::Planned;
use npcstat_estimate::EstimatedRow;
use npcstat_tables::{Cell, Table, value_json};

const FORMAT: u32 = 1;
const IDS_SHOWN: usize = 8;
const REMARKS_SHOWN: usize = 3;
const MAIN: [Stat; 4] = [Stat::Hitpoints, Stat::MaxHit, Stat::Style, Stat::AttackSpeed];

#[derive(Serialize)]
struct Line {
    field: &'static str,
    value: Json,
    interval: Option<[i64; 2]>,
    origin: String,
    server: Option<Json>,
}

#[derive(Serialize)]
struct Fight {
    player_level: i64,
    attack: &'static str,
    hit_chance: f64,
    seconds_to_kill: f64,
    chance_to_be_hit: f64,
}

#[derive(Serialize)]
pub(crate) struct Card {
    npcstat_card: u32,
    ids: Vec<u32>,
    name: Option<String>,
    combat_level: Option<i64>,
    grade: &'static str,
    why: String,
    values: Vec<Line>,
    bonuses: BTreeMap<&'static str, Json>,
    guessed: Vec<&'static str>,
    weakest_to: Vec<&'static str>,
    /// With each way to attack, the quickest kill first.
    fights: Vec<Fight>,
    findings: Vec<String>,
    notes: Vec<String>,
}

fn why(row: &EstimatedRow) -> String {
    if let Some(review) = row.review() {
        return review;
    }
    let main = row.stats().style().unwrap_or(Style::Melee).main_levels();
    match (row.guessed() & main).iter().collect::<Vec<_>>() {
        none if none.is_empty() && row.grade() != npcstat_core::stats::Grade::Exact => {
            format!("its levels give a combat level of {}", row.estimate.combat_level())
        }
        none if none.is_empty() => "none of its main levels is a guess".into(),
        guessed if row.max_hit().is_some() => {
            format!("{} estimated, with its hit to go by", listed(guessed))
        }
        guessed => format!("{} estimated, with no max hit to go by", listed(guessed)),
    }
}

fn line(row: &EstimatedRow, stats: &Stats, held: Option<&Stats>, stat: Stat) -> Option<Line> {
    let by_levels = row
        .formula_max_hit()
        .filter(|_| stat == Stat::MaxHit)
        .map(npcstat_core::stats::Value::Number);
    let origin = match row.origin(stat) {
        Some(origin) if origin.kind == Kind::Cache => origin.kind.to_string(),
        Some(origin) => origin.short(),
        None => "its levels".into(),
    };
    Some(Line {
        field: stat.column(),
        value: value_json(stats.value(stat).or(by_levels)?.plain()),
        interval: row
            .level(stat)
            .filter(|level| level.low < level.high)
            .map(|level| [level.low, level.high]),
        origin,
        server: held.and_then(|held| held.value(stat)).map(|value| value_json(value.plain())),
    })
}

fn fights(stats: &Stats) -> Vec<Fight> {
    let rounded = |number: f64| (number * 1000.0).round() / 1000.0;
    let mut fights = Vec::new();
    for player in
        Player::against(stats.whole(Stat::CombatLevel).unwrap_or(1), Style::Melee).each_way()
    {
        let fight = player.fight(stats, None);
        fights.push(Fight {
            player_level: player.level,
            attack: player.attack_name(),
            hit_chance: rounded(fight.hit_chance),
            seconds_to_kill: rounded(fight.seconds_to_kill),
            chance_to_be_hit: rounded(fight.chance_to_be_hit),
        });
    }
    fights.sort_by(|a, b| a.seconds_to_kill.total_cmp(&b.seconds_to_kill));
    fights
}

/// The ways to attack against which its defence roll is lowest.
fn weakest_to(stats: &Stats) -> Vec<&'static str> {
    let players = Player::new(1, Style::Melee).each_way();
    let least = players.iter().map(|player| player.defence_of(stats)).min();
    players
        .iter()
        .filter(|player| Some(player.defence_of(stats)) == least)
        .map(|player| player.attack_name())
        .collect()
}

/// What the server's code does with a monster's values.
pub(crate) fn code_notes(planned: &Planned, row: RowId) -> Vec<String> {
    let (survey, mut notes) = (&planned.plan.survey, Vec::new());
    for alike in survey.settings(row).chunk_by(|a, b| a.place == b.place) {
        notes.push(format!(
            "the code sets its {}, in {}",
            listed(alike.iter().map(|setting| setting.stat)),
            alike[0].place.short()
        ));
    }
    if let Some(script) = survey.script(row).filter(|script| script.follows_file)
        && let Some(hit) = script.hit.value
    {
        notes.push(format!(
            "some of its attacks ignore the file, and hit up to {hit}, in {}",
            script.hit.place.short()
        ));
    }
    notes
}

fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Card {
    /// `group` has the places of identical NPCs among `rows`.
    pub fn new(rows: &[EstimatedRow], group: &[usize], planned: Option<&Planned>) -> Self {
        let (row, id) = (&rows[group[0]], RowId(group[0]));
        let (stats, held) =
            (row.stats(), planned.map(|planned| planned.before_and_after(id, &[]).0));
        let findings = planned
            .iter()
            .flat_map(|planned| &planned.findings)
            .filter(|finding| finding.row == id);
        Self {
            npcstat_card: FORMAT,
            ids: group.iter().filter_map(|at| rows[*at].monster.row.id).collect(),
            name: row.monster.row.name.clone(),
            combat_level: row.monster.row.combat_level(),
            grade: row.grade().name(),
            why: why(row),
            values: MAIN
                .into_iter()
                .chain(Stat::LEVELS)
                .filter_map(|stat| line(row, &stats, held.as_ref(), stat))
                .collect(),
            bonuses: Stat::bonuses()
                .filter_map(|stat| Some((stat.column(), value_json(stats.value(stat)?))))
                .collect(),
            guessed: row.guessed().iter().map(Stat::column).collect(),
            weakest_to: weakest_to(&stats),
            fights: fights(&stats),
            findings: findings.map(describe).collect(),
            notes: planned
                .into_iter()
                .flat_map(|planned| code_notes(planned, id))
                .chain(row.notes())
                .collect(),
        }
    }

    fn id_list(&self) -> String {
        let shown: Vec<String> = self.ids.iter().take(IDS_SHOWN).map(u32::to_string).collect();
        match self.ids.len().saturating_sub(IDS_SHOWN) {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }

    /// The bonuses whose columns end in `suffix`, such as `stab 20, slash 20`.
    fn bonus_list(&self, suffix: &str) -> String {
        let mut parts = Vec::new();
        for column in Stat::bonuses().map(Stat::column) {
            if let (Some(kind), Some(value)) =
                (column.strip_suffix(suffix), self.bonuses.get(column))
            {
                parts.push(format!(
                    "{kind} {value}{}",
                    if self.guessed.contains(&column) { " (guess)" } else { "" }
                ));
            }
        }
        parts.join(", ")
    }

    fn write(&self, text: &mut String) -> std::fmt::Result {
        write!(text, "{}", self.name.as_deref().map_or("(no name)".into(), printable))?;
        if let Some(level) = self.combat_level {
            write!(text, ", combat level {level}")?;
        }
        if !self.ids.is_empty() {
            write!(text, " (NPC {})", self.id_list())?;
        }
        writeln!(text, "\n{}: {}\n", self.grade, self.why)?;
        let cells = |line: &Line| -> Vec<Cell<'_>> {
            let interval = line.interval.map(|[low, high]| format!("{low} to {high}"));
            vec![
                line.field.into(),
                plain(&line.value).into(),
                interval.into(),
                line.server.as_ref().map(plain).into(),
                line.origin.clone().into(),
            ]
        };
        writeln!(
            text,
            "{}",
            Table::new(["field", "value", "80% interval", "server", "from"], &self.values, cells)
                .aligned()
        )?;
        for (title, suffix) in [
            ("attack bonus  ", "_attack"),
            ("strength bonus", "_strength"),
            ("defence bonus ", "_defence"),
        ] {
            let list = self.bonus_list(suffix);
            if !list.is_empty() {
                writeln!(text, "{title}  {list}")?;
            }
        }
        writeln!(text, "weakest to      {}", listed(&self.weakest_to))?;
        if let Some(fight) = self.fights.first() {
            writeln!(
                text,
                "A level {} player with {} hits {:.0}% of the time, and kills it in {:.0} s. It hits back {:.0}% of the time.",
                fight.player_level,
                fight.attack,
                100.0 * fight.hit_chance,
                fight.seconds_to_kill,
                100.0 * fight.chance_to_be_hit
            )?;
        }
        let findings = self.findings.iter().map(|finding| ("finding", finding));
        for (label, remark) in
            findings.chain(self.notes.iter().map(|note| ("note", note))).take(REMARKS_SHOWN)
        {
            writeln!(text, "{label}: {}", printable(remark))?;
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = self.write(&mut text);
        text
    }

    /// Several monsters, each on a line.
    pub fn list(cards: &[Self]) -> Table<'_> {
        Table::new(["name", "combat_level", "hitpoints", "grade", "ids"], cards, |card| {
            let hitpoints = card.values.iter().find(|line| line.field == Stat::Hitpoints.column());
            vec![
                card.name.as_deref().into(),
                card.combat_level.map(Cell::whole).into(),
                hitpoints.map(|line| plain(&line.value)).into(),
                card.grade.into(),
                card.id_list().into(),
            ]
        })
    }
}
