//! The test for a write that nobody looked at. Each fill of a gap and each safe fix must pass it.
//!
//! That we know which monster a record is, and that it fights, is settled by the survey.

use npcstat_core::formulas::Player;
use npcstat_core::oddness::{self, limits};
use npcstat_core::stats::{Stat, StatSet, Stats, Style};
use npcstat_servers::Claim;

use super::Context;
use crate::decide::{Hazards, Reason, RowId};

/// What decides how long a monster lasts. Its other values decide what it does to a player.
const DEFENDING: StatSet = StatSet::of(&[
    Stat::Hitpoints,
    Stat::Defence,
    Stat::StabDefence,
    Stat::SlashDefence,
    Stat::CrushDefence,
    Stat::MagicDefence,
    Stat::RangedDefence,
    Stat::DefenceRating,
    Stat::MeleeDefenceRating,
    Stat::StabDefenceRating,
    Stat::SlashDefenceRating,
    Stat::CrushDefenceRating,
    Stat::RangedDefenceRating,
    Stat::MagicDefenceRating,
]);

impl Context<'_> {
    /// The guesses that hardly any real monster of its combat level reaches.
    fn guesses_out_of_range(&self, row: RowId) -> StatSet {
        let (wanted, mut stats) = (&self.wanted[row.0], StatSet::default());
        // A design's gaps are filled to suit its own values, whatever combat level it shows.
        let level =
            wanted.row.combat_level().filter(|_| self.examination.intents[row.0].custom.is_none());
        let Some(level @ 1..) = level else { return stats };
        for stat in
            (wanted.row.stats.keys() & (StatSet::LEVELS | StatSet::HITS | Stat::Hitpoints)).iter()
        {
            let Some(value) =
                wanted.row.stats.get(stat).filter(|_| wanted.kind(stat).is_uncertain())
            else {
                continue;
            };
            let typical = oddness::typical(stat, level)
                * self.examination.scaling.factor(stat).unwrap_or(1.0);
            let most = if stat == Stat::Hitpoints {
                limits::GUESSED_HITPOINTS
            } else {
                limits::GUESSED_LEVEL
            };
            if oddness::times(stat, value.to_f64(), typical) > most {
                stats |= if stat.is_hit() { StatSet::HITS } else { stat.into() };
            }
        }
        stats | wanted.ratings_of(stats)
    }

    /// Whether our health or our hit, beside the owner's other one, would hit for more than the health.
    fn mixes_units(&self, row: RowId, staying: &Stats) -> bool {
        let wanted = &self.wanted[row.0];
        let (ours, health) = (&wanted.row.stats, StatSet::HITS | Stat::Hitpoints);
        let exceeds = |monster: &Stats| {
            monster
                .main_hit()
                .zip(monster.get(Stat::Hitpoints))
                .is_some_and(|(hit, health)| hit > health)
        };
        let mut after = ours.only(health | Stat::Style);
        after.overlay(&staying.only(health));
        let is_really_so = exceeds(ours)
            && [Stat::Hitpoints, Stat::MaxHit].iter().all(|stat| wanted.is_real(*stat))
            || self.examination.claims(row).iter().any(|one| one.is_borne_out);
        staying.keys().meets(health)
            && exceeds(&after)
            && !is_really_so
            && !wanted.kept.meets(health)
    }

    /// The values that would take a known monster's fight further from the real one, beside those that stay.
    fn worsening(&self, row: RowId, claims: &[Claim], staying: &Stats) -> StatSet {
        let (survey, wanted) = (self.survey, &self.wanted[row.0]);
        let ours = &wanted.row.stats;
        let main = ours.style().unwrap_or(Style::Melee).main_levels();
        let is_known = self.examination.intents[row.0].custom.is_none()
            && main.iter().chain(&[Stat::Hitpoints]).all(|stat| wanted.is_real(*stat));
        if !is_known
            || staying
                .values()
                .all(|(stat, value)| ours.value(stat).map(|own| own.plain()) == Some(value.plain()))
        {
            return StatSet::default();
        }
        let written: StatSet = survey
            .tree()
            .server()
            .fields()
            .filter(|field| field.is_written())
            .map(|field| field.stat)
            .collect();
        let real = ours.only(written | StatSet::HITS | Stat::Style);
        let mut after = real.clone();
        after.overlay(staying);
        let player = Player::against(wanted.row.combat_level().unwrap_or(1), Style::Melee);
        let [real, before, after] = [real, survey.tree().stats_of(claims), after]
            .map(|held| player.fight(&survey.in_fight(row, wanted, held, self.rules), self.rules));
        let mut stats = StatSet::default();
        for (side, [real, before, after]) in [
            (DEFENDING, [real, before, after].map(|fight| fight.seconds_to_kill)),
            (
                StatSet::ALL - DEFENDING,
                [real, before, after]
                    .map(|fight| fight.damage_a_second + npcstat_core::formulas::UNFELT_DAMAGE),
            ),
        ] {
            let off = |own: f64| own.max(real) / own.min(real);
            if off(after) > limits::WORSE_FIGHT * off(before) {
                stats |= side;
            }
        }
        stats
    }

    /// Which of a monster's values fail the test, and why. `is_replaced` picks the owner's values that go.
    pub(super) fn hazards(&self, row: RowId, is_replaced: impl Fn(&Claim) -> bool) -> Hazards {
        let (tree, wanted) = (self.survey.tree(), &self.wanted[row.0]);
        let claims: Vec<Claim> = self
            .examination
            .claims(row)
            .iter()
            .map(|one| one.claim)
            .filter(|claim| claim.is_used)
            .collect();
        let mut staying = tree.stats_of(&claims);
        staying.remove(
            claims
                .iter()
                .filter(|claim| is_replaced(claim))
                .map(|claim| claim.stat)
                .collect::<StatSet>(),
        );
        let only_if =
            |applies: bool, stats: StatSet| if applies { stats } else { StatSet::default() };
        let all = [
            (
                only_if(self.mixes_units(row, &staying), StatSet::HITS | Stat::Hitpoints),
                Reason::OtherUnit,
            ),
            (only_if(!wanted.knows_bonuses, Stat::ratings().collect()), Reason::BonusesUnknown),
            (self.guesses_out_of_range(row), Reason::UnlikelyGuess),
            (self.worsening(row, &claims, &staying), Reason::WorseFight),
        ];
        all.into_iter().filter(|(stats, _)| !stats.is_empty()).collect()
    }
}
