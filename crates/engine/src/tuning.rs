//! Changing a monster's values by a share, and solving them for a fight.
//!
//! It starts from what the fight would get without the change, so a second run gives the same values.

use std::sync::Arc;

use npcstat_core::error::{Error, Result};
use npcstat_core::formulas::{FightRules, Player, Rolls, Who, level_behind};
use npcstat_core::stats::{Origin, Stat, StatSet, Stats, Style, Tenths, Unit};
use npcstat_estimate::EstimatedRow;
use npcstat_servers::Mapping;
use npcstat_sources::reconcile::{Adjustment, Monster};

use npcstat_sources::facts::tuning::KillTime;

/// Real monsters seldom have more defence than this, however much health they have.
const USUAL_MOST_DEFENCE: i64 = 350;
const MOST_LEVEL: i64 = 5000;
const MOST_HITPOINTS: i64 = 1_000_000;
/// A kill time is met if it is off by at most this share.
pub const TOLERANCE: f64 = 0.05;

/// What a server's fight can be made of.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub rules: FightRules,
    /// `None` for an estimate, which has room for anything.
    pub server: Option<&'a Mapping>,
    /// The values that must stay: corrected, kept, or set in code.
    pub fixed: StatSet,
    /// The gaps that stay open, of which there is no share to take.
    pub lacking: StatSet,
}

impl Limits<'_> {
    /// The step of a stat's values in the server, and the highest that it can hold.
    fn room(&self, stat: Stat) -> Option<(i64, i64)> {
        let most = 10 * if stat == Stat::Hitpoints { MOST_HITPOINTS } else { MOST_LEVEL };
        let Some(server) =
            self.server.filter(|_| self.rules.rolls.is_none() || stat != Stat::Defence)
        else {
            return Some((10, most));
        };
        let field = server.fields().find(|field| field.stat == stat && field.is_written())?;
        let step = if field.scale == 10 { 1 } else { 10 };
        Some((step, most.min(field.range[1].saturating_mul(step))))
    }

    /// The ratings that stand for a level, in this server.
    fn ratings_of(&self, level: Stat, monster: &Stats) -> Vec<Stat> {
        let all = self.rules.rolls.map(Rolls::ratings).unwrap_or_default().iter().copied();
        all.filter(|rating| {
            level_behind(*rating, monster) == level && !self.fixed.contains(*rating)
        })
        .collect()
    }
}

/// A value times a factor. A value above 0 stays so.
fn times(stat: Stat, value: Tenths, factor: f64) -> Tenths {
    let step = if stat.unit() == Unit::Health { 1.0 } else { 10.0 };
    let steps = (value.x10() as f64 * factor / step).round();
    Tenths::from_x10((step * if value.x10() > 0 { steps.max(1.0) } else { steps }) as i64)
}

fn change(base: &Stats, stat: Stat, change: Adjustment, limits: Limits<'_>) -> Stats {
    let mut new = Stats::default();
    match change {
        Adjustment::To(value) => new.set_value(stat, value),
        Adjustment::Times(factor) => {
            let stats =
                if stat == Stat::MaxHit { base.keys() & StatSet::HITS } else { stat.into() };
            stats
                .iter()
                .for_each(|own| new.set(own, base.get(own).map(|value| times(own, value, factor))));
        }
    }

    let mut after = base.clone();
    after.overlay(&new);
    // A rating may be the owner's own, so it moves as far as a solved one would.
    for rating in limits.ratings_of(stat, base) {
        let solved = |monster| limits.rules.rolls?.rating(rating, monster);
        if let (Some(old), Some(now), Some(held)) = (solved(base), solved(&after), base.get(rating))
        {
            new.set(
                rating,
                if matches!(change, Adjustment::To(_)) {
                    Tenths::from_x1(now)
                } else {
                    times(rating, held, now as f64 / old as f64)
                },
            );
        }
    }
    new
}

/// The number from 1 to `most` for which a rising function is nearest to a target.
fn nearest(most: i64, target: f64, gives: impl Fn(i64) -> f64) -> i64 {
    let (mut low, mut high) = (1, most.max(1));
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        (low, high) = if gives(middle) < target { (middle, high) } else { (low, middle) };
    }
    if (gives(low) - target).abs() <= (gives(high) - target).abs() { low } else { high }
}

