//! The numbers through which the weights see a monster.

use super::Distribution;
use super::prior::Anchors;
use crate::evidence::{Doubt, Evidence, Hit, MAX_LEVEL};
use crate::log_level;
use crate::namesake::Suggestion;
use crate::style;
use npcstat_core::stats::{Stat, Style, Tenths};

/// Where a combat level comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// The formula, through the levels of the main style.
    MainStyle,
    /// The formula, through a level of another style.
    OtherStyle,
    HandSet,
    /// Its hitpoints or its hit are so far off that they say nothing of its levels.
    WrongFacts,
}

pub(crate) const REGIMES: [Regime; 4] =
    [Regime::MainStyle, Regime::OtherStyle, Regime::HandSet, Regime::WrongFacts];

/// A name, a value, and how far fitting may move its weights, relative to the others.
pub type Feature = (&'static str, f32, f32);
pub(crate) const LEVEL_FEATURES: usize = 74;
pub(crate) const STYLE_FEATURES: usize = 19;
/// The last so many features differ from level to level.
const OWN_FEATURES: usize = 4;

/// A monster under the assumption of one main style.
pub struct View<'a> {
    pub evidence: &'a Evidence,
    pub style: Style,
    pub(crate) hit: Option<Hit>,
    /// A level of the monster's order of size, from the best fact that there is.
    pub scale: f32,
}

fn bonus(value: Option<Tenths>) -> f32 {
    (value.map_or(0.0, Tenths::to_f64).clamp(-100.0, 600.0) as f32 / 30.0).asinh()
}

fn flag(holds: bool) -> f32 {
    f32::from(holds)
}

impl<'a> View<'a> {
    /// `None` when nothing shows how strong the monster is.
    pub fn new(evidence: &'a Evidence, style: Style) -> Option<Self> {
        let hit = evidence.hit(style, style);
        let highest_known = Stat::LEVELS.into_iter().filter_map(|stat| evidence.level(stat)).max();
        let scale = (evidence.combat_level().map(|level| level as f32))
            .or(hit.as_ref().map(Hit::middle))
            .or(evidence.hitpoints().or(highest_known).map(|level| level as f32))?;
        Some(Self { evidence, style, hit, scale })
    }

    /// The same monster seen through a second style, if that has this power and a hit of its own.
    pub fn side_with_hit(&self, power: Stat) -> Option<Self> {
        let style =
            Style::ALL.into_iter().find(|style| style.power() == power && *style != self.style)?;
        Some(Self { style, hit: Some(self.evidence.hit(style, self.style)?), ..*self })
    }

    pub fn chance_of_hit(&self, power: &Distribution) -> f32 {
        self.hit
            .iter()
            .flat_map(|hit| hit.levels.clone())
            .map(|level| power.at(level as usize))
            .sum()
    }

    /// The highest value that is considered.
    pub fn top(&self, stat: Stat) -> usize {
        let scale = (self.scale as i64).min(MAX_LEVEL);
        let by_scale = match stat {
            Stat::Hitpoints => 5 * scale + 60,
            _ => (2 * scale + 50).min(5 * scale / 4 + 170),
        };
        let by_hit = self.hit.as_ref().map_or(0, |hit| hit.levels.end() * 3 / 2);
        by_scale.max(by_hit).min(MAX_LEVEL) as usize
    }

    /// Any level may lie among those that give the hit, as designers often repeat one.
    pub fn anchors(&self, stat: Stat) -> Anchors {
        let hit = self.hit.as_ref();
        let others = self.style.main_levels().iter().chain(&[Stat::Hitpoints]);
        let copies = others.filter(|other| **other != stat);
        let copies = copies.filter_map(|other| self.evidence.level(*other));
        Anchors {
            base: log_level(self.scale) - 0.2,
            hit: hit.map(|hit| *hit.levels.start() as usize..=*hit.levels.end() as usize),
            copies: copies.map(|level| level as usize).collect(),
            namesake: self.suggestion(stat).map(|one| (one.scaled, one.level as usize)),
        }
    }

    fn suggestion(&self, stat: Stat) -> Option<Suggestion> {
        Suggestion::of(&self.evidence.namesakes, self.evidence.combat_level()?, stat)
    }

