//! One monster before and after the plan.

use rayon::prelude::*;

use super::planned::Report;
use crate::decide::{RowId, When};
use npcstat_core::formulas::{Fight, Who};
use npcstat_core::messages::listed;
use npcstat_core::stats::{StatSet, Stats};

/// A monster's values at one time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MonsterReport {
    /// What the server's files and code give it.
    pub held: Stats,
    /// The same, with what the server takes for each value that those lack.
    pub in_fight: Stats,
}

/// A monster's fight, beside what is usual for its combat level.
pub struct Balance {
    pub row: RowId,
    pub fight: Fight,
    pub usual_kill_time: f64,
}

impl Balance {
    /// The ratio of the kill times.
    pub fn difficulty(&self) -> f64 {
        self.fight.seconds_to_kill / self.usual_kill_time
    }
}

impl Report {
    /// Without a server, a monster holds nothing now, and its estimate afterwards.
    pub fn monster(&self, row: RowId, when: When) -> MonsterReport {
        if let Some(plan) = self.plan() {
            let held = plan.values().of_row(row, when);
            return MonsterReport {
                in_fight: plan.survey.in_fight(row, &plan.wanted[row.0], held.clone(), self.rules),
                held,
            };
        }
        let mut in_fight = self.rows[row.0].stats();
        let held = if when == When::Now { Stats::default() } else { in_fight.clone() };
        self.rules.rolls.inspect(|rolls| rolls.rate(&mut in_fight));
        MonsterReport { held, in_fight }
    }

    /// The values for which we have only a guess, or one witness.
    pub fn uncertain(&self, row: RowId) -> StatSet {
        match self.wanted(row) {
            Some(wanted) => {
                StatSet::ALL.iter().filter(|stat| wanted.kind(*stat).is_uncertain()).collect()
            }
            None => self.rows[row.0].guessed(),
        }
    }

    /// Whether the plan adds a record for a monster.
    pub fn gets_record(&self, row: RowId) -> bool {
        self.plan().is_some_and(|plan| {
            plan.decided.additions_of(row).any(|own| own.part == 0 && own.is_new())
        })
    }

    /// The other NPCs that a correction of these would change too.
    pub fn sharers(&self, rows: &[RowId]) -> Vec<RowId> {
        let (Some(plan), mut others) = (self.plan(), Vec::new()) else { return Vec::new() };
        let records = |row: RowId| plan.values().records(row, When::After);
        for record in rows.iter().flat_map(|row| records(*row)) {
            let stays =
                |other: &&RowId| !rows.contains(other) && records(**other).any(|own| own == record);
            others.extend(plan.survey.rows(record).iter().filter(stays));
        }
        others.sort();
        others.dedup();
        others
    }

    /// What the server's code and its loader do with a monster's values.
    pub fn server_notes(&self, row: RowId) -> Vec<String> {
        let (Some(plan), mut notes) = (self.plan(), Vec::new()) else { return Vec::new() };
        let (survey, tree, own) = (&plan.survey, plan.tree(), self.row(row));
        for alike in survey.settings(row).chunk_by(|a, b| a.place == b.place) {
            let stats = listed(alike.iter().map(|setting| setting.stat));
            notes.push(format!("the code sets its {stats}, in {}", alike[0].place.short()));
        }
        notes.extend(survey.unsure_note(row));
        if let Some(script) = survey.script(row).filter(|script| script.follows_file)
            && let Some(hit) = script.hit.value
        {
            notes.push(format!(
                "some of its attacks ignore the file, and hit up to {hit}, in {}",
                script.hit.place.short()
            ));
        }
        for (used, other) in
            tree.duplicates.iter().filter(|(used, _)| survey.records(row).contains(used))
        {
            let is_about_it = own.id.is_some_and(|id| tree[*other].written_ids.contains(&id))
                || own.name.as_ref().is_some_and(|name| tree[*other].written_names.contains(name));
            let [other, used] = [other, used].map(|record| tree[*record].identity.place.short());
            let note = format!(
                "it has a second record, in {other}. The one in {used} counts, so delete one of them"
            );
            if is_about_it && !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    /// The monsters as they fight now. What is in play and most out of line comes first.
    pub fn balance(&self, who: Who) -> Vec<Balance> {
        let of_row = |row: RowId| {
            let level = self.row(row).combat_level().filter(|level| *level > 0)?;
            // An NPC that has no record and is not spawned is none of this server's monsters.
            if !self.plan()?.has_record(row, When::Now) && self.is_in_play(row) != Some(true) {
                return None;
            }
            let player = who.against(level);
            let fight = player.fight(&self.monster(row, When::Now).in_fight, self.rules);
            Some(Balance { row, fight, usual_kill_time: player.usual_kill_time(level) })
        };
        let rows: Vec<RowId> = self.chosen().collect();
        let mut all: Vec<Balance> = rows.into_par_iter().filter_map(of_row).collect();
        // The bits of positive numbers sort as the numbers do.
        let oddness = |one: &Balance| std::cmp::Reverse(one.difficulty().ln().abs().to_bits());
        all.sort_by_cached_key(|one| (self.is_in_play(one.row) == Some(false), oddness(one)));
        all
    }
}
