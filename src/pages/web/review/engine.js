// Asking the engine. The page works nothing out: a report holds the same answers inside it.

/**
 * @typedef {"safe" | "sure" | "guess" | "custom" | "code"} Kind
 *
 * @typedef {object} Monster NPCs that are alike. Its lists are in the order of `data.fields`.
 * @property {string[]} keys
 * @property {?string} name
 * @property {?number} level
 * @property {string} grade
 * @property {number} doubt
 * @property {[string, Kind][]} open The rules and the kinds of its open findings.
 * @property {?boolean} inPlay
 * @property {boolean} isCustom
 * @property {boolean} isChanged
 * @property {number[]} seconds To kill it now, after the plan, and as is usual for its combat level.
 * @property {?number} effect
 * @property {boolean} isDecided
 * @property {Value[]} before
 * @property {Value[]} after
 * @property {number[]} guessed
 * @property {Details} [detail] Only in a report.
 *
 * @typedef {{file: string, line: ?number, key: ?string, scale: number}} Place
 * @typedef {{field: string, before: Value, after: Value, interval: ?number[], why: ?string, places: Place[], correction: ?string}} FieldData
 * @typedef {{player: string, hitChance: number, seconds: number, damage: number, level: ?number, hit: ?number}} Fight
 *
 * @typedef {object} Details
 * @property {string[]} keys
 * @property {?string} name
 * @property {?number} level
 * @property {string} grade
 * @property {?string} review
 * @property {string[]} notes
 * @property {FieldData[]} fields
 * @property {{field: ?string, text: string, consequence: ?string, kind: Kind, isFixed: boolean}[]} findings
 * @property {?string} custom
 * @property {?string} killTime
 * @property {string[]} sharers
 * @property {boolean} getsRecord
 * @property {Fight[]} fights Before and after.
 * @property {{level: number, values: Value[], origin: string}[]} relatives
 *
 * @typedef {{outlook: {monsters: number, right_now: number, right_after: number}, values: number, notes: string[]}} Heading
 * @typedef {{version?: number, canUndo?: boolean, faults?: string[], heading: ?Heading, monsters: Monster[]}} List
 * @typedef {{verb: "edit" | "accept" | "keep", keys: string[], field?: ?string, text?: string, rule?: ?string, kinds?: Kind[]}} Decision
 */

/** @type {{title: string, isLive: boolean, isBalance?: boolean, file?: string, fields: string[], packed?: any[]} & List} */
const data = JSON.parse(find("#data").textContent ?? "");

/** A report has each distinct part of its monsters once. A part refers to earlier ones by their places. @param {any[]} parts */
function unpack(parts) {
  /** @type {any[]} */
  const whole = [];
  for (const part of parts) {
    const members = Array.isArray(part) ? part.slice(1).map((at) => whole[at]) : null;
    whole.push(!members ? part : part[0] < 0 ? members : Object.fromEntries(members.map((member, at) => [whole[part[0]][at], member])));
  }
  return whole.at(-1);
}
if (data.packed) data.monsters = unpack(data.packed);

/** Each tab undoes only its own decisions, even after a reload. */
const TAB = (window.name ||= String(Math.random()));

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
    answer = await (await fetch(action, { method: "POST", body: JSON.stringify({ ...body, tab: TAB }) })).json();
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

/** A path at its start keeps its letter case. @param {string} text */
const sentence = (text) => `${/^\S*[./\\]\S/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1)}${text.endsWith(".") ? "" : "."}`;

/** A monster without an id has its name and its level for a key. @param {string[]} keys */
const idsOf = (keys) => keys.filter((key) => /^\d+$/.test(key)).map(Number);
