//! A server is what its data bears out, whatever its files are called.

use crate::support::Scratch;

#[test]
fn a_file_of_the_right_name_with_none_of_the_keys_is_not_recognised() {
    let scratch = Scratch::new();
    scratch.write("root/npc_configs.json", r#"[{"id": "20", "name": "Paladin", "junk": "1"}]"#);
    for flags in ["", "--server 2009scape"] {
        scratch.run(&format!("sync root --cache sample-input/cache --write {flags}")).exits(2);
    }
}

#[test]
fn columns_that_hold_other_things_are_refused_even_by_name() {
    let scratch = Scratch::new();
    let lines: String = (1..30)
        .map(|id| format!("{id} - 150 422 425 836 30 -1 -1 600.0 true false false 4\n"))
        .collect();
    scratch.write("root/unpackedCombatDefinitionsList.txt", lines);
    scratch
        .run("sync root --server matrix --cache sample-input/cache --write")
        .exits(2)
        .says("this is not matrix");
}

#[test]
fn a_table_of_ours_is_no_server() {
    let scratch = Scratch::new();
    scratch.run("estimate sample-input/cache -o levels.json").exits(0);
    assert!(!scratch.run("estimate --facts levels.json").exits(0).err.contains("recognised"));
}
