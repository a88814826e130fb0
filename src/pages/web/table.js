// A table that sorts and turns pages.

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(cell: HTMLElement, item: Item) => unknown} show
 * @property {(item: Item) => Value} key
 * @property {boolean} [largestFirst]
 * @property {string} [className]
 */

/** Numbers come before words. @param {string | number} a @param {string | number} b */
const compare = (a, b) => (typeof a === typeof b ? Number(a > b) - Number(a < b) : typeof a === "number" ? -1 : 1);

/** @template Item */
class Table {
  static PAGE = 50;
  /** @type {Item[]} */
  items = [];
  first = 0;

  /** @param {HTMLElement} home @param {Column<Item>[]} columns @param {Column<Item>} sortedBy */
  constructor(home, columns, sortedBy) {
    this.home = home;
    this.columns = columns;
    this.sortedBy = sortedBy;
    this.descends = Boolean(sortedBy.largestFirst);
    const above = this.addPager();
    const table = add(home, "table");
    const heading = add(add(table, "thead"), "tr");
    this.headings = columns.map((column) => {
      const cell = add(heading, "th", "", column.className);
      addButton(cell, column.title, () => this.sortBy(column), "plain");
      return cell;
    });
    this.body = add(table, "tbody");
    this.pagers = [above, this.addPager()];
    above.count.role = "status";
  }

  addPager() {
    const pager = add(this.home, "div", "", "pager");
    const [previous, next] = [-1, 1].map((step) => addButton(pager, step < 0 ? "Previous" : "Next", () => this.turn(step)));
    return { pager, previous, next, count: add(pager, "span", "", "count") };
  }

  /** @param {number} step */
  turn(step) {
    const first = this.first + step * Table.PAGE;
    if (first < 0 || first >= this.items.length) return;
    this.first = first;
    this.render();
    if (this.home.getBoundingClientRect().top < 0) this.home.scrollIntoView();
  }

  /** @param {Column<Item>} column */
  sortBy(column) {
    this.descends = column === this.sortedBy ? !this.descends : Boolean(column.largestFirst);
    this.sortedBy = column;
    this.show(this.items);
  }

  /** An item without a value comes last either way. @param {Item[]} items */
  show(items) {
    const sign = this.descends ? -1 : 1;
    const keyed = items.map((item) => ({ item, key: this.sortedBy.key(item) ?? null }));
    keyed.sort(({ key: a }, { key: b }) => (a === null || b === null ? Number(a === null) - Number(b === null) : sign * compare(a, b)));
    this.items = keyed.map(({ item }) => item);
    this.first = 0;
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] !== this.sortedBy ? null : this.descends ? "descending" : "ascending";
    });
    this.render();
  }

  render() {
    this.body.replaceChildren();
    for (const item of this.items.slice(this.first, this.first + Table.PAGE)) {
      const row = add(this.body, "tr");
      for (const column of this.columns) column.show(add(row, "td", "", column.className), item);
    }
    const last = Math.min(this.first + Table.PAGE, this.items.length);
    for (const { previous, next, count } of this.pagers) {
      count.textContent = last === 0 ? "None" : `${this.first + 1}-${last} of ${this.items.length}`;
      // A button that is disabled outright loses the keyboard's focus.
      previous.ariaDisabled = String(this.first === 0);
      next.ariaDisabled = String(last === this.items.length);
    }
    this.pagers[1].pager.hidden = this.items.length <= Table.PAGE;
  }
}
