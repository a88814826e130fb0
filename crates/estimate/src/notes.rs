//! What a row says about facts that cannot be right.

use super::evidence::{Doubt, Evidence, MAX_LEVEL};
use npcstat_core::formulas;
use npcstat_core::oddness::limits::BOSS_LEVEL;
use npcstat_core::stats::{Stat, Style};

fn about_hit(evidence: &Evidence, style: Style, main: Style) -> Option<String> {
    let value = evidence.stats.hit(style, main)?;
    let bonus = evidence.stats.get(style.strength_bonus()).unwrap_or_default();
    let power = style.power();
    Some(match (evidence.hit(style, main), evidence.level(power)) {
        (None, _) if bonus.x10() <= -640 => format!(
            "with {} {bonus} every level hits alike, so the hit is ignored",
            style.strength_bonus()
        ),
        (None, _) if value.x10() <= 0 => format!("no {power} level hits {value}; it is ignored"),
        (None, _) => format!(
            "a hit of {value} needs {power} above {}, and is ignored: check its scale",
            evidence.highest_level()
        ),
        (Some(hit), Some(known)) if !hit.follows_from(known) => format!(
            "known {power} {known} contradicts max hit {value}: it gives {}",
            formulas::exact_max_hit(known, bonus)
        ),
        (Some(hit), None) if !hit.is_solved => format!(
            "no {power} level hits {value} with bonus {bonus}: the hit, the bonus or the style is \
             wrong, or it is a special attack"
        ),
        _ => return None,
    })
}

/// The combat level that trusted levels give, if all that it needs are there.
pub(super) fn known_combat_level(evidence: &Evidence) -> Option<i64> {
    let [a, s, d, r, m] = Stat::LEVELS.map(|stat| evidence.level(stat));
    Some(formulas::combat_level(d?, evidence.hitpoints()?, formulas::offence(a?, s?, r?, m?)))
}

/// The notes that hold under either method.
pub(super) fn about_facts(evidence: &Evidence, main: Style) -> Vec<String> {
    // The real game needs no note, and nor does a hit that was never trusted.
    let styles = Style::ALL.into_iter().filter(|_| !evidence.is_real && !evidence.hit_is_hint);
    let mut notes: Vec<String> =
        styles.filter_map(|style| about_hit(evidence, style, main)).collect();
    if evidence.stats.has(Stat::Hitpoints) && evidence.hitpoints().is_none() {
        notes.push("hitpoints must be above 0, and are ignored".into());
    }
    if evidence.doubt == Doubt::Copied {
        notes.push("a namesake of another level has the same facts, which may be copied".into());
    }
    let Some(shown) = evidence.combat_level().filter(|_| !evidence.is_real) else { return notes };
    let [a, s, d, r, m] = Stat::LEVELS.map(|stat| evidence.level(stat).unwrap_or(0));
    let least = formulas::combat_level(d, 1, formulas::offence(a, s, r, m));
    match known_combat_level(evidence) {
        // Designers set the combat level of a boss above the formula's.
        Some(given) if given > shown || given < shown && shown < BOSS_LEVEL => notes.push(format!(
            "known levels contradict combat level {shown}: with these hitpoints they give {given}"
        )),
        None if least > shown => notes.push(format!(
            "known levels contradict combat level {shown}: they give at least {least}"
        )),
        _ => {}
    }
    if shown > MAX_LEVEL / 2 {
        notes.push(format!(
            "combat level {shown} is far above any published one, so its levels are those of a boss, scaled up"
        ));
    }
    notes
}
