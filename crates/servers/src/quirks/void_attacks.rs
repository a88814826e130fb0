//! The attacks in `*.combat.toml`, whose `offense` says which of an NPC's max hits applies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::syntax::{Member, Syntax};
use npcstat_core::error::Result;
use npcstat_core::files::{self, view};
use npcstat_core::stats::{MeleeType, Style};

/// A longer line of clones is a cycle.
const MAX_CLONES: usize = 16;

#[derive(Clone)]
pub(super) struct Hit {
    pub style: Style,
    pub offense: String,
    /// The attack's own maximum in life points, which an NPC's max hit overrides.
    pub max: Option<u32>,
}

/// A definition, or one of its attacks.
#[derive(Default)]
struct Node {
    clone: Option<String>,
    hits: Vec<Hit>,
    attacks: Vec<String>,
}

#[derive(Default)]
pub(super) struct Attacks {
    nodes: HashMap<String, Node>,
    pub files: Vec<PathBuf>,
}

fn style_of(offense: &str) -> Option<Style> {
    match offense {
        "range" => Some(Style::Ranged),
        "magic" => Some(Style::Magic),
        _ => (offense == "melee" || MeleeType::named(offense).is_some()).then_some(Style::Melee),
    }
}

impl Attacks {
    /// An NPC's attacks may be anywhere in the server's `data`, of which `home` may be a corner.
    pub fn read(home: &Path) -> Result<Self> {
        let is_data = |folder: &&Path| folder.ends_with("data") && folder.join("entity").is_dir();
        let mut paths =
            files::Walk::below(home.ancestors().find(is_data).unwrap_or(home), &[]).files;
        paths.retain(|path| files::name(path).ends_with(".combat.toml"));
        let mut attacks = Self::default();
        for path in &paths {
            let bytes = files::read(path)?;
            // The NPCs of a file that does not parse have no known attack, and get no hit.
            let _ = Syntax::Toml.read(&view(&bytes), &mut |section| attacks.add(&section));
        }
        Ok(Self { files: paths, ..attacks })
    }

    fn add(&mut self, section: &Member<'_>) {
        let (name, table) = (section.key.as_ref(), &section.value);
        let mut clone = table.member("clone").and_then(|clone| clone.text()).map(str::to_owned);
        if let Some((definition, _)) = name.split_once('.') {
            self.nodes.entry(definition.to_owned()).or_default().attacks.push(name.to_owned());
            clone = clone
                .map(|name| if name.contains('.') { name } else { format!("{definition}.{name}") });
        }
        let listed = table.member("target_hits").into_iter().flat_map(|list| list.children());
        let mut hits = Vec::new();
        for hit in listed.chain(table.member("target_hit")) {
            let text = |key| hit.member(key)?.text();
            if let Some(offense) = text("offense")
                && let Some(style) = style_of(offense)
            {
                hits.push(Hit {
                    style,
                    offense: offense.into(),
                    max: text("max").and_then(|max| max.parse().ok()).filter(|max| *max > 0),
                });
            }
        }
        let node = self.nodes.entry(name.to_owned()).or_default();
        (node.clone, node.hits) = (clone, hits);
    }

    /// The first in a line of clones that is not `is_empty`.
    fn resolve(&self, name: &str, is_empty: fn(&Node) -> bool) -> Option<&Node> {
        let clones = std::iter::successors(self.nodes.get(name), |node| {
            self.nodes.get(node.clone.as_ref()?)
        });
        clones.take(MAX_CLONES).find(|node| !is_empty(node))
    }

    pub fn hits_of(&self, definition: &str) -> Vec<Hit> {
        let attacks = self
            .resolve(definition, |node| node.attacks.is_empty())
            .into_iter()
            .flat_map(|node| &node.attacks);
        attacks
            .filter_map(|name| self.resolve(name, |node| node.hits.is_empty()))
            .flat_map(|node| node.hits.clone())
            .collect()
    }
}
