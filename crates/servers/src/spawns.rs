//! Which NPCs stand in the world.

use std::path::PathBuf;

use npcstat_core::error::Result;
use npcstat_core::files::{self, view};
use npcstat_core::refuse;
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

use crate::labels::{companion, pairs};
use crate::{Tree, each_record};

impl Tree {
    /// The NPCs in the server's spawn files, if it has any that are known.
    pub fn spawned(&self) -> Result<Option<HashSet<u32>>> {
        let parts = &self.server().parts;
        let labelled = self
            .records
            .iter()
            .filter_map(|record| Some((record.label.as_deref()?, *record.written_ids.first()?)));
        let by_label: HashMap<&str, u32> = labelled.collect();
        let of_file = |(path, part): &(PathBuf, usize)| {
            let (bytes, part, mut ids) = (files::read(path)?, &parts[*part], Vec::new());
            let remap = part.remap.as_ref().and_then(|remap| companion(path, &remap.file.0));
            let new_ids: HashMap<u32, String> =
                remap.map(|own| pairs(&own)).transpose()?.into_iter().flatten().collect();
            let outcome = each_record(part, &view(&bytes), &mut |spawn| {
                let flag =
                    part.remap.as_ref().and_then(|remap| spawn.value.text_at(remap.flag.as_ref()?));
                let keeps_id = flag.is_some_and(|(text, _)| text == "false");
                for text in spawn.value.get(&part.id).into_iter().flat_map(|node| node.texts()) {
                    let label = parts[0].plain_label(text);
                    let Some(id) = text.parse().ok().or(self
                        .labels
                        .get(label)
                        .or(by_label.get(label))
                        .copied())
                    else {
                        continue;
                    };
                    ids.push(
                        new_ids
                            .get(&id)
                            .filter(|_| !keeps_id)
                            .and_then(|new| new.parse().ok())
                            .unwrap_or(id),
                    );
                }
            });
            match outcome {
                Ok(_) => Ok(ids),
                Err(fault) => refuse!(
                    "{}: {}, so it does not tell which NPCs are spawned",
                    path.display(),
                    fault.why
                ),
            }
        };
        let each: Vec<Result<Vec<u32>>> = self
            .found
            .files
            .par_iter()
            .filter(|(_, part)| parts[*part].spawns)
            .map(of_file)
            .collect();
        let each = each.into_iter().collect::<Result<Vec<_>>>()?;
        Ok((!each.is_empty()).then(|| each.into_iter().flatten().collect()))
    }

    /// Whether its main list of spawns can be read, so that an NPC in no list is not in the world.
    pub fn has_main_spawn_list(&self) -> bool {
        let mut parts = self.found.files.iter().map(|(_, part)| &self.server().parts[*part]);
        !self.lacks_labels && parts.any(|part| part.spawns && !part.extra)
    }
}
