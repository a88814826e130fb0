//! RuneScape before the Evolution of Combat, and Old School. A round is a tick with an attack.

use super::fight::{Fight, MAX_ROUNDS};
use super::race::{self, Attacks};
use super::sheet::Sheet;
use super::{Opening, Rules, Side};
use npcstat_core::error::Result;
use npcstat_core::formulas::{self, Player, SECONDS_PER_TICK};
use npcstat_core::stats::{MeleeType, Scale, Stat, Stats, Style, Tenths, Unit};

const MOST: i64 = 655_350;

#[derive(Clone, Copy, PartialEq)]
enum Stance {
    Accurate,
    Aggressive,
    Defensive,
    Controlled,
    Rapid,
    Longrange,
    Autocast,
}

const STANCES: [(&str, Stance); 7] = [
    ("accurate", Stance::Accurate),
    ("aggressive", Stance::Aggressive),
    ("defensive", Stance::Defensive),
    ("controlled", Stance::Controlled),
    ("rapid", Stance::Rapid),
    ("longrange", Stance::Longrange),
    ("autocast", Stance::Autocast),
];

impl Stance {
    /// What it adds to accuracy, to damage and to defence. `None` if the style has no such stance.
    fn boosts(self, style: Style) -> Option<[i64; 3]> {
        let [accuracy, damage, defence] = match (self, style) {
            (Self::Accurate, Style::Ranged) => [3, 3, 0],
            (Self::Accurate, _) => [3, 0, 0],
            (Self::Aggressive, _) => [0, 3, 0],
            (Self::Defensive, _) | (Self::Longrange, Style::Ranged | Style::Magic) => [0, 0, 3],
            (Self::Controlled, _) => [1, 1, 1],
            (Self::Rapid, Style::Ranged) | (Self::Autocast, Style::Magic) => [0; 3],
            _ => return None,
        };
        // Magic accuracy starts from the level + 9, to which the accurate stance adds 2.
        Some([accuracy.max((style == Style::Magic).into()), damage, defence])
    }
}

/// The attack bonus that a melee attack uses, and the defence bonus that it meets.
const ATTACK_TYPES: [(&str, (Stat, Stat)); 3] = [
    ("stab", (Stat::StabAttack, Stat::StabDefence)),
    ("slash", (Stat::SlashAttack, Stat::SlashDefence)),
    ("crush", (Stat::CrushAttack, Stat::CrushDefence)),
];

struct Fighter {
    is_player: bool,
    is_familiar: bool,
    counts_tenths: bool,
    style: Style,
    /// As on the sheet.
    stats: Stats,
    /// After drains, prayers and curses.
    levels: Stats,
    boosts: [i64; 3],
    speed: u64,
    attack_type: (Stat, Stat),
    summoning_defence: Option<i64>,
}

fn read_stats(sheet: &mut Sheet) -> Stats {
    let scale = if sheet.has("lifepoints") { Scale::X10 } else { Scale::X1 };
    let mut stats = Stats::default();
    for &stat in Stat::ALL.iter().filter(|stat| **stat != Stat::Style) {
        let name = if (stat, scale) == (Stat::Hitpoints, Scale::X10) {
            "lifepoints"
        } else {
            stat.column()
        };
        let value = match stat.unit() {
            Unit::Health => sheet.optional_number(name, 0..=MOST).map(|number| scale.read(number)),
            Unit::Level | Unit::Tiles => sheet.optional_whole(name, 0..=MOST).map(Tenths::from_x1),
            Unit::Ticks => sheet.optional_whole(name, 1..=MOST).map(Tenths::from_x1),
            _ => sheet.optional_number(name, -MOST..=MOST).map(|number| Scale::X1.read(number)),
        };
        stats.set(stat, value);
        if stat == Stat::Hitpoints {
            sheet.require(name);
            if value == Some(Tenths::default()) {
                sheet.reject(name, "must be above 0");
            }
        }
        if stat == Stat::Hitpoints || stat.is_level() {
            ["low", "high"].into_iter().for_each(|end| sheet.ignore(&format!("{stat}_{end}")));
        }
    }
    [
        "id",
        "source",
        "notes",
        "hand_set_chance",
        "all_styles",
        "game",
        "guessed",
        "corrected",
        "formula_max_hit",
        "grade",
        "review",
        "borrowed",
    ]
    .into_iter()
    .for_each(|name| sheet.ignore(name));
    stats
}

