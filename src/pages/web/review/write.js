// Saving decisions, taking them back, and writing the plan.

/** @param {string} text */
function tell(text) {
  find("#status").textContent = text;
}

/** Runs what a button does, and says so if the engine refuses. @param {() => Promise<unknown>} action */
function attempt(action) {
  action().catch((error) => tell(sentence(messageOf(error))));
}

/** Shows the monster's new values at once, and the list a moment later. @param {Decision} decision */
async function decide(decision) {
  const details = await ask("decide", decision);
  if (details && String(details.keys) === String(detail?.keys)) detail?.show(details);
  tell(`Saved in ${data.file}.`);
  attempt(reload);
}

/** @param {HTMLElement} home @param {string} ending @param {{keys: string[], field?: ?string}} subject */
function addDecisions(home, ending, subject) {
  addButton(home, `Accept${ending}`, () => attempt(() => decide({ verb: "accept", ...subject })));
  addButton(home, `Keep${ending}`, () => attempt(() => decide({ verb: "keep", ...subject })));
}

async function undo() {
  await ask("undo");
  tell("The last decision is undone.");
  await reload();
}

/** Shows the diff, and then applies the plan of that very version. */
async function offerToWrite() {
  /** @type {{version: number, extent: string, diff: string, isCut: boolean}} */
  const { version, extent, diff, isCut } = await ask("diff");
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#writing"));
  find("#extent").textContent = diff === "" ? "Nothing would change" : `${extent} would change`;
  find("#write-fault").textContent = "";
  find("#diff").replaceChildren();
  for (const line of diff.split("\n")) add(find("#diff"), "span", `${line}\n`, line.startsWith("+") ? "added" : line.startsWith("-") ? "far" : "");
  if (isCut) add(find("#diff"), "strong", "The rest is cut. npcstat sync --diff shows it all.");
  find("#apply").hidden = diff === "";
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
