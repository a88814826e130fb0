//! Both pages, in real Chromium. The steps are in `tests/browser`.

use std::process::Command;

use npcstat::{Tenths, formulas};

use crate::support::{Scratch, repository};

/// Runs a script of `tests/browser` in the scratch folder.
fn drive(scratch: &Scratch, script: &str) {
    let script = repository().join("tests/browser").join(script);
    let output = Command::new("node")
        .arg(script)
        .current_dir(scratch.path(""))
        .output()
        .expect("node is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_page_is_one_file_with_no_local_paths() {
    let scratch = Scratch::new();
    let [cache, facts] = ["cache", "facts.csv"]
        .map(|name| scratch.path("sample-input").join(name).display().to_string());
    scratch
        .run(&format!("estimate \"{cache}\" --facts \"{facts}\" -o levels.csv --html review.html"))
        .exits(0);
    scratch.write("theirs.csv", "name,level,hp,att,str,def\nPaladin,62,57,9,9,9\n");
    scratch
        .run(&format!(
            "check levels.csv --against \"{}\" --html check.html",
            scratch.path("theirs.csv").display()
        ))
        .exits(1);
    for page in ["review.html", "check.html"].map(|name| scratch.read(name)) {
        assert!(
            page.contains(".csv, line 2") && !page.contains(scratch.path("").to_str().unwrap())
        );
        assert!(!page.contains(" src=") && !page.contains(" href="));
    }
    scratch
        .run(&format!("estimate --facts \"{facts}\" --html sample-input/facts.csv"))
        .exits(2)
        .says("also an input");
}

#[test]
#[ignore = "needs Chromium"]
fn the_pages_formulas_agree_with_ours() {
    let case = |at: i64| {
        let [a, s, d, r, m, h] = [7, 11, 13, 17, 19, 23]
            .map(|step| 1 + at * step * step % if at % 9 == 0 { 65_535 } else { 300 });
        let bonus = at * 37 % 4000 - 900;
        [
            a,
            s,
            d,
            r,
            m,
            h,
            bonus,
            formulas::combat_level(d, h, formulas::offence(a, s, r, m)),
            formulas::exact_max_hit(s, Tenths::from_x10(bonus)).x10(),
        ]
    };
    let scratch = Scratch::new();
    scratch.write(
        "cases.json",
        serde_json::to_string(&(0..5000).map(case).collect::<Vec<_>>()).unwrap(),
    );
    scratch.run("estimate sample-input/cache --html review.html").exits(0);
    drive(&scratch, "formulas.js");
}

#[test]
#[ignore = "needs Chromium"]
fn an_edit_on_the_review_page_reaches_the_server() {
    let scratch = Scratch::new();
    scratch.write(
        "corrections.csv",
        "name,hp,max_hit,defence,stab_defence\nHellhound,,,99,\nMan,,none,,3\n",
    );
    scratch.run("sync sample-server --corrections corrections.csv --html review.html").exits(0);
    drive(&scratch, "review.js");
    for width in ["desktop", "phone"] {
        let expected = "id,name,attack,strength,defence,ranged,magic,hitpoints,max_hit,style,stab_defence\n\
                        1,Man,,,,,,,none,,3\n49,Hellhound,,,99,,,,,,\n8149,Armoured zombie,,72,,,,,8.6,,\n";
        assert_eq!(scratch.read(&format!("{width}.csv")), expected);
    }
    scratch.run("sync sample-server --corrections phone.csv --write").exits(0);
    let [zombie, hellhound] = ["armoured_zombie", "hellhound"]
        .map(|name| scratch.read(&format!("sample-server/data/npcs/combatdefs/{name}.json")));
    assert!(
        zombie.contains("\"maxHit\": 86,")
            && zombie.contains("\"STRENGTH\": 72")
            && hellhound.contains("\"DEFENSE\": 99")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text_and_edits_work_without_storage() {
    let scratch = Scratch::new();
    scratch.write(
        "odd.csv",
        "id,name,level\n1,</script><b>,20\n2,=1+1,30\n3,=1+1,30\n,\"Imp, \"\"big\"\"\",40\n",
    );
    scratch.run("estimate --facts odd.csv --html review.html").exits(0);
    drive(&scratch, "hostile.js");
    assert!(scratch.read("download.csv").contains("2,'=1+1,"));
    let rows = scratch.rows("estimate --facts odd.csv --corrections download.csv");
    assert!(
        rows.len() == 4
            && rows.iter().all(|row| row["defence"] == "17" && row["corrected"] == "defence")
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_check_page_works_with_6000_monsters() {
    let scratch = Scratch::new();
    let table = |special: &str, defence: fn(u32) -> u32| {
        let rows: String =
            (100..6100).map(|id| format!("{id},Monster {id},,,9,9,{}\n", defence(id))).collect();
        format!("id,name,level,hp,attack,strength,defence\n{special}{rows}")
    };
    let twins: String = (10..20).map(|id| format!("{id},Twin,,,9,9,400\n")).collect();
    scratch.write("ours.csv", table(&format!("1,Kurask,,,9,9,9\n2,Kolodion,50,9,9,9,9\n3,Kree'arra,,,9,9,400\n4,</script><b>,,,9,9,9\n{twins}"), |_| 50));
    let theirs = ",Kurask,,,9,9,9\n1,Kolodion,50,9,9,9,9\n,Kree'arra,,,9,9,200\n,</script><b>,,,9,9,9\n,Twin,,,9,9,200\n";
    scratch.write("theirs.csv", table(theirs, |id| 50 + id % 2));
    scratch.run("check ours.csv --against theirs.csv --html check.html").exits(1);
    drive(&scratch, "check.js");
}
