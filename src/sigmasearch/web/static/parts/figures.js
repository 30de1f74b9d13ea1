// A row of large numbers.

import { el } from "../lib/dom.js";

/** Each figure is [label, value, optional class]; false ones are left out. */
export const figures = (...all) =>
  el(
    "dl",
    { class: "figures" },
    all
      .filter(Boolean)
      .map(([label, value, tone]) => el("div", { class: tone }, el("dt", {}, label), el("dd", {}, value))),
  );
