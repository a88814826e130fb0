//! `npcstat servers`.

use std::path::PathBuf;

use super::args::{Output, print};
use super::session::Session;
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;
use npcstat_core::stats::{StatSet, game_name};
use npcstat_engine::workspace::{self, project::Project};
use npcstat_servers::{self as servers, BUILT_IN, Server};
use npcstat_tables::Table;

/// List the servers that are built in, print one's mapping, or draft one for a fork
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat servers
  npcstat servers --draft my-fork
  npcstat servers elvarg -o my-fork.toml")]
pub(super) struct Args {
    /// The server whose mapping to print, to copy and change
    name: Option<String>,
    /// Work out a mapping from the files below this folder
    #[arg(long, value_name = "ROOT", conflicts_with = "name")]
    draft: Option<PathBuf>,
    /// For a draft: the server's cache, if that is not in its folder
    #[arg(long, value_name = "PATH", requires = "draft")]
    cache: Option<PathBuf>,
    /// For a draft: true levels, against which the server's values are weighed
    #[arg(long, value_name = "FILE", requires = "draft")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    almanac: super::args::AlmanacArgs,
    #[command(flatten)]
    output: Output,
}

/// A mapping is meant to be edited, so one that is there is never replaced.
fn save(text: &str, output: &Output) -> Result<()> {
    let Some(path) = output.file() else { return print(|out| out.write_all(text.as_bytes())) };
    if !files::create(path, text)? && files::read(path)? != text.as_bytes() {
        refuse!(
            "{} is already there, and may hold your edits; delete it, or write to another file",
            path.display()
        );
    }
    Ok(())
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    if let Some(root) = &args.draft {
        session.is_brief = true;
        let flags = Project {
            cache: args.cache.clone(),
            known: args.known.clone(),
            ..args.almanac.project()
        };
        let project = flags.over(Project::read(root)?);
        return save(&workspace::draft(root, &project, &mut session.loader)?.text, &args.output);
    }
    if let Some(name) = &args.name {
        let server = servers::built_in(name).ok_or_else(|| {
            Error::at(name, format!("no such server; {}", servers::no_such_server(name)))
        })?;
        return save(&server.text, &args.output);
    }
    let table =
        Table::new(["name", "game", "mapping", "files", "writes"], &BUILT_IN, |server: &Server| {
            let written: StatSet = server
                .fields()
                .filter(|field| field.is_written())
                .map(|field| field.stat)
                .collect();
            let files: Vec<&str> =
                server.parts[0].files.iter().map(|pattern| pattern.0.as_str()).collect();
            vec![
                server.name.as_str().into(),
                server.game().map(game_name).into(),
                "yes".into(),
                files.join(" ").into(),
                written.groups().join(" ").into(),
            ]
        });
    args.output.write(&table, session)
}
