// The page on which monsters are reviewed: its header, and the way to each monster.

/** How often the page asks whether a file has changed, in milliseconds. */
const WATCH_EVERY = 1500;

/** @type {List} */
let list = { version: 0, canUndo: false, faults: [], heading: null, monsters: [] };
/** @type {Detail | undefined} */
let detail;

const isNarrow = () => matchMedia("(max-width: 1000px)").matches;
/** @param {Monster} monster */
const isOpen = (monster) => monster.keys.includes(detail?.keys[0] ?? "");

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
  if (!isNarrow()) return (find("#monsters tr.current button") ?? find("#found")).focus();
  if (history.state) history.back();
  else controls.set({ open: "" });
}

/** @param {boolean} isStale The plan has changed, so even the open monster must be asked for. */
async function showDetail(isStale) {
  const key = find("#open").value;
  const withKey = (/** @type {string} */ key) => list.monsters.find((monster) => monster.keys.includes(key));
  const monster = withKey(key) ?? (isNarrow() ? undefined : withKey(openedUnasked) ?? table.items[0]);
  if (!key) openedUnasked = monster?.keys[0] ?? "";
  const wasReading = document.body.classList.contains("reading");
  document.body.classList.toggle("reading", monster !== undefined && isNarrow());
  if (wasReading && !monster) find("#monsters tr.current button")?.focus({ preventScroll: true });
  if (!monster && !isNarrow()) {
    detail = undefined;
    find("#detail").replaceChildren();
  }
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

/** @param {string[]} faults */
function showFaults(faults) {
  if (find("#faults").textContent === faults.map(sentence).join("")) return;
  find("#faults").replaceChildren();
  for (const fault of faults) add(find("#faults"), "p", sentence(fault), "notice");
}

/** The filters that the page opens with. @returns {Record<string, string>} */
function firstView() {
  if (!data.isLive && !data.isBalance && list.monsters.some((monster) => monster.isChanged)) return { show: "changed" };
  const shown = data.isBalance ? list.monsters : list.monsters.filter((monster) => monster.isLeft);
  if (shown.length === 0) return list.monsters.some((monster) => monster.grade === "doubtful") ? { grade: "doubtful" } : {};
  return { show: data.isBalance ? "" : "left", play: shown.some((monster) => monster.inPlay) ? "yes" : "" };
}

function showHeader() {
  const count = (/** @type {string} */ grade) => list.monsters.filter((monster) => monster.grade === grade).length;
  const { heading } = list;
  find("#verdict").textContent = heading
    ? `${heading.rightNow} of ${counted(heading.monsters, "monster")} are right now, and ${heading.rightAfter} after the plan, which changes ${counted(heading.values, "value")}. ` +
      `That leaves ${heading.left}${heading.knowsPlay ? " in play" : ""}.`
    : `${counted(list.monsters.length, "distinct monster")}: ${GRADES.map((grade) => `${count(grade)} ${gradeInWords(grade)}`).reverse().join(", ")}. Guesses are in italics.`;
  find("#notes").replaceChildren();
  for (const note of heading?.notes ?? []) add(find("#notes"), "p", sentence(note), "hint");
  find("#remarks-on-plan").hidden = !heading?.notes.length;
  showFaults(list.faults);
  find("#play").hidden = list.monsters.every((monster) => monster.inPlay === null);
  find("#undo").ariaDisabled = String(!list.canUndo);
  find("#write").hidden = find("#show").hidden = heading === null;
}

async function reload() {
  const isFirst = list.monsters.length === 0;
  list = data.isLive ? await ask("list") : { ...list, heading: data.heading, monsters: unpack(data.packed) };
  if (isFirst) controls.startWith(firstView());
  showHeader();
  showList();
  await showDetail(true);
  document.body.dataset.version = String(list.version);
}

async function watch() {
  try {
    if ((await ask("version")) !== list.version) await reload();
    showFaults(list.faults);
  } catch (error) {
    if (find("#ended").hidden) showFaults([messageOf(error)]);
  }
  setTimeout(watch, WATCH_EVERY);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (document.querySelector("dialog[open]") || !find("#detail").contains(document.activeElement)) return;
  if (event.key === "PageDown" || event.key === "PageUp") step(event.key === "PageDown" ? 1 : -1);
  else if (event.key === "Escape") {
    for (const [field, row] of detail?.rows ?? []) {
      row.revert();
      unsaved.get(`${detail?.keys[0]} ${field}`)?.remove();
    }
    closeDetail();
  } else return;
  event.preventDefault();
}

const controls = new Controls(["search", ...Object.keys(FILTERS), "only", "open", "sort", "page"], () => {
  showList();
  attempt(() => showDetail(false));
});
document.title = find("#title").textContent = `${data.isBalance ? "Balance" : "Review"} of ${data.title}`;
find("#balance").toggleAttribute("open", data.isBalance);
find("#balance").ontoggle = showBalance;
document.body.classList.toggle("report", !data.isLive);
if (!data.isLive) tell("This is a report. To decide and write, run npcstat review.");
find("#remarks-on-plan").toggleAttribute("open", !isNarrow());
find("#more").onclick = () => find("#found").classList.toggle("has-more");
find("#undo").onclick = (event) => void (event.detail <= 1 && attempt(undo));
find("#write").onclick = () => attempt(offerToWrite);
addEventListener("keydown", onKey);
// The watch starts even after a fault, so that the page recovers once the file is mended.
reload().catch((error) => showFaults([messageOf(error)])).then(() => data.isLive && setTimeout(watch, WATCH_EVERY));
