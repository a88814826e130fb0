//! What a person could give that would improve the estimates most.

use npcstat_core::stats::Grade;
use npcstat_estimate::EstimatedRow;

/// The one input that would do most for a table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Help {
    /// So many with guessed main levels have no hit.
    Hits(usize),
    /// So many are doubtful, or else rough.
    Corrections(usize),
}

impl Help {
    pub fn of<'a>(rows: impl Iterator<Item = &'a EstimatedRow>) -> Option<Self> {
        let open: Vec<(&EstimatedRow, Grade)> = rows
            .map(|row| (row, row.grade()))
            .filter(|(_, grade)| *grade != Grade::Exact)
            .collect();
        let count = |wanted: Grade| open.iter().filter(|(_, grade)| *grade == wanted).count();
        let without_hit = open.iter().filter(|(row, _)| row.max_hit().is_none()).count();
        match (count(Grade::Doubtful), count(Grade::Rough)) {
            (doubtful, _) if without_hit > doubtful => Some(Self::Hits(without_hit)),
            (0, 0) => None,
            (0, count) | (count, _) => Some(Self::Corrections(count)),
        }
    }
}
