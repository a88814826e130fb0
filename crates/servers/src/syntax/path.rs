//! Paths into a record, such as `levels.DEFENCE`, `stats[0]` and `skills[id=3].level`.

use std::fmt;
use std::ops::Deref;

use serde::Deserialize;

const MAX_INDEX: usize = 255;
const MAX_STEPS: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
    /// The first child in which this key has this text.
    Where(String, String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Path(pub Vec<Step>);

/// One step, and the text after it. A key that holds a dot or a bracket is written `["a.b"]`.
fn step(text: &str, is_first: bool) -> Option<(Step, &str)> {
    if let Some(quoted) = text.strip_prefix("[\"") {
        let (key, rest) = quoted.split_once("\"]")?;
        return Some((Step::Key(key.into()), rest));
    }
    if let Some(bracketed) = text.strip_prefix('[') {
        let (inner, rest) = bracketed.split_once(']')?;
        if let Some((key, wanted)) = inner.split_once('=') {
            return Some((Step::Where(key.into(), wanted.into()), rest));
        }
        let index = inner.parse().ok()?;
        return (index <= MAX_INDEX).then_some((Step::Index(index), rest));
    }
    let name = if is_first { text } else { text.strip_prefix('.')? };
    let (key, rest) = name.split_at(name.find(['.', '[', ']']).unwrap_or(name.len()));
    (!key.is_empty()).then(|| (Step::Key(key.into()), rest))
}

impl TryFrom<String> for Path {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const NO_PATH: &str = "is no path; write one like hitpoints, levels.ATTACK or stats[0]";
        let (mut steps, mut rest) = (Vec::new(), text.as_str());
        while !rest.is_empty() {
            let (step, after) = step(rest, steps.is_empty()).ok_or(NO_PATH)?;
            steps.push(step);
            rest = after;
        }
        if steps.len() > MAX_STEPS || !matches!(steps.first(), Some(Step::Key(_))) {
            return Err(NO_PATH);
        }
        Ok(Self(steps))
    }
}

impl Path {
    /// Whether both cannot be values of one record, as one holds the other or is of another shape.
    pub fn clashes_with(&self, other: &Self) -> bool {
        match self.iter().zip(other.iter()).find(|(own, theirs)| own != theirs) {
            Some((own, theirs)) => std::mem::discriminant(own) != std::mem::discriminant(theirs),
            None => true,
        }
    }

    /// The path of the list that it is a slot of.
    pub fn list(&self) -> Option<&[Step]> {
        match self.split_last()? {
            (Step::Index(_), list) => Some(list),
            _ => None,
        }
    }
}

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, step) in self.iter().enumerate() {
            match step {
                Step::Key(key) if key.is_empty() || key.contains(['.', '[', ']']) => {
                    write!(f, "[\"{key}\"]")?
                }
                Step::Key(key) if at == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Where(key, wanted) => write!(f, "[{key}={wanted}]")?,
            }
        }
        Ok(())
    }
}
