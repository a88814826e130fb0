//! How far a row can be trusted, and for a doubtful one, why.

use super::Estimate;
use super::EstimatedRow;
use super::evidence::MAX_LEVEL;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Grade, Kind, Stat, Style, Tenths};
use npcstat_sources::reconcile::Doubt;
use npcstat_sources::reconcile::Monster;
use std::sync::Arc;

/// The intervals of a good row's guessed main levels are together at most this share of those levels,
/// plus a few levels each.
const GOOD_WIDTH: (f64, f64) = (0.3, 6.0);

/// Why a row is doubtful.
#[derive(Debug, Clone)]
pub struct Review {
    pub reason: String,
    /// What would settle it.
    cure: String,
    /// How many times off the worst number is. The most doubtful rows have the highest.
    pub factor: f64,
}

impl Review {
    pub fn text(&self) -> String {
        format!("{}; {}", self.reason, self.cure)
    }
}

/// A whole hit may have been rounded down, so it is compared with a whole one.
fn hits_apart(given: Tenths, by_levels: Tenths) -> f64 {
    let by_levels = if given.is_whole() { by_levels.x1() as f64 } else { by_levels.to_f64() };
    oddness::apart(Stat::MaxHit, given.to_f64(), by_levels)
}

fn reviews(row: &EstimatedRow, style: Style) -> Vec<Review> {
    let (monster, estimate) = (&row.monster, &row.estimate);
    let mut reviews = Vec::new();
    let mut add =
        |factor: f64, reason: String, cure: String| reviews.push(Review { reason, cure, factor });
    let shown = monster.row.combat_level().filter(|level| *level > 0 && !monster.is_familiar);
    for fact in monster
        .set_aside
        .iter()
        .filter(|fact| row.origin(fact.stat).is_none_or(|origin| origin.place.is_none()))
    {
        let used =
            if fact.stat.is_hit() { row.formula_max_hit() } else { row.stats().get(fact.stat) };
        let (stat, value) = (fact.stat, fact.value);
        add(
            used.map_or(limits::UNLIKE_ANY, |used| {
                oddness::apart(stat, used.to_f64(), value.to_f64())
            }),
            format!("{stat} {value} cannot be right at this combat level"),
            format!("give the true {stat}, or none, as a correction"),
        );
    }
    // A spell hits alike at any level.
    if let Some((given, own)) = row
        .max_hit()
        .zip(row.formula_max_hit())
        .filter(|_| style != Style::Magic && !row.has_hint_for_hit())
    {
        let off = hits_apart(given, own);
        let cause = if monster.doubt == Doubt::Copied {
            ", which is probably copied from a namesake"
        } else {
            ""
        };
        if off > limits::HIT_CONFLICT {
            add(
                off,
                format!("its levels hit {own}, and its max hit is {given}{cause}"),
                format!("correct the hit, or its {}", style.power()),
            );
        }
    }
    let Some(shown) = shown else { return reviews };
    let (given, hitpoints) = (estimate.combat_level(), estimate.value(Stat::Hitpoints));
    let off = oddness::levels_apart(given, shown);
    if row.level(Stat::Hitpoints).is_some()
        && off > if given > shown { limits::LEVEL_CONFLICT } else { limits::UNLIKE_ANY }
    {
        let hit = row.max_hit().map(|hit| format!(" and a hit of {hit}")).unwrap_or_default();
        add(
            off,
            format!(
                "with {hitpoints} hitpoints{hit}, its levels give combat level {given}, not {shown}"
            ),
            String::from("correct the one that is wrong, or give its levels"),
        );
    }
    for stat in ((row.guessed() - estimate.from_remake) & style.main_levels()).iter() {
        let level = estimate.value(stat);
        let off = oddness::levels_apart(level, shown);
        // Real bosses often have a defence far below their combat level.
        let is_low_for_boss = stat == Stat::Defence && shown >= limits::BOSS_LEVEL && level < shown;
        if off > if is_low_for_boss { 2.0 * limits::UNLIKE_ANY } else { limits::UNLIKE_ANY } {
            add(
                off,
                format!("{stat} {level} is unlike any real monster's at combat level {shown}"),
                format!("check its facts, or give its {stat}"),
            );
        }
    }
    if shown > MAX_LEVEL / 2 && !monster.obeys_formula {
        add(
            limits::LEVEL_CONFLICT,
            format!("no published monster is near combat level {shown}"),
            "give its levels".into(),
        );
    }
    reviews
}

