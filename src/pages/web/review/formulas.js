// The game's formulas, as in the Rust module `formulas`.

/** @param {{attack: number, strength: number, defence: number, ranged: number, magic: number, hitpoints: number}} line */
function combatLevel({ attack, strength, defence, ranged, magic, hitpoints }) {
  const offence = Math.max(attack + strength, Math.floor((3 * Math.max(ranged, magic)) / 2));
  return Math.floor((10 * (defence + hitpoints) + 13 * offence) / 40);
}

/** The hit and the bonus are both in tenths. @param {number} level @param {number} bonus */
function exactMaxHit(level, bonus) {
  return Math.floor(((level + 9) * (bonus + 640) + 3200) / 640);
}
