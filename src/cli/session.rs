//! What every command shares: its inputs, its notices and its standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npcstat_decoders::{Options, Profile};

use crate::bestiary::Bestiary;
use crate::error::{Result, refuse};
use crate::output::printable;
use crate::report::Report;

#[derive(Default)]
pub(super) struct Session {
    pub report: Report,
    quiet: bool,
    verbose: bool,
    /// `check` or `diff` found differences.
    pub differs: bool,
    /// The files that were read, which no output may replace.
    pub inputs: Vec<PathBuf>,
    cache_folders: Vec<PathBuf>,
    summary: Vec<String>,
}

/// Standard error may be closed, which is no reason to stop.
pub(super) fn tell(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}{}", printable(message));
}

impl Session {
    pub fn new(quiet: bool, verbose: bool) -> Self {
        Self { quiet, verbose, ..Self::default() }
    }

    /// Adds a line to what is printed last.
    pub fn summarise(&mut self, line: impl Display) {
        self.summary.push(line.to_string());
    }

    /// A bar that shows only on a terminal. `counter` is a template such as `{pos}/{len}`.
    pub fn progress(&self, label: &'static str, counter: &str) -> ProgressBar {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let style = ProgressStyle::with_template(&format!("{{msg}} {{bar:30}} {counter} {{eta}}"));
        bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(label)
            .with_finish(ProgressFinish::AndClear)
    }

    pub fn open_cache(&mut self, path: &Path, profile: Option<Profile>) -> Result<Bestiary> {
        let bar = self.progress("reading", "{bytes}/{total_bytes}");
        let cache = Options::new().profile(profile).progress(&advancing(&bar)).open(path)?;
        for problem in cache.problems() {
            self.report.add(&problem.fault.cause(), problem.is_damage(), problem.to_string());
        }
        let main = cache.path();
        self.inputs.push(main.to_owned());
        let folder = if main.is_dir() { Some(main) } else { main.parent() };
        self.cache_folders
            .extend(folder.and_then(|folder| Path::new(".").join(folder).canonicalize().ok()));
        Ok(cache.into())
    }

    pub fn refuse_to_replace_input(&self, output: &Path) -> Result<()> {
        let Ok(target) = output.canonicalize() else { return Ok(()) };
        let extension = crate::files::extension(&target);
        let is_store_file =
            ["dat", "idx", "jcache", "flatcache"].iter().any(|start| extension.starts_with(start));
        if self.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
            || is_store_file && self.cache_folders.iter().any(|folder| target.starts_with(folder))
        {
            refuse!("{} is also an input; write to another file", output.display());
        }
        Ok(())
    }

    /// With `--quiet`, only what makes the exit status 1 is printed.
    pub fn print_notices(&self) {
        for notices in self.report.kinds().iter().filter(|notices| notices.is_damage || !self.quiet)
        {
            let label = if notices.is_damage { "error: " } else { "warning: " };
            let (heading, messages) = notices.summary(self.verbose);
            heading.iter().for_each(|heading| tell(label, heading));
            messages
                .iter()
                .for_each(|message| tell(if heading.is_some() { "  " } else { label }, message));
        }
    }

    pub fn print_summary(&self) {
        self.summary.iter().filter(|_| !self.quiet).for_each(|line| tell("", line));
    }
}

/// A callback that moves `bar` to so many steps of a total.
pub(super) fn advancing(bar: &ProgressBar) -> impl Fn(u64, u64) + Sync {
    |done, total| {
        bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
    }
}
