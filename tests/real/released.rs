//! What an earlier release stored.

use crate::support::{Scratch, cells, copy, data, number, parse_csv};

const OLD: &str = "$DATA/released-7303279";

#[test]
#[ignore = "needs real data"]
fn its_tables_open_whole() {
    let scratch = Scratch::new();
    for table in ["levels.csv", "levels.json", "levels-from-model.csv", "bonuses.csv"] {
        let run = scratch
            .run(&format!("check {OLD}/{table} --against {OLD}/{table}"))
            .exits(0)
            .says("stab_defence");
        assert!(!run.err.contains("not understood"));
    }
    scratch
        .run(&format!("check {OLD}/levels.csv --against {OLD}/levels.json"))
        .exits(0)
        .says("13 monsters matched");
    scratch.write("data/a.npcs.toml", "[abyssal_demon]\nid = 1615\n");
    scratch
        .run(&format!("export {OLD}/levels.csv data"))
        .prints("+# npcstat estimate: 30 to 114\n+def = 100");
}

#[test]
#[ignore = "needs real data"]
fn its_model_still_estimates() {
    let rows = Scratch::new().rows(&format!(
        "estimate sample-input/cache --facts sample-input/facts.csv --model {OLD}/model.toml"
    ));
    let before = parse_csv(&super::text("released-7303279/levels-from-model.csv"));
    assert_eq!(rows.len(), before.len());
    for (now, before) in rows.iter().zip(&before) {
        assert_eq!(
            cells(now, "id hitpoints max_hit style"),
            cells(before, "id hitpoints max_hit style")
        );
        for level in ["attack", "strength", "defence"] {
            let [low, high] = ["low", "high"].map(|end| number(before, &format!("{level}_{end}")));
            assert!((low - 2.0..=high + 2.0).contains(&number(now, level)), "{now:?}");
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn its_fetched_folder_is_a_cache() {
    let scratch = Scratch::new();
    copy(&data("released-7303279/fetched-cache"), &scratch.path("fetched"));
    assert!(scratch.rows("dump fetched").len() > 384);
}
