//! Which stat a column holds, going by its values and its key. A wrong field is far worse than a
//! missing one, so what is not settled is only named.

use std::collections::HashMap;

use super::column::Column;
use super::identity::{Identity, Monster};
use super::keys::Hint;
use super::sample::ENOUGH_TO_DOUBT;
use super::sample::{Agreement, Sample};
use super::sheet::Sheet;
use super::styles::{self, Words};
use crate::syntax::Step;
use npcstat_core::messages::printable;
use npcstat_core::stats::Stat;
use npcstat_core::stats::{MeleeType, StatSet, Unit};

const SHARE_THAT_DOUBTS: f64 = 0.15;
pub(super) struct Field {
    pub stat: Stat,
    pub scale: i64,
    pub unset: Vec<i64>,
    pub words: Option<Words>,
}

pub(super) struct Weighed {
    pub column: usize,
    /// `None` where it is not settled.
    pub field: Option<Field>,
    /// For one that is not settled, the likeliest stat.
    pub candidate: Stat,
    pub evidence: String,
}

struct Judge<'a> {
    monsters: &'a [Monster],
    /// The stats that some key surely names, and those that some key may.
    sure: StatSet,
    possible: StatSet,
    health_scale: Option<i64>,
    /// Many records of a server in life points were pasted in hitpoints, and their hits with them.
    has_mixed_units: bool,
}

impl Judge<'_> {
    /// Whether the keys around one with two meanings show which it has.
    fn has_company(&self, stat: Stat) -> bool {
        let named = self.sure | self.possible;
        let has_levels = named.covers(StatSet::of(&[Stat::Attack, Stat::Strength, Stat::Defence]));
        let has_defences =
            named.covers(StatSet::of(&[Stat::StabDefence, Stat::SlashDefence, Stat::CrushDefence]));
        has_levels && if stat.is_level() { !self.sure.meets(StatSet::LEVELS) } else { has_defences }
    }

    /// The stat and its scale if they are settled, the likeliest stat, and the evidence.
    fn judge(&self, sample: &Sample<'_>) -> Option<(Option<i64>, Stat, String)> {
        let named =
            match sample.hint {
                Hint::Other | Hint::Surely(Stat::Style) => return None,
                Hint::Rating => return Some((
                    None,
                    Stat::DefenceRating,
                    "a rating, which needs `rolls`, as only the server's code says how it is used"
                        .into(),
                )),
                Hint::Perhaps(stat) | Hint::Surely(stat) => Some(sample.agreement(stat)),
                Hint::Nothing => None,
            };
        let is_sure = matches!(sample.hint, Hint::Surely(_));
        // Sources have one bonus for all of melee, which would pass for that of any one type.
        let is_of_one_type =
            MeleeType::ALL.iter().any(|own| sample.hint == Hint::Perhaps(own.attack_bonus()));
        let matches = if is_sure || is_of_one_type { Vec::new() } else { sample.matches() };
        let is_beaten =
            |own: &Agreement| matches.iter().any(|other| sample.prefers(other.stat, own.stat));
        if let Some(own) = named.filter(|own| own.settles() && !is_beaten(own)) {
            return Some((Some(own.scale), own.stat, own.describe()));
        }
        if let Some((best, rivals)) = matches.split_first() {
            let rival = rivals
                .iter()
                .find(|other| !sample.prefers(best.stat, other.stat) && best.scale == 1);
            // A key that names one bonus is what the loader goes by, whatever was put there.
            let is_overruled =
                named.is_some_and(|own| own.stat.unit() == Unit::Bonus && own.stat != best.stat);
            return Some(match rival {
                Some(rival) => {
                    (None, best.stat, format!("{}, and {}", best.describe(), rival.describe()))
                }
                None if is_overruled => {
                    (None, best.stat, format!("{}, but its key says otherwise", best.describe()))
                }
                None => (Some(best.scale), best.stat, best.describe()),
            });
        }
        let own = named?;
        let is_doubted =
            !is_sure && own.compared >= ENOUGH_TO_DOUBT && own.share() < SHARE_THAT_DOUBTS;
        Some(match sample.plausible(own.stat, self.health_scale) {
            _ if is_doubted => {
                (None, own.stat, format!("it only {}, so it may be a rating", own.describe()))
            }
            Some((scale, why)) if is_sure || self.has_company(own.stat) => {
                (Some(scale), own.stat, format!("its key says so, and {why}"))
            }
            Some(_) => (
                None,
                own.stat,
                "its key may mean that or a rating, and the values do not tell".into(),
            ),
            None => (
                None,
                own.stat,
                "its key names this stat, but its values do not fit it at any scale".into(),
            ),
        })
    }

    fn weighed(&self, column: usize, sample: &Sample<'_>) -> Option<Weighed> {
        if let Some((words, evidence)) = styles::words_of(sample.column, self.monsters) {
            let field =
                Field { stat: Stat::Style, scale: 1, unset: Vec::new(), words: Some(words) };
            return Some(Weighed { column, field: Some(field), candidate: Stat::Style, evidence });
        }
        if !sample.column.is_numeric() {
            return None;
        }
        let (mut scale, stat, mut evidence) = self.judge(sample)?;
        if stat.is_hit() && scale == Some(1) && self.has_mixed_units {
            scale = self.health_scale;
            evidence += " at x1, as the health of many records does; the server's own unit is that of its health";
        }
        let field = scale.map(|scale| Field {
            stat,
            scale,
            unset: sample.placeholders(stat, self.monsters),
            words: None,
        });
        Some(Weighed { column, field, candidate: stat, evidence })
    }
}

