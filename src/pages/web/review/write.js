// Saving decisions, taking them back, and writing the plan.

/** So many lines of a long list are drawn at a time. */
const LINES_AT_ONCE = 500;

/** @param {string} text @param {boolean} [isFault] */
function tell(text, isFault = false) {
  find("#status").textContent = text;
  find("#status").className = isFault ? "notice" : "hint";
}

/** Runs what a button does, and says so if the engine refuses. @param {() => Promise<unknown>} action */
function attempt(action) {
  action().catch((error) => tell(sentence(messageOf(error)), true));
}

/** Shows the monster's new values at once, and the list a moment later. @param {Decision} decision */
async function decide(decision) {
  const details = await ask("decide", decision);
  if (details && String(details.keys) === String(detail?.keys)) detail?.show(details);
  tell(`Saved in ${data.file}.${details?.remark ? ` ${sentence(details.remark)}` : ""}`);
  attempt(reload);
}

/** The notices of edits that were refused, by monster and field. @type {Map<string, HTMLElement>} */
const unsaved = new Map();

/** An edit that is refused stays on the page, even when its monster is no longer open. @param {?string} name @param {Decision} decision */
async function edit(name, decision) {
  const key = `${decision.keys[0]} ${decision.field}`;
  unsaved.get(key)?.remove();
  try {
    await decide(decision);
  } catch (error) {
    tell("");
    const notice = add(find("#unsaved"), "p", `Not saved: "${decision.text}" as the ${spoken(decision.field ?? "")} of ${name ?? decision.keys[0]}. ${sentence(messageOf(error))} `, "notice");
    addButton(notice, "Dismiss", () => notice.remove());
    unsaved.set(key, notice);
    throw error;
  }
}

/** The second click of a double one would land on whatever has slid under the pointer. @param {HTMLElement} home @param {string} text @param {() => Promise<unknown>} action */
function addDecision(home, text, action) {
  const button = add(home, "button", text);
  button.onclick = (event) => void (event.detail <= 1 && attempt(action));
  return button;
}

/** @param {HTMLElement} home @param {string} ending @param {Omit<Decision, "verb">} subject */
function addDecisions(home, ending, subject) {
  addDecision(home, `Accept${ending}`, () => decide({ verb: "accept", ...subject }));
  addKeep(home, ending, subject);
}

/** With an ending, it is about the whole monster. @param {HTMLElement} home @param {string} ending @param {Omit<Decision, "verb">} subject */
function addKeep(home, ending, subject) {
  addDecision(home, `Keep${ending}`, async () => (!ending || confirm("Leave this whole monster as it is, even its gaps?")) && decide({ verb: "keep", ...subject }));
}

async function undo() {
  tell(`Undone: ${await ask("undo")}.`);
  await reload();
}

/** Draws the first items, with a button for more. @template Item @param {HTMLElement} home @param {Item[]} items @param {(item: Item) => void} show */
function showInParts(home, items, show) {
  items.slice(0, LINES_AT_ONCE).forEach(show);
  if (items.length <= LINES_AT_ONCE) return;
  const rest = items.slice(LINES_AT_ONCE);
  const more = addButton(home, `Show more of the other ${rest.length}`, () => {
    more.remove();
    showInParts(home, rest, show);
  });
}

/** Shows what would change, and then applies the plan of that very version. */
async function offerToWrite() {
  /** @type {Diff} */
  const { version, extent, diff, monsters, conflicts } = await ask("diff");
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#writing"));
  find("#extent").textContent = diff === "" ? "Nothing would change" : `${extent} would change`;
  for (const id of ["write-fault", "conflicts", "changes", "diff"]) find(`#${id}`).replaceChildren();
  for (const conflict of conflicts) add(find("#conflicts"), "p", `Conflict: ${conflict}.`, "notice");
  showInParts(find("#changes"), monsters, ({ name, keys, isDecided, values }) => {
    const line = add(find("#changes"), "p");
    add(line, "strong", name ?? "(no name)", isDecided ? "edited" : "");
    const each = values.map(([field, before, after]) => `${spoken(field)} ${before ?? NO_VALUE} \u2192 ${after ?? NO_VALUE}`);
    line.append(` (${[isDecided && "yours", idList(idsOf(keys), 3)].filter(Boolean).join(", ")}): ${each.join(", ")}`);
  });
  const parts = diff.split(/^(?=--- .*\r?\n\+\+\+ |@@ )/m).filter((part) => part !== "");
  showInParts(find("#diff"), parts, (part) => {
    for (const line of part.replace(/\n$/, "").split("\n")) add(find("#diff"), "span", `${line}\n`, line.startsWith("+") ? "added" : line.startsWith("-") ? "far" : "");
  });
  find("#apply").hidden = find("#lines").hidden = diff === "";
  find("#cancel").onclick = () => dialog.close();
  find("#apply").onclick = async () => {
    try {
      const outcome = await ask("write", { version });
      await reload();
      tell(outcome);
      dialog.close();
    } catch (error) {
      find("#write-fault").textContent = sentence(messageOf(error));
    }
  };
  dialog.showModal();
}
