//! Each inverse gives exactly the levels that produce its input.

use npcstat::{Tenths, formulas::*};
use proptest::prelude::*;

use crate::support::seeded;

fn levels_where(holds: impl Fn(i64) -> bool) -> Vec<i64> {
    (1..8000).filter(|level| holds(*level)).collect()
}

#[test]
fn the_formulas_give_known_monsters() {
    assert_eq!(combat_level(102, 116, offence(105, 104, 1, 1)), 122);
    assert_eq!(combat_level(250, 255, offence(280, 350, 350, 80)), 331);
    assert_eq!(offence(1, 1, 35, 1), 52);
    assert_eq!(exact_max_hit(350, Tenths::from_x1(43)), Tenths::from_x10(605));
    assert_eq!(max_hit(350, Tenths::from_x1(43)), 60);
    assert!(levels_for_exact_hit(Tenths::from_x10(369), Tenths::from_x1(16)).unwrap().is_empty());
    assert_eq!(levels_for_hit(5, Tenths::from_x1(-64)), None);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn hits_invert_on_both_scales(tenths in 0..700i64, bonus in -570..2000i64) {
        let (hit, bonus) = (Tenths::from_x10(tenths), Tenths::from_x10(bonus));
        let exact: Vec<_> = levels_for_exact_hit(hit, bonus).unwrap().collect();
        prop_assert_eq!(exact, levels_where(|level| exact_max_hit(level, bonus) == hit));
        let rounded: Vec<_> = levels_for_hit(hit.x1(), bonus).unwrap().collect();
        prop_assert_eq!(rounded, levels_where(|level| max_hit(level, bonus) == hit.x1()));
    }

    #[test]
    fn the_combat_level_inverts(level in 0..600i64, hitpoints in 1..900i64, other in 1..900i64) {
        let defences: Vec<_> = defences_for(level, hitpoints, other).collect();
        prop_assert_eq!(defences, levels_where(|defence| combat_level(defence, hitpoints, other) == level));
        let offences = offences_for(level, hitpoints, other);
        let gives_level = |offence| combat_level(other, hitpoints, offence) == level;
        prop_assert_eq!(offences.clone().collect::<Vec<_>>(), levels_where(gives_level));
        let ranged: Vec<_> = distance_levels_for(offences).collect();
        prop_assert_eq!(ranged, levels_where(|ranged| gives_level(offence(0, 0, ranged, 0))));
    }

    #[test]
    fn extreme_input_gives_no_level_below_one(a: i64, b: i64, c: i64) {
        let bonus = Tenths::from_x10(b);
        let hits = [levels_for_hit(max_hit(a, bonus), bonus), levels_for_exact_hit(Tenths::from_x10(a), bonus)];
        let level = combat_level(a, b, offence(a, b, c, c));
        let others = [defences_for(level, b, c), offences_for(a, b, c), distance_levels_for(a..=b)];
        prop_assert!(hits.into_iter().flatten().chain(others).all(|levels| *levels.start() >= 1));
    }
}
