//! What the server's code means for each monster's values.

use std::collections::HashMap;

use super::{RowId, Survey};
use npcstat_core::stats::{Row, Stat, StatSet, Stats, Style, Value};
use npcstat_servers::Claim;
use npcstat_servers::code::{Code, Script, Setting};

pub(super) struct InCode {
    settings: Vec<Setting>,
    script: Option<Script>,
    unsure: Vec<Setting>,
}

pub(super) fn of_rows(code: &Code, rows: &[&Row]) -> HashMap<RowId, InCode> {
    let mut by_row = HashMap::new();
    for (at, row) in rows.iter().enumerate().filter(|_| code.file_count > 0) {
        let unsure = row.id.and_then(|id| code.unsure.get(&id)).cloned().unwrap_or_default();
        let own =
            InCode { unsure, settings: code.settings(row), script: code.script(row).cloned() };
        if !own.settings.is_empty() || own.script.is_some() || !own.unsure.is_empty() {
            by_row.insert(RowId(at), own);
        }
    }
    by_row
}

impl Survey {
    /// The values of a monster that the code sets.
    pub fn settings(&self, row: RowId) -> &[Setting] {
        self.in_code.get(&row).map_or(&[], |own| &own.settings)
    }

    pub fn setting(&self, row: RowId, stat: Stat) -> Option<&Setting> {
        self.settings(row).iter().find(|setting| setting.stat == stat)
    }

    /// Says where the code may set a value of this monster, or of another.
    pub fn unsure_note(&self, row: RowId) -> Option<String> {
        let setting = self.in_code.get(&row)?.unsure.first()?;
        Some(format!(
            "the code may set its {}, in {}. The file's value is taken to count, so check that line",
            setting.stat,
            setting.place.short()
        ))
    }

    pub fn script(&self, row: RowId) -> Option<&Script> {
        self.in_code.get(&row)?.script.as_ref()
    }

    /// The levels and the ratings of the styles that a monster's script rolls with.
    pub fn rolled_by_script(&self, row: RowId) -> StatSet {
        let styles = self.script(row).into_iter().flat_map(|script| &script.styles);
        styles.flat_map(|style| [style.power(), style.attack_rating()]).collect()
    }

    /// The attack ratings of the styles that no fight of a monster rolls with.
    pub fn idle_ratings(&self, row: RowId, ours: &Stats) -> StatSet {
        let mut used: Vec<Style> =
            ours.styles().map_or(vec![Style::Melee], |styles| styles.iter().collect());
        for &record in self.records(row) {
            for (id, _) in
                self.tree().fields_of(record).filter(|(_, field)| field.stat == Stat::Style)
            {
                match self.tree().held(record, id).and_then(Value::styles) {
                    Some(styles) => used.push(styles.main),
                    // Only the code knows what a style such as SPECIAL rolls with.
                    None => used.extend(Style::ALL),
                }
            }
        }
        if let Some(script) = self.script(row) {
            used.extend(script.styles.iter().chain(&[Style::Melee]));
        }
        // A new record starts in melee, until it is given a projectile.
        used.extend(self.first_record(row).is_none().then_some(Style::Melee));
        Style::ALL
            .into_iter()
            .filter(|style| !used.contains(style))
            .map(Style::attack_rating)
            .collect()
    }

    /// A value that the code sets takes the place of the file's.
    pub(super) fn put_code_first(&self, row: RowId, claims: &mut Vec<Claim>) {
        for setting in self.settings(row).iter().filter(|setting| setting.stat != Stat::CombatLevel)
        {
            claims.retain(|claim| claim.stat != setting.stat);
            let place = self.records(row).iter().find_map(|&record| {
                let (field, _) =
                    self.tree().fields_of(record).find(|(_, field)| field.stat == setting.stat)?;
                Some((record, field))
            });
            if let (Some((record, field)), Some(value)) = (place, setting.value) {
                claims.push(Claim {
                    record,
                    holder: record,
                    field,
                    stat: setting.stat,
                    value,
                    is_used: true,

                    is_in_code: true,
                });
            }
        }
    }
}
