//! `audit --since`, and the lock in version control.

use crate::support::{Scratch, cells};

const PALADIN: &str = "sample-server/data/npcs/combatdefs/paladin.json";

/// Returns whether it succeeded.
#[cfg(unix)]
fn git(scratch: &Scratch, line: &str) -> bool {
    let mut command = std::process::Command::new("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@localhost"]).args(line.split(' '));
    command.current_dir(scratch.path("sample-server")).output().unwrap().status.success()
}

#[cfg(unix)]
fn commit(scratch: &Scratch) {
    assert!(["init -q", "add -A", "commit -qm state"].iter().all(|line| git(scratch, line)));
}

#[test]
fn an_older_copy_hides_the_findings_that_it_has_too() {
    let scratch = Scratch::new();
    crate::support::copy(&scratch.path("sample-server"), &scratch.path("older"));
    scratch.run("audit sample-server --since older").exits(0);
    let rows = scratch
        .edit(PALADIN, "570", "5700")
        .run("audit sample-server --since older")
        .exits(1)
        .rows();
    assert_eq!(
        rows.iter().map(|row| cells(row, "id rule held expected")).collect::<Vec<_>>(),
        ["20 changed 570 57"]
    );
}

#[test]
#[cfg(unix)]
#[ignore = "needs Git"]
fn a_clean_tree_has_nothing_new_and_a_branch_may_have_a_folders_name() {
    let scratch = Scratch::new();
    scratch.write(
        "sample-server/npcstat-corrections.csv",
        "id,name,combat_level,hitpoints\n20,,,x2\n49,,,keep\n15700,Bog king,350,\n",
    );
    scratch.run("sync sample-server --write").exits(0);
    commit(&scratch);
    scratch.run("audit sample-server --since HEAD").exits(0);

    assert!(git(&scratch, "branch data"));
    let mut audit = scratch.edit(PALADIN, "1140", "57").command("audit --since data");
    crate::support::Run::of(audit.current_dir(scratch.path("sample-server")))
        .exits(1)
        .prints("changed");
}

#[test]
#[cfg(unix)]
#[ignore = "needs Git"]
fn the_lock_is_let_through_a_gitignore_that_keeps_out_all_locks() {
    let scratch = Scratch::new();
    commit(scratch.write("sample-server/.gitignore", "*.lock"));
    scratch.run("sync sample-server --diff").prints("+!npcstat.lock");
    scratch.run("sync sample-server --write").exits(0);
    assert!(
        !git(&scratch, "check-ignore npcstat.lock") && git(&scratch, "check-ignore other.lock")
    );
    scratch.run("sync sample-server --undo --write").exits(0);
    assert_eq!(scratch.read("sample-server/.gitignore"), "*.lock");
}
