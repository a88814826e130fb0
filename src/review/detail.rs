//! One monster on the page: what the server has, what will be written and why, and the fight.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::view::{FIELDS, View, key_of, rounded, shown};
use crate::output::card::server_notes;
use crate::output::findings;
use npcstat_core::formulas;
use npcstat_core::stats::{Kind, Place, Stat, Stats, Style, Value};
use npcstat_engine::findings::Finding;
use npcstat_engine::plan::{Reason, RowId, with_derived};
use npcstat_servers::code::Setting;
use npcstat_sources::reconcile::{Change, Monster};
use npcstat_tables::value_json;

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
                Change::Times(factor @ 2.0..) => format!("x{factor}"),
                Change::Times(factor) => format!("{:+}%", rounded(100.0 * (factor - 1.0))),
                Change::To(value) => value.plain().to_string(),
            });
        } else if (claim.spoken_of() - claim.tuned()).contains(stat) {
            return Some("accepted".into());
        }
    }
    None
}

impl View<'_> {
    /// Why the plan does not write this stat of a monster, as it was decided. `None` if it does.
    pub(super) fn reason(&self, row: RowId, stat: Stat) -> Option<Reason> {
        let plan = &self.planned?.plan;
        let (tree, additions, reached) =
            (plan.tree(), self.additions(row), with_derived(stat.into()));
        let is_split = additions.iter().any(|addition| addition.split_from.is_some());
        let old = plan
            .survey
            .records(row)
            .iter()
            .map(|record| (tree.file_of(*record).part, plan.decision(*record)));
        let mut decisions: Vec<_> = old.filter(|(part, _)| !is_split || *part != 0).collect();
        decisions.extend(additions.iter().map(|addition| (addition.part, &addition.decision)));
        if decisions.is_empty() {
            return plan.why_no_record(row).or(Some(Reason::RecordNeedsConsent));
        }
        // The stat's own fields speak for it, and else those that follow from it, such as ratings.
        for stats in [if stat.is_hit() { reached } else { stat.into() }, reached] {
            let mut reasons = Vec::new();
            for (part, decision) in &decisions {
                let fields = tree.server().parts[*part].fields_with_ids();
                for (id, _) in
                    fields.filter(|(_, field)| field.is_written() && stats.contains(field.stat))
                {
                    reasons.push(decision.reason(id));
                }
            }
            reasons.retain(|reason| *reason != Some(Reason::NotRead));
            if let Some(reason) = reasons.iter().max() {
                return reason.filter(|reason| reason.is_notable() || !reasons.contains(&None));
            }
        }
        Some(Reason::NotRead)
    }

    /// The file, line, key and unit of a value, for each of these NPCs.
    fn places(&self, rows: &[RowId], stat: Stat) -> Vec<Json> {
        let (Some(planned), Some(workspace)) = (self.planned, self.workspace) else {
            return Vec::new();
        };
        let (survey, tree, mut places) = (&planned.plan.survey, planned.plan.tree(), Vec::new());
        // A page may be passed on, so it has no folder above the server's.
        let file_of = |place: &Place| {
            let file = Path::new(place.file_name());
            file.strip_prefix(&workspace.site.root).unwrap_or(file).to_owned()
        };
        if let Some(Setting { place, .. }) = survey.setting(rows[0], stat) {
            return vec![
                json!({ "file": file_of(place), "line": place.line_number(), "key": null, "scale": 1 }),
            ];
        }
        for row in rows.iter().take(SHARERS_SHOWN) {
            let held = survey.held(*row);
            let Some(claim) = held.iter().find(|claim| claim.stat == stat && claim.is_used) else {
                continue;
            };
            let (place, field) =
                (tree.place(claim.holder, claim.field), tree.field(claim.holder, claim.field));
            let place = json!({ "file": file_of(&place), "line": place.line_number(), "key": field.path.to_string(), "scale": field.scale });
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    /// One sentence on why a value will be what it will be.
    fn why(&self, id: RowId, stat: Stat, [before, after, ours]: [&Stats; 3]) -> Option<String> {
        let row = &self.rows[id.0];
        let origin = match self.planned {
            Some(planned) if planned.plan.survey.setting(id, stat).is_some() => {
                return Some("The server's code sets it.".into());
            }
            Some(planned) => ours.has(stat).then(|| planned.plan.wanted[id.0].origin(stat)),
            None => row.origin(stat),
        }?;
        let place = origin.place.as_ref().map(Place::short).unwrap_or_default();
        let source = match origin.kind {
            Kind::Guess => match row.level(stat).filter(|level| level.low < level.high) {
                Some(level) => format!("a guess, likely from {} to {}", level.low, level.high),
                None => "a guess".into(),
            },
            Kind::Unconfirmed => format!("unconfirmed: {place}"),
            Kind::Almanac => format!("the real figure: {place}"),
            Kind::Cache => "from the cache".into(),
            Kind::Fact if self.planned.is_some() && shown(before, stat) == shown(ours, stat) => {
                "the server's own value".into()
            }
            Kind::Correction => format!("yours, from {place}"),
            _ => format!("from {place}"),
        };
        // A server that counts in hitpoints gets the whole part of a value.
        let is_ours = shown(ours, stat) == shown(after, stat)
            || after.whole(stat).is_some_and(|own| Some(own) == ours.whole(stat))
                && after.get(stat) != before.get(stat);
        let text = match (self.reason(id, stat), ours.value(stat).map(Value::plain)) {
            _ if is_ours => source,
            _ if shown(before, stat) != shown(after, stat) => {
                "written for another NPC of its record".into()
            }
            (
                Some(Reason::NeedsConsent | Reason::RecordNeedsConsent | Reason::Custom),
                Some(value),
            ) => format!("ours is {value}, {source}"),
            (Some(reason), Some(value)) => format!(
                "{value} ({source}) is not written, as {}",
                reason.text().split(';').next().unwrap_or_default()
            ),
            _ => source,
        };
        Some(text + ".")
    }

    fn field(
        &self,
        rows: &[RowId],
        stat: Stat,
        before: &Stats,
        after: &Stats,
        ours: &Stats,
    ) -> Json {
        let row = &self.rows[rows[0].0];
        json!({
            "field": stat.column(),
            "before": shown(before, stat),
            "after": shown(after, stat),
            "interval": row.level(stat).filter(|_| row.guessed().contains(stat)).map(|level| [level.low, level.value, level.high]),
            "why": self.why(rows[0], stat, [before, after, ours]),
            "places": self.places(rows, stat),
            "correction": correction(&row.monster, stat),
        })
    }

    /// The other NPCs that a correction of these would change too.
    fn sharers(&self, rows: &[RowId]) -> Vec<String> {
        let Some(planned) = self.planned else { return Vec::new() };
        let survey = &planned.plan.survey;
        let mut others = Vec::new();
        for row in rows.iter().filter(|row| {
            self.additions(**row).iter().all(|addition| addition.split_from.is_none())
        }) {
            others.extend(survey.records(*row).iter().flat_map(|record| survey.rows(*record)));
        }
        others.retain(|other| {
            !rows.contains(other)
                && self.additions(*other).iter().all(|addition| addition.split_from.is_none())
        });
        others.sort();
        others.dedup();
        let mut names: Vec<String> = others
            .iter()
            .take(SHARERS_SHOWN)
            .map(|other| self.rows[other.0].monster.row.to_string())
            .collect();
        if others.len() > SHARERS_SHOWN {
            names.push(format!("{} more", others.len() - SHARERS_SHOWN));
        }
        names
    }

    /// The fight that these values give, with the combat level and the hit that follow from the levels.
    fn fight(&self, row: RowId, monster: &Stats) -> Json {
        let own = &self.rows[row.0].monster;
        // A monster that was designed for a player is shown against that one.
        let asked = own
            .claims
            .iter()
            .find_map(|claim| claim.fight.as_ref())
            .filter(|_| self.who == formulas::Who::Usual);
        let (who, level) =
            (asked.map_or(self.who, |(_, who)| **who), own.row.combat_level().unwrap_or(1));
        let (fight, style) = (
            who.against(level).fight(monster, self.rolls()),
            monster.style().unwrap_or(Style::Melee),
        );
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
        let has_levels = self.rolls().is_none() && monster.has(Stat::Defence);
        json!({
            "player": who.name(level),
            "hitChance": (100.0 * fight.hit_chance).round() as i64,
            "seconds": fight.seconds_to_kill.round() as i64,
            "damage": fight.damage_taken().round() as i64,
            "level": has_levels.then(|| formulas::combat_level(own(Stat::Defence), own(Stat::Hitpoints), offence)),
            "hit": (has_levels && style != Style::Magic).then(|| value_json(Value::Number(hit))),
        })
    }

    /// `rows` are identical NPCs, and there is at least one.
    pub(super) fn detail(&self, rows: &[RowId]) -> Json {
        let (id, row) = (rows[0], &self.rows[rows[0].0]);
        let (before, after) = self.before_and_after(id);
        let ours = self
            .planned
            .map_or_else(|| row.stats(), |planned| planned.plan.wanted[id.0].row.stats.clone());
        let mut stats = FIELDS.to_vec();
        for stat in (before.keys() | after.keys())
            .iter()
            .filter(|stat| self.planned.is_some() && !FIELDS.contains(stat))
        {
            let has_finding = self
                .findings(id)
                .iter()
                .any(|(finding, _)| finding.wrong().is_some_and(|wrong| wrong.stat == stat));
            let is_decided = correction(&row.monster, stat).is_some();
            if has_finding
                || is_decided
                || stat.is_rating()
                || stat == Stat::AttackSpeed
                || before.value(stat) != after.value(stat)
            {
                stats.push(stat);
            }
        }
        let finding = |(finding, is_fixed): &(&Finding, bool)| {
            let consequence =
                self.planned.and_then(|planned| findings::consequence(planned, finding));
            json!({ "field": finding.wrong().map(|wrong| wrong.stat.column()), "text": findings::fault(finding), "consequence": consequence, "kind": self.certainty(finding), "isFixed": is_fixed })
        };
        let kill_time = row.monster.claims.iter().find_map(|claim| claim.fight.as_ref());
        let relative = |one: &npcstat_sources::reconcile::Relative| json!({ "level": one.combat_level, "values": FIELDS.map(|stat| shown(&one.row.stats, stat)), "origin": one.origin.short() });
        json!({
            "keys": rows.iter().map(|row| key_of(&self.rows[row.0].monster.row)).collect::<Vec<_>>(),
            "name": row.monster.row.name,
            "level": row.monster.row.combat_level(),
            "grade": row.grade().name(),
            "review": row.review(),
            "notes": self.planned.into_iter().flat_map(|planned| server_notes(planned, id)).chain(row.notes()).collect::<Vec<_>>(),
            "custom": self.planned.and_then(|planned| planned.custom(id)).map(|why| why.to_string()),
            "killTime": kill_time.map(|(seconds, _)| seconds.to_string()),
            "fields": stats.into_iter().map(|stat| self.field(rows, stat, &before, &after, &ours)).collect::<Vec<_>>(),
            "findings": self.findings(id).iter().map(finding).collect::<Vec<_>>(),
            "sharers": self.sharers(rows),
            "getsRecord": self.additions(id).iter().any(|addition| addition.part == 0),
            "fights": self.in_fight(id).map(|stats| self.fight(id, &stats)),
            "relatives": row.monster.relatives.nearest(&row.monster.row).into_iter().map(relative).collect::<Vec<_>>(),
        })
    }
}
