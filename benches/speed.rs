//! Whole-process time and peak memory of the real binary, beside each target.
//!
//! It needs the real data in `NPCSTAT_DATA`, `bzip2`, GNU `time`, and what the browser tests need.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use npcstat::decoders::Cache;
use npcstat::decoders::raw::open_store;
use support::review::Review;
use support::store::{Compression, PLAIN, Packing, Store};
use support::{Scratch, copy, data, repository, source};

const NPCSTAT: &str = env!("CARGO_BIN_EXE_npcstat");

struct Bench(Scratch);

impl Bench {
    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(
            line.split(' ').map(|word| word.strip_prefix("$DATA/").map_or(word.into(), data)),
        );
        // `show` would take the servers beside it for its own.
        let folder = self.0.path(if line.starts_with("show") { "sample-input/wiki" } else { "" });
        command.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn once(&self, program: &str, line: &str) -> f64 {
        let (mut command, start) = (self.command(program, line), Instant::now());
        assert!(command.status().unwrap().code().is_some_and(|code| code < 2), "{line}");
        start.elapsed().as_secs_f64()
    }

    /// The median seconds of each command. They take turns, so that all meet the same load.
    fn medians<const N: usize>(&self, runs: usize, commands: [(&str, &str); N]) -> [f64; N] {
        let rounds: Vec<[f64; N]> =
            (0..runs).map(|_| commands.map(|(program, line)| self.once(program, line))).collect();
        std::array::from_fn(|at| {
            let mut seconds: Vec<f64> = rounds.iter().map(|round| round[at]).collect();
            seconds.sort_by(f64::total_cmp);
            seconds[runs / 2]
        })
    }

    fn seconds(&self, runs: usize, line: &str) -> f64 {
        self.medians(runs, [(NPCSTAT, line)])[0]
    }

