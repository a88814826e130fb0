//! One monster on the page: what the server has, what will be written and why, and the fight.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::view::{FIELDS, View, key_of, shown};
use crate::output::findings::describe;
use npcstat_core::formulas::Player;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Style};
use npcstat_engine::plan::{Reason, RowId, with_derived};
use npcstat_sources::reconcile::Monster;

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
        } else if claim.spoken_of().contains(stat) {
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
        for row in rows.iter().take(SHARERS_SHOWN) {
            let held = survey.held(*row);
            let Some(claim) = held.iter().find(|claim| claim.stat == stat && claim.is_used) else {
                continue;
            };
            let (place, field) =
                (tree.place(claim.holder, claim.field), tree.field(claim.holder, claim.field));
            // A page may be passed on, so it has no folder above the server's.
            let file = Path::new(place.file_name());
            let file = file.strip_prefix(&workspace.site.root).unwrap_or(file);
            let place = json!({ "file": file, "line": place.line_number(), "key": field.path.to_string(), "scale": field.scale });
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    fn field(
        &self,
        rows: &[RowId],
        stat: Stat,
        before: &Stats,
        after: &Stats,
        ours: &Stats,
    ) -> Json {
        let (id, row) = (rows[0], &self.rows[rows[0].0]);
        let origin = match self.planned {
            Some(planned) => ours.has(stat).then(|| planned.plan.wanted[id.0].origin(stat)),
            None => row.origin(stat),
        };
        // A server that counts in hitpoints gets the whole part of a value.
        let is_rounded = after
            .get(stat)
            .is_some_and(|after| after.is_whole() && Some(after.x1()) == ours.whole(stat))
            && after.get(stat) != before.get(stat);
        let is_written = !ours.has(stat) || is_rounded || shown(ours, stat) == shown(after, stat);
        json!({
            "field": stat.column(),
            "before": shown(before, stat),
            "after": shown(after, stat),
            "ours": shown(ours, stat),
            "interval": row.level(stat).filter(|_| row.guessed().contains(stat)).map(|level| [level.low, level.high]),
            "origin": origin.map(|origin| origin.short()),
            "whyNot": self.reason(id, stat).filter(|_| !is_written).map(Reason::text),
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

    /// A typical player's fight with a monster that has these values, and its cache's bonuses.
    fn fight(&self, row: RowId, held: &Stats) -> Json {
        if !held.has(Stat::Hitpoints) {
            return Json::Null;
        }
        let own = &self.rows[row.0].monster;
        let mut monster = own.row.stats.only(own.origins.of_kind(Kind::Cache) - StatSet::LEVELS);
        monster.overlay(held);
        let player = Player::against(own.row.combat_level().unwrap_or(1), Style::Melee);
        let fight = player.fight(&monster, self.workspace.and_then(|workspace| workspace.rolls()));
        json!({
            "player": player.level,
            "hitChance": (100.0 * fight.hit_chance).round(),
            "seconds": fight.seconds_to_kill.round(),
            "damageAMinute": (60.0 * fight.damage_a_second).round(),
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
        let finding = |(finding, is_fixed): &(&npcstat_engine::findings::Finding, bool)| json!({ "field": finding.wrong().map(|wrong| wrong.stat.column()), "text": describe(finding), "isFixed": is_fixed });
        let relative = |one: &npcstat_sources::reconcile::Relative| json!({ "level": one.combat_level, "values": FIELDS.map(|stat| shown(&one.row.stats, stat)), "origin": one.origin.short() });
        json!({
            "keys": rows.iter().map(|row| key_of(&self.rows[row.0].monster.row)).collect::<Vec<_>>(),
            "name": row.monster.row.name,
            "level": row.monster.row.combat_level(),
            "grade": row.grade().name(),
            "review": row.review(),
            "notes": row.notes(),
            "fields": stats.into_iter().map(|stat| self.field(rows, stat, &before, &after, &ours)).collect::<Vec<_>>(),
            "findings": self.findings(id).iter().map(finding).collect::<Vec<_>>(),
            "sharers": self.sharers(rows),
            "getsRecord": self.additions(id).iter().any(|addition| addition.part == 0),
            "fights": [self.fight(id, &before), self.fight(id, &after)],
            "relatives": row.monster.relatives.nearest(&row.monster.row).into_iter().map(relative).collect::<Vec<_>>(),
        })
    }
}
