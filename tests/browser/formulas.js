import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withPage } from "./browser.js";

const cases = JSON.parse(readFileSync("cases.json"));
await withPage("review.html", {}, async (page) => {
  const given = await page.evaluate((cases) => cases.map(([attack, strength, defence, ranged, magic, hitpoints, bonus]) =>
    [combatLevel({ attack, strength, defence, ranged, magic, hitpoints }), exactMaxHit(strength, bonus)]), cases);
  assert.deepEqual(given, cases.map((one) => one.slice(7)));
});
