//! With the same files, sources and decisions, every history ends in the same bytes.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::layout::Layout;
use super::{ACCEPTS, CORRECTIONS, History, IDS, Run, SHARES, seeds};

impl History {
    /// Values, shares, kill times and new monsters, each of which the next call may take away.
    fn random_corrections(&mut self) -> String {
        let mut text = String::from("id,name,combat_level,hitpoints,max_hit,defence,kill_time\n");
        for (id, name) in IDS
            .map(|id| (id, ","))
            .into_iter()
            .chain([(15700, "Bog king,350"), (15701, "Bog imp,9")])
        {
            let mut cell = |value: &'static str| match self.random.random_range(0..6) {
                0 => value,
                1 | 2 => SHARES.choose(&mut self.random).unwrap(),
                _ => "",
            };
            let [hitpoints, hit, defence] = ["90", "12", "40"].map(&mut cell);
            match self.random.random_range(0..4) {
                0 | 1 => text += &format!("{id},{name},{hitpoints},{hit},{defence},\n"),
                2 => text += &format!("{id},{name},,{hit},,120\n"),
                _ => {}
            }
        }
        text
    }

    fn files(&self) -> BTreeMap<PathBuf, String> {
        let relative = |(path, bytes): (PathBuf, _)| {
            (
                path.strip_prefix(self.folder.path()).unwrap().into(),
                String::from_utf8(bytes).unwrap(),
            )
        };
        self.snapshot().into_iter().map(relative).collect()
    }

    fn run_with(&mut self, corrections: &str, run: Run) {
        self.log.push(format!("{run:?} with {corrections}"));
        fs::write(self.path(CORRECTIONS), corrections).unwrap();
        self.run(run);
    }
}

#[test]
fn a_history_ends_in_the_bytes_of_a_single_run_with_the_same_decisions() {
    for (number, layout) in (0..).zip(Layout::ALL) {
        for seed in seeds() {
            let [mut history, mut single] =
                [(); 2].map(|()| History::new(layout, 7 * seed + number));
            let run = Run { has_known: seed % 3 > 0, ..Run::default() };
            // A flag accepts the findings of its own run, so both start with the same one.
            let first = Run { accept: ACCEPTS.choose(&mut history.random).copied(), ..run };
            let mut corrections = String::from("id,hitpoints\n");
            history.run_with(&corrections, first);
            single.run_with(&corrections, first);
            for _ in 0..4 {
                corrections = history.random_corrections();
                history.run_with(&corrections, run);
            }
            single.run_with(&corrections, run);
            assert_eq!(history.files(), single.files());

            // Without that flag, the first run leaves no trace either.
            let [mut history, mut single] =
                [(); 2].map(|()| History::new(layout, 7 * seed + number));
            history.run_with("id,hitpoints\n", run);
            history.run_with(&corrections, run);
            history.run_with(&corrections, first);
            single.run_with(&corrections, first);
            assert_eq!(history.files(), single.files());
        }
    }
}
