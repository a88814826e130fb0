use crate::support::{Scratch, cells, number};

const OURS: &str = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence,defence_low,defence_high,stab_defence\n\
    20,Paladin,62,57,8.9,melee,54,54,51,40,60,87\n49,Hellhound,122,116,11.8,melee,104,104,90,80,100,\n";
const THEIRS: &str = "name,level,hp,max hit,style,att,str,def,dstab,strbns\n\
    Paladin,62,57,8,slash,54,54,54,87,22\nHellhound,122,116,11,stab,105,104,102,0,0\n";

fn tables(theirs: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("ours.csv", OURS).write("theirs.csv", theirs);
    scratch
}

#[test]
fn it_lists_each_value_outside_the_tolerance() {
    let scratch = tables(THEIRS);
    let run = scratch.run("check ours.csv --against theirs.csv").exits(1);
    assert!(run.out.starts_with(
        "id,name,field,ours,theirs,difference,combat_level,guessed,effect,their_name,file,line\n"
    ));
    let rows: Vec<_> = run
        .rows()
        .iter()
        .map(|row| cells(row, "id field ours theirs difference guessed their_name file line"))
        .collect();
    assert_eq!(
        rows,
        [
            "20 defence 51 54 -3 true Paladin ours.csv 2",
            "49 attack 104 105 -1 false Hellhound ours.csv 3",
            "49 defence 90 102 -12 true Hellhound ours.csv 3"
        ]
    );
    assert_eq!(
        scratch.run("check ours.csv --against theirs.csv --tolerance 3").exits(1).rows().len(),
        1
    );
    assert!(scratch.rows("check ours.csv --against theirs.csv --tolerance 3 --id 20").is_empty());
}

#[test]
fn the_summary_counts_each_field() {
    let run = tables(THEIRS).run("check ours.csv --against theirs.csv --tolerance 3");
    let lines: Vec<String> =
        run.err.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in [
        "field compared exact within_tolerance in_interval median_error",
        "stab_defence 1 1 1 0.0",
        "defence 2 0 1 1 7.5",
    ] {
        assert!(lines.contains(&line.to_owned()), "{lines:#?}");
    }
}

#[test]
fn it_lists_where_the_wiki_contradicts_itself() {
    assert!(!tables(THEIRS).run("check ours.csv --against theirs.csv").err.contains("contradicts"));
    tables(&THEIRS.replace("62,57,8,", "62,66,9,"))
        .run("check ours.csv --against theirs.csv")
        .says("Paladin contradicts itself: its levels give combat level 65, not 62, and a melee max hit of 8, not 9");
}

#[test]
fn a_check_of_nothing_is_an_error() {
    tables("name,hp\nImp,8\n")
        .run("check ours.csv --against theirs.csv --html a.html")
        .exits(2)
        .says("nothing was checked");
    tables("name,size\nPaladin,1\n")
        .run("check ours.csv --against theirs.csv")
        .exits(2)
        .says("no field in common");
    tables(THEIRS)
        .run("check ours.csv --against theirs.csv --html ours.csv")
        .exits(2)
        .says("also an input");
}

#[test]
fn any_listed_style_may_explain_an_unlabelled_hit() {
    let theirs = |styles: &str, hit: u32| {
        let header = "name,level,hp,max hit,style,strength,ranged,strbns,rngbns";
        tables(&format!("{header}\nPaladin,62,57,{hit},\"{styles}\",54,96,0,0\n"))
            .run("check ours.csv --against theirs.csv")
    };
    for styles in ["melee, ranged", "ranged, melee"] {
        assert!([6, 11].iter().all(|hit| !theirs(styles, *hit).err.contains("contradicts")));
        theirs(styles, 9).says("contradicts itself");
    }
    assert!(
        !theirs("melee, ranged", 11).out.contains("max_hit"),
        "our melee hit is not compared with a ranged one"
    );
    theirs("ranged, melee", 6).prints("max_hit,8.9,6");
}

#[test]
fn each_version_of_a_monster_is_judged_by_itself() {
    let theirs = format!(
        "{THEIRS}Paladin,62,57,8,slash,90,54,90,87,22\nPaladin,62,57,8,slash,80,54,70,87,22\n"
    );
    tables(&theirs)
        .run("check ours.csv --against theirs.csv")
        .says("combat level 83, not 62")
        .says("combat level 75, not 62");
}

#[test]
fn a_tolerance_in_levels_hides_no_speed_and_the_effect_tells_what_matters() {
    let scratch = Scratch::new();
    scratch
        .write("ours.csv", "name,level,hp,defence,speed\nImp,62,6,52,6\n")
        .write("theirs.csv", "name,level,hp,defence,speed\nImp,62,57,54,4\n");
    let rows = scratch.run("check ours.csv --against theirs.csv --tolerance 5").exits(1).rows();
    assert_eq!(
        rows.iter().map(|row| cells(row, "field")).collect::<Vec<_>>(),
        ["attack_speed", "hitpoints"]
    );
    assert!(number(&rows[0], "effect") < 1.6 && number(&rows[1], "effect") > 4.0);
}

#[test]
fn a_cache_names_a_servers_npcs_and_a_level_of_zero_is_a_difference() {
    let scratch = tables(THEIRS);
    scratch.write("void/data/a.npcs.toml", "[a]\nid = 20\nhitpoints = 570\ndef = 0\n");
    let run = scratch.run("check void --cache sample-input/cache --against theirs.csv").exits(1);
    assert_eq!(cells(&run.rows()[0], "name field ours theirs line"), "Paladin defence 0 54 4");
}

#[test]
fn check_and_audit_agree_on_each_value() {
    let scratch = Scratch::new();
    let known = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence\n20,Paladin,62,57,8.4,melee,54,54,54\n";
    scratch.write("known.csv", known);
    for (hit, is_wrong) in [(84, false), (80, false), (90, false), (86, true), (100, true)] {
        let record = format!(
            r#"{{"ids": [20], "hitpoints": 570, "maxHit": {hit}, "attackStyle": "MELEE"}}"#
        );
        scratch.write("sample-server/data/npcs/combatdefs/paladin.json", record);
        for command in
            ["check sample-server --against known.csv", "audit sample-server --known known.csv"]
        {
            let rows = scratch.run(&format!("{command} --id 20")).rows();
            assert_eq!(
                rows.iter().any(|row| row["field"] == "max_hit"),
                is_wrong,
                "{command}: {hit}"
            );
        }
    }
}
