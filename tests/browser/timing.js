// For the benchmark: the milliseconds that review.html takes to open, and to answer a keystroke.

import { withPage } from "./browser.js";

await withPage("review.html", {}, async (page) => {
  console.log(await page.evaluate(() => {
    const opened = performance.getEntriesByType("navigation")[0].domComplete;
    const type = (selector, text) => {
      const start = performance.now();
      Object.assign(document.querySelector(selector), { value: text }).dispatchEvent(new Event("input"));
      return document.body.offsetHeight && performance.now() - start;
    };
    type("#grade", "");
    return `${opened} ${Math.max(type("#search", "a"), type("#search", ""), type("#edit-attack", "9"))}`;
  }));
});
