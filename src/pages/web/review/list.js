// The list of monsters: its columns, its filters, the decisions about all of it, and its plot.

const GRADES = ["exact", "good", "rough", "doubtful"];
const FILTERS = { show: "", play: "", grade: "", style: "", from: "", to: "" };
/** A fight is out of line if it takes so many times longer or shorter than usual. */
const OUT_OF_LINE = 3;

/** Monsters that were listed stay so until the filters change, so that a decision moves nothing. @type {Map<string, number>} */
let listed = new Map();
let filters = "";
/** The monster that is open though nobody chose it. It stays so through edits and sorts. */
let openedUnasked = "";

/** A page from `balance` is about the server as it is, and any other about what it will be. @param {Monster} monster */
const killTime = ({ seconds }) => seconds[data.isBalance ? 0 : 1];
/** How many times longer than usual it lasts. @param {Monster} monster */
const difficulty = (monster) => Math.max(killTime(monster), 0.1) / monster.seconds[2];
/** @param {Monster} monster */
const oddness = (monster) => Math.abs(Math.log(difficulty(monster)));
/** @param {string} grade */
const gradeInWords = (grade) => (grade === "exact" ? "not guessed" : grade);

/** By the effect of its findings, and without any by its grade and its doubt. Designs come last. @param {Monster} monster */
function need(monster) {
  const { effect, grade, doubt, isCustom } = monster;
  if (data.isBalance) return oddness(monster);
  return effect === null || isCustom ? GRADES.indexOf(grade) + 1 - 1 / (2 + doubt) : GRADES.length + effect;
}

/** @param {HTMLElement} cell @param {Monster} monster */
function showName(cell, monster) {
  addButton(cell, monster.name ?? "(no name)", () => choose(monster, true), "link");
  add(cell, "small", idList(idsOf(monster.keys), 3));
  cell.parentElement?.classList.toggle("current", isOpen(monster));
}

/** @param {HTMLElement} cell @param {Monster} monster */
function showNeed(cell, monster) {
  const { open, effect, grade, isDecided, isCustom, seconds } = monster;
  if (data.isBalance) return void add(cell, "span", `${killTime(monster)} s, and usually ${seconds[2]}`, oddness(monster) > Math.log(OUT_OF_LINE) ? "far" : "");
  if (isCustom && !isDecided) return void add(cell, "span", "custom", "grade custom");
  if (effect === null) return void add(cell, "span", isDecided ? "decided" : gradeInWords(grade), `grade ${isDecided ? "" : grade}`);
  const kind = open.every(([, kind]) => kind === "safe") ? "safe" : "sure";
  add(cell, "span", KINDS[kind], `grade ${kind}`);
  add(cell, "small", `${[...new Set(open.map(([rule]) => rule))].join(", ")}: ${effect > 100 ? "over 100" : effect} times off`);
}

/** @param {string} field @param {string} title @returns {Column<Monster>} */
function valueColumn(field, title) {
  const at = data.fields.indexOf(field);
  /** @param {HTMLElement} cell @param {Monster} monster */
  const show = (cell, { before, after, guessed }) => {
    if (data.isBalance) return void add(cell, "span", before[at]);
    const changes = list.heading !== null && before[at] !== after[at];
    add(cell, "span", after[at], `${guessed[at] ? "guess" : ""} ${changes ? "edited" : ""}`);
    if (changes) add(cell, "small", before[at] === null ? "new" : `was ${before[at]}`);
  };
  return { title, className: "wide", largestFirst: true, key: (monster) => (data.isBalance ? monster.before : monster.after)[at], show };
}

/** @type {Column<Monster>} */
const BY_NEED = { title: "Finding", className: "text", largestFirst: true, key: (monster) => listed.get(monster.keys[0]), show: showNeed };
const table = new Table(find("#monsters"), [
  { title: "Monster", className: "text", show: showName, key: (monster) => folded(monster.name) },
  { title: "Level", largestFirst: true, show: (cell, monster) => cell.append(String(monster.level ?? "")), key: (monster) => monster.level },
  data.isBalance ? { ...BY_NEED, title: "Kill time", key: killTime } : BY_NEED,
  {
    title: "Difficulty",
    className: data.isBalance ? "" : "wide",
    largestFirst: true,
    key: difficulty,
    show: (cell, monster) => add(cell, "span", difficulty(monster).toFixed(2), oddness(monster) > Math.log(OUT_OF_LINE) ? "far" : ""),
  },
  ...Object.entries({ hitpoints: "HP", max_hit: "Hit", attack: "Att", strength: "Str", defence: "Def" }).map(([field, title]) => valueColumn(field, title)),
], BY_NEED, (values) => controls.set(values));

/** Opens the monster of a dot, and lists any others at that spot. @param {string[]} keys */
function listOnly(keys) {
  controls.go({ ...FILTERS, only: keys.join("|"), search: "", page: "", open: isNarrow() && keys.length > 1 ? "" : keys[0] });
  reveal(find("#found"));
}

