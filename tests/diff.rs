use crate::support::Scratch;
use crate::support::records::monster;
use crate::support::store::{PLAIN, Store};

#[test]
fn it_lists_what_was_added_removed_and_changed_across_layouts() {
    let scratch = Scratch::new();
    let old = vec![(0, monster("Man", 2, &[(641, 15), (77, 1)])), (1, monster("Imp", 2, &[]))];
    let new =
        vec![(0, monster("Man", 3, &[(641, 20), (5, 0), (77, 1)])), (2, monster("Rat", 1, &[]))];
    Store::new(&old, PLAIN).write_disk(&scratch.path("old"));
    Store::new(&new, PLAIN).write_zip(&scratch.path("new.zip"));
    let expected = "id,name,change,field,old,new\n0,Man,changed,combat_level,2,3\n0,Man,changed,stab_defence,,0\n\
        0,Man,changed,melee_strength,1.5,2\n1,Imp,removed,,,\n2,Rat,added,,,\n";
    assert_eq!(
        scratch.run("diff old new.zip").exits(1).says("1 added, 1 removed, 1 changed").out,
        expected
    );
    assert!(scratch.rows("diff old old").is_empty());
}
