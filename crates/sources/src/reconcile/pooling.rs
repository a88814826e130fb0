//! Ids that are one monster share what is known of each, so that they get one line.

use std::collections::HashMap;
use std::sync::Arc;

use super::Monster;
use npcstat_core::stats::{Kind, Stat, StatSet, Stats, Value};

/// What a monster can tell of its other ids. A correction is about it alone.
fn shareable(monster: &Monster) -> Stats {
    let mut stats =
        monster.row.stats.only(StatSet::ALL - monster.origins.of_kind(Kind::Correction));
    // Its own hit must follow from the bonuses that its row shows.
    if monster.omits_zero_bonuses && !stats.has_bonuses() && stats.keys().meets(StatSet::HITS) {
        stats.set_whole(Stat::MeleeStrength, 0);
    }
    stats
}

/// Whether nothing that both have differs. A cache leaves out a bonus of 0, so an absent one may differ too.
fn agree(a: &Stats, b: &Stats) -> bool {
    let both_have_bonuses = a.has_bonuses() && b.has_bonuses();
    let differs =
        |stat: Stat| match (a.value(stat).map(Value::plain), b.value(stat).map(Value::plain)) {
            (Some(ours), Some(theirs)) => ours != theirs,
            (own, other) => {
                let is_bonus = stat.unit() == npcstat_core::stats::Unit::Bonus;
                both_have_bonuses
                    && is_bonus
                    && own.or(other) != Some(Value::Number(Default::default()))
            }
        };
    !(a.keys() | b.keys()).iter().any(differs)
}

/// `group` has the places of monsters with one name and one combat level.
fn pool(monsters: &mut [Monster], mut group: Vec<usize>) {
    /// Bounds the work for a name with very many lines.
    const MOST_POOLS: usize = 16;
    // The doubts about a hit go with that hit, so a monster that has one leads its pool.
    group.sort_by_key(|at| {
        let keys = monsters[*at].row.stats.keys();
        std::cmp::Reverse((keys.meets(StatSet::HITS), keys.len()))
    });
    let mut pools: Vec<(Stats, Vec<usize>)> = Vec::new();
    for at in group {
        let own = shareable(&monsters[at]);
        match pools.iter_mut().take(MOST_POOLS).find(|(stats, _)| agree(stats, &own)) {
            Some((stats, members)) => {
                stats.fill(&own);
                members.push(at);
            }
            None => pools.push((own, vec![at])),
        }
    }
    for (stats, members) in pools.into_iter().filter(|(_, members)| members.len() > 1) {
        let leader = &monsters[members[0]];
        let is_like_leader = |own: &Monster| own.row.stats == stats && own.doubt == leader.doubt;
        let lacking: Vec<usize> =
            members.into_iter().filter(|at| !is_like_leader(&monsters[*at])).collect();
        if lacking.is_empty() {
            continue;
        }
        let mut whole = leader.clone();
        whole.row.stats = stats;
        let whole = Arc::new(whole);
        lacking.into_iter().for_each(|at| monsters[at].pooled = Some(whole.clone()));
    }
}

pub(super) fn pool_ids(monsters: &mut [Monster]) {
    let mut groups: HashMap<(&str, i64), Vec<usize>> = HashMap::new();
    for (at, monster) in
        monsters.iter().enumerate().filter(|(_, own)| !own.is_custom && !own.obeys_formula)
    {
        if let (Some(name), Some(level @ 1..), Some(_)) =
            (&monster.row.name, monster.row.combat_level(), monster.row.id)
        {
            groups.entry((name, level)).or_default().push(at);
        }
    }
    let groups: Vec<Vec<usize>> = groups.into_values().filter(|group| group.len() > 1).collect();
    groups.into_iter().for_each(|group| pool(monsters, group));
}
