// The page on which monsters are reviewed: the list, its filters, and the way to each monster.

const GRADES = ["exact", "good", "rough", "doubtful"];
/** How often the page asks whether a file has changed, in milliseconds. */
const WATCH_EVERY = 1500;

/** @type {List} */
let list = { heading: null, monsters: [] };
/** @type {Detail | undefined} */
let detail;
/** Monsters that were listed stay so until the filters change, so that a decision moves nothing. @type {Map<string, number>} */
let listed = new Map();
let filters = "";

const isNarrow = () => matchMedia("(max-width: 1000px)").matches;
/** @param {Monster} monster */
const isOpen = (monster) => monster.keys.includes(detail?.keys[0] ?? "");

/** By the effect of its findings, and without any by its grade and its doubt. @param {Monster} monster */
const need = ({ effect, grade, doubt }) => (effect === null ? GRADES.indexOf(grade) + 1 - 1 / (2 + doubt) : GRADES.length + effect);

/** @param {HTMLElement} cell @param {Monster} monster */
function showName(cell, monster) {
  addButton(cell, monster.name ?? "(no name)", () => choose(monster, true), "link");
  add(cell, "small", idList(idsOf(monster.keys), 3));
  cell.parentElement?.classList.toggle("current", isOpen(monster));
}

/** @param {HTMLElement} cell @param {Monster} monster */
function showNeed(cell, { rules, effect, grade, isDecided }) {
  if (effect === null) return void add(cell, "span", isDecided ? "decided" : grade, `grade ${isDecided ? "" : grade}`);
  add(cell, "span", effect > 100 ? "over 100 times off" : `${effect} times off`, "far");
  add(cell, "small", rules.join(", "));
}

/** @param {string} field @param {string} title @returns {Column<Monster>} */
function valueColumn(field, title) {
  const at = data.fields.indexOf(field);
  /** @param {HTMLElement} cell @param {Monster} monster */
  const show = (cell, { before, after, guessed }) => {
    add(cell, "span", after[at], guessed[at] ? "guess" : "");
    if (before[at] !== null && before[at] !== after[at]) add(cell, "small", `was ${before[at]}`);
  };
  return { title, className: "wide", largestFirst: true, key: (monster) => monster.after[at], show };
}

/** @type {Column<Monster>} */
const BY_NEED = { title: "Finding", className: "text", largestFirst: true, key: (monster) => listed.get(monster.keys[0]), show: showNeed };
const table = new Table(find("#monsters"), [
  { title: "Monster", className: "text", show: showName, key: (monster) => folded(monster.name) },
  { title: "Level", largestFirst: true, show: (cell, monster) => cell.append(String(monster.level ?? "")), key: (monster) => monster.level },
  BY_NEED,
  ...Object.entries({ hitpoints: "HP", max_hit: "Hit", attack: "Att", strength: "Str", defence: "Def" }).map(([field, title]) => valueColumn(field, title)),
], BY_NEED, (values) => controls.set(values));

/** On a narrow screen the monster takes the place of the list, and Back returns. @param {Monster} monster @param {boolean} takesFocus */
function choose(monster, takesFocus) {
  const values = { open: monster.keys[0], page: table.pageOf(monster) };
  if (isNarrow() && !document.body.classList.contains("reading")) controls.go(values);
  else controls.set(values);
  if (takesFocus) find("#detail").focus({ preventScroll: true });
}

/** @param {number} by */
function step(by) {
  const [next, focused] = [table.items[table.items.findIndex(isOpen) + by], document.activeElement];
  if (!next) return;
  // Leaving a field saves what was typed in it.
  if (focused instanceof HTMLElement) focused.blur();
  fieldToFocus = focused?.id.startsWith("edit-") ? focused.id : "";
  choose(next, true);
}
let fieldToFocus = "";

function closeDetail() {
  if (!isNarrow()) return find("#monsters tr.current button")?.focus();
  if (history.state) history.back();
  else controls.set({ open: "" });
}

/** @param {string[]} keys */
function listOnly(keys) {
  controls.go({ only: keys.join("|"), search: "", show: "", grade: "", style: "", from: "", to: "", page: "", open: isNarrow() ? "" : find("#open").value });
  reveal(find("#found"));
}

/** @param {Monster} monster */
function passes(monster) {
  const [show, grade, style, from, to] = ["show", "grade", "style", "from", "to"].map((id) => find(`#${id}`).value);
  /** @type {Record<string, boolean>} */
  const shows = { "": true, findings: monster.rules.length > 0, changed: String(monster.before) !== String(monster.after), decided: monster.isDecided };
  return (shows[show] ?? monster.rules.includes(show)) &&
    (!grade || monster.grade === grade) &&
    (!style || monster.after[data.fields.indexOf("style")] === style) &&
    (!from || Number(monster.level) >= Number(from)) &&
    (!to || Number(monster.level) <= Number(to));
}

