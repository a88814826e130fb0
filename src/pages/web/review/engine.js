// Asking the engine. The page works nothing out: a report holds the same answers inside it.

/**
 * @typedef {object} Monster NPCs that are alike. Its lists are in the order of `data.fields`.
 * @property {string[]} keys
 * @property {?string} name
 * @property {?number} level
 * @property {string} grade
 * @property {number} doubt
 * @property {string[]} rules Those of its open findings.
 * @property {?number} effect
 * @property {boolean} isDecided
 * @property {Value[]} before
 * @property {Value[]} after
 * @property {boolean[]} guessed
 * @property {Details} [detail] Only in a report.
 *
 * @typedef {{file: string, line: ?number, key: string, scale: number}} Place
 * @typedef {{field: string, before: Value, after: Value, ours: Value, interval: ?[number, number],
 *   origin: ?string, whyNot: ?string, places: Place[], correction: ?string}} FieldData
 * @typedef {{player: number, hitChance: number, seconds: number, damageAMinute: number}} Fight
 *
 * @typedef {object} Details
 * @property {string[]} keys
 * @property {?string} name
 * @property {?number} level
 * @property {string} grade
 * @property {?string} review
 * @property {string[]} notes
 * @property {FieldData[]} fields
 * @property {{field: ?string, text: string, isFixed: boolean}[]} findings
 * @property {string[]} sharers
 * @property {boolean} getsRecord
 * @property {(Fight | null)[]} fights Before and after.
 * @property {{level: number, values: Value[], origin: string}[]} relatives
 *
 * @typedef {{outlook: {monsters: number, right_now: number, right_after: number}, values: number, notes: string[]}} Heading
 * @typedef {{version?: number, canUndo?: boolean, heading: ?Heading, monsters: Monster[]}} List
 * @typedef {{verb: "edit" | "accept" | "keep", keys: string[], field?: ?string, text?: string}} Decision
 */

/** @type {{title: string, isLive: boolean, file?: string, fields: string[]} & List} */
const data = JSON.parse(find("#data").textContent ?? "");

/** @type {Promise<unknown>} */
let lastRequest = Promise.resolve();

/** @param {boolean} hasEnded */
function showEnded(hasEnded) {
  find("#ended").textContent = `npcstat review has ended. Your decisions are saved in ${data.file}. Run it again to go on.`;
  find("#ended").hidden = !hasEnded;
}

/** @param {string} action @param {object} body */
async function send(action, body) {
  let answer;
  try {
    answer = await (await fetch(action, { method: "POST", body: JSON.stringify(body) })).json();
  } catch {
    showEnded(true);
    throw new Error("npcstat review has ended, so this was not saved");
  }
  showEnded(false);
  if ("error" in answer) throw new Error(answer.error);
  return answer.value;
}

/** Requests take turns, so that their answers come in order. @param {string} action @param {object} [body] @returns {Promise<any>} */
function ask(action, body = {}) {
  const answer = lastRequest.then(() => send(action, body));
  lastRequest = answer.catch(() => {});
  return answer;
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text */
const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith(".") ? "" : "."}`;

/** A monster without an id has its name and its level for a key. @param {string[]} keys */
const idsOf = (keys) => keys.filter((key) => /^\d+$/.test(key)).map(Number);
