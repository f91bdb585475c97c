// Draws a scene from `relief_core.lessons.scenes`. Every number in it was worked out there.

const LEFT = 62, TOP = 16, SIDE = 360; // the plane, in the picture's own units
const SHADOW_ROOM = 24; // beside each axis
const across = (x) => LEFT + (x / 100) * SIDE;
const up = (y) => TOP + (1 - y / 100) * SIDE;
const moveTo = (element, { x, y }) => (element.style.translate = `${across(x)}px ${up(y)}px`);
const line = (x1, y1, x2, y2, more = {}) => svg("line", { x1, y1, x2, y2, ...more });
const text = (x, y, words, more = {}) => svg("text", { x, y, ...more }, words);
const button = (label, onclick) => html("button", { type: "button", onclick }, label);
const listed = (rows) => new Intl.ListFormat("en-GB").format(rows.map((n) => String(n + 1)));
const place = ({ x, y }) => `(${(x / 100).toFixed(2)}, ${(y / 100).toFixed(2)})`;

function marker(label) {
  if (label === "A") return svg("circle", { class: label, r: 6 });
  return svg("path", { class: label, d: "M0-8 8 0 0 8-8 0Z" });
}

function sampleInAddress(count) {
  return Math.max(0, Math.min(parseInt(address.read("sample")) || 1, count) - 1);
}

// The server is told, so that it can bookmark the lesson.
function writeSample(query) {
  address.write("sample", query > 0 ? query + 1 : null);
  address.announce();
}

// The server works out the scene for the new k.
function choiceOfK({ ks }) {
  const onchange = () => {
    address.write("near", select.value === ks[0] ? null : select.value);
    address.announce();
  };
  const select = html("select", { onchange }, ...ks.map((k) => html("option", {}, k)));
  return { element: html("label", {}, "Neighbours k", select), select };
}

function axes() {
  const [bottom, right] = [up(0), across(100)];
  const ticks = [0, 20, 40, 60, 80, 100].flatMap((at) => [
    line(across(at), TOP, across(at), bottom),
    line(LEFT, up(at), right, up(at)),
    text(across(at), bottom + SHADOW_ROOM + 16, at / 100),
    text(LEFT - SHADOW_ROOM - 18, up(at), at / 100),
  ]);
  const titles = [
    text(across(50), bottom + SHADOW_ROOM + 20, "x", { class: "title" }),
    text(LEFT - SHADOW_ROOM - 22, up(50), "y", { class: "title" }),
  ];
  return svg("g", { class: "axes", "aria-hidden": true }, ...ticks, ...titles);
}

function legend(entries) {
  const boxed = (sign) => svg("svg", { viewBox: "-12 -12 24 24" }, sign);
  const entry = ([name, sign]) => html("span", {}, boxed(sign), name);
  return html("div", { class: "legend" }, ...Object.entries(entries).map(entry));
}

// The plane with its points, and beside it the query's sums. `aside` takes the weights.
class Board {
  constructor(root, palette) {
    for (const name in palette) root.style.setProperty(`--${name}`, palette[name]);
    this.links = svg("g", { class: "links" });
    this.dots = svg("g");
    this.ring = svg("circle", { class: "query", r: 13 });
    this.numbers = svg("g", { class: "numbers", "aria-hidden": true });
    const look = { class: "plane", viewBox: "0 0 440 432", role: "group", "aria-label": "Points" };
    this.plane = svg("svg", look, axes(), this.links, this.dots, this.ring, this.numbers);
    this.aside = html("div", { class: "aside" });
    this.heading = html("h3");
    this.sums = html("table");
    this.notes = html("p", { class: "notes" });
    const key = legend({
      A: marker("A"),
      B: marker("B"),
      query: svg("circle", { class: "query", r: 8 }),
      hits: line(-10, 0, 10, 0, { class: "hits" }),
      misses: line(-10, 0, 10, 0, { class: "misses" }),
    });
    this.working = html("div", { class: "working" }, this.heading, this.sums, this.notes);
    const sides = [html("div", {}, key, this.plane), html("div", {}, this.aside, this.working)];
    this.element = html("div", { class: "board" }, ...sides);
  }

