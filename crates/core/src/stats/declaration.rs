//! The set of stats, declared once. Columns, aliases, check, diff and export derive from it.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

/// What kind of value a stat holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// A whole number from 0 to 65,535.
    Level,
    Ticks,
    Tiles,
    /// Hitpoints or damage, which a file gives either x1 or x10.
    Health,
    /// A signed number, with tenths.
    Bonus,
    /// A number that stands for a level and a bonus together.
    Rating,
    /// 1 for yes, and 0 for no.
    Flag,
    /// Any other signed number.
    Number,
    Style,
}

/// Where an era's caches keep a stat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// A param that holds the value.
    X1(u32),
    /// A param that holds ten times the value.
    X10(u32),
    /// An opcode of the record.
    Opcode,
    /// Nowhere.
    No,
}

struct Declaration {
    column: &'static str,
    unit: Unit,
    /// Before the Evolution of Combat, in Old School, and after the Evolution of Combat.
    keys: [Key; 3],
    /// Other headers and infobox fields, as [`header_key`] spells them.
    aliases: &'static str,
}

macro_rules! stats {
    ($($stat:ident $column:literal $unit:ident $keys:tt $aliases:literal;)*) => {
        /// One column of a table, other than `id` and `name`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Stat {
            $(#[doc = concat!("The column `", $column, "`.")] $stat,)*
        }

        impl Stat {
            /// Every stat, in the order of the columns.
            pub const ALL: &[Self] = &[$(Self::$stat),*];
        }

        const DECLARATIONS: &[Declaration] = {
            use Key::*;
            &[$(Declaration { column: $column, unit: Unit::$unit, keys: $keys, aliases: $aliases }),*]
        };
    };
}

stats! {
    CombatLevel    "combat_level"    Level  [Opcode, Opcode, Opcode] "combat level lvl cb cblevel cblvl combatlvl cmb vislevel";
    Size           "size"            Tiles  [Opcode, Opcode, Opcode] "";
    AttackSpeed    "attack_speed"    Ticks  [X1(14), X1(14), X1(14)] "speed attackrate attackdelay";
    StabAttack     "stab_attack"     Bonus  [X1(0), X1(0), No]       "astab";
    SlashAttack    "slash_attack"    Bonus  [X1(1), X1(1), No]       "aslash";
    CrushAttack    "crush_attack"    Bonus  [X1(2), X1(2), No]       "acrush";
    MagicAttack    "magic_attack"    Bonus  [X1(3), X1(3), No]       "amagic";
    RangedAttack   "ranged_attack"   Bonus  [X1(4), X1(4), No]       "arange";
    StabDefence    "stab_defence"    Bonus  [X1(5), X1(5), No]       "dstab";
    SlashDefence   "slash_defence"   Bonus  [X1(6), X1(6), No]       "dslash";
    CrushDefence   "crush_defence"   Bonus  [X1(7), X1(7), No]       "dcrush";
    MagicDefence   "magic_defence"   Bonus  [X1(8), X1(8), No]       "dmagic";
    RangedDefence  "ranged_defence"  Bonus  [X1(9), X1(9), No]       "drange dstandard";
    MeleeStrength  "melee_strength"  Bonus  [X10(641), X1(10), No]   "strbns strengthbonus";
    RangedStrength "ranged_strength" Bonus  [X10(643), X1(12), No]   "rngbns";
    MagicStrength  "magic_strength"  Bonus  [X10(965), X1(65), No]   "mbns magicdamage";
    Hitpoints      "hitpoints"       Health [No, Opcode, No]         "hp hitpoint maxhp";
    Attack         "attack"          Level  [No, Opcode, No]         "";
    Strength       "strength"        Level  [No, Opcode, No]         "";
    Defence        "defence"         Level  [No, Opcode, No]         "";
    Ranged         "ranged"          Level  [No, Opcode, No]         "";
    Magic          "magic"           Level  [No, Opcode, No]         "";
    MaxHit         "max_hit"         Health [No, No, No]             "maximumhit maxdamage maxdmg";
    Style          "style"           Style  [No, No, X1(26)]         "attackstyle combatstyle attacktype styles";
    MeleeAttack    "melee_attack"    Bonus  [No, No, No]             "attbns attackbonus";
    XpBonus        "xp_bonus"        Number [No, No, No]             "experiencebonus bonusxp expbonus";
    MeleeMaxHit    "melee_max_hit"   Health [No, No, X10(641)]       "maxhitmelee maxmelee";
    RangedMaxHit   "ranged_max_hit"  Health [No, No, X10(643)]       "maxhitranged maxranged";
    MagicMaxHit    "magic_max_hit"   Health [No, No, X10(965)]       "maxhitmagic maxmagic";
    MeleeAccuracy  "melee_accuracy"  Number [No, No, X1(29)]         "";
    RangedAccuracy "ranged_accuracy" Number [No, No, X1(4)]          "";
    MagicAccuracy  "magic_accuracy"  Number [No, No, X1(3)]          "";
    Armour         "armour"          Number [No, No, X1(2865)]       "";
    WeaknessId     "weakness_id"     Number [No, No, X1(2848)]       "";
    WeaknessAffinity    "affinity_weakness"     Number [No, No, X1(2849)] "";
    WeakClassAffinity   "affinity_weak_class"   Number [No, No, X1(2850)] "";
    SameClassAffinity   "affinity_same_class"   Number [No, No, X1(2851)] "";
    StrongClassAffinity "affinity_strong_class" Number [No, No, X1(2852)] "";
    AttackRating        "attack_rating"         Rating [No, No, No]       "";
    MeleeAttackRating   "melee_attack_rating"   Rating [No, No, No]       "";
    RangedAttackRating  "ranged_attack_rating"  Rating [No, No, No]       "";
    MagicAttackRating   "magic_attack_rating"   Rating [No, No, No]       "";
    DefenceRating       "defence_rating"        Rating [No, No, No]       "";
    MeleeDefenceRating  "melee_defence_rating"  Rating [No, No, No]       "";
    StabDefenceRating   "stab_defence_rating"   Rating [No, No, No]       "";
    SlashDefenceRating  "slash_defence_rating"  Rating [No, No, No]       "";
    CrushDefenceRating  "crush_defence_rating"  Rating [No, No, No]       "";
    RangedDefenceRating "ranged_defence_rating" Rating [No, No, No]       "";
    MagicDefenceRating  "magic_defence_rating"  Rating [No, No, No]       "";
    LightDefence        "light_defence"         Number [No, No, No]       "dlight";
    HeavyDefence        "heavy_defence"         Number [No, No, No]       "dheavy";
    Aggressive          "aggressive"            Flag   [No, No, No]       "";
    Poisonous           "poisonous"             Flag   [No, No, No]       "";
    ImmunePoison        "immune_poison"         Flag   [No, No, No]       "poisonimmune";
    SlayerLevel         "slayer_level"          Number [No, No, No]       "";
    SlayerXp            "slayer_xp"             Number [No, No, No]       "";
}

