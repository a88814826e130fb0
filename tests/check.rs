use std::process::Command;

use crate::support::Scratch;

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
    let expected = "id,name,field,ours,theirs,difference\n20,Paladin,defence,51,54,-3\n49,Hellhound,attack,104,105,-1\n49,Hellhound,defence,90,102,-12\n";
    assert_eq!(run.out, expected);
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

/// Uses the page as a person would, and writes what it saw into the title.
const DRIVER: &str = r##"<script>
const seen = [];
const text = (selector) => document.querySelector(selector).textContent;
const set = (selector, value) => { const input = document.querySelector(selector); input.value = value; input.dispatchEvent(new Event("input")); };
const firstRow = () => [...document.querySelector("#values tbody tr").cells].map((cell) => cell.textContent).join(",");
seen.push(document.querySelectorAll("svg").length, document.querySelectorAll("b").length, text("#count"));
set("#show", "all");
seen.push(text("#count"), document.querySelectorAll("#values tbody tr").length);
document.querySelector("#next").click();
set("#field", "defence");
const difference = document.querySelector("#values th:last-child");
difference.click(); difference.click();
seen.push(text("#count"), firstRow());
set("#search", "</SCRIPT");
seen.push(text("#count"), firstRow());
document.title = encodeURIComponent(seen.join("|"));
</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_a_browser_with_6000_monsters_and_a_hostile_name() {
    let scratch = Scratch::new();
    let table = |offset: fn(u32) -> u32| {
        let name = |id| if id == 7 { "</script><b>".to_owned() } else { format!("Monster {id}") };
        let rows = (0..6000).map(|id| format!("{id},{},9,9,{},1,1\n", name(id), 50 + offset(id)));
        format!("id,name,attack,strength,defence,ranged,magic\n{}", rows.collect::<String>())
    };
    scratch
        .write("ours.csv", table(|_| 0))
        .write("theirs.csv", table(|id| if id == 4321 { 99 } else { id % 2 }));
    scratch.run("check ours.csv --against theirs.csv --html report.html").exits(1);
    let page = scratch.read("report.html");
    assert!(!page.contains("src=") && !page.contains("href="));
    scratch.write("driven.html", page + DRIVER);

    let mut browser = Command::new("chromium");
    browser.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
    // Chromium refuses to use its sandbox as root.
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    browser
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    let dom = String::from_utf8(
        browser.arg(scratch.path("driven.html")).output().expect("chromium is installed").stdout,
    )
    .unwrap();
    let title = dom
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"))
        .expect("a page")
        .0;
    let seen = [("%7C", "|"), ("%20", " "), ("%2C", ","), ("%3C", "<"), ("%3E", ">"), ("%2F", "/")]
        .iter()
        .fold(title.to_owned(), |text, (code, plain)| text.replace(code, plain));
    let expected = "5|0|1-100 of 3000|1-100 of 30000|100|1-100 of 6000|4321,Monster 4321,,defence,50,,149,-99|1-1 of 1|7,</script><b>,,defence,50,,51,-1";
    assert_eq!(seen, expected);
}
