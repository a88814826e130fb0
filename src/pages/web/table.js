// A table that sorts and turns pages. Both are kept in the controls `sort` and `page`.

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

  /**
   * @param {HTMLElement} home @param {Column<Item>[]} columns @param {Column<Item>} usualOrder
   * @param {(values: Record<string, string>) => void} setControls
   */
  constructor(home, columns, usualOrder, setControls) {
    this.home = home;
    this.columns = columns;
    this.usualOrder = usualOrder;
    this.setControls = setControls;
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
    this.setControls({ page: String(first / Table.PAGE + 1) });
    if (this.home.getBoundingClientRect().top < 0) this.home.scrollIntoView();
  }

  /** The column that it is sorted by, whose title has a minus before it where it descends. */
  order() {
    const saved = find("#sort").value;
    const column = this.columns.find((column) => column.title === saved.replace(/^-/, ""));
    return column ? { column, descends: saved.startsWith("-") } : { column: this.usualOrder, descends: Boolean(this.usualOrder.largestFirst) };
  }

  /** @param {Column<Item>} column */
  sortBy(column) {
    const now = this.order();
    const descends = column === now.column ? !now.descends : column.largestFirst;
    this.setControls({ sort: `${descends ? "-" : ""}${column.title}`, page: "" });
  }

  /** @param {Item} item */
  pageOf(item) {
    return String(Math.floor(Math.max(0, this.items.indexOf(item)) / Table.PAGE) + 1);
  }

  /** An item without a value comes last either way. @param {Item[]} items */
  show(items) {
    const { column, descends } = this.order();
    const sign = descends ? -1 : 1;
    const keyed = items.map((item) => ({ item, key: column.key(item) ?? null }));
    keyed.sort(({ key: a }, { key: b }) => (a === null || b === null ? Number(a === null) - Number(b === null) : sign * compare(a, b)));
    this.items = keyed.map(({ item }) => item);
    const page = Math.min(Math.floor(Number(find("#page").value)) || 1, Math.ceil(items.length / Table.PAGE));
    this.first = Math.max(0, page - 1) * Table.PAGE;
    this.headings.forEach((heading, at) => {
      heading.ariaSort = this.columns[at] !== column ? null : descends ? "descending" : "ascending";
    });
    this.render();
  }

  render() {
    // The rows are made anew, so the keyboard goes back to the button in the same place.
    const buttons = () => [...this.body.querySelectorAll("button")];
    const focused = buttons().findIndex((button) => button === document.activeElement);
    this.body.replaceChildren();
    for (const item of this.items.slice(this.first, this.first + Table.PAGE)) {
      const row = add(this.body, "tr");
      for (const column of this.columns) column.show(add(row, "td", "", column.className), item);
    }
    buttons()[focused]?.focus({ preventScroll: true });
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
