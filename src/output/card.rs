//! One monster on one screen, which is what `show` prints.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;
use serde_json::Value as Json;

use super::findings::describe;
use npcstat_core::formulas::{FightRules, Player, Who, exact_max_hit};
use npcstat_core::messages::listed;
use npcstat_core::messages::printable;
use npcstat_core::stats::{Kind, MeleeType, Stat, StatSet, Stats, Style, Unit, Value};
use npcstat_engine::report::{MonsterReport, Report, RowId, When};
use npcstat_estimate::EstimatedRow;
use npcstat_tables::{Cell, Table, value_json};

const FORMAT: u32 = 1;
const IDS_SHOWN: usize = 8;
const REMARKS_SHOWN: usize = 4;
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
struct Attack {
    style: &'static str,
    max_hit: Option<Json>,
}

/// A hit that no source gives is the one that the style's level gives. A spell's may be any.
fn attacks(stats: &Stats) -> Vec<Attack> {
    let Some(styles) = stats.styles() else { return Vec::new() };
    let attack = |style: Style| {
        let bonus = stats.get(style.strength_bonus()).unwrap_or_default();
        let by_level = stats
            .whole(style.power())
            .filter(|_| style != Style::Magic)
            .map(|level| exact_max_hit(level, bonus));
        let melee_type = styles.melee_type.filter(|_| style == Style::Melee);
        Attack {
            style: melee_type.map_or(style.name(), MeleeType::name),
            max_hit: stats
                .get(style.max_hit())
                .or(by_level)
                .map(|hit| value_json(Value::Number(hit))),
        }
    };
    styles.iter().map(attack).collect()
}

#[derive(Serialize)]
struct Fight {
    player_level: i64,
    attack: &'static str,
    hit_chance: f64,
    seconds_to_kill: f64,
    chance_to_be_hit: f64,
    damage_taken: f64,
}

#[derive(Serialize)]
pub(crate) struct Card {
    npcstat_card: u32,
    ids: Vec<u32>,
    name: Option<String>,
    combat_level: Option<i64>,
    grade: &'static str,
    #[serde(skip)]
    grade_for_people: &'static str,
    why: String,
    values: Vec<Line>,
    bonuses: BTreeMap<&'static str, Json>,
    traits: BTreeMap<&'static str, Json>,
    guessed: Vec<&'static str>,
    weakest_to: Vec<&'static str>,
    /// Each style that it attacks with and its hit, the main one first.
    attacks: Vec<Attack>,
    /// With each way to attack, the quickest kill first.
    fights: Vec<Fight>,
    #[serde(skip)]
    fight_in_words: String,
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
        guessed if !row.follows_remake().is_empty() => {
            format!("{} guessed from its remake in Old School", listed(guessed))
        }
        guessed if row.max_hit().is_some() => {
            format!("{} estimated, with its hit to go by", listed(guessed))
        }
        guessed => format!("{} estimated, with no max hit to go by", listed(guessed)),
    }
}

fn line(row: &EstimatedRow, stats: &Stats, held: &Stats, stat: Stat) -> Option<Line> {
    let by_levels = row.formula_max_hit().filter(|_| stat == Stat::MaxHit).map(Value::Number);
    let origin = match row.origin(stat) {
        Some(origin) if origin.kind == Kind::Cache => origin.kind.to_string(),
        Some(_) if row.follows_remake().contains(stat) => "guess: its remake in Old School".into(),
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
        server: held.value(stat).map(|value| value_json(value.plain())),
    })
}

fn fights(who: Who, stats: &Stats, rules: FightRules) -> Vec<Fight> {
    let rounded = |number: f64| (number * 1000.0).round() / 1000.0;
    let mut fights = Vec::new();
    for player in who.each_way(stats.whole(Stat::CombatLevel).unwrap_or(1)) {
        let fight = player.fight(stats, rules);
        fights.push(Fight {
            player_level: player.level,
            attack: player.attack_name(),
            hit_chance: rounded(fight.hit_chance),
            seconds_to_kill: rounded(fight.seconds_to_kill),
            chance_to_be_hit: rounded(fight.chance_to_be_hit),
            damage_taken: rounded(fight.damage_taken()),
        });
    }
    fights.sort_by(|a, b| a.seconds_to_kill.total_cmp(&b.seconds_to_kill));
    fights
}

