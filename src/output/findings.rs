//! Findings in words.

use crate::findings::{Finding, Rule, Subject};
use crate::stats::Kind;

/// Such as `hitpoints 1, and should be 60 (differs, 9.3 times off)`.
pub(crate) fn describe(finding: &Finding) -> String {
    let what = match &finding.subject {
        Subject::Value(wrong) => {
            let is_guess = wrong.origin.as_ref().is_some_and(|origin| origin.kind == Kind::Guess);
            format!(
                "{} is {}, and should be {}{}",
                wrong.stat,
                wrong.held.plain(),
                if is_guess { "about " } else { "" },
                wrong.expected.plain()
            )
        }
        Subject::NoRecord => "it has no record".into(),
        Subject::SharedRecord(_) => "it shares the record of another monster".into(),
    };
    let rule: Rule = finding.rule;
    format!("{what} ({rule}, a fight is {:.1} times off)", finding.effect)
}
