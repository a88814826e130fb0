// Names stay text, on the live page and in a report, which cannot be edited.
import assert from "node:assert/strict";
import { edit, loaded, withPage } from "./browser.js";

for (const address of ["review.html", process.argv[2]]) {
  await withPage(address, {}, async (page) => {
    await loaded(page);
    const names = await page.locator("#monsters tbody button").allTextContents();
    assert.deepEqual(names.toSorted(), ["</script><b>", "=1+1", 'Imp, "big"']);
    for (const name of names) {
      await page.getByRole("button", { name }).click();
      await page.waitForFunction((name) => find("#detail h2").textContent.startsWith(name), name);
      if (address === "review.html") assert.equal(await page.locator("#detail input:visible").count(), 0);
      else await edit(page, "defence", "17");
    }
    assert.equal(await page.locator("b").count(), 0);
  });
}
