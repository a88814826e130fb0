//! The distribution of each level, mixed over the ways in which a combat level can come about.

use super::Distribution;
use super::experience::LevelSum;
use super::features::{REGIMES, Regime, View};
use super::joint::Solutions;
use crate::estimate::evidence::MAX_LEVEL;
use crate::estimate::model::Model;
use crate::estimate::{ESTIMATED, slot};
use crate::formulas;
use crate::stats::{Stat, Style};

/// A less likely regime is not worked out.
const NEGLIGIBLE: f32 = 0.005;

#[derive(Default)]
pub(super) struct Belief {
    /// In the order of [`ESTIMATED`].
    pub levels: [Distribution; ESTIMATED.len()],
    pub hand_set: f32,
}

impl Belief {
    pub fn of(model: &Model, view: &View<'_>) -> Self {
        if view.evidence.combat_level().is_none() {
            return Self::under(model, view, None).0;
        }
        let (mut mixed, mut total) = (Self::default(), 0.0);
        for (regime, chance) in REGIMES.into_iter().zip(model.regime_chances(view)) {
            // A hand-set level explains anything, so it is there when the others turn out impossible.
            if chance > NEGLIGIBLE || regime == Regime::HandSet {
                let (belief, likelihood) = Self::under(model, view, Some(regime));
                let weight = chance.max(1e-4) * likelihood;
                mixed.add(&belief, weight);
                total += weight;
            }
        }
        mixed.hand_set /= total;
        mixed.levels.iter_mut().for_each(|level| _ = level.normalise());
        mixed
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.levels.iter_mut().zip(&other.levels).for_each(|(own, more)| own.add(more, weight));
        self.hand_set += weight * other.hand_set;
    }

    pub fn level(&self, stat: Stat) -> &Distribution {
        &self.levels[slot(stat).unwrap_or(0)]
    }

    fn level_mut(&mut self, stat: Stat) -> &mut Distribution {
        &mut self.levels[slot(stat).unwrap_or(0)]
    }

    /// The belief in one regime, and the likelihood of the facts that the regime's chance ignores.
    fn under(model: &Model, view: &View<'_>, regime: Option<Regime>) -> (Self, f32) {
        let evidence = view.evidence;
        let inputs = view.features(regime);
        let has_side_hit =
            |style: Style| style != view.style && evidence.hit(style, view.style).is_some();
        let prior = |stat: Stat| {
            if let Some(level) = evidence.level(stat) {
                return Distribution::certain(level.min(4 * MAX_LEVEL) as usize);
            }
            // A second style with a hit of its own is judged as a main style would be.
            let style = if stat == Stat::Attack { Stat::Strength } else { stat };
            let style =
                Style::ALL.into_iter().find(|side| side.power() == style && has_side_hit(*side));
            match style.map(|style| view.of_side(style)) {
                Some(side) => model.prior(&side, &side.features(Some(Regime::HandSet)), stat),
                None => model.prior(view, &inputs, stat),
            }
        };
        let hand_set = f32::from(regime == Some(Regime::HandSet));
        let mut belief = Self { levels: ESTIMATED.map(prior), hand_set };
        let hitpoints = evidence.hitpoints();
        let likely_hitpoints = belief.level(Stat::Hitpoints).quantile(0.5) as i64;
        let mut sum = LevelSum::of(evidence, hitpoints.unwrap_or(likely_hitpoints));

        let mut likelihood = 1.0;
        if let (Some(level), 0.0) = (evidence.combat_level(), hand_set) {
            let offences = match hitpoints.filter(|_| regime == Some(Regime::MainStyle)) {
                Some(hitpoints) => {
                    let sum = sum.take_if(|_| view.style == Style::Melee);
                    belief.solve(model, view.style, (level, hitpoints), sum, &mut likelihood)
                }
                None => {
                    let defence = evidence.level(Stat::Defence).unwrap_or(1);
                    let most =
                        *formulas::offences_for(level, hitpoints.unwrap_or(1), defence).end();
                    likelihood *= f32::from(most >= 2);
                    Distribution::certain(most.clamp(0, 8 * MAX_LEVEL) as usize)
                }
            };
            let at_most = offences.cumulative();
            for stat in [Stat::Attack, Stat::Strength, Stat::Ranged, Stat::Magic] {
                let is_melee = matches!(stat, Stat::Attack | Stat::Strength);
                let was_solved = regime == Some(Regime::MainStyle) && hitpoints.is_some();
                if was_solved && view.style.main_levels().contains(&stat) {
                    continue;
                }
                let fits = belief.level_mut(stat).update(|level| {
                    let term = if is_melee { level + 1 } else { 3 * level / 2 };
                    let below =
                        term.checked_sub(1).map_or(0.0, |t| at_most.get(t).map_or(1.0, |b| *b));
                    (1.0 - below).max(0.0)
                });
                let has_hit =
                    Style::ALL.iter().any(|style| style.power() == stat && has_side_hit(*style));
                if has_hit || evidence.level(stat).is_some() {
                    likelihood *= fits;
                }
            }
        }
        if let Some(sum) = sum {
            likelihood *= sum.update(&mut belief.levels[..3]);
        }
        (belief, likelihood)
    }

    /// Keeps only what gives the combat level. Returns the distribution of the offensive term.
    fn solve(
        &mut self,
        model: &Model,
        style: Style,
        (combat_level, hitpoints): (i64, i64),
        sum: Option<LevelSum>,
        likelihood: &mut f32,
    ) -> Distribution {
        let solutions = Solutions {
            combat_level,
            hitpoints,
            attack: (style == Style::Melee).then(|| self.level(Stat::Attack)),
            power: self.level(style.power()),
            defence: self.level(Stat::Defence),
        };
        let top = self.levels[..5].iter().map(|level| level.0.len()).max().unwrap_or(0);
        let [mut attack, mut power, mut defence] = [top; 3].map(Distribution::zero);
        let (mut offences, mut total) = (Distribution::zero(2 * top), 0.0);
        solutions.each(model.joint_weights(style), |[a, p, d], offence, mut weight| {
            if let Some(sum) = &sum {
                total += f64::from(weight);
                weight *= sum.likelihood(a + p + d);
            }
            attack.0[a] += weight;
            power.0[p] += weight;
            defence.0[d] += weight;
            offences.0[offence] += weight;
        });
        let kept = offences.normalise();
        if kept <= f32::MIN_POSITIVE || !kept.is_finite() {
            *likelihood = 0.0;
            return Distribution::certain(0);
        }
        if sum.is_some() {
            *likelihood *= kept / total as f32;
        }
        let solved = [(Stat::Attack, attack), (style.power(), power), (Stat::Defence, defence)];
        for (stat, mut level) in solved.into_iter().skip(usize::from(style != Style::Melee)) {
            level.normalise();
            *self.level_mut(stat) = level;
        }
        offences
    }
}
