//! `npcstat servers`.

use super::args::{Output, write_to};
use super::session::Session;
use crate::error::{Error, Result};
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

fn written(server: &Server) -> StatSet {
    let fields = server.about().parts.iter().flat_map(|part| &part.fields);
    fields.filter(|field| field.is_written).map(|field| field.stat).collect()
}

/// For a server whose files a mapping cannot describe.
fn description(server: &Server) -> String {
    let about = server.about();
    let mut text = format!(
        "# {} has a reader of its own, as no mapping file can describe it. It writes:\n",
        about.name
    );
    for part in about.parts.iter().filter(|part| part.is_written()) {
        text += &format!("#\n# {}\n", part.files.join(", "));
        for field in part.fields.iter().filter(|field| field.is_written) {
            let scale =
                if field.factor == 1 { String::new() } else { format!(", x{}", field.factor) };
            text += &format!("#   {} as {}{scale}\n", field.stat, field.key);
        }
    }
    text
}

pub(super) fn run(args: &Args, session: &mut Session) -> Result<()> {
    if let Some(name) = &args.name {
        let server = servers::built_in(name).ok_or_else(|| {
            Error::at(name, format!("no such server; {}", servers::no_such_server(name)))
        })?;
        let text = server.mapping().map_or_else(|| description(&server), str::to_owned);
        return write_to(args.output.file(), session, |out| out.write_all(text.as_bytes()));
    }
    let table =
        Table::new(["name", "game", "mapping", "files", "writes"], &BUILT_IN, |server: &Server| {
            let about = server.about();
            let has_mapping = if server.mapping().is_some() { "yes" } else { "no" };
            vec![
                about.name.as_str().into(),
                about.game.map(game_name).into(),
                has_mapping.into(),
                about.parts[0].files.join(" ").into(),
                written(server).groups().join(" ").into(),
            ]
        });
    args.output.write(&table, session)
}