/// The health and the defence with which a player needs so many seconds.
fn design(base: &Stats, seconds: f64, player: Player, limits: Limits<'_>) -> Result<Stats, String> {
    let free = |stat: Stat| limits.room(stat).filter(|_| !limits.fixed.contains(stat));
    // Magic meets the magic level, which is part of the monster's own attack.
    let (health, defence) =
        (free(Stat::Hitpoints), free(Stat::Defence).filter(|_| player.style != Style::Magic));
    let with = |hitpoints: Option<i64>, level: Option<i64>| {
        let (mut new, mut monster) = (Stats::default(), base.clone());
        new.set(Stat::Hitpoints, hitpoints.map(Tenths::from_x10));
        new.set_whole(Stat::Defence, level);
        monster.overlay(&new);
        for rating in limits.ratings_of(Stat::Defence, base).into_iter().filter(|_| level.is_some())
        {
            new.set_whole(
                rating,
                limits.rules.rolls.and_then(|rolls| rolls.rating(rating, &monster)),
            );
        }
        monster.overlay(&new);
        (player.fight(&monster, limits.rules).seconds_to_kill, new)
    };
    let [own_health, own_defence] = [Stat::Hitpoints, Stat::Defence]
        .map(|stat| base.whole(stat).unwrap_or(1).clamp(1, MOST_HITPOINTS));
    let in_proportion = |tenths: i64| {
        defence.map(|(_, most)| {
            (own_defence * tenths / own_health / 10)
                .clamp(1, own_defence.max(USUAL_MOST_DEFENCE).min(most / 10).max(1))
        })
    };
    let solve_health = |level_for: &dyn Fn(i64) -> Option<i64>| {
        health.map(|(step, most)| {
            step * nearest(most / step, seconds, |steps| {
                with(Some(step * steps), level_for(step * steps)).0
            })
        })
    };
    let solve_defence = |hitpoints| {
        defence.map(|(_, most)| nearest(most / 10, seconds, |level| with(hitpoints, Some(level)).0))
    };

    // Both grow together, and then health alone makes up the rest. Where health cannot, defence must.
    let level = solve_health(&in_proportion).and_then(in_proportion);
    let hitpoints = solve_health(&|_| level);
    for (got, new) in [with(hitpoints, level), with(hitpoints, solve_defence(hitpoints))] {
        if (got / seconds - 1.0).abs() <= TOLERANCE && new.has(Stat::Defence) == defence.is_some() {
            return Ok(new);
        }
    }
    let shortest = with(health.map(|(step, _)| step), defence.map(|_| 1)).0;
    let longest = with(health.map(|(_, most)| most), defence.map(|(_, most)| most / 10)).0;
    Err(if (shortest..longest).contains(&seconds) {
        format!(
            "no whole values give a kill time within 5% of {seconds} s; try {:.0}",
            with(hitpoints, level).0
        )
    } else {
        format!(
            "a kill time of {seconds} s cannot be had with the values that must stay; try {shortest:.0} to {longest:.0}"
        )
    })
}

/// The values that one cell of the corrections gives.
pub struct Tuned {
    pub stats: Stats,
    pub origin: Origin,
    /// The cell, as the lock spells it.
    pub asked: Arc<str>,
}

fn spell_change(stat: Stat, change: Adjustment) -> Arc<str> {
    match change {
        Adjustment::Times(factor) => format!("{stat} x{factor}").into(),
        Adjustment::To(value) => format!("{stat} {}", value.plain()).into(),
    }
}

fn spell_fight(monster: &Monster, seconds: KillTime, who: &Who) -> Arc<str> {
    format!("kill_time {seconds} {}", who.name(monster.row.combat_level().unwrap_or(1))).into()
}

/// Each cell of a monster's corrections that tunes it, as the lock spells it.
pub fn asked_for(monster: &Monster) -> Vec<Arc<str>> {
    let mut cells = Vec::new();
    for claim in &monster.claims {
        cells.extend(claim.changes.iter().map(|(stat, change)| spell_change(*stat, *change)));
        cells.extend(claim.fight.iter().map(|(seconds, who)| spell_fight(monster, *seconds, who)));
    }
    cells
}

/// The values that a monster's corrections tune. `base` is what the fight would get.
pub fn tuned(monster: &Monster, base: &Stats, mut limits: Limits<'_>) -> Result<Vec<Tuned>> {
    let (mut now, mut all) = (base.clone(), Vec::new());
    for claim in &monster.claims {
        for &(stat, how) in &claim.changes {
            let mut new = change(base, stat, how, limits);
            new.remove(limits.fixed - stat);
            if matches!(how, Adjustment::Times(_)) {
                new.remove(limits.lacking);
            }
            limits.fixed |= new.keys();
            now.overlay(&new);
            all.push(Tuned {
                stats: new,
                origin: claim.origin.clone(),
                asked: spell_change(stat, how),
            });
        }
    }
    for claim in &monster.claims {
        let Some((seconds, who)) = &claim.fight else { continue };
        let has_ratings =
            limits.server.is_some_and(|server| server.fields().any(|field| field.stat.is_rating()));
        let fault = |why: &str| {
            Error::at(
                claim.origin.place.clone().unwrap_or_default(),
                format!("{}: {why}", monster.row),
            )
        };
        if has_ratings && limits.rules.rolls.is_none() {
            return Err(fault(
                "a kill time needs the server's rolls; give --rolls, or the folder with its source",
            ));
        }
        let player = who.against(monster.row.combat_level().unwrap_or(1));
        let target = match *seconds {
            KillTime::Seconds(seconds) => seconds,
            KillTime::Times(factor) => {
                (10.0 * factor * player.fight(&now, limits.rules).seconds_to_kill).round() / 10.0
            }
        };
        let stats = match design(&now, target, player, limits) {
            Ok(stats) => stats,
            // A group's row goes on with its other monsters, and the report counts this one as missed.
            Err(_) if claim.is_for_group => continue,
            Err(why) => return Err(fault(&why)),
        };
        all.push(Tuned {
            stats,
            origin: claim.origin.clone(),
            asked: spell_fight(monster, *seconds, who),
        });
    }
    Ok(all)
}

/// Tunes a row that no server holds. `given` are values that a kill time must leave as they are.
pub fn tune_estimate(row: &mut EstimatedRow, rolls: Option<Rolls>, given: StatSet) -> Result<()> {
    if asked_for(&row.monster).is_empty() {
        return Ok(());
    }
    let mut base = row.stats();
    base.set(Stat::MaxHit, row.max_hit().or(row.formula_max_hit()));
    rolls.inspect(|rolls| rolls.rate(&mut base));
    for Tuned { stats, origin, .. } in tuned(
        &row.monster,
        &base,
        Limits {
            rules: rolls.into(),
            lacking: StatSet::default(),
            server: None,
            fixed: given | (row.corrected() - row.monster.liked),
        },
    )? {
        row.tune(&stats, origin);
    }
    Ok(())
}
