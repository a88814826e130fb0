//! The arguments that several commands take.

use npcstat_engine::workspace::{Choice, Site};
use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;
use npcstat_decoders::{Npc, Profile};

use super::session::Session;
use npcstat_core::error::{Error, Result, refuse};
use npcstat_core::files;
use npcstat_core::stats::{Row, Scale, name_key};
use npcstat_engine::loader::Loader;
use npcstat_engine::workspace::project::Project;
use npcstat_servers::{self as servers, Server};
use npcstat_sources::almanac::Month;
use npcstat_sources::bestiary::Bestiary;
use npcstat_tables::{Format, Table};

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub(super) struct Filter {
    /// Only these ids, such as 20,100-200
    #[arg(long = "id", value_name = "IDS", value_delimiter = ',', value_parser = id_range)]
    ids: Vec<RangeInclusive<u32>>,
    /// Only names that contain this, in any letter case; repeat it for several
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub name: Vec<String>,
    /// Only NPCs with a combat level above 0
    #[arg(long)]
    combat: bool,
}

fn id_range(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected an id or a rising range, such as 20 or 100-200".into()),
    }
}

impl Filter {
    fn selects(&self, id: Option<u32>, name: Option<&str>, combat_level: Option<i64>) -> bool {
        let has_name =
            |wanted: &String| name.is_some_and(|name| name_key(name).contains(&name_key(wanted)));
        (self.ids.is_empty() || id.is_some_and(|id| self.ids.iter().any(|ids| ids.contains(&id))))
            && (!self.combat || combat_level > Some(0))
            && (self.name.is_empty() || self.name.iter().any(has_name))
    }

    pub fn narrows(&self) -> bool {
        !self.ids.is_empty() || !self.name.is_empty() || self.combat
    }

    #[cfg(feature = "fetch")]
    pub fn has_ids(&self) -> bool {
        !self.ids.is_empty()
    }

    pub fn selects_npc(&self, npc: &Npc) -> bool {
        self.selects(Some(npc.id()), npc.name(), npc.combat_level().map(i64::from))
    }

    pub fn selects_row(&self, row: &Row) -> bool {
        self.selects(row.id, row.name.as_deref(), row.combat_level())
    }
}

/// The filters of a command that works on a server.
#[derive(Args)]
pub(super) struct ServerFilter {
    #[command(flatten)]
    filter: Filter,
    /// Only the NPCs in the server's spawn files
    #[arg(long)]
    spawned: bool,
}

impl ServerFilter {
    pub fn selector(&self) -> impl Fn(&Row) -> bool + Sync {
        |row| self.filter.selects_row(row)
    }

    pub fn choice<'a>(&self, selects: &'a (dyn Fn(&Row) -> bool + Sync)) -> Choice<'a> {
        Choice { selects: self.filter.narrows().then_some(selects), only_spawned: self.spawned }
    }

    /// Whether the server's own files may be too little to tell which records are meant.
    pub fn may_need_cache(&self, site: &Site) -> bool {
        let part = &site.mapping().parts[0];
        part.names.is_some() && (self.filter.narrows() || self.spawned)
            || part.name.is_none() && (!self.filter.name.is_empty() || self.filter.combat)
    }
}

#[derive(Args)]
pub(super) struct ProfileArg {
    /// Decode with this opcode table, in place of the detected one
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of(Profile::ALL, Profile::name))]
    pub profile: Option<Profile>,
}

#[derive(Args)]
pub(super) struct CacheArgs {
    #[command(flatten)]
    pub profile: ProfileArg,
    /// Take the bonuses that the cache lacks from this one, of build 718 to 742
    #[arg(long, value_name = "CACHE", requires = "cache")]
    pub bonuses_from: Option<PathBuf>,
}

impl CacheArgs {
    pub fn open(&self, path: &Path, session: &mut Session) -> Result<Bestiary> {
        let lender = self.bonuses_from.as_deref();
        session.reading(|loader, progress| {
            loader.open_with_bonuses(path, self.profile.profile, lender, progress)
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub(super) struct ReadingArgs {
    /// The scale of max hits in a file that has both health columns, or neither
    #[arg(long, value_name = "SCALE", value_parser = scales())]
    pub hit_scale: Option<Scale>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as windows-1252, iso-8859-2 or utf-16le")
}

impl ReadingArgs {
    /// The session's loader, set to read as these flags say.
    pub fn loader<'s>(&self, session: &'s mut Session) -> &'s mut Loader {
        let reading = &mut session.loader.reading;
        (reading.hit_scale, reading.encoding) = (self.hit_scale, self.encoding);
        &mut session.loader
    }
}

#[derive(Args)]
pub(super) struct AlmanacArgs {
    /// Leave out the built-in figures of the real game
    #[arg(long)]
    no_almanac: bool,
    /// The time of the real game to go by, as YYYY or YYYY-MM [default: worked out from the ids]
    #[arg(long, value_name = "DATE", conflicts_with = "no_almanac")]
    era: Option<Month>,
}

impl AlmanacArgs {
    /// A project with only these choices.
    pub fn project(&self) -> Project {
        Project { almanac: self.no_almanac.then_some(false), era: self.era, ..Project::default() }
    }
}

/// A server that is built in, or a mapping file, which is then an input.
pub(super) fn server(name: Option<&Path>, session: &mut Session) -> Result<Option<Server>> {
    session.loader.inputs.extend(name.map(Path::to_owned));
    name.map(servers::named).transpose()
}

/// A flag that takes the name of one of these, in any letter case.
pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| name(*choice))).try_map(move |word| {
        let chosen = choices.iter().find(|choice| name(**choice).eq_ignore_ascii_case(&word));
        chosen.copied().ok_or("no such choice")
    })
}

