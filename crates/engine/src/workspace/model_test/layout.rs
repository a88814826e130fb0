//! One small server in each syntax, and the edits that a person makes to it.

use std::ops::Range;
use std::path::Path;

use npcstat_servers::syntax::{Editor, Literal};
use npcstat_servers::{Mapping, each_record};

pub const FIELDS: [&str; 3] = ["hitpoints", "max_hit", "defence"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    JsonList,
    /// New records go into a list file that npcstat creates.
    JsonFiles,
    /// Each NPC has several records, as spawns do.
    Spawns,
    Toml,
    Xml,
    Blocks,
    Columns,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub id: u32,
    /// It stands for all else that a record holds, and tells the person's records apart. Ours have 0.
    pub tag: u32,
    pub values: [Option<i64>; 3],
}

impl Layout {
    pub const ALL: [Self; 7] = [
        Self::JsonList,
        Self::JsonFiles,
        Self::Spawns,
        Self::Toml,
        Self::Xml,
        Self::Blocks,
        Self::Columns,
    ];

    fn paths(self) -> [&'static str; 5] {
        match self {
            Self::Columns => ["1", "2", "3", "4", "5"],
            Self::JsonList | Self::Toml => ["id", "tag", "hp", "hit", "levels.def"],
            _ => ["id", "tag", "hp", "hit", "def"],
        }
    }

    /// Variant 0 is the true mapping. The others have another scale, another name, or fewer fields.
    pub fn mapping(self, variant: usize) -> String {
        let [id, _, hitpoints, hit, defence] = self.paths();
        let own = match self {
            Self::JsonList => r#"template = { text = '{"id": {id}}' }"#,
            Self::JsonFiles => r#"template = { text = '{"id": {id}}', file = "{label}.txt" }"#,
            Self::Spawns => r#"repeats = "apart""#,
            Self::Toml => {
                "syntax = 'toml'\ntemplate = { text = \"[{label}]\\nid = {id}\", file = 'new.txt' }"
            }
            Self::Xml => "syntax = 'xml'\ntemplate = { text = '<npc><id>{id}</id></npc>' }",
            Self::Blocks => "syntax = 'blocks'\ntemplate = { text = \"[{label}]\\nid={id}\" }",
            Self::Columns => "syntax = 'columns'\ntemplate = { text = '{id} 0 0 0 0' }",
        };
        let (name, scale) =
            (if variant == 2 { "renamed" } else { "fork" }, if variant == 1 { 1 } else { 10 });
        let mut text = format!(
            "npcstat_server = 2\nserver = '{name}'\nfiles = 'npcs/*.txt'\nid = '{id}'\n{own}\n[fields]\n\
             hitpoints = {{ path = '{hitpoints}', scale = {scale}, optional = true }}\n\
             max_hit = {{ path = '{hit}', scale = {scale}, unset = [0], optional = true }}\n"
        );
        if variant != 3 {
            text += &format!("defence = {{ path = '{defence}', optional = true }}\n");
        }
        text
    }

    pub fn record(self, Record { id, tag, values }: &Record) -> String {
        let mut text = match self {
            Self::JsonList | Self::JsonFiles | Self::Spawns => {
                format!(r#"{{"id": {id}, "tag": {tag}"#)
            }
            Self::Toml => format!("[npc{tag}]\nid = {id}\ntag = {tag}"),
            Self::Xml => format!("<npc><id>{id}</id><tag>{tag}</tag>"),
            Self::Blocks => format!("[npc{tag}]\nid={id}\ntag={tag}"),
            Self::Columns => format!("{id} {tag}"),
        };
        for (path, value) in self.paths()[2..].iter().zip(values) {
            let Some(value) = value else { continue };
            text += &match (self, *path) {
                (Self::Toml, "levels.def") => format!("\nlevels = {{ def = {value} }}"),
                (_, "levels.def") => format!(r#", "levels": {{ "def": {value} }}"#),
                (Self::Toml, _) => format!("\n{path} = {value}"),
                (Self::Xml, _) => format!("<{path}><!-- mine -->{value}</{path}>"),
                (Self::Blocks, _) => format!("\n{path}={value}"),
                (Self::Columns, _) => format!(" {value}"),
                _ => format!(r#", "{path}": {value}"#),
            };
        }
        match self {
            Self::JsonList | Self::JsonFiles | Self::Spawns => text + "}",
            Self::Xml => text + "</npc>",
            _ => text,
        }
    }

    pub fn file(self, records: &[String]) -> String {
        match self {
            Self::JsonList | Self::JsonFiles | Self::Spawns => {
                format!("[\n  {}\n]\n", records.join(",\n  "))
            }
            Self::Xml => format!("<npcs>\n  {}\n</npcs>\n", records.join("\n  ")),
            Self::Toml | Self::Blocks => records.join("\n\n") + "\n",
            Self::Columns => records.join("\n") + "\n",
        }
    }

    fn true_mapping(self) -> Mapping {
        Mapping::parse(&self.mapping(0), Path::new("fork.toml")).unwrap()
    }

    /// The records of a file, which must parse, each with where it lies.
    pub fn read(self, text: &str) -> Vec<(Record, Range<usize>)> {
        match self {
            Self::JsonList | Self::JsonFiles | Self::Spawns => {
                serde_json::from_str::<serde_json::Value>(text)
                    .unwrap_or_else(|_| panic!("{text}"));
            }
            Self::Toml => drop(toml::de::DeTable::parse(text).unwrap_or_else(|_| panic!("{text}"))),
            Self::Columns => assert!(text.lines().all(|line| !line.is_empty()), "{text}"),
            Self::Xml | Self::Blocks => {}
        }
        let mut records = Vec::new();
        let outcome = each_record(&self.true_mapping().parts[0], text, &mut |member| {
            let [id, tag, values @ ..] = self.paths().map(|path| {
                let path = npcstat_servers::syntax::Path::try_from(path.to_owned()).unwrap();
                member.value.text_at(&path).map(|(text, _)| text.parse::<i64>().unwrap())
            });
            let record = Record { id: id.unwrap() as u32, tag: tag.unwrap_or(0) as u32, values };
            records.push((record, member.value.span.clone()));
        });
        assert!(outcome.is_ok(), "{text}");
        records
    }

    pub fn with_value(self, record: &str, field: usize, value: i64) -> String {
        let part = &self.true_mapping().parts[0];
        let mut editor = Editor {
            syntax: &part.syntax,
            arrays: &part.arrays,
            newline: "\n",
            bytes: record.into(),
        };
        editor.set(&part.fields[field].path, &Literal::Bare(value.to_string())).unwrap();
        String::from_utf8(editor.bytes).unwrap()
    }
}
