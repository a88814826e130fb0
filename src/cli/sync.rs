//! `npcstat sync` and `npcstat init`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::args::{self, ProfileArg, ReadingArgs, print};
use super::export::write_diff;
use super::session::Session;
use crate::error::{Result, refuse};
use crate::files;
use crate::jobs::estimate::Help;
use crate::jobs::load::Loader;
use crate::jobs::project::{self, Project};
use crate::jobs::sync::{Site, Synced};
use crate::pages::review::{Corrections, Review};
use crate::report::counted;
use crate::stats::Grade;

/// What both commands take. Each flag wins over npcstat.toml.
#[derive(clap::Args)]
struct Choices {
    /// The server's folder
    #[arg(default_value = ".")]
    root: PathBuf,
    /// The server, if it is not recognised: one of `npcstat servers`, or a mapping file
    #[arg(long, value_name = "NAME|FILE")]
    server: Option<PathBuf>,
    /// Its cache, if that is not the only one in its folder
    #[arg(long, value_name = "PATH")]
    cache: Option<PathBuf>,
    /// Take the bonuses that the cache lacks from this one, of build 718 to 742
    #[arg(long, value_name = "CACHE")]
    bonuses_from: Option<PathBuf>,
    /// Health, max hits and styles, as evidence over the server's own
    #[arg(long, value_name = "FILE")]
    facts: Vec<PathBuf>,
    /// Trusted levels: anything that --facts reads, or a cache that stores levels
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    /// A table of values that are written over what the server has
    #[arg(long, value_name = "FILE")]
    corrections: Vec<PathBuf>,
    /// Use these weights from `npcstat model fit`, in place of the built-in ones
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Write rows of these grades [default: exact,good,rough]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = args::grades())]
    grade: Vec<Grade>,
}

impl Choices {
    fn project(&self) -> Project {
        Project {
            server: self.server.clone(),
            cache: self.cache.clone(),
            bonuses_from: self.bonuses_from.clone(),
            facts: self.facts.clone(),
            known: self.known.clone(),
            corrections: self.corrections.clone(),
            model: self.model.clone(),
            grades: self.grade.clone(),
        }
    }
}

/// Fill in a server's missing stats, and keep them right
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat sync my-server
  npcstat sync --html review.html
  npcstat sync --corrections corrections.csv --write")]
