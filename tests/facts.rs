//! The readers behind `--facts`, `--known` and `--against`, and matching.

use crate::support::records::monster;
use crate::support::store::{PLAIN, Store};
use crate::support::{Run, Scratch, cells};

const FACTS: &str = "name combat_level hitpoints max_hit style";

fn read(name: &str, content: impl AsRef<[u8]>) -> Run {
    Scratch::without_almanac()
        .write(name, content)
        .run(&format!("estimate --method direct --facts {name}"))
}

fn facts(run: &Run, columns: &str) -> Vec<String> {
    run.rows().iter().map(|row| cells(row, columns)).collect()
}

#[test]
fn tables_as_people_save_them_give_the_same_facts() {
    let utf16: Vec<u8> =
        "\u{FEFF}Name\tLevel\tLP\tMax Hit\tStyle\r\nHound\t122\t1160\t89\tmelee\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write(0, 0, "My monsters")
        .unwrap()
        .write_row(2, 1, ["Monster", "Level", "Life Points", "Max Hit", "Style"])
        .unwrap();
    sheet
        .write(4, 1, "Hound")
        .unwrap()
        .write_row(4, 2, [122, 1160, 89])
        .unwrap()
        .write(4, 5, "Crush")
        .unwrap();
    let files: [(&str, Vec<u8>); 8] = [
        ("a.csv", "name,combat_level,lifepoints,max_hit,style\nHound,122,1160,89,melee\n".into()),
        ("a.csv", "\u{FEFF}My monsters,,\n\nNAME,Level,Life Points,Max Hit,Attack Style\n,,\nHound,122,\"1,160\",89 (approx),Slash\n".into()),
        ("a.csv", "Name;Level;HP;Max Hit;Style\r\nHound;122;116;8,9;melee\r\n".into()),
        ("a.txt", utf16),
        ("a.json", r#"[{"name":"Hound","combatLevel":122,"LP":"1,160","maxHit":89,"style":"melee"}]"#.into()),
        ("a.jsonl", "{\"name\":\"Hound\",\"level\":122,\"hp\":116,\"max_hit\":8.9,\"style\":\"stab\"}\n\n".into()),
        ("a.xlsx", workbook.save_to_buffer().unwrap()),
        ("a.wiki", "{{Infobox monster\n|name = Hound\n|level = 122\n|LP = 1,160\n|max hit = 89 (approx)\n|attack style = [[Melee]]\n}}".into()),
    ];
    for (name, content) in files {
        assert_eq!(
            facts(&read(name, &content).exits(0), FACTS),
            ["Hound 122 116 8.9 melee"],
            "{}",
            String::from_utf8_lossy(&content)
        );
    }
}

#[test]
fn standard_input_and_folders_are_read() {
    let scratch = Scratch::new();
    let run = Run::of(scratch.command("estimate --facts -").write_stdin("name,hp\nImp,8\n"));
    assert_eq!(facts(&run.exits(0), "name hitpoints"), ["Imp 8"]);
    scratch
        .write("all/a.csv", "name,hp\nImp,8\n")
        .write("all/deep/b.json", r#"[{"name":"Rat","lp":20}]"#)
        .write("all/logo.png", [0xFF]);
    assert_eq!(
        facts(&scratch.run("estimate --facts all").exits(0), "name hitpoints"),
        ["Imp 8", "Rat 2"]
    );
}

#[test]
fn a_bad_cell_costs_only_itself_and_a_blank_nothing() {
    let run = read("a.csv", "name,level,hp,max hit,drops\nImp,7,lots,1,x\nRat,1,?,varies,y\n")
        .exits(1)
        .says("a.csv, line 2, column hp: \"lots\"");
    assert_eq!(facts(&run, "name combat_level hitpoints max_hit"), ["Imp 7 _ 1", "Rat 1 _ _"]);
    assert_eq!((run.err.matches("drops").count(), run.err.matches("error:").count()), (1, 1));
}

#[test]
fn an_ambiguous_scale_stops_the_run() {
    for table in ["name,max_hit\nImp,80\n", "name,hp,lp,max_hit\nImp,8,80,80\n"] {
        let scratch = Scratch::new();
        assert_eq!(
            scratch
                .write("a.csv", table)
                .run("estimate --facts a.csv")
                .exits(2)
                .says("--hit-scale")
                .out,
            ""
        );
        assert_eq!(scratch.row("estimate --facts a.csv --hit-scale 10")["max_hit"], "8");
    }
}

#[test]
fn facts_on_the_wrong_scale_get_a_warning() {
    read("a.csv", "name,level,hp\nPaladin,62,570\n").exits(0).says("ten times too large");
    read("a.csv", "name,level,lp\nPaladin,62,57\n").exits(0).says("ten times too small");
}

const VERSIONS: &str = "{{Otheruses|x}}{{Infobox Monster <!-- |combat = 1 -->
|name = Warden |version1 = Young |version2 = Old
|combat1 = 47 |combat2 = 300<ref name=a>{{Cite|combat = 9}}</ref>
|hitpoints = 48 |hitpoints2 = 255
|attack style = [[Crush|Crush]], [[Ranged]], [[Dragonfire]]
|max hit1 = 6 |max hit2 = 60 ([[Melee]]), 35 (Ranged), 50 ([[Dragonfire]]), 70 (special attack)
|examine = {{a|{{b|c=d}}}} |strbns = +15 |id1 = 5,6 |id2 = 7
}} Some prose. {{Infobox Monster|name=Pup|combat=3|hitpoints=4}}";

