use npcstat::{Estimator, Stat, Stats, Style, Tenths, formulas};
use proptest::prelude::*;

use crate::support::{Row, Scratch, cells, number, seeded};

const SAMPLE: &str = "estimate sample-input/cache --facts sample-input/facts.csv";
const LEVELS: &str = "attack strength defence ranged magic";

fn width(row: &Row, level: &str) -> f64 {
    number(row, &format!("{level}_high")) - number(row, &format!("{level}_low"))
}

#[test]
fn direct_inversion_gives_the_worked_examples() {
    let scratch = Scratch::new();
    for (id, levels) in [
        (49, "104 104 102 _ _"),
        (5474, "80 80 40 _ _"),
        (20, "54 54 51 _ _"),
        (1615, "66 66 175 _ _"),
        (8133, "320 320 308 _ _"),
        (13447, "_ _ 322 350 _"),
        (8349, "_ _ 978 255 _"),
        (6260, "347 347 1339 _ _"),
    ] {
        assert_eq!(
            cells(&scratch.row(&format!("{SAMPLE} --method direct --id {id}")), LEVELS),
            levels
        );
    }
}

#[test]
fn the_columns_start_as_the_contract_says() {
    let header = "id,name,combat_level,hitpoints,max_hit,style,attack,strength,defence,ranged,magic,attack_low,attack_high,\
        strength_low,strength_high,defence_low,defence_high,ranged_low,ranged_high,magic_low,magic_high,source,notes,size,attack_speed,stab_attack";
    assert!(Scratch::new().run(SAMPLE).exits(0).out.starts_with(header));
}

#[test]
fn flags_describe_one_monster_on_either_scale() {
    let scratch = Scratch::new();
    let levels = |flags: &str| {
        cells(
            &scratch.row(&format!("estimate --method direct --combat-level 62 {flags}")),
            "max_hit strength defence",
        )
    };
    assert_eq!(levels("--lifepoints 570 --max-hit 89 --strength-bonus 22"), "8.9 54 51");
    assert_eq!(levels("--hitpoints 57 --max-hit 8 --strength-bonus 22"), "8 47 69");
    assert_eq!(
        levels("--hitpoints 57 --max-hit 8.9 --strength-bonus 22 --style Slash"),
        "8.9 54 51"
    );
    scratch.run("estimate --combat-level 62 --max-hit 89").exits(2).says("--hit-scale");
    scratch
        .run("estimate --combat-level lots")
        .exits(2)
        .says("--combat-level: \"lots\" is not a number");
    scratch.run("estimate sample-input/cache --lifepoints 570").exits(2).says("--id");
    let nex = scratch.row(&format!("{SAMPLE} --id 13447 --strength-bonus 30"));
    assert_eq!(cells(&nex, "melee_strength ranged_strength"), "16 30");
}

#[test]
fn a_missing_style_is_inferred_and_noted() {
    let scratch = Scratch::without_almanac();
    scratch.write("nex.csv", "id,lifepoints,max_hit\n13447,30000,369\n");
    for method in ["direct", "posterior"] {
        let row = scratch.row(&format!(
            "estimate sample-input/cache --facts nex.csv --id 13447 --method {method}"
        ));
        assert_eq!(cells(&row, "style ranged"), "ranged 350", "{method}");
        assert!(row["notes"].contains("style inferred as ranged: the hit has a solution"));
    }
}

#[test]
fn results_that_cannot_be_are_flagged() {
    let scratch = Scratch::new();
    for (flags, note) in [
        ("--method direct --combat-level 10 --hitpoints 30 --max-hit 9", "defence would be -"),
        (
            "--method direct --combat-level 999 --lifepoints 30000 --max-hit 369 --strength-bonus 16",
            "no strength level hits 36.9",
        ),
        ("--combat-level 50 --hitpoints 0", "hitpoints must be above 0"),
        ("--combat-level 65535 --hitpoints 65535 --max-hit 50", "far above any published"),
        (
            "--combat-level 50 --hitpoints 50 --max-hit 5 --strength-bonus -64",
            "every level hits alike",
        ),
        ("--combat-level 50 --hitpoints 50 --max-hit 9000", "check its scale"),
        ("--combat-level 1 --hitpoints 5000", "hand-set"),
        ("--combat-level 0", "too little is known"),
    ] {
        let row = scratch.row(&format!("estimate {flags}"));
        assert!(row["notes"].contains(note), "{flags}: {}", row["notes"]);
    }
}

#[test]
fn the_posterior_finds_a_plain_monster_and_doubts_a_boss() {
    let scratch = Scratch::without_almanac();
    let paladin = scratch.row(&format!("{SAMPLE} --id 20"));
    assert_eq!(cells(&paladin, &format!("{LEVELS} source")), "54 54 54 1 1 estimated");
    assert!(number(&paladin, "hand_set_chance") < 0.2);
    let graardor = scratch.row(&format!("{SAMPLE} --id 6260"));
    assert!(number(&graardor, "hand_set_chance") > 0.8);
    assert!((150.0..400.0).contains(&number(&graardor, "defence")));
}

