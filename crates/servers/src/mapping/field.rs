//! A value as a server stores it.

use std::fmt;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, de};

use crate::syntax::{Literal, Path};
use npcstat_core::files::settings::List;
use npcstat_core::stats::{MeleeType, Scale, Stat, Style, Styles, Tenths, Unit, Value};
use npcstat_sources::facts::{self, Raw};

const MAX_SCALE: i64 = 10_000;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(untagged, expecting = "must be a whole number, or text in quotes")]
pub enum Word {
    Code(i64),
    Text(String),
}

impl Word {
    fn is(&self, text: &str) -> bool {
        match self {
            Self::Code(code) => text.parse() == Ok(*code),
            Self::Text(own) => own.eq_ignore_ascii_case(text),
        }
    }
}

/// A server's words for styles. The first for a meaning is the one that is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Words {
    melee: List<Word>,
    ranged: List<Word>,
    magic: List<Word>,
    stab: List<Word>,
    slash: List<Word>,
    crush: List<Word>,
    /// For a trait that is either so or not.
    yes: List<Word>,
    no: List<Word>,
}

impl Words {
    fn meanings(&self) -> [(Styles, &[Word]); 6] {
        [
            (Style::Melee.into(), &self.melee),
            (Style::Ranged.into(), &self.ranged),
            (Style::Magic.into(), &self.magic),
            (MeleeType::Stab.into(), &self.stab),
            (MeleeType::Slash.into(), &self.slash),
            (MeleeType::Crush.into(), &self.crush),
        ]
    }

    fn meaning(&self, text: &str) -> Option<Styles> {
        let (styles, _) = self
            .meanings()
            .into_iter()
            .find(|(_, words)| words.iter().any(|word| word.is(text)))?;
        Some(styles)
    }

    /// `None` where the server wants a melee type, and none is known.
    fn word(&self, styles: Styles) -> Option<&Word> {
        let of_type = |melee_type: Option<MeleeType>| {
            let means = |own: &Styles| own.main == styles.main && own.melee_type == melee_type;
            self.meanings().into_iter().find(|(own, _)| means(own))?.1.first()
        };
        of_type(styles.melee_type).or(of_type(None))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub enum Write {
    #[default]
    Always,
    Never,
    /// No fight reads it, but a new record or a new list needs some value there.
    New,
}

impl TryFrom<toml::Value> for Write {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match (value.as_bool(), value.as_str()) {
            (Some(true), _) => Ok(Self::Always),
            (Some(false), _) => Ok(Self::Never),
            (_, Some("new")) => Ok(Self::New),
            _ => Err("must be true, false or \"new\""),
        }
    }
}

#[derive(Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct Field {
    pub path: Path,
    /// The server's number for one x1 unit.
    pub scale: i64,
    /// The server's values for "not filled in".
    unset: List<Word>,
    names: Option<Words>,
    pub write: Write,
    /// No record need have it yet.
    pub optional: bool,
    /// The least and the most that the server can hold.
    pub range: [i64; 2],
    /// What the server takes an absent value for, so that writing that would only be noise.
    pub(super) default: Option<Word>,
    /// The server takes an absent value from its cache.
    pub in_cache: bool,
    /// It is written only where the table that holds it is there already.
    pub needs_table: bool,
    /// It is written only where the record has the key already.
    pub needs_key: bool,
    /// For the melee attack bonus: the other styles whose accuracy the server takes from here.
    pub serves: List<Style>,
    /// For the style: the path of the projectile, without which an attack from afar is invisible.
    pub projectile: Option<Path>,
    /// For the style: it also says how far the NPC reaches.
    #[serde(rename = "reach")]
    pub is_reach: bool,

    #[serde(skip)]
    pub stat: Stat,
    /// What the lock calls it: its column, and its path where a stat has several fields.
    #[serde(skip)]
    pub name: Arc<str>,
    /// Its path as text, which every entry of the lock shares.
    #[serde(skip)]
    pub path_text: Arc<str>,
}

impl Default for Field {
    fn default() -> Self {
        Self {
            path: Path::default(),
            scale: 1,
            unset: List::default(),
            names: None,
            write: Write::Always,
            optional: false,
            range: [i32::MIN.into(), i32::MAX.into()],
            default: None,
            in_cache: false,
            needs_table: false,
            needs_key: false,
            serves: List::default(),
            projectile: None,
            is_reach: false,
            stat: Stat::Hitpoints,
            name: Arc::default(),
            path_text: Arc::default(),
        }
    }
}

struct FieldVisitor;

impl<'de> de::Visitor<'de> for FieldVisitor {
    type Value = Field;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path in quotes, or a table with one")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Field, E> {
        Ok(Field { path: path.to_owned().try_into().map_err(E::custom)?, ..Field::default() })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Field, A::Error> {
        let field = Field::deserialize(MapAccessDeserializer::new(table))?;
        if field.path.is_empty() { Err(de::Error::missing_field("path")) } else { Ok(field) }
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FieldVisitor)
    }
}