    /// Turns [`Self::features`] into those of one level.
    pub fn focus(&self, features: &mut [Feature; LEVEL_FEATURES], stat: Stat) {
        let suggestion = self.suggestion(stat);
        let is_one = suggestion.is_some_and(|one| one.level == 1);
        let used = suggestion.filter(|_| !is_one);
        let ratio =
            used.map_or(0.0, |one| (one.scaled - log_level(self.scale) + 0.15).clamp(-2.5, 2.5));
        let own: [f32; OWN_FEATURES] = [
            flag(is_one),
            flag(used.is_some()),
            ratio,
            flag(used.is_some_and(|one| one.level % 5 == 0)),
        ];
        features[LEVEL_FEATURES - OWN_FEATURES..]
            .iter_mut()
            .zip(own)
            .for_each(|(feature, value)| feature.1 = value);
    }

    /// The one value at which the main levels that are not `pinned` would give the combat level.
    fn level_left(&self, pinned: impl Fn(Stat) -> Option<f32>) -> Option<f32> {
        let (mut left, mut shares) = (40.0 * self.evidence.combat_level()? as f32 + 20.0, 0.0);
        for &stat in self.style.main_levels().iter().chain(&[Stat::Hitpoints]) {
            let share = match stat {
                Stat::Attack | Stat::Strength => 13.0,
                Stat::Ranged | Stat::Magic => 19.5,
                _ => 10.0,
            };
            match pinned(stat) {
                Some(level) => left -= share * level,
                None => shares += share,
            }
        }
        (shares > 0.0).then(|| (left / shares).max(0.0))
    }

