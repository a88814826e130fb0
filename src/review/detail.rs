//! One monster on the page: what the server has, what will be written and why, and the fight.

use std::path::Path;

use super::view::{FIELDS, View, rounded, shown};
use crate::output::findings;
use crate::pages::data::{self, Details, FieldData, Fight, FindingData, Relative};
use npcstat_core::formulas::{self, Who};
use npcstat_core::stats::{Kind, Place, Stat, Stats, Style};
use npcstat_engine::report::{Fate, FindingReport, Outcome, Reason, RowId, Rule, ValuePlace};
use npcstat_sources::reconcile::{Adjustment, Monster};

const SHARERS_SHOWN: usize = 6;

/// What the corrections say of a stat, as it would be typed.
fn correction(monster: &Monster, stat: Stat) -> Option<String> {
    for claim in monster.claims.iter().filter(|claim| claim.origin.kind == Kind::Correction) {
        if claim.kept.contains(stat) {
            return Some("keep".into());
        } else if claim.removed.contains(stat) {
            return Some("none".into());
        } else if let Some(value) = claim.stats.value(stat) {
            return Some(value.plain().to_string());
        } else if let Some((_, change)) = claim.changes.iter().find(|(own, _)| *own == stat) {
            return Some(match change {
                Adjustment::Times(factor @ 2.0..) => format!("x{factor}"),
                Adjustment::Times(factor) => format!("{:+}%", rounded(100.0 * (factor - 1.0))),
                Adjustment::To(value) => value.plain().to_string(),
            });
        } else if (claim.spoken_of() - claim.tuned()).contains(stat) {
            return Some("accepted".into());
        }
    }
    None
}

