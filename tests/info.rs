use crate::support::{Scratch, cells};

#[test]
fn it_describes_the_sample_cache() {
    let row = Scratch::new().row("info sample-input/cache");
    assert_eq!(
        cells(&row, "layout profile era"),
        "disk store rs-big before the Evolution of Combat"
    );
    assert_eq!(
        cells(&row, "npcs highest_id with_combat_level with_bonuses bad_records"),
        "14 13447 13 12 0"
    );
}
