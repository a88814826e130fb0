//! What the name of a key says that it holds.

use super::column::Column;
use crate::syntax::Step;
use npcstat_core::stats::MeleeType;
use npcstat_core::stats::Stat;
use npcstat_core::stats::Style;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Hint {
    /// The name says nothing, so only the values can.
    Nothing,
    /// It is an animation, a delay or anything else that is no stat.
    Other,
    /// It stands for a level and a bonus together, and only the server's code says how.
    Rating,
    /// Some servers use the name for another thing: `attack` may be a level or a rating.
    Perhaps(Stat),
    Surely(Stat),
}

const NO_STATS: &str = "anim anims animation animations emote sound sounds audio gfx graphic graphics \
    projectile respawn death spawn distance radius xp exp experience slayer poison venom toxin size block \
    defend regen chance min height model models walk follow aggression aggressive aggro weakness \
    task price cost value hunt wander drop drops loot";
const HEALTH: &str = "hitpoints hitpoint hp health lifepoints lifepoint lp life constitution";
const HITS: &str = "maxhit maximumhit maxdamage maximumdamage maxdmg hitmax damage";
const PACE: &str = "speed delay ticks rate cooldown";
/// The game's own order of skills, which servers use as ids.
const SKILLS: [(&str, Stat); 6] = [
    ("0", Stat::Attack),
    ("1", Stat::Defence),
    ("2", Stat::Strength),
    ("3", Stat::Hitpoints),
    ("4", Stat::Ranged),
    ("6", Stat::Magic),
];

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

/// The words of a name in any letter case: `maxHit`, `MAX_HIT` and `max-hit` are alike.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        previous = letter;
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The same, with one spelling for each word, and with common compounds parted.
fn plain_words(name: &str) -> Vec<String> {
    let mut plain = Vec::new();
    for word in words(name) {
        let word = word.replace("defense", "defence");
        let ending = ["defence", "attack", "bonus", "level", "rate", "speed", "type", "style"]
            .into_iter()
            .find(|end| word.len() > end.len() + 2 && word.ends_with(end));
        let (first, second) = word.split_at(word.len() - ending.map_or(0, str::len));
        for part in [first, second].into_iter().filter(|part| !part.is_empty()) {
            plain.push(
                match part {
                    "att" | "atk" | "offensive" | "accuracy" => "attack",
                    "str" => "strength",
                    "def" | "defensive" | "defences" => "defence",
                    "range" | "ranging" => "ranged",
                    "mage" => "magic",
                    "lvl" | "levels" | "skills" | "skill" => "level",
                    "bonuses" => "bonus",
                    part => part,
                }
                .to_owned(),
            );
        }
    }
    plain
}

fn is_spelled(key: &str, list: &str) -> bool {
    is_among(&words(key).concat(), list)
}

pub(super) fn is_id(key: &str) -> bool {
    is_spelled(key, "id ids npcid npcids npc gameid npctype mobid monsterid identifier")
}

/// The skill that a number or a word stands for.
pub(super) fn skill(text: &str) -> Option<Stat> {
    let word = plain_words(text).concat();
    if is_among(&word, HEALTH) {
        return Some(Stat::Hitpoints);
    }
    SKILLS.iter().find(|(id, stat)| *id == word || stat.column() == word).map(|(_, stat)| *stat)
}

pub(super) fn is_loot(key: &str) -> bool {
    is_spelled(key, "drops droptable loot")
}

pub(super) fn is_table_of_parents(key: &str) -> bool {
    is_spelled(key, "presets templates parents")
}

impl Column {
    /// The last key of its path, or its heading.
    pub fn key(&self) -> &str {
        let key = self.path.iter().rev().find_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            _ => None,
        });
        self.heading.as_deref().or(key).unwrap_or_default()
    }

    /// Whether it lies at the top of a record, or is the first of a list that does.
    pub fn is_at_top(&self) -> bool {
        matches!(self.path[..], [_] | [_, Step::Index(0)])
    }

    /// Whether it is a slot of a list such as `stats` or `skills`.
    pub fn is_in_list_of_stats(&self) -> bool {
        self.path.list().is_some()
            && plain_words(self.key()).iter().any(|word| is_among(word, "stats level"))
    }

    pub fn is_called(&self, list: &str) -> bool {
        is_spelled(self.key(), list)
    }

    pub fn hint(&self) -> Hint {
        let own = plain_words(self.key());
        let mut outer = Vec::new();
        for step in &self.path[..self.path.len() - 1] {
            if let Step::Key(key) = step {
                outer.extend(plain_words(key));
            }
        }
        // A bare `aggressive` is a flag, and a list of that name holds attack bonuses.
        let is_other = |word: &String| {
            is_among(word, NO_STATS) && !(word == "aggressive" && self.path.list().is_some())
        };
        let is_reach = words(self.key()).concat() == "attackrange";
        if own.iter().chain(&outer).any(is_other) || is_reach || is_id(self.key()) {
            return Hint::Other;
        }
        if let [.., Step::Where(_, which), _] = &self.path[..] {
            let is_level = own == ["level"] || own == ["value"];
            return skill(which).filter(|_| is_level).map_or(Hint::Other, Hint::Surely);
        }
        if self.path.list().is_some() {
            return Hint::Nothing;
        }
        hint_of(&own, &outer)
    }
}