#[test]
fn intervals_widen_as_facts_go_missing() {
    let scratch = Scratch::new();
    let rows = [
        "--lifepoints 1160 --max-hit 118",
        "--lifepoints 1160 --max-hit 110",
        "--lifepoints 1160",
        "",
    ]
    .map(|flags| scratch.row(&format!("estimate --combat-level 122 --style melee {flags}")));
    assert!(
        rows.windows(2).all(|pair| width(&pair[0], "strength") < width(&pair[1], "strength")),
        "{rows:#?}"
    );
    assert!(width(&rows[2], "hitpoints") == 0.0 && width(&rows[3], "hitpoints") > 0.0);
    assert!(rows[3]["notes"].contains("hitpoints estimated"));
}

#[test]
fn a_table_of_exact_hits_makes_its_whole_ones_exact() {
    let scratch = Scratch::new();
    let table = |step: usize| {
        let others = (0..20).map(|at| format!("Other {at},100,900,{},melee\n", 100 + at * step));
        format!(
            "name,level,lp,max hit,style\nImp,100,900,100,melee\n{}",
            others.collect::<String>()
        )
    };
    let strength = |step| {
        cells(
            &scratch.write("facts.csv", table(step)).row("estimate --facts facts.csv --name imp"),
            "strength_low strength_high",
        )
    };
    assert_eq!(strength(1), "86 86");
    assert_ne!(strength(10), "86 86");
}

#[test]
fn each_style_may_have_its_own_hit() {
    let scratch = Scratch::new();
    scratch.write("facts.csv", "name,level,hp,max hit\nBoss,300,300,\"28 (Melee), 21 (Ranged)\"\n");
    let row = scratch.row("estimate --facts facts.csv");
    let hit = |level| formulas::max_hit(number(&row, level) as i64, Tenths::default());
    assert_eq!((hit("strength"), hit("ranged")), (28, 21));
}

#[test]
fn a_spells_hit_need_not_give_the_magic_level() {
    let row =
        Scratch::new().row("estimate --combat-level 20 --hitpoints 24 --max-hit 30 --style magic");
    assert!(number(&row, "magic") < 60.0 && row["notes"].contains("spell"), "{row:?}");
}

#[test]
fn bonus_experience_bounds_the_sum_of_the_levels() {
    let scratch = Scratch::new();
    let sum = |xp_bonus: &str| {
        let header = "level,hp,max hit,style,melee_attack,melee_strength,stab_defence,slash_defence,crush_defence,xp_bonus";
        let row = scratch
            .write("facts.csv", format!("{header}\n624,255,60,melee,120,43,90,90,90,{xp_bonus}\n"))
            .row("estimate --facts facts.csv");
        (
            number(&row, "attack") + number(&row, "strength") + number(&row, "defence"),
            width(&row, "defence"),
        )
    };
    let (low, high) = (sum("30"), sum("42.5"));
    assert!(
        (700.0..850.0).contains(&low.0) && (1000.0..1300.0).contains(&high.0),
        "{low:?} {high:?}"
    );
    assert!(low.1 < sum("").1);
}

#[test]
fn known_levels_are_used_as_they_are() {
    let scratch = Scratch::without_almanac();
    let known = "name,level,attack,strength,defence,ranged,magic\nPaladin,62,54,54,54,1,1\nHellhound,122,10,10,10,1,1\nAbyssal demon,124,97,,,,\n";
    scratch.write("known.csv", known);
    let row = |id| scratch.row(&format!("{SAMPLE} --known known.csv --id {id}"));
    assert_eq!(
        cells(&row(20), "attack defence_low defence_high source notes hand_set_chance"),
        "54 54 54 known _ 0.00"
    );
    assert!(
        row(49)["notes"].contains("contradict combat level 122")
            && row(49)["notes"].contains("contradicts max hit 11.8")
    );
    assert!(
        cells(&row(1615), "attack attack_high source notes")
            .starts_with("97 97 estimated attack known")
    );
    assert!((110.0..140.0).contains(&number(&row(1615), "defence")));
    // As facts, the same levels count for nothing.
    assert_eq!(scratch.run(&format!("{SAMPLE} --facts known.csv")).out, scratch.run(SAMPLE).out);
}

#[test]
fn its_output_reads_back_as_facts() {
    let scratch = Scratch::new();
    let columns = format!("id name hitpoints max_hit style {LEVELS} hitpoints_low melee_strength");
    let table =
        |line: &str| scratch.rows(line).iter().map(|row| cells(row, &columns)).collect::<Vec<_>>();
    for file in ["levels.csv", "levels.json", "levels.jsonl"] {
        scratch.run(&format!("{SAMPLE} -o {file}")).exits(0);
        assert_eq!(table(&format!("estimate sample-input/cache --facts {file}")), table(SAMPLE));
    }
    scratch.run("estimate --facts levels.csv -o levels.csv").exits(2).says("also an input");
}

