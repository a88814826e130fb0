// One value of a monster: what the server has, what it will have and why, and your own.

const STYLES = ["melee", "ranged", "magic"];
const NO_VALUE = "\u2013";

/** @param {Place} place */
function spellPlace({ file, line, key, scale }) {
  return `${file}${line === null ? "" : `, line ${line}`}${key === null ? "" : `, ${key}`}${scale === 1 ? "" : ` (x${scale} there)`}`;
}

class FieldRow {
  /** @param {HTMLElement} row @param {string} field @param {boolean} hasServer @param {(text: string) => Promise<void>} save */
  constructor(row, field, hasServer, save) {
    this.row = row;
    this.save = save;
    row.dataset.field = field;
    add(row, "th", spoken(field), "text");
    this.before = add(row, "td", "", "before hint");
    this.before.hidden = !hasServer;
    this.after = add(row, "td", "", "after");
    const cell = add(row, "td", "", "text live");
    this.input = add(cell, field === "style" ? "select" : "input");
    this.input.id = `edit-${field}`;
    this.input.ariaLabel = `Your ${spoken(field)}`;
    if (field === "style") for (const word of ["", ...STYLES, "keep", "accepted"]) add(this.input, "option", word);
    const about = add(row, "td", "", "text about");
    this.about = add(about, "div");
    this.fault = add(about, "small", "", "far");
    this.fault.id = `${field}-fault`;
    this.fault.role = "alert";
    this.input.setAttribute("aria-describedby", this.fault.id);
    this.saved = "";
    this.input.onchange = () => this.commit();
  }

  async commit() {
    const text = this.input.value.trim();
    this.refuse("");
    try {
      await this.save(text);
    } catch (error) {
      this.refuse(sentence(messageOf(error)));
    }
  }

  /** @param {string} why */
  refuse(why) {
    this.fault.textContent = why;
    this.input.ariaInvalid = String(why !== "");
  }

  /** Gives up what was typed and not yet saved. */
  revert() {
    this.input.value = this.saved;
    this.refuse("");
  }

  /** @param {FieldData} field @param {number} top The value at the end of its bar. */
  show(field, top) {
    const isBeingTyped = this.input.value.trim() !== this.saved && field.correction === (this.saved || null);
    this.saved = field.correction ?? "";
    if (!isBeingTyped) this.revert();
    this.before.textContent = String(field.before ?? NO_VALUE);
    this.after.textContent = String(field.after ?? NO_VALUE);
    this.after.classList.toggle("edited", !this.before.hidden && field.after !== field.before);

    this.about.replaceChildren();
    if (field.interval) this.showInterval(field.interval, top);
    if (field.why) add(this.about, "span", sentence(field.why));
    for (const place of field.places) add(this.about, "small", spellPlace(place), "place");
  }

  /** Offers a value, which one click makes yours. @param {string} text @param {number} value */
  offer(text, value) {
    addButton(add(this.about, "small", `${text} `, "live"), `Take ${value}`, () => {
      this.input.value = String(value);
      this.input.focus();
      this.commit();
    }, "link");
  }

  /** @param {number[]} interval @param {number} top */
  showInterval([low, value, high], top) {
    const share = (/** @type {number} */ value) => `${100 * Math.min(value / Math.max(top, 1.05 * high), 1)}%`;
    const bar = add(this.about, "div", "", "bar");
    Object.assign(add(bar, "span", "", "range").style, { left: share(low), width: share(high - low) });
    add(bar, "span", "", "value").style.left = share(value);
  }
}
