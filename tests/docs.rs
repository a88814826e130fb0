//! The samples are current, and the manual's commands work.

use std::fs;

use crate::support::store::{Compression, PLAIN, Packing, Store};
use crate::support::{Run, Scratch, records, repository};

/// With `NPCSTAT_BLESS=1`, the file is written in place of being compared.
#[track_caller]
fn assert_current(name: &str, expected: &[u8]) {
    let path = repository().join(name);
    if std::env::var_os("NPCSTAT_BLESS").is_some() {
        return crate::support::layouts::write(&path, expected);
    }
    assert!(
        fs::read(path).unwrap() == expected,
        "{name} is out of date; run `NPCSTAT_BLESS=1 cargo test docs::`"
    );
}

#[test]
fn the_sample_cache_is_what_our_writer_gives() {
    let scratch = Scratch::new();
    Store::new(&records::sample(), Packing { compression: Compression::None, ..PLAIN })
        .write_disk(&scratch.path("cache"));
    for extension in ["dat2", "idx18", "idx255"] {
        let name = format!("cache/main_file_cache.{extension}");
        for sample in ["sample-input", "sample-server/data"] {
            assert_current(&format!("{sample}/{name}"), &fs::read(scratch.path(&name)).unwrap());
        }
    }
}

#[test]
fn the_sample_output_is_current() {
    let scratch = Scratch::new();
    for (name, command) in [
        ("bonuses", "dump sample-input/cache"),
        ("levels", "estimate sample-input/cache --facts sample-input/facts.csv"),
    ] {
        for format in ["csv", "json"] {
            let output = scratch.run(&format!("{command} --format {format}")).exits(0).out;
            assert_current(&format!("sample-output/{name}.{format}"), output.as_bytes());
        }
    }
}

/// Runs the commands of a page's `sh` blocks in order. A `text` block after one must be part of
/// what it printed, as on a terminal. A block with a path after its language is saved there.
fn follow(page: &str) -> Scratch {
    let (scratch, text) = (Scratch::new(), fs::read_to_string(repository().join(page)).unwrap());
    let mut last: Option<(String, Run)> = None;
    for block in text.split("```").skip(1).step_by(2) {
        if let Some((name, content)) = block
            .split_once('\n')
            .and_then(|(info, content)| Some((info.split_once(' ')?.1, content)))
        {
            scratch.write(name, content);
        }
        let commands = block.strip_prefix("sh\n").into_iter().flat_map(str::lines);
        for command in commands
            .filter_map(|line| line.strip_prefix("npcstat ").or(line.strip_prefix("cargo run -- ")))
        {
            let run = scratch.run(command);
            let finds_faults = command.starts_with("check") || command.starts_with("audit");
            assert_eq!(
                run.code,
                i32::from(finds_faults && !run.rows().is_empty()),
                "{page}: {command}: {}",
                run.err
            );
            last = Some((command.to_owned(), run));
        }
        if let Some((shown, (command, run))) =
            block.strip_prefix("text\n").zip(last.take_if(|_| block.starts_with("text")))
        {
            let printed = format!(
                "{}{}{}",
                run.out,
                run.err,
                if command.contains("--write") {
                    String::new()
                } else {
                    scratch.run(&format!("{command} --format table")).out
                }
            );
            // The manual spells paths as Linux does.
            let printed = printed.replace(std::path::MAIN_SEPARATOR, "/");
            let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
            for line in shown.lines() {
                assert!(
                    words(&printed).contains(words(line.trim_end_matches("...")).as_str()),
                    "{page} shows\n{line}\nand `{command}` prints\n{printed}"
                );
            }
        }
    }
    scratch
}

#[test]
fn the_manuals_commands_work() {
    for page in [
        "README.md",
        "docs/audit.md",
        "docs/show.md",
        "docs/estimate.md",
        "docs/balance.md",
        "docs/mappings.md",
        "docs/sync.md",
    ] {
        follow(page);
    }
}

#[test]
fn the_walk_through_ends_with_an_updated_server() {
    let paladin =
        follow("docs/check.md").read("sample-input/server/data/npcs/combatdefs/paladin.json");
    assert!(paladin.contains("\"DEFENSE\": 54") && paladin.contains("\"hitpoints\": 660"));
}

#[test]
fn the_guide_ends_with_a_reviewed_server() {
    let zombie =
        follow("docs/guide.md").read("sample-server/data/npcs/combatdefs/armoured_zombie.json");
    assert!(zombie.contains("\"maxHit\": 86,") && zombie.contains("\"STRENGTH\": 72"));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").exits(0).out;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() >= 10);
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(help.contains(&format!("  npcstat {command} ")));
        scratch.run(&format!("{command} --help")).exits(0).prints(&format!("  npcstat {command} "));
        scratch.run("completions bash").exits(0).prints(command);
    }
}

#[test]
fn the_short_help_has_only_the_flags_of_daily_use() {
    let flags =
        |line| Scratch::new().run(line).exits(0).out.split("Examples:").next().unwrap().to_owned();
    let (short, long) = (flags("sync -h"), flags("sync --help"));
    assert!(
        short.contains("--write") && !short.contains("--encoding") && long.contains("--encoding")
    );
    assert!(
        short.lines().filter(|line| line.trim_start().starts_with('-')).count() <= 15,
        "{short}"
    );
}