    pub fn features(&self, regime: Option<Regime>) -> [Feature; LEVEL_FEATURES] {
        let (evidence, stats, hit) = (self.evidence, &self.evidence.stats, self.hit.as_ref());
        let known = |stat| evidence.level(stat).map(|level| level as f32);
        let power = known(self.style.power()).or(hit.map(Hit::middle));
        let balanced = self.level_left(|stat| known(stat).filter(|_| stat == Stat::Hitpoints));
        let left =
            self.level_left(|stat| if stat == self.style.power() { power } else { known(stat) });

        // Each is the logarithm of a ratio to the usual level at this scale, and 0 if not known.
        let base = log_level(self.scale) - 0.15;
        let relative = |level: Option<f32>| {
            level.map_or(0.0, |level| log_level(level) - base).clamp(-2.5, 2.5)
        };
        let size = log_level(self.scale * evidence.shrunk_by.unwrap_or(1) as f32).min(7.2) - 4.3;
        let [health, power, balanced, left] =
            [known(Stat::Hitpoints), power, balanced, left].map(relative);
        let hit_gap = hit.map_or(0.0, |hit| relative(Some(hit.middle())) - balanced);
        let gives_hit = |level: f32| hit.is_some_and(|hit| hit.levels.contains(&(level as i64)));

        let hitpoints = evidence.hitpoints();
        let hand_set = flag(regime == Some(Regime::HandSet));
        let is_magic = flag(self.style == Style::Magic);
        let also = |style| flag(style != self.style && evidence.uses(style));
        let defences = [Stat::StabDefence, Stat::SlashDefence, Stat::CrushDefence];
        let bonuses = || Stat::bonuses().filter_map(|stat| stats.whole(stat)).filter(|b| *b != 0);
        let has_bonuses = bonuses().next().is_some();
        let attack_bonus = stats.attack_bonus(self.style);
        let other_bonus =
            |style| flag(style != self.style && style::offensive_bonus(evidence, style) > 0);
        let whole = |stat, usual: i64| stats.whole(stat).unwrap_or(usual).clamp(1, 8) as f32;
        let is_secondhand = flag(evidence.doubt != Doubt::Little);
        let namesake = evidence.namesakes.first();
        let gap = namesake
            .zip(evidence.combat_level())
            .map_or(0.0, |(one, level)| one.gap_to(level).clamp(-2.5, 2.5));
        let beyond_namesake = |stat: Stat, own: Option<f32>| {
            own.zip(self.suggestion(stat))
                .map_or(0.0, |(own, theirs)| (log_level(own) - theirs.scaled).clamp(-2.0, 2.0))
        };
        let more_hitpoints = beyond_namesake(Stat::Hitpoints, known(Stat::Hitpoints));
        let more_power = beyond_namesake(self.style.power(), hit.map(Hit::middle));
        [
            ("always", 1.0, 10.0),
            ("scale", size, 2.0),
            ("scale_squared", size * size / 2.0, 1.0),
            ("no_combat_level", flag(evidence.combat_level().is_none()), 2.0),
            ("no_hitpoints", flag(hitpoints.is_none()), 2.0),
            ("no_hit", flag(hit.is_none()), 2.0),
            ("hitpoints", health, 3.0),
            ("hitpoints_unusual", health.abs(), 2.0),
            ("hitpoints_by_5", flag(hitpoints.is_some_and(|h| h % 5 == 0)), 2.0),
            ("hitpoints_by_10", flag(hitpoints.is_some_and(|h| h % 10 == 0)), 1.0),
            ("hitpoints_give_hit", flag(known(Stat::Hitpoints).is_some_and(gives_hit)), 2.0),
            ("power", power, 3.0),
            ("balanced", balanced, 3.0),
            ("left_over", left, 3.0),
            ("hit_unusual", hit_gap.abs().sqrt(), 3.0),
            ("hit_too_high", hit_gap.max(0.0), 2.0),
            ("hit_exact", flag(hit.is_some_and(|hit| hit.is_exact)), 2.0),
            ("hit_unsolved", flag(hit.is_some_and(|hit| !hit.is_solved)), 3.0),
            ("ranged", flag(self.style == Style::Ranged), 2.0),
            ("magic", is_magic, 2.0),
            ("magic_power", is_magic * power, 2.0),
            ("magic_hit_high", is_magic * power.max(0.0), 4.0),
            ("hit_near", flag(hit.is_some()) * (-8.0 * hit_gap.abs()).exp(), 2.0),
            (
                "hit_round",
                flag(hit.is_some_and(|hit| hit.levels.clone().any(|level| level % 50 == 0))),
                2.0,
            ),
            (
                "hitpoints_are_level",
                flag(hitpoints.is_some() && hitpoints == evidence.combat_level()),
                2.0,
            ),
            ("hitpoints_near", flag(hitpoints.is_some()) * (-6.0 * health.abs()).exp(), 2.0),
            ("magic_bonus", is_magic * flag(stats.whole(Stat::MagicStrength) > Some(0)), 4.0),
            ("secondhand_hit_unusual", is_secondhand * hit_gap.abs().sqrt(), 6.0),
            ("also_melee", also(Style::Melee), 2.0),
            ("also_ranged", also(Style::Ranged), 2.0),
            ("also_magic", also(Style::Magic), 2.0),
            ("bonuses_unknown", flag(!stats.has_bonuses()), 1.0),
            ("bonuses_zero", flag(stats.has_bonuses() && !has_bonuses), 1.0),
            ("bonuses_by_5", flag(has_bonuses && bonuses().all(|bonus| bonus % 5 == 0)), 1.0),
            ("attack_bonus", bonus(attack_bonus), 1.0),
            ("strength_bonus", bonus(stats.get(self.style.strength_bonus())), 1.0),
            ("side_ranged_bonus", other_bonus(Style::Ranged), 2.0),
            ("side_magic_bonus", other_bonus(Style::Magic), 2.0),
            (
                "melee_defence",
                defences.map(|stat| bonus(stats.get(stat))).iter().sum::<f32>() / 3.0,
                1.0,
            ),
            ("magic_defence", bonus(stats.get(Stat::MagicDefence)), 1.0),
            ("ranged_defence", bonus(stats.get(Stat::RangedDefence)), 1.0),
            ("attack_speed", (whole(Stat::AttackSpeed, 4) - 4.0) / 2.0, 1.0),
            ("size", whole(Stat::Size, 1).ln(), 1.0),
            (
                "known_attack",
                relative(known(Stat::Attack).filter(|_| self.style == Style::Melee)),
                2.0,
            ),
            ("known_defence", relative(known(Stat::Defence)), 2.0),
            (
                "known_level",
                flag(self.style.main_levels().iter().any(|stat| stats.has(*stat))),
                1.0,
            ),
            ("secondhand", is_secondhand, 2.0),
            ("secondhand_hit_gap", is_secondhand * hit_gap, 2.0),
            ("copied", flag(evidence.doubt == Doubt::Copied), 2.0),
            ("other_style", flag(regime == Some(Regime::OtherStyle)), 3.0),
            ("hand_set", hand_set, 3.0),
            ("hand_set_scale", hand_set * size, 2.0),
            ("hand_set_hitpoints", hand_set * health, 2.0),
            ("hand_set_power", hand_set * power, 2.0),
            ("hand_set_left_over", hand_set * left, 2.0),
            ("hand_set_hit_unusual", hand_set * hit_gap.abs().sqrt(), 4.0),
            ("boss", size.clamp(0.5, 1.5) - 0.5, 4.0),
            ("little_left_over", (-left - 0.4).max(0.0), 5.0),
            ("secondhand_hitpoints_unusual", is_secondhand * health.abs(), 4.0),
            ("secondhand_at_a_distance", is_secondhand * flag(self.style != Style::Melee), 5.0),
            ("side_melee_bonus", other_bonus(Style::Melee), 4.0),
            ("namesake", flag(namesake.is_some()), 4.0),
            ("namesake_gap", gap, 4.0),
            (
                "namesake_distance",
                if namesake.is_some() { gap.abs().sqrt() - 0.5 } else { 0.0 },
                10.0,
            ),
            ("namesake_hand_set", flag(namesake.is_some_and(|one| one.is_hand_set())), 5.0),
            (
                "namesake_other_style",
                flag(namesake.and_then(|one| one.style).is_some_and(|style| style != self.style)),
                5.0,
            ),
            ("more_hitpoints", more_hitpoints, 4.0),
            ("other_hitpoints", more_hitpoints.abs(), 5.0),
            ("more_power", more_power, 4.0),
            ("other_power", more_power.abs(), 5.0),
            ("namesakes_is_one", 0.0, 6.0),
            ("namesakes_is_used", 0.0, 6.0),
            ("namesakes_level", 0.0, 4.0),
            ("namesakes_is_round", 0.0, 4.0),
        ]
    }
}

