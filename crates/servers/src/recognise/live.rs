//! Which of a server's files its code loads.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, value};

use super::find::has_shape_elsewhere;
use crate::code::Source;
use crate::{Located, Mapping, Part};
use npcstat_core::error::Result;
use npcstat_core::files::{self, view};

const BYTES_TO_SHOW_A_SHAPE: u64 = 1 << 16;
const ID_KEYS: [&str; 4] = ["npc-id", "npcId", "npcType", "id"];

/// A file of the mapping that no code names.
pub struct Unnamed {
    pub path: PathBuf,
    pub part: usize,
    /// The file of the same kind that the code loads in its place, from the root.
    pub live: Option<PathBuf>,
}

fn start_of(path: &Path) -> String {
    view(&files::read_start(path, BYTES_TO_SHOW_A_SHAPE).unwrap_or_default()).into_owned()
}

/// A file below the root that a string of the code names, and that is of this part's kind.
fn live_file(source: &Source, root: &Path, part: &Part, dead: &Path) -> Option<PathBuf> {
    for name in source.strings_with(&format!(".{}", files::extension(dead))) {
        let below = PathBuf::from(name.trim_start_matches("./"));
        let (path, lower) = (files::join(root, &below), name.to_lowercase());
        let stays_below =
            below.components().all(|step| matches!(step, std::path::Component::Normal(_)));
        if !stays_below || !lower.contains("npc") || !path.is_file() {
            continue;
        }
        if if part.is_only_spawns() {
            lower.contains("spawn")
        } else {
            has_shape_elsewhere(part, &path, &start_of(&path))
        } {
            return Some(below);
        }
    }
    None
}

/// The files that no string of the code names. Those of a whole folder are loaded without names.
pub fn unnamed(found: &Located, source: &Source, root: &Path) -> Vec<Unnamed> {
    let mut unnamed = Vec::new();
    for (at, part) in found.server.parts.iter().enumerate().filter(|_| source.file_count() > 0) {
        let mut own = found.files.iter().filter(|(_, part)| *part == at);
        let (Some((path, _)), None) = (own.next(), own.next()) else { continue };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_named_singly =
            part.files.iter().all(|pattern| !pattern.0.trim_start_matches("**/").contains('*'));
        if is_named_singly && source.strings_with(&stem).is_empty() {
            let live = live_file(source, root, part, path)
                .filter(|live| found.files.iter().all(|(own, _)| !own.ends_with(live)));
            unnamed.push(Unnamed { path: path.clone(), part: at, live });
        }
    }
    unnamed
}

/// A draft that is the server's mapping with the live files in place of the dead ones.
pub fn draft(found: &Located, unnamed: &[Unnamed], root: &Path) -> Result<Mapping> {
    let (mut document, mut comments) =
        (found.server.text.parse::<DocumentMut>().unwrap_or_default(), String::new());
    for one in unnamed {
        let Some(live) = &one.live else { continue };
        let table = if one.part == 0 {
            document.as_item_mut()
        } else {
            &mut document["also"][one.part - 1]
        };
        let spelled = live.to_string_lossy().replace('\\', "/");
        table["files"] = value(glob::Pattern::escape(&spelled));
        let text = start_of(&files::join(root, live));
        if let Some(key) = ID_KEYS.iter().find(|key| text.contains(&format!("\"{key}\""))) {
            table["id"] = value(*key);
        }
        comments += &format!(
            "# The code loads {}, and never {}.\n",
            spelled.escape_debug(),
            files::short_name(&one.path).escape_debug()
        );
    }
    Ok(Mapping {
        is_draft: true,
        ..Mapping::parse(&format!("{comments}{document}"), Path::new("the draft"))?
    })
}