impl Field {
    pub(super) fn complete(&mut self, stat: Stat, is_alone: bool) -> Result<(), &'static str> {
        self.stat = stat;
        self.path_text = self.path.to_string().into();
        self.name =
            if is_alone { stat.column().into() } else { format!("{stat} {}", self.path).into() };
        if stat == Stat::CombatLevel {
            self.write = Write::Never;
        }
        self.optional |= stat.is_trait();
        // No monster has a level, hitpoints, a speed or a rating of 0.
        if matches!(stat.unit(), Unit::Level | Unit::Ticks | Unit::Rating)
            || stat == Stat::Hitpoints
        {
            self.unset.0.push(Word::Code(0));
        }
        if !(1..=MAX_SCALE).contains(&self.scale) {
            return Err("needs a scale that is a whole number from 1, such as 10 for life points");
        }
        match (&self.names, stat) {
            (None, Stat::Style) if self.is_written() => {
                Err("needs the server's words, as in names = { melee = [\"MELEE\"] }")
            }
            (Some(_), Stat::Style) | (None, _) => Ok(()),
            (Some(_), _) if stat.unit() == Unit::Flag => Ok(()),
            (Some(_), _) => {
                Err("has names, which are only for the style, and for a trait that is yes or no")
            }
        }
    }

    /// Whether the fight uses it, so that a plan keeps it right.
    pub fn is_written(&self) -> bool {
        self.write == Write::Always
    }

    /// The stat that it holds for a monster of this main style.
    pub fn meaning(&self, style: Option<Style>) -> Stat {
        match style {
            Some(style) if self.serves.contains(&style) => style.attack_bonus(),
            _ => self.stat,
        }
    }

    /// The server's number. The game rounds a hit down, and the rest go to the nearest.
    pub fn number(&self, value: Tenths) -> i64 {
        let tenths = value.x10().saturating_mul(self.scale);
        if self.stat.is_hit() {
            tenths.div_euclid(10)
        } else {
            (tenths as f64 / 10.0).round() as i64
        }
    }

    /// A number as the field would hold it, without tenths that it has no room for.
    pub fn stored(&self, value: Value) -> Value {
        match value {
            Value::Number(number) => {
                Value::Number(Scale::X1.read(self.number(number) as f64 / self.scale as f64))
            }
            styles => styles,
        }
    }

    pub fn can_hold(&self, value: Value) -> bool {
        let [least, most] = self.range;
        value.number().is_none_or(|number| (least..=most).contains(&self.number(number)))
    }

    /// The value in the server's units, or its word for the style if it has one.
    pub fn literal(&self, value: Value) -> Option<Literal> {
        let word = match (value, &self.names) {
            (Value::Styles(styles), words) => words.as_ref()?.word(styles)?,
            (Value::Number(number), _) if self.stat.unit() != Unit::Flag => {
                return Some(Literal::Bare(self.number(number).to_string()));
            }
            (Value::Number(flag), None) => {
                return Some(Literal::Bare((flag.x10() > 0).to_string()));
            }
            (Value::Number(flag), Some(words)) => {
                if flag.x10() > 0 { &words.yes } else { &words.no }.first()?
            }
        };
        Some(match word {
            Word::Code(code) => Literal::Bare(code.to_string()),
            // The server says this only by leaving the key out.
            Word::Text(word) if word.is_empty() => return None,
            Word::Text(word) => Literal::Word(word.clone()),
        })
    }

    /// As [`Self::literal`], without any quotes.
    pub fn spelled(&self, value: Value) -> Option<String> {
        self.literal(value)
            .map(|(Literal::Bare(text) | Literal::Word(text) | Literal::Verbatim(text))| text)
    }

    pub fn is_unset(&self, value: Value) -> bool {
        value.number().is_some_and(|number| self.unset.contains(&Word::Code(self.number(number))))
    }

    /// Whether a text that is no value of ours is one of the placeholders.
    pub fn is_unset_word(&self, text: &str) -> bool {
        self.unset.iter().any(|word| word.is(text.trim()))
    }

    /// What the server takes an absent value for.
    pub fn when_absent(&self) -> Option<Value> {
        match self.default.as_ref()? {
            Word::Code(code) => self.read(&code.to_string()).ok()?,
            Word::Text(word) => self.read(word).ok()?,
        }
    }

    /// `None` for a blank, and for a word that is no style of ours.
    pub fn read(&self, text: &str) -> Result<Option<Value>, String> {
        let text = text.trim();
        if self.stat == Stat::Style {
            let styles = match &self.names {
                _ if self.is_unset_word(text) => None,
                Some(words) => words.meaning(text),
                None => facts::styles(text).ok().flatten(),
            };
            return Ok(styles.map(Value::Styles));
        }
        if self.stat.unit() == Unit::Flag {
            let flag = match &self.names {
                None => text.to_lowercase().parse().ok(),
                Some(words) if words.no.iter().any(|word| word.is(text)) => Some(false),
                // Any other number says how far, such as up to which level it attacks.
                Some(words) => (words.yes.iter().any(|word| word.is(text))
                    || text.parse::<i64>().is_ok())
                .then_some(true),
            };
            return Ok(flag.map(|flag| Value::Number(Tenths::from_x1(flag.into()))));
        }
        // A server's point is always a decimal one.
        let number = match text.parse::<f64>() {
            Ok(number) if number.is_finite() => number,
            _ if self.is_unset_word(text) => return Ok(None),
            _ => match facts::number(&text.into())? {
                Some(number) => number,
                None => return Ok(None),
            },
        };
        let steps = if matches!(self.stat.unit(), Unit::Level | Unit::Ticks) { 1.0 } else { 10.0 };
        let value = (number / self.scale as f64 * steps).round() / steps;
        match facts::quantity(self.stat, Scale::X1, &Raw::Number(value)) {
            // Servers write -1 for "none".
            Err(_) if number == -1.0 || self.is_unset_word(text) => Ok(None),
            value => Ok(value?.map(Value::Number)),
        }
    }
}
