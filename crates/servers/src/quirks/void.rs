//! Void, where a max hit applies only to an attack whose `offense` is the suffix of its key.

use super::void_attacks::{Attacks, Hit};
use crate::{Field, FieldId, RecordId, Tree};
use npcstat_core::error::Result;
use npcstat_core::stats::{MeleeType, Stat, StatSet, Styles, Tenths, Value};

/// All that counts of an NPC which never swings.
const DEFENCES: StatSet = StatSet::of(&[
    Stat::Hitpoints,
    Stat::Defence,
    Stat::Magic,
    Stat::StabDefence,
    Stat::SlashDefence,
    Stat::CrushDefence,
    Stat::MagicDefence,
    Stat::RangedDefence,
]);
const PLAIN_MELEE: &str = "melee";

fn offense(field: &Field) -> String {
    field.path.to_string().trim_start_matches("max_hit_").to_owned()
}

/// The styles of its attacks, the one that its `style` names first.
fn styles(tree: &Tree, record: RecordId, hits: &[Hit]) -> Option<Styles> {
    let (field, _) = tree.fields_of(record).find(|(_, field)| field.stat == Stat::Style)?;
    let named = match tree.held(record, field) {
        Some(Value::Styles(named)) if hits.iter().any(|hit| hit.style == named.main) => {
            Some(named.main)
        }
        _ => None,
    };
    let mut styles = Styles::of(named.into_iter().chain(hits.iter().map(|hit| hit.style)))?;
    styles.melee_type = hits.iter().find_map(|hit| MeleeType::named(&hit.offense));
    Some(styles)
}

/// Without the attacks at hand, the keys that a record has show which melee hit applies.
fn settle_by_keys(tree: &mut Tree, record: RecordId, fields: &[(FieldId, &Field)]) {
    let melee = || fields.iter().filter(|(_, field)| field.stat == Stat::MeleeMaxHit);
    let has_any = melee().any(|(id, _)| tree.holder(record, *id).is_some());
    for (id, field) in melee() {
        let is_used = if has_any {
            tree.holder(record, *id).is_some()
        } else {
            offense(field) == PLAIN_MELEE
        };
        if !is_used {
            tree.records[record.0].unused.insert(*id);
        }
    }
}

pub(super) fn settle(tree: &mut Tree) -> Result<()> {
    let (attacks, server) = (Attacks::read(&tree.found.home)?, tree.server().clone());
    let fields: Vec<(FieldId, &Field)> = server.parts[0].fields_with_ids().collect();
    for at in tree.ids() {
        if attacks.files.is_empty() {
            settle_by_keys(tree, at, &fields);
            continue;
        }
        let named = tree.layers(at).find_map(|layer| tree[layer].attacks_name.as_deref());
        let hits = named
            .or(tree[at].label.as_deref())
            .map(|name| attacks.hits_of(name))
            .unwrap_or_default();
        let styles = styles(tree, at, &hits);
        let record = &mut tree.records[at.0];
        (record.attack_styles, record.never_attacks) = (styles, hits.is_empty());
        for (id, field) in &fields {
            if field.stat.is_hit() {
                let offense = offense(field);
                match hits.iter().filter(|hit| hit.offense == offense).map(|hit| hit.max).max() {
                    Some(Some(max)) => {
                        record.implied.push((*id, Value::Number(Tenths::from_x10(max.into()))))
                    }
                    Some(_) => {}
                    None => record.unused.insert(*id),
                }
            } else if hits.is_empty() && !DEFENCES.contains(field.stat) {
                record.unused.insert(*id);
            }
        }
    }
    tree.inputs.extend(attacks.files);
    Ok(())
}

/// The folder for a file of new records. Void loads only the folders below `data`, and no file in it.
pub fn loaded_folder(found: &crate::Located, folder: &std::path::Path) -> std::path::PathBuf {
    if found.server.about.quirks != Some(crate::mapping::Quirks::Void)
        || npcstat_core::files::name(folder) != "data"
    {
        return folder.into();
    }
    let others = found
        .files
        .iter()
        .filter_map(|(path, _)| path.strip_prefix(folder).ok()?.parent()?.iter().next());
    let below = others.min_by_key(|name| *name != "entity");
    below.map_or(folder.into(), |name| folder.join(name))
}
