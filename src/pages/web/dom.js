// What both pages need of the document and the browser.

/** @typedef {string | number | null | undefined} Value */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/**
 * Names only ever reach the page through this, as text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {Value} [text] @param {string} [className]
 */
function add(parent, tag, text, className) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = String(text ?? "");
  if (className) child.className = className;
  return child;
}

/** @param {Element} parent @param {Value} text @param {() => void} action @param {string} [className] */
function addButton(parent, text, action, className) {
  const button = add(parent, "button", text, className);
  button.onclick = action;
  return button;
}

/** @param {Element} parent @param {string} tag @param {Record<string, Value>} attributes */
function draw(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value));
  return shape;
}

/** Text to search by, without letter case, accents or apostrophes. @param {Value} text */
const folded = (text) =>
  String(text ?? "").normalize("NFKD").replace(/\p{M}|['\u2018\u2019\u02BC`]/gu, "").replace(/\s+/g, " ").trim().toLowerCase();

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} column */
const spoken = (column) => column.replaceAll("_", " ");

/** @param {number[]} ids @param {number} most */
function idList(ids, most) {
  const more = ids.length > most ? ` and ${ids.length - most} more` : "";
  return ids.length === 0 ? "" : `${ids.length === 1 ? "id" : "ids"} ${ids.slice(0, most).join(", ")}${more}`;
}

/** Scrolls to an element, and takes the keyboard there. @param {HTMLElement} element */
function reveal(element) {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "start" });
}

/** Keeps the values of the controls in the address, so that a reload and Back restore them. */
class Controls {
  /** @param {string[]} ids @param {() => void} changed */
  constructor(ids, changed) {
    this.inputs = ids.map((id) => find(`#${id}`));
    this.changed = changed;
    /** What an address that says nothing stands for. */
    this.defaults = this.values();
    this.restore();
    for (const input of this.inputs) {
      // A search starts afresh from every monster.
      input.oninput = () => this.set(input.id === "search" ? { only: "", page: "", open: "" } : { page: "" });
    }
    addEventListener("popstate", () => {
      this.restore();
      this.changed();
    });
  }

  values() {
    return Object.fromEntries(this.inputs.map((input) => [input.id, input.value]));
  }

  restore() {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const input of this.inputs) input.value = saved.get(input.id) ?? this.defaults[input.id];
  }

  /** @param {Record<string, string>} values */
  startWith(values) {
    Object.assign(this.defaults, values);
    this.restore();
  }

  /** @param {Record<string, string>} values */
  set(values) {
    for (const input of this.inputs) input.value = values[input.id] ?? input.value;
    history.replaceState(history.state, "", `#${new URLSearchParams(this.values())}`);
    this.changed();
  }

  /** As `set`, and Back then returns to what was shown. @param {Record<string, string>} values */
  go(values) {
    history.pushState("inside", "");
    this.set(values);
  }

  /** Adds a remark, with a button that sets controls. @param {string} text @param {string} label @param {Record<string, string>} values */
  offer(text, label, values) {
    addButton(add(find("#remarks"), "p", `${text} `), label, () => {
      this.set({ page: "", ...values });
      find("#found").focus({ preventScroll: true });
    });
  }
}
