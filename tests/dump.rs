use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::records::{Npcs, many, monster, params, record, text};
use crate::support::store::{PLAIN, Store};
use crate::support::{Run, Scratch, cells};

fn with_cache(npcs: &Npcs) -> Scratch {
    let scratch = Scratch::new();
    Store::new(npcs, PLAIN).write_disk(&scratch.path("cache"));
    scratch
}

#[test]
fn the_columns_are_the_contracts_and_absent_is_not_zero() {
    let run = Scratch::new().run("dump sample-input/cache --id 20,172").exits(0);
    let expected = "id,name,combat_level,size,attack_speed,stab_attack,slash_attack,crush_attack,magic_attack,ranged_attack,\
        stab_defence,slash_defence,crush_defence,magic_defence,ranged_defence,melee_strength,ranged_strength,magic_strength,game\n\
        20,Paladin,62,,5,,,,,,87,84,76,-10,79,22,,,runescape\n172,Dark wizard,20,,,,,,,,0,0,0,3,0,,,,runescape\n";
    assert_eq!(run.out, expected);
}

#[test]
fn full_json_keeps_tenths_text_and_unknown_keys() {
    let text_param = [&[249, 1, 1, 0, 1, 0][..], &text("Naïve €")].concat();
    let scratch = with_cache(&vec![(
        3,
        record(
            "Old",
            1,
            &[params(&[(641, -175), (9999, 1)]), text_param, vec![2], text("New")].concat(),
        ),
    )]);
    let rows: Value =
        serde_json::from_str(&scratch.run("dump cache --full --format json").exits(0).out).unwrap();
    assert_eq!(rows[0]["params"], json!({"256": "Naïve €", "641": -175, "9999": 1}));
    assert_eq!(
        json!([rows[0]["name"], rows[0]["melee_strength"], rows[0]["size"]]),
        json!(["New", -17.5, null])
    );
}

#[test]
fn defaults_come_from_the_cache_and_else_from_the_era() {
    let scratch = Scratch::new();
    let columns = "size attack_speed stab_attack stab_defence";
    assert_eq!(
        cells(&scratch.row("dump sample-input/cache --id 1 --defaults"), columns),
        "1 4 0 -21"
    );
    let speed = (14, vec![1, b'i', 2, 0, 0, 0, 6, 0]);
    Store::new(&many(2), PLAIN)
        .with(2, [(11, vec![speed])], PLAIN)
        .write_disk(&scratch.path("cache"));
    assert_eq!(cells(&scratch.row("dump cache --id 1 --defaults"), columns), "1 6 0 1");
}

#[test]
fn filters_combine() {
    let scratch = Scratch::new();
    let ids = |flags| {
        scratch
            .rows(&format!("dump sample-input/cache {flags}"))
            .iter()
            .map(|row| cells(row, "id"))
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("--id 0-20,8349"), ["0", "1", "20", "8349"]);
    assert_eq!(ids("--id 0-20 --combat"), ["1", "20"]);
    assert_eq!(ids("--name DEMON --id 2000-9000"), ["8349"]);
    scratch.run("dump sample-input/cache --id 9-3").exits(2).says("rising range");
}

#[test]
fn the_extension_picks_the_format_and_no_input_is_replaced() {
    let scratch = Scratch::new();
    for (file, start) in [
        ("a.csv", "id,name"),
        ("a.JSON", "[\n{\"id\":20"),
        ("a.jsonl", "{\"id\":20"),
        ("a.txt", "id  name"),
    ] {
        assert_eq!(
            scratch.run(&format!("dump sample-input/cache --id 20 -o {file}")).exits(0).out,
            ""
        );
        assert!(scratch.read(file).starts_with(start), "{file}");
    }
    scratch.run("dump sample-input/cache -o a.pdf").exits(2).says("cannot write .pdf");
    scratch
        .run("dump sample-input/cache --format csv -o sample-input/cache/main_file_cache.idx18")
        .exits(2)
        .says("also an input");
}

#[test]
fn a_name_like_a_formula_stays_text_and_reads_back() {
    let names = ["=1+1", "+a", "-a", "@a", "'=a", "'plain", "a,\"b\""];
    let scratch = with_cache(&(0..).zip(names.map(|name| monster(name, 5, &[(5, 1)]))).collect());
    scratch.run("dump cache -o table.csv").exits(0);
    assert!(scratch.read("table.csv").contains("\n0,'=1+1,5"));
    let rows: Vec<Value> =
        serde_json::from_str(&scratch.run("estimate --facts table.csv --format json").exits(0).out)
            .unwrap();
    assert_eq!(rows.iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(), names);
}

#[test]
fn control_characters_are_spelled_out_for_people() {
    let scratch = with_cache(&vec![(0, monster("\x1b[2JImp\x07", 5, &[(5, 1)]))]);
    for command in ["dump cache --format table", "estimate cache --explain"] {
        assert!(
            !scratch.run(command).exits(0).prints("\\u{1b}[2JImp").out.contains(['\x1b', '\x07'])
        );
    }
}

