//! The little about a base that a mapping cannot say.

mod scape2009;
pub mod twins;
mod void;
mod void_attacks;

pub use void::loaded_folder;

use std::path::Path;

use super::Located;
use super::mapping::Quirks;
use super::{Field, Mapping, Record, Tree};
use npcstat_core::error::Result;
use npcstat_core::messages::Diagnostics;
use npcstat_core::stats::{MeleeType, Stat, StatSet, Stats, Style};

impl Tree {
    /// Reads a server's files, and adds to the records what its other files say of them.
    pub fn read(found: Located, report: &mut Diagnostics) -> Result<Self> {
        Self::read_with(found, &npcstat_core::files::read, report)
    }

    /// As [`Self::read`], where `read` gives the bytes of each file of records.
    pub fn read_with(
        found: Located,
        read: &(dyn Fn(&Path) -> Result<Vec<u8>> + Sync),
        report: &mut Diagnostics,
    ) -> Result<Self> {
        let mut tree = Self::read_files(found, read, report)?;
        match tree.server().about.quirks {
            Some(Quirks::Void) => void::settle(&mut tree)?,
            Some(Quirks::Scape2009) => scape2009::settle(&mut tree),
            Some(Quirks::Matrix) | None => {}
        }
        Ok(tree)
    }
}

/// Which of a row's values belongs in a field, if any does. `style` is the record's own.
pub fn feed(
    server: &Mapping,
    record: Option<&Record>,
    field: &Field,
    style: Option<Style>,
    row: &Stats,
) -> Option<Stat> {
    let style = record.and_then(|record| record.attack_styles).map(|styles| styles.main).or(style);
    let split = MeleeType::ALL.map(MeleeType::attack_bonus);
    let stat = field.meaning(style.or(row.style()));
    if StatSet::LIGHT_AND_HEAVY.contains(stat) && !row.has(stat) {
        return Some(Stat::RangedDefence);
    }
    if !split.contains(&stat) || split.iter().any(|stat| row.has(*stat)) {
        return Some(stat);
    }
    // One bonus for all of melee serves each of its types, unless the largest slot picks the type.
    let own_type = row.styles().and_then(|styles| styles.melee_type).unwrap_or(MeleeType::Stab);
    let picks_type = server.about.quirks == Some(Quirks::Scape2009);
    (!picks_type || stat == own_type.attack_bonus()).then_some(Stat::MeleeAttack)
}
