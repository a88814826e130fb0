// Opens a page from a file or from `npcstat review`, and fails on any error in it.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

export const WIDTHS = { desktop: 1280, phone: 390 };

const installed = (name) => execSync(`command -v ${name}`).toString().trim();

/** Chromium, unless BROWSER is firefox. */
const launch = () => process.env.BROWSER === "firefox"
  ? firefox.launch({ channel: "moz-firefox", executablePath: installed("firefox-esr") })
  : chromium.launch({ executablePath: installed("chromium"), args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });

export async function withPage(address, options, steps) {
  const browser = await launch();
  try {
    const context = await browser.newContext({ viewport: { width: options.width ?? 1280, height: 800 } });
    context.setDefaultTimeout(60000);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(/^http:\/\/(127\.0\.0\.1|localhost):/.test(address) ? address : pathToFileURL(address).href);
    await steps(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

export const loaded = (page) => page.waitForSelector("body[data-version]", { state: "attached" });

/** Does something that makes a new plan, and waits until the page shows that. */
export async function replanned(page, action) {
  const version = await page.getAttribute("body", "data-version");
  await action();
  await page.waitForFunction((version) => document.body.dataset.version !== version, version);
}

/** With real keys, as Firefox reports no change for a value that was only filled in. */
export async function typeInto(page, field, text) {
  await page.locator(`#edit-${field}`).selectText();
  await page.focus(`#edit-${field}`);
  await page.keyboard.press("Backspace");
  await page.keyboard.type(text);
}

export const edit = (page, field, text) => replanned(page, async () => {
  await typeInto(page, field, text);
  await page.keyboard.press("Enter");
});

export async function openMonster(page, id) {
  await page.selectOption("#show", "");
  if (await page.isVisible("#play")) await page.selectOption("#play", "");
  await page.fill("#search", String(id));
  await page.click("#monsters tbody button");
  await page.waitForFunction((id) => detail?.keys.includes(id), String(id));
}

export const shown = (page, field) => page.textContent(`[data-field=${field}] .after`);

export async function assertFits(page) {
  const fits = () => [document.documentElement, ...document.querySelectorAll("#detail")].every((box) => box.scrollWidth <= innerWidth);
  assert.ok(await page.evaluate(fits), "the page scrolls sideways");
}

export const isInView = (page, selector) =>
  page.locator(selector).first().evaluate((element) => element.getBoundingClientRect().top > -1 && element.getBoundingClientRect().bottom <= innerHeight);
