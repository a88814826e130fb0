import java.nio.file.Paths;

/** Prints what the kit gives for each monster of a table, as CSV. */
public final class Rolls {
    private Rolls() {}

    public static void main(String[] args) {
        NpcCombat table = NpcCombat.load(Paths.get(args[0]));
        System.out.println("id,type,lifepoints,attack,defence,hit,chance,drained_hit,drained_defence,familiar");
        for (int id = 0; id < 20000; id++) {
            NpcCombat.Npc npc = table.get(id);
            for (NpcCombat.Type type : NpcCombat.Type.values()) {
                if (npc != null) {
                    NpcCombat.Npc drained = npc.drained(NpcCombat.Skill.STRENGTH, 10).drained(NpcCombat.Skill.DEFENCE, 10);
                    System.out.println(id + "," + type + "," + npc.lifepoints() + "," + npc.attackRoll(type) + ","
                        + npc.defenceRoll(type) + "," + npc.maxHit(type) + ","
                        + NpcCombat.hitChance(NpcCombat.roll(70, 3, 82), npc.defenceRoll(type)) + "," + drained.maxHit(type)
                        + "," + drained.defenceRoll(type) + "," + npc.defenceRollAgainstFamiliar(type, 0));
                }
            }
        }
    }
}
