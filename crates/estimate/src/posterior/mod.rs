//! The posterior estimator: the formulas' solutions, weighed by how monsters are really designed.

mod belief;
mod choice;
pub(super) mod experience;
mod giant;

use super::evidence::Evidence;
use super::model::Distribution;
use super::model::Model;
use super::model::features::View;
use super::{ESTIMATED, Estimate, Level, believable, notes, slot, style};
use belief::Belief;
use npcstat_core::stats::{Stat, StatSet, Style};
use npcstat_sources::facts::inferred_style_note;

/// A less likely style does not widen the intervals.
const UNLIKELY_STYLE: f32 = 0.08;
/// A level outside the main style is taken to be 1 when it is less likely than this to be more.
const MAY_BE_USED: f32 = 0.08;
/// What it costs, in levels, to print about 1 for a level that is likelier to be used than not.
const RISK_OF_WRONG_ONE: f32 = 25.0;
/// What it costs to print 1 for a style that the monster attacks with, from this combat level.
const RISK_OF_UNUSED_STYLE: f32 = 1000.0;
const WEAKEST: f32 = 5.0;
/// A hit that is less likely than this to follow from the level is doubted.
const DOUBTED_HIT: f32 = 0.25;

/// An 80% interval. Weights are surer of new monsters than they should be, so a wide one takes in
/// more than that. A narrow one overshoots by itself, as each level in it holds so much.
fn interval(level: &Distribution, value: usize, style: Style) -> (usize, usize) {
    // There are fewer rangers to learn from, and their hits more often break the formula.
    let more = if style == Style::Ranged { 0.04 } else { 0.0 };
    let [wide, narrow] = level.intervals(value, [0.88 + more, 0.82 + 2.0 * more]);
    if (1..=40).contains(&(wide.1 - wide.0)) && narrow.1 - narrow.0 < 10 { narrow } else { wide }
}

/// A level outside the main style is mostly 1. Where it may well be more, its interval also holds
/// most of what it would then be.
fn side_interval(level: &Distribution, value: usize) -> (usize, usize) {
    let (low, high) = interval(level, value, Style::Melee);
    let unused = level.at(1) / level.total();
    match unused < 1.0 - MAY_BE_USED {
        true => (low, high.max(level.quantile(unused + 0.9 * (1.0 - unused)))),
        false => (low, high),
    }
}

/// Each style worth considering with its chance, the likeliest first.
fn styles(model: &Model, evidence: &Evidence, notes: &mut Vec<String>) -> Vec<(Style, f32)> {
    if let Some(style) = evidence.stats.style() {
        return vec![(style, 1.0)];
    }
    let (by_rule, reason) = style::infer(evidence);
    let mut styles: Vec<_> = Style::ALL.into_iter().zip(model.style_chances(evidence)).collect();
    styles.sort_by(|a, b| b.1.total_cmp(&a.1));
    if evidence.uses(by_rule) || style::by_equipment(evidence).is_some() || evidence.obeys_formula {
        styles = vec![(by_rule, 1.0)];
    }
    styles.retain(|(_, chance)| *chance > UNLIKELY_STYLE);
    let likeliest = styles[0].0;
    let reason = match likeliest {
        _ if evidence.name_suggests == Some(likeliest) => "its name points to it",
        _ if likeliest == by_rule => reason,
        _ => "most monsters like it use that",
    };
    notes.push(inferred_style_note(likeliest, reason));
    styles
}

pub(super) fn estimate(model: &Model, evidence: &Evidence) -> Estimate {
    let mut style_notes = Vec::new();
    let styles = styles(model, evidence, &mut style_notes);
    let Some(view) = View::new(evidence, styles[0].0) else {
        let mut estimate = Estimate::of_known(evidence, evidence.stats.style());
        estimate
            .notes
            .push("too little is known: give a combat level, hitpoints or a max hit".into());
        return estimate;
    };
    let mut estimate = Estimate::of_known(evidence, Some(view.style));
    estimate.notes.splice(..0, style_notes);
    if let Some(factor) = giant::factor(&view) {
        let small = self::estimate(model, &giant::shrink(evidence, view.style, factor));
        giant::enlarge(evidence, &small, factor, &mut estimate);
    } else if ESTIMATED.iter().any(|stat| evidence.level(*stat).is_none()) {
        fill_in(model, &view, &styles, &mut estimate);
    }
    believable::follow_remake(evidence, &mut estimate);
    if !evidence.obeys_formula {
        believable::keep_below_combat_level(evidence, &mut estimate);
    }
    if evidence.hitpoints().is_none() {
        estimate.notes.push("hitpoints estimated".into());
    }
    settle_hand_set(evidence, &mut estimate);
    estimate
}

