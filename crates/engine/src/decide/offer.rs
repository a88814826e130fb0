//! What one row wants in one field.

use super::wanted::Wanted;
use npcstat_core::stats::{Origin, Stat, Style, Value};
use npcstat_servers::{Field, Mapping, Record, quirks};

#[derive(Debug, Clone, Copy)]
pub struct Offer<'a> {
    /// The row's stat that feeds the field.
    pub stat: Stat,
    /// As the field would hold it.
    pub value: Value,
    pub origin: &'a Origin,
}

/// `style` is the one that the record has. There is no offer of a style that the server has no word for.
pub fn offer<'a>(
    server: &Mapping,
    record: Option<&Record>,
    field: &Field,
    style: Option<Style>,
    wanted: &'a Wanted,
) -> Option<Offer<'a>> {
    let stat = quirks::feed(server, record, field, style, &wanted.row.stats)?;
    let value = field.stored(wanted.row.stats.value(stat)?);
    // A placeholder would be taken for a gap again.
    let can_be_said = !field.is_unset(value)
        && (stat != Stat::Style && !stat.is_trait() || field.literal(value).is_some());
    can_be_said.then(|| Offer { stat, value, origin: wanted.origin(stat) })
}
