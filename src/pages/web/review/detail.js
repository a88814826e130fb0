// One monster: its findings, its values, and a fight with it before and after the plan.

const LEVELS = ["attack", "strength", "defence", "ranged", "magic"];
/** @type {Record<Kind, string>} */
const KINDS = { unasked: "a gap", safe: "safe", sure: "needs a look", guess: "a guess", custom: "custom", never: "set in code" };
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
    add(heading, "th", "Why", "text about");
    this.body = add(table, "tbody");
    add(home, "p", "Type a value in hitpoints, a change such as +20% or x2, or keep, and press Enter. An empty field takes yours back. Page Down opens the next monster, and Escape goes to the list.", "hint live");

    const lower = add(home, "div", "", "lower");
    this.words = add(lower, "div");
    this.plot = add(lower, "div");
    this.show(details);
  }

  /** Updates it in place, so that the keyboard stays where it is. @param {Details} details */
  show(details) {
    this.title.replaceChildren(`${details.name ?? "(no name)"} `);
    add(this.title, "span", gradeInWords(details.grade), `grade ${details.grade}`);
    add(this.title, "small", [details.level !== null && `Combat level ${details.level}`, idList(idsOf(details.keys), 6)].filter(Boolean).join(" \u00B7 "));
    this.showFights(details.fights);
    this.showRemarks(details);
    this.showFields(details);
    this.words.replaceChildren();
    for (const note of details.notes) add(this.words, "p", sentence(note.includes(", line ") ? note : spoken(note)), "hint");
    for (const { level, values, origin } of details.relatives) {
      const known = data.fields.flatMap((field, at) => (values[at] === null ? [] : `${spoken(field)} ${values[at]}`));
      add(add(this.words, "p", `Its namesake of level ${level} has ${known.join(", ")}.`), "small", origin);
    }
    this.showPlot(details);
  }

  /** @param {Fight[]} fights */
  showFights([before, after]) {
    this.fights.replaceChildren();
    const whom = { max: "A maxed player", sheet: "Your player" }[after.player] ?? `A level ${after.player} player in melee`;
    add(this.fights, "small", `${whom}${this.hasServer ? ", now and after the plan" : ""}`);
    /** @type {[string, (fight: Fight) => Value][]} */
    const figures = [
      ["hits", (fight) => `${fight.hitChance}%`],
      ["kills it in", (fight) => `${fight.seconds} s`],
      ["loses", (fight) => `${fight.damage} hp`],
      ["Its levels give combat level", (fight) => fight.level],
      ["and a hit of", (fight) => fight.hit],
    ];
    for (const [label, spell] of figures.filter(([, spell]) => spell(after) !== null)) {
      const [old, next] = [spell(before), spell(after)];
      add(add(this.fights, "span", `${label} `), "strong", old === next || old === null ? next : `${old} \u2192 ${next}`);
    }
  }

  /** @param {Details} details */
  showRemarks({ keys, fields, review, findings, sharers, getsRecord, custom }) {
    const hadFocus = this.remarks.contains(document.activeElement);
    this.remarks.replaceChildren();
    if (custom) add(this.remarks, "p", `It is custom, as ${custom}.`, "hint");
    else if (review && findings.length === 0) add(this.remarks, "p", sentence(spoken(review)), "notice");
    for (const { field, text, consequence, kind, isFixed, obstacle } of findings) {
      const line = add(this.remarks, "div", "", isFixed ? "notice finding fixed" : "notice finding");
      const words = add(line, "span", `${[text, consequence, isFixed && "the plan fixes it", obstacle && `it cannot be fixed yet, as ${obstacle}`].flatMap((part) => (part ? sentence(part) : [])).join(" ")} `);
      if (!isFixed) add(words, "span", KINDS[kind], `grade ${kind}`);
      if (!isFixed && kind !== "never") addDecisions(add(line, "span", "", "controls live"), "", { keys, field });
    }
    const [openCount, all] = [findings.filter((finding) => !finding.isFixed).length, add(this.remarks, "div", "", "controls live")];
    if (openCount > 1) addDecisions(all, " all", { keys });
    else if (openCount > 0 || (this.hasServer && fields.some(({ before, after }) => before !== after))) addKeep(all, " all", { keys });
    if (getsRecord) add(this.remarks, "p", "It gets a record of its own.", "hint");
    if (sharers.length > 0) add(this.remarks, "p", `It shares its record, so a change also reaches ${sharers.join(", ")}.`, "hint sharers");
    if (hadFocus) find("#detail").focus({ preventScroll: true });
  }

  /** @param {Details} details */
  showFields({ name, fields, fights: [before, after], killTime }) {
    const levels = fields.filter(({ field }) => LEVELS.includes(field));
    const top = 1.05 * Math.max(10, ...levels.map(({ after, interval }) => interval?.[2] ?? Number(after)));
    const why = data.isLive ? "Type seconds, and health and defence follow." : null;
    const all = [...fields, { field: "kill_time", before: before.seconds, after: after.seconds, interval: null, why, places: [], correction: killTime }];
    for (const [name, row] of this.rows) row.row.hidden = !all.some(({ field }) => field === name);
    for (const field of all) {
      const save = (/** @type {string} */ text) => edit(name, { verb: "edit", keys: this.keys, field: field.field, text });
      const row = this.rows.get(field.field) ?? new FieldRow(add(this.body, "tr"), field.field, this.hasServer, save);
      this.rows.set(field.field, row);
      row.show(field, LEVELS.includes(field.field) ? top : 0);
      const hasNewLevel = levels.some(({ field, correction }) => POWERS.includes(field) && correction !== null);
      if (field.field === "max_hit" && hasNewLevel && after.hit !== null && Math.floor(after.hit) !== Math.floor(Number(field.after))) row.offer("Your levels give another hit.", after.hit);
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
    const title = `Among combat levels ${from} to ${to}. Blue is not guessed.`;
    new Plot(this.plot, { title, axes: ["main level", "defence"], points, open: listOnly, atLeast: Math.max(10, own.x, own.y, level) }).mark(own);
  }
}
