"""Small charts as inline SVG. Their colours come from the style sheet."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sigmasearch.arrays import Mask, Vector
from sigmasearch.project.report.markup import Markup, tag

WIDTH, HEIGHT = 720, 270
LEFT, RIGHT, TOP, BOTTOM = 72, 690, 12, 222
MOST_POINTS = 800


class Curve(NamedTuple):
    """One value after each item read."""

    name: str
    values: Vector
    style: str


class _Axis:
    def __init__(self, name: str, low: float, high: float, pixels: tuple[int, int], *, whole: bool) -> None:
        span = high - low or max(abs(high), 1)
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(span / 6))
        step = max(steps[np.argmax(steps >= span / 6)], whole)
        first = np.floor(low / step)
        self.ticks = step * np.arange(first, max(np.ceil(high / step), first + 1) + 1) + 0.0
        self.name, self._pixels = name, pixels

    def __call__(self, values: ArrayLike) -> Vector:
        return np.round(np.interp(np.asarray(values, dtype=float), self.ticks[[0, -1]], self._pixels), 1)


def line_chart(
    curves: Sequence[Curve], drawn: Mask, name: str, caption: str, *, are_counts: bool = True
) -> Markup:
    """Curves against the number of items read, over a band where the items were random draws."""
    x = _Axis("Items read", 0, len(drawn), (LEFT, RIGHT), whole=True)
    values = np.concatenate([curve.values for curve in curves])
    y = _Axis(name, 0 if are_counts else values.min(), values.max(), (BOTTOM, TOP), whole=are_counts)
    edges = np.unique(np.linspace(0, len(drawn), MOST_POINTS).astype(int))
    in_audit = np.logical_or.reduceat(drawn, edges[:-1])
    bands = x(edges[np.flatnonzero(np.diff(in_audit, prepend=False, append=False))]).reshape(-1, 2)
    shapes = [_box(start, TOP, end, BOTTOM, "audit") for start, end in bands]
    for curve in curves:
        points = zip(x(edges[1:]), y(curve.values[edges[1:] - 1]), strict=True)
        shapes.append(tag("polyline", points=" ".join(f"{a},{b}" for a, b in points), class_=curve.style))
    keys = [(curve.name, curve.style) for curve in curves] + [("Random audit", "audit")] * bool(len(bands))
    legend = tag("ul", *(tag("li", tag("i", class_=style), text) for text, style in keys), class_="legend")
    return tag("figure", _frame(x, y, shapes, caption), legend, tag("figcaption", caption))


def histogram(values: Vector, name: str, caption: str) -> Markup:
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-200):
        low, high = low - (margin := max(abs(low) / 10, 0.5)), high + margin
    counts, edges = np.histogram(values, min(30, int(np.sqrt(len(values))) + 2), (low, high))
    x = _Axis(name, low, high, (LEFT, RIGHT), whole=False)
    y = _Axis("Items", 0, int(counts.max()), (BOTTOM, TOP), whole=True)
    sides = zip(x(edges[:-1]), y(counts), x(edges[1:]), strict=True)
    bars = [_box(start, top, end, BOTTOM, "bar") for start, top, end in sides]
    return tag("figure", _frame(x, y, bars, caption), tag("figcaption", caption))


def _frame(x: _Axis, y: _Axis, shapes: Sequence[Markup], caption: str) -> Markup:
    parts = []
    for tick, height in zip(y.ticks, y(y.ticks), strict=True):
        parts.append(tag("line", x1=LEFT, x2=RIGHT, y1=height, y2=height))
        parts.append(tag("text", f"{tick:,.10g}", x=LEFT - 8, y=round(height + 4, 1), text_anchor="end"))
    for tick, place in zip(x.ticks, x(x.ticks), strict=True):
        parts.append(tag("text", f"{tick:,.10g}", x=place, y=BOTTOM + 18, text_anchor="middle"))
    parts.append(tag("text", x.name, x=(LEFT + RIGHT) // 2, y=HEIGHT - 8, text_anchor="middle"))
    upright = f"translate(14 {(TOP + BOTTOM) // 2}) rotate(-90)"
    parts.append(tag("text", y.name, transform=upright, text_anchor="middle"))
    view = f"0 0 {WIDTH} {HEIGHT}"
    return tag("svg", *parts, *shapes, viewBox=view, role="img", aria_label=caption, class_="chart")


def _box(left: float, top: float, right: float, bottom: float, style: str) -> Markup:
    return tag(
        "rect", x=left, y=top, width=round(right - left, 1), height=round(bottom - top, 1), class_=style
    )
