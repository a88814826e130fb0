// One monster: its findings, its values, and a fight with it before and after the plan.

const LEVELS = ["attack", "strength", "defence", "ranged", "magic"];
const POWERS = ["strength", "ranged", "magic"];

class Detail {
  /** @type {Map<string, FieldRow>} */
  rows = new Map();

  /** @param {HTMLElement} home @param {Details} details */
  constructor(home, details) {
    this.keys = details.keys;
    this.hasServer = list.heading !== null;
    home.replaceChildren();
    const top = add(home, "div", "", "top");
    const steps = add(top, "div", "", "controls steps");
    addButton(steps, "Back to the list", closeDetail, "narrow");
    addButton(steps, "Previous", () => step(-1)).title = "Page Up";
    addButton(steps, "Next", () => step(1)).title = "Page Down";
    this.title = add(top, "h2");
    this.fights = add(top, "div", "", "fights");
    this.fights.role = "status";
    this.remarks = add(home, "div");

    const table = add(home, "table", "", "fields");
    const heading = add(add(table, "thead"), "tr");
    add(heading, "th");
    if (this.hasServer) add(heading, "th", "Now");
    add(heading, "th", this.hasServer ? "After" : "Value");
    add(heading, "th", "Yours", "text live");
    add(heading, "th", "Why, and where", "text about");
    this.body = add(table, "tbody");
    add(home, "p", "Type a value in hitpoints, or keep, and press Enter. An empty field takes yours back. Page Down opens the next monster, and Escape goes to the list.", "hint live");

    const lower = add(home, "div", "", "lower");
    this.words = add(lower, "div");
    this.plot = add(lower, "div");
    this.show(details);
  }

  /** Updates it in place, so that the keyboard stays where it is. @param {Details} details */
  show(details) {
    this.title.replaceChildren(`${details.name ?? "(no name)"} `);
    add(this.title, "span", details.grade, `grade ${details.grade}`);
    add(this.title, "small", [details.level !== null && `Combat level ${details.level}`, idList(idsOf(details.keys), 6)].filter(Boolean).join(" \u00B7 "));
    this.showFights(details.fights);
    this.showRemarks(details);
    this.showFields(details.fields);
    this.words.replaceChildren();
    for (const note of details.notes) add(this.words, "p", sentence(spoken(note)), "hint");
    for (const { level, values, origin } of details.relatives) {
      const known = data.fields.flatMap((field, at) => (values[at] === null ? [] : `${spoken(field)} ${values[at]}`));
      add(add(this.words, "p", `Its namesake of level ${level} has ${known.join(", ")}.`), "small", origin);
    }
    this.showPlot(details);
  }

  /** @param {(Fight | null)[]} fights */
  showFights([before, after]) {
    this.fights.replaceChildren();
    const player = (after ?? before)?.player;
    if (player === undefined) return;
    add(this.fights, "small", `A level ${player} player in melee${this.hasServer ? ", now and after the plan" : ""}`);
    /** @type {[string, (fight: Fight) => string][]} */
    const figures = [["hits", (fight) => `${fight.hitChance}%`], ["kills it in", (fight) => `${fight.seconds} s`], ["loses a minute", (fight) => `${fight.damageAMinute} hp`]];
    for (const [label, spell] of figures) {
      const [old, next] = [before, after].map((fight) => (fight ? spell(fight) : NO_VALUE));
      add(add(this.fights, "span", `${label} `), "strong", !this.hasServer || old === next ? next : `${old} \u2192 ${next}`);
    }
  }

  /** @param {Details} details */
  showRemarks({ keys, review, findings, sharers, getsRecord }) {
    const hadFocus = this.remarks.contains(document.activeElement);
    this.remarks.replaceChildren();
    if (review && findings.length === 0) add(this.remarks, "p", sentence(spoken(review)), "notice");
    for (const { field, text, isFixed } of findings) {
      const line = add(this.remarks, "div", "", isFixed ? "notice finding fixed" : "notice finding");
      add(line, "span", sentence(spoken(text)) + (isFixed ? " The plan fixes it." : ""));
      if (!isFixed) addDecisions(add(line, "span", "", "controls live"), "", { keys, field });
    }
    if (findings.filter((finding) => !finding.isFixed).length > 1) addDecisions(add(this.remarks, "div", "", "controls live"), " all", { keys });
    if (getsRecord) add(this.remarks, "p", "It gets a record of its own.", "hint");
    if (sharers.length > 0) add(this.remarks, "p", `It shares its record, so a change also reaches ${sharers.join(", ")}.`, "hint sharers");
    if (hadFocus) find("#detail").focus({ preventScroll: true });
  }

  /** @param {FieldData[]} fields */
  showFields(fields) {
    const levels = fields.filter(({ field }) => LEVELS.includes(field));
    const top = 1.05 * Math.max(10, ...levels.map(({ ours, interval }) => interval?.[1] ?? Number(ours)));
    for (const [name, row] of this.rows) row.row.hidden = !fields.some(({ field }) => field === name);
    for (const field of fields) {
      const save = (/** @type {string} */ text) => decide({ verb: "edit", keys: this.keys, field: field.field, text });
      const row = this.rows.get(field.field) ?? new FieldRow(add(this.body, "tr"), field.field, this.hasServer, save);
      this.rows.set(field.field, row);
      row.show(field, LEVELS.includes(field.field) ? top : 0);
    }
  }

  /** @param {Details} details */
  showPlot({ level, keys, fields }) {
    this.plot.replaceChildren();
    if (!level) return;
    const [from, to] = [Math.max(1, Math.floor(level * 0.85)), Math.ceil(level * 1.15)];
    const placeOf = (/** @type {Value[]} */ values) => {
      const value = (/** @type {string} */ field) => values[data.fields.indexOf(field)];
      return { x: Number(value(POWERS[Math.max(0, STYLES.indexOf(String(value("style"))))]) ?? 0), y: Number(value("defence") ?? 0) };
    };
    const others = list.monsters.filter((other) => other.keys[0] !== keys[0] && Number(other.level) >= from && Number(other.level) <= to);
    const points = others.map((other) => (
      { ...placeOf(other.after), item: other.keys[0], name: other.name ?? other.keys[0], colour: other.grade === "exact" ? "near" : "faint" }));
    // A server with ratings has no levels to plot.
    if (points.every((point) => point.y === 0)) return;
    const own = placeOf(fields.map((field) => field.after));
    const title = `Among combat levels ${from} to ${to}. Blue is exact.`;
    new Plot(this.plot, { title, axes: ["main level", "defence"], points, open: listOnly, atLeast: Math.max(10, own.x, own.y, level) }).mark(own);
  }
}
