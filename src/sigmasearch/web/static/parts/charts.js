// The curve of hits against reading, and the bar of one class's share.

import { el, put, svg } from "../lib/dom.js";
import { count } from "../lib/format.js";

const HEIGHT = 280;
const MARGIN = { left: 48, right: 20, top: 10, bottom: 42 };

/** Whole numbers from 0 to at least `most`, in about `steps` round steps. */
function ticks(most, steps) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / steps)));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size * steps >= most);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, place) => place * step);
}

function drawCurve({ read, hit_positions: hits }, randomRate, width) {
  const across = ticks(read, width < 480 ? 4 : 8);
  const up = ticks(Math.max(hits.length, randomRate * read), 5);
  const x = (value) => MARGIN.left + (value / across.at(-1)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => HEIGHT - MARGIN.bottom - (value / up.at(-1)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const steps = hits
    .map((position, before) => `H${x(position).toFixed(1)}V${y(before + 1).toFixed(1)}`)
    .join("");
  const label = `${count(hits.length)} relevant items found in ${count(read)} read`;
  return svg(
    "svg",
    { class: "curve", width, height: HEIGHT, role: "img", "aria-label": label },
    up.map((value) => [
      svg("line", { class: "grid", x1: x(0), x2: x(across.at(-1)), y1: y(value), y2: y(value) }),
      svg("text", { x: x(0) - 8, y: y(value) + 4, "text-anchor": "end" }, count(value)),
    ]),
    across.map((value) => svg("text", { x: x(value), y: y(0) + 18, "text-anchor": "middle" }, count(value))),
    svg("text", { x: x(across.at(-1) / 2), y: HEIGHT - 4, "text-anchor": "middle" }, "Items read"),
    svg("line", { class: "random", x1: x(0), y1: y(0), x2: x(read), y2: y(randomRate * read) }),
    svg("path", { class: "found", d: `M${x(0)} ${y(0)}${steps}H${x(read)}` }),
  );
}

/** Drawn at its real width, so that the labels stay legible on a phone. */
export function hitCurve(progress, randomRate) {
  const plot = el("div");
  let drawnWidth = 0;
  new ResizeObserver(
    ([
      {
        contentRect: { width },
      },
    ]) => {
      if (width && width !== drawnWidth) put(plot, drawCurve(progress, randomRate, (drawnWidth = width)));
    },
  ).observe(plot);
  return el(
    "figure",
    { class: "stack" },
    plot,
    el(
      "figcaption",
      { class: "legend" },
      el("span", {}, "This review"),
      el("span", { class: "random" }, "Random order, going by the items found so far"),
    ),
  );
}

/** A bar of length share / most, with whiskers where an audit gives an interval. */
export function shareBar(share, interval, most, tone) {
  const at = (value) => `${(100 * value) / most}%`;
  const line = (x1, x2, y1, y2) => svg("line", { x1: at(x1), x2: at(x2), y1, y2 });
  return svg(
    "svg",
    { class: `share ${tone}`, "aria-hidden": "true" },
    svg("rect", { width: at(share), height: "100%", rx: 3 }),
    interval && [
      line(interval.low, interval.high, "50%", "50%"),
      [interval.low, interval.high].map((end) => line(end, end, "20%", "80%")),
    ],
  );
}
