//! Source files that are written as the real servers' are, each with its path below `src`.

pub const MATRIX: [(&str, &str); 8] = [
    (
        "npc/combat/impl/ByIdCombat.java",
        "class ByIdCombat extends CombatScript {
            public Object[] getKeys() { return new Object[] { 2745, 15208 }; }
            public int attack(NPC npc, Entity target) {
                return strike(getRandomMaxHit(npc, 970, NPCCombatDefinitions.MAGE, target));
            }
        }",
    ),
    (
        "npc/combat/impl/ByNameCombat.java",
        "class ByNameCombat extends CombatScript {
            public Object[] getKeys() { return new Object[] { \"General Graardor\" }; }
            public int attack(NPC npc, Entity target) {
                // strike(npc.getCombatDefinitions().getMaxHit());
                return strike(getRandomMaxHit(npc, 600, NPCCombatDefinitions.MELEE, target));
            }
        }",
    ),
    (
        "npc/combat/impl/ByConstantCombat.java",
        "class ByConstantCombat extends CombatScript {
            public Object[] getKeys() { return new Object[] { Ids.BEAST }; }
            public int attack(NPC npc, Entity target) {
                return strike(getRandomMaxHit(npc, 513, NPCCombatDefinitions.MELEE, target));
            }
        }",
    ),
    ("Ids.java", "class Ids { static final int BEAST = 8133; }"),
    (
        "npc/combat/impl/MixedCombat.java",
        "class MixedCombat extends CombatScript {
            public Object[] getKeys() { return new Object[] { 50, 1158 }; }
            public int attack(NPC npc, Entity target) {
                if (isNear(target)) return strike(npc.getCombatDefinitions().getMaxHit());
                return strike(getRandomMaxHit(npc, 310, NPCCombatDefinitions.RANGE, target));
            }
        }",
    ),
    (
        "npc/zaros/Angel.java",
        "class Angel extends NPC { Angel(int id) { super(id); setHitpoints(30000); } }",
    ),
    ("World.java", "class World { NPC make(int id) { if (id == 13447) return new Angel(id); } }"),
    (
        "player/PlayerCombat.java",
        "class PlayerCombat { void roll() { double def = isNpc ? slot : 0; def *= 2; } }",
    ),
];

pub const DARKAN: [(&str, &str); 3] = [
    (
        "dungeoneering/DungeonConstants.java",
        "class DungeonConstants { int[] warriors = Utils.range(10246, 10363); }",
    ),
    (
        "npc/Volcano.kt",
        "fun volcano() = npcCombat(2745) { npc, target -> strike(getMaxHit(npc, 970, target)) }",
    ),
    ("npc/Ambush.java", "class Ambush { void start() { World.spawnNPC(1615, tile); } }"),
];

pub const RUSE: [(&str, &str); 1] =
    [("Strike.java", "class Strike { boolean lands = CombatFactory.rollAccuracy(a, b, type); }")];

pub const ZARADOR: [(&str, &str); 1] =
    [("Strike.java", "class Strike { Object odds = new MeleeAccuracyCalculator(a, b); }")];

/// It loads another file than its base does, and rolls in a way of its own.
pub const TARN: &str = "class NpcLoader {
    String path = \"./.core/server/defs/npc/npc_data.json\";
    int guard(NPC npc) { return 3 * npc.getDefinition().getDefenceMelee(); }
}";
