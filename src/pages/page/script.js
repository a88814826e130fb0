// @ts-check
"use strict";

/**
 * @typedef {string | number | null} Value
 * @typedef {{id: ?number, name: ?string, level: ?number, field: string, ours: Value, theirs: Value,
 *   difference: ?number, low: ?number, high: ?number, ok: number}} Comparison
 * @typedef {{field: string, compared: number, exact: number, within_tolerance: number,
 *   in_interval: ?number, median_error: ?number}} FieldSummary
 * @typedef {{title: string, tolerance: number, matched: number, levels: string[],
 *   summary: FieldSummary[], comparisons: Comparison[], contradictions: string[]}} Data
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** @type {Data} */
const data = JSON.parse(find("#data").textContent ?? "");

/**
 * Names only ever reach the page through this, as text.
 * @param {Element} parent @param {string} tag @param {Value} [text]
 */
function add(parent, tag, text) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = String(text ?? "");
  return child;
}

/** @param {Element} parent @param {string} tag @param {Record<string, Value>} attributes */
function draw(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return shape;
}

function showSummary() {
  const differing = data.comparisons.filter((one) => !one.ok).length;
  document.title = find("#title").textContent = data.title;
  find("#verdict").textContent =
    `Monsters matched: ${data.matched}. Values compared: ${data.comparisons.length}. ` +
    `Outside the tolerance of ${data.tolerance}: ${differing}.`;
  for (const field of data.summary) {
    const row = add(find("#summary tbody"), "tr");
    const shares = [field.exact, field.within_tolerance, field.in_interval].map((count) =>
      count === null ? "" : `${count} (${Math.floor((100 * count) / field.compared)}%)`);
    for (const text of [field.field, field.compared, ...shares, field.median_error]) add(row, "td", text);
    add(find("#field"), "option", field.field);
  }
  find("#contradictions").hidden = data.contradictions.length === 0;
  find("#contradictions summary").textContent = `Where they contradict themselves (${data.contradictions.length})`;
  for (const text of data.contradictions) add(find("#contradictions ul"), "li", text);
}

/** @param {string} level */
function showPlot(level) {
  const points = data.comparisons.filter((one) => one.field === level);
  if (points.length === 0) return;
  const top = points.reduce((most, one) => Math.max(most, Number(one.ours), Number(one.theirs)), 10);
  /** @param {Value} value */
  const x = (value) => 34 + 178 * Math.sqrt(Number(value) / top);
  /** @param {Value} value */
  const y = (value) => 220 - x(value);

  const figure = add(find("#plots"), "figure");
  const pointed = add(add(figure, "figcaption", `${level} `), "span");
  const plot = draw(figure, "svg", { viewBox: "0 0 220 212", role: "img", "aria-label": `${level}: ours against theirs` });
  let grid = `M34 8V186H212M34 186L212 8`;
  let lastTick = 0;
  for (const tick of [1, 10, 50, 100, 200, 400, 700, 1000, 2000, 4000]) {
    if (tick > top || x(tick) - x(lastTick) < 20) continue;
    lastTick = tick;
    grid += `M${x(tick)} 8V186M34 ${y(tick)}H212`;
    draw(plot, "text", { x: x(tick), y: 197 }).textContent = String(tick);
    draw(plot, "text", { x: 22, y: y(tick) + 3 }).textContent = String(tick);
  }
  draw(plot, "path", { d: grid, class: "grid" });
  draw(plot, "text", { x: 123, y: 209 }).textContent = "theirs";
  draw(plot, "text", { transform: "translate(8 97) rotate(-90)" }).textContent = "ours";
  // One path for all the dots of a colour stays quick with any number of them.
  for (const [ok, colour] of ["far", "near"].entries()) {
    const dots = points.filter((one) => one.ok === ok).map((one) => `M${x(one.theirs).toFixed(1)} ${y(one.ours).toFixed(1)}h0`);
    draw(plot, "path", { d: [...new Set(dots)].join(""), class: colour });
  }

  /** @param {MouseEvent} event */
  const nearest = (event) => {
    const box = plot.getBoundingClientRect();
    const [atX, atY] = [event.clientX - box.left, event.clientY - box.top].map((at) => (at * 220) / box.width);
    /** @param {Comparison} one */
    const distance = (one) => Math.hypot(x(one.theirs) - atX, y(one.ours) - atY);
    return points.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  };
  plot.onmousemove = (event) => {
    const one = nearest(event);
    pointed.textContent = `${one.name ?? one.id}: ${one.ours} / ${one.theirs}`;
  };
  plot.onclick = (event) => {
    const one = nearest(event);
    find("#search").value = String(one.id ?? one.name);
    find("#field").value = "";
    find("#show").value = "all";
    select();
  };
}

