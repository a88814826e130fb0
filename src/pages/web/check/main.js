// The page from `check`.

/** @typedef {typeof comparisons[number]} Comparison */

/** @type {CheckPage} */
const data = JSON.parse(find("#data").textContent ?? "");
const names = data.monsters.map((monster) => folded(`${monster.name ?? ""}\n${monster.theirName ?? ""}`));
/** What the address calls a monster, so that it means the same one after another run. */
const keys = data.monsters.map((monster) => String(monster.ids[0] ?? `${monster.name}@${monster.level}`));
const comparisons = data.monsters.flatMap((monster, entry) => {
  const values = monster.values.map(([field, ours, theirs, difference, interval, ok, effect], at) => (
    { monster, entry, field, ours, theirs, difference, interval, ok, effect, places: monster.places[at], others: 0 }));
  return values.sort((a, b) => b.effect - a.effect);
});

/** @type {Record<string, (one: Comparison) => boolean>} */
const SHOWS = {
  differing: (one) => !one.ok,
  surprising: ({ interval, theirs }) => interval !== null && (Number(theirs) < interval[0] || Number(theirs) >= interval[1] + 1),
  all: () => true,
};

/** @param {HTMLElement} cell @param {Comparison} one */
function showMonster(cell, { monster, places }) {
  cell.append(monster.name ?? monster.theirName ?? "(no name)");
  const theirName = monster.name !== null && monster.theirName !== null && folded(monster.name) !== folded(monster.theirName) && `their ${monster.theirName}`;
  const ids = [idList(monster.ids, 4), idList(monster.theirIds, 4)];
  const parts = [monster.level === null ? "" : `level ${monster.level}`, ids[0] && `our ${ids[0]}`, theirName, ids[1] && `their ${ids[1]}`, places.length === 1 && places[0]];
  add(cell, "small", parts.filter(Boolean).join(" \u00B7 ")).title = monster.ids.join(", ");
  if (places.length <= 1) return;
  const folder = add(cell, "details");
  add(folder, "summary", counted(places.length, "place"));
  for (const place of places) add(folder, "small", place);
}

/** @param {HTMLElement} cell @param {Comparison} one */
function showOurs(cell, { ours, interval }) {
  cell.append(String(ours));
  if (interval && interval[0] !== interval[1]) add(cell, "small", interval.join("-"));
}

/** @type {Column<Comparison>[]} */
const COLUMNS = [
  { title: "Monster", className: "text", show: showMonster, key: (one) => names[one.entry] },
  { title: "Field", className: "text", show: (cell, one) => cell.append(spoken(one.field) + (one.others > 0 ? ` and ${one.others} more` : "")), key: (one) => one.field },
  { title: "Ours", show: showOurs, key: (one) => one.ours },
  { title: "Theirs", show: (cell, one) => cell.append(String(one.theirs)), key: (one) => one.theirs },
  {
    title: "Difference",
    largestFirst: true,
    show: (cell, one) => add(cell, "span", one.difference, one.ok ? "" : "far"),
    key: (one) => (one.difference === null ? null : Math.abs(Number(one.difference))),
  },
  { title: "Effect", largestFirst: true, show: (cell, one) => add(cell, "span", one.effect.toFixed(1), one.ok ? "" : "far"), key: (one) => one.effect },
];
const table = new Table(find("#values"), COLUMNS, COLUMNS[5], (values) => controls.set(values));

/** The two sides may give one id to different monsters. @param {number} id */
function whoseId(id) {
  const owners = (/** @type {"ids" | "theirIds"} */ side) =>
    [...new Set(data.monsters.filter((monster) => monster[side].includes(id)).map((monster) => monster.name))].join(" and ");
  const [ours, theirs] = [owners("ids"), owners("theirIds")];
  return theirs && `${id} is their id for ${theirs}${ours && `, and our id for ${ours}`}.`;
}