pub(crate) fn style_features(evidence: &Evidence) -> [Feature; STYLE_FEATURES] {
    let stats = &evidence.stats;
    let by_rule = style::infer(evidence).0;
    let offence = |style| bonus(Some(Tenths::from_x10(style::offensive_bonus(evidence, style))));
    let is_unsolved = |style| flag(evidence.hit(style, style).is_some_and(|hit| !hit.is_solved));
    let size = evidence.combat_level().map_or(0.0, |level| log_level(level as f32).min(7.2) - 4.3);
    let speed = stats.whole(Stat::AttackSpeed).unwrap_or(4).clamp(1, 8) as f32;
    let namesake_uses =
        |style| flag(evidence.namesakes.first().is_some_and(|one| one.style == Some(style)));
    [
        ("always", 1.0, 10.0),
        ("scale", size, 1.0),
        ("rule_says_ranged", flag(by_rule == Style::Ranged), 4.0),
        ("rule_says_magic", flag(by_rule == Style::Magic), 4.0),
        ("name_says_ranged", flag(evidence.name_suggests == Some(Style::Ranged)), 4.0),
        ("name_says_magic", flag(evidence.name_suggests == Some(Style::Magic)), 4.0),
        ("melee_bonus", offence(Style::Melee), 1.0),
        ("ranged_bonus", offence(Style::Ranged), 1.0),
        ("magic_bonus", offence(Style::Magic), 1.0),
        ("melee_hit_unsolved", is_unsolved(Style::Melee), 3.0),
        ("ranged_hit_unsolved", is_unsolved(Style::Ranged), 3.0),
        ("magic_hit_unsolved", is_unsolved(Style::Magic), 3.0),
        ("slash_defence", bonus(stats.get(Stat::SlashDefence)), 1.0),
        ("magic_defence", bonus(stats.get(Stat::MagicDefence)), 1.0),
        ("ranged_defence", bonus(stats.get(Stat::RangedDefence)), 1.0),
        ("attack_speed", (speed - 4.0) / 2.0, 1.0),
        ("namesake_melee", namesake_uses(Style::Melee), 4.0),
        ("namesake_ranged", namesake_uses(Style::Ranged), 4.0),
        ("namesake_magic", namesake_uses(Style::Magic), 4.0),
    ]
}
