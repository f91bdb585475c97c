// A row of links. Each is one step in the browser's history, and none reloads the page.

export default component((root, { label, options, key }, signal) => {
  const links = options.map((option) => html("a", { onclick: follow }, option));
  root.append(html("nav", { "aria-label": label }, ...links));

  function mark() {
    const chosen = links.find((link) => link.text === address.read(key)) ?? links[0];
    for (const link of links) link.ariaCurrent = link === chosen ? "page" : null;
  }

  function follow(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // for a new tab or window
    event.preventDefault();
    if (event.target.ariaCurrent) return;
    history.pushState({}, "", event.target.href);
    address.announce();
  }

  // The mark moves at once, without waiting for the server.
  addEventListener("popstate", mark, { signal });

  return ({ addresses }) => {
    links.forEach((link, n) => (link.href = `?${new URLSearchParams(addresses[n])}`));
    mark();
  };
});
