// The sandbox. An edit shows at once and goes into the address; the server answers with the scene.

const ADDING = "Click to add a point. Click one to make it the query, or drag it with the mouse.";
const TOOLS = {
  "Add A": ADDING,
  "Add B": ADDING,
  Relabel: "Click a point to give it the other class.",
  Remove: "Click a point to remove it.",
};

// `relief_core.lessons.points.read` reads this back.
const linkOf = (points) => points.map(({ label, x, y }) => `${label}${x}-${y}`).join("_") || "none";

// The weights as bars on a fixed scale, so that an edit's effect can be seen.
class Bars {
  constructor() {
    this.element = html("div", { class: "bars" });
  }

  draw(weights) {
    if (this.element.children.length !== weights.length) {
      const track = () => html("div", { class: "track" }, html("div"));
      const row = ({ feature }) => html("div", {}, html("span", {}, feature), track(), html("b"));
      this.element.replaceChildren(...weights.map(row));
    }
    weights.forEach(({ value, text }, f) => {
      const [, track, number] = this.element.children[f].children;
      track.firstChild.style.scale = `${value} 1`;
      track.firstChild.style.background = `var(${value < 0 ? "--hits" : "--misses"})`;
      number.textContent = text;
    });
  }
}

export default component((root, scene) => {
  let { points, link } = scene;
  let query = sampleInAddress(points.length);
  let tool, drag;
  const earlier = [];

  const board = new Board(root, scene.palette);
  const bars = new Bars();
  const hint = html("p", { class: "hint", role: "status" });
  const lack = html("p", {}, "Relief needs both classes, and three points in all.");
  const tools = Object.keys(TOOLS).map((name) => button(name, () => take(name)));
  const undo = button("Undo", () => send(...earlier.pop()));
  const starts = Object.entries(scene.starts).map(([name, start]) =>
    button(name, () => edit(start, 0)),
  );
  const group = (label, ...parts) => html("div", { role: "group", "aria-label": label }, ...parts);
  const k = choiceOfK(scene);
  const presets = group("Start from", "Start from", ...starts);
  const controls = [group("Tool", ...tools), undo, k.element, presets];
  board.plane.after(hint);
  board.aside.append(html("h3", {}, "Weights: the mean update of all queries"), bars.element, lack);
  root.append(html("div", { class: "controls" }, ...controls), board.element);
  take("Add A");

  function take(name) {
    tool = name;
    for (const each of tools) each.ariaPressed = each.textContent === name;
    hint.textContent = TOOLS[name];
    board.plane.style.cursor = name.startsWith("Add") ? "crosshair" : "";
  }

  function draw() {
    // Until the server has answered the latest edit, its numbers are faded and its lines hidden.
    const answered = scene.link === link && !drag?.to;
    if (answered) points = scene.points;
    query = Math.max(0, Math.min(query, points.length - 1));
    board.element.ariaBusy = !answered;
    board.drawPoints(drag?.to ? points.with(drag.n, drag.to) : points, act);
    board.drawQuery(query, answered && scene.frames[query]);
    board.working.hidden = !scene.frames.length;
    lack.hidden = !board.working.hidden;
    bars.draw(scene.weights);
    undo.disabled = !earlier.length;
  }

  function send(edited, chosen) {
    [points, query, link] = [edited, chosen, linkOf(edited)];
    hint.textContent = TOOLS[tool];
    address.write("points", link);
    writeSample(query);
    draw();
  }

  function edit(edited, chosen) {
    earlier.push([points, query]);
    send(edited, chosen);
  }

  function act(n) {
    if (tool === "Remove") {
      edit(points.toSpliced(n, 1), Math.max(0, n <= query ? query - 1 : query));
    } else if (tool === "Relabel") {
      edit(points.with(n, { ...points[n], label: points[n].label === "A" ? "B" : "A" }), n);
    } else {
      writeSample((query = n));
      draw();
    }
  }

  function add(event) {
    const { x, y } = board.locate(event);
    if (Math.min(x, y) < -3 || Math.max(x, y) > 103) return; // on the axes' labels
    if (points.length < scene.most) {
      edit([...points, { label: tool.at(-1), ...onGrid(event) }], points.length);
    } else {
      hint.textContent = `The sandbox holds ${scene.most} points. Remove one to add another.`;
    }
  }

  function onGrid(event) {
    const { x, y } = board.locate(event);
    const snap = (value) => Math.max(0, Math.min(100, Math.round(value)));
    return { x: snap(x), y: snap(y) };
  }

  // A finger that moves scrolls the page, so only a mouse or a pen drags.
  board.plane.onpointerdown = (event) => {
    drag = event.button ? null : { n: board.pointAt(event), from: event };
    if (drag) board.plane.setPointerCapture(event.pointerId);
  };
  board.plane.onpointermove = (event) => {
    if (!drag || drag.n < 0 || event.pointerType === "touch") return;
    if (!drag.to && Math.hypot(event.x - drag.from.x, event.y - drag.from.y) < 5) return;
    query = drag.n;
    drag.to = { ...points[drag.n], ...onGrid(event) };
    draw();
  };
  board.plane.onpointerup = (event) => {
    if (!drag) return;
    const { n, to } = drag;
    drag = null;
    if (to) edit(points.with(n, to), n);
    else if (n >= 0) act(n);
    else if (tool.startsWith("Add")) add(event);
  };
  board.plane.onpointercancel = () => {
    drag = null;
    draw();
  };

  return (data) => {
    scene = data;
    k.select.value = scene.k;
    // Back and Forward change the address too. An answer to an earlier edit does not match it.
    if (scene.link === address.read("points")) link = scene.link;
    draw();
  };
});
