//! `npcstat servers`.

use super::args::{Output, print};
use super::session::Session;
use crate::error::{Error, Result, refuse};
use crate::files;
use crate::output::Table;
use crate::servers::{self, BUILT_IN, Server};
use crate::stats::{StatSet, game_name};

/// List the servers that are built in, or print one's mapping file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  npcstat servers
  npcstat servers elvarg -o my-fork.toml")]
pub(super) struct Args {
    /// The server whose mapping to print, to copy and change
    name: Option<String>,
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
