// Elements are built from nodes and strings, never from markup, so that people's text stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return put(node, ...children);
}

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace a node's children. Arrays are flattened; null, false and "" are left out. */
export function put(node, ...children) {
  node.replaceChildren(
    ...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""),
  );
  return node;
}

export const byId = (id) => document.getElementById(id);

export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, label);

export const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);

export const muted = (...children) => el("p", { class: "muted" }, children);

export const field = (label, control, hint) =>
  el("label", { class: "field" }, el("span", {}, label), control, hint && el("small", {}, hint));

export const select = (choices, chosen, attributes = {}) =>
  el(
    "select",
    attributes,
    choices.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );

export function form(onsubmit, attributes, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return el("form", { ...attributes, onsubmit: submit }, children);
}

export const table = (head, rows, attributes = {}) =>
  el(
    "div",
    { class: "scrolls" },
    el(
      "table",
      attributes,
      el(
        "thead",
        {},
        el(
          "tr",
          {},
          head.map((name) => el("th", { scope: "col" }, name)),
        ),
      ),
      el(
        "tbody",
        {},
        rows.map((row) =>
          el(
            "tr",
            {},
            row.map((cell) => el("td", { dir: "auto" }, cell)),
          ),
        ),
      ),
    ),
  );
