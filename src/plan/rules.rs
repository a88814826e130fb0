//! What may be written over what. The planner asks this for each field of each record.

use super::ledger::Standing;
use crate::stats::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Fill,
    Refresh,
    /// A correction, or an export with `--overwrite`.
    Correct,
    /// The fix of a finding.
    Accept,
    Undo,
}

impl Action {
    pub fn name(self) -> &'static str {
        ["fill", "refresh", "correct", "accept", "undo"][self as usize]
    }
}

/// What the user has allowed for one value, besides a correction.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Consent {
    #[default]
    None,
    /// `export --overwrite`: anything but a guess.
    Overwrite,
    /// A finding about it was accepted.
    Accepted,
}

/// How far guesses are held back, as what the earlier ones rested on is not at hand.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Guesses {
    #[default]
    AreWritten,
    /// The record holds a value whose source is gone, which its guesses follow.
    OnlyFill,
    /// An input of the whole server is gone.
    AreHeld,
}

/// What writing a value of the kind `offered` would be, or `None` if it must not be written.
pub(super) fn action(
    standing: Standing,
    offered: Kind,
    consent: Consent,
    guesses: Guesses,
) -> Option<Action> {
    let is_guess = offered == Kind::Guess;
    match standing {
        _ if is_guess && guesses == Guesses::AreHeld => None,

        Standing::Gap => Some(Action::Fill),

        Standing::Persons | Standing::Ours(_) if offered == Kind::Correction => {
            Some(Action::Correct)
        }
        Standing::Persons if consent == Consent::Accepted => Some(Action::Accept),
        Standing::Persons if consent == Consent::Overwrite && !is_guess => Some(Action::Correct),
        Standing::Persons => None,

        Standing::Ours(_) if is_guess && guesses == Guesses::OnlyFill => None,
        Standing::Ours(Some(kind)) if offered >= kind => Some(Action::Refresh),
        // A value of unknown kind may be a true one, so only a guess is surely weaker.
        Standing::Ours(None) if !is_guess => Some(Action::Refresh),
        Standing::Ours(_) if consent == Consent::Overwrite && !is_guess => Some(Action::Correct),
        Standing::Ours(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::*;

    const KINDS: [Kind; 5] = [Kind::Guess, Kind::Cache, Kind::Known, Kind::Fact, Kind::Correction];

    fn actions(standing: Standing, consent: Consent, guesses: Guesses) -> [Option<Action>; 5] {
        KINDS.map(|offered| action(standing, offered, consent, guesses))
    }

    #[test]
    fn a_persons_value_needs_consent() {
        let with = |consent| actions(Standing::Persons, consent, Guesses::AreWritten);
        assert_eq!(with(Consent::None), [None, None, None, None, Some(Correct)]);
        assert_eq!(
            with(Consent::Overwrite),
            [None, Some(Correct), Some(Correct), Some(Correct), Some(Correct)]
        );
        assert_eq!(
            with(Consent::Accepted),
            [Some(Accept), Some(Accept), Some(Accept), Some(Accept), Some(Correct)]
        );
    }

    #[test]
    fn ours_is_never_refreshed_by_a_weaker_kind() {
        let over = |kind| {
            actions(Standing::Ours(kind), Consent::None, Guesses::AreWritten)
                .map(|action| action.is_some())
        };
        assert_eq!(over(Some(Kind::Guess)), [true; 5]);
        assert_eq!(over(Some(Kind::Known)), [false, false, true, true, true]);
        assert_eq!(over(Some(Kind::Correction)), [false, false, false, false, true]);
        assert_eq!(over(None), [false, true, true, true, true]);
    }

    #[test]
    fn guesses_wait_for_a_source_that_is_gone() {
        let guess = |standing, guesses| action(standing, Kind::Guess, Consent::None, guesses);
        let ours = Standing::Ours(Some(Kind::Guess));
        assert_eq!(
            [guess(Standing::Gap, Guesses::OnlyFill), guess(ours, Guesses::OnlyFill)],
            [Some(Fill), None]
        );
        assert_eq!(
            [guess(Standing::Gap, Guesses::AreHeld), guess(ours, Guesses::AreHeld)],
            [None, None]
        );
        assert_eq!(actions(Standing::Gap, Consent::None, Guesses::AreHeld)[1..], [Some(Fill); 4]);
    }
}
