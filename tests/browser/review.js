import assert from "node:assert/strict";
import { WIDTHS, assertFits, download, isInView, withPage } from "./browser.js";

for (const [name, width] of Object.entries(WIDTHS)) {
  await withPage("review.html", { width }, async (page) => {
    const listed = () => page.locator("#monsters tbody button").allTextContents();
    assert.deepEqual(await listed(), ["Armoured zombie"]);
    assert.match(await page.textContent("#apply"), /npcstat sync --write --corrections corrections.csv/);

    await page.fill("#search", "PALADIN");
    await page.click("text=Show them");
    assert.deepEqual(await listed(), ["Paladin"]);
    await page.fill("#search", "");
    await page.selectOption("#style", "melee");
    await page.fill("#from", "80");
    await page.fill("#to", "85");
    await page.click("th >> text=Level");
    assert.deepEqual(await listed(), ["Armoured zombie", "Ice troll male"]);

    await page.click("#monsters >> text=Armoured zombie");
    assert.ok(await isInView(page, "#edit-attack"));
    await assertFits(page);
    assert.ok(await page.evaluate(() => find("#detail").scrollWidth <= find("#detail").clientWidth));
    assert.match(await page.textContent("#detail"), /Max hit 86 cannot be right.*fact: armoured_zombie.json/s);
    await page.fill("#edit-max_hit", "8,6");
    await page.fill("#edit-strength", "100");
    assert.equal(await page.textContent("#gives-hit"), "These levels give a hit of 11.4. It should be 8.6.");
    await page.fill("#edit-strength", "72");
    assert.equal(await page.textContent("#gives-hit"), "These levels give a hit of 8.6, as they should.");

    await page.fill("#edit-attack", "");
    await page.type("#edit-attack", "700000");
    assert.match(await page.textContent("#attack-fault"), /from 1 to 65535/);
    await page.fill("#edit-defence", "5");
    assert.match(await page.textContent("#gives-level"), /It should be 85/);
    await page.click("#undo");
    assert.notEqual(await page.inputValue("#edit-defence"), "5");

    await page.reload();
    assert.deepEqual([await page.inputValue("#edit-max_hit"), await page.inputValue("#from")], ["8.6", "80"]);
    await download(page, `${name}.csv`);
  });
}
