//! An estimate in plain words, with the user's own numbers.

use std::ops::RangeInclusive;

use super::direct::Inversion;
use super::evidence::{Evidence, Hit};
use super::posterior::experience::LevelSum;
use super::{ESTIMATED, Estimate, EstimatedRow, Estimator};
use npcstat_core::formulas;
use npcstat_core::stats::{Kind, Origin, Stat, StatSet, Style};
use npcstat_sources::reconcile::Relative;

/// Headings, and under each its sentences.
pub type Sections = Vec<(&'static str, Vec<String>)>;

fn span(levels: &RangeInclusive<i64>) -> String {
    match (levels.start(), levels.end()) {
        (low, high) if low == high => low.to_string(),
        (low, high) => format!("{low} to {high}"),
    }
}

/// Each value that is no guess, under its origin.
fn given(row: &EstimatedRow) -> Vec<String> {
    let mut groups: Vec<(&Origin, Vec<String>)> = Vec::new();
    for (stat, value) in row.stats().values() {
        let Some(origin) = row.origin(stat).filter(|origin| origin.kind != Kind::Guess) else {
            continue;
        };
        match groups.iter_mut().find(|(other, _)| *other == origin) {
            Some((_, values)) => values.push(format!("{stat} {value}")),
            None => groups.push((origin, vec![format!("{stat} {value}")])),
        }
    }
    groups.sort_by_key(|(origin, _)| std::cmp::Reverse(origin.kind));
    groups.into_iter().map(|(origin, values)| format!("{} ({origin})", values.join(", "))).collect()
}

fn relatives(row: &EstimatedRow) -> Vec<String> {
    let describe = |relative: &Relative| {
        let levels = relative.row.stats.only(StatSet::LEVELS | Stat::Hitpoints);
        let levels: Vec<_> =
            levels.values().map(|(stat, value)| format!("{stat} {value}")).collect();
        format!(
            "at combat level {}: {} ({})",
            relative.combat_level,
            levels.join(", "),
            relative.origin
        )
    };
    row.monster.relatives.nearest(&row.monster.row).into_iter().map(describe).collect()
}

fn hit_arithmetic(hit: &Hit, power: Stat, level: i64) -> Vec<String> {
    let (bonus, tenths) = (hit.bonus, hit.value.x10());
    let mut steps = vec![format!(
        "{power} = ceil(({tenths} - 5) * 64 / ({bonus} + 64)) - 9 = {level}, from the x10 hit {tenths}"
    )];
    if !hit.is_exact && hit.is_solved {
        steps.push(format!(
            "a whole hit stands for {tenths} to {}, so {power} could be {}",
            tenths + 9,
            span(&hit.levels)
        ));
    }
    steps
}

fn arithmetic(evidence: &Evidence) -> Vec<String> {
    let Inversion { style, hit, power, attack, offence, defence } = Inversion::of(evidence);
    let (Some(power), Some(offence)) = (power, offence) else { return Vec::new() };
    let mut steps = match hit.filter(|_| !evidence.stats.has(style.power())) {
        Some(hit) => hit_arithmetic(&hit, style.power(), power),
        None => vec![format!("{} = {power}, which is known", style.power())],
    };
    if style == Style::Melee && !evidence.stats.has(Stat::Attack) {
        steps.push(format!("attack = strength = {power}, which is an assumption"));
    }
    steps.push(match attack.filter(|attack| style == Style::Melee && attack + power == offence) {
        Some(attack) => format!("offence = attack + strength = {attack} + {power} = {offence}"),
        None if formulas::distance_offence(power) == offence => {
            format!("offence = 3 * {power} / 2 = {offence}")
        }
        None => format!("offence = {offence}, from the known levels"),
    });
    if let (Some(level), Some(hitpoints), Some(defence)) =
        (evidence.combat_level(), evidence.hitpoints(), defence)
    {
        steps.push(format!(
            "defence = ceil((40 * {level} - 13 * {offence}) / 10) - {hitpoints} = {defence}, and up to {} \
             gives the same combat level",
            defence + 3
        ));
    }
    steps
}

fn pinned(evidence: &Evidence, estimate: &Estimate, main: Style) -> Vec<String> {
    let mut lines = Vec::new();
    for style in Style::ALL.into_iter().filter(|style| !evidence.stats.has(style.power())) {
        let Some((hit, level)) = evidence.hit(style, main).zip(estimate.level(style.power()))
        else {
            continue;
        };
        if hit.follows_from(level.value) {
            let precision = if hit.is_exact { "" } else { ", which may be rounded," };
            lines.push(format!(
                "{} is {} if the hit is right: a hit of {}{precision} with bonus {} allows nothing else",
                style.power(),
                span(&hit.levels),
                hit.value,
                hit.bonus
            ));
        }
    }
    if let Some(sum) = evidence.hitpoints().and_then(|hitpoints| LevelSum::of(evidence, hitpoints))
    {
        lines.push(format!(
            "attack + strength + defence is {}, going by xp_bonus",
            span(&sum.allowed)
        ));
    }
    if let (Some(level), Some(chance)) = (evidence.combat_level(), estimate.hand_set_chance) {
        let [d, h] = [Stat::Defence, Stat::Hitpoints].map(|stat| estimate.value(stat));
        let offence = estimate.offence();
        lines.push(format!(
            "these levels give combat level (10 * ({d} + {h}) + 13 * {offence}) / 40 = {}; the chance \
             that {level} is hand-set is {:.0}%",
            estimate.combat_level(),
            100.0 * chance
        ));
    }
    lines
}

fn guesses(evidence: &Evidence, estimate: &Estimate, main: Style) -> Vec<String> {
    let obeys = estimate.hand_set_chance.is_some_and(|chance| chance < 0.5);
    let guess = |stat: Stat| {
        let level = estimate.level(stat).filter(|_| evidence.level(stat).is_none())?;
        let style = Style::ALL.into_iter().find(|style| style.power() == stat);
        let hit = style.and_then(|style| evidence.hit(style, main));
        let why = match hit {
            _ if estimate.from_remake.contains(stat) => "it is that of Old School's remake",
            Some(hit) if hit.follows_from(level.value) && level.low == level.high => {
                "the one level that gives the hit"
            }
            Some(hit) if hit.follows_from(level.value) => {
                "the likeliest level that gives the hit, which may be wrong"
            }
            Some(_) => "the hit does not fit, so it follows similar monsters",
            None if evidence.namesakes.iter().any(|one| one.level(stat).is_some()) => {
                "it follows its namesakes, as far as the facts allow"
            }
            None if stat == Stat::Hitpoints => "none were given, so they follow similar monsters",
            None if !main.main_levels().contains(&stat) => {
                "it is outside the main style, and leaves no trace in the facts"
            }
            None if obeys => {
                "the combat level fixes only a sum, and designers favour equal and round levels"
            }
            None => "no formula ties it to the facts, so it follows similar monsters",
        };
        Some(format!("{stat} {level}: {why}"))
    };
    let style = evidence.stats.style().is_none().then(|| format!("style {main}"));
    let bonus = estimate
        .melee_attack
        .map(|bonus| format!("melee_attack {bonus}: it follows its other bonuses"));
    ESTIMATED.into_iter().filter_map(guess).chain(style).chain(bonus).collect()
}

/// Tries each missing fact at the value that the estimate implies, and compares the intervals.
fn best_missing_fact(
    estimator: &Estimator,
    evidence: &Evidence,
    estimate: &Estimate,
    main: Style,
) -> Option<String> {
    let width = |estimate: &Estimate| -> i64 {
        let levels = main.main_levels().iter().filter_map(|stat| estimate.level(*stat));
        levels.map(|level| level.high - level.low).sum()
    };
    let bonus = evidence.stats.get(main.strength_bonus()).unwrap_or_default();
    let exact_hit = formulas::exact_max_hit(estimate.level(main.power())?.value, bonus);
    let with = |change: &dyn Fn(&mut Evidence)| {
        let mut more = evidence.clone();
        change(&mut more);
        width(&estimator.weigh(&more))
    };
    let set = |stat: Stat, value: i64| with(&|more| more.stats.set_whole(stat, value));

    let mut options = Vec::new();
    if evidence.hit(main, main).is_none_or(|hit| !hit.is_exact) {
        let narrowed = with(&|more| {
            more.stats.set(Stat::MaxHit, exact_hit);
            more.whole_hit_is_exact = true;
        });
        options.push((narrowed, "its exact x10 max hit".to_owned()));
    }
    if evidence.hitpoints().is_none() {
        options
            .push((set(Stat::Hitpoints, estimate.value(Stat::Hitpoints)), "its hitpoints".into()));
    }
    if evidence.combat_level().is_none() {
        options.push((set(Stat::CombatLevel, estimate.combat_level()), "its combat level".into()));
    }
    if evidence.stats.style().is_none() {
        options.push((with(&|more| more.stats.set_style(main)), "its style".into()));
    }
    // A true level is harder to come by than a fact, so it is named only when no fact helps much.
    let now = width(estimate);
    if options.iter().all(|(narrowed, _)| 10 * narrowed > 9 * now) {
        for &stat in main.main_levels().iter().filter(|stat| !evidence.stats.has(**stat)) {
            options.push((
                set(stat, estimate.level(stat)?.value),
                format!("its true {stat}, through --known"),
            ));
        }
    }
    let (narrowed, fact) = options.into_iter().min().filter(|(narrowed, _)| *narrowed < now)?;
    Some(format!(
        "{fact}: the main levels' intervals would shrink from {now} to about {narrowed} levels in all"
    ))
}

pub fn explain(estimator: &Estimator, row: &EstimatedRow) -> Sections {
    let (evidence, estimate) = (&Evidence::of(&row.monster), &*row.estimate);
    let main = estimate.style.unwrap_or(Style::Melee);
    let levels = Stat::LEVELS
        .into_iter()
        .filter_map(|stat| Some(format!("{stat} {}", estimate.level(stat)?.value)));
    let levels: Vec<String> = levels.collect();
    let mut sections = vec![("Given", given(row))];
    if estimator.model.is_none() {
        sections.push(("Steps", arithmetic(evidence)));
    } else {
        sections.extend([
            ("Namesakes", relatives(row)),
            ("Pinned down", pinned(evidence, estimate, main)),
            ("Guessed, with 80% intervals", guesses(evidence, estimate, main)),
            (
                "Would help most",
                best_missing_fact(estimator, evidence, estimate, main).into_iter().collect(),
            ),
        ]);
    }
    sections.push(("Notes", row.notes()));
    let review = row.review().map(|review| format!(": {review}")).unwrap_or_default();
    sections.push(("Grade", vec![format!("{}{review}", row.grade())]));
    sections
        .push(("Result", (!levels.is_empty()).then(|| levels.join(", ")).into_iter().collect()));
    sections.retain(|(_, lines)| !lines.is_empty());
    sections
}
