// The samples in a plane. They glide from one list's map to the next.

const GLIDE = 320; // milliseconds
const MARGIN = 14; // pixels
const CORNERS = [0, 4, 4, 3, 3, 5, 6]; // of each class's mark; 0 is a circle
const TURNS = [0, 0, 1 / 8, 0, 1 / 2, 0, 0];

const bytes = (packed) => Uint8Array.from(atob(packed), (each) => each.charCodeAt(0));

function unpacked(cell) {
  const values = new Int8Array(bytes(cell.points).buffer);
  const points = Array.from({ length: values.length / 2 }, (_, n) => [values[2 * n], values[2 * n + 1]]);
  const isFlat = points.every(([, y]) => y === 0);
  // One feature gives a line, so its samples are spread evenly across it to be seen.
  return isFlat ? { isFlat, points: points.map(([x], n) => [x, 70 * (((n * 0.618) % 1) - 0.5)]) } : { points };
}

// Components have no direction of their own. This turns and mirrors a map to lie as the last one
// did (Procrustes), or the samples would flip over at every step.
function aligned(points, former, mayTurn) {
  const fits = [1, -1].map((mirror) => {
    let along = 0;
    let across = 0;
    points.forEach(([x, y], n) => {
      along += x * former[n][0] + mirror * y * former[n][1];
      across += x * former[n][1] - mirror * y * former[n][0];
    });
    if (!mayTurn) across = 0;
    return { mirror, angle: Math.atan2(across, along), fit: Math.hypot(along, across) };
  });
  const { mirror, angle } = fits[0].fit >= fits[1].fit ? fits[0] : fits[1];
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map(([x, y]) => [cos * x - sin * mirror * y, sin * x + cos * mirror * y]);
}

function fitted(points, width, height) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [xs, ys].flatMap((all) => [Math.min(...all), Math.max(...all)]);
  const scale = Math.min(
    (width - 2 * MARGIN) / (right - left || 1),
    (height - 2 * MARGIN) / (bottom - top || 1),
  );
  return points.map(([x, y]) => [
    width / 2 + scale * (x - (left + right) / 2),
    height / 2 + scale * (y - (top + bottom) / 2),
  ]);
}

function trace(context, [x, y], radius, kind) {
  const corners = CORNERS[kind % CORNERS.length];
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, 2 * Math.PI);
  for (let n = 0; n < corners; n++) {
    const angle = 2 * Math.PI * (n / corners + TURNS[kind % TURNS.length]);
    context.lineTo(x + 1.25 * radius * Math.sin(angle), y - 1.25 * radius * Math.cos(angle));
  }
  context.closePath();
}

function mapView(tell, signal) {
  const canvas = html("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Map of the samples. The arrow keys go through them, and Enter opens one.",
    onpointermove: (event) => point(nearest(event)),
    onpointerleave: () => point(-1),
    onblur: () => point(-1),
    onclick: (event) => tell("sample", data.rows[nearest(event)] ?? null),
    onkeydown: step,
  });
  const legend = html("footer");
  const tip = html("output");
  let data, cell, wrong, goal, from, places, frame, drawnLegend;
  let began = 0;
  let pointed = -1;

  function nearest({ offsetX, offsetY }) {
    const gaps = places.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = Math.min(...gaps);
    return least < MARGIN ? gaps.indexOf(least) : -1;
  }

  function step(event) {
    const move = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") tell("sample", data.rows[pointed] ?? null);
    if (!move) return;
    event.preventDefault();
    point((pointed + move + places.length) % places.length);
  }

  function point(place) {
    if (place === pointed) return;
    pointed = place;
    tip.textContent = [data.ids[place], data.legend?.[data.kinds[place]]].filter(Boolean).join(" · ");
    canvas.style.cursor = place < 0 ? "" : "pointer";
    paint();
  }

  function paint() {
    cancelAnimationFrame(frame);
    const { clientWidth: width, clientHeight: height } = canvas;
    const share = Math.min(1, (performance.now() - began) / GLIDE);
    const eased = 1 - (1 - share) ** 3;
    places = fitted(goal, width, height).map((end, n) =>
      end.map((value, axis) => (from ? from[n][axis] + eased * (value - from[n][axis]) : value)),
    );
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const ink = getComputedStyle(canvas).color;
    const radius = places.length > 300 ? 3 : places.length > 120 ? 4 : 5;
    const ring = (place, extra, lineWidth) => {
      trace(context, places[place], radius + extra, 0);
      Object.assign(context, { strokeStyle: ink, lineWidth }).stroke();
    };
    const chosen = data.rows.indexOf(data.sample);
    for (const [row, kind] of chosen < 0 ? [] : data.neighbours) {
      const other = places[data.rows.indexOf(row)];
      if (!other) continue;
      context.beginPath();
      context.moveTo(...places[chosen]);
      context.lineTo(...other);
      context.setLineDash(kind === "miss" ? [4, 3] : []);
      context.strokeStyle = kind === "miss" ? data.palette.miss : data.palette.kept;
      context.stroke();
    }
    context.setLineDash([]);
    context.globalAlpha = 0.85;
    places.forEach((place, n) => {
      trace(context, place, radius, data.legend ? data.kinds[n] : 0);
      context.fillStyle = data.colours[data.kinds[n]];
      context.fill();
    });
    context.globalAlpha = 0.6;
    places.forEach((_, n) => (wrong[n >> 3] >> (n & 7)) & 1 && ring(n, 2.5, 1));
    context.globalAlpha = 1;
    for (const place of [chosen, pointed]) if (place >= 0) ring(place, 5, 2);
    if (share < 1) frame = requestAnimationFrame(paint);
  }

  function swatch(kind) {
    const mark = html("canvas", { width: 24, height: 24 });
    const context = mark.getContext("2d");
    trace(context, [12, 12], 9, kind);
    Object.assign(context, { fillStyle: data.colours[kind] }).fill();
    return mark;
  }

  function legendEntries() {
    if (!data.legend) {
      const [name, low, high] = data.scale;
      const ramp = html("i", { class: "ramp" });
      ramp.style.background = `linear-gradient(to right, ${data.colours})`;
      return [html("span", {}, `${name}: ${low}`, ramp, high)];
    }
    const entries = data.legend.map((name, kind) => html("span", {}, swatch(kind), name));
    const ringed = html("span", {}, html("i", { class: "ring" }), "predicted wrongly");
    return wrong.length ? [...entries, ringed] : entries;
  }

  function show(next, nextCell) {
    data = next;
    wrong = bytes(nextCell.wrong);
    if (nextCell.points !== cell?.points) {
      const { points, isFlat } = unpacked(nextCell);
      const isSameRows = goal?.length === points.length;
      const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
      from = isSameRows && !isStill ? places : null;
      goal = isSameRows ? aligned(points, goal, !isFlat) : points;
      began = performance.now();
    }
    cell = nextCell;
    const wanted = JSON.stringify([data.legend, data.scale, wrong.length]);
    if (wanted !== drawnLegend) legend.replaceChildren(...legendEntries());
    drawnLegend = wanted;
    paint();
  }

  const resizing = new ResizeObserver(() => goal && paint());
  resizing.observe(canvas);
  signal.addEventListener("abort", () => (resizing.disconnect(), cancelAnimationFrame(frame)));
  return { element: html("div", {}, html("div", { class: "plane" }, canvas, tip), legend), show };
}
