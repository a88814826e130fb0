// Opens a page from file://, and fails on any error in it.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const WIDTHS = { desktop: 1280, phone: 390 };

export async function withPage(file, options, steps) {
  const executablePath = execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: options.width ?? 1280, height: 800 }, colorScheme: options.colorScheme });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(15000);
    if (options.before) await page.addInitScript(options.before);
    await page.goto(pathToFileURL(file).href);
    await steps(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

export async function download(page, file) {
  const [started] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  await started.saveAs(file);
}

export async function assertFits(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
}

export const isInView = (page, selector) =>
  page.locator(selector).first().evaluate((element) => element.getBoundingClientRect().top > -1 && element.getBoundingClientRect().bottom <= innerHeight);