#[test]
fn the_output_is_the_same_on_any_number_of_threads() {
    let scratch = with_cache(&many(3000));
    for line in ["dump cache --full --format json", "estimate cache --id 0-300"] {
        let [one, five] = ["1", "5"].map(|threads| {
            Run::of(scratch.command(line).env("RAYON_NUM_THREADS", threads)).exits(0).out
        });
        assert!(one == five && one.lines().count() > 300);
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let scratch = with_cache(&many(20_000));
    let mut command = Command::new(env!("CARGO_BIN_EXE_npcstat"));
    let mut child = command
        .arg("dump")
        .arg(scratch.path("cache"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn old_school_has_levels_and_unscaled_strength() {
    let scratch = Scratch::new();
    let levels = [74, 0, 97, 75, 0, 135, 76, 0, 67, 77, 0, 150];
    Store::old_school(&vec![(
        415,
        record("Abyssal demon", 124, &[&levels[..], &params(&[(10, 22)])].concat()),
    )])
    .write_disk(&scratch.path("cache"));
    let columns = "hitpoints attack strength defence ranged melee_strength";
    assert_eq!(cells(&scratch.row("dump cache"), columns), "150 97 67 135 _ 22");
    let row = scratch.row("estimate cache");
    assert_eq!(
        cells(&row, &format!("{columns} source defence_low")),
        "150 97 67 135 1 22 cache 135"
    );
    // Such a cache leaves out every level that is 1.
    Store::old_school(&vec![(0, record("Man", 2, &[77, 0, 7]))]).write_disk(&scratch.path("man"));
    assert_eq!(cells(&scratch.row("estimate man"), "hitpoints attack source"), "7 1 cache");
}

#[test]
fn after_the_evolution_of_combat_the_keys_have_other_names_and_no_estimate() {
    let scratch = with_cache(&vec![(0, monster("Man", 2, &[(3, 110), (641, 400), (2865, 130)]))]);
    let row = scratch.row("dump cache");
    assert_eq!(cells(&row, "magic_accuracy melee_max_hit armour"), "110 40 130");
    assert!(!row.contains_key("melee_strength") && !row.contains_key("magic_attack"));
    scratch.run("estimate cache").exits(2).says("Evolution of Combat");
}

#[test]
fn bonuses_are_borrowed_by_id_then_by_name_and_level() {
    let npcs = [(1, "Paladin", 62), (20, "Paladin", 59), (41, "Stranger", 7)];
    let scratch =
        with_cache(&npcs.map(|(id, name, level)| (id, record(name, level, &[]))).to_vec());
    scratch.run("dump cache").exits(0).says("no combat bonuses").says("--bonuses-from");
    let run = scratch
        .run("dump cache --bonuses-from sample-input/cache")
        .exits(0)
        .says("Stranger (NPC 41), level 7, has no match");
    assert_eq!(
        run.rows().iter().map(|row| cells(row, "combat_level stab_defence")).collect::<Vec<_>>(),
        ["62 87", "59 87", "7 _"]
    );
}

#[test]
fn a_shell_shows_what_it_transforms_into() {
    let shell = vec![106, 0, 1, 255, 255, 1, 255, 255, 0, 1, 0];
    let scratch = with_cache(&vec![(0, shell), (1, monster("Man", 2, &[(5, 1)]))]);
    assert_eq!(scratch.row("dump cache --id 0")["transforms_into"], "Man (1)");
}

#[test]
fn params_have_names_and_one_without_keeps_its_number() {
    let scratch = with_cache(&vec![(
        3,
        record("Old", 1, &params(&[(5, 7), (424, 2), (641, -175), (9999, 1)])),
    )]);
    assert_eq!(
        scratch.json("dump cache --full")[0]["named_params"],
        json!({"stabdefence": 7, "424": 2, "melee_strength": -175, "9999": 1})
    );
}

#[test]
fn field_chooses_columns_and_their_order() {
    let scratch = Scratch::new();
    let out = |line| scratch.run(line).exits(0).out;
    assert_eq!(
        out("estimate sample-input/cache --id 20 --field grade,Levels,name,hp"),
        "id,name,grade,attack,strength,defence,ranged,magic,hitpoints\n20,Paladin,exact,54,54,54,1,1,57\n"
    );
    assert_eq!(
        out("dump sample-input/cache --id 20 --field slash_defence"),
        "id,name,slash_defence\n20,Paladin,84\n"
    );
    scratch.run("dump sample-input/cache --field slash_defnce").exits(2).says("slash_defence");
    scratch.run("dump sample-input/cache --field levels").exits(2).says("no such column");
}

#[test]
#[cfg(unix)]
fn a_stream_is_added_to_and_a_replaced_file_keeps_its_attributes() {
    let scratch = Scratch::new();
    scratch.write("all.csv", "first\n");
    let appended = std::fs::File::options().append(true).open(scratch.path("all.csv")).unwrap();
    let mut command = scratch.process("dump sample-input/cache --id 20 -o /dev/stdout");
    assert!(command.stdout(appended).status().unwrap().success());
    assert!(scratch.read("all.csv").starts_with("first\nid,name,"));

    // The folder for temporary files may have no extended attributes, and the build's is likelier to.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let file = folder.path().join("out.csv");
    std::fs::write(&file, "").unwrap();
    let had = xattr::set(&file, "user.note", b"mine").ok().map(|()| b"mine".to_vec());
    scratch.run(&format!("dump sample-input/cache -o \"{}\"", file.display())).exits(0);
    assert_eq!(xattr::get(&file, "user.note").ok().flatten(), had);
}