function select() {
  const [text, field, only] = [folded(find("#search").value), find("#field").value, find("#only").value];
  const id = /^\d+$/.test(text) ? Number(text) : NaN;
  const chosen = new Set(only ? only.split("|") : []);
  const isFound = data.monsters.map((monster, entry) =>
    chosen.size > 0 ? chosen.has(keys[entry]) : names[entry].includes(text) || monster.ids.includes(id) || monster.theirIds.includes(id));
  const found = comparisons.filter((one) => isFound[one.entry]);
  const passes = (/** @type {Comparison} */ one) => (SHOWS[find("#show").value] ?? SHOWS.all)(one) && (!field || one.field === field);
  const passing = new Set(found.filter(passes).map((one) => one.entry));
  const isSought = (/** @type {Comparison} */ { monster }) => folded(monster.name) === text || monster.ids.includes(id);
  // A search finds its monster whatever the filters.
  const shown = found.filter((one) => passes(one) || (text !== "" && !passing.has(one.entry) && (passing.size === 0 || isSought(one))));
  const byMonster = [...Map.groupBy(shown, (one) => one.entry).values()].map((own) => ({ ...own[0], others: own.length - 1 }));
  table.show(find("#rows").value ? byMonster : shown);

  const remarks = find("#remarks");
  remarks.replaceChildren();
  if (whoseId(id)) add(remarks, "p", whoseId(id));
  const unclear = data.monsters.filter((monster, entry) => (text || only) && isFound[entry] && monster.conflicts.some((own) => !field || own === field));
  for (const { name, level, conflicts } of unclear.slice(0, 5)) {
    add(remarks, "p", `${name}, level ${level}: their versions disagree on ${conflicts.map(spoken).join(", ")}, so that is not compared.`, "hint");
  }
  if (chosen.size > 0) controls.offer(`Only the ${counted(chosen.size, "monster")} that you chose.`, "Show every monster", { only: "" });
  if ((text || chosen.size > 0) && shown.length < found.length) {
    controls.offer(`The filters hide ${counted(found.length - shown.length, "value")}.`, "Show them", { show: "all", field: "" });
  }
}

/** @param {number[]} entries @param {string} field */
function openMonsters(entries, field) {
  controls.go({ only: entries.map((entry) => keys[entry]).join("|"), search: "", field, show: "all", page: "" });
  reveal(find("#found"));
}

function showSummary() {
  const total = (/** @type {"compared" | "withinTolerance"} */ key) => data.summary.reduce((sum, field) => sum + field[key], 0);
  document.title = find("#title").textContent = data.title;
  find("#verdict").textContent =
    `${counted(data.matched, "monster")} matched. Of ${counted(total("compared"), "value")}, ` +
    `${total("compared") - total("withinTolerance")} are outside the tolerance of ${data.tolerance}. ` +
    `Identical monsters are shown once, which makes ${counted(comparisons.filter((one) => !one.ok).length, "row")} of them.` +
    (data.fromAlmanac > 0 ? ` Set apart: ${counted(data.fromAlmanac, "value")} that came from the almanac, whose agreement proves nothing.` : "");
  for (const field of data.summary) {
    const row = add(find("#summary tbody"), "tr");
    const shares = [field.exact, field.withinTolerance, field.inInterval].map((count) =>
      count === null ? "" : `${Math.floor((100 * count) / field.compared)}%`);
    add(row, "td", spoken(field.field), "text");
    for (const text of [field.compared, ...shares, field.medianError]) add(row, "td", text);
    add(find("#field"), "option", spoken(field.field)).value = field.field;
  }
}

function showContradictions() {
  find("#contradictions").hidden = data.contradictions.length === 0;
  const [matched, others] = [true, false].map((isOurs) => data.contradictions.filter(({ monsters }) => monsters.length > 0 === isOurs));
  find("#contradictions summary").textContent =
    `Where they contradict themselves (${matched.length}${others.length > 0 ? `, and ${others.length} in monsters that were not compared` : ""})`;
  for (const { name, theirId, fault, levels, place, monsters } of [...matched, ...others]) {
    const item = add(find("#contradictions ul"), "li");
    if (monsters.length > 0) addButton(item, name ?? "(no name)", () => openMonsters(monsters, ""), "link");
    else item.append(`${name ?? "(no name)"} (not compared)`);
    item.append(`: ${fault}`);
    add(item, "small", spoken(levels));
    const ours = idList(monsters.flatMap((entry) => data.monsters[entry].ids), 4);
    add(item, "small", [theirId !== null && `their id ${theirId}`, ours && `our ${ours}`, place].filter(Boolean).join(" \u00B7 "));
  }
}

/** @param {string} level */
function showPlot(level) {
  const points = comparisons.filter((one) => one.field === level).map((one) => (
    { x: Number(one.theirs), y: Number(one.ours), item: one.entry, name: one.monster.name ?? idList(one.monster.ids, 1), colour: one.ok ? "near" : "far" }));
  const title = `${spoken(level)}: ${points.filter((point) => point.colour === "far").length} of ${points.length} differ`;
  if (points.length > 0) new Plot(find("#plots"), { title, axes: ["theirs", "ours"], points, open: (entries) => openMonsters(entries, level) });
}

showSummary();
showContradictions();
data.levels.forEach(showPlot);
find("#levels").hidden = find("#plots").childElementCount === 0;
// On a narrow screen the plots would lie far below the list, so they fold up above it.
if (matchMedia("(max-width: 1000px)").matches && !find("#levels").hidden) {
  find("#folded").append(find("#levels"));
  find("#folded").hidden = false;
}
if (comparisons.every((one) => one.ok)) find("#show").value = "all";
const controls = new Controls(["search", "field", "show", "rows", "only", "sort", "page"], select);
select();