impl Fighter {
    fn read(sheet: &mut Sheet) -> Self {
        let stats = read_stats(sheet);
        let is_player = sheet.choice("kind", &[("npc", false), ("player", true)]) == Some(true);
        let mut levels = Stats::default();
        for stat in Stat::LEVELS {
            let drain = sheet.optional_whole(&format!("{stat}_drain"), 0..=MOST).unwrap_or(0);
            let prayer = format!("{stat}_prayer");
            let percent = sheet.optional_number(&prayer, -100..=100).unwrap_or(0.0);
            if percent > 0.0 && !is_player {
                sheet.reject(&prayer, "cannot be above 0, as an NPC uses no prayer");
            }
            let after = |level: i64| {
                (level - drain).max(0) * (1000 + (percent * 10.0).round() as i64) / 1000
            };
            levels.set_whole(stat, stats.whole(stat).map(after));
        }
        let stance = sheet.choice("stance", &STANCES);
        if !is_player && stance.is_some_and(|stance| stance != Stance::Controlled) {
            sheet.reject(
                "stance",
                "is always controlled for an NPC; a player has kind = \"player\"",
            );
        }
        let stance =
            stance.unwrap_or(if is_player { Stance::Accurate } else { Stance::Controlled });
        let style = sheet
            .choice("style", &Style::ALL.map(|style| (style.name(), style)))
            .unwrap_or(Style::Melee);
        if stance.boosts(style).is_none() {
            sheet.reject("stance", &format!("is not one for the style {style}"));
        }
        let best_type = ATTACK_TYPES
            .map(|(_, pair)| pair)
            .into_iter()
            .max_by_key(|(bonus, _)| stats.whole(*bonus).unwrap_or(0));
        let fractions = [Stat::Hitpoints, Stat::MaxHit]
            .map(|stat| stats.get(stat).is_some_and(|value| !value.is_whole()));
        Self {
            is_player,
            is_familiar: sheet.flag("familiar"),
            counts_tenths: sheet.has("lifepoints") || fractions.contains(&true),
            style,
            boosts: stance.boosts(style).unwrap_or_default(),
            speed: (stats.whole(Stat::AttackSpeed).unwrap_or(4)
                - i64::from(stance == Stance::Rapid))
            .max(1) as u64,
            attack_type: sheet
                .choice("attack_type", &ATTACK_TYPES)
                .or(best_type)
                .unwrap_or(ATTACK_TYPES[2].1),
            summoning_defence: sheet.optional_whole("summoning_defence", -MOST..=MOST),
            stats,
            levels,
        }
    }

    /// Only the levels that this fight uses are required.
    fn level(&self, stat: Stat, sheet: &mut Sheet) -> i64 {
        sheet.require(stat.column());
        self.levels.whole(stat).unwrap_or(0)
    }

    fn attack_roll(&self, sheet: &mut Sheet) -> i64 {
        let own_type = self.stats.whole(self.attack_type.0).filter(|_| self.style == Style::Melee);
        let bonus = own_type.or(self.stats.whole(self.style.attack_bonus())).unwrap_or(0);
        formulas::roll(self.level(self.style.main_levels()[0], sheet) + self.boosts[0] + 8, bonus)
    }

    fn defence_roll(&self, attacker: &Self, sheet: &mut Sheet) -> i64 {
        let (level, bonus) = match attacker.style {
            Style::Melee => (self.level(Stat::Defence, sheet), attacker.attack_type.1),
            Style::Ranged => (self.level(Stat::Defence, sheet), Stat::RangedDefence),
            Style::Magic if self.is_player => (
                7 * self.level(Stat::Magic, sheet) / 10 + 3 * self.level(Stat::Defence, sheet) / 10,
                Stat::MagicDefence,
            ),
            Style::Magic => (self.level(Stat::Magic, sheet), Stat::MagicDefence),
        };
        let bonus = self.stats.whole(bonus).unwrap_or(0);
        let blended = self.summoning_defence.filter(|_| attacker.is_familiar);
        let bonus = blended.map_or(bonus, |summoning| (7 * bonus + 3 * summoning).div_euclid(10));
        formulas::roll(level + self.boosts[2] + 8, bonus)
    }

    fn as_player(&self, sheet: &mut Sheet) -> Player {
        let bonus = |stat| self.stats.whole(stat).unwrap_or(0);
        let (accuracy, melee_type) = (
            self.style.main_levels()[0],
            MeleeType::ALL.into_iter().find(|own| own.defence_bonus() == self.attack_type.1),
        );
        let own_type = self.stats.whole(self.attack_type.0).filter(|_| self.style == Style::Melee);
        let melee_defence =
            MeleeType::ALL.iter().map(|own| bonus(own.defence_bonus())).sum::<i64>() / 3;
        Player {
            level: self.stats.whole(accuracy).unwrap_or(1),
            style: self.style,
            melee_type: melee_type.unwrap_or(MeleeType::Slash),
            // A player's rolls count on the accurate stance.
            attack_level: self.level(accuracy, sheet) + self.boosts[0] - 3,
            defence_level: self.level(Stat::Defence, sheet) + self.boosts[2],
            attack_bonus: own_type.unwrap_or(bonus(self.style.attack_bonus())),
            defence_bonuses: [melee_defence, bonus(Stat::RangedDefence), bonus(Stat::MagicDefence)],
            max_hit: self.max_hit(sheet) / 10,
            attack_speed: self.speed as i64,
            strength: None,
            prayers: [0, 0],
        }
    }

