//! Paths into a JSON record, such as `levels.DEFENCE` and `stats[0]`, and setting values at them.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use crate::servers::Splice;
use crate::servers::json::{Spacing, gap_before, member, set_members, span};

const MAX_INDEX: usize = 255;
const MAX_STEPS: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Key(String),
    Index(usize),
}

/// A key that holds a dot or a bracket is written `["a.b"]`.
pub(super) fn parse(text: &str) -> Option<Vec<Step>> {
    let (mut steps, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let (step, after) = if let Some(quoted) = rest.strip_prefix("[\"") {
            quoted.split_once("\"]").map(|(key, after)| (Step::Key(key.into()), after))?
        } else if let Some(inner) = rest.strip_prefix('[') {
            let (index, after) = inner.split_once(']')?;
            (Step::Index(index.parse().ok().filter(|index| *index <= MAX_INDEX)?), after)
        } else {
            let name = if steps.is_empty() { rest } else { rest.strip_prefix('.')? };
            let (key, after) = name.split_at(name.find(['.', '[', ']']).unwrap_or(name.len()));
            (Step::Key(Some(key).filter(|key| !key.is_empty())?.into()), after)
        };
        steps.push(step);
        rest = after;
    }
    (1..=MAX_STEPS).contains(&steps.len()).then_some(steps)
}

pub(super) fn get<'v, 'a>(value: &'v Value<'a>, path: &[Step]) -> Option<&'v Value<'a>> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => member(value.as_object()?, key),
        Step::Index(at) => value.as_array()?.elements.get(*at),
    })
}

/// The path of every value in the objects of `value`, for a message.
pub(super) fn all(value: &Value<'_>, prefix: &str, found: &mut Vec<String>) {
    for member in value.as_object().into_iter().flat_map(|object| &object.properties) {
        found.push(format!("{prefix}{}", member.name.as_str()));
        all(&member.value, &format!("{prefix}{}.", member.name.as_str()), found);
    }
}

/// A whole path, and the JSON to put there.
pub(super) type Setting<'p> = (&'p [Step], String);

pub(super) struct Setter<'a> {
    pub text: &'a str,
    /// What the array at a path starts as. Any other slot starts as 0.
    pub arrays: &'a [(Vec<Step>, Vec<i64>)],
}

/// The settings that share each next step, in their first order.
fn by_step<'p>(settings: &[Setting<'p>], depth: usize) -> Vec<(&'p Step, Vec<Setting<'p>>)> {
    let mut groups: Vec<(&Step, Vec<Setting<'_>>)> = Vec::new();
    for setting in settings {
        let Some(step) = setting.0.get(depth) else { continue };
        match groups.iter_mut().find(|(other, _)| *other == step) {
            Some((_, group)) => group.push(setting.clone()),
            None => groups.push((step, vec![setting.clone()])),
        }
    }
    groups
}

impl Setter<'_> {
    /// The slots from `first` on of an array that is too short, or not there.
    fn slots(
        &self,
        settings: &[Setting<'_>],
        depth: usize,
        first: usize,
        spacing: &Spacing,
    ) -> Vec<String> {
        let start = self.arrays.iter().find(|(path, _)| path[..] == settings[0].0[..depth]);
        let mut slots: Vec<String> =
            start.iter().flat_map(|(_, slots)| slots).map(i64::to_string).collect();
        for (step, group) in by_step(settings, depth) {
            if let Step::Index(at) = *step {
                slots.resize(slots.len().max(at + 1), "0".into());
                slots[at] = self.create(&group, depth + 1, spacing);
            }
        }
        slots.split_off(first.min(slots.len()))
    }

    /// A new value that holds these settings, as a member of an object with this spacing.
    fn create(&self, settings: &[Setting<'_>], depth: usize, spacing: &Spacing) -> String {
        match settings[0].0.get(depth) {
            None => settings[0].1.clone(),
            Some(Step::Index(_)) => {
                format!("[{}]", self.slots(settings, depth, 0, spacing).join(", "))
            }
            Some(Step::Key(_)) => {
                let inner = spacing.inner();
                let members =
                    by_step(settings, depth).into_iter().filter_map(|(step, group)| match step {
                        Step::Key(key) => {
                            Some((key.as_str(), self.create(&group, depth + 1, &inner)))
                        }
                        Step::Index(_) => None,
                    });
                inner.object(&members.collect::<Vec<_>>())
            }
        }
    }

    /// The edits that make the settings true of `value`, which their first `depth` steps lead to.
    pub fn set(
        &self,
        value: &Value<'_>,
        settings: &[Setting<'_>],
        depth: usize,
        outer: &Spacing,
    ) -> Result<Vec<Splice>, String> {
        let mut splices = Vec::new();
        match (value, settings[0].0.get(depth)) {
            (Value::Object(object), Some(Step::Key(_))) => {
                let (spacing, mut added) = (Spacing::of(self.text, object), Vec::new());
                for (step, group) in by_step(settings, depth) {
                    let Step::Key(key) = step else { continue };
                    match member(object, key) {
                        Some(old) => splices.extend(self.set(old, &group, depth + 1, &spacing)?),
                        None => {
                            added.push((key.as_str(), self.create(&group, depth + 1, &spacing)))
                        }
                    }
                }
                splices.extend(set_members(self.text, object, added));
            }
            (Value::Array(array), Some(Step::Index(_))) => {
                let mut is_short = false;
                for (step, group) in by_step(settings, depth) {
                    match get(value, std::slice::from_ref(step)) {
                        Some(old) => splices.extend(self.set(old, &group, depth + 1, outer)?),
                        None => is_short = true,
                    }
                }
                if is_short {
                    let last = array.elements.last();
                    let comma = format!(
                        ",{}",
                        last.map_or(" ", |last| gap_before(self.text, last.start()))
                    );
                    let more =
                        self.slots(settings, depth, array.elements.len(), outer).join(&comma);
                    let (at, lead) =
                        last.map_or((array.start() + 1, ""), |last| (last.end(), &comma));
                    splices.push((at..at, format!("{lead}{more}")));
                }
            }
            // A server that keeps its numbers in strings goes on doing so.
            (Value::StringLit(_), None) if !settings[0].1.starts_with('"') => {
                splices.push((span(value), format!("\"{}\"", settings[0].1)));
            }
            (Value::NullKeyword(_), _) | (Value::StringLit(_) | Value::NumberLit(_), None) => {
                splices.push((span(value), self.create(settings, depth, outer)));
            }
            _ => return Err("it has another shape than the mapping's paths say".into()),
        }
        Ok(splices)
    }
}
