//! The posterior estimator: the formulas' solutions, weighed by how monsters are really designed.

mod belief;
mod choice;
pub(super) mod experience;

use super::evidence::Evidence;
use super::model::Distribution;
use super::model::Model;
use super::model::features::View;
use super::{ESTIMATED, Estimate, Level, notes, slot, style};
use crate::facts::inferred_style_note;
use crate::stats::Style;
use belief::Belief;

/// A less likely style does not widen the intervals.
const UNLIKELY_STYLE: f32 = 0.08;
/// A hit that is less likely than this to follow from the level is doubted.
const DOUBTED_HIT: f32 = 0.25;

/// An 80% interval. Weights are surer of new monsters than they should be, so a wide one takes in
/// more than that. A narrow one overshoots by itself, as each level in it holds so much.
fn interval(level: &Distribution, value: usize) -> (usize, usize) {
    match level.interval(value, 0.8) {
        (low, high) if high - low < 10 => (low, high),
        _ => level.interval(value, 0.87),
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
    if evidence.uses(by_rule) {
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
        estimate.notes.push("nothing to go on: give a combat level, hitpoints or a max hit".into());
        return estimate;
    };
    let mut estimate = Estimate::of_known(evidence, Some(view.style));
    estimate.notes.splice(..0, style_notes);

    let belief = Belief::of(model, &view);
    let values = choose(&view, &belief, &mut estimate);
    let mut any_style = Belief::default();
    any_style.add(&belief, styles[0].1);
    for &(style, chance) in &styles[1..] {
        if let Some(view) = View::new(evidence, style) {
            any_style.add(&Belief::of(model, &view), chance);
        }
    }
    for ((stat, value), level) in ESTIMATED.into_iter().zip(values).zip(&any_style.levels) {
        let (low, high) = interval(level, value);
        estimate.fill(stat, Level::new(value as i64, low as i64, high as i64));
    }
    if evidence.hitpoints().is_none() {
        estimate.notes.push("hitpoints estimated".into());
    }
    settle_hand_set(evidence, &mut estimate);
    estimate
}

/// The levels to print. They give the combat level and the hits, unless the level is hand-set.
fn choose(view: &View<'_>, belief: &Belief, estimate: &mut Estimate) -> [usize; 6] {
    let evidence = view.evidence;
    let combat_level = evidence.combat_level().filter(|_| belief.hand_set < 0.5);
    let free: choice::Risks = belief.levels.each_ref().map(Distribution::risks);
    let mut bound = free.clone();
    let mut doubts = Vec::new();
    for style in Style::ALL.into_iter().filter(|style| !evidence.stats.has(style.power())) {
        let Some(hit) = evidence.hit(style, view.style).filter(|hit| hit.is_solved) else {
            continue;
        };
        let level = belief.level(style.power());
        let chance: f32 = hit.levels.clone().map(|at| level.at(at as usize)).sum();
        let is_binding = combat_level.is_some() && style != Style::Magic;
        if chance >= DOUBTED_HIT || is_binding || hit.is_exact && style == Style::Melee {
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
    estimate.hand_set_chance = evidence.combat_level().map(|_| f64::from(belief.hand_set));
    let Some(combat_level) = combat_level else { return choice::each_alone(&bound) };
    choice::giving(combat_level, &bound).unwrap_or_else(|| {
        estimate.hand_set_chance = Some(0.5);
        estimate.notes.push(
            "no levels give this combat level with these facts: it is hand-set, or a fact is wrong"
                .into(),
        );
        let is_exact = view.hit.as_ref().is_some_and(|hit| hit.is_exact);
        let without_hits = (!is_exact).then(|| choice::giving(combat_level, &free)).flatten();
        without_hits.unwrap_or_else(|| choice::each_alone(&bound))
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
        estimate
            .notes
            .extend((*chance > 0.5).then(|| "the combat level is probably hand-set".into()));
        *chance = chance.max(0.5);
    }
}
