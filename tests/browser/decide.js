// Filters, shares, kill times and the faults that must stay on the page, on the sample server with the almanac.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { edit, loaded, openMonster, replanned, shown, typeInto, withPage } from "./browser.js";

const FILE = "sample-server/npcstat-corrections.csv";
const PALADIN = "sample-server/data/npcs/combatdefs/paladin.json";
const listed = (page) => page.locator("#monsters tbody button").allTextContents();

await withPage(process.argv[2], {}, async (page) => {
  await loaded(page);
  assert.deepEqual((await listed(page)).toSorted(), ["Armoured zombie", "Hellhound"], "it opens on what is in play");
  await replanned(page, () => page.click("#all >> text=Accept all but guesses"));
  assert.doesNotMatch(readFileSync(FILE, "utf8"), /zombie/);
  await replanned(page, () => page.click("#undo"));
  assert.match(await page.textContent("#status"), /^Undone: accepting the findings of Hellhound/);
  await page.selectOption("#show", "custom");
  assert.deepEqual(await listed(page), ["Abyssal demon"]);

  await openMonster(page, 49);
  assert.match(await page.textContent(".finding"), /It dies in \d+ s, and should last \d+ s/);
  await replanned(page, () => page.locator(".finding >> text=Accept").first().dblclick({ delay: 150 }));
  assert.equal(readFileSync(FILE, "utf8").match(/replace/g).length, 1);

  await openMonster(page, 20);
  assert.match(await page.textContent("[data-field=attack]"), /The real figure: Old School since/);
  await edit(page, "strength", "x3");
  assert.match(await page.textContent(".fights"), /combat level 97/);
  await replanned(page, () => page.click("[data-field=max_hit] button"));
  assert.ok(Number(await shown(page, "max_hit")) > 20);
  await edit(page, "kill_time", "100");
  assert.ok(Math.abs(Number(await shown(page, "kill_time")) - 100) <= 5);
  await page.keyboard.press("Escape");
  await replanned(page, () => writeFileSync(PALADIN, `${readFileSync(PALADIN)} `));
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Paladin");

  await typeInto(page, "defence", "7o");
  await page.click("#search");
  await page.fill("#search", "no such monster");
  await page.waitForSelector("#unsaved >> text=Not saved");
  assert.equal(await page.textContent("#detail"), "");

  const whole = readFileSync(PALADIN);
  await replanned(page, () => writeFileSync(PALADIN, whole.subarray(0, 30)));
  assert.match(await page.textContent("#faults"), /^sample-server.*paladin.json/);
  await replanned(page, () => writeFileSync(PALADIN, whole));
  assert.equal(await page.textContent("#faults"), "");

  await page.click("#write");
  await page.waitForSelector("#changes p");
  assert.match(await page.locator("#changes p").first().textContent(), /^Paladin \(yours/);
});

await withPage("balance.html", {}, async (page) => {
  await loaded(page);
  assert.ok((await page.locator("#plot .name").allTextContents()).includes("Abyssal demon"));
});

await withPage("report.html", {}, async (page) => {
  await loaded(page);
  assert.equal(await page.inputValue("#show"), "changed");
});
