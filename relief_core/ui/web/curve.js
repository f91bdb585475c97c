// The score against the number of features, with a mark that can be dragged along it.

const BOX = { width: 264, height: 330, left: 34, right: 254, top: 10, bottom: 292 };

function roundSteps(low, high) {
  const step = [0.02, 0.05, 0.1, 0.2, 0.5, 1].find((each) => (high - low) / each <= 6) ?? 1;
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, n) => (first + n) * step);
}

function curveView(drag, release) {
  const picture = svg("svg", {
    viewBox: `0 0 ${BOX.width} ${BOX.height}`,
    role: "img",
    "aria-label": "The score against the number of features",
    onpointerdown: (event) => event.pointerType !== "touch" && picture.setPointerCapture(event.pointerId),
    onpointermove: (event) => picture.hasPointerCapture(event.pointerId) && follow(event),
    onclick: (event) => (follow(event), release()),
  });
  const note = html("p");
  const legend = html("footer");
  let cells, x;

  function follow({ clientX }) {
    const place = new DOMPoint(clientX, 0).matrixTransform(picture.getScreenCTM().inverse()).x;
    const gaps = cells.map((cell) => Math.abs(x(cell.count) - place));
    drag(cells[gaps.indexOf(Math.min(...gaps))].count);
  }

  function show(data, rankings, ranking, marked) {
    cells = ranking.cells.filter((cell) => cell.score !== null);
    note.textContent = cells.length ? "" : data.why_no_score;
    picture.style.display = legend.style.display = cells.length ? "" : "none";
    if (!cells.length) return;
    const every = rankings.flatMap((each) => each.cells).filter((cell) => cell.score !== null);
    const scores = [data.baseline, data.all.score, marked.score, ...every.map((cell) => cell.score)];
    const known = scores.filter((score) => score !== null);
    const low = Math.max(Math.min(...known), -1) - 0.03; // an R² has no lower limit
    const high = Math.min(Math.max(...known) + 0.08, 1.01);
    const most = Math.max(marked.count, 2, ...every.map((cell) => cell.count));
    const along = most > 30 ? Math.log : (count) => count - 1;
    x = (count) => BOX.left + 8 + ((BOX.right - BOX.left - 8) * along(count)) / along(most);
    const y = (score) =>
      BOX.bottom - ((BOX.bottom - BOX.top) * (Math.min(Math.max(score, low), high) - low)) / (high - low);
    const through = (points, field) => points.map((cell) => `${x(cell.count)},${y(cell[field] ?? cell.score)}`);
    const line = (kind, points) =>
      svg("polyline", { class: kind, points: through(points.filter((cell) => cell.score !== null), "score") });
    const text = (left, top, anchor, words, kind = "") =>
      svg("text", { x: left, y: top, "text-anchor": anchor, class: kind }, words);
    const level = (kind, score) => svg("line", { class: kind, x1: BOX.left, x2: BOX.right, y1: y(score), y2: y(score) });
    const named = (score, words) =>
      score === null ? [] : [level("level", score), text(BOX.right, y(score) + (y(score) > BOX.bottom - 16 ? -4 : 13), "end", words)];
    const ticks = most > 30 ? [1, 2, 5, 10, 20, 50, 100, 500] : most > 12 ? [1, 5, 10, 15, 20, 25, 30] : cells.map((cell) => cell.count);
    const isApart = Math.abs(y(data.all.score) - y(data.baseline)) > 14;
    const [markX, markY] = [x(marked.count), y(marked.score)];
    picture.replaceChildren(
      ...roundSteps(low, high).flatMap((score) => [
        level("grid", score),
        text(BOX.left - 6, y(score) + 4, "end", score.toFixed(2)),
      ]),
      ...ticks.filter((count) => count <= most).map((count) => text(x(count), BOX.bottom + 16, "middle", count)),
      text((BOX.left + BOX.right) / 2, BOX.height - 5, "middle", "Number of features"),
      svg("polygon", { class: "band", points: [...through(cells, "high"), ...through(cells, "low").reverse()] }),
      ...rankings.filter((each) => each !== ranking).map((each) => line("other", each.cells)),
      line("present", cells),
      ...named(data.all.score, isApart ? "all features" : "all features, and guessing"),
      ...named(isApart ? data.baseline : null, "guessing"),
      svg("line", { class: "drop", x1: markX, x2: markX, y1: markY, y2: BOX.bottom }),
      svg("circle", { cx: markX, cy: markY, r: 6.5 }),
      text(Math.min(markX + 9, BOX.right - 26), markY + 21, "start", marked.score?.toFixed(2) ?? "", "mark"),
    );
    const key = (kind, words) => html("span", {}, html("i", { class: kind }), words);
    legend.replaceChildren(key("band", "95% interval"), ...(rankings.length > 1 ? [key("other", "other k")] : []));
  }

  return { element: html("div", {}, note, picture, legend), show };
}
