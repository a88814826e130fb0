// One monster: its values, where they came from, and what they give.

const STYLES = ["melee", "ranged", "magic"];
const POWERS = ["strength", "ranged", "magic"];

/** Its values by field, as estimated. @param {Value[]} values */
const byField = (values) => Object.fromEntries(data.fields.map((field, at) => [field, values[at]]));

/** @param {Monster} monster @returns {Record<string, Value>} */
const edited = (monster) => ({ ...byField(monster.values), ...edits.of(monster) });

class Detail {
  /** @type {(() => void)[]} */
  updates = [];

  /** @param {HTMLElement} home @param {Monster} monster */
  constructor(home, monster) {
    this.monster = monster;
    home.replaceChildren();
    addButton(home, "Back to the list", () => reveal(find("#found")), "narrow link");
    add(add(home, "h2", `${monster.name ?? "(no name)"} `), "span", monster.grade, `grade ${monster.grade}`);
    add(home, "p", [monster.level !== null && `Combat level ${monster.level}`, idList(monster.ids, 40)].filter(Boolean).join(" \u00B7 "), "hint");
    if (monster.review) add(home, "p", `${monster.review[0].toUpperCase()}${spoken(monster.review.slice(1))}.`, "notice");

    const table = add(home, "table", "", "fields");
    const heading = add(add(table, "thead"), "tr");
    add(heading, "th");
    if (monster.present) add(heading, "th", "Server");
    for (const title of [monster.present ? "New" : "Value", "80% interval, and origin"]) add(heading, "th", title, "text");
    const body = add(table, "tbody");
    data.fields.forEach((field, at) => this.addField(add(body, "tr"), field, at));

    const lower = add(home, "div", "", "lower");
    const words = add(lower, "div");
    this.addResults(words);
    this.addActions(add(words, "div", "", "controls"));
    for (const note of monster.notes) add(words, "p", spoken(note), "hint");
    this.addRelatives(words);
    this.addPlot(lower);
    this.update();
  }

  update() {
    for (const update of this.updates) update();
  }

  /** @param {HTMLElement} row @param {string} field @param {number} at */
  addField(row, field, at) {
    const { monster } = this;
    add(row, "th", spoken(field), "text");
    if (monster.present) add(row, "td", monster.present[at] ?? "\u2013", "hint");
    const input = this.addInput(add(row, "td", "", "text"), field, at);
    const about = add(row, "td", "", "text about");
    const place = this.addInterval(about, field, at);
    const origin = add(about, "small");
    const fault = add(about, "small", "", "far");
    fault.id = `${field}-fault`;
    fault.role = "alert";
    input.setAttribute("aria-describedby", fault.id);

    let goesOn = false;
    const refuse = (/** @type {string | undefined} */ why) => {
      fault.textContent = why ?? "";
      input.ariaInvalid = String(Boolean(why));
    };
    input.onfocus = () => (goesOn = false);
    input.oninput = () => {
      const text = input.value.trim();
      const read = readValue(field, text);
      refuse(read.fault);
      // What was typed on the way to a refused value is no edit either.
      if (read.fault && goesOn) edits.undo();
      if (!read.fault) edits.set(monster, { [field]: read.value === monster.values[at] ? undefined : read.value }, goesOn);
      goesOn = !read.fault && field !== "style";
    };
    input.onblur = () => input.value.trim() === "" && this.update();
    this.updates.push(() => {
      const [value, isEdited] = [edited(monster)[field], field in edits.of(monster)];
      if (input !== document.activeElement) {
        input.value = String(value ?? "");
        refuse(undefined);
      }
      input.classList.toggle("edited", isEdited);
      const [kind, interval] = [monster.kinds[at], monster.intervals[at]];
      const source = [interval ? `${kind}, ${[...new Set(interval)].join(" to ")}` : kind, monster.places[at]].filter(Boolean).join(": ");
      origin.textContent = isEdited ? `your edit; was ${monster.values[at] ?? "absent"}${source && ` (${source})`}` : source;
      place(Number(value));
    });
  }

  /** @param {HTMLElement} cell @param {string} field @param {number} at */
  addInput(cell, field, at) {
    const input = add(cell, field === "style" ? "select" : "input");
    input.id = `edit-${field}`;
    input.ariaLabel = spoken(field);
    input.inputMode = "decimal";
    if (field === "style") for (const style of this.monster.values[at] ? STYLES : ["", ...STYLES]) add(input, "option", style);
    return input;
  }

