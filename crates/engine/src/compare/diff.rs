//! What differs between two caches.

use std::collections::{BTreeMap, BTreeSet};

use npcstat_decoders::{Npc, Param, Value as Field};

use npcstat_core::stats::{Stat, Value};
use npcstat_sources::bestiary::Bestiary;
use npcstat_tables::Cell;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum_macros::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Fate {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, PartialEq)]
enum Side {
    Stat(Value),
    Field(Field),
}

#[derive(Debug)]
pub struct Difference<'a> {
    pub npc: &'a Npc,
    pub kind: Fate,
    field: Option<String>,
    sides: [Option<Side>; 2],
}

impl Difference<'_> {
    pub const COLUMNS: [&'static str; 6] = ["id", "name", "change", "field", "old", "new"];

    pub fn cells(&self) -> Vec<Cell<'_>> {
        let [old, new] = self.sides.clone().map(|side| match side {
            Some(Side::Stat(value)) => value.into(),
            Some(Side::Field(field)) => Cell::Field(field),
            None => Cell::Empty,
        });
        let kind: &str = self.kind.into();
        vec![
            self.npc.id().into(),
            self.npc.name().into(),
            kind.into(),
            self.field.as_deref().into(),
            old,
            new,
        ]
    }
}

/// Stats come in column order, then the other fields, then the other params.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Stat(Stat),
    Field(&'static str),
    Param(u32),
}

fn values(bestiary: &Bestiary, columns: &[Stat], npc: &Npc) -> BTreeMap<Name, Side> {
    let stats = bestiary.stats(npc);
    let named = columns
        .iter()
        .filter_map(|stat| Some((Name::Stat(*stat), Side::Stat(stats.value(*stat)?))));
    let fields = npc.fields().filter(|(name, _)| columns.iter().all(|stat| stat.column() != *name));
    let params = npc
        .params()
        .filter(|(key, param)| matches!(param, Param::Text(_)) || !bestiary.shows_param(*key));
    let params = params.map(|(key, param)| {
        let field = match param {
            Param::Int(number) => Field::Int((*number).into()),
            Param::Long(number) => Field::Int(*number),
            Param::Text(text) => Field::Text(text.clone()),
            _ => Field::None,
        };
        (Name::Param(key), Side::Field(field))
    });
    named
        .chain(fields.map(|(name, field)| (Name::Field(name), Side::Field(field))))
        .chain(params)
        .collect()
}

/// The differences in id order, for the NPCs that are `selected` in either cache.
pub fn diff<'a>(
    old: &'a Bestiary,
    new: &'a Bestiary,
    selected: impl Fn(&Npc) -> bool,
) -> Vec<Difference<'a>> {
    let npcs = old.cache().iter().chain(new.cache());
    let ids: BTreeSet<u32> = npcs.filter(|npc| selected(npc)).map(Npc::id).collect();
    let (old_columns, new_columns) = (old.columns(), new.columns());
    let mut differences = Vec::new();
    for id in ids {
        let whole = |npc, kind| Difference { npc, kind, field: None, sides: [None, None] };
        match (old.cache().get(id), new.cache().get(id)) {
            (Some(before), Some(npc)) if before != npc || old.era() != new.era() => {
                let mut before = values(old, &old_columns, before);
                let mut after = values(new, &new_columns, npc);
                let names: BTreeSet<Name> = before.keys().chain(after.keys()).copied().collect();
                for name in names {
                    let sides = [before.remove(&name), after.remove(&name)];
                    let field = Some(match name {
                        _ if sides[0] == sides[1] => continue,
                        Name::Stat(stat) => stat.to_string(),
                        Name::Field(field) => field.to_owned(),
                        Name::Param(key) => format!("param_{key}"),
                    });
                    differences.push(Difference { npc, kind: Fate::Changed, field, sides });
                }
            }
            (Some(npc), None) => differences.push(whole(npc, Fate::Removed)),
            (None, Some(npc)) => differences.push(whole(npc, Fate::Added)),
            _ => {}
        }
    }
    differences
}
