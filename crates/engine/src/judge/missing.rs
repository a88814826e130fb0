//! `missing`: a monster without a record, or with one that it shares and that does not suit it.

use std::collections::{HashMap, HashSet};

use super::case::{Case, Judged};
use super::{Context, Finding, Rule, Subject};
use crate::apply::Borrowed;
use crate::decide::{RowId, Survey, can_split};
use npcstat_core::files::view;
use npcstat_core::formulas;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Stat, StatSet, Stats, Tenths, Value, name_key};
use npcstat_servers::syntax::Path;
use npcstat_servers::{RecordId, Tree};

/// The NPCs that the server has, as far as that is known.
#[derive(Default)]
pub struct Roster {
    /// The NPCs that can be attacked, and have no record.
    pub unrecorded: HashSet<u32>,
    /// How each stands and walks, where the cache says.
    pub looks: HashMap<u32, String>,
    /// `None` where no spawn files are known.
    pub spawned: Option<HashSet<u32>>,
    /// The main list of spawns was read, so an NPC that is not among `spawned` is not in play.
    pub has_all_spawns: bool,
    /// The cache lies in the server's folder, so its ids are the server's.
    pub is_own_cache: bool,
}

impl Roster {
    /// Whether the server spawns an NPC. `None` where its spawns are not known.
    pub fn is_in_play(&self, id: Option<u32>) -> Option<bool> {
        Some(self.spawned.as_ref()?.contains(&id?))
            .filter(|is_spawned| *is_spawned || self.has_all_spawns)
    }
}

/// A monster's values that a fight takes from this record.
fn used_from<'a>(case: &'a Case<'_>, record: RecordId) -> impl Iterator<Item = &'a Judged> {
    case.claims.iter().filter(move |one| {
        one.claim.record == record && one.claim.is_used && !one.claim.stat.is_trait()
    })
}

/// The stats in which a record does not suit a monster.
fn doubted(case: &Case<'_>, record: RecordId) -> StatSet {
    used_from(case, record).filter(|one| one.doubt().is_some()).map(|one| one.claim.stat).collect()
}

/// Whether two rows are one monster, as far as the stats that their record holds go. A value that
/// is right for one of them and wrong for the other cannot be mended while they share it.
fn are_alike(a: &Case<'_>, b: &Case<'_>, record: RecordId, held: StatSet) -> bool {
    let both_known = a.known() & b.known() & (held | StatSet::LEVELS | Stat::Hitpoints);
    let known = |case: &Case<'_>, stat| case.trusted.row.stats.value(stat).map(Value::plain);
    a.combat_level() == b.combat_level()
        && doubted(a, record) == doubted(b, record)
        && both_known.iter().all(|stat| known(a, stat) == known(b, stat))
}