#[test]
fn a_row_is_for_each_fighter_and_each_id_in_the_facts() {
    let scratch = Scratch::new();
    assert_eq!(scratch.rows("estimate sample-input/cache").len(), 13);
    assert_eq!(
        scratch
            .write("hans.csv", "id,hp\n0,10\n")
            .rows("estimate sample-input/cache --facts hans.csv")
            .len(),
        14
    );
}

#[test]
fn explanations_use_the_users_numbers() {
    let scratch = Scratch::without_almanac();
    scratch
        .run(&format!("{SAMPLE} --id 20 --method direct --explain"))
        .prints("strength = ceil((89 - 5) * 64 / (22 + 64)) - 9 = 54")
        .prints("defence = ceil((40 * 62 - 13 * 108) / 10) - 57 = 51");
    scratch
        .run(&format!("{SAMPLE} --id 20 --explain"))
        .prints("strength is 54 if the hit is right")
        .prints("leaves no trace");
    scratch
        .run("estimate --combat-level 62 --hitpoints 57 --style melee --explain")
        .prints("Would help most\n    its exact x10 max hit");
    scratch
        .run(&format!("{SAMPLE} --id 20 --explain --format csv"))
        .prints("20,Paladin")
        .says("Pinned down");
}

static POSTERIOR: std::sync::LazyLock<Estimator> = std::sync::LazyLock::new(Estimator::default);

fn monster(values: &[(Stat, Option<i64>)]) -> npcstat::Row {
    let mut row = npcstat::Row::default();
    values.iter().for_each(|(stat, tenths)| row.stats.set(*stat, tenths.map(Tenths::from_x10)));
    row
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn unless_it_is_hand_set_the_levels_give_the_combat_level_and_the_hit(
        level in 1..300i64,
        health in prop::option::weighted(0.8, 0.4..1.6),
        damage in prop::option::weighted(0.8, 0.3..2.0),
        (is_whole, is_ranged, bonus) in (any::<bool>(), any::<bool>(), -100..600i64),
    ) {
        let style = if is_ranged { Style::Ranged } else { Style::Melee };
        let hit = damage.map(|share| (share * level as f64) as i64 + 10).map(|hit| if is_whole { hit / 10 * 10 } else { hit });
        let hitpoints = health.map(|share| (share * level as f64) as i64 * 10 + 10);
        let mut row = monster(&[(Stat::CombatLevel, Some(level * 10)), (Stat::Hitpoints, hitpoints), (Stat::MaxHit, hit), (style.strength_bonus(), Some(bonus))]);
        row.stats.set_style(style);
        let estimate = POSTERIOR.estimate(&row, &Stats::default());
        let levels = Stat::LEVELS.map(|stat| estimate.level(stat).unwrap());
        prop_assert!(levels.iter().all(|level| 1 <= level.low && level.low <= level.value && level.value <= level.high));
        if estimate.hand_set_chance.unwrap() < 0.5 {
            let [a, s, d, r, m] = levels.map(|level| level.value);
            prop_assert_eq!(formulas::combat_level(d, estimate.level(Stat::Hitpoints).unwrap().value, formulas::offence(a, s, r, m)), level);
            let (bonus, power) = (Tenths::from_x10(bonus), if is_ranged { r } else { s });
            let solutions = hit.and_then(|hit| match hit % 10 {
                0 => formulas::levels_for_hit(hit / 10, bonus),
                _ => formulas::levels_for_exact_hit(Tenths::from_x10(hit), bonus),
            });
            prop_assert!(solutions.is_none_or(|levels| levels.is_empty() || levels.contains(&power)));
        }
    }

    #[test]
    fn absurd_facts_give_sound_numbers(values in prop::collection::vec((prop::sample::select(&Stat::ALL[..29]), prop::sample::select(&[i64::MIN, -640, -639, 0, 1, 10, 555, 20_000, 655_350, i64::MAX][..])), 0..14)) {
        let row = monster(&values.into_iter().map(|(stat, value)| (stat, Some(value))).collect::<Vec<_>>());
        for estimator in [&*POSTERIOR, &Estimator::direct()] {
            let estimate = estimator.estimate(&row, &row.stats);
            prop_assert!(estimate.hand_set_chance.is_none_or(|chance| (0.0..=1.0).contains(&chance)));
            let mut levels = Stat::LEVELS.into_iter().filter_map(|stat| estimate.level(stat));
            prop_assert!(levels.all(|level| 0 <= level.low && level.low <= level.value && level.value <= level.high));
        }
    }
}
