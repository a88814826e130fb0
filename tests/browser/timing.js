// For the benchmark: the milliseconds until the review page is drawn, and until an edit is shown.
import { loaded, openMonster, withPage } from "./browser.js";

await withPage(process.argv[2], {}, async (page) => {
  await loaded(page);
  const opened = await page.evaluate(() => performance.now());
  await openMonster(page, 9437);
  const edits = await page.evaluate(async () => {
    const times = [];
    for (let turn = 0; turn < 9; turn++) {
      const start = performance.now();
      await decide({ verb: "edit", keys: detail.keys, field: "hitpoints", text: String(1000 + turn) });
      times.push(performance.now() - start);
      await new Promise((resume) => setTimeout(resume, 600));
    }
    return times.sort((a, b) => a - b);
  });
  console.log(opened, edits[4]);
});
