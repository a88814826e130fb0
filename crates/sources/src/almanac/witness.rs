//! Who gives a figure of RuneScape's.

use npcstat_core::messages::listed;
use npcstat_core::stats::{Stat, Value};

const SERVERS: [(&str, &str); 5] = [
    ("void", "Void"),
    ("matrix", "Matrix"),
    ("lostcity", "Lost City"),
    ("pi", "Project Insanity"),
    ("2009scape", "2009scape"),
];
/// These only point to a style, and confirm none.
const SIGNS: [(&str, &str); 3] =
    [("rs3", "RuneScape of 2024"), ("reach", "its reach in Darkan"), ("bonus", "its bonuses")];
const JAGEX: &str = "jagex";

/// One figure, and who gives it, such as `void:2011 matrix:2012`.
pub(super) struct Witnessed {
    pub stat: Stat,
    pub value: Value,
    pub witnesses: &'static str,
}

impl Witnessed {
    fn named_in(&self, list: &[(&str, &'static str)]) -> Vec<&'static str> {
        let keys = self.witnesses.split([' ', ':']);
        keys.filter_map(|key| Some(list.iter().find(|(own, _)| *own == key)?.1)).collect()
    }

    fn is_from_jagex(&self) -> bool {
        self.witnesses.starts_with(JAGEX)
    }

    pub fn years(&self) -> impl Iterator<Item = u16> {
        self.witnesses.split(' ').filter_map(|witness| witness.split_once(':')?.1.parse().ok())
    }

    /// Whether Jagex gives it, or two servers of this year or later.
    pub fn is_confirmed_since(&self, year: u16) -> bool {
        self.is_from_jagex() || self.years().filter(|own| *own >= year).count() > 1
    }

    pub fn source(&self) -> String {
        let (servers, signs) = (self.named_in(&SERVERS), self.named_in(&SIGNS));
        match servers.len() {
            _ if self.is_from_jagex() => "Jagex's own, for the Dominion Tower".into(),
            0 | 1 if !signs.is_empty() => listed(servers.into_iter().chain(signs)),
            0 | 1 => format!("one public server ({})", listed(servers)),
            count => {
                let count = ["two", "three", "four", "five"][count.min(5) - 2];
                format!("{count} public servers agree ({})", listed(servers))
            }
        }
    }
}
