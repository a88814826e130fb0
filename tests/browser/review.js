// The sample server, with the keyboard on a wide screen, in two tabs, and on a phone.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { WIDTHS, assertFits, edit, isInView, loaded, openMonster, replanned, shown, withPage } from "./browser.js";

const [address, pid] = process.argv.slice(2);
const FILE = "sample-server/npcstat-corrections.csv";
const listed = (page) => page.locator("#monsters tbody button").allTextContents();
const opened = (page, name) => page.waitForSelector(`#detail h2 >> text=${name}`);
const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

await withPage(address, { width: WIDTHS.phone }, async (page) => {
  await loaded(page);
  await page.selectOption("#show", "");
  const row = page.locator("#monsters >> text=Paladin");
  await row.scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => scrollY);
  await row.click();
  await opened(page, "Paladin");
  await page.focus("#edit-magic");
  assert.ok(place > 0 && (await isInView(page, ".fights")) && (await isInView(page, "#edit-magic")));
  await assertFits(page);
  const heights = await page.locator("#detail :is(input, select, button):visible").evaluateAll((all) => all.map((one) => one.offsetHeight));
  assert.ok(Math.min(...heights) >= 44);
  await page.goBack();
  await page.waitForSelector("#detail", { state: "hidden" });
  assert.equal(await page.evaluate(() => scrollY), place);
});

await withPage(address, {}, async (page) => {
  await loaded(page);
  assert.match(await page.textContent("#verdict"), /^1 of 13 monsters are right now/);
  assert.deepEqual((await listed(page)).slice(0, 3), ["Nex", "Tormented demon", "Armoured zombie"]);
  await page.focus("#edit-defence");
  await page.keyboard.press("PageDown");
  await opened(page, "Tormented demon");
  assert.equal(await focused(page), "edit-defence");
  await page.keyboard.press("PageDown");
  await opened(page, "Armoured zombie");
  assert.match(await page.textContent("[data-field=max_hit]"), /armoured_zombie.json, line 4, maxHit \(x10 there\)/);

  await page.fill("#edit-attack", "700000");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#attack-fault:not(:empty)");
  await page.keyboard.press("Escape");
  assert.deepEqual([await focused(page), await page.inputValue("#edit-attack")], ["Armoured zombie", ""]);
  await edit(page, "max_hit", "8,6");
  assert.deepEqual([await shown(page, "max_hit"), await shown(page, "strength")], ["8.6", "72"]);
  await edit(page, "defence", "5");
  await replanned(page, () => page.click("#undo"));
  assert.notEqual(await shown(page, "defence"), "5");

  const other = await page.context().newPage();
  await other.goto(address);
  await loaded(other);
  await openMonster(other, 49);
  await replanned(page, () => edit(other, "defence", "99"));
  await page.bringToFront();
  await replanned(page, () => appendFileSync(FILE, "20,Paladin,60\n"));
  await openMonster(page, 20);
  assert.equal(await shown(page, "hitpoints"), "60");
  await edit(page, "hitpoints", "");
  assert.equal(await shown(page, "hitpoints"), "57");

  await page.click("#write");
  await page.click("#lines summary");
  await page.waitForSelector('#diff >> text="maxHit": 86,');
  await replanned(page, () => page.click("#apply"));
  await page.reload();
  await opened(page, "Paladin");
  process.kill(Number(pid));
  await page.waitForSelector("#ended >> text=has ended");
  assert.match(readFileSync(FILE, "utf8"), /8149,Armoured zombie,,8.6/);
});