  // Where a pointer is, in hundredths.
  locate({ clientX, clientY }) {
    const at = new DOMPoint(clientX, clientY).matrixTransform(this.plane.getScreenCTM().inverse());
    return { x: ((at.x - LEFT) / SIDE) * 100, y: (1 - (at.y - TOP) / SIDE) * 100 };
  }

  // The point that a pointer means, or -1. A finger need not be as exact as a mouse.
  pointAt(event) {
    const { x, y } = this.locate(event);
    const gaps = this.points.map((point) => Math.hypot(point.x - x, point.y - y));
    const reach = event.pointerType === "touch" ? 5.5 : 3.3;
    return gaps.lastIndexOf(Math.min(reach, ...gaps));
  }

  // `choose` is for the keyboard: it gets the point on which Enter or Space is pressed.
  drawPoints(points, choose) {
    this.points = points;
    while (this.dots.children.length > points.length) this.dots.lastChild.remove();
    points.forEach((point, n) => {
      const look = { class: "point", role: "button", tabindex: 0 };
      const dot = this.dots.children[n] ?? this.dots.appendChild(svg("g", look));
      const name = `Point ${n + 1}, class ${point.label}, at ${place(point)}`;
      if (dot.textContent !== name) {
        dot.replaceChildren(svg("title", {}, name), svg("circle", { r: 12 }), marker(point.label));
      }
      dot.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        choose(n);
      };
      moveTo(dot, point);
    });
  }

  // Without a frame, only the ring is drawn.
  drawQuery(query, frame) {
    const own = this.points[query];
    this.ring.style.display = own ? "" : "none";
    if (own) moveTo(this.ring, own);
    this.links.replaceChildren();
    this.numbers.replaceChildren();
    if (!frame) return;
    const neighbours = ["hits", "misses"].flatMap((kind) => frame[kind].map((n) => [kind, n]));
    const spacing = Math.min(5, (SHADOW_ROOM - 4) / neighbours.length);
    neighbours.forEach(([kind, n], rank) => {
      const [x1, y1, x2, y2] = [own, this.points[n]].flatMap(({ x, y }) => [across(x), up(y)]);
      // The shadows beside the axes are the diffs that the sums are made of.
      const [below, beside] = [up(0) + 9 + rank * spacing, LEFT - 9 - rank * spacing];
      const look = { class: kind, pathLength: 1 };
      const thin = { ...look, style: `stroke-width: ${Math.min(3, spacing * 0.75)}` };
      this.links.append(
        line(x1, y1, x2, y2, look),
        line(x1, below, x2, below, thin),
        line(beside, y1, beside, y2, thin),
      );
      this.numbers.append(text(...this.roomBeside(x2, y2, Math.atan2(y2 - y1, x2 - x1)), n + 1));
    });
    this.drawSums(query, frame);
  }

  // A number stands on the far side of its point, where no line runs, unless a point is there.
  roomBeside(x, y, away) {
    const angles = [0, 1, -1, 2, -2].map((turn) => away + turn);
    const spots = angles.map((angle) => [x + 16 * Math.cos(angle), y + 16 * Math.sin(angle)]);
    const isFree = ([a, b]) =>
      this.points.every((p) => Math.hypot(across(p.x) - a, up(p.y) - b) > 15);
    return spots.find(isFree) ?? spots[0];
  }

  drawSums(query, { hits, misses, sums, notes }) {
    const own = this.points[query];
    const row = (tag, ...cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
    const rows = sums.map((s) => row("td", s.feature, s.misses, "−", s.hits, "=", s.update));
    const head = row("th", "", "to the misses", "−", "to the hits", "=", "update");
    const named = (one, many, found) =>
      `The ${found.length > 1 ? `${many} are points` : `${one} is point`} ${listed(found)}.`;
    const who = rows.length ? [named("hit", "hits", hits), named("miss", "misses", misses)] : [];
    this.heading.textContent = `Query ${query + 1}: class ${own.label}, at ${place(own)}`;
    this.sums.replaceChildren(...(rows.length ? [head, ...rows] : []));
    this.notes.textContent = [...who, ...notes].join(" ");
  }
}
