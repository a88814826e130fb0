// What the reviewer has changed: checked, kept between reloads, undone, and written as corrections.

/**
 * @typedef {Record<string, string | number>} Values
 * @typedef {{id: ?number, name: ?string, level: ?number, values: Values}} Correction
 */

/**
 * What a field's text means, or why it is refused.
 * @param {string} field @param {string} text @returns {{value?: string | number, fault?: string}}
 */
function readValue(field, text) {
  const hasTenths = field === "hitpoints" || field === "max_hit";
  if (text === "") return {};
  if (field === "style") return { value: text };
  if (hasTenths && text.toLowerCase() === "none") return { value: "none" };
  const [least, most] = field === "max_hit" ? [0, 1e6] : field === "hitpoints" ? [0.1, 1e9] : [1, 65535];
  const value = Number(text.replace(",", "."));
  if ((hasTenths ? /^\d+([.,]\d)?$/ : /^\d+$/).test(text) && value >= least && value <= most) return { value };
  return { fault: hasTenths ? `Give a number from ${least}, with one decimal at most, or none.` : `Give a whole number from ${least} to ${most}.` };
}

/** A spreadsheet would run text that starts like a formula. @param {Value} value */
function csvCell(value) {
  const text = String(value ?? "");
  const guarded = typeof value === "string" && /^[' ]*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** What tells a monster from all others, on this page and on a later one. @param {Omit<Correction, "values">} monster */
const keyOf = ({ id, name, level }) => (id === null ? JSON.stringify([name, level]) : String(id));

/** @param {Monster} monster */
const membersOf = ({ ids, name, level }) => (ids.length > 0 ? ids : [null]).map((id) => ({ id, name, level }));

class Edits {
  /** @type {Record<string, Correction>} */
  byKey = {};
  /** @type {string[]} */
  earlier = [];
  isKept = true;
  isDownloaded = true;

  /** @param {string} storageKey @param {Correction[]} inForce @param {() => void} changed */
  constructor(storageKey, inForce, changed) {
    this.storageKey = storageKey;
    this.inForce = Object.fromEntries(inForce.map((correction) => [keyOf(correction), correction]));
    this.changed = changed;
    try {
      this.byKey = JSON.parse(localStorage.getItem(storageKey) ?? "{}");
      // Those that have been applied since are edits no longer.
      for (const [key, { values }] of Object.entries(this.byKey)) {
        for (const field in values) if (this.inForce[key]?.values[field] === values[field]) delete values[field];
      }
    } catch {
      this.byKey = {};
    }
    this.save();
  }

  save() {
    for (const [key, { values }] of Object.entries(this.byKey)) if (Object.keys(values).length === 0) delete this.byKey[key];
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.byKey));
    } catch {
      this.isKept = false;
    }
  }

  /** @param {Monster} monster @returns {Values} */
  of({ ids, name, level }) {
    return this.byKey[keyOf({ id: ids[0] ?? null, name, level })]?.values ?? {};
  }

  /**
   * A value of `undefined` takes its edit back.
   * @param {Monster} monster @param {Record<string, string | number | undefined>} changes
   * @param {boolean} [goesOn] It is one step with the last, as the keystrokes of one number are.
   */
  set(monster, changes, goesOn) {
    if (!goesOn) this.earlier.push(JSON.stringify(this.byKey));
    for (const member of membersOf(monster)) {
      const { values } = (this.byKey[keyOf(member)] ??= { ...member, values: {} });
      for (const [field, value] of Object.entries(changes)) {
        if (value === undefined) delete values[field];
        else values[field] = value;
      }
    }
    this.commit();
  }

  undo() {
    this.byKey = JSON.parse(this.earlier.pop() ?? JSON.stringify(this.byKey));
    this.commit();
  }

  commit() {
    this.isDownloaded = false;
    this.save();
    this.changed();
  }

  /** The corrections that were in force, with the edits over them. @param {string[]} fields */
  toCsv(fields) {
    const all = { ...this.inForce };
    for (const [key, edit] of Object.entries(this.byKey)) all[key] = { ...edit, values: { ...all[key]?.values, ...edit.values } };
    // Without an id, it takes the combat level to tell namesakes apart.
    const rows = Object.values(all).map(({ id, name, level, values }) =>
      /** @type {Record<string, Value>} */ ({ id, name, ...(id === null && { combat_level: level }), ...values }));
    const columns = [...new Set(["id", "name", ...fields, ...rows.flatMap(Object.keys)])];
    return [columns, ...rows.map((row) => columns.map((column) => csvCell(row[column])))].map((cells) => `${cells.join(",")}\n`).join("");
  }
}
