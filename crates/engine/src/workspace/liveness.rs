//! Holding a server's files against its code: which are loaded, and which only look as if they were.

use std::sync::Arc;

use super::site::{Site, Unwritable};
use crate::loader::Loader;
use crate::lock;
use npcstat_core::error::Result;
use npcstat_core::files;
use npcstat_core::messages::{Concern, Diagnostics};
use npcstat_servers::code::{Code, Source};
use npcstat_servers::recognise::{find, live, rivals};

use npcstat_servers::{Mapping, Tree};

/// With fewer source files than this, the loader is likely among those that are not here.
const FILES_OF_A_SERVER: usize = 100;

impl Site {
    /// Takes the files that the code loads in place of dead ones, or else forbids writing to those.
    pub(super) fn follow_code(&mut self, source: &Source, loader: &mut Loader) -> Result<()> {
        let unnamed = live::unnamed(&self.found, source, &self.root);
        let is_written = |one: &&live::Unnamed| self.found.server.parts[one.part].is_written();
        let dead =
            unnamed.iter().filter(is_written).find_map(|one| Some((&one.path, one.live.as_ref()?)));
        let Some((dead, loaded)) = dead else {
            if let Some(one) =
                unnamed.iter().find(is_written).filter(|_| source.file_count() >= FILES_OF_A_SERVER)
            {
                let message = format!(
                    "no source file names {}; make sure that the server loads it",
                    files::short_name(&one.path)
                );
                loader.report.add(Concern::Server, message);
            }
            return Ok(());
        };
        let why = format!(
            "the server's code loads {}, and never {}",
            loaded.display(),
            files::shown(dead)
        );
        // A server that was written to before keeps the mapping that its lock describes.
        if self.may_draft && !self.root.join(lock::NAME).exists() {
            let draft = Arc::new(live::draft(&self.found, &unnamed, &self.root)?);
            (self.found, self.may_draft) =
                (find::require(&self.root, Some(&draft), self.flag)?, false);
            loader.report.add(Concern::Server, why);
        } else {
            self.forbid_writing(format!("{why}; take back what was written with `npcstat sync --undo --write`, and save a mapping for the live file from `npcstat servers --draft`"), &mut loader.report);
        }
        Ok(())
    }

    /// A command that writes nothing goes on, with a warning.
    pub(super) fn forbid_writing(&mut self, why: String, report: &mut Diagnostics) {
        report.add(Concern::NotLoaded, why.clone());
        self.unwritable.get_or_insert(Unwritable::NotLoaded(why));
    }

    /// Gives the levels the room that the server's engine has for them.
    pub(super) fn widen_levels(&mut self, code: &Code) -> Result<()> {
        let Some(highest) = code.highest_level else { return Ok(()) };
        let old = &self.found.server;
        let mut server = Mapping {
            name: old.name.clone(),
            is_preset: old.is_preset,
            is_draft: old.is_draft,
            ..Mapping::parse(&old.text, "mapping".as_ref())?
        };
        for field in server.parts.iter_mut().flat_map(|part| &mut part.fields) {
            if field.stat.is_level() || field.stat == npcstat_core::stats::Stat::Hitpoints {
                field.range[1] = highest;
            }
        }
        self.found.server = Arc::new(server);
        Ok(())
    }

    /// Names the files beside the server's that hold stats for the same NPCs. Says whether one of them
    /// has taken over from a file of the server that is empty, or that the code never names.
    pub(super) fn weigh_rivals(
        &mut self,
        tree: &mut Tree,
        source: &Source,
        report: &mut Diagnostics,
    ) -> Result<bool> {
        if let Some(copy) = tree.found.copies.first() {
            let message = format!(
                "{} is a second copy, which is neither read nor written; if the server loads that one, give its folder",
                copy.display()
            );
            report.add(Concern::NotLoaded, message);
        }
        if let Some((stray, home)) = lock::migrate::stray_file(tree) {
            let (stray, home) = (stray.display(), home.display());
            let message =
                format!("Void never loads {stray}; `npcstat sync --write` moves it to {home}");
            report.add(Concern::NotLoaded, message);
        }
        let rivals = rivals::find(tree, source, &self.root);
        for (path, id) in &rivals {
            let message = format!(
                "{} also holds stats, as for NPC {id}, and is neither read nor written; if the server loads it, give a mapping for it with --server",
                path.display()
            );
            // Any of them may be the live one, so none is folded into a count.
            report.add_about(
                Concern::NotLoaded,
                format!("the stats in {}", path.display()),
                message,
            );
        }
        let server = tree.server().clone();
        let is_written = |part: usize| server.parts[part].is_written();
        let loaded = rivals
            .iter()
            .map(|(path, _)| files::short_name(path))
            .find(|name| !source.strings_with(name).is_empty());
        let unnamed = if loaded.is_some() {
            live::unnamed(&tree.found, source, &self.root)
        } else {
            Vec::new()
        };
        let (Some(loaded), Some(dead)) = (loaded, unnamed.iter().find(|one| is_written(one.part)))
        else {
            return Ok(!rivals.is_empty()
                && tree.files.iter().any(|file| file.records.is_empty() && is_written(file.part)));
        };
        let why =
            format!("the server's code loads {loaded}, and never {}", files::shown(&dead.path));
        if dead.part == 0 || self.root.join(lock::NAME).exists() {
            self.forbid_writing(
                format!("{why}; give a mapping for the live file with --server"),
                report,
            );
        } else {
            let mut live = tree.found.clone();
            live.files.retain(|(path, _)| *path != dead.path);
            *tree = Tree::read(live, &mut Diagnostics::default())?;
            report.add(Concern::NotLoaded, format!("{why}, so that file is left alone"));
        }
        Ok(true)
    }
}
