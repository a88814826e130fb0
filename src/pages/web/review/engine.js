// Asking the engine. The page works nothing out: a report holds the same answers inside it.

/** @type {ReviewPage} */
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
