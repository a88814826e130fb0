//! A month, which is as exact as the almanac's dates are.

use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month {
    pub year: u16,
    pub month: u8,
}

impl Month {
    /// The last month before Old School's rebalance changed many defences.
    pub const BEFORE_REBALANCE: Self = Self { year: 2024, month: 5 };

    pub const fn end_of(year: u16) -> Self {
        Self { year, month: 12 }
    }

    /// Whether it is before Old School, so that the real game was RuneScape itself.
    pub fn is_classic(self) -> bool {
        self.year <= 2012
    }
}

impl FromStr for Month {
    type Err = &'static str;

    /// A year alone means its end.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (year, month) = text.trim().split_once('-').unwrap_or((text.trim(), "12"));
        match (year.parse(), month.parse()) {
            (Ok(year @ 2001..=2100), Ok(month @ 1..=12)) => Ok(Self { year, month }),
            _ => Err("must be a year from 2001, or a year and a month, such as 2011 or 2024-05"),
        }
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.month {
            12 => write!(f, "{}", self.year),
            month => write!(f, "{}-{month:02}", self.year),
        }
    }
}
