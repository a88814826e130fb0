//! Records that a server lacks.

use std::collections::{HashMap, HashSet};

use super::offer::offer;
use super::planner::{Planner, too_large};
use super::{Action, RowId, Step};
use crate::report::{Concern, Report};
use crate::servers::mapping::Write;
use crate::servers::{RecordId, Tree};
use crate::stats::{Kind, Stat, StatSet, Style};

/// Most loaders keep an id in two bytes.
const USUAL_MAX_ID: u32 = u16::MAX as u32;

/// A place in a template's `borrow` and `borrow_by_name`, and the text to put there.
pub(crate) type Borrowed = Vec<(usize, String)>;

/// A monster that is to get a record of its own in the server's first kind of file.
pub(crate) struct NewRecord {
    pub row: RowId,
    /// The record that it shares with another monster, of which its own is a copy.
    pub split_from: Option<RecordId>,
    pub borrowed: Borrowed,
    /// The record whose attacks it borrows, which decide the keys that its hits need.
    pub attacks_like: Option<RecordId>,
}

pub(crate) struct Addition {
    pub part: usize,
    pub id: u32,
    pub row: RowId,
    pub split_from: Option<RecordId>,
    pub(super) borrowed: Borrowed,
    pub steps: Vec<Step>,
    /// It should attack from afar, and is left in melee.
    pub lacks_projectile: bool,
}

/// Whether a record of this part can be added.
pub(crate) fn can_add(tree: &Tree, part: usize) -> bool {
    let Some(template) = &tree.server().parts[part].template else { return false };
    // Without a file of its own, a record takes its layout from the one before it.
    tree.files
        .iter()
        .any(|file| file.part == part && (template.file.is_some() || !file.records.is_empty()))
}

/// Whether one of a record's NPCs can be given a copy of it.
pub(crate) fn can_split(tree: &Tree, record: RecordId) -> bool {
    let own = &tree[record];
    let has_list = own.identity.covers_namesakes || own.written_ids.len() > 1;
    has_list && own.within.is_empty() && can_add(tree, 0)
}

impl Planner<'_> {
    /// The records that were asked for, and those that a monster lacks in a further kind of file.
    pub fn additions(&self, report: &mut Report) -> Vec<Addition> {
        let server = self.tree.server();
        let new: HashMap<RowId, &NewRecord> =
            self.consents.new_records.iter().map(|new| (new.row, new)).collect();
        let mut additions = Vec::new();
        for part in (0..server.parts.len())
            .filter(|part| self.survey.shares_ids && can_add(self.tree, *part))
        {
            let is_open = self
                .tree
                .files
                .iter()
                .any(|file| file.part == part && !self.consents.closed.contains(&file.path));
            let records = self.tree.ids().filter(|record| self.tree.file_of(*record).part == part);
            let mut taken: HashSet<u32> =
                records.flat_map(|record| self.tree[record].identity.ids.clone()).collect();
            for row in self.survey.all_rows() {
                let (wanted, asked) = (&self.wanted[row.0], new.get(&row));
                let Some(id) = wanted.row.id else { continue };
                let is_due = match part {
                    0 => asked.is_some(),
                    _ => {
                        let is_there = asked.is_some() || self.survey.first_record(row).is_some();
                        is_there
                            && (wanted.is_selected() || asked.is_some())
                            && is_open
                            && taken.insert(id)
                    }
                };
                if !is_due {
                    continue;
                }
                let asked = asked.filter(|_| part == 0);
                let mut addition = Addition {
                    part,
                    id,
                    row,
                    split_from: asked.and_then(|new| new.split_from),
                    borrowed: asked.map(|new| new.borrowed.clone()).unwrap_or_default(),
                    steps: Vec::new(),
                    lacks_projectile: false,
                };
                let like = asked.and_then(|new| new.attacks_like.or(new.split_from));
                match self.fill(&mut addition, like) {
                    Ok(()) if addition.steps.is_empty() => {}
                    Ok(()) => additions.push(addition),
                    Err(why) => report.add(Concern::Unwritten, why),
                }
            }
        }
        additions
    }

    /// Gives it its steps, unless one value is refused: the template's would take its place.
    fn fill(&self, addition: &mut Addition, like: Option<RecordId>) -> Result<(), String> {
        let (server, wanted) = (self.tree.server(), &self.wanted[addition.row.0]);
        let max_id = server.about.max_id.unwrap_or(USUAL_MAX_ID);
        let model = addition.split_from.map(|record| &self.tree[record]);
        let part = &server.parts[addition.part];
        let has_projectile = model.is_some_and(|model| model.has_projectile);
        let stays_in_melee = part.fields.iter().any(|field| field.projectile.is_some())
            && !has_projectile
            && wanted.kind(Stat::Style) != Kind::Correction;
        let attacker =
            like.map(|like| &self.tree[like]).filter(|like| like.attack_styles.is_some());
        let mut written = StatSet::default();
        for (id, field) in part.fields_with_ids().filter(|(_, field)| field.write != Write::Never) {
            let Some(offer) =
                offer(server, attacker, field, stays_in_melee.then_some(Style::Melee), wanted)
            else {
                continue;
            };
            let is_from_afar =
                offer.value.styles().is_some_and(|styles| styles.main != Style::Melee);
            let is_default = field.when_absent() == Some(offer.value.plain())
                && field.path.list().is_none()
                && model.is_none();
            let is_cached = field.in_cache && wanted.cached.contains(offer.stat);
            let is_idle_hit = field.stat.is_hit()
                && match attacker {
                    Some(attacker) => attacker.unused.contains(id),
                    None => written.contains(field.stat),
                };
            if is_from_afar && stays_in_melee {
                addition.lacks_projectile = true;
                continue;
            }
            if is_default || is_cached || is_idle_hit || wanted.kept.contains(field.stat) {
                continue;
            }
            if self.waits_for_source(offer) {
                addition.steps.clear();
                return Ok(());
            }
            if !field.can_hold(offer.value) {
                return Err(too_large(&wanted.row, field, offer.value));
            }
            written |= field.stat;
            let old = model.and_then(|model| model.value(id));
            addition.steps.push(Step {
                field: id,
                action: Action::Fill,
                row: Some(addition.row),
                old,
                new: Some(self.written(offer)),
            });
        }
        // A copy of a shared record has that record's levels, wherever it gets no others.
        let mut will_have = written;
        for (id, field) in part.fields_with_ids() {
            if model.is_some_and(|model| model.cell(id).is_some()) {
                will_have |= field.stat;
            }
        }
        if server.about.level_sets && !will_have.covers(StatSet::LEVELS) {
            addition.steps.retain(|step| {
                !Stat::LEVELS.contains(&part.fields[usize::from(step.field.0)].stat)
            });
        }
        if !addition.steps.is_empty() && addition.id > max_id {
            return Err(format!("{}: refused, as the server's ids end at {max_id}", wanted.row));
        }
        Ok(())
    }
}