const PAGE = 100;
/** @type {[string, (one: Comparison) => Value, ((one: Comparison) => Value)?][]} A heading, what it shows, and what it sorts by. */
const COLUMNS = [
  ["Id", (one) => one.id],
  ["Name", (one) => one.name, (one) => (one.name ?? "").toLowerCase()],
  ["Combat", (one) => one.level],
  ["Field", (one) => one.field],
  ["Ours", (one) => one.ours],
  ["Interval", (one) => (one.low === null ? null : `${one.low}-${one.high}`), (one) => Number(one.high) - Number(one.low)],
  ["Theirs", (one) => one.theirs],
  ["Difference", (one) => one.difference, (one) => Math.abs(one.difference ?? 0)],
];
/** @type {Record<string, (one: Comparison) => boolean>} */
const SHOWS = {
  differing: (one) => !one.ok,
  surprising: (one) => one.low !== null && (Number(one.theirs) < one.low || Number(one.theirs) > Number(one.high)),
  all: () => true,
};
let selected = data.comparisons;
let first = 0;

function showPage() {
  const body = find("#values tbody");
  body.replaceChildren();
  for (const one of selected.slice(first, first + PAGE)) {
    const row = add(body, "tr");
    for (const [, shown] of COLUMNS) add(row, "td", shown(one));
    row.lastElementChild?.classList.toggle("far", !one.ok);
  }
  const last = Math.min(first + PAGE, selected.length);
  find("#count").textContent = last === 0 ? "None" : `${first + 1}-${last} of ${selected.length}`;
  find("#previous").disabled = first === 0;
  find("#next").disabled = last === selected.length;
}

function select() {
  const [text, field] = [find("#search").value.trim().toLowerCase(), find("#field").value];
  const shows = SHOWS[find("#show").value];
  selected = data.comparisons.filter((one) =>
    shows(one) && (!field || one.field === field) &&
    (String(one.id) === text || (one.name ?? "").toLowerCase().includes(text)));
  first = 0;
  showPage();
}

/** @param {HTMLElement} heading @param {(one: Comparison) => Value} key */
function sortBy(heading, key) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of document.querySelectorAll("#values th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const keyed = data.comparisons.map((one) => ({ one, value: key(one) ?? -Infinity }));
  // Numbers come before words.
  keyed.sort(({ value: a }, { value: b }) =>
    sign * (typeof a === typeof b ? Number(a > b) - Number(a < b) : typeof a === "number" ? -1 : 1));
  data.comparisons = keyed.map(({ one }) => one);
  select();
}

showSummary();
data.levels.forEach(showPlot);
find("#levels").hidden = find("#plots").childElementCount === 0;
for (const [name, shown, key] of COLUMNS) {
  const heading = add(find("#values thead tr"), "th");
  add(heading, "button", name);
  heading.onclick = () => sortBy(heading, key ?? shown);
}
for (const control of ["#search", "#field", "#show"]) find(control).oninput = select;
for (const [button, step] of Object.entries({ "#previous": -PAGE, "#next": PAGE })) {
  find(button).onclick = () => {
    first += step;
    showPage();
  };
}
if (data.comparisons.every((one) => one.ok)) find("#show").value = "all";
select();
