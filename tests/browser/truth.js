// That each decision does what it says, on a wide screen and on a phone.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { WIDTHS, assertFits, edit, isInView, loaded, openMonster, replanned, shown, typeInto, withPage } from "./browser.js";

const address = process.argv[2];
const FILE = "sample-server/npcstat-corrections.csv";
const PALADIN = "sample-server/data/npcs/combatdefs/paladin.json";
const listed = (page) => page.locator("#monsters tbody button").allTextContents();
const write = async (page) => {
  await page.click("#write");
  await replanned(page, () => page.click("#apply"));
};

await withPage(address.replace("127.0.0.1", "localhost"), {}, async (page) => {
  await loaded(page);
  assert.match(await page.textContent("#verdict"), new RegExp(`That leaves ${(await listed(page)).length} in play`));

  // Nobody chose the open monster, and a sort does not change it.
  await page.selectOption("#play", "");
  await page.selectOption("#show", "");
  await page.waitForFunction(() => isOpen(table.items[0]));
  const first = await page.textContent("#detail h2");
  await page.click("th >> text=Monster");
  await edit(page, "defence", "77");
  assert.deepEqual([(await page.textContent("#detail h2")).slice(0, 3), await shown(page, "defence")], [first.slice(0, 3), "77"]);

  await openMonster(page, 20);
  await edit(page, "hitpoints", "70");
  await replanned(page, () => page.dblclick("#undo"));
  assert.match(readFileSync(FILE, "utf8"), /77/, "a double click undoes once");
  await replanned(page, () => page.click("#undo"));

  await edit(page, "hitpoints", "70");
  await replanned(page, () => writeFileSync(PALADIN, readFileSync(PALADIN, "utf8").replace("570", "610")));
  await page.click("#write");
  await page.waitForSelector("#conflicts >> text=changed to 61 by hand");
  await page.click("#cancel");
  await write(page);
  await replanned(page, () => page.click("#undo"));
  assert.equal(await shown(page, "hitpoints"), "61", "an undo after a write plans the old value");

  // Keeping a monster asks first, and leaves its gaps too.
  await openMonster(page, 13447);
  const before = await page.textContent("#verdict");
  page.once("dialog", (dialog) => dialog.accept());
  await replanned(page, () => page.click("#detail >> text=Keep all"));
  assert.equal(await page.textContent("#verdict"), before, "a kept monster with no record is not right");

  await openMonster(page, 20);
  await edit(page, "kill_time", "x9");
  await page.fill("#search", "");
  await page.selectOption("#show", "hard");
  assert.ok((await listed(page)).includes("Paladin"));
  await page.selectOption("#show", "easy");
  assert.ok((await listed(page)).includes("Nex") && !(await listed(page)).includes("Paladin"));
  await page.fill("#search", "paladin");
  assert.deepEqual(await listed(page), ["Paladin"], "a search finds its monster whatever the filter");
});

const corrections = readFileSync(FILE);
writeFileSync(FILE, "id,hitpoints\n20,many\n");
await withPage(address, { width: WIDTHS.phone }, async (page) => {
  await page.waitForSelector("#faults >> text=many");
  writeFileSync(FILE, corrections);
  await loaded(page);
  assert.ok((await isInView(page, "#monsters tbody button")) && (await page.textContent("#faults")) === "");
  await assertFits(page);
  await page.click("#monsters tbody button");
  await typeInto(page, "defence", "7o");
  await page.keyboard.press("Enter");
  await page.click("#unsaved >> text=Dismiss");
});

for (const width of Object.values(WIDTHS)) {
  await withPage("balance.html", { width }, async (page) => {
    await loaded(page);
    await assertFits(page);
    for (const [title, place] of [["Kill time", 3], ["Difficulty", 4]]) {
      await page.click(`th >> text=${title}`);
      const figures = (await page.locator(`#monsters tbody td:nth-child(${place})`).allTextContents()).map(parseFloat);
      assert.deepEqual(figures, figures.toSorted((a, b) => b - a));
    }
    const name = await page.locator("#plot .name").first().textContent();
    await page.locator("#plot .named").first().click({ force: true });
    await page.waitForSelector(`#detail h2 >> text=${name}`);
  });

  await withPage("report.html", { width }, async (page) => {
    await loaded(page);
    assert.ok((await listed(page)).length === 9 && (await page.locator("#monsters .edited").count()) > 20);
    await page.click("#monsters >> text=Paladin");
    await page.waitForSelector("[data-field=attack] >> text=paladin.json");
  });
}