/// `own` are the words of a key, and `outer` those of the tables around it.
fn hint_of(own: &[String], outer: &[String]) -> Hint {
    let has = |word: &str| own.iter().any(|own| own == word);
    let has_anywhere = |word: &str| has(word) || outer.iter().any(|outer| outer == word);
    let without = |dropped: &str| -> String {
        own.iter().filter(|word| !is_among(word, dropped)).map(String::as_str).collect()
    };
    let style = Style::ALL.into_iter().find(|style| has_anywhere(style.name()));
    if is_among(&without("max maximum base level npc total"), HEALTH) {
        return Hint::Surely(Stat::Hitpoints);
    }
    if is_among(&without("stab slash crush"), HITS)
        && MeleeType::ALL.iter().any(|own| has(own.name()))
    {
        // Which of a monster's melee hits applies is for the server's code to say.
        return Hint::Other;
    }
    if is_among(&without("melee ranged magic base npc"), HITS) || own == ["max"] && style.is_some()
    {
        let is_bonus = has("damage") && !has("max") && style.is_some();
        return if is_bonus {
            Hint::Nothing
        } else {
            Hint::Surely(style.map_or(Stat::MaxHit, Style::max_hit))
        };
    }
    if own.iter().any(|word| is_among(word, PACE)) {
        let is_of_attack = is_among(&without(PACE), "attack combat") || own == ["speed"];
        let is_main = style.is_none_or(|style| style == Style::Melee);
        return if is_of_attack && is_main { Hint::Surely(Stat::AttackSpeed) } else { Hint::Other };
    }
    if has("style")
        || has("type") && ["attack", "combat", "fight", "damage"].into_iter().any(has_anywhere)
    {
        return Hint::Surely(Stat::Style);
    }
    let level = Stat::LEVELS.into_iter().find(|level| without("level base npc") == level.column());
    let is_in_bonuses = outer.iter().any(|word| is_among(word, "bonus attack defence"));
    match level {
        Some(level) if has("level") || has_anywhere("level") && !is_in_bonuses => {
            Hint::Surely(level)
        }
        Some(level) if !is_in_bonuses => Hint::Perhaps(level),
        _ if without("stab slash crush melee ranged magic attack defence strength bonus")
            .is_empty() =>
        {
            bonus_hint(&has, &has_anywhere)
        }
        _ => Hint::Nothing,
    }
}

fn bonus_hint(has: &dyn Fn(&str) -> bool, has_anywhere: &dyn Fn(&str) -> bool) -> Hint {
    let melee_type = MeleeType::ALL.into_iter().find(|own| has(own.name()));
    let style = Style::ALL.into_iter().find(|style| has(style.name()));
    if has_anywhere("defence") {
        return match (melee_type, style) {
            (Some(melee_type), _) => Hint::Perhaps(melee_type.defence_bonus()),
            (_, Some(Style::Ranged)) => Hint::Perhaps(Stat::RangedDefence),
            (_, Some(Style::Magic)) => Hint::Perhaps(Stat::MagicDefence),
            _ => Hint::Rating,
        };
    }
    if has("strength") {
        return Hint::Perhaps(style.unwrap_or(Style::Melee).strength_bonus());
    }
    match (melee_type, has_anywhere("attack")) {
        (Some(melee_type), true) => Hint::Perhaps(melee_type.attack_bonus()),
        (None, true) if style.is_some() || has("attack") => {
            Hint::Perhaps(style.unwrap_or(Style::Melee).attack_bonus())
        }
        _ => Hint::Nothing,
    }
}
