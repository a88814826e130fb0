//! One monster on the page: what the server has, what will be written and why, and the fight.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::view::{FIELDS, View, key_of, shown};
use crate::formulas::Player;
use crate::output::findings::describe;
use crate::plan::{RowId, Standing, with_derived};
use crate::reconcile::Monster;
use crate::stats::{Kind, Stat, StatSet, Stats, Style};
use crate::workspace::Planned;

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
        }
    }
    None
}

impl View<'_> {
    /// Why a correction of this stat cannot reach the server, if it cannot.
    pub(super) fn obstacle(&self, row: RowId, stat: Stat) -> Option<&'static str> {
        let plan = &self.planned?.plan;
        let (tree, records, reached) =
            (plan.tree(), plan.survey.records(row), with_derived(stat.into()));
        for &record in records {
            let held_back = &plan.decision(record).held_back;
            if let Some((_, obstacle)) = held_back
                .iter()
                .find(|(field, _)| reached.contains(tree.field(record, *field).stat))
                && self.additions(row).is_empty()
            {
                return Some(obstacle.reason());
            }
        }
        let has_field = |record: &_| {
            tree.fields_of(*record)
                .any(|(id, field)| tree.is_used(*record, id) && reached.contains(field.stat))
        };
        let gets_field = |addition: &&crate::plan::Addition| {
            tree.server().parts[addition.part]
                .fields
                .iter()
                .any(|field| field.is_written() && reached.contains(field.stat))
        };
        if records.iter().any(has_field) || self.additions(row).iter().any(gets_field) {
            None
        } else if records.is_empty() && self.additions(row).is_empty() {
            Some("it has no record in the server")
        } else {
            Some("no fight of this server reads such a value")
        }
    }

    /// Why the server will not have the value that we would give it.
    fn why_not(&self, planned: &Planned, row: RowId, stat: Stat) -> &'static str {
        let (plan, wanted) = (&planned.plan, &planned.plan.wanted[row.0]);
        let held = plan.survey.held(row);
        let standing = held
            .iter()
            .find(|claim| claim.stat == stat && claim.is_used)
            .map(|claim| plan.survey.ledger.standing_in_fight(claim.record, claim.field));
        let has_field = plan.tree().server().fields().any(|field| {
            field.is_written() && (field.stat == stat || stat.is_hit() && field.stat.is_hit())
        });
        if wanted.kept.contains(stat) {
            "you said to keep it"
        } else if let Some(obstacle) = self.obstacle(row, stat) {
            obstacle
        } else if !has_field {
            "the server has a rating in its place"
        } else if standing == Some(Standing::Persons) {
            "the server's own value stays until you accept a finding or type one"
        } else if wanted.is_left_out {
            "monsters of its grade are left out"
        } else if matches!(standing, Some(Standing::Ours(_))) {
            "what was written came from a better source, or is rounded to fit"
        } else {
            "the server's default or its cache gives as much"
        }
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
            "whyNot": self.planned.filter(|_| !is_written).map(|planned| self.why_not(planned, id, stat)),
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
        let finding = |(finding, is_fixed): &(&crate::findings::Finding, bool)| json!({ "field": finding.wrong().map(|wrong| wrong.stat.column()), "text": describe(finding), "isFixed": is_fixed });
        let relative = |one: &crate::reconcile::Relative| json!({ "level": one.combat_level, "values": FIELDS.map(|stat| shown(&one.row.stats, stat)), "origin": one.origin.short() });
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