/// `view` is of the first of `styles`.
fn fill_in(model: &Model, view: &View<'_>, styles: &[(Style, f32)], estimate: &mut Estimate) {
    let belief = Belief::of(model, view);
    let values = choose(view, &belief, estimate);
    let mut any_style = belief;
    for &(style, chance) in &styles[1..] {
        if let Some(view) = View::new(view.evidence, style) {
            any_style.add(&Belief::under_likeliest(model, &view).0, chance / styles[0].1);
        }
    }
    for ((stat, value), level) in ESTIMATED.into_iter().zip(values).zip(&any_style.levels) {
        if estimate.level(stat).is_none() {
            let is_side = stat.is_level() && !view.style.main_levels().contains(&stat);
            let (low, high) = if is_side {
                side_interval(level, value)
            } else {
                interval(level, value, Style::of_level(stat).unwrap_or(Style::Melee))
            };
            estimate.fill(stat, Level::new(value as i64, low as i64, high as i64));
        }
    }
}

/// The levels to print. They give the combat level and the hits, unless the level is hand-set.
fn choose(view: &View<'_>, belief: &Belief, estimate: &mut Estimate) -> [usize; 6] {
    let evidence = view.evidence;
    let combat_level = evidence.combat_level().filter(|_| belief.hand_set < 0.5);
    let mut bound: choice::Risks = belief.levels.each_ref().map(Distribution::risks);
    // An unused level that is too high does no harm in a game, and a used one of 1 does.
    for stat in (StatSet::LEVELS - view.style.main_levels())
        .iter()
        .filter(|stat| belief.level(*stat).at(1) < 0.5)
    {
        bound[slot(stat).unwrap_or(0)]
            .iter_mut()
            .take(8)
            .for_each(|risk| *risk += RISK_OF_WRONG_ONE);
    }
    // No monster has level 1 in a style that it attacks with, unless it is among the very weakest.
    let attacks_with = |stat: &Stat| {
        Style::of_level(*stat).is_some_and(|style| style == view.style || evidence.uses(style))
    };
    for stat in Stat::LEVELS.into_iter().filter(|_| view.scale >= WEAKEST).filter(attacks_with) {
        if let (None, Some(risk)) =
            (evidence.level(stat), bound[slot(stat).unwrap_or(0)].get_mut(1))
        {
            *risk += RISK_OF_UNUSED_STYLE;
        }
    }
    let mut doubts = Vec::new();
    for style in Style::ALL.into_iter().filter(|style| !evidence.stats.has(style.power())) {
        let Some(hit) = evidence.hit(style, view.style).filter(|hit| hit.is_solved) else {
            continue;
        };
        let level = belief.level(style.power());
        let chance: f32 = hit.levels.clone().map(|at| level.at(at as usize)).sum();
        let is_binding = combat_level.is_some() && style != Style::Magic && !evidence.hit_is_hint;
        let is_fixing = evidence.fixing_hit(style, view.style).is_some();
        if is_fixing || chance >= DOUBTED_HIT || is_binding {
            let risks = &mut bound[slot(style.power()).unwrap_or(0)];
            risks.resize(risks.len().max(*hit.levels.end() as usize + 1), f32::INFINITY);
            for (level, risk) in risks.iter_mut().enumerate() {
                *risk = if hit.follows_from(level as i64) { risk.min(1e4) } else { f32::INFINITY };
            }
        }
        if chance < DOUBTED_HIT {
            doubts.push(match style {
                Style::Magic => {
                    "the magic hit is probably a spell's, which says little of the level".into()
                }
                _ => format!("the {style} hit is unusual for this monster, and may be wrong"),
            });
        }
    }
    estimate.notes.extend(doubts);
    estimate.doubts_facts = belief.wrong_facts > 0.5 * belief.hand_set;
    estimate.hand_set_chance = evidence.combat_level().map(|_| f64::from(belief.hand_set));
    let Some(combat_level) = combat_level else { return choice::each_alone(&bound) };
    choice::giving(combat_level, &bound).unwrap_or_else(|| {
        estimate.hand_set_chance = Some(0.5);
        estimate.notes.push(
            "no levels give this combat level with these facts: it is hand-set, or a fact is wrong"
                .into(),
        );
        choice::each_alone(&bound)
    })
}

/// Where every level is known, the formula decides.
fn settle_hand_set(evidence: &Evidence, estimate: &mut Estimate) {
    let Some(shown) = evidence.combat_level() else { return };
    let holds = estimate.combat_level() == shown;
    let chance = estimate.hand_set_chance.get_or_insert(0.0);
    if notes::known_combat_level(evidence).is_some() {
        *chance = f64::from(!holds);
    } else if !holds {
        let note = match estimate.doubts_facts {
            true => {
                "its hitpoints or its hit do not fit its combat level, so the other levels do not follow from them"
            }
            false => "the combat level is probably hand-set",
        };
        estimate
            .notes
            .extend((*chance > 0.5 && estimate.from_remake.is_empty()).then(|| note.into()));
        *chance = chance.max(0.5);
    }
}