function showList() {
  const [text, only] = [folded(find("#search").value), find("#only").value];
  const now = ["search", "show", "grade", "style", "from", "to", "only"].map((id) => find(`#${id}`).value).join("\n");
  if (now !== filters) [filters, listed] = [now, new Map()];
  const chosen = new Set(only ? only.split("|") : []);
  const found = list.monsters.filter((monster) =>
    chosen.size > 0 ? monster.keys.some((key) => chosen.has(key)) : !text || monster.keys.includes(text) || folded(monster.name).includes(text));
  const shown = found.filter((monster) => listed.has(monster.keys[0]) || passes(monster));
  for (const monster of shown) listed.set(monster.keys[0], listed.get(monster.keys[0]) ?? need(monster));
  table.show(shown);

  find("#remarks").replaceChildren();
  if (chosen.size > 0) controls.offer(`Only the ${counted(chosen.size, "monster")} that you chose.`, "Show every monster", { only: "" });
  if (text && shown.length < found.length) {
    controls.offer(`The filters hide ${counted(found.length - shown.length, "monster")}.`, "Show them", { show: "", grade: "", style: "", from: "", to: "" });
  }
  const open = shown.filter((monster) => monster.rules.length > 0);
  find("#all").replaceChildren();
  if (open.length > 1) addDecisions(find("#all"), ` all ${open.length} listed`, { keys: open.flatMap((monster) => monster.keys) });
}

/** @param {boolean} isStale The plan has changed, so even the open monster must be asked for. */
async function showDetail(isStale) {
  const key = find("#open").value;
  const monster = list.monsters.find((monster) => monster.keys.includes(key)) ?? (isNarrow() ? undefined : table.items[0]);
  const wasReading = document.body.classList.contains("reading");
  document.body.classList.toggle("reading", monster !== undefined && isNarrow());
  if (wasReading && !monster) find("#monsters tr.current button")?.focus({ preventScroll: true });
  if (!monster || (isOpen(monster) && !isStale)) return;
  /** @type {?Details} */
  const details = monster.detail ?? (await ask("detail", { keys: monster.keys }));
  if (!details || key !== find("#open").value) return;
  if (String(details.keys) === String(detail?.keys)) return detail?.show(details);
  detail = new Detail(find("#detail"), details);
  find("#detail").scrollTop = 0;
  table.render();
  if (fieldToFocus) document.getElementById(fieldToFocus)?.focus();
  fieldToFocus = "";
}

function showHeader() {
  const count = (/** @type {string} */ grade) => list.monsters.filter((monster) => monster.grade === grade).length;
  const { heading } = list;
  find("#verdict").textContent = heading
    ? `${heading.outlook.right_now} of ${counted(heading.outlook.monsters, "monster")} are right now, and ${heading.outlook.right_after} after the plan, which changes ${counted(heading.values, "value")}.`
    : `${counted(list.monsters.length, "distinct monster")}: ${GRADES.map((grade) => `${count(grade)} ${grade}`).reverse().join(", ")}. Guesses are in italics.`;
  find("#notes").replaceChildren();
  for (const note of heading?.notes ?? []) add(find("#notes"), "p", sentence(note), "hint");
  find("#undo").ariaDisabled = String(!list.canUndo);
  find("#write").hidden = find("#show").hidden = heading === null;
}

async function reload() {
  const isFirst = list.monsters.length === 0;
  list = data.isLive ? await ask("list") : data;
  if (isFirst && list.monsters.some((monster) => monster.rules.length > 0)) controls.startWith({ show: "findings" });
  else if (isFirst && list.monsters.some((monster) => monster.grade === "doubtful")) controls.startWith({ grade: "doubtful" });
  showHeader();
  showList();
  await showDetail(true);
  document.body.dataset.version = String(list.version ?? 0);
}

async function watch() {
  try {
    if ((await ask("version")) !== list.version) await reload();
  } catch (error) {
    if (find("#ended").hidden) tell(sentence(messageOf(error)));
  }
  setTimeout(watch, WATCH_EVERY);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (document.querySelector("dialog[open]") || !find("#detail").contains(document.activeElement)) return;
  if (event.key === "PageDown" || event.key === "PageUp") step(event.key === "PageDown" ? 1 : -1);
  else if (event.key === "Escape") {
    for (const row of detail?.rows.values() ?? []) row.revert();
    closeDetail();
  } else return;
  event.preventDefault();
}

const controls = new Controls(["search", "show", "grade", "style", "from", "to", "only", "open", "sort", "page"], () => {
  showList();
  attempt(() => showDetail(false));
});
document.title = find("#title").textContent = `Review of ${data.title}`;
document.body.classList.toggle("report", !data.isLive);
if (!data.isLive) tell("This is a report. To decide and write, run npcstat review.");
find("#undo").onclick = () => attempt(undo);
find("#write").onclick = () => attempt(offerToWrite);
addEventListener("keydown", onKey);
attempt(async () => {
  await reload();
  if (data.isLive) setTimeout(watch, WATCH_EVERY);
});