/// For each row, its record if that suits another of its monsters better.
pub(super) fn crowded_out(survey: &Survey, cases: &[Case<'_>]) -> Vec<Option<RecordId>> {
    let tree = survey.tree();
    let used_fields = |record| {
        tree.fields_of(record)
            .filter(move |(id, field)| tree.is_used(record, *id) && !field.stat.is_trait())
    };
    let mut sharers: HashMap<RecordId, Vec<Vec<usize>>> = HashMap::new();
    for (row, case) in cases.iter().enumerate().filter(|(_, case)| case.combat_level().is_some()) {
        let record = survey.first_record(RowId(row));
        let Some(record) = record.filter(|record| can_split(tree, *record)) else {
            continue;
        };
        let held: StatSet = used_fields(record).map(|(_, field)| field.stat).collect();
        let groups = sharers.entry(record).or_default();
        match groups.iter_mut().find(|group| are_alike(&cases[group[0]], case, record, held)) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }

    let mut crowded_out = vec![None; cases.len()];
    for (record, groups) in sharers.into_iter().filter(|(_, groups)| groups.len() > 1) {
        let doubts = |group: &[usize]| doubted(&cases[group[0]], record).len();
        let has_gaps =
            used_from(&cases[groups[0][0]], record).count() < used_fields(record).count();
        let levels = groups.iter().filter_map(|group| cases[group[0]].combat_level());
        let are_near = levels.clone().max().zip(levels.min()).is_none_or(|(most, least)| {
            oddness::levels_apart(most, least) <= limits::SHARE_SEVERAL
        });
        if !has_gaps && are_near && groups.iter().all(|group| doubts(group) == 0) {
            continue;
        }
        // Its values are those of the monster whose combat level they come nearest to.
        let distance = |group: &[usize]| {
            let line = cases[group[0]].line(survey, |one| one.claim.record == record);
            let level = |stat| line.whole(stat).or(line.whole(Stat::Hitpoints)).unwrap_or(0);
            let offence = formulas::offence(
                level(Stat::Attack),
                level(Stat::Strength),
                line.whole(Stat::Ranged).unwrap_or(1),
                line.whole(Stat::Magic).unwrap_or(1),
            );
            cases[group[0]].combat_level().unwrap_or(0).abs_diff(formulas::combat_level(
                level(Stat::Defence),
                level(Stat::Hitpoints),
                offence,
            ))
        };
        let owner = groups.iter().min_by_key(|group| (distance(group), doubts(group)));
        for &row in groups.iter().filter(|group| Some(*group) != owner).flatten() {
            crowded_out[row] = Some(record);
        }
    }
    crowded_out
}

/// Most servers give an NPC without a record one life point, and no hit to speak of.
fn without_record(right: &Stats) -> Stats {
    let mut monster = right.only(Stat::CombatLevel);
    monster.set(Stat::Hitpoints, Tenths::from_x10(1));
    monster.set(Stat::MaxHit, Tenths::from_x10(1));
    monster
}

pub(super) fn find(context: &Context<'_>, row: RowId) -> Option<Finding> {
    let (survey, wanted) = (context.survey, &context.wanted[row.0]);
    let (id, right) = (wanted.row.id?, &wanted.row.stats);
    // Such a server's monsters fight without a record, and one that is added only fills gaps.
    if survey.tree().server().about.overlay {
        return None;
    }
    let has_no_stats = |record: &RecordId| !survey.tree().part_of(*record).is_written();
    let has_only_a_name = !survey.records(row).is_empty()
        && survey.records(row).iter().all(has_no_stats)
        && wanted.row.combat_level() > Some(0);
    let (subject, now) = match (context.examination.crowded_out(row), survey.first_record(row)) {
        (Some(record), _) => {
            let mut now = right.clone();
            now.overlay(&survey.tree().stats_of(&survey.claims(row)));
            (Subject::SharedRecord(record), now)
        }
        (_, None)
            if context.roster.unrecorded.contains(&id) || has_only_a_name || wanted.is_new =>
        {
            (Subject::NoRecord, without_record(right))
        }
        _ => return None,
    };
    // A `keep` prevents a new record, and leaves one that is there.
    let is_kept =
        wanted.kept.contains(Stat::Hitpoints) && survey.original.ledger.added(0, id).is_none();
    if is_kept || survey.setting(row, Stat::Hitpoints).is_some() {
        return None;
    }
    // Nobody meets a monster that is not spawned, unless a script makes one.
    let is_met = context.roster.is_in_play(Some(id)) != Some(false);
    let effect = if is_met || matches!(subject, Subject::SharedRecord(_)) {
        formulas::effect(right, &now, context.rules)
    } else {
        1.0
    };
    // A new record may lack its animations, so adding one is never safe.
    Some(Finding { rule: Rule::Missing, row, subject, is_safe: false, is_custom: false, effect })
}

/// The records that a new one may take its animations from, by the name of their monsters.
pub(super) struct Donors(HashMap<String, Vec<(u32, RecordId)>>);

/// A value's very text, from the nearest of a record's layers that people wrote.
fn text_at(tree: &Tree, record: RecordId, path: &Path) -> Option<String> {
    tree.layers(record).find_map(|layer| {
        let text = view(tree.text_of(layer));
        let span = tree.part_of(layer).syntax.record(&text).ok()?.get(path)?.span.clone();
        Some(text[span].to_owned())
    })
}

impl Donors {
    pub fn of(context: &Context<'_>) -> Self {
        let mut by_name: HashMap<String, Vec<(u32, RecordId)>> = HashMap::new();
        for row in context.survey.all_rows().filter(|_| !context.roster.unrecorded.is_empty()) {
            let own = &context.wanted[row.0].row;
            let record = context.survey.first_record(row);
            if let (Some(name), Some(id), Some(record)) = (own.name_key(), own.id, record) {
                by_name.entry(name).or_default().push((id, record));
            }
        }
        Self(by_name)
    }

    /// Each value of the template's lists on which all donors agree. An animation suits only an NPC
    /// that stands and walks as its donor does. Also returns the donor of what goes by name.
    pub fn lend(&self, context: &Context<'_>, row: RowId) -> (Borrowed, Option<RecordId>) {
        let (tree, own) = (context.survey.tree(), &context.wanted[row.0].row);
        let namesakes = own.name.as_deref().and_then(|name| self.0.get(&name_key(name)));
        let (Some(template), Some(namesakes)) = (&tree.server().parts[0].template, namesakes)
        else {
            return (Vec::new(), None);
        };
        let looks = |id: Option<u32>| context.roster.looks.get(&id?);
        let (mut borrowed, mut by_name) = (Vec::new(), None);
        for (at, path) in template.borrow.iter().chain(template.borrow_by_name.iter()).enumerate() {
            let suits = |id: u32| {
                at >= template.borrow.len()
                    || looks(own.id).is_some() && looks(Some(id)) == looks(own.id)
            };
            let donors = namesakes.iter().filter(|(id, _)| suits(*id));
            let texts: HashSet<String> =
                donors.filter_map(|(_, record)| text_at(tree, *record, path)).collect();
            if texts.len() == 1 {
                borrowed.extend(texts.into_iter().map(|text| (at, text)));
                if at >= template.borrow.len() {
                    let mut records = namesakes.iter().map(|(_, record)| *record);
                    by_name =
                        by_name.or(records.find(|record| text_at(tree, *record, path).is_some()));
                }
            }
        }
        (borrowed, by_name)
    }
}
