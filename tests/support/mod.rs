//! A scratch folder to run the binary in, and the writers of its input.

pub mod layouts;
pub mod records;
pub mod review;
#[cfg(feature = "fetch")]
pub mod server;
pub mod source;
pub mod store;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub type Row = BTreeMap<String, String>;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn copy(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let target: PathBuf =
                to.join(entry.path().strip_prefix(from).unwrap()).components().collect();
            layouts::write(&target, &fs::read(entry.path()).unwrap());
        }
    }
}

/// The commands that consult the almanac.
const WITH_ALMANAC: [&str; 9] =
    ["sync", "audit", "review", "show", "init", "estimate", "duel", "servers", "balance"];

pub struct Scratch(tempfile::TempDir, bool);

impl Scratch {
    /// Its commands get `--no-almanac`. It is for tests of guesses, and of what a user's own sources give.
    pub fn without_almanac() -> Self {
        Self(Self::new().0, false)
    }

    fn extra_flag(&self, line: &str) -> Option<&'static str> {
        let command = line.split(' ').next().unwrap();
        (!self.1 && WITH_ALMANAC.contains(&command) && !line.contains("--no-almanac"))
            .then_some("--no-almanac")
    }

    /// It starts with a copy of the samples, and runs commands as they are typed.
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap(), true);
        for sample in ["sample-input", "sample-server"] {
            copy(&repository().join(sample), &scratch.path(sample));
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        layouts::write(&self.path(name), content.as_ref());
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Changes the first `from` in a file, as a person would.
    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(from), "no {from} in {text}");
        self.write(name, text.replacen(from, to, 1))
    }

    /// The output of a run that must succeed.
    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --format json")).exits(0).out).unwrap()
    }

    /// Arguments are split at spaces outside double quotes. `$DATA` is the folder of real data.
    pub fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_npcstat"));
        for (at, part) in line.split('"').enumerate() {
            let words = if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() };
            command.args(words.into_iter().map(|word| match word.strip_prefix("$DATA/") {
                Some(rest) => data(rest),
                None => word.into(),
            }));
        }
        command.args(self.extra_flag(line)).current_dir(self.0.path()).env("NO_PROXY", "*");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Every file below a folder, with its bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(folder)).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|file| {
                (
                    file.path().strip_prefix(self.path(folder)).unwrap().to_owned(),
                    fs::read(file.path()).unwrap(),
                )
            })
            .collect()
    }

    /// A command that takes no quotes, and whose output is dropped.
    pub fn process(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_npcstat"));
        command.args(
            line.split(' ').map(|word| word.strip_prefix("$DATA/").map_or(word.into(), data)),
        );
        command.args(self.extra_flag(line)).current_dir(self.0.path());
        command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
        command
    }

    /// Starts one, and does not wait for it.
    pub fn spawn(&self, line: &str) -> std::process::Child {
        self.process(line).spawn().unwrap()
    }

    /// Unpacks a real server's files into a folder of its name.
    pub fn unpack(&self, server: &str) -> &Self {
        let packed = fs::File::open(data(&format!("servers/trees/{server}.tar.gz"))).unwrap();
        let inner = self.path(&format!("{server}.packed"));
        tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(&inner).unwrap();
        fs::rename(fs::read_dir(inner).unwrap().next().unwrap().unwrap().path(), self.path(server))
            .unwrap();
        self
    }

    /// Copies one of the small servers that show a fault.
    pub fn report(&self, name: &str) -> &Self {
        copy(&data(&format!("reports/{name}")), &self.path(name));
        self
    }

    /// Adds the spawn files that a real tree lacks.
    pub fn unpack_spawns(&self, server: &str) -> &Self {
        let packed = fs::File::open(data(&format!("servers/spawns/{server}.tar.gz"))).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(self.path("")).unwrap();
        self
    }

    /// The rows of a run that must succeed.
    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Row> {
        self.run(line).exits(0).rows()
    }

    #[track_caller]
    pub fn row(&self, line: &str) -> Row {
        let [row] = self.rows(line).try_into().expect("one row");
        row
    }
}

/// A file of the real data, which the ignored tests need.
pub fn data(name: &str) -> PathBuf {
    let root =
        std::env::var_os("NPCSTAT_DATA").expect("set NPCSTAT_DATA to the folder of real data");
    repository()
        .join(root)
        .join(name)
        .canonicalize()
        .unwrap_or_else(|_| panic!("NPCSTAT_DATA lacks {name}"))
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut assert_cmd::Command) -> Self {
        // Wine now and then fails to start a process at all, with this code.
        const NOT_STARTED: i32 = 1359;
        let output = match command.output() {
            Err(error) if error.raw_os_error() == Some(NOT_STARTED) => command.output(),
            output => output,
        };
        let output = output.unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.err);
        self
    }

    /// Checks standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no \"{text}\" in:\n{}", self.err);
        self
    }

    /// Checks standard output.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no \"{text}\" in:\n{}", self.out);
        self
    }

    pub fn rows(&self) -> Vec<Row> {
        parse_csv(&self.out)
    }
}

pub fn parse_csv(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The cells of some columns, joined by spaces. An empty one is `_`.
#[track_caller]
pub fn cells(row: &Row, columns: &str) -> String {
    let cell = |column| Some(row[column].as_str()).filter(|text| !text.is_empty()).unwrap_or("_");
    columns.split(' ').map(cell).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}

/// Property tests are the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
