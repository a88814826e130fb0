//! What the pages' scripts are given. `web/data.d.ts` is made from this, by the test below.

use serde::{Deserialize, Serialize};

use npcstat_core::stats;
use npcstat_engine::report::Applicability;

macro_rules! page_data {
    ($($(#[$about:meta])* struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* })*) => {
        $(
            #[derive(Clone, PartialEq, Serialize, Deserialize)]
            #[cfg_attr(test, derive(ts_rs::TS))]
            #[serde(rename_all = "camelCase")]
            $(#[$about])*
            pub(crate) struct $name { $($(#[$note])* pub $field: $kind,)* }
        )*

        #[cfg(test)]
        fn declarations(config: &ts_rs::Config) -> Vec<String> {
            vec![$(<$name as ts_rs::TS>::decl(config)),*]
        }
    };
}

/// A number, or the name of a style.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "number | string"))]
pub(crate) struct Shown(serde_json::Value);

impl From<stats::Value> for Shown {
    fn from(value: stats::Value) -> Self {
        Self(npcstat_tables::value_json(value))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Kind"))]
pub(crate) struct Kind(pub Applicability);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verb {
    Edit,
    Accept,
    Keep,
}

page_data! {
    struct ReviewPage {
        title: String,
        /// It is served by `review`, and asks for its monsters. Otherwise it has them inside.
        is_live: bool,
        is_balance: bool,
        file: String,
        fields: Vec<String>,
        heading: Option<Heading>,
        #[cfg_attr(test, ts(type = "any[]"))]
        packed: Vec<serde_json::Value>,
    }

    struct Heading {
        monsters: usize,
        right_now: usize,
        right_after: usize,
/// How many monsters are still wrong after the plan: of those in play, if that is known.
left: usize,
knows_play: bool,
values: usize,
        notes: Vec<String>,
    }

    struct List {
        version: u64,
        can_undo: bool,
        faults: Vec<String>,
        heading: Option<Heading>,
        monsters: Vec<Monster>,
    }

    /// NPCs that are alike. Its lists are in the order of the page's `fields`.
    struct Monster {
        keys: Vec<String>,
        name: Option<String>,
        level: Option<i64>,
        grade: String,
        doubt: f64,
        /// The rules and the kinds of its open findings.
        open: Vec<(String, Kind)>,
        effect: Option<f64>,
        in_play: Option<bool>,
        /// It is still wrong after the plan.
is_left: bool,
is_custom: bool, is_decided: bool, is_changed: bool,
        before: Vec<Option<Shown>>,
        after: Vec<Option<Shown>>,
        guessed: Vec<bool>,
        /// To kill it now, after the plan, and as is usual for its combat level.
        seconds: [f64; 3],
        /// Only in a page that is not live.
        detail: Option<Details>,
    }

    struct Details {
        keys: Vec<String>,
        name: Option<String>,
        level: Option<i64>,
        grade: String,
        review: Option<String>,
        notes: Vec<String>,
        custom: Option<String>,
        kill_time: Option<String>,
        fields: Vec<FieldData>,
        findings: Vec<FindingData>,
        sharers: Vec<String>,
        gets_record: bool,
        /// Before and after.
        fights: [Fight; 2],
        relatives: Vec<Relative>,
    }

    struct FieldData {
        field: String,
        before: Option<Shown>,
        after: Option<Shown>,
        interval: Option<[i64; 3]>,
        why: Option<String>,
        places: Vec<Place>,
        correction: Option<String>,
    }

    struct Place {
        file: String,
        line: Option<u32>,
        key: Option<String>,
        scale: i64,
    }

    struct FindingData {
        field: Option<String>,
        text: String,
        consequence: Option<String>,
        kind: Kind, is_fixed: bool,
/// What stands in the way of its fix, where consent would not be enough.
obstacle: Option<String>,
    }

    struct Fight {
        player: String,
        hit_chance: i64,
        seconds: i64,
        damage: i64,
        level: Option<i64>,
        hit: Option<f64>,
    }

    struct Relative {
        level: i64,
        values: Vec<Option<Shown>>,
        origin: String,
    }

    struct Diff {
        version: u64,
        extent: String,
/// The hand edits that the plan would write over.
conflicts: Vec<String>,
monsters: Vec<ChangedMonster>,
        diff: String,
    }

    struct ChangedMonster {
        keys: Vec<String>,
        name: Option<String>,
        is_decided: bool,
        /// Each field, before and after.
        values: Vec<(String, Option<Shown>, Option<Shown>)>,
    }

    #[cfg_attr(test, ts(optional_fields = nullable))]
    struct Decision {
        verb: Verb,
        /// The monsters that it is about.
        keys: Vec<String>,
        /// Without one, `accept` and `keep` are about all their open findings.
        field: Option<String>,
        /// They are about only the findings of this rule, and of these kinds.
        rule: Option<String>,
        kinds: Option<Vec<Kind>>,
        text: Option<String>,
        /// The browser's tab, which can undo only its own decisions.
        tab: Option<String>,
    }

    struct CheckPage {
        title: String,
        tolerance: f64,
        matched: usize,
        from_almanac: usize,
        /// The fields that are plotted.
        levels: Vec<String>,
        summary: Vec<FieldSummary>,
        contradictions: Vec<Contradiction>,
        monsters: Vec<Checked>,
    }

    /// Monsters that differ only in their ids.
    struct Checked {
        ids: Vec<u32>,
        their_ids: Vec<u32>,
        name: Option<String>,
        their_name: Option<String>,
        level: Option<i64>,
        values: Vec<Compared>,
        /// For each of the values, where ours stands if it differs.
        places: Vec<Vec<String>>,
        conflicts: Vec<String>,
    }

    struct FieldSummary {
        field: String,
        compared: usize,
        exact: usize,
        within_tolerance: usize,
        in_interval: Option<usize>,
        median_error: Option<f64>,
    }

    struct Contradiction {
        name: Option<String>,
        their_id: Option<u32>,
        fault: String,
        levels: String,
        place: String,
        /// Places among the page's monsters.
        monsters: Vec<usize>,
    }
}

/// A field, our value, theirs, the difference, our interval, whether it passes, and its effect.
/// A page has very many, so they go without keys.
pub(crate) type Compared = (String, Shown, Shown, Option<Shown>, Option<(i64, i64)>, bool, f64);

#[test]
fn the_scripts_have_these_types() {
    use ts_rs::TS;
    let config = ts_rs::Config::new().with_large_int("number");
    let kinds = Applicability::ALL.map(|kind| serde_json::json!(kind).to_string()).join(" | ");
    let first = [
        "// Made from src/pages/data.rs. `NPCSTAT_BLESS=1 cargo test` renews it.".into(),
        format!("type Kind = {kinds};"),
    ];
    let all = [&first[..], &[Shown::decl(&config), Verb::decl(&config)], &declarations(&config)]
        .concat()
        .join("\n\n")
        + "\n";
    let text: String = all.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    if std::env::var_os("NPCSTAT_BLESS").is_some() {
        return std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/src/pages/web/data.d.ts"),
            text,
        )
        .unwrap();
    }
    assert_eq!(include_str!("web/data.d.ts").replace("\r\n", "\n"), text);
}
