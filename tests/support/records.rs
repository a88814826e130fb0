//! NPC records, written by hand.

pub type Npcs = Vec<(u32, Vec<u8>)>;

pub fn text(text: &str) -> Vec<u8> {
    [&encoding_rs::WINDOWS_1252.encode(text).0[..], &[0]].concat()
}

pub fn params(params: &[(u32, i32)]) -> Vec<u8> {
    let entries = params.iter().flat_map(|(key, value)| [key.to_be_bytes(), value.to_be_bytes()]);
    [249, params.len() as u8].into_iter().chain(entries.flatten()).collect()
}

/// A name, a combat level, any further opcodes, and the closing 0.
pub fn record(name: &str, combat_level: u16, more: &[u8]) -> Vec<u8> {
    [&[2], &text(name)[..], &[95], &combat_level.to_be_bytes(), more, &[0]].concat()
}

pub fn monster(name: &str, combat_level: u16, values: &[(u32, i32)]) -> Vec<u8> {
    record(name, combat_level, &params(values))
}

/// A record of a build up to 377, whose text ends in a line feed.
pub fn legacy(name: &str, combat_level: u16) -> Vec<u8> {
    [&[2], name.as_bytes(), b"\n\x5f", &combat_level.to_be_bytes(), &[0]].concat()
}

/// The NPCs of `sample-input/cache`, with their values in build 727.
pub fn sample() -> Npcs {
    let defences = |values: [i32; 5]| (5..).zip(values).collect::<Vec<_>>();
    let with = |values, more: &[(u32, i32)]| [&defences(values), more].concat();
    let nex = [(641, 160), (643, 10), (965, 10), (3, 90), (4, 180), (14, 4)];
    let npcs = [
        (0, "Hans", 0, vec![]),
        (1, "Man", 2, defences([-21; 5])),
        (20, "Paladin", 62, with([87, 84, 76, -10, 79], &[(641, 220), (14, 5)])),
        (41, "Chicken", 1, with([-42; 5], &[(641, -420)])),
        (49, "Hellhound", 122, vec![]),
        (50, "King Black Dragon", 276, defences([70, 90, 90, 80, 70])),
        (172, "Dark wizard", 20, defences([0, 0, 0, 3, 0])),
        (1615, "Abyssal demon", 124, vec![(5, 20), (6, 20), (7, 20), (9, 20)]),
        (5474, "Ice troll male", 82, vec![(641, 600), (5, 30), (6, 60), (7, 30)]),
        (
            6260,
            "General Graardor",
            624,
            with([90, 90, 90, 65, 90], &[(641, 430), (643, 400), (4, 100), (14, 6)]),
        ),
        (8133, "Corporeal Beast", 785, with([25, 200, 100, 150, 230], &[(641, 350)])),
        (8149, "Armoured zombie", 85, vec![(5, 20), (6, 20), (9, 10)]),
        (8349, "Tormented demon", 450, defences([0; 5])),
        (13447, "Nex", 1001, with([140, 140, 140, 600, 160], &nex)),
    ];
    // A model id of four bytes marks the records as from build 670 or later.
    let model = [1, 1, 0x80, 0, 0x9c, 0x40];
    let write = |(id, name, level, values): (u32, &str, u16, Vec<_>)| {
        (id, record(name, level, &[&model[..], &params(&values)].concat()))
    };
    npcs.map(write).to_vec()
}

/// So many monsters, with ids from 0.
pub fn many(count: u32) -> Npcs {
    let values = |id: u32| [(5, id as i32 % 90), (641, id as i32 % 7 * 10)];
    (0..count)
        .map(|id| (id, monster(&format!("Monster {id}"), 1 + (id % 300) as u16, &values(id))))
        .collect()
}