/// Three slots before magic are those of stab, slash and crush, and so none is that of all melee.
fn doubt_first_of_three(sheet: &Sheet, columns_weighed: &mut [Weighed]) {
    let magic = columns_weighed
        .iter()
        .find(|weighed| weighed.candidate == Stat::MagicAttack)
        .map(|weighed| &sheet.columns[weighed.column].path);
    let Some([list @ .., Step::Index(3)]) = magic.map(|path| &path[..]) else { return };
    for weighed in columns_weighed {
        if weighed.candidate == Stat::MeleeAttack
            && sheet.columns[weighed.column].path.list() == Some(list)
        {
            weighed.field = None;
            weighed.evidence += ", but its list has a slot for each melee type";
        }
    }
}

/// Where nearly every record has a list of stats, a level or a bonus under a key that few have is a
/// leftover, which the loader may well ignore.
fn doubt_leftovers(sheet: &Sheet, columns_weighed: &mut [Weighed]) {
    let is_common = |column: &Column| 4 * column.cells.len() > sheet.len();
    let Some(list) =
        sheet.columns.iter().find(|column| is_common(column) && column.is_in_list_of_stats())
    else {
        return;
    };
    for weighed in columns_weighed.iter_mut().filter(|weighed| weighed.field.is_some()) {
        let column = &sheet.columns[weighed.column];
        if matches!(weighed.candidate.unit(), Unit::Level | Unit::Bonus)
            && !is_common(column)
            && column.path.len() == 1
        {
            weighed.field = None;
            weighed.evidence +=
                &format!(", but few records have it, and {} has stats", printable(list.key()));
        }
    }
}

/// A weighed on each column that may hold a stat. No stat is settled for two.
pub(super) fn columns_weighed(
    sheet: &Sheet,
    identity: &Identity,
    monsters: &[Monster],
) -> Vec<Weighed> {
    let open = sheet.columns.iter().enumerate().filter(|(at, _)| !identity.uses(*at));
    let samples: HashMap<usize, Sample<'_>> =
        open.map(|(at, column)| (at, Sample::of(column, monsters))).collect();
    let mut judge = Judge {
        monsters,
        sure: StatSet::default(),
        possible: StatSet::default(),
        health_scale: None,
        has_mixed_units: false,
    };
    for sample in samples.values() {
        match sample.hint {
            Hint::Surely(stat) => judge.sure |= stat,
            Hint::Perhaps(stat) => judge.possible |= stat,
            _ => {}
        }
    }
    let all = |judge: &Judge<'_>| -> Vec<Weighed> {
        (0..sheet.columns.len()).filter_map(|at| judge.weighed(at, samples.get(&at)?)).collect()
    };
    // The scale of hits follows that of the health, so that is found first.
    let health = all(&judge)
        .into_iter()
        .find(|weighed| weighed.field.is_some() && weighed.candidate == Stat::Hitpoints);
    if let Some(Weighed { column, field: Some(field), .. }) = health {
        judge.health_scale = Some(field.scale);
        judge.has_mixed_units = field.scale == 10 && samples[&column].is_largely_in_hitpoints();
    }
    let mut columns_weighed = all(&judge);

    let rank = |weighed: &Weighed| {
        let sample = &samples[&weighed.column];
        let is_named = [Hint::Perhaps(weighed.candidate), Hint::Surely(weighed.candidate)]
            .contains(&sample.hint);
        // A key that few records have is a leftover, however right its values are.
        let is_common = 4 * sample.column.cells.len() > sheet.len();
        (is_common, is_named, sample.agreement(weighed.candidate).equal, sample.column.cells.len())
    };
    columns_weighed
        .sort_by_cached_key(|weighed| (weighed.candidate, std::cmp::Reverse(rank(weighed))));
    doubt_first_of_three(sheet, &mut columns_weighed);
    doubt_leftovers(sheet, &mut columns_weighed);
    let mut taken = StatSet::default();
    for weighed in columns_weighed.iter_mut().filter(|weighed| weighed.field.is_some()) {
        if taken.contains(weighed.candidate) {
            weighed.field = None;
            weighed.evidence += ", but another key fits better";
        }
        taken |= weighed.candidate;
    }
    columns_weighed
}