fn judge(row: &EstimatedRow) -> (Grade, Option<Review>) {
    let style = row.estimate.style.unwrap_or(Style::Melee);
    let main = style.main_levels();
    let Some(levels) = main.iter().map(|stat| row.level(*stat)).collect::<Option<Vec<_>>>() else {
        let (reason, cure) = (
            "there is too little to go on".into(),
            "give its combat level, hitpoints and max hit".into(),
        );
        return (Grade::Doubtful, Some(Review { reason, cure, factor: 1.0 }));
    };
    if !row.guessed().meets(main) {
        // Levels that somebody typed are not exact if they are far from giving the combat level.
        let shown = row
            .monster
            .row
            .combat_level()
            .filter(|level| (2..limits::BOSS_LEVEL * 2).contains(level));
        let is_off = shown.is_some_and(|shown| {
            oddness::levels_apart(row.estimate.combat_level(), shown) > limits::LEVEL_CONFLICT
        });
        let is_typed = row.of_kind(Kind::Fact).meets(main) && !row.monster.is_custom;
        return (if is_off && is_typed { Grade::Rough } else { Grade::Exact }, None);
    }
    if let Some(review) =
        reviews(row, style).into_iter().max_by(|a, b| a.factor.total_cmp(&b.factor))
    {
        return (Grade::Doubtful, Some(review));
    }
    let levels: Vec<_> = main
        .iter()
        .zip(levels)
        .filter(|(stat, _)| row.guessed().contains(**stat))
        .map(|(_, level)| level)
        .collect();
    let width: f64 = levels.iter().map(|level| (level.high - level.low) as f64).sum();
    let allowed: f64 =
        levels.iter().map(|level| GOOD_WIDTH.0 * level.value as f64 + GOOD_WIDTH.1).sum();
    let misses_hit = row.max_hit().zip(row.formula_max_hit()).is_some_and(|(given, own)| {
        // A hit with tenths is exact, so no other will do.
        let is_off =
            if given.is_whole() { hits_apart(given, own) > limits::HIT_NEAR } else { given != own };
        style != Style::Magic && is_off
    });
    // Narrow intervals mean little where the evidence is at odds with itself.
    let is_shaky = misses_hit
        || row.estimate.doubts_facts && row.estimate.hand_set_chance > Some(0.5)
        || row.monster.namesake_differs.is_some()
        || row.has_hint_for_hit()
        || !row.estimate.from_remake.is_empty()
        || row.monster.is_familiar;
    (if width <= allowed && !is_shaky { Grade::Good } else { Grade::Rough }, None)
}

impl EstimatedRow {
    pub(super) fn new(monster: Monster, estimate: Arc<Estimate>) -> Self {
        let ungraded = Self { monster, estimate, grade: Grade::Doubtful };
        Self { grade: judge(&ungraded).0, ..ungraded }
    }

    fn has_hint_for_hit(&self) -> bool {
        let follows_remake = self
            .estimate
            .style
            .is_some_and(|style| self.estimate.from_remake.contains(style.power()));
        self.monster.kind(Stat::MaxHit) == Some(Kind::Unconfirmed)
            || self.monster.style_is_reach
            || follows_remake
    }

    /// For a doubtful row, the one reason, and what would settle it.
    pub fn review(&self) -> Option<String> {
        self.doubt().map(|review| review.text())
    }

    #[doc(hidden)]
    pub fn doubt(&self) -> Option<Review> {
        (self.grade == Grade::Doubtful).then(|| judge(self).1).flatten()
    }
}