    fn mebibytes(&self, line: &str) -> f64 {
        self.once("time", &format!("-f %M -o peak {NPCSTAT} {line}"));
        self.0.read("peak").lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

fn show(job: &str, seconds: f64, figure: String, target: &str) {
    println!("| {job} | {:.0} ms | {figure} | {target} |", 1000.0 * seconds);
}

/// Returns the seconds of one unit.
fn dumps(bench: &Bench) -> f64 {
    let store = open_store(&data("osrs208/cache")).unwrap();
    let stored = store.read(2, 9).unwrap().unwrap();
    let length = u32::from_be_bytes(stored[1..5].try_into().unwrap()) as usize;
    bench.0.write("npcs.bz2", [b"BZh1", &stored[9..9 + length]].concat());

    let (table, full) =
        ("dump $DATA/osrs208/cache", "dump $DATA/osrs208/cache --full --format json");
    let estimate = "estimate $DATA/rs727/cache --facts $DATA/levels/rs727-facts.csv";
    let [unit, of_table, of_full, of_estimate] = bench.medians(
        21,
        [("bzip2", "-dc npcs.bz2"), (NPCSTAT, table), (NPCSTAT, full), (NPCSTAT, estimate)],
    );
    let workbook = &format!("{estimate} -o levels.xlsx");
    let (rs3, dialect) = ("dump $DATA/wild/rs3-2024", "dump $DATA/wild/count-106");
    show("`bzip2 -dc` of the NPC group of Old School 208", unit, "1 unit".into(), "");
    for (job, line, seconds, target) in [
        ("`dump` of Old School 208", table, of_table, "1.0 units, 40 MiB"),
        ("the same with `--full`, as JSON", full, of_full, "1.4 units, 40 MiB"),
        ("`estimate` of 727 with facts", estimate, of_estimate, "5 units, 100 MiB"),
        ("the same as a workbook", workbook, bench.seconds(11, workbook), "12 units"),
        ("`dump` of RuneScape of 2024, 31,088 NPCs", rs3, bench.seconds(5, rs3), ""),
        ("`dump` of 19,207 NPCs in a dialect", dialect, bench.seconds(5, dialect), "2 s"),
    ] {
        show(
            job,
            seconds,
            format!("{:.2} units, {:.0} MiB", seconds / unit, bench.mebibytes(line)),
            target,
        );
    }
    unit
}

fn giants(bench: &Bench) {
    for level in [100, 5000] {
        let row = |at: u32| {
            format!(
                "{level},{},{},melee\n",
                level * (140 + at) / 240,
                level * (70 + at % 50) / 1000
            )
        };
        bench.0.write(
            &format!("level-{level}.csv"),
            format!("level,hp,max hit,style\n{}", (0..200).map(row).collect::<String>()),
        );
    }
    let [small, giant] = bench.medians(
        11,
        [(NPCSTAT, "estimate --facts level-100.csv"), (NPCSTAT, "estimate --facts level-5000.csv")],
    );
    show(
        "200 monsters of combat level 5,000",
        giant,
        format!("{:.1} times those of level 100", giant / small),
        "4 times",
    );
}

/// The median seconds of a command that changes `server`, each time on a fresh copy of a real tree.
fn writing(bench: &Bench, tree: &str, line: &str) -> f64 {
    let once = |_| {
        let _ = fs::remove_dir_all(bench.0.path("server"));
        copy(&bench.0.path(tree), &bench.0.path("server"));
        let seconds = bench.once(NPCSTAT, line);
        assert!(bench.0.files("server") != bench.0.files(tree));
        seconds
    };
    let mut seconds: Vec<f64> = (0..5).map(once).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[2]
}

/// Darkan gets 2,000 source files of about 10 KB, of which one in ten has a pattern to find.
fn reading_source(bench: &Bench) -> f64 {
    copy(&bench.0.path("darkan"), &bench.0.path("coded"));
    let method =
        "    public int step(Player player, int ticks) { return ticks + player.getX(); }\n";
    let ordinary = format!("class Ordinary {{\n{}}}\n", method.repeat(125));
    for at in 0..2000 {
        let (path, text) = match at % 10 {
            0 => source::DARKAN[at / 10 % source::DARKAN.len()],
            _ => ("Ordinary.java", ""),
        };
        bench.0.write(&format!("coded/src/{at}/{path}"), format!("{text}\n{ordinary}"));
    }
    let [without, with] = bench.medians(
        7,
        [
            (NPCSTAT, "sync darkan --cache $DATA/rs727/cache"),
            (NPCSTAT, "sync coded --cache $DATA/rs727/cache"),
        ],
    );
    with - without
}

fn servers(bench: &Bench, unit: f64) {
    bench.0.unpack("darkan").unpack("zenyte");
    let sync = "sync darkan --cache $DATA/rs727/cache";
    let (plan, write) = (
        bench.seconds(5, sync),
        writing(bench, "darkan", "sync server --cache $DATA/rs727/cache --write"),
    );
    let of_darkan =
        |command: &str| bench.seconds(5, &format!("{command} --cache $DATA/rs727/cache"));
    for (job, seconds, target) in [
        ("`sync` of Darkan", plan, "9 units"),
        ("the same with `--write`", write, "40 units"),
        ("`audit` of Darkan", of_darkan("audit darkan"), "9 units"),
        ("`balance` of Darkan", of_darkan("balance darkan"), "9 units"),
        ("what 2,000 source files add to its `sync`", reading_source(bench), "4 units"),
        ("`show` from the almanac", bench.seconds(11, "show 415"), "2 units"),
        (
            "`show` of one NPC of 727",
            bench.seconds(11, "show 6260 --cache $DATA/rs727/cache"),
            "2.5 units",
        ),
    ] {
        show(job, seconds, format!("{:.1} units", seconds / unit), target);
    }
    bench
        .once(NPCSTAT, "estimate $DATA/osrs208/cache --known $DATA/wiki/monsters.json -o osrs.csv");
    bench.once(
        NPCSTAT,
        "estimate $DATA/rs727/cache --facts $DATA/levels/rs727-facts.csv -o 727.csv",
    );
    for (tree, table) in [("darkan", "727.csv"), ("zenyte", "osrs.csv")] {
        let seconds = writing(bench, tree, &format!("export {table} server --overwrite --write"));
        show(&format!("`export --overwrite --write` to `{tree}`"), seconds, String::new(), "1 s");
    }
}

fn page(bench: &Bench) {
    copy(&bench.0.path("darkan"), &bench.0.path("reviewed"));
    let start = Instant::now();
    let review = Review::start(&bench.0, "reviewed --cache $DATA/rs727/cache");
    let until_served = start.elapsed().as_secs_f64();
    let timing = Command::new("node")
        .arg(repository().join("tests/browser/timing.js"))
        .arg(&review.address)
        .output();
    let timing = String::from_utf8(timing.unwrap().stdout).unwrap();
    let seconds: Vec<f64> =
        timing.split_whitespace().map(|millis| millis.parse::<f64>().unwrap() / 1000.0).collect();
    show(
        "`review` of Darkan, until its page is drawn",
        until_served + seconds[0],
        String::new(),
        "1.5 s",
    );
    show("an edit there, until its values are shown", seconds[1], String::new(), "150 ms");
}

fn large_servers(bench: &Bench) {
    for count in [15_000, 150_000] {
        let record = |id: u32| {
            let level = 20 + id % 200;
            format!(
                r#"{{"id": {id}, "name": "Monster {}", "attackable": true, "combatLevel": {level}, "hitpoints": {}, "maxHit": 0}}"#,
                id / 3,
                level + id % 7
            )
        };
        bench.0.write(
            &format!("{count}/npc_defs.json"),
            format!("[{}]", (0..count).map(record).collect::<Vec<_>>().join(",\n")).replacen(
                "\"maxHit\"",
                "\"walkRadius\": 1, \"maxHit\"",
                1,
            ),
        );
    }
    let [few, many] = bench.medians(3, [(NPCSTAT, "audit 15000"), (NPCSTAT, "audit 150000")]);
    show(
        "`audit` of 150,000 records",
        many,
        format!("{:.1} times 15,000", many / few),
        "about 10 times",
    );
    show(
        "`sync` of the same",
        bench.seconds(1, "sync 150000"),
        format!("{:.0} MiB", bench.mebibytes("sync 150000")),
        "600 MiB",
    );
}

fn drafts(bench: &Bench) {
    bench.0.unpack("tarnish").unpack("elvarg");
    for at in 0..100_000 {
        bench.0.write(&format!("elvarg/other/{}/{at}.json", at % 1000), "{\"tiles\": [1, 2, 3]}");
    }
    for (job, root) in [
        ("`servers --draft` of Tarnish, the largest tree", "tarnish"),
        ("the same of Elvarg, among 100,000 other files", "elvarg"),
    ] {
        show(
            job,
            bench.seconds(3, &format!("servers --draft {root} --known $DATA/wiki/monsters.json")),
            String::new(),
            "3 s",
        );
    }
}

fn growth(bench: &Bench) {
    let cache = Cache::open(data("rs727/cache")).unwrap();
    for (name, copies) in [("once", 1), ("tenfold", 10)] {
        let npcs =
            (0..).zip((0..copies).flat_map(|_| cache.iter().map(|npc| npc.record().to_vec())));
        Store::new(&npcs.collect(), Packing { compression: Compression::Bzip2, ..PLAIN })
            .write_disk(&bench.0.path(name));
    }
    let [once, tenfold] = bench.medians(11, [(NPCSTAT, "dump once"), (NPCSTAT, "dump tenfold")]);
    let figure =
        format!("{:.1} times one, {:.0} MiB", tenfold / once, bench.mebibytes("dump tenfold"));
    show("`dump` of ten copies of 727", tenfold, figure, "11 times, 300 MiB");

    for rows in [10_000, 100_000] {
        let row = |id: u32| {
            format!(
                "{id},Monster {id},{},{},{},melee\n",
                20 + id % 200,
                300 + id % 997,
                30 + id % 101
            )
        };
        bench.0.write(
            &format!("{rows}.csv"),
            format!("id,name,level,lp,max hit,style\n{}", (0..rows).map(row).collect::<String>()),
        );
    }
    let [few, many] =
        ["10000", "100000"].map(|rows| format!("estimate --method direct --facts {rows}.csv"));
    let [few, many] = bench.medians(5, [(NPCSTAT, &few), (NPCSTAT, &many)]);
    show(
        "100,000 rows of facts, `--method direct`",
        many,
        format!(
            "{:.1} times 10,000, {:.0} MiB",
            many / few,
            bench.mebibytes("estimate --method direct --facts 100000.csv")
        ),
        "about 10 times",
    );
}

fn main() {
    let bench = Bench(Scratch::new());
    println!("| Job | Time | Measured | Target |\n|---|---|---|---|");
    let unit = dumps(&bench);
    giants(&bench);
    servers(&bench, unit);
    page(&bench);
    large_servers(&bench);
    drafts(&bench);
    growth(&bench);
    let wiki = "estimate --method direct --facts $DATA/wiki/osrs-2020-infoboxes.xml";
    show("780 wiki pages, `--method direct`", bench.seconds(5, wiki), String::new(), "0.5 s");
    show(
        "`model fit`",
        bench.seconds(1, "model fit $DATA/levels/osrs-monsters.csv"),
        String::new(),
        "60 s",
    );
    for (rules, a, b) in [
        ("runescape", "warrior", "archer"),
        ("wolfmud", "wolfmud/human", "wolfmud/imp"),
        ("toril", "toril/knight", "toril/scout"),
        ("stormguard", "stormguard/guard", "stormguard/witch"),
        ("battlebytes", "battlebytes/captain", "battlebytes/musketeers"),
    ] {
        let duel = format!(
            "duel sample-input/sheets/{a}.toml sample-input/sheets/{b}.toml --rules {rules} --simulate --trials 100000"
        );
        show(
            &format!("`duel --trials 100000`, {rules}"),
            bench.seconds(5, &duel),
            String::new(),
            "1 s",
        );
    }
}