impl View<'_> {
    /// The file, line, key and unit of a value, for each of these NPCs.
    fn places(&self, rows: &[RowId], stat: Stat) -> Vec<data::Place> {
        let mut places = Vec::new();
        for ValuePlace { place, key, scale } in
            rows.iter().take(SHARERS_SHOWN).filter_map(|row| self.report.place(*row, stat))
        {
            let file = Path::new(place.file_name());
            let file = file.strip_prefix(self.root).unwrap_or(file).display().to_string();
            let place = data::Place {
                file,
                line: place.line_number(),
                key: key.map(|key| key.to_string()),
                scale,
            };
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    /// One sentence on why a value will be what it will be.
    fn why(&self, id: RowId, stat: Stat, held: [&Stats; 2]) -> Option<String> {
        let Outcome { offer, fate } = self.report.outcome(id, stat, held);
        if fate == Fate::SetInCode {
            return Some("The server's code sets it.".into());
        }
        let (value, origin) = offer?;
        let place = origin.place.as_ref().map(Place::short).unwrap_or_default();
        let source = match origin.kind {
            Kind::Guess => {
                match self.report.rows[id.0].level(stat).filter(|level| level.low < level.high) {
                    Some(level) => format!("a guess, likely from {} to {}", level.low, level.high),
                    None => "a guess".into(),
                }
            }
            Kind::Unconfirmed => format!("unconfirmed: {place}"),
            Kind::Almanac => format!("the real figure: {place}"),
            Kind::Cache => "from the cache".into(),
            Kind::Fact if shown(held[0], stat) == Some(value.into()) => {
                "the server's own value".into()
            }
            Kind::Correction => format!("yours, from {place}"),
            _ => format!("from {place}"),
        };
        Some(match fate {
            Fate::Shared => "written for another NPC of its record.".into(),
            Fate::Left(Reason::NeedsConsent | Reason::RecordNeedsConsent | Reason::Custom) => {
                format!("ours is {value}, {source}.")
            }
            Fate::Left(reason) => {
                format!(
                    "{value} ({source}) is not written, as {}.",
                    reason.text().split(';').next().unwrap_or_default()
                )
            }
            Fate::Ours | Fate::SetInCode => source + ".",
        })
    }

    fn field(&self, rows: &[RowId], stat: Stat, held: [&Stats; 2]) -> FieldData {
        let row = &self.report.rows[rows[0].0];
        FieldData {
            field: stat.column().into(),
            before: shown(held[0], stat),
            after: shown(held[1], stat),
            interval: row
                .level(stat)
                .filter(|_| row.guessed().contains(stat))
                .map(|level| [level.low, level.value, level.high]),
            why: self.why(rows[0], stat, held),
            places: self.places(rows, stat),
            correction: correction(&row.monster, stat),
        }
    }

    /// The main fields, and any other that is wrong, decided about or changed.
    fn stats_to_show(&self, id: RowId, [before, after]: [&Stats; 2]) -> Vec<Stat> {
        let mut stats = FIELDS.to_vec();
        for stat in (before.keys() | after.keys())
            .iter()
            .filter(|stat| self.report.has_server() && !FIELDS.contains(stat))
        {
            let has_finding = self
                .findings(id)
                .iter()
                .filter_map(FindingReport::wrong)
                .any(|wrong| wrong.stat == stat);
            let is_decided = correction(&self.report.rows[id.0].monster, stat).is_some();
            if has_finding
                || is_decided
                || stat.is_rating()
                || stat == Stat::AttackSpeed
                || before.value(stat) != after.value(stat)
            {
                stats.push(stat);
            }
        }
        stats
    }

    fn sharers(&self, rows: &[RowId]) -> Vec<String> {
        let others = self.report.sharers(rows);
        let mut names: Vec<String> = others
            .iter()
            .take(SHARERS_SHOWN)
            .map(|other| self.report.row(*other).to_string())
            .collect();
        if others.len() > SHARERS_SHOWN {
            names.push(format!("{} more", others.len() - SHARERS_SHOWN));
        }
        names
    }

    /// The fight that these values give, with the combat level and the hit that follow from the levels.
    fn fight(&self, row: RowId, monster: &Stats) -> Fight {
        let (own, rules) = (&self.report.rows[row.0].monster, self.report.rules);
        // A monster that was designed for a player is shown against that one.
        let asked = own
            .claims
            .iter()
            .find_map(|claim| claim.fight.as_ref())
            .filter(|_| self.who == Who::Usual);
        let (who, level) =
            (asked.map_or(self.who, |(_, who)| **who), own.row.combat_level().unwrap_or(1));
        let fight = who.against(level).fight(monster, rules);
        // A server may give a dragon that bites a ranged style, only so that it can breathe from afar.
        let style =
            if own.style_is_reach { formulas::strongest_style(monster) } else { monster.style() };
        let style = style.unwrap_or(Style::Melee);
        let own = |stat| monster.whole(stat).unwrap_or(1);
        let offence = formulas::offence(
            own(Stat::Attack),
            own(Stat::Strength),
            own(Stat::Ranged),
            own(Stat::Magic),
        );
        let hit = formulas::exact_max_hit(
            own(style.power()),
            monster.get(style.strength_bonus()).unwrap_or_default(),
        );
        // A server with ratings has no levels, and a spell's hit does not follow from one.
        let has_levels = rules.rolls.is_none() && monster.has(Stat::Defence);
        Fight {
            player: who.name(level),
            hit_chance: (100.0 * fight.hit_chance).round() as i64,
            seconds: fight.seconds_to_kill.round() as i64,
            damage: fight.damage_taken().round() as i64,
            level: has_levels
                .then(|| formulas::combat_level(own(Stat::Defence), own(Stat::Hitpoints), offence)),
            hit: (has_levels && style != Style::Magic).then(|| hit.to_f64()),
        }
    }

    /// `rows` are identical NPCs, and there is at least one.
    pub(super) fn detail(&self, rows: &[RowId]) -> Details {
        let (id, report, values) = (rows[0], self.report, self.before_and_after(rows[0]));
        let (row, held) = (&report.rows[id.0], values.each_ref().map(|own| &own.held));
        let finding = |finding: &FindingReport| FindingData {
            field: finding.wrong().map(|wrong| wrong.stat.column().into()),
            text: findings::fault(finding),
            consequence: report.consequence(finding).map(findings::consequence),
            kind: data::Kind(finding.fix),
            is_fixed: finding.is_fixed(),
            obstacle: finding
                .left
                .filter(|reason| reason.is_obstacle())
                .map(|reason| reason.text().into()),
        };
        // A value that is wrong in any unit has one expected value, which is not the converted one.
        let is_outranked = |own: &FindingReport| {
            let stat = |finding: &FindingReport| finding.wrong().map(|wrong| wrong.stat);
            own.rule == Rule::Unit
                && self
                    .findings(id)
                    .iter()
                    .any(|other| other.rule != Rule::Unit && stat(other) == stat(own))
        };
        let relative = |one: &npcstat_sources::reconcile::Relative| Relative {
            level: one.combat_level,
            values: FIELDS.map(|stat| shown(&one.row.stats, stat)).into(),
            origin: one.origin.short(),
        };
        let kill_time = row.monster.claims.iter().find_map(|claim| claim.fight.as_ref());
        Details {
            keys: self.keys(rows),
            name: row.monster.row.name.clone(),
            level: row.monster.row.combat_level(),
            grade: row.grade().name().into(),
            review: row.review(),
            notes: [report.server_notes(id), row.notes()].concat(),
            custom: report.custom(id).map(|why| why.to_string()),
            kill_time: kill_time.map(|(seconds, _)| seconds.to_string()),
            fields: self
                .stats_to_show(id, held)
                .into_iter()
                .map(|stat| self.field(rows, stat, held))
                .collect(),
            findings: self
                .findings(id)
                .iter()
                .filter(|own| !is_outranked(own))
                .map(finding)
                .collect(),
            sharers: self.sharers(rows),
            gets_record: report.gets_record(id),
            fights: values.each_ref().map(|own| self.fight(id, &own.in_fight)),
            relatives: row
                .monster
                .relatives
                .nearest(&row.monster.row)
                .into_iter()
                .map(relative)
                .collect(),
        }
    }
}
