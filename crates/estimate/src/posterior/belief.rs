//! The distribution of each level, mixed over the ways in which a combat level can come about.

use super::experience::LevelSum;
use crate::evidence::{Hit, MAX_LEVEL};
use crate::model::Distribution;
use crate::model::Model;
use crate::model::features::{REGIMES, Regime, View};
use crate::model::joint::Solutions;
use crate::{ESTIMATED, slot};
use npcstat_core::formulas;
use npcstat_core::stats::{Stat, StatSet, Style};

/// A less likely regime is not worked out.
const NEGLIGIBLE: f32 = 0.03;
/// The least chance that a hit which fixes its level is exactly right, unless it is far off.
const TRUST_IN_HIT: f32 = 0.6;
/// The chances that the level of a second attack is its own, the main attack's, or the defence.
const OTHER_ATTACK: [f32; 3] = [0.3, 0.45, 0.25];

#[derive(Default)]
pub(super) struct Belief {
    /// In the order of [`ESTIMATED`].
    pub levels: [Distribution; ESTIMATED.len()],
    /// The chance that the formula does not hold, and the part of that in which a fact is wrong.
    pub hand_set: f32,
    pub wrong_facts: f32,
}

fn certain(level: i64) -> Distribution {
    Distribution::certain(level.min(4 * MAX_LEVEL) as usize)
}

fn keep_near(level: &mut Distribution, hit: &Hit) {
    level.0.resize(level.0.len().max(*hit.levels.end() as usize + 1), 1e-7);
    level.update(|level| f32::from(hit.is_near(level as i64)));
}

/// Makes the levels that give a hit the likely ones, however odd they are for the monster.
fn fix(level: &mut Distribution, hit: &Hit) {
    keep_near(level, hit);
    let chance: f32 = hit.levels.clone().map(|at| level.at(at as usize)).sum();
    let boost = TRUST_IN_HIT / (1.0 - TRUST_IN_HIT) * (1.0 - chance) / chance.max(1e-9);
    if boost > 1.0 {
        level.update(|level| if hit.follows_from(level as i64) { boost } else { 1.0 });
    }
}

impl Belief {
    pub fn of(model: &Model, view: &View<'_>) -> Self {
        if view.evidence.combat_level().is_none() {
            return Self::under(model, view, None).0;
        }
        let mut chances = model.regime_chances(view);
        if view.evidence.obeys_formula {
            chances = [1.0, 0.0, 0.0, 0.0];
        }
        let (mut mixed, mut total) = (Self::default(), 0.0);
        for (regime, chance) in REGIMES.into_iter().zip(chances) {
            // A hand-set level explains anything, so it is there when the others turn out impossible.
            let chance = if regime == Regime::HandSet { chance.max(1e-4) } else { chance };
            let is_all_but_ruled_out = regime == Regime::HandSet && chance < NEGLIGIBLE * total;
            if (chance > NEGLIGIBLE || regime == Regime::HandSet) && !is_all_but_ruled_out {
                let (belief, likelihood) = match regime {
                    Regime::WrongFacts => Self::without_facts(model, view),
                    _ => Self::under(model, view, Some(regime)),
                };
                mixed.add(&belief, chance * likelihood);
                total += chance * likelihood;
            }
        }
        (mixed.hand_set, mixed.wrong_facts) = (mixed.hand_set / total, mixed.wrong_facts / total);
        mixed.levels.iter_mut().for_each(|level| _ = level.normalise());
        mixed.level_other_attacks(view);
        mixed
    }

    /// A designer makes a monster about as good in its other attacks as in its main one.
    fn level_other_attacks(&mut self, view: &View<'_>) {
        let evidence = view.evidence;
        for stat in (StatSet::LEVELS - view.style.main_levels()).iter() {
            let has_no_hit =
                |style| evidence.uses(style) && evidence.hit(style, view.style).is_none();
            if evidence.level(stat).is_some() || !Style::of_level(stat).is_some_and(has_no_hit) {
                continue;
            }
            let mut level = Distribution::default();
            for (like, share) in
                [stat, view.style.power(), Stat::Defence].into_iter().zip(OTHER_ATTACK)
            {
                level.add(self.level(like), share);
            }
            *self.level_mut(stat) = level;
        }
    }

