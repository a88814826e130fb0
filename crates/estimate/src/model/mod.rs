//! How monsters are designed: features, the weights on them, and the distributions that they give.

mod distribution;
pub(super) mod features;
mod file;
pub(super) mod joint;
pub(super) mod prior;

use super::evidence::Evidence;
pub(super) use distribution::Distribution;
use features::{Feature, LEVEL_FEATURES, Regime, View, style_features};
use npcstat_core::stats::{Stat, Style, Tenths};
use prior::{Prior, SHAPE, softmax};

/// Weights that turn features into a few scores.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Table {
    name: &'static str,
    pub(super) features: Vec<Feature>,
    scores: &'static [&'static str],
    /// For each score, a weight for each feature.
    pub(super) weights: Vec<f32>,
}

impl Table {
    fn new(name: &'static str, features: &[Feature], scores: &'static [&'static str]) -> Self {
        let weights = vec![0.0; features.len() * scores.len()];
        Self { name, features: features.to_vec(), scores, weights }
    }

    fn apply<const F: usize, const N: usize>(&self, features: &[Feature; F]) -> [f32; N] {
        scores(&self.weights, &values(features))
    }
}

pub(super) fn values<const F: usize>(features: &[Feature; F]) -> [f32; F] {
    features.map(|(_, value, _)| value)
}

pub(super) fn scores<const F: usize, const N: usize>(
    weights: &[f32],
    inputs: &[f32; F],
) -> [f32; N] {
    std::array::from_fn(|score| dot(&weights[score * F..][..F], inputs))
}

/// Summing in eight lanes lets the compiler use vector instructions, which it does only out of line.
#[inline(never)]
fn dot(weights: &[f32], inputs: &[f32]) -> f32 {
    let mut lanes = [0.0; 8];
    let ((weights, last), (inputs, last_inputs)) =
        (weights.as_chunks::<8>(), inputs.as_chunks::<8>());
    for (weights, inputs) in weights.iter().zip(inputs) {
        lanes = std::array::from_fn(|lane| lanes[lane] + weights[lane] * inputs[lane]);
    }
    lanes.iter().sum::<f32>()
        + last.iter().zip(last_inputs).map(|(weight, input)| weight * input).sum::<f32>()
}

/// The three styles share `power`, as there are too few rangers and casters to fit on alone.
pub(super) const PRIORS: [&str; 7] =
    ["attack", "power", "defence", "hitpoints", "side_melee", "side_ranged", "side_magic"];

/// Which of [`PRIORS`] serves a level. A side level is one outside the main style.
pub(super) fn prior_of(stat: Stat, style: Style) -> usize {
    match stat {
        Stat::Attack if style == Style::Melee => 0,
        _ if stat == style.power() => 1,
        Stat::Defence => 2,
        Stat::Hitpoints => 3,
        Stat::Ranged => 5,
        Stat::Magic => 6,
        _ => 4,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// How many stat lines it was fitted on.
    pub(super) lines: usize,
    pub(super) style: Table,
    pub(super) regime: Table,
    /// For melee, and for the other styles.
    pub(super) joint: [Table; 2],
    pub(super) priors: [Table; PRIORS.len()],
}

impl Model {
    pub(super) fn unfitted() -> Self {
        let mut evidence = Evidence::default();
        evidence.stats.set(Stat::CombatLevel, Tenths::from_x1(1));
        let features = View::new(&evidence, Style::Melee).map(|view| view.features(None));
        let features = features.as_ref().map_or(&[][..], |features| features);
        Self {
            lines: 0,
            style: Table::new("style", &style_features(&evidence), &["melee", "ranged", "magic"]),
            regime: Table::new(
                "combat_level",
                features,
                &["main_style", "other_style", "hand_set", "wrong_facts"],
            ),
            joint: ["melee_lines", "other_lines"]
                .map(|name| Table::new(name, &joint::feature_names(), &["weight"])),
            priors: PRIORS.map(|name| Table::new(name, features, &SHAPE)),
        }
    }

    fn tables(&mut self) -> impl Iterator<Item = &mut Table> {
        [&mut self.style, &mut self.regime]
            .into_iter()
            .chain(&mut self.joint)
            .chain(&mut self.priors)
    }

    pub(super) fn style_chances(&self, evidence: &Evidence) -> [f32; 3] {
        softmax(self.style.apply(&style_features(evidence)))
    }

    pub(super) fn regime_chances(&self, view: &View<'_>) -> [f32; 4] {
        let mut scores = self.regime.apply(&view.features(None));
        if view.hit.is_none() && view.evidence.hitpoints().is_none() {
            scores[Regime::WrongFacts as usize] = f32::MIN;
        }
        softmax(scores)
    }

    pub(super) fn prior(
        &self,
        view: &View<'_>,
        features: &mut [Feature; LEVEL_FEATURES],
        stat: Stat,
    ) -> Distribution {
        view.focus(features, stat);
        let shape = self.priors[prior_of(stat, view.style)].apply(features);
        Prior::new(shape, &view.anchors(stat)).distribution(view.top(stat))
    }

    pub(super) fn joint_weights(&self, style: Style) -> &[f32] {
        &self.joint[usize::from(style != Style::Melee)].weights
    }
}
