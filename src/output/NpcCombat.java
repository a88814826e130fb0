import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * RuneScape's combat rolls, with each monster's levels and bonuses from npc-stats.csv.
 *
 * <p>An attack hits if a random number up to the attack roll beats one up to the defence roll.
 * Health and hits are in life points, of which a hitpoint has ten.
 */
public final class NpcCombat {
    /** The ways to attack. */
    public enum Type {
        STAB(0), SLASH(1), CRUSH(2), RANGED(4), MAGIC(3);

        /** Its place in the five attack bonuses of most servers. Their five defences follow. */
        public final int slot;

        Type(int slot) {
            this.slot = slot;
        }
    }

    /** The levels that can be drained. */
    public enum Skill { ATTACK, STRENGTH, DEFENCE, RANGED, MAGIC }

    /** A player's stance adds 0, 1 or 3 to a level. An NPC's always adds 1. */
    private static final int NPC_STANCE = 1;

    private final Map<Integer, Npc> byId = new HashMap<>();

    private NpcCombat() {}

    /** Reads the table. A mistake in it gives an exception that names the line. */
    public static NpcCombat load(Path csv) {
        String text;
        try {
            text = new String(Files.readAllBytes(csv), StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new UncheckedIOException(csv + " cannot be read; write it with npcstat kit", error);
        }
        // A spreadsheet may add a byte order mark, and save with semicolons or tabs.
        String[] lines = text.replace("\uFEFF", "").split("\r\n|\r|\n");
        NpcCombat table = new NpcCombat();
        List<String> header = null;
        char separator = ',';
        for (int at = 0; at < lines.length; at++) {
            String line = lines[at];
            if (line.matches("[,;\\s]*")) {
                continue;
            }
            if (header == null) {
                separator = line.contains(";") ? ';' : line.contains("\t") ? '\t' : ',';
                header = split(line.toLowerCase(Locale.ROOT), separator);
                continue;
            }
            Row row = new Row(csv + ", line " + (at + 1), header, split(line, separator));
            if (table.byId.put(row.whole("id", 0), new Npc(row)) != null) {
                throw row.mistake("an earlier line has this id too");
            }
        }
        if (table.byId.isEmpty()) {
            throw new IllegalArgumentException(csv + ", line 1: it lists no monster; write it with npcstat kit");
        }
        return table;
    }

    /** The monster with this id, or null if there is none. */
    public Npc get(int id) {
        return byId.get(id);
    }

    /** The chance to hit, from 0 to 1. */
    public static double hitChance(long attackRoll, long defenceRoll) {
        if (attackRoll > defenceRoll) {
            return 1 - (defenceRoll + 2.0) / (2 * (attackRoll + 1.0));
        }
        return attackRoll / (2 * (defenceRoll + 1.0));
    }

    /** Rolls for one attack, and says whether it hits. */
    public static boolean hits(long attackRoll, long defenceRoll) {
        return ThreadLocalRandom.current().nextDouble() < hitChance(attackRoll, defenceRoll);
    }

    /** The damage of one attack: 0 for a miss, and else anything from 0 to the max hit. */
    public static int rollDamage(long attackRoll, long defenceRoll, int maxHit) {
        return hits(attackRoll, defenceRoll) ? ThreadLocalRandom.current().nextInt(Math.max(maxHit, 0) + 1) : 0;
    }

    /** A level after a prayer, such as 1.2 for Piety's 20%. */
    public static int prayed(int level, double prayer) {
        // Without the tiny addition, 1.15 times 100 would be rounded down to 114.
        return (int) (level * prayer + 1e-9);
    }

    /** A player's attack roll, or their defence roll against melee and ranged. A spell has a stance of 1. */
    public static long roll(int level, int stance, int bonus) {
        return Math.max(level + stance + 8L, 0) * Math.max(bonus + 64L, 0);
    }

    /** A player's defence roll against magic, to which both levels add. */
    public static long magicDefenceRoll(int magicLevel, int defenceLevel, int stance, int bonus) {
        return roll(7 * magicLevel / 10 + 3 * defenceLevel / 10, stance, bonus);
    }

    /** The max hit of a player's melee or ranged attack. A spell has a hit of its own. */
    public static int maxHit(int level, int stance, double strengthBonus) {
        long bonusInTenths = Math.round(strengthBonus * 10);
        return (int) Math.max(((level + stance + 8L) * (bonusInTenths + 640) + 3200) / 640, 0);
    }

    /** One monster. It never changes, so all NPCs of one id can share it. */
    public static final class Npc implements Cloneable {
        private final String name;
        private final int lifepoints;
        private final int attackSpeed;
        private final Type mainType;
        private final Type meleeType;
        private final int[] attackBonuses = new int[Type.values().length];
        private final int[] defenceBonuses = new int[Type.values().length];
        private final int[] maxHits = new int[Type.values().length];
        private final double meleeStrength;
        private final double rangedStrength;
        private final int[] fullLevels = new int[Skill.values().length];
        private int[] levels = fullLevels;

        private Npc(Row row) {
            if (row.whole("npcstat_kit", 0) != 1) {
                throw row.mistake("the table is of another version than this class");
            }
            name = row.text("name");
            lifepoints = row.whole("lifepoints", 0);
            attackSpeed = row.whole("attack_speed", 0);
            meleeType = row.type("melee_type");
            mainType = row.text("style").equalsIgnoreCase("melee") ? meleeType : row.type("style");
            meleeStrength = row.number("melee_strength");
            rangedStrength = row.number("ranged_strength");
            for (Skill skill : Skill.values()) {
                fullLevels[skill.ordinal()] = row.whole(skill.name().toLowerCase(Locale.ROOT), 0);
            }
            for (Type type : Type.values()) {
                String word = type.name().toLowerCase(Locale.ROOT);
                String style = type == Type.RANGED || type == Type.MAGIC ? word : "melee";
                attackBonuses[type.ordinal()] = row.whole(word + "_attack", Integer.MIN_VALUE);
                defenceBonuses[type.ordinal()] = row.whole(word + "_defence", Integer.MIN_VALUE);
                maxHits[type.ordinal()] = row.whole(style + "_max_hit", 0);
            }
        }

        public String name() {
            return name;
        }

        public int lifepoints() {
            return lifepoints;
        }

        /** The ticks from one attack to the next. */
        public int attackSpeed() {
            return attackSpeed;
        }

        /** How it mostly attacks. */
        public Type mainType() {
            return mainType;
        }

        /** Whether it stabs, slashes or crushes in melee. */
        public Type meleeType() {
            return meleeType;
        }

        public int level(Skill skill) {
            return levels[skill.ordinal()];
        }

        /** A copy with one level lowered. Keep it with the NPC that was drained, until that recovers. */
        public Npc drained(Skill skill, int amount) {
            try {
                Npc copy = (Npc) clone();
                copy.levels = levels.clone();
                copy.levels[skill.ordinal()] = Math.max(level(skill) - amount, 0);
                return copy;
            } catch (CloneNotSupportedException impossible) {
                throw new AssertionError(impossible);
            }
        }

        public long attackRoll(Type type) {
            Skill skill = type == Type.MAGIC ? Skill.MAGIC : type == Type.RANGED ? Skill.RANGED : Skill.ATTACK;
            return roll(level(skill), NPC_STANCE, attackBonuses[type.ordinal()]);
        }

        public long defenceRoll(Type type) {
            return defenceRoll(type, defenceBonuses[type.ordinal()]);
        }

        /** Against a familiar, three tenths of the bonus are the defender's summoning defence. */
        public long defenceRollAgainstFamiliar(Type type, int summoningDefence) {
            return defenceRoll(type, Math.floorDiv(7 * defenceBonuses[type.ordinal()] + 3 * summoningDefence, 10));
        }

        /** Unlike a player, an NPC defends against magic with its magic level alone. */
        private long defenceRoll(Type type, int bonus) {
            return roll(level(type == Type.MAGIC ? Skill.MAGIC : Skill.DEFENCE), NPC_STANCE, bonus);
        }

        /** A drained level lowers a melee or a ranged hit, and never a spell's. */
        public int maxHit(Type type) {
            int full = maxHits[type.ordinal()];
            int skill = (type == Type.RANGED ? Skill.RANGED : Skill.STRENGTH).ordinal();
            if (type == Type.MAGIC || levels[skill] == fullLevels[skill]) {
                return full;
            }
            double bonus = type == Type.RANGED ? rangedStrength : meleeStrength;
            long now = NpcCombat.maxHit(levels[skill], NPC_STANCE, bonus);
            return (int) (full * now / Math.max(NpcCombat.maxHit(fullLevels[skill], NPC_STANCE, bonus), 1));
        }
    }

    /** The cells of a line. A cell in quotes may hold the separator, and two quotes stand for one. */
    private static List<String> split(String line, char separator) {
        List<String> cells = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        boolean isQuoted = false;
        for (int at = 0; at < line.length(); at++) {
            char sign = line.charAt(at);
            if (isQuoted && line.startsWith("\"\"", at)) {
                cell.append('"');
                at++;
            } else if (sign == '"') {
                isQuoted = !isQuoted;
            } else if (sign == separator && !isQuoted) {
                cells.add(cell.toString().trim());
                cell.setLength(0);
            } else {
                cell.append(sign);
            }
        }
        cells.add(cell.toString().trim());
        return cells;
    }

    /** One line of the table, whose cells are found by the names of their columns. */
    private static final class Row {
        private final String place;
        private final List<String> header;
        private final List<String> cells;

        Row(String place, List<String> header, List<String> cells) {
            this.place = place;
            this.header = header;
            this.cells = cells;
            if (cells.size() != header.size()) {
                throw mistake("it has " + cells.size() + " cells, and the header has " + header.size());
            }
        }

        IllegalArgumentException mistake(String what) {
            return new IllegalArgumentException(place + ": " + what + "; mend it, or run npcstat kit again");
        }

        String text(String column) {
            if (!header.contains(column)) {
                throw mistake("the header has no column " + column);
            }
            return cells.get(header.indexOf(column));
        }

        double number(String column) {
            if (!text(column).matches("-?\\d{1,10}([.,]\\d)?")) {
                throw mistake(column + " is \"" + text(column) + "\", which is no number");
            }
            return Double.parseDouble(text(column).replace(',', '.'));
        }

        int whole(String column, int least) {
            double number = number(column);
            if (number != (int) number || number < least) {
                throw mistake(column + " cannot be " + text(column));
            }
            return (int) number;
        }

        Type type(String column) {
            for (Type type : Type.values()) {
                if (type.name().equalsIgnoreCase(text(column))) {
                    return type;
                }
            }
            throw mistake(column + " cannot be \"" + text(column) + "\"");
        }
    }
}
