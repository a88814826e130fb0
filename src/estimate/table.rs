//! The columns of `estimate`.

use super::gather::{Monster, Source};
use super::{Estimate, Level};
use crate::output::{Cell, Table};
use crate::report::listed;
use crate::stats::{Key, Stat};

#[derive(Clone, Copy)]
enum Column {
    Id,
    Name,
    Fact(Stat),
    Level(Stat),
    Low(Stat),
    High(Stat),
    /// A level with its interval, for people.
    Spelled(Stat),
    Source,
    Notes,
    HandSet,
    AllStyles,
}

fn bounds(stat: Stat) -> [Column; 2] {
    [Column::Low(stat), Column::High(stat)]
}

/// A script may count on this order, so a new column goes at the end.
fn all_columns() -> Vec<Column> {
    use Column::*;
    let first = [Stat::CombatLevel, Stat::Hitpoints, Stat::MaxHit, Stat::Style];
    let is_dumped = |stat: &Stat| stat.keys()[0] != Key::No && !first.contains(stat);
    let last = [
        Stat::MeleeAttack,
        Stat::XpBonus,
        Stat::MeleeMaxHit,
        Stat::RangedMaxHit,
        Stat::MagicMaxHit,
    ];
    let mut columns = vec![Id, Name];
    columns.extend(first.map(Fact));
    columns.extend(Stat::LEVELS.map(Level));
    columns.extend(Stat::LEVELS.into_iter().flat_map(bounds));
    columns.extend([Source, Notes]);
    columns.extend(Stat::ALL.iter().copied().filter(is_dumped).map(Fact));
    columns.push(HandSet);
    columns.extend(bounds(Stat::Hitpoints));
    columns.push(AllStyles);
    columns.extend(last.map(Fact));
    columns
}

fn columns_for_people() -> Vec<Column> {
    use Column::*;
    let mut columns = vec![Id, Name, Fact(Stat::CombatLevel), Spelled(Stat::Hitpoints)];
    columns.extend([Stat::MaxHit, Stat::Style].map(Fact));
    columns.extend(Stat::LEVELS.map(Spelled));
    columns.extend([HandSet, Source, Notes]);
    columns
}

pub(super) fn spelled(Level { value, low, high }: Level) -> String {
    if low == high { value.to_string() } else { format!("{value} ({low}-{high})") }
}

fn notes(monster: &Monster, estimate: &Estimate) -> Option<String> {
    let known: Vec<Stat> =
        Stat::LEVELS.into_iter().filter(|stat| monster.evidence.stats.has(*stat)).collect();
    let is_partly_known = monster.source == Source::Estimated && !known.is_empty();
    let mut notes: Vec<String> =
        is_partly_known.then(|| format!("{} known", listed(known))).into_iter().collect();
    notes.extend_from_slice(&estimate.notes);
    (!notes.is_empty()).then(|| notes.join("; "))
}

impl Column {
    fn name(self) -> String {
        match self {
            Self::Id => "id".into(),
            Self::Name => "name".into(),
            Self::Fact(stat) | Self::Level(stat) | Self::Spelled(stat) => stat.to_string(),
            Self::Low(stat) => format!("{stat}_low"),
            Self::High(stat) => format!("{stat}_high"),
            Self::Source => "source".into(),
            Self::Notes => "notes".into(),
            Self::HandSet => "hand_set_chance".into(),
            Self::AllStyles => "all_styles".into(),
        }
    }

    fn cell<'a>(self, monster: &'a Monster, estimate: &'a Estimate) -> Cell<'a> {
        let stats = &monster.row.stats;
        let of_level =
            |stat, part: fn(Level) -> i64| estimate.level(stat).map(part).map(Cell::whole).into();
        match self {
            Self::Id => monster.row.id.into(),
            Self::Name => monster.row.name.as_deref().into(),
            Self::Fact(Stat::Style) => estimate.style.map(|style| style.name()).into(),
            Self::Fact(Stat::MaxHit) => estimate
                .style
                .and_then(|style| stats.hit(style, style))
                .or(stats.get(Stat::MaxHit))
                .into(),
            Self::Fact(stat @ Stat::Hitpoints) if monster.evidence.hitpoints().is_none() => {
                estimate
                    .level(stat)
                    .map_or(stats.get(stat).into(), |level| Cell::whole(level.value))
            }
            Self::Fact(stat) => stats.get(stat).into(),
            Self::Level(stat) => of_level(stat, |level| level.value),
            Self::Low(stat) => of_level(stat, |level| level.low),
            Self::High(stat) => of_level(stat, |level| level.high),
            Self::Spelled(stat) => estimate.level(stat).map(spelled).into(),
            Self::Source => monster.source.name().into(),
            Self::Notes => notes(monster, estimate).into(),
            Self::HandSet => estimate.hand_set_chance.map(|chance| Cell::Decimal(chance, 2)).into(),
            Self::AllStyles => stats.styles.map(|styles| styles.to_string()).into(),
        }
    }
}

/// `for_people` leaves out the bonuses, and puts each interval beside its level.
pub(crate) fn table<'a>(rows: &'a [(&'a Monster, Estimate)], for_people: bool) -> Table<'a> {
    let columns = if for_people { columns_for_people() } else { all_columns() };
    let names: Vec<String> = columns.iter().map(|column| column.name()).collect();
    Table::new(names, rows, move |(monster, estimate)| {
        columns.iter().map(|column| column.cell(monster, estimate)).collect()
    })
}
