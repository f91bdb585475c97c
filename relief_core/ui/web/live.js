// The Overview's linked views. Python has computed every list; this only shows the one under the
// sliders, and tells the server what the user did.

const SETTLE = 200; // milliseconds after a slider's last step, so that held keys send one message

function slider(label, about, oninput, onchange) {
  const input = html("input", { type: "range", min: 0, oninput, onchange });
  const value = html("b");
  const element = html("label", { title: about }, html("span", {}, label, " ", value), input);
  input.ariaLabel = label;
  const show = (values, present, said = present) => {
    input.max = values.length - 1;
    input.value = values.indexOf(present);
    input.ariaValueText = value.textContent = said;
    input.style.setProperty("--filled", `${(100 * input.value) / (input.max || 1)}%`);
  };
  return { element, show };
}

function panel(name, title, ...children) {
  return html("section", { class: name }, html("header", {}, ...title), ...children);
}

export default component((root, first, signal, setStateValue) => {
  let data = first;
  let rankings = {}; // by k; they are kept while only k changes
  let ranking;
  let { k, count } = first;
  let showsOwn = false;
  let sent = 0; // the serial number of the last message, or Infinity during a drag
  let timer;

  function tell(name, value) {
    clearTimeout(timer);
    sent = Date.now();
    root.classList.toggle("waiting", name === "exclude" || name === "own");
    setStateValue("action", { name, value, k, count, serial: sent });
  }

  function drag(to) {
    clearTimeout(timer);
    ({ k, count } = { k, count, ...to });
    sent = Infinity;
    showsOwn &&= !("count" in to);
    draw();
  }

  function release() {
    timer = setTimeout(() => tell(showsOwn ? "k" : "count"), SETTLE);
  }

  const kSlider = slider(
    "Neighbours k",
    "How many nearest samples of each class Relief compares each sample with.",
    (event) => drag({ k: data.ks[event.target.value] }),
    release,
  );
  const countSlider = slider(
    "Features",
    "How many of the best features are used. Redundant ones are skipped.",
    (event) => drag({ count: ranking.cells[event.target.value].count }),
    release,
  );
  const finding = html("p", { class: "finding", role: "status" });
  const mapTitle = html("h2");
  const curveTitle = html("h2");
  const showsAll = html("input", { type: "checkbox", onchange: () => draw() });
  const bars = barsView(tell);
  const map = mapView(tell, signal);
  const curve = curveView((to) => drag({ count: to }), release);
  // A slider that is let go where it was picked up reports no change.
  for (const each of [kSlider, countSlider]) {
    each.element.onpointerup = () => sent === Infinity && (clearTimeout(timer), release());
  }
  root.append(
    finding,
    html("div", { class: "sliders" }, kSlider.element, countSlider.element),
    html(
      "div",
      { class: "views" },
      panel("bars", [html("h2", {}, "Weights")], bars.element),
      panel("map", [mapTitle, html("label", {}, showsAll, "All features")], map.element),
      panel("curve", [curveTitle], curve.element),
    ),
  );
  signal.addEventListener("abort", () => clearTimeout(timer));

  function draw() {
    ranking = rankings[k] ?? ranking;
    root.classList.toggle("pending", !rankings[k]);
    const { cells } = ranking;
    const ranked = cells.findLast((each) => each.count <= count) ?? cells[0] ?? data.all;
    const cell = showsOwn ? data.own : ranked;
    const listed = showsOwn ? cell.list : ranking.list.slice(0, cell.count);
    finding.textContent = cell.sentence;
    kSlider.element.hidden = data.ks.length < 2;
    kSlider.show(data.ks, k);
    countSlider.show(
      cells.map((each) => each.count),
      ranked.count,
      cell.count,
    );
    const mapped = showsAll.checked ? data.all : cell;
    const features = mapped.count === 1 ? "1 feature" : `${mapped.count.toLocaleString("en")} features`;
    mapTitle.textContent = `The samples, on ${features}`;
    curveTitle.textContent = `${data.measure} on held-out samples`;
    bars.show(data, ranking, listed, showsOwn);
    map.show(data, mapped);
    curve.show(data, Object.values(rankings), ranking, cell);
  }

  return (next) => {
    rankings = { ...(next.identity === data.identity && rankings), ...next.rankings };
    ranking = next.rankings[next.k];
    data = next;
    if (next.serial >= sent || !sent) {
      ({ k, count } = next);
      showsOwn = Boolean(next.own);
      sent = 0;
      root.classList.remove("waiting");
    }
    showsOwn &&= Boolean(next.own);
    for (const [name, colour] of Object.entries(data.palette)) {
      root.style.setProperty(`--${name}`, colour);
    }
    draw();
  };
});
