// The page on which monsters are reviewed: the list, its filters, and the download.

/**
 * @typedef {object} Monster Its lists are in the order of `data.fields`.
 * @property {number[]} ids
 * @property {?string} name
 * @property {?number} level
 * @property {string} grade
 * @property {?string} review
 * @property {number} doubt
 * @property {string[]} notes
 * @property {Value[]} values
 * @property {([number, number] | null)[]} intervals
 * @property {(string | null)[]} kinds
 * @property {(string | null)[]} places
 * @property {number[]} bonuses In tenths, for each style.
 * @property {?Value[]} present
 * @property {{level: number, values: Value[], origin: string}[]} relatives
 */

/** @type {{title: string, fields: string[], corrections: Correction[], replaces: ?string, command: string, monsters: Monster[]}} */
const data = JSON.parse(find("#data").textContent ?? "");
const GRADES = ["exact", "good", "rough", "doubtful"];
const names = new Map(data.monsters.map((monster) => [monster, folded(monster.name)]));
const edits = new Edits(`npcstat review 1 ${location.pathname} ${data.title}`, data.corrections, showEdits);
/** @type {Detail | undefined} */
let detail;

/** @param {Monster} monster */
const isEdited = (monster) => Object.keys(edits.of(monster)).length > 0;

/** Within a grade, by how far off the worst number is, and then by how wide the intervals are. @param {Monster} monster */
function need({ grade, doubt, intervals }) {
  const width = intervals.slice(0, 3).reduce((sum, interval) => sum + (interval ? interval[1] - interval[0] : 0), 0);
  return GRADES.indexOf(grade) + 1 - 1 / (2 + (doubt || width));
}

/** @param {HTMLElement} cell @param {Monster} monster */
function showName(cell, monster) {
  const open = () => {
    openDetail(monster);
    const home = find("#detail");
    home.focus({ preventScroll: true });
    if (home.offsetLeft === find("#found").offsetLeft) home.scrollIntoView();
  };
  addButton(cell, monster.name ?? "(no name)", open, "link");
  add(cell, "small", idList(monster.ids, 3));
  cell.parentElement?.classList.toggle("current", monster === detail?.monster);
}

/** @param {string} field @param {string} title @returns {Column<Monster>} */
function valueColumn(field, title) {
  const at = data.fields.indexOf(field);
  const key = (/** @type {Monster} */ monster) => edits.of(monster)[field] ?? monster.values[at];
  const look = (/** @type {Monster} */ monster) => (field in edits.of(monster) ? "edited" : monster.kinds[at] === "guess" ? "guess" : "");
  return { title, className: "wide", largestFirst: field !== "style", key, show: (cell, monster) => add(cell, "span", key(monster), look(monster)) };
}

/** @type {Column<Monster>} */
const BY_NEED = {
  title: "Grade",
  className: "text",
  largestFirst: true,
  key: need,
  show: (cell, monster) => add(cell, "span", isEdited(monster) ? "edited" : monster.grade, `grade ${isEdited(monster) ? "" : monster.grade}`),
};
const table = new Table(find("#monsters"), [
  { title: "Monster", className: "text", show: showName, key: (monster) => names.get(monster) },
  { title: "Level", largestFirst: true, show: (cell, monster) => cell.append(String(monster.level ?? "")), key: (monster) => monster.level },
  BY_NEED,
  ...Object.entries({ style: "Style", hitpoints: "HP", max_hit: "Hit", attack: "Att", strength: "Str", defence: "Def" }).map(([field, title]) => valueColumn(field, title)),
], BY_NEED);

/** @param {Monster} monster */
function openDetail(monster) {
  detail = new Detail(find("#detail"), monster);
  find("#open").value = keyOf(membersOf(monster)[0]);
  controls.remember();
  table.render();
}

/** @param {number[]} entries */
function openMonsters(entries) {
  controls.set({ only: entries.join("."), search: "", grade: "", style: "", from: "", to: "" });
  reveal(find("#found"));
}

function select() {
  const [grade, style, from, to, only] = ["grade", "style", "from", "to", "only"].map((id) => find(`#${id}`).value);
  const text = folded(find("#search").value);
  const chosen = new Set(only ? only.split(".").map(Number) : []);
  const found = data.monsters.filter((monster, entry) =>
    chosen.size > 0 ? chosen.has(entry) : names.get(monster)?.includes(text) || monster.ids.includes(Number(text)));
  const shown = found.filter((monster) =>
    (!grade || (grade === "edited" ? isEdited(monster) : monster.grade === grade)) &&
    (!style || edited(monster).style === style) &&
    (!from || Number(monster.level) >= Number(from)) &&
    (!to || Number(monster.level) <= Number(to)));
  table.show(shown);

  find("#remarks").replaceChildren();
  if (chosen.size > 0) controls.offer(`Only the ${counted(chosen.size, "monster")} that you chose.`, "Show every monster", { only: "" });
  if (text && shown.length < found.length) {
    controls.offer(`The filters hide ${counted(found.length - shown.length, "monster")}.`, "Show them", { grade: "", style: "", from: "", to: "" });
  }
}

function showEdits() {
  const count = data.monsters.filter(isEdited).length;
  find("#edited").textContent = count === 0 ? "" : `${counted(count, "monster")} edited`;
  find("#undo").ariaDisabled = String(edits.earlier.length === 0);
  find("#unsaved").hidden = edits.isKept;
  detail?.update();
  table.render();
}

function download() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([edits.toCsv(data.fields)], { type: "text/csv" }));
  link.download = fileName;
  link.click();
  edits.isDownloaded = true;
}

function showHeader() {
  const count = (/** @type {string} */ grade) => data.monsters.filter((monster) => monster.grade === grade).length;
  document.title = find("#title").textContent = `Review of ${data.title}`;
  find("#verdict").textContent =
    `${counted(data.monsters.length, "distinct monster")}: ${GRADES.map((grade) => `${count(grade)} ${grade}`).reverse().join(", ")}. Guesses are in italics.`;
  find("#apply").append(data.replaces === fileName ? `To apply your edits, save the download over ${fileName}, and run ` : "To apply your edits, download them, and run ");
  add(find("#apply"), "code", `${data.command} --corrections ${/^[\w.-]+$/.test(fileName) ? fileName : "FILE"}`);
  find("#apply").append(", with the folder and the other flags that made this page.");
  if (count("doubtful") > 0) find("#grade").value = "doubtful";
}

const fileName = data.replaces?.toLowerCase().endsWith(".csv") ? data.replaces : "corrections.csv";
showHeader();
const controls = new Controls(["search", "grade", "style", "from", "to", "only", "open"], select);
find("#undo").onclick = () => edits.undo();
find("#download").onclick = download;
addEventListener("beforeunload", (event) => !edits.isKept && !edits.isDownloaded && event.preventDefault());
select();
const first = data.monsters.find((monster) => keyOf(membersOf(monster)[0]) === find("#open").value) ?? table.items[0];
if (first) openDetail(first);
showEdits();
