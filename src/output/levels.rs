//! The columns of `estimate`.

use npcstat_core::formulas::Rolls;
use npcstat_core::stats::{Key, Kind, Stat, StatSet, Stats, Unit, game_name};
use npcstat_estimate::{EstimatedRow, Level};
use npcstat_tables::{Cell, Table};

#[derive(Clone, Copy)]
enum Column {
    Id,
    Name,
    Value(Stat),
    Low(Stat),
    High(Stat),
    /// A level with its interval, for people.
    Spelled(Stat),
    Source,
    Notes,
    HandSet,
    AllStyles,
    MeleeType,
    Game,
    Guessed,
    Corrected,
    FormulaMaxHit,
    Grade,
    GradeForPeople,
    Review,
    Borrowed,
    /// The values of one kind of origin.
    From(Kind),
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
    columns.extend(first.map(Value));
    columns.extend(Stat::LEVELS.map(Value));
    columns.extend(Stat::LEVELS.into_iter().flat_map(bounds));
    columns.extend([Source, Notes]);
    columns.extend(Stat::ALL.iter().copied().filter(is_dumped).map(Value));
    columns.push(HandSet);
    columns.extend(bounds(Stat::Hitpoints));
    columns.push(AllStyles);
    columns.extend(last.map(Value));
    columns.extend([Game, Guessed, Corrected, FormulaMaxHit, Grade, Review, Borrowed]);
    columns.extend([Kind::Almanac, Kind::Unconfirmed].map(From));
    columns.push(MeleeType);
    columns.extend((StatSet::LIGHT_AND_HEAVY | StatSet::TRAITS).iter().map(Value));
    columns
}
fn columns_for_people() -> Vec<Column> {
    use Column::*;
    let mut columns = vec![Id, Name, Value(Stat::CombatLevel), Spelled(Stat::Hitpoints)];
    columns.extend([Stat::MaxHit, Stat::Style].map(Value));
    columns.extend(Stat::LEVELS.map(Spelled));
    columns.extend([FormulaMaxHit, GradeForPeople, HandSet, Source, Notes, Review]);
    columns
}

impl Column {
    fn name(self) -> String {
        match self {
            Self::Id => "id".into(),
            Self::Name => "name".into(),
            Self::Value(stat) | Self::Spelled(stat) => stat.to_string(),
            Self::Low(stat) => format!("{stat}_low"),
            Self::High(stat) => format!("{stat}_high"),
            Self::Source => "source".into(),
            Self::Notes => "notes".into(),
            Self::HandSet => "hand_set_chance".into(),
            Self::AllStyles => "all_styles".into(),
            Self::MeleeType => "melee_type".into(),
            Self::Game => "game".into(),
            Self::Guessed => "guessed".into(),
            Self::Corrected => "corrected".into(),
            Self::FormulaMaxHit => "formula_max_hit".into(),
            Self::Grade | Self::GradeForPeople => "grade".into(),
            Self::Review => "review".into(),
            Self::Borrowed => "borrowed".into(),
            Self::From(kind) => kind.to_string(),
        }
    }

    fn cell<'a>(self, row: &'a EstimatedRow, stats: &Stats) -> Cell<'a> {
        let of_level =
            |stat, part: fn(Level) -> i64| row.level(stat).map(part).map(Cell::whole).into();
        let list = |stats: StatSet| (!stats.is_empty()).then(|| stats.to_string()).into();
        match self {
            Self::Id => row.monster.row.id.into(),
            Self::Name => row.monster.row.name.as_deref().into(),
            Self::Value(Stat::Style) => stats.style().map(|style| style.name()).into(),
            // A monster's only hit stands once, so that a person has one cell to edit.
            Self::Value(stat)
                if stats.name_of(stat) != stat && (stats.keys() & StatSet::HITS).len() == 1 =>
            {
                Cell::Empty
            }
            Self::Value(stat) if stat.unit() == Unit::Flag => {
                stats.whole(stat).map(|flag| Cell::flag(flag > 0)).into()
            }
            Self::Value(stat) => stats.get(stat).into(),
            Self::Low(stat) => of_level(stat, |level| level.low),
            Self::High(stat) => of_level(stat, |level| level.high),
            Self::Spelled(stat) => row.level(stat).map(|level| level.to_string()).into(),
            Self::Source => row.source().into(),
            Self::Notes => Some(row.notes().join("; ")).filter(|notes| !notes.is_empty()).into(),
            Self::HandSet => {
                row.estimate.hand_set_chance.map(|chance| Cell::Decimal(chance, 2)).into()
            }
            Self::AllStyles => {
                row.monster.row.stats.styles().map(|styles| styles.to_string()).into()
            }
            Self::MeleeType => stats.melee_type().map(|own| own.name()).into(),
            Self::Game => row.game().map(game_name).into(),
            Self::Guessed => list(row.guessed()),
            Self::Corrected => list(row.corrected()),
            Self::FormulaMaxHit => row.formula_max_hit().into(),
            Self::Grade => row.grade().name().into(),
            Self::GradeForPeople => row.grade().for_people().into(),
            Self::Review => row.review().into(),
            Self::Borrowed => list(row.borrowed()),
            Self::From(kind) => list(row.of_kind(kind)),
        }
    }
}

/// `for_people` leaves out the bonuses, and puts each interval beside its level.
pub(crate) fn table(rows: &[EstimatedRow], for_people: bool, rolls: Option<Rolls>) -> Table<'_> {
    let mut columns = if for_people { columns_for_people() } else { all_columns() };
    if let Some(rolls) = rolls {
        let mut any = Stats::default();
        for stat in Stat::LEVELS {
            any.set_whole(stat, 1);
        }
        rolls.rate(&mut any);
        columns.extend(Stat::ratings().filter(|rating| any.has(*rating)).map(Column::Value));
    }
    let names: Vec<String> = columns.iter().map(|column| column.name()).collect();
    Table::new(names, rows, move |row| {
        let mut stats = row.stats();
        if let Some(rolls) = rolls {
            rolls.rate(&mut stats);
        }
        columns.iter().map(|column| column.cell(row, &stats)).collect()
    })
}