pub(crate) fn fight_in_words(who: Who, player: Player, stats: &Stats, rules: FightRules) -> String {
    let (fight, attack) = (player.fight(stats, rules), player.attack_name());
    let whom = match who {
        Who::Maxed => "A maxed player".into(),
        Who::Sheet(_) => "Your player".into(),
        _ => format!("A level {} player", player.level),
    };
    format!(
        "{whom} with {attack} hits {:.0}% of the time, and kills it in {:.0} s.\nIt hits back {:.0}% of the time, for {:.0} hitpoints in all.",
        100.0 * fight.hit_chance,
        fight.seconds_to_kill,
        100.0 * fight.chance_to_be_hit,
        fight.damage_taken()
    )
}

/// The ways to attack that hit most often.
fn weakest_to(stats: &Stats, rules: FightRules) -> Vec<&'static str> {
    let players = Player::new(70, Style::Melee).each_way();
    let defence =
        |player: &Player| match rules.rolls.and_then(|rolls| rolls.chance_to_hit(player, stats)) {
            Some(chance) => (-1000.0 * chance) as i64,
            None => player.defence_of(stats),
        };
    let least = players.iter().map(defence).min();
    players
        .iter()
        .filter(|player| Some(defence(player)) == least)
        .map(Player::attack_name)
        .collect()
}

fn trait_json(stat: Stat, value: Value) -> Json {
    if stat.unit() == Unit::Flag {
        (value.number() > Some(Default::default())).into()
    } else {
        value_json(value)
    }
}

fn plain(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Card {
    /// `group` has the places of identical NPCs among `rows`.
    pub fn new(report: &Report, group: &[usize], who: Who) -> Self {
        let (rows, id, rules) = (&report.rows, RowId(group[0]), report.rules);
        let (row, MonsterReport { held, in_fight }) = (&rows[id.0], report.monster(id, When::Now));
        let (stats, findings) =
            (row.stats(), report.findings.iter().filter(|finding| finding.row == id));
        Self {
            npcstat_card: FORMAT,
            ids: group.iter().filter_map(|at| rows[*at].monster.row.id).collect(),
            name: row.monster.row.name.clone(),
            combat_level: row.monster.row.combat_level(),
            grade: row.grade().name(),
            grade_for_people: row.grade().for_people(),
            why: why(row),
            values: MAIN
                .into_iter()
                .chain(Stat::LEVELS)
                .filter_map(|stat| line(row, &stats, &held, stat))
                .collect(),
            bonuses: Stat::bonuses()
                .filter_map(|stat| Some((stat.column(), value_json(stats.value(stat)?))))
                .collect(),
            traits: StatSet::TRAITS
                .iter()
                .filter_map(|stat| Some((stat.column(), trait_json(stat, stats.value(stat)?))))
                .collect(),
            guessed: row.guessed().iter().map(Stat::column).collect(),
            weakest_to: weakest_to(&in_fight, rules),
            attacks: attacks(&stats),
            fights: fights(who, &in_fight, rules),
            fight_in_words: fight_in_words(
                who,
                who.against(row.monster.row.combat_level().unwrap_or(1)),
                &in_fight,
                rules,
            ),
            findings: findings.map(describe).collect(),
            notes: [report.server_notes(id), row.notes()].concat(),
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
        writeln!(text, "\n{}: {}\n", self.grade_for_people, self.why)?;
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
        let attacks = self.attacks.iter().map(|attack| match &attack.max_hit {
            Some(hit) => format!("{} (up to {hit})", attack.style),
            None => attack.style.into(),
        });
        if self.attacks.len() > 1 {
            writeln!(text, "attacks with    {}", listed(attacks))?;
        }
        let traits = self.traits.iter().map(|(name, value)| match value.as_bool() {
            Some(true) => name.replace("_", " to "),
            Some(false) => format!("not {}", name.replace("_", " to ")),
            None => format!("{} {value}", name.replace('_', " ")),
        });
        if !self.traits.is_empty() {
            writeln!(text, "traits          {}", traits.collect::<Vec<_>>().join(", "))?;
        }
        writeln!(text, "weakest to      {}", listed(&self.weakest_to))?;
        writeln!(text, "{}", self.fight_in_words)?;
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
                card.grade_for_people.into(),
                card.id_list().into(),
            ]
        })
    }
}