    /// In tenths.
    fn max_hit(&self, sheet: &mut Sheet) -> i64 {
        let (power, bonus) =
            (self.style.power(), self.stats.get(self.style.strength_bonus()).unwrap_or_default());
        // The formula has an NPC's stance built in.
        let from_level =
            |level: i64| formulas::exact_max_hit(level + self.boosts[1] - 1, bonus).x10().max(0);
        match (self.stats.hit(self.style, self.style).map(Tenths::x10), self.style) {
            (spell, Style::Magic) if self.is_player => {
                if spell.is_none() {
                    sheet.require(Stat::MaxHit.column());
                }
                spell.unwrap_or(0) * (1000 + bonus.x10()).max(0) / 1000
            }
            (Some(spell), Style::Magic) => spell,
            // A given hit rises and falls with its level, as the formula's would.
            (Some(given), _) => match self.stats.whole(power).zip(self.levels.whole(power)) {
                Some((before, after)) if before != after => {
                    (i128::from(given) * i128::from(from_level(after))
                        / i128::from(from_level(before).max(1))) as i64
                }
                _ => given,
            },
            (None, _) => from_level(self.level(power, sheet)),
        }
    }
}

/// The player that a sheet describes.
pub fn player_of(mut sheet: Sheet) -> Result<Player> {
    sheet.name();
    let player = Fighter::read(&mut sheet).as_player(&mut sheet);
    super::sheet::finish([sheet.clone(), sheet]).map(|()| player)
}

/// The chance of a side to hit by a server's rolls, where one side is a player and the other has ratings.
fn chance_by_ratings(fighters: &[Fighter; 2], sheets: &mut [Sheet; 2], side: Side) -> Option<f64> {
    let at = (0..2).find(|at| fighters[*at].is_player && !fighters[1 - at].is_player)?;
    let (rolls, mut monster) = (sheets[1 - at].rolls?, fighters[1 - at].stats.clone());
    monster.set_style(fighters[1 - at].style);
    let player = fighters[at].as_player(&mut sheets[at]);
    if side == at {
        rolls.chance_to_hit(&player, &monster)
    } else {
        rolls.chance_to_be_hit(&player, &monster)
    }
}

#[derive(Clone)]
pub(super) struct RuneScape {
    sides: [Attacks; 2],
    /// Damage is counted in whole hitpoints, or in tenths if either sheet is.
    units_per_hitpoint: f64,
    next_tick: [u64; 2],
}

impl Rules for RuneScape {
    fn new(sheets: &mut [Sheet; 2]) -> Self {
        let fighters = sheets.each_mut().map(Fighter::read);
        let tenths_per_unit =
            if fighters.iter().any(|fighter| fighter.counts_tenths) { 1 } else { 10 };
        let sides = [0, 1].map(|side| {
            let (own, other) = (&fighters[side], &fighters[1 - side]);
            let defence = other.defence_roll(own, &mut sheets[1 - side]);
            Attacks {
                hit_chance: chance_by_ratings(&fighters, sheets, side).unwrap_or_else(|| {
                    formulas::hit_chance(own.attack_roll(&mut sheets[side]), defence)
                }),
                max_hit: (own.max_hit(&mut sheets[side]) / tenths_per_unit) as usize,
                speed: own.speed,
                health: (other.stats.get(Stat::Hitpoints).map_or(0, Tenths::x10) / tenths_per_unit)
                    as usize,
            }
        });
        Self { sides, units_per_hitpoint: (10 / tenths_per_unit) as f64, next_tick: [0; 2] }
    }

    fn opening(&self, side: Side) -> Opening {
        let Attacks { hit_chance, max_hit, .. } = self.sides[side];
        let max_hit = max_hit as f64 / self.units_per_hitpoint;
        Opening { hit_chance, max_hit, mean_damage: hit_chance * max_hit / 2.0 }
    }

    fn play_round(&mut self, fight: &mut Fight<'_>) {
        let due =
            [0, 1].map(|side| if fight.attacks(side) { self.next_tick[side] } else { u64::MAX });
        for side in fight.order().into_iter().filter(|side| due[*side] <= due[1 - side]) {
            if self.is_out(side) {
                return;
            }
            let attacks = &mut self.sides[side];
            self.next_tick[side] += attacks.speed;
            if fight.happens(attacks.hit_chance) {
                let damage = fight.up_to(attacks.max_hit as i64) as usize;
                attacks.health = attacks.health.saturating_sub(damage);
                let [damage, left] =
                    [damage, attacks.health].map(|units| units as f64 / self.units_per_hitpoint);
                fight.hit(side, damage, left);
            } else {
                fight.miss(side);
            }
        }
    }

    fn is_out(&self, side: Side) -> bool {
        self.sides[1 - side].health == 0
    }

    fn exact_rounds_to_kill(&self, side: Side) -> Option<Option<f64>> {
        Some(self.sides[side].mean_to_kill())
    }

    fn exact_win_chances(&self) -> Option<[f64; 2]> {
        race::win_chances(self.sides, MAX_ROUNDS)
    }

    fn seconds_per_round(&self, side: Side) -> Option<f64> {
        Some(self.sides[side].speed as f64 * SECONDS_PER_TICK)
    }
}