/// A header without its letter case, its punctuation or its short and American spellings.
pub fn header_key(header: &str) -> String {
    let header = header.to_lowercase();
    let words = header.split(|c: char| !c.is_alphanumeric()).map(|word| match word {
        "att" | "atk" => "attack",
        "str" => "strength",
        "def" => "defence",
        "range" | "ranging" => "ranged",
        "mage" => "magic",
        word => word,
    });
    words.collect::<String>().replace("defense", "defence").replace("armor", "armour")
}

impl Stat {
    /// The five levels that a cache leaves out.
    pub const LEVELS: [Self; 5] =
        [Self::Attack, Self::Strength, Self::Defence, Self::Ranged, Self::Magic];

    fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[self as usize]
    }

    /// The name of its column.
    pub fn column(self) -> &'static str {
        self.declaration().column
    }

    #[doc(hidden)]
    pub fn unit(self) -> Unit {
        self.declaration().unit
    }

    #[doc(hidden)]
    pub fn keys(self) -> [Key; 3] {
        self.declaration().keys
    }

    #[doc(hidden)]
    pub fn is_level(self) -> bool {
        Self::LEVELS.contains(&self)
    }

    #[doc(hidden)]
    pub fn is_hit(self) -> bool {
        self.unit() == Unit::Health && self != Self::Hitpoints
    }

    #[doc(hidden)]
    pub fn is_trait(self) -> bool {
        super::StatSet::TRAITS.contains(self)
    }

    #[doc(hidden)]
    pub fn is_rating(self) -> bool {
        self.unit() == Unit::Rating
    }

    #[doc(hidden)]
    pub fn ratings() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|stat| stat.is_rating())
    }

    #[doc(hidden)]
    pub fn bonuses() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|stat| stat.unit() == Unit::Bonus)
    }

    #[doc(hidden)]
    pub fn from_column(column: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|stat| stat.column() == column)
    }

    /// The stat that a [`header_key`] means.
    #[doc(hidden)]
    pub fn from_key(key: &str) -> Option<Self> {
        static BY_KEY: LazyLock<HashMap<String, Stat>> = LazyLock::new(|| {
            let mut by_key = HashMap::new();
            for &stat in Stat::ALL {
                let column = header_key(stat.column());
                let suffixes: &[&str] = match stat.unit() {
                    Unit::Bonus => &["", "bonus"],
                    _ if stat.is_level() => &["", "level", "lvl"],
                    _ => &[""],
                };
                let aliases = stat.declaration().aliases.split_whitespace().map(str::to_owned);
                let keys = suffixes.iter().map(|suffix| format!("{column}{suffix}")).chain(aliases);
                by_key.extend(keys.map(|key| (key, stat)));
            }
            by_key
        });
        BY_KEY.get(key).copied()
    }
}

impl fmt::Display for Stat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.column())
    }
}
