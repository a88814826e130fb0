// Decides on a real server if asked to, saves all that the page then shows as shown.csv, and writes.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { edit, loaded, openMonster, replanned, shown, withPage } from "./browser.js";

const [address, , decides] = process.argv.slice(2);

await withPage(address, {}, async (page) => {
  await loaded(page);
  await openMonster(page, 8528);
  for (const row of await page.locator(".fields tbody tr").allTextContents()) assert.doesNotMatch(row, /undefined|null/);
  if (decides) {
    await openMonster(page, 9437);
    await edit(page, "hitpoints", "1000");
    await openMonster(page, 15400);
    await replanned(page, () => page.click("#detail >> text=Accept all"));
    assert.ok(Number(await shown(page, "hitpoints")) < 200);
    for (const id of [1859, 9725, 6358]) {
      await openMonster(page, id);
      const [isAnnounced, keys] = [await page.isVisible(".sharers"), await page.evaluate(() => detail.keys)];
      if (id === 6358) assert.ok(isAnnounced || keys.includes("6359") || (await page.isVisible("#detail >> text=shares the record")));
      await edit(page, "hitpoints", "173");
      assert.equal(await shown(page, "hitpoints"), "173");
    }
    await page.fill("#search", "skeleton");
    await page.selectOption("#show", "findings");
    await replanned(page, () => page.click("#all >> text=Accept all but guesses"));
    await page.fill("#search", "zombie");
    page.once("dialog", (dialog) => dialog.accept());
    await replanned(page, () => page.click("#all >> text=Keep all"));
  }
  const lines = await page.evaluate(() => [
    ["id", ...data.fields],
    ...list.monsters.flatMap((monster) => monster.keys.map((key) => [key, ...monster.after])),
  ]);
  writeFileSync("shown.csv", lines.map((line) => line.join(",")).join("\n"));
  await page.click("#write");
  await replanned(page, () => page.click("#apply"));
});