pub(super) struct Args {
    #[command(flatten)]
    choices: Choices,
    /// Apply the plan; without this no file of the server changes
    #[arg(long)]
    write: bool,
    /// Show every change, as a diff; the plan then goes to standard error
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    /// The format of the plan [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<PlanFormat>,
    /// Also write a page on which to review and correct the monsters
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// First download what would help, into .npcstat in the server's folder
    #[cfg(feature = "fetch")]
    #[arg(long)]
    fetch: bool,
    /// Download from this mirror, in place of the public services
    #[cfg(feature = "fetch")]
    #[arg(long, value_name = "URL", requires = "fetch")]
    base_url: Option<String>,
    #[command(flatten)]
    profile: ProfileArg,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PlanFormat {
    #[value(alias = "table")]
    Text,
    Json,
}

/// Save what sync finds as npcstat.toml, with an empty file of corrections
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcstat init my-server")]
pub(super) struct InitArgs {
    #[command(flatten)]
    choices: Choices,
}

fn advice(synced: &Synced<'_>) -> Option<String> {
    Some(match Help::of(synced.rows)? {
        Help::KnownLevels(_) => "Old School's true levels; add --fetch to download them".into(),
        Help::Hits(count) if synced.downloads.is_empty() => {
            format!("the max hits of {}; add --fetch, or give --facts", counted(count, "monster"))
        }
        Help::Hits(count) => {
            format!("the max hits of {}, through --facts", counted(count, "monster"))
        }
        Help::Corrections(count) => {
            format!("a review of {}; add --html review.html", counted(count, "monster"))
        }
    })
}

fn write_page(
    path: &std::path::Path,
    site: &Site,
    synced: &Synced<'_>,
    loader: &Loader,
) -> Result<()> {
    let review = Review {
        title: files::short_name(&site.root.canonicalize().unwrap_or_default()),
        rows: synced.rows,
        present: Some(synced.plan.present(synced.rows.len())),
        corrections: Corrections::of(synced.rows.iter().map(|row| &row.monster)),
        replaces: site.project.corrections.first().map(|path| files::short_name(path)),
        command: "npcstat sync --write",
    };
    loader.refuse_to_replace_input(path)?;
    files::replace(path, |out| review.write(out))
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    session.is_brief = true;
    let site = Site::find(&args.choices.root, args.choices.project(), args.profile.profile)?;
    args.reading.loader(session);
    #[cfg(feature = "fetch")]
    if args.fetch {
        let bar = session.progress("fetching", "{pos}/{len}");
        site.fetch(
            args.base_url.as_deref(),
            &mut session.loader,
            &super::session::advancing(&bar),
        )?;
    }
    // Nothing is printed until the files are written, so that a closed pipe cannot stop that.
    let render = |synced: &Synced<'_>, loader: &Loader| {
        args.html.iter().try_for_each(|path| write_page(path, &site, synced, loader))?;
        let (help, mut text, mut diff) = (advice(synced), Vec::new(), Vec::new());
        let json = (args.format == Some(PlanFormat::Json)).then(|| synced.to_json(help.as_deref()));
        let rendered = synced.write_text(&site, help.as_deref(), &mut text);
        let rendered = rendered
            .and_then(|()| if args.diff { write_diff(&synced.plan, &mut diff) } else { Ok(()) });
        rendered.map_err(crate::Error::io("the plan".as_ref()))?;
        Ok((
            String::from_utf8_lossy(&text).into_owned(),
            diff,
            json,
            synced.extent(),
            synced.plan.updates.len(),
        ))
    };
    let ((mut text, diff, json, extent, due), written) =
        site.sync(args.write, &mut session.loader, render)?;
    text += &match (extent, written) {
        (None, _) => "nothing to change\n".into(),
        (Some(extent), None) => {
            format!("{extent} would change; add --diff to see them, or --write to apply\n")
        }
        (Some(extent), Some(changed)) if changed == due => {
            format!("{extent} changed; keep npcstat.lock with them in version control\n")
        }
        (Some(extent), Some(changed)) => {
            format!("{extent} were due, and {} changed\n", counted(changed, "file"))
        }
    };
    session.flush_diagnostics();
    if let Some(mut json) = json {
        json["files_written"] = written.into();
        return print(|out| writeln!(out, "{json:#}"));
    }
    if args.diff {
        text.lines().for_each(|line| session.summarise(line));
    }
    print(|out| out.write_all(if args.diff { &diff } else { text.as_bytes() }))
}

pub(super) fn init(InitArgs { choices }: &InitArgs, session: &mut Session) -> Result<()> {
    let mut site = Site::find(&choices.root, choices.project(), None)?;
    let found = site.server(&mut session.loader)?;
    let cache = site.cache(&mut session.loader)?;
    let Project { facts, known, corrections, .. } = &site.project;
    if let Some(missing) = facts.iter().chain(known).chain(corrections).find(|path| !path.exists())
    {
        refuse!("{} is not there, so {} cannot name it", missing.display(), project::NAME);
    }
    site.project.server.get_or_insert(found.server.about().name.clone().into());
    site.project.cache = site.project.cache.or(cache.map(|cache| cache.cache().path().to_owned()));
    session.summarise(format!("found {}", found.describe()));
    for (path, is_new) in site.project.save(&site.root)? {
        session.summarise(format!(
            "{} {}",
            path.display(),
            if is_new { "written" } else { "is already there, and stays as it is" }
        ));
    }
    Ok(())
}
