// The weights, as bars that slide to their new ranks.

function barsView(tell) {
  const rows = new Map(); // by feature
  const list = html("div", { class: "rows", role: "list", onkeydown: step });
  let order = [];
  let active = null; // the one row that the Tab key stops at
  let listed = [];

  function step(event) {
    const next = order[order.indexOf(active) + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
    if (next === undefined) return;
    event.preventDefault();
    rows.get(next).controls[rows.get(active).controls.indexOf(event.target)].focus();
  }

  function activate(name) {
    active = name;
    for (const [each, row] of rows) {
      for (const control of row.controls) control.tabIndex = each === name ? 0 : -1;
    }
  }

  function newRow(name, label) {
    const others = () => listed.filter((each) => each !== name);
    const tick = html("input", {
      type: "checkbox",
      "aria-label": `Use ${label}`,
      onchange: () => tell("own", tick.checked ? [...others(), name] : others()),
    });
    const bar = html("i");
    const weight = html("small");
    const button = html(
      "button",
      { class: "bar", onclick: () => tell("feature", name) },
      bar,
      html("span", {}, label),
      weight,
    );
    const drop = html("button", { class: "drop", onclick: () => tell("exclude", name) });
    const element = html("div", { role: "listitem" }, tick, button, drop);
    element.addEventListener("focusin", () => activate(name));
    list.append(element);
    return { element, bar, weight, tick, button, drop, controls: [tick, button, drop] };
  }

  function show(data, ranking, present, isOwn) {
    listed = present;
    order = ranking.bars.map((bar) => bar.name);
    for (const name of [...rows.keys()].filter((name) => !order.includes(name))) {
      rows.get(name).element.remove();
      rows.delete(name);
    }
    const longest = Math.max(...ranking.bars.map((bar) => bar.weight), 1e-12);
    ranking.bars.forEach(({ name, label, weight, after }, rank) => {
      if (!rows.has(name)) rows.set(name, newRow(name, label));
      const row = rows.get(name);
      const isExcluded = data.excluded.includes(name);
      row.tick.checked = listed.includes(name);
      row.tick.disabled = isExcluded || (row.tick.checked && listed.length === 1);
      let state = row.tick.checked ? "kept" : "unused";
      if (!isOwn && !row.tick.checked && after !== null && after < listed.length) state = "redundant";
      if (isExcluded) state = "left out";
      const isUnrelated = data.unrelated.includes(name);
      row.element.dataset.state = state;
      row.element.classList.toggle("unrelated", isUnrelated);
      row.element.style.setProperty("--rank", rank);
      row.bar.style.width = `calc((100% - 2.6rem) * ${Math.max(weight, 0) / longest})`;
      row.weight.textContent = weight.toFixed(3);
      row.button.title = `${label}: ${state}${isUnrelated ? ", and may be chance" : ""}`;
      row.button.ariaPressed = data.features.includes(name);
      row.drop.textContent = isExcluded ? "↺" : "×";
      row.drop.title = row.drop.ariaLabel = `${isExcluded ? "Put back" : "Leave out"} ${label}`;
    });
    chance.hidden = !order.some((name) => data.unrelated.includes(name));
    list.style.setProperty("--rows", order.length);
    activate(order.includes(active) ? active : order[0]);
  }

  const key = (state, words) => html("span", { "data-state": state }, html("i"), words);
  const chance = key("chance", "may be chance");
  const legend = html(
    "footer",
    {},
    key("kept", "used here"),
    key("redundant", "redundant"),
    chance,
  );
  return { element: html("div", {}, html("div", { class: "scroller" }, list), legend), show };
}
