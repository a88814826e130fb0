// A scatter plot, for the pointer and the keyboard. Its axes are square roots, or else logarithms.

/**
 * @template Item
 * @typedef {{x: number, y: number, item: Item, name: string, colour: string}} Point
 */

/** @template Item */
class Plot {
  static SIZE = 220;
  /** How far from a dot the pointer may be, and how close two dots are to look like one. */
  static REACH = 7;
  static OVERLAP = 1;
  /** @type {Point<Item> | undefined} */
  current;

  /**
   * @param {Element} parent
   * @param {{title: string, axes: [string, string], points: Point<Item>[], open: (items: Item[]) => void, atLeast?: number, isLog?: boolean}} options
   */
  constructor(parent, { title, axes, points, open, atLeast = 10, isLog = false }) {
    this.isLog = isLog;
    this.axes = axes;
    this.points = points;
    const [across, up] = /** @type {const} */ (["x", "y"]).map((axis) => points.reduce((most, point) => Math.max(most, point[axis]), atLeast));
    // Square roots compare two sides of one value, so both axes are the same.
    this.topX = isLog ? across : Math.max(across, up);
    this.topY = isLog ? up : this.topX;
    const figure = add(parent, "figure", "", isLog ? "large" : "");
    add(figure, "figcaption", title);
    this.svg = /** @type {SVGSVGElement} */ (draw(figure, "svg", {
      viewBox: `0 0 ${Plot.SIZE} 212`,
      tabindex: 0,
      role: "application",
      "aria-label": `${title}. The arrow keys move between dots, and Enter opens one`,
    }));
    this.caption = add(figure, "p", "", "pointed");
    this.caption.ariaLive = "polite";
    this.drawAxes();
    // One path for all the dots of a colour stays quick with any number of them.
    for (const colour of new Set(points.map((point) => point.colour))) {
      const dots = points.filter((point) => point.colour === colour).map((point) => this.dot(point));
      draw(this.svg, "path", { d: [...new Set(dots)].join(""), class: `dots ${colour}` });
    }
    this.own = draw(this.svg, "path", { class: "dots own" });
    this.ring = draw(this.svg, "circle", { r: 0, class: "ring" });

    const openCurrent = () => this.current && open(this.around(this.current).map((point) => point.item));
    this.svg.onpointermove = (event) => this.point(this.under(event));
    this.svg.onclick = (event) => {
      this.point(this.under(event));
      openCurrent();
    };
    this.svg.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") openCurrent();
      else if (event.key.startsWith("Arrow")) this.step(event.key);
      else return;
      event.preventDefault();
    };
  }

  /** @param {number} value @param {number} top */
  share = (value, top) => Math.min(this.isLog ? Math.log(Math.max(value, 1)) / Math.log(top) : Math.sqrt(Math.max(value, 0) / top), 1);
  /** @param {number} value */
  left = (value) => 34 + 176 * this.share(value, this.topX);
  /** @param {number} value */
  down = (value) => 186 - 176 * this.share(value, this.topY);
  /** @param {{x: number, y: number}} point */
  dot = ({ x, y }) => `M${this.left(x).toFixed(1)} ${this.down(y).toFixed(1)}h0`;

  drawAxes() {
    let [grid, lastX, lastY] = [`M34 10V186H210${this.isLog ? "" : "M34 186L210 10"}`, 0, 0];
    for (const tick of this.isLog ? [3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 1e5, 1e6] : [1, 10, 50, 100, 200, 400, 700, 1000, 2000, 4000, 10000, 40000]) {
      const gap = this.isLog ? 12 : 26;
      if (tick <= this.topX && this.left(tick) - this.left(lastX) >= gap) {
        grid += `M${this.left((lastX = tick))} 10V186`;
        draw(this.svg, "text", { x: this.left(tick), y: 197 }).textContent = String(tick);
      }
      if (tick <= this.topY && this.down(lastY) - this.down(tick) >= gap) {
        grid += `M34 ${this.down((lastY = tick))}H210`;
        draw(this.svg, "text", { x: 22, y: this.down(tick) + 3 }).textContent = String(tick);
      }
    }
    draw(this.svg, "path", { d: grid, class: "grid" });
    draw(this.svg, "text", { x: 122, y: 209 }).textContent = this.axes[0];
    draw(this.svg, "text", { transform: "translate(8 98) rotate(-90)" }).textContent = this.axes[1];
  }

  /** Draws a line through some places. @param {{x: number, y: number}[]} places */
  line(places) {
    draw(this.svg, "path", { d: `M${places.map(({ x, y }) => `${this.left(x)} ${this.down(y)}`).join("L")}`, class: "usual" });
  }

  /** Names the first few of these points that have room for it. @param {Point<Item>[]} points @param {number} most */
  label(points, most) {
    /** @type {Point<Item>[]} */
    const named = [];
    const covers = (/** @type {Point<Item>} */ a, /** @type {Point<Item>} */ b) =>
      a.name === b.name || (Math.abs(this.left(a.x) - this.left(b.x)) < 70 && Math.abs(this.down(a.y) - this.down(b.y)) < 5);
    for (const point of points) {
      if (named.length === most || named.some((other) => covers(point, other))) continue;
      named.push(point);
      // A ring shows which dot is meant, and the name runs towards the side that has room.
      const [x, y] = [this.left(point.x), this.down(point.y)];
      const side = x > Plot.SIZE * 0.7 ? -1 : 1;
      draw(this.svg, "circle", { cx: x, cy: y, r: 1.5, class: "named" });
      draw(this.svg, "text", { x: x + 2.2 * side, y: y + 1.3, class: `name ${side < 0 ? "end" : "start"}` }).textContent = point.name;
    }
  }

  /** Sets one place apart from the dots. @param {{x: number, y: number}} place */
  mark(place) {
    this.own.setAttribute("d", this.dot(place));
  }

  /** @param {Point<Item>} point @param {number} left @param {number} down */
  distance(point, left, down) {
    return Math.hypot(this.left(point.x) - left, this.down(point.y) - down);
  }

  /** @param {MouseEvent} event */
  under(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM()?.inverse());
    const near = this.points.filter((point) => this.distance(point, x, y) <= Plot.REACH);
    return near.sort((a, b) => this.distance(a, x, y) - this.distance(b, x, y)).at(0);
  }

  /** @param {Point<Item>} centre */
  around(centre) {
    return this.points.filter((point) => this.distance(point, this.left(centre.x), this.down(centre.y)) <= Plot.OVERLAP);
  }

  /** @param {string} key */
  step(key) {
    const sign = key === "ArrowRight" || key === "ArrowUp" ? 1 : -1;
    const isAcross = key === "ArrowRight" || key === "ArrowLeft";
    /** @param {Point<Item>} a @param {Point<Item>} b */
    const order = (a, b) => sign * (isAcross ? a.x - b.x || a.y - b.y : a.y - b.y || a.x - b.x);
    const from = this.current;
    this.point(this.points.filter((point) => !from || order(point, from) > 0).sort(order).at(0) ?? from);
  }

  /** @param {Point<Item> | undefined} point */
  point(point) {
    this.current = point;
    this.svg.style.cursor = point ? "pointer" : "";
    this.ring.setAttribute("r", point ? "4.5" : "0");
    if (!point) return void (this.caption.textContent = "");
    this.ring.setAttribute("transform", `translate(${this.left(point.x)} ${this.down(point.y)})`);
    const others = this.around(point).length - 1;
    this.caption.textContent =
      `${this.axes[1]} ${point.y}, ${this.axes[0]} ${point.x}: ${point.name}${others > 0 ? ` and ${others} more` : ""}`;
  }
}
