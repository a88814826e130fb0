//! Letting the lock into version control, where a `.gitignore` keeps out every `*.lock`.

use std::path::Path;

use super::files::FileChange;
use crate::lock::{Lock, NAME};
use npcstat_core::files::{self, newline, view};

pub(super) const GITIGNORE: &str = ".gitignore";

/// Whether the last line of a `.gitignore` that fits the lock's name ignores it. `None` if none fits.
fn ignores(text: &str) -> Option<bool> {
    for line in text.lines().rev() {
        let pattern = line.trim().trim_start_matches('!').trim_start_matches("**/");
        // A line that names the lock itself is the owner's choice.
        if glob::Pattern::new(pattern.trim_start_matches('/')).is_ok_and(|own| own.matches(NAME)) {
            return Some(!line.starts_with('!') && pattern.contains("*."));
        }
    }
    None
}

/// Git asks the nearest `.gitignore` first, and none above the top of the repository.
fn is_ignored(folder: &Path) -> bool {
    let folder = folder.canonicalize().unwrap_or_default();
    let top = folder.ancestors().position(|above| above.join(".git").exists()).unwrap_or(0);
    let answer = |above: &Path| ignores(&view(&std::fs::read(above.join(GITIGNORE)).ok()?));
    folder.ancestors().take(top + 1).find_map(answer).unwrap_or(false)
}

/// The change of the `.gitignore` beside a lock, if it needs one, and all that we will have added to it.
pub(super) fn change(
    lock: &Lock,
    will_exist: bool,
) -> (Option<FileChange<'static>>, Option<String>) {
    let (folder, added) = (files::folder_of(&lock.path), lock.header.gitignore.clone());
    let path = files::join(folder, GITIGNORE);
    let is_due = if added.is_some() { !will_exist } else { will_exist && is_ignored(folder) };
    if !is_due || files::is_read_only(&path) {
        return (None, added);
    }
    let old = std::fs::read(&path).ok();
    let mut bytes = old.clone().unwrap_or_default();
    let line = match added {
        Some(line) => {
            let Some(at) = view(&bytes).rfind(&line) else { return (None, None) };
            // A line end that we put before ours stays, if the owner has added lines after it.
            let is_last = at + line.len() == bytes.len();
            let start = if is_last { at } else { at + line.len() - line.trim_start().len() };
            bytes.drain(start..at + line.len());
            None
        }
        None => {
            let end = newline(&bytes);
            let start = if bytes.is_empty() || bytes.ends_with(b"\n") { "" } else { end };
            let line = format!("{start}!{NAME}{end}");
            bytes.extend(line.bytes());
            Some(line)
        }
    };
    let (old, new) = (old.map(Into::into), (!bytes.is_empty()).then_some(bytes));
    (Some(FileChange { path, old, new, ..FileChange::default() }), line)
}
