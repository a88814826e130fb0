//! 2009scape, whose ranged accuracy reads one of the three melee slots of `bonuses`.

use crate::{FieldId, Tree};
use npcstat_core::stats::{MeleeType, Stat, Style, Value};

/// For a ranger, the largest positive slot is in use, or else that of stab. Once that one is
/// lowered another takes over, so every positive slot counts.
pub(super) fn settle(tree: &mut Tree) {
    let part = &tree.found.server.clone().parts[0];
    let field_of =
        |stat: Stat| part.fields_with_ids().find(|(_, field)| field.stat == stat).map(|(id, _)| id);
    let slots: Vec<FieldId> =
        MeleeType::ALL.iter().filter_map(|own| field_of(own.attack_bonus())).collect();
    let Some(style) = field_of(Stat::Style) else { return };
    for record in tree.ids() {
        let has_projectile = tree.layers(record).any(|layer| tree[layer].has_projectile);
        tree.records[record.0].has_projectile = has_projectile;
        if tree.held(record, style) != Some(Value::Styles(Style::Ranged.into())) {
            continue;
        }
        let bonus = |slot: &&FieldId| {
            tree.held(record, **slot).and_then(Value::number).map_or(0, |bonus| bonus.x10().max(0))
        };
        let in_use = slots.iter().rev().max_by_key(bonus).copied();
        let idle: Vec<FieldId> = slots
            .iter()
            .filter(|slot| Some(**slot) != in_use && bonus(slot) == 0)
            .copied()
            .collect();
        for slot in idle {
            tree.records[record.0].unused.insert(slot);
        }
    }
}
