//! NPC records as a store holds them.

use crate::Problem;
use crate::npc::{Difference, Home};

/// Records that are not decoded yet, in id order.
pub(crate) struct Records {
    pub home: Home,
    pub records: Vec<(u32, Vec<u8>)>,
    pub problems: Vec<Problem>,
    pub differences: Vec<Difference>,
}

impl Records {
    pub fn new(home: Home) -> Self {
        Self { home, records: Vec::new(), problems: Vec::new(), differences: Vec::new() }
    }
}
