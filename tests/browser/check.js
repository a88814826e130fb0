import assert from "node:assert/strict";
import { WIDTHS, assertFits, isInView, withPage } from "./browser.js";

for (const width of Object.values(WIDTHS)) {
  await withPage("check.html", { width }, async (page) => {
    const names = () => page.locator("#values tbody td:first-child").evaluateAll((cells) => cells.map((cell) => cell.firstChild.textContent));
    const count = () => page.textContent(".count");
    assert.equal(await count(), "1-50 of 3002");
    assert.equal(await page.locator(".pager:visible").count(), 2);
    await assertFits(page);
    assert.ok(await isInView(page, "#search"));
    assert.deepEqual((await names()).slice(0, 2), ["Kree'arra", "Twin"]);
    assert.match(await page.textContent("#values tbody tr"), /ours.csv, line 4/);
    const twins = page.locator("#values tbody tr").nth(1);
    assert.ok((await twins.textContent()).includes("10 places") && (await twins.boundingBox()).height < 150);
    await page.click("th >> text=Theirs");
    await page.locator("text=Next").first().click();
    const second = await names();
    await page.reload();
    assert.deepEqual([await count(), await names()], ["51-100 of 3002", second]);
    await page.click("th >> text=Monster");
    await page.fill("#search", "dwarf");
    assert.match(await page.textContent("#remarks"), /versions disagree on defence/);

    await page.fill("#search", "kree\u2019arra");
    await page.reload();
    assert.deepEqual(await names(), ["Kree'arra"]);
    await page.fill("#search", "</SCRIPT");
    assert.deepEqual([(await names())[0], await page.locator("b").count()], ["</script><b>", 0]);
    await page.fill("#search", "1");
    assert.match(await page.textContent("#remarks"), /1 is their id for Kolodion, and our id for Kurask/);

    await page.fill("#search", "kolodion");
    await page.selectOption("#rows", "monsters");
    assert.match(await page.textContent("#values tbody"), /^Kolodion.* and 4 more[^K]*$/);
    assert.ok(await page.isVisible("th >> text=Difference"));
    await page.selectOption("#rows", "");

    await page.click("#contradictions summary");
    await page.click("#contradictions button");
    assert.deepEqual(new Set(await names()), new Set(["Kolodion"]));

    if (width === WIDTHS.phone) await page.click("#folded summary");
    assert.match(await page.locator("figcaption").last().textContent(), /defence: 3002 of 6005 differ/);
    const plot = page.locator("svg").last();
    await plot.scrollIntoViewIfNeeded();
    const scale = (await plot.boundingBox()).width / 220;
    await plot.click({ position: { x: 200 * scale, y: 170 * scale } });
    assert.equal((await names())[0], "Kolodion", "empty space opens nothing");
    await plot.click({ position: { x: (34 + 176 * Math.SQRT1_2) * scale, y: 10 * scale } });
    assert.deepEqual(await names(), ["Kree'arra", "Twin"]);
    assert.ok(await isInView(page, "#values tbody tr"));

    await page.reload();
    assert.deepEqual(await names(), ["Kree'arra", "Twin"]);
    await page.goBack();
    assert.equal((await names())[0], "Kolodion");
    if (width === WIDTHS.phone) await page.click("#folded summary");
    await plot.focus();
    for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(await names(), ["</script><b>", "Kolodion", "Kurask"]);
    await page.fill("#search", "monster 10");
    await page.locator("text=Next").first().focus();
    for (let turn = 0; turn < 4; turn++) await page.keyboard.press("Enter");
    assert.deepEqual([await count(), await page.evaluate(() => document.activeElement.textContent)], ["101-110 of 110", "Next"]);
  });
}
