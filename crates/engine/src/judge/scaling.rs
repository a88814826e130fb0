//! A server that gives every monster, say, five times the real health has made one choice.

use super::case::{Case, Judged};

use npcstat_core::messages::listed;
use npcstat_core::stats::{Stat, StatSet, Tenths, Value};

/// It takes so many real monsters, and this share of them at one factor.
const FEWEST: usize = 6;
const LEAST_SHARE: f64 = 0.7;
const SAME_FACTOR: f64 = 0.05;
/// Small values round too coarsely to show a factor.
const LEAST_TELLING: f64 = 5.0;

/// The factors by which a server scales some stats.
#[derive(Default)]
pub struct Scaling(pub Vec<(StatSet, f64)>);

fn real_value(case: &Case<'_>, one: &Judged) -> Option<f64> {
    let stat = one.claim.stat;
    case.trusted.row.stats.get(stat).filter(|_| case.known().contains(stat)).map(Tenths::to_f64)
}

fn common_factor(cases: &[Case<'_>], stats: StatSet) -> Option<f64> {
    let mut factors = Vec::new();
    for case in cases.iter().filter(|case| case.combat_level().is_some()) {
        for one in
            case.claims.iter().filter(|one| stats.contains(one.claim.stat) && one.claim.is_used)
        {
            if let (Some(real @ LEAST_TELLING..), Some(held)) =
                (real_value(case, one), one.value.number())
            {
                factors.push(held.to_f64() / real);
            }
        }
    }
    factors.sort_by(f64::total_cmp);
    let factor = (100.0 * factors.get(factors.len() / 2)?).round() / 100.0;
    let is_near = |own: f64, other: f64| (own / other - 1.0).abs() <= SAME_FACTOR;
    let sharing = factors.iter().filter(|own| is_near(**own, factor)).count();
    // Ten times is the other unit, which has a rule of its own.
    let is_a_choice = factor > 0.15 && (factor - 1.0).abs() > 0.15 && !is_near(factor, 10.0);
    (is_a_choice && sharing >= FEWEST && sharing as f64 >= LEAST_SHARE * factors.len() as f64)
        .then_some(factor)
}

impl Scaling {
    /// Finds the factors, and divides the claims by them, so that they are judged as the real game's.
    pub(super) fn take_out(cases: &mut [Case<'_>]) -> Self {
        let kinds = [Stat::Hitpoints.into(), StatSet::HITS]
            .into_iter()
            .chain(Stat::LEVELS.map(StatSet::from));
        let scaling =
            Self(kinds.filter_map(|stats| Some((stats, common_factor(cases, stats)?))).collect());
        for case in cases.iter_mut().filter(|_| !scaling.0.is_empty()) {
            for at in 0..case.claims.len() {
                let one = &case.claims[at];
                let (Some(factor), Some(held)) =
                    (scaling.factor(one.claim.stat), one.value.number())
                else {
                    continue;
                };
                // The server rounded its product, so one within a whole point is the real value.
                let real = real_value(case, one)
                    .filter(|real| (real * factor - held.to_f64()).abs() < factor.max(1.0));
                let value = real.unwrap_or(held.to_f64() / factor);
                case.claims[at].value =
                    Value::Number(Tenths::from_x10((10.0 * value).round() as i64));
            }
        }
        scaling
    }

    pub fn factor(&self, stat: Stat) -> Option<f64> {
        self.0.iter().find(|(stats, _)| stats.contains(stat)).map(|(_, factor)| *factor)
    }

    pub fn note(&self) -> Option<String> {
        let each = self.0.iter().map(|(stats, factor)| {
            format!("{factor} times the real {}", stats.iter().next().unwrap_or(Stat::Hitpoints))
        });
        (!self.0.is_empty()).then(|| {
            format!(
                "monsters here have {}. That counts as your choice, and gaps are filled to match",
                listed(each)
            )
        })
    }
}