#[test]
fn an_infobox_may_have_versions_markup_and_several_hits() {
    let run = read("a.wiki", VERSIONS).exits(0);
    let expected =
        ["5 Warden 47 48 6 melee _ 15", "7 Warden 300 255 60 melee 35 15", "_ Pup 3 4 _ melee _ _"];
    assert_eq!(facts(&run, &format!("id {FACTS} ranged_max_hit melee_strength")), expected);
}

#[test]
fn an_export_gives_each_pages_latest_revision_and_names_a_bad_field() {
    let revision = |year, hitpoints| {
        format!(
            "<revision><timestamp>{year}-01-01T00:00:00Z</timestamp><text>{{{{Infobox Monster|combat=5|hitpoints={hitpoints}}}}}</text></revision>"
        )
    };
    let page = |title, revisions: String| format!("<page><title>{title}</title>{revisions}</page>");
    let xml = format!(
        "<mediawiki>{}{}</mediawiki>",
        page("Cat &amp; dog", revision(2020, "7") + &revision(2019, "6")),
        page("Imp", revision(2020, "a few"))
    );
    let run = read("a.xml", &xml).exits(1).says("a.xml, page Imp, column hitpoints");
    assert_eq!(facts(&run, "name hitpoints"), ["Cat & dog 7", "Imp _"]);
    read("a.xml", &xml[..xml.len() - 30]).exits(2).says("not a whole MediaWiki export");
}

#[test]
fn limits_are_refused_by_name() {
    read("a.wiki", format!("{{{{Infobox Monster|x={}}}}}", "{{a|".repeat(70) + &"}}".repeat(70)))
        .exits(2)
        .says("64");
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("huge.csv")).unwrap().set_len((1 << 30) + 1).unwrap();
    scratch.run("estimate --facts huge.csv").exits(2).says("limit of 1 GiB");
}

#[test]
fn the_wiki_calculators_table_is_read() {
    let json = r#"[{"id":3293,"name":"Paladin","version":"","level":62,"speed":5,"style":["Slash"],"size":1,"max_hit":"8 \u007f\u007f",
        "skills":{"atk":54,"def":54,"hp":57,"magic":1,"ranged":1,"str":54},"offensive":{"atk":20,"str":22,"magic":0,"magic_str":0,"ranged":0,"ranged_str":0},
        "defensive":{"stab":87,"slash":84,"crush":76,"magic":-10,"light":79,"standard":79,"heavy":79}}]"#;
    let scratch = Scratch::new();
    let row = scratch
        .write("monsters.json", json)
        .row("estimate sample-input/cache --facts monsters.json --known monsters.json --id 20");
    assert_eq!(
        cells(&row, &format!("{FACTS} melee_attack defence source")),
        "Paladin 62 57 8 melee 20 54 known"
    );
}

fn matched(table: &str) -> (Vec<String>, Run) {
    let scratch = Scratch::without_almanac();
    let npcs = [
        (1, "<col=00ffff>Dark  Wizard</col>", 7),
        (2, "Dark wizard", 20),
        (3, "Paladin", 62),
        (4, "Paladin", 62),
    ];
    Store::new(
        &npcs.map(|(id, name, level)| (id, monster(name, level, &[(5, id as i32)]))).to_vec(),
        PLAIN,
    )
    .write_disk(&scratch.path("cache"));
    let run = scratch
        .write("facts.txt", table)
        .run("estimate cache --method direct --facts facts.txt")
        .exits(0);
    (facts(&run, "hitpoints"), run)
}

#[test]
fn names_match_whatever_their_case_spacing_and_colour() {
    assert_eq!(
        matched("name,level,hp\ndark wizard,7,12\n PALADIN ,,57\n").0,
        ["12", "_", "57", "57"]
    );
}

#[test]
fn an_id_counts_only_in_its_own_game_and_with_its_own_name() {
    assert_eq!(matched("id,name,hp\n3,Paladin,57\n").0, ["_", "_", "57", "_"]);
    assert_eq!(
        matched("{{Infobox Monster|name=Paladin|combat=62|hitpoints=57|att=54|id=3}}").0,
        ["_", "_", "57", "57"]
    );
    let (hitpoints, run) = matched("id,name,hp\n2,Paladin,57\n");
    assert_eq!(hitpoints, ["_", "_", "57", "57"]);
    run.says("the id belongs to Dark wizard");
}

#[test]
fn nothing_is_picked_silently() {
    let (hitpoints, run) = matched("name,hp\nDark wizard,12\nPaladin,57\nPaladin,66\nPalladin,5\n");
    assert_eq!(hitpoints, ["_"; 4]);
    run.says("exists at levels 7 and 20")
        .says("hitpoints left out, as these disagree")
        .says("did you mean Paladin?");
}

#[test]
fn a_later_file_overrides_an_earlier_one() {
    let scratch = Scratch::new();
    scratch.write("later.csv", "name,lp,melee_strength\nPaladin,660,30\n");
    let row = scratch.row(
        "estimate sample-input/cache --facts sample-input/facts.csv --facts later.csv --id 20",
    );
    assert_eq!(cells(&row, "hitpoints max_hit melee_strength"), "66 8.9 30");
}