/** @param {Monster} monster */
function passes(monster) {
  const [show, play, grade, style, from, to] = Object.keys(FILTERS).map((id) => find(`#${id}`).value);
  const has = (/** @type {Kind[]} */ ...kinds) => monster.open.some(([, kind]) => kinds.includes(kind));
  /** @type {Record<string, boolean>} */
  const shows = {
    "": true,
    left: monster.isLeft,
    easy: difficulty(monster) < 1 / OUT_OF_LINE,
    hard: difficulty(monster) > OUT_OF_LINE,
    findings: has("safe", "sure", "guess", "never"),
    safe: has("safe"),
    look: has("sure", "guess", "never"),
    custom: monster.isCustom,
    changed: monster.isChanged,
    decided: monster.isDecided,
  };
  return (shows[show] ?? monster.open.some(([rule]) => rule === show)) &&
    (!play || monster.inPlay === true) &&
    (!grade || monster.grade === grade) &&
    (!style || monster.after[data.fields.indexOf("style")] === style) &&
    (!from || Number(monster.level) >= Number(from)) &&
    (!to || Number(monster.level) <= Number(to));
}

/** The buttons for all that is listed. They take only the findings that the filter shows. @param {Monster[]} shown */
function showDecisions(shown) {
  const [home, show] = [find("#all"), find("#show").value];
  const rule = shown.some(({ open }) => open.some(([own]) => own === show)) ? show : null;
  /** @param {Kind[]} kinds */
  function subject(kinds) {
    const monsters = shown.filter(({ open }) => open.some(([own, kind]) => kinds.includes(kind) && (rule ?? own) === own));
    return { keys: monsters.flatMap((monster) => monster.keys), rule, kinds, count: counted(monsters.length, "monster") };
  }
  home.replaceChildren();
  /** @type {Record<string, Kind[]>} */
  const certain = { custom: ["custom"], look: ["sure"], safe: [] };
  const [safe, sure, guesses] = [subject(show === "look" || show === "custom" ? [] : ["safe"]), subject(certain[show] ?? ["safe", "sure"]), subject(show === "safe" || show === "custom" ? [] : ["guess"])];
  if (safe.keys.length > 0) addDecision(home, `Accept the safe fixes of ${safe.count}`, () => decide({ verb: "accept", ...safe })).className = "primary";
  /** @param {string} text @param {string} question @param {Omit<Decision, "verb">} about */
  const askFirst = (text, question, about) => addDecision(home, text, async () => confirm(question) && decide({ verb: "accept", ...about }));
  if (sure.keys.length > 0 && show === "custom") askFirst(`Accept all of ${sure.count}`, `Replace what was designed for ${sure.count} with the usual values?`, sure);
  else if (sure.keys.length > 0) addDecision(home, `Accept all but guesses, of ${sure.count}`, () => decide({ verb: "accept", ...sure }));
  if (guesses.keys.length > 0) askFirst("Accept guesses\u2026", `Replace the values of ${guesses.count} with guesses?`, guesses);
  const all = subject([...new Set([safe, sure, guesses].flatMap(({ kinds }) => kinds))]);
  if (all.keys.length > 0) addDecision(home, "Keep all", async () => confirm(`Leave ${all.count} as they are?`) && decide({ verb: "keep", ...all }));
}

/** The listed monsters' kill times, with the names of those furthest from the usual. */
function showBalance() {
  find("#plot").replaceChildren();
  const monsters = table.items.filter((monster) => monster.level).sort((a, b) => oddness(b) - oddness(a));
  if (!find("#balance").hasAttribute("open") || monsters.length === 0) return;
  const points = monsters.map((monster) => ({
    x: Number(monster.level), y: killTime(monster), item: monster.keys[0], name: monster.name ?? monster.keys[0],
    colour: monster.isCustom ? "faint" : oddness(monster) > Math.log(OUT_OF_LINE) ? "far" : "near",
  }));
  const odd = points.filter((point, at) => oddness(monsters[at]) > Math.log(OUT_OF_LINE));
  const title = `${counted(points.length, "monster")}, ${odd.length} of them over ${OUT_OF_LINE} times off the line of what is usual. Grey is custom.`;
  const plot = new Plot(find("#plot"), { title, axes: ["combat level", "seconds to kill"], points, open: listOnly, isLog: true });
  plot.line(monsters.map(({ level, seconds }) => ({ x: Number(level), y: seconds[2] })).sort((a, b) => a.x - b.x));
  plot.label(odd, 14);
}

function showList() {
  const [text, only] = [folded(find("#search").value), find("#only").value];
  const now = ["search", "only", ...Object.keys(FILTERS)].map((id) => find(`#${id}`).value).join("\n");
  if (now !== filters) [filters, listed, openedUnasked] = [now, new Map(), ""];
  const chosen = new Set(only ? only.split("|") : []);
  const found = list.monsters.filter((monster) =>
    chosen.size > 0 ? monster.keys.some((key) => chosen.has(key)) : !text || monster.keys.includes(text) || folded(monster.name).includes(text));
  const isSought = (/** @type {Monster} */ monster) => text !== "" && (monster.keys.includes(text) || folded(monster.name) === text);
  const passing = found.filter((monster) => listed.has(monster.keys[0]) || passes(monster));
  // A search finds its monster whatever the filters.
  const shown = text && !passing.some(isSought) && found.some(isSought) ? found.filter((monster) => isSought(monster) || passing.includes(monster)) : text && passing.length === 0 ? found : passing;
  for (const monster of shown) listed.set(monster.keys[0], listed.get(monster.keys[0]) ?? need(monster));
  table.show(shown);

  find("#remarks").replaceChildren();
  if (chosen.size > 0) controls.offer(`Only the ${counted(chosen.size, "monster")} that you chose.`, "Show every monster", { only: "" });
  if (text && shown.length < found.length) controls.offer(`The filters hide ${counted(found.length - shown.length, "monster")}.`, "Show them", FILTERS);
  showDecisions(shown);
  showBalance();
}