  /** Returns what moves its dot. The five levels share one scale. @param {HTMLElement} cell @param {string} field @param {number} at */
  addInterval(cell, field, at) {
    const { values, intervals } = this.monster;
    const highest = (/** @type {number} */ at) => Math.max(Number(values[at]), intervals[at]?.[1] ?? 0);
    if (at >= 5 && !intervals[at]) return () => {};
    const top = 1.05 * Math.max(10, ...(field === "hitpoints" ? [at] : [0, 1, 2, 3, 4]).map(highest));
    const share = (/** @type {number} */ value) => `${100 * Math.min((value || 0) / top, 1)}%`;
    const [low, high] = intervals[at] ?? [0, 0];
    const bar = add(cell, "div", "", "bar");
    Object.assign(add(bar, "span", "", "range").style, { left: share(low), width: share(high - low) });
    const dot = add(bar, "span", "", "value");
    return (/** @type {number} */ value) => void (dot.style.left = share(value));
  }

  /** @param {HTMLElement} home */
  addResults(home) {
    const [level, hit] = ["gives-level", "gives-hit"].map((id) => Object.assign(add(home, "p", "", "result"), { id, role: "status" }));
    /** @param {HTMLElement} line @param {string} what @param {number} given @param {Value} wanted @param {boolean} agrees */
    const show = (line, what, given, wanted, agrees) => {
      line.replaceChildren(`These levels give ${what} `);
      add(line, "strong", given, typeof wanted !== "number" ? "" : agrees ? "near" : "far");
      line.append(typeof wanted !== "number" ? "." : agrees ? ", as they should." : `. It should be ${wanted}.`);
    };
    this.updates.push(() => {
      const values = edited(this.monster);
      const [attack, strength, defence, ranged, magic, hitpoints] = data.fields.map((field) => Math.max(1, Math.floor(Number(values[field]) || 1)));
      const given = combatLevel({ attack, strength, defence, ranged, magic, hitpoints });
      show(level, "combat level", given, this.monster.level, given === this.monster.level);
      const style = Math.max(0, STYLES.indexOf(String(values.style)));
      const own = Math.max(0, exactMaxHit([strength, ranged, magic][style], this.monster.bonuses[style])) / 10;
      // A whole hit may have been rounded down.
      show(hit, "a hit of", own, values.max_hit, own === values.max_hit || Math.floor(own) === values.max_hit);
    });
  }

  /** @param {HTMLElement} home */
  addActions(home) {
    const { monster } = this;
    const levels = () => Object.fromEntries(data.fields.slice(0, 5).map((field) => [field, edited(monster)[field] ?? undefined]));
    addButton(home, "Accept these levels", () => edits.set(monster, levels()));
    addButton(home, "Reset", () => edits.set(monster, Object.fromEntries(data.fields.map((field) => [field, undefined]))));
  }

  /** @param {HTMLElement} home */
  addRelatives(home) {
    for (const { level, values, origin } of this.monster.relatives) {
      const known = data.fields.slice(0, 6).flatMap((field, at) => (values[at] === null ? [] : `${field} ${values[at]}`));
      add(add(home, "p", `Its namesake of level ${level} has ${known.join(", ")}.`), "small", origin);
    }
  }

  /** @param {HTMLElement} home */
  addPlot(home) {
    const { level } = this.monster;
    if (!level) return;
    const [from, to] = [Math.max(1, Math.floor(level * 0.85)), Math.ceil(level * 1.15)];
    const placeOf = (/** @type {Monster} */ monster) => {
      const values = edited(monster);
      return { x: Number(values[POWERS[STYLES.indexOf(String(values.style))]] ?? 0), y: Number(values.defence ?? 0) };
    };
    const points = data.monsters.flatMap((other, entry) =>
      other !== this.monster && Number(other.level) >= from && Number(other.level) <= to
        ? { ...placeOf(other), item: entry, name: other.name ?? idList(other.ids, 1), colour: other.grade === "exact" ? "near" : "faint" }
        : []);
    const own = placeOf(this.monster);
    const title = `Among combat levels ${from} to ${to}. Blue is exact.`;
    const plot = new Plot(home, { title, axes: ["main level", "defence"], points, open: openMonsters, atLeast: Math.max(10, own.x, own.y, level) });
    this.updates.push(() => plot.mark(placeOf(this.monster)));
  }
}
