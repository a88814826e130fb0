//! The names of params. `params/README.md` says where they are from.

use std::collections::BTreeMap;

use npcstat_decoders::Profile;

use super::{Bestiary, Era};

/// These numbers were given a new meaning after the Evolution of Combat, and the names are of that.
const REUSED: [u32; 1] = [424];

impl Bestiary {
    /// The name of each param that has one.
    #[doc(hidden)]
    pub fn param_names(&self) -> BTreeMap<u32, String> {
        if self.cache.profile() == Profile::LostCity {
            return self.cache.param_names();
        }
        let list = match self.era {
            Era::OldSchool => include_str!("../../params/old-school.txt"),
            _ => include_str!("../../params/runescape.txt"),
        };
        let mut names = BTreeMap::new();
        for (key, name) in list.lines().filter_map(|line| line.split_once(' ')) {
            if let Ok(key) = key.parse()
                && !(self.era == Era::Classic && REUSED.contains(&key))
            {
                names.insert(key, name.to_owned());
            }
        }
        names
    }
}
