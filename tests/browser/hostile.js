import assert from "node:assert/strict";
import { download, withPage } from "./browser.js";

const before = () => Object.defineProperty(window, "localStorage", { get() { throw new Error("denied"); } });
await withPage("review.html", { before }, async (page) => {
  const names = await page.locator("#monsters tbody button").allTextContents();
  assert.deepEqual(names.toSorted(), ["</script><b>", "=1+1", 'Imp, "big"']);
  for (const name of names) {
    await page.getByRole("button", { name }).click();
    await page.fill("#edit-defence", "17");
  }
  assert.equal(await page.locator("b").count(), 0);
  assert.ok(await page.isVisible("#unsaved"));
  const warns = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  assert.equal(await warns(), true);
  await download(page, "download.csv");
  assert.equal(await warns(), false);
});
