//! The distribution of each level, mixed over the ways in which a combat level can come about.

use super::experience::LevelSum;
use crate::estimate::evidence::MAX_LEVEL;
use crate::estimate::model::Distribution;
use crate::estimate::model::Model;
use crate::estimate::model::features::{REGIMES, Regime, View};
use crate::estimate::model::joint::Solutions;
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
        let mut belief = Self::prior(model, view, regime);
        let hitpoints = evidence.hitpoints();
        let likely_hitpoints = belief.level(Stat::Hitpoints).quantile(0.5) as i64;
        let mut sum = LevelSum::of(evidence, hitpoints.unwrap_or(likely_hitpoints));

        let mut likelihood = match (regime, evidence.combat_level(), hitpoints) {
            (Some(Regime::MainStyle), Some(level), Some(hitpoints)) => {
                let sum = sum.take_if(|_| view.style == Style::Melee);
                belief.solve(model, view, level, hitpoints, sum).map_or(
                    0.0,
                    |(offences, likelihood)| {
                        likelihood * belief.bound(view, &offences, view.style.main_levels())
                    },
                )
            }
            (Some(Regime::MainStyle | Regime::OtherStyle), Some(level), _) => {
                let defence = evidence.level(Stat::Defence).unwrap_or(1);
                let most = *formulas::offences_for(level, hitpoints.unwrap_or(1), defence).end();
                let offences = Distribution::certain(most.clamp(0, 8 * MAX_LEVEL) as usize);
                f32::from(most >= 2) * belief.bound(view, &offences, &[])
            }
            _ => 1.0,
        };
        if let Some(sum) = sum {
            likelihood *= sum.update(&mut belief.levels[..3]);
        }
        (belief, likelihood)
    }

    fn prior(model: &Model, view: &View<'_>, regime: Option<Regime>) -> Self {
        let features = view.features(regime);
        let prior = |stat: Stat| {
            if let Some(level) = view.evidence.level(stat) {
                return Distribution::certain(level.min(4 * MAX_LEVEL) as usize);
            }
            // A second style with a hit of its own is judged as a main style would be.
            match view.side_with_hit(if stat == Stat::Attack { Stat::Strength } else { stat }) {
                Some(side) => model.prior(&side, &side.features(Some(Regime::HandSet)), stat),
                None => model.prior(view, &features, stat),
            }
        };
        Self { levels: ESTIMATED.map(prior), hand_set: f32::from(regime == Some(Regime::HandSet)) }
    }

    /// No style exceeds the offensive term. Returns the likelihood of the levels that facts pin.
    fn bound(&mut self, view: &View<'_>, offences: &Distribution, solved: &[Stat]) -> f32 {
        let at_most = offences.cumulative();
        let reaches = |term: usize| match term.checked_sub(1) {
            Some(below) => at_most.get(below).map_or(0.0, |chance| (1.0 - chance).max(0.0)),
            None => 1.0,
        };
        let mut likelihood = 1.0;
        for stat in
            Stat::LEVELS.into_iter().filter(|stat| *stat != Stat::Defence && !solved.contains(stat))
        {
            let is_melee = matches!(stat, Stat::Attack | Stat::Strength);
            let fits = self
                .level_mut(stat)
                .update(|level| reaches(if is_melee { level + 1 } else { 3 * level / 2 }));
            if view.evidence.level(stat).is_some() || view.side_with_hit(stat).is_some() {
                likelihood *= fits;
            }
        }
        likelihood
    }

    /// Keeps only the main levels that give the combat level. Returns the distribution of the
    /// offensive term and a likelihood, or `None` if there are no such levels.
    fn solve(
        &mut self,
        model: &Model,
        view: &View<'_>,
        combat_level: i64,
        hitpoints: i64,
        sum: Option<LevelSum>,
    ) -> Option<(Distribution, f32)> {
        let style = view.style;
        let solutions = Solutions {
            combat_level,
            hitpoints,
            attack: (style == Style::Melee).then(|| self.level(Stat::Attack)),
            power: self.level(style.power()),
            defence: self.level(Stat::Defence),
        };
        let top = self.levels[..5].iter().map(|level| level.0.len()).max()?;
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
        let kept = Some(offences.normalise()).filter(|kept| kept.is_normal())?;
        let mut likelihood = if sum.is_some() { kept / total as f32 } else { 1.0 };

        let hit_was_off = 1.0 - view.chance_of_hit(self.level(style.power()));
        let solved = [(Stat::Attack, attack), (style.power(), power), (Stat::Defence, defence)];
        for (stat, mut level) in solved.into_iter().skip(usize::from(style != Style::Melee)) {
            level.normalise();
            *self.level_mut(stat) = level;
        }
        // Solutions that must give up the hit are as unlikely as the hit was to be wrong.
        let hit_is_off = 1.0 - view.chance_of_hit(self.level(style.power()));
        likelihood *= (hit_was_off / hit_is_off.max(1e-4)).clamp(1e-3, 1.0);
        Some((offences, likelihood))
    }
}
