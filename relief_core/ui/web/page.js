// What every component needs: elements, the address, and one instance for each place on the page.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children); // strings become text, never markup
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const address = {
  read: (name) => new URLSearchParams(location.search).getAll(name).at(-1) ?? "",

  // This adds no step to the history, so Back still leads to the previous lesson.
  write(name, value) {
    const url = new URL(location);
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
    history.replaceState(history.state, "", url);
  },

  // Streamlit answers this event as it answers Back: it runs the page for the present address.
  announce: () => dispatchEvent(new PopStateEvent("popstate")),
};

// Streamlit calls a component again with each new `data`. `create` runs only the first time.
function component(create) {
  const instances = new WeakMap();
  return ({ parentElement, data, setStateValue }) => {
    if (!instances.has(parentElement)) {
      const root = parentElement.appendChild(html("div"));
      const life = new AbortController();
      life.signal.addEventListener("abort", () => {
        root.remove();
        instances.delete(parentElement);
      });
      const update = create(root, data, life.signal, setStateValue);
      instances.set(parentElement, { life, update });
    }
    const { life, update } = instances.get(parentElement);
    update(data);
    return () => life.abort();
  };
}
