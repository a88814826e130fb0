//! No two files or folders of a crate import each other, directly or in a longer circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::repository;

type Module = Vec<String>;

/// The paths of a `use`, with its braces multiplied out.
fn expand(text: &str) -> Vec<String> {
    let Some(close) = text.find('}') else { return vec![text.trim().to_owned()] };
    let open = text[..close].rfind('{').unwrap();
    let with =
        |item: &str| expand(&format!("{}{}{}", &text[..open], item.trim(), &text[close + 1..]));
    text[open + 1..close].split(',').filter(|item| !item.trim().is_empty()).flat_map(with).collect()
}

fn imports_below(root: &Path) -> BTreeMap<Module, Vec<String>> {
    let mut modules = BTreeMap::new();
    for file in walkdir::WalkDir::new(root).into_iter().map(Result::unwrap) {
        let name = file.path().strip_prefix(root).unwrap().to_str().unwrap();
        let Some(name) = name.strip_suffix(".rs") else { continue };
        let module = name.split(['/', '\\']).filter(|part| !["mod", "lib"].contains(part));
        let text = std::fs::read_to_string(file.path()).unwrap();
        let uses = text
            .split(';')
            .filter_map(|item| item.split_once("\nuse ").or(item.split_once("\npub use ")));
        modules.insert(
            module.map(String::from).collect(),
            uses.flat_map(|(_, paths)| expand(paths)).collect(),
        );
    }
    modules
}

/// The module that a path leads to, through any module that only passes the name on.
fn resolve(modules: &BTreeMap<Module, Vec<String>>, from: &Module, path: &str) -> Module {
    let mut at = from.clone();
    for (number, step) in path.split("::").enumerate() {
        let child = [&at[..], &[step.to_owned()]].concat();
        match step {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            _ if modules.contains_key(&child) => at = child,
            _ if number == 0 => break,
            _ => {
                let passed_on = modules[&at].iter().find(|own| own.ends_with(&format!("::{step}")));
                return passed_on
                    .filter(|_| at != *from)
                    .map_or(at.clone(), |own| resolve(modules, &at, own));
            }
        }
    }
    at
}

#[test]
fn imports_run_one_way() {
    let crates =
        std::fs::read_dir(repository().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    for root in crates.chain([repository().into(), repository().join("decoders")]) {
        let modules = imports_below(&root.join("src"));
        let mut edges = BTreeSet::new();
        for (from, paths) in &modules {
            for to in paths.iter().map(|path| resolve(&modules, from, path)) {
                if let Some(at) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    edges.insert((from[..=at].join("/"), to[..=at].join("/")));
                }
            }
        }
        // Whatever leads to a module that imports nothing is in no circle.
        for _ in 0..modules.len() {
            let importers: BTreeSet<String> = edges.iter().map(|(from, _)| from.clone()).collect();
            edges.retain(|(_, to)| importers.contains(to));
        }
        assert!(edges.is_empty(), "{}: {edges:?}", root.display());
    }
}

#[test]
fn each_crate_knows_only_the_ones_below_it() {
    let allowed = [
        ("core", "decoders"),
        ("tables", "core decoders"),
        ("sources", "core decoders"),
        ("estimate", "core decoders sources"),
        ("servers", "core decoders sources"),
        ("fetch", "core decoders sources"),
        ("duel", "core sources tables"),
    ];
    for (name, allowed) in allowed {
        let manifest = repository().join("crates").join(name).join("Cargo.toml");
        let manifest: toml::Table = std::fs::read_to_string(manifest).unwrap().parse().unwrap();
        let ours = manifest["dependencies"].as_table().unwrap().keys();
        let ours: Vec<&str> = ours.filter_map(|key| key.strip_prefix("npcstat-")).collect();
        assert_eq!(ours.join(" "), allowed, "{name}");
    }
}