    /// A cheaper belief, for one that will have little weight.
    pub fn under_likeliest(model: &Model, view: &View<'_>) -> (Self, f32) {
        let regime = view.evidence.combat_level().map(|_| match model.regime_chances(view) {
            [main, _, hand_set, _] if hand_set > main => Regime::HandSet,
            _ => Regime::MainStyle,
        });
        Self::under(model, view, regime)
    }

    /// As if it had no hit and no hitpoints. Those that were given still stand in the result.
    fn without_facts(model: &Model, view: &View<'_>) -> (Self, f32) {
        let mut bare = view.evidence.clone();
        bare.stats.remove(StatSet::HITS | Stat::Hitpoints);
        let Some(bare) = View::new(&bare, view.style) else { return Default::default() };
        let (belief, likelihood) = Self::under_likeliest(model, &bare);
        let mut belief = Self { hand_set: 1.0, wrong_facts: 1.0, ..belief };
        if let Some(hitpoints) = view.evidence.hitpoints() {
            *belief.level_mut(Stat::Hitpoints) = certain(hitpoints);
        }
        for style in Style::ALL {
            if let Some(hit) = view.evidence.fixing_hit(style, view.style) {
                keep_near(belief.level_mut(style.power()), &hit);
            }
        }
        (belief, likelihood)
    }

    pub fn add(&mut self, other: &Self, weight: f32) {
        self.levels.iter_mut().zip(&other.levels).for_each(|(own, more)| own.add(more, weight));
        self.hand_set += weight * other.hand_set;
        self.wrong_facts += weight * other.wrong_facts;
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
        let mut features = view.features(regime);
        let prior = |stat: Stat| {
            if let Some(level) = view.evidence.level(stat) {
                return certain(level);
            }
            // A second style with a hit of its own is judged as a main style would be.
            let mut prior = match view.side_with_hit(if stat == Stat::Attack {
                Stat::Strength
            } else {
                stat
            }) {
                Some(side) => model.prior(&side, &mut side.features(Some(Regime::HandSet)), stat),
                None => model.prior(view, &mut features, stat),
            };
            if let Some(hit) = view.evidence.hit_that_fixes(stat, view.style) {
                fix(&mut prior, &hit);
            }
            prior
        };
        Self {
            levels: ESTIMATED.map(prior),
            hand_set: f32::from(regime == Some(Regime::HandSet)),
            wrong_facts: 0.0,
        }
    }

    /// No style exceeds the offensive term. Returns the likelihood of the levels that facts pin.
    fn bound(&mut self, view: &View<'_>, offences: &Distribution, solved: &[Stat]) -> f32 {
        let mut reaches = Distribution(offences.0.iter().rev().copied().collect()).cumulative();
        reaches.reverse();
        let mut likelihood = 1.0;
        for stat in
            Stat::LEVELS.into_iter().filter(|stat| *stat != Stat::Defence && !solved.contains(stat))
        {
            let is_melee = matches!(stat, Stat::Attack | Stat::Strength);
            let (level, highest) = (self.level_mut(stat), reaches.len().saturating_sub(1));
            let possible = if is_melee { highest } else { (2 * highest + 1) / 3 + 1 };
            let mut kept = Distribution(level.0[..possible.min(level.0.len())].to_vec());
            if reaches.first() != reaches.last() {
                let term = |level: usize| if is_melee { level + 1 } else { 3 * level / 2 };
                kept.0
                    .iter_mut()
                    .enumerate()
                    .for_each(|(level, mass)| *mass *= reaches[term(level)]);
            }
            let fits = kept.normalise();
            if fits > f32::MIN_POSITIVE {
                *level = kept;
            }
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