fn scales() -> impl TypedValueParser<Value = Scale> {
    PossibleValuesParser::new(["1", "10"])
        .map(|scale| if scale == "1" { Scale::X1 } else { Scale::X10 })
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum TextOrJson {
    #[value(alias = "table")]
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// The format [default: table on a terminal, else csv]
    #[arg(long, ignore_case = true, value_parser = one_of(&Format::ALL, Format::name))]
    format: Option<Format>,
    /// Write to this file, in the format of its extension
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    #[cfg(feature = "fetch")]
    pub fn standard(format: Option<Format>) -> Self {
        Self { format, output: None }
    }

    /// Refuses at once, as one of the two would otherwise be written before the other is refused.
    pub fn refuse_to_clash(&self, html: Option<&Path>, session: &Session) -> Result<()> {
        let whole = |path: &Path| {
            let folder = files::folder_of(path).canonicalize().unwrap_or_default();
            path.canonicalize().unwrap_or(folder.join(files::short_name(path)))
        };
        if html.is_some_and(|html| {
            Some(html).filter(|html| !files::is_standard_stream(html)).map(whole)
                == self.file().map(whole)
        }) {
            refuse!("--html and -o name the same file; give each its own");
        }
        html.into_iter()
            .chain(self.file())
            .try_for_each(|path| session.loader.refuse_to_replace_input(path))
    }

    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !files::is_standard_stream(path))
    }

    pub fn format(&self) -> Result<Format> {
        let extension = self.file().map(files::extension);
        Ok(match (self.format, extension.as_deref()) {
            (Some(Format::Xlsx), None) if io::stdout().is_terminal() => {
                refuse!("a workbook cannot be shown; give -o FILE.xlsx")
            }
            (Some(format), _) => format,
            (None, Some("xlsx")) => Format::Xlsx,
            (None, None) if io::stdout().is_terminal() => Format::Table,
            (None, None | Some("csv" | "")) => Format::Csv,
            (None, Some("json")) => Format::Json,
            (None, Some("jsonl" | "ndjson")) => Format::Jsonl,
            (None, Some("md")) => Format::Markdown,
            (None, Some("txt")) => Format::Table,
            (None, Some(other)) => {
                refuse!(
                    "cannot write .{other}; use .csv, .json, .jsonl, .xlsx, .md or .txt, or give --format"
                )
            }
        })
    }

    /// Whether the format is for programs: it was asked for, and is not the aligned table.
    pub fn wants_data(&self) -> bool {
        (self.format.is_some() || self.file().is_some())
            && self.format().is_ok_and(|format| format != Format::Table)
    }

    pub fn write(&self, table: &Table<'_>, session: &Session) -> Result<()> {
        let format = self.format()?;
        let to_terminal = self.file().is_none() && io::stdout().is_terminal();
        self.write_with(session, |out| table.write(format, to_terminal, out))
    }

    pub fn write_with(
        &self,
        session: &Session,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        write_to(self.file(), session, write)
    }
}

/// To a file that is no input, or else to standard output.
pub(super) fn write_to(
    file: Option<&Path>,
    session: &Session,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match file.filter(|path| !files::is_standard_stream(path)) {
        Some(path) => {
            session.loader.refuse_to_replace_input(path).and_then(|()| files::replace(path, write))
        }
        None => print(write),
    }
}

pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    write(&mut out).and_then(|()| out.flush()).map_err(Error::io("standard output".as_ref()))
}

#[derive(clap::Args)]
pub(super) struct PlayerArg {
    /// Who fights: a level, max, or the file of a sheet [default: the usual one for each monster]
    #[arg(long, value_name = "LEVEL|max|FILE")]
    player: Option<String>,
}

impl PlayerArg {
    pub fn who(&self, session: &mut Session) -> Result<npcstat_core::formulas::Who> {
        self.player
            .as_ref()
            .map_or(Ok(Default::default()), |text| session.loader.player(text, "".as_ref()))
    }
}
