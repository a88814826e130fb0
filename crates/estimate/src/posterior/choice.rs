//! Choosing the levels to print: the least risky ones that give the combat level.

use npcstat_core::formulas;

/// The risk of each value of attack, strength, defence, ranged, magic and hitpoints.
pub(super) type Risks = [Vec<f32>; 6];

const FIRST_MARGIN: f32 = 6.0;
const LAST_MARGIN: f32 = 2e4;

fn best(risks: impl IntoIterator<Item = f32>) -> Option<(usize, f32)> {
    let lesser =
        |least: (usize, f32), next: (usize, f32)| if next.1 < least.1 { next } else { least };
    Some(risks.into_iter().enumerate().fold((0, f32::INFINITY), lesser))
        .filter(|(_, risk)| risk.is_finite())
}

pub(super) fn each_alone(risks: &Risks) -> [usize; 6] {
    risks.each_ref().map(|risks| best(risks.iter().copied()).map_or(1, |(level, _)| level))
}

fn at(risks: &[f32], level: usize) -> f32 {
    risks.get(level).copied().unwrap_or(f32::INFINITY)
}

/// The least risk of each sum of two levels, up to `top`.
fn sums(first: &[f32], second: &[f32], top: usize) -> Vec<f32> {
    let mut sums = vec![f32::INFINITY; top + 1];
    let start = second.iter().position(|risk| risk.is_finite()).unwrap_or(second.len());
    let below_top = first.iter().enumerate().take((top + 1).saturating_sub(start));
    for (level, risk) in below_top.filter(|(_, risk)| risk.is_finite()) {
        for (least, other) in sums[level + start..].iter_mut().zip(&second[start..]) {
            *least = if risk + other < *least { risk + other } else { *least };
        }
    }
    sums
}

fn split(sum: usize, first: &[f32], second: &[f32]) -> Option<(usize, usize)> {
    let (level, _) = best((0..=sum).map(|level| at(first, level) + at(second, sum - level)))?;
    Some((level, sum - level))
}

/// The least risk of each offensive term of a ranged or a magic level, up to `top`.
fn distance_terms(risks: &[f32], top: usize) -> Vec<f32> {
    let mut terms = vec![f32::INFINITY; top + 1];
    for (level, risk) in risks.iter().enumerate().take_while(|(level, _)| 3 * level / 2 <= top) {
        terms[3 * level / 2] = *risk;
    }
    terms
}

/// `None` when no possible levels give it.
///
/// A line that is within a margin of the least risk has each level within that margin of its own
/// least, so few levels need be tried at first.
pub(super) fn giving(combat_level: i64, risks: &Risks) -> Option<[usize; 6]> {
    let least = risks.each_ref().map(|risks| risks.iter().copied().fold(f32::INFINITY, f32::min));
    let mut margin = FIRST_MARGIN;
    loop {
        let within = std::array::from_fn(|at| {
            let is_near = |risk: &f32| *risk <= least[at] + margin;
            let end = risks[at].iter().rposition(is_near).map_or(0, |last| last + 1);
            risks[at][..end]
                .iter()
                .map(|risk| if is_near(risk) { *risk } else { f32::INFINITY })
                .collect()
        });
        let line = least_risky(combat_level, &within);
        let excess = line.map(|line| {
            (0..6).map(|level| at(&risks[level], line[level]) - least[level]).sum::<f32>()
        });
        margin = match excess {
            _ if margin > LAST_MARGIN => return line,
            Some(excess) if excess <= margin => return line,
            Some(excess) => excess + 0.01,
            None => 8.0 * margin,
        };
    }
}

fn least_risky(combat_level: i64, risks: &Risks) -> Option<[usize; 6]> {
    let [attack, strength, defence, ranged, magic, hitpoints] = risks;
    let top = usize::try_from(*formulas::offences_for(combat_level, 0, 0).end()).ok()?;
    let top = top.min((attack.len() + strength.len()).max(2 * ranged.len().max(magic.len())));
    let styles =
        [sums(strength, attack, top), distance_terms(ranged, top), distance_terms(magic, top)];
    let body_top = (4 * combat_level as usize + 3).min(defence.len() + hitpoints.len());
    let bodies = sums(hitpoints, defence, body_top);

    // For each style, its best term so far. One style must supply the term, and none exceed it.
    let mut within = [(0, f32::INFINITY); 3];
    let mut choice: Option<(f32, [usize; 3], usize)> = None;
    for offence in 0..=top {
        for (within, terms) in within.iter_mut().zip(&styles) {
            if terms[offence] < within.1 {
                *within = (offence, terms[offence]);
            }
        }
        if styles.iter().all(|terms| terms[offence].is_infinite()) {
            continue;
        }
        let sums = formulas::defences_for(combat_level, 0, offence as i64);
        let lowest = *sums.start() as usize;
        let Some((step, body_risk)) = best(sums.map(|sum| at(&bodies, sum as usize))) else {
            continue;
        };
        for (supplier, terms) in styles.iter().enumerate() {
            let mut chosen = within;
            chosen[supplier] = (offence, terms[offence]);
            let risk = body_risk + chosen.iter().map(|(_, risk)| risk).sum::<f32>();
            if risk < choice.map_or(f32::INFINITY, |(least, ..)| least) {
                choice = Some((risk, chosen.map(|(term, _)| term), lowest + step));
            }
        }
    }
    let (_, [melee, ranged, magic], body) = choice?;
    let ((a, s), (d, h)) = (split(melee, attack, strength)?, split(body, defence, hitpoints)?);
    Some([a, s, d, (2 * ranged).div_ceil(3), (2 * magic).div_ceil(3), h])
}
