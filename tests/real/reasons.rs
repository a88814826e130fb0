//! What the review says of a real server, held against the values beside it.

use npcstat_core::stats::{Stat, Value};
use npcstat_engine::loader::Loader;
use npcstat_engine::report::{Fate, Reason, When};
use npcstat_engine::workspace::Request;
use npcstat_engine::workspace::project::Project;
use serde_json::{Value as Json, json};

use crate::support::review::Review;
use crate::support::{Scratch, data};

#[test]
#[ignore = "needs real data"]
fn a_value_that_is_called_ours_or_already_there_is_the_one_that_the_fight_gets() {
    for tree in ["darkan", "void"] {
        let scratch = Scratch::new();
        let flags = Project { cache: Some(data("rs727/cache")), ..Project::default() };
        let request = Request {
            start: scratch.unpack(tree).path(tree),
            flags,
            profile: None,
            prefers_server: true,
            sought: Vec::new(),
        };
        let (_, report) = request.open(&mut Loader::default()).unwrap();
        let mut compared = 0;
        for row in report.chosen() {
            let [now, after] = [When::Now, When::After].map(|when| report.monster(row, when).held);
            for stat in [Stat::Hitpoints, Stat::MaxHit, Stat::Style].into_iter().chain(Stat::LEVELS)
            {
                let outcome = report.outcome(row, stat, [&now, &after]);
                let Some(((ours, _), held)) =
                    outcome.offer.zip(after.value(stat).map(Value::plain))
                else {
                    continue;
                };
                let is_same = ours
                    .number()
                    .zip(held.number())
                    .map_or(ours == held, |(a, b)| a.x10().abs_diff(b.x10()) < 10);
                let says_same = matches!(
                    outcome.fate,
                    Fate::Ours | Fate::Left(Reason::AlreadyRight | Reason::GivenElsewhere)
                );
                assert!(is_same || !says_same, "{} {stat}: {held} and {ours}", report.row(row));
                assert!(
                    ours != held || !matches!(outcome.fate, Fate::Left(_)),
                    "{} {stat}",
                    report.row(row)
                );
                compared += 1;
            }
        }
        assert!(compared > 5000);
    }
}

#[test]
#[ignore = "needs real data"]
fn on_darkan_each_decision_does_what_it_says_or_is_refused() {
    let scratch = Scratch::new();
    let review = Review::start(scratch.unpack("darkan"), "darkan --cache $DATA/rs727/cache");
    let detail = |keys: &Json| review.ask("detail", json!({ "keys": keys }))["value"].clone();
    let open = |detail: &Json| {
        detail["findings"].as_array().unwrap().iter().filter(|own| own["isFixed"] == false).count()
    };
    let changes = |detail: &Json| {
        detail["fields"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|own| own["before"] != own["after"])
            .count()
    };
    let list = review.ask("list", json!({}))["value"]["monsters"].clone();
    let wrong = list
        .as_array()
        .unwrap()
        .iter()
        .filter(|monster| !monster["open"].as_array().unwrap().is_empty());
    for keys in wrong.step_by(150).map(|monster| &monster["keys"]) {
        let before = detail(keys);
        let answer = review.ask("decide", json!({ "verb": "accept", "keys": keys }));
        if answer["error"].is_null() {
            assert!(open(&detail(keys)) < open(&before), "{before}");
            review.ask("undo", json!({}));
        }
        let kept = review.ask("decide", json!({ "verb": "keep", "keys": keys }));
        assert!(kept["error"].is_null() && changes(&detail(keys)) == 0, "{kept}");
        review.ask("undo", json!({}));
    }
    // It bites, and has a ranged style only for its breath.
    assert!(
        review.edit(50, "strength", "400")["value"]["fights"][1]["hit"].as_f64().unwrap() > 30.0
    );
}
