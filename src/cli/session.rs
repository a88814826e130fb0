//! What every command shares: its inputs, its notices and its standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npcstat_decoders::Profile;

use npcstat_core::error::Result;
use npcstat_core::messages::printable;
use npcstat_core::messages::{Concern, Severity, counted};
use npcstat_engine::loader::Loader;
use npcstat_sources::bestiary::Bestiary;

/// Up to this many diagnostics of one cause are all shown. More are counted, with examples.
const SHOWN_IN_FULL: usize = 10;
const EXAMPLES: usize = 2;

#[derive(Default)]
pub(super) struct Session {
    pub loader: Loader,
    quiet: bool,
    pub verbose: bool,
    /// Warnings of one cause take one line, however few they are.
    pub is_brief: bool,
    /// `check` or `diff` found differences.
    pub differs: bool,
    summary: Vec<String>,
    has_flushed: bool,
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

    /// Runs `read` with a callback that shows how far it is through a download.
    pub fn reading<T>(&mut self, read: impl FnOnce(&mut Loader, &dyn Fn(u64, u64)) -> T) -> T {
        let bar = self.progress("reading", "{bytes}/{total_bytes}");
        read(&mut self.loader, &advancing(&bar))
    }

    pub fn open_cache(&mut self, path: &Path, profile: Option<Profile>) -> Result<Bestiary> {
        self.reading(|loader, progress| loader.open_cache(path, profile, progress))
    }

    /// With `--quiet`, only what makes the exit status 1 is printed.
    pub fn print_diagnostics(&self) {
        for group in self.loader.report.by_cause().into_iter().filter(|_| !self.has_flushed) {
            let (first, count) = (group[0], group.len());
            let label = match first.severity {
                Severity::Error => "error: ",
                _ if self.quiet => continue,
                Severity::Warning => "warning: ",
                Severity::Note => "note: ",
            };
            let is_brief = self.is_brief
                && first.severity != Severity::Error
                && (count > 1 || first.concern == Concern::Undrafted);
            let heading =
                format!("{}, {} (--verbose lists all)", first.heading, counted(count, "time"));
            if self.verbose || count <= SHOWN_IN_FULL && !is_brief {
                group.iter().for_each(|one| tell(label, &one.message));
            } else if is_brief {
                tell(label, &heading);
            } else {
                tell(label, &format!("{heading}, such as:"));
                group[..EXAMPLES].iter().for_each(|one| tell("  ", &one.message));
            }
        }
    }

    /// Prints them now, ahead of a result that should come last.
    pub fn flush_diagnostics(&mut self) {
        self.print_diagnostics();
        self.has_flushed = true;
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
