//! The Java class of `npcstat kit`, and its table.

use npcstat_core::formulas::exact_max_hit;
use npcstat_core::stats::{MeleeType, Stat, Style, Tenths};
use npcstat_estimate::EstimatedRow;
use npcstat_tables::{Cell, Table};

pub(crate) const CLASS: &str = "NpcCombat.java";
pub(crate) const TABLE: &str = "npc-stats.csv";

const SOURCE: &str = include_str!("NpcCombat.java");
const FORMAT: i64 = 1;

/// The class's first line ends with a checksum of the rest, by which an edit shows.
const MARK: &str = "// Written by npcstat kit, which replaces it only while it is unedited. ";

const COLUMNS: &str = "id name combat_level lifepoints attack_speed style melee_type attack strength defence ranged magic \
    stab_attack slash_attack crush_attack ranged_attack magic_attack stab_defence slash_defence crush_defence ranged_defence \
    magic_defence melee_strength ranged_strength melee_max_hit ranged_max_hit magic_max_hit grade npcstat_kit";

pub(crate) fn package(name: &str) -> Result<String, &'static str> {
    let is_word = |word: &str| {
        word.starts_with(|first: char| !first.is_ascii_digit())
            && word.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_')
    };
    name.split('.')
        .all(is_word)
        .then(|| name.to_owned())
        .ok_or("expected a Java package, such as com.rs.combat")
}

fn marked(body: &str) -> String {
    format!("{MARK}{:08x}\n{body}", crc32fast::hash(body.as_bytes()))
}

/// The class's text. `None` if the one that is there has been edited.
pub(crate) fn class(old: Option<&[u8]>, package: Option<&str>) -> Option<String> {
    let old = old.map(|bytes| String::from_utf8_lossy(bytes).replace('\r', ""));
    if let Some(old) = &old
        && marked(old.split_once('\n')?.1) != *old
    {
        return None;
    }
    let earlier = old
        .iter()
        .flat_map(|old| old.lines())
        .find_map(|line| line.strip_prefix("package ")?.strip_suffix(';'));
    let package =
        package.or(earlier).map(|name| format!("package {name};\n\n")).unwrap_or_default();
    Some(marked(&(package + &SOURCE.replace('\r', ""))))
}

/// Every cell that a roll needs is filled, so the class works nothing out that a table could say.
pub(crate) fn table<'a>(rows: &'a [&'a EstimatedRow]) -> Table<'a> {
    Table::new(COLUMNS.split_whitespace(), rows, |row| {
        let stats = row.stats();
        let main = stats.style().unwrap_or(Style::Melee);
        let melee_attack = |own: MeleeType| {
            stats.whole(own.attack_bonus()).or(stats.whole(Stat::MeleeAttack)).unwrap_or(0)
        };
        let melee_type =
            stats.melee_type().or(MeleeType::ALL.into_iter().max_by_key(|own| melee_attack(*own)));
        let hit = |style: Style| {
            let bonus = stats.get(style.strength_bonus()).unwrap_or_default();
            let by_level = || exact_max_hit(stats.whole(style.power()).unwrap_or(1), bonus);
            Cell::whole(stats.hit(style, main).unwrap_or_else(by_level).x10().max(0))
        };
        let bonus = |stat| Cell::whole(stats.whole(stat).unwrap_or(0));
        let mut cells = vec![
            row.monster.row.id.into(),
            row.monster.row.name.as_ref().map(|name| name.replace(char::is_control, " ")).into(),
            bonus(Stat::CombatLevel),
            Cell::whole(stats.get(Stat::Hitpoints).map_or(10, Tenths::x10)),
            Cell::whole(stats.whole(Stat::AttackSpeed).unwrap_or(4)),
            main.name().into(),
            melee_type.map(MeleeType::name).into(),
        ];
        cells.extend(Stat::LEVELS.map(|level| Cell::whole(stats.whole(level).unwrap_or(1))));
        cells.extend(MeleeType::ALL.map(|own| Cell::whole(melee_attack(own))));
        cells.extend([Stat::RangedAttack, Stat::MagicAttack].map(bonus));
        cells.extend(MeleeType::ALL.map(|own| bonus(own.defence_bonus())));
        cells.extend([Stat::RangedDefence, Stat::MagicDefence].map(bonus));
        cells.extend(
            [Stat::MeleeStrength, Stat::RangedStrength]
                .map(|stat| Some(stats.get(stat).unwrap_or_default()).into()),
        );
        cells.extend(Style::ALL.map(hit));
        cells.extend([row.grade().name().into(), Cell::whole(FORMAT)]);
        cells
    })
}
