//! The almanac on real caches.

use crate::support::{Scratch, cells, number, parse_csv};

const OF_727: &str = "estimate $DATA/rs727/cache";

#[test]
#[ignore = "needs real data"]
fn the_monsters_of_2012_have_their_own_health() {
    let rows = Scratch::new().rows(OF_727);
    let health = |id: &str| cells(rows.iter().find(|row| row["id"] == id).unwrap(), "hitpoints");
    assert_eq!(["8349", "13447", "14301", "8133"].map(health), ["326", "3000", "500", "2000"]);
    // No witness has true figures for most of Dungeoneering, whose NPCs have these ids.
    let others: Vec<_> =
        rows.iter().filter(|row| !(9700.0..=13_000.0).contains(&number(row, "id"))).collect();
    assert!(
        4 * others.iter().filter(|row| row["guessed"].contains("hitpoints")).count()
            <= others.len()
    );
}

#[test]
#[ignore = "needs real data"]
fn an_old_school_cache_dates_itself() {
    let scratch = Scratch::new();
    let dragon = |era| {
        cells(&scratch.row(&format!("estimate $DATA/osrs208/cache --id 272 {era}")), "stab_defence")
    };
    assert_eq!([dragon(""), dragon("--era 2026")], ["50", "0"]);
}

#[test]
#[ignore = "needs real data"]
fn a_table_with_filler_gives_no_worse_levels_than_none() {
    let scratch = Scratch::new();
    let mut facts = super::text("levels/rs727-facts.csv");
    let listed: Vec<String> = parse_csv(&facts).iter().map(|row| cells(row, "id")).collect();
    for (at, row) in
        scratch.rows(OF_727).iter().filter(|row| !listed.contains(&row["id"])).enumerate()
    {
        facts += &format!("{},,{},melee\n", row["id"], ["1000,100", "500,60"][at % 2]);
    }
    scratch.write("facts.csv", facts);
    let truths = parse_csv(&super::text("levels/rs727-namesake-levels.csv"));
    let error = |flags: &str| {
        let rows = scratch.run(&format!("{OF_727} {flags}")).rows();
        let mut total = 0.0;
        for truth in &truths {
            let row = rows.iter().find(|row| row["id"] == truth["id"]).unwrap();
            total += ["attack", "strength", "defence"]
                .map(|level| (number(row, level) - number(truth, level)).abs())
                .iter()
                .sum::<f64>();
        }
        total / (3 * truths.len()) as f64
    };
    for almanac in ["", "--no-almanac"] {
        let [with, without] =
            ["--facts facts.csv", ""].map(|facts| error(&format!("{facts} {almanac}")));
        println!("{almanac}: {with:.2} with the table, and {without:.2} without");
        assert!(with <= without);
    }
}
