"""The views of a collection: its sources, and what can be made of them together."""

import numpy as np
from scipy import sparse

from sigmasearch.collection.items import Collection
from sigmasearch.collection.text import weighted_counts
from sigmasearch.linalg.kernel_terms import Features, Kernel, Sum
from sigmasearch.linalg.leading import Rows
from sigmasearch.model.constants import Constants
from sigmasearch.model.field.prior import scale_free, standard_log_degrees
from sigmasearch.model.kernel.points import linear_kernel
from sigmasearch.model.views.agreement import standing_of
from sigmasearch.model.views.amounts import amount_kernel
from sigmasearch.model.views.coordinates import diffused, latent, random_walk, smooth_curves
from sigmasearch.model.views.sources import (
    CONTENT,
    LINKS,
    View,
    coordinates_of,
    dimensions_of,
    remembered,
    source_kernel,
    sources_of,
)
from sigmasearch.model.views.sparse_rows import by_rarity, sparse_vectors

FROM_LINKS = ("linked content", "common neighbours", "number of links", "link direction")


def views_of(items: Collection, constants: Constants) -> list[View]:
    """Every view that these items allow. "links" is the field."""
    views = sources_of(items)
    if _wordy(items):
        views.append(View("topics"))
    if LINKS in views:
        views += [View("common neighbours"), View("number of links")]
        if _passable(items, constants):
            views.append(View("linked content"))
        if items.directed_links is not None:
            views.append(View("link direction"))
    return views


def is_vouched(items: Collection, view: View, constants: Constants) -> bool:
    """Whether the view is made from the leading source, or from one that agrees with it."""
    source = LINKS if view.kind in FROM_LINKS else _wordy(items)[0] if view.kind == "topics" else view
    return source in standing_of(items, constants).vouched


def learning_kernels(items: Collection, constants: Constants, numbers: int | None) -> dict[View, Kernel]:
    """The kernel of each view but the field, for classes or for that many `numbers` as answers."""
    views, amounts = views_of(items, constants), {}
    if numbers is not None and sparse_vectors(items) is not None:
        views = [view for view in views if view.kind != "topics" or items.has_text]
        amounts = {View("vectors"): amount_kernel(items, constants, numbers)}
    others = [view for view in views if view != LINKS and view not in amounts]
    return amounts | {view: view_kernel(items, view, constants, constants.reach) for view in others}


def view_kernel(items: Collection, view: View, constants: Constants, reach: float) -> Kernel:
    """The kernel of any view but the field, shared by all goals on these items."""

    def compute() -> Kernel:
        match view.kind:
            case "topics":
                return linear_kernel(coordinates_of(items, _wordy(items)[0], constants))
            case "linked content":
                return linear_kernel(remembered(items, key, lambda: _linked_content(items, constants, reach)))
            case "common neighbours":
                return linear_kernel(remembered(items, key, lambda: _neighbourhoods(items, constants)))
            case "number of links":
                return linear_kernel(smooth_curves(*standard_log_degrees(items)))
            case "link direction":
                return _direction_kernel(items.directed_links)
            case _:
                return source_kernel(items, view, constants)

    shape = [constants.content_width, constants.topic_share, constants.linked_width, constants.own_content]
    shape += [reach] * (view.kind in FROM_LINKS)
    key = f"view {view.name} {shape}"
    return items.derived(("kernel", key), compute)


def _wordy(items: Collection) -> list[View]:
    """The sources with thousands of sparse terms, whose topics can be learned from fewer answers."""
    return [View("text")] * items.has_text + [View("vectors")] * (sparse_vectors(items) is not None)


def _passable(items: Collection, constants: Constants) -> list[View]:
    """The content worth passing over the links. Where the two disagree, that would only spread noise."""
    vouched = standing_of(items, constants).vouched
    return [each for each in sources_of(items) if each.kind in CONTENT and {each, LINKS} <= vouched]


def _passed(items: Collection, rows: Rows, reach: float) -> Rows:
    return diffused(random_walk(scale_free(items.links)), rows, reach)


def _linked_content(items: Collection, constants: Constants, reach: float) -> Rows:
    """Many dimensions are passed over the links, and those that survive it best are kept."""
    count = round(4 * constants.content_width)
    content = np.hstack([dimensions_of(items, each, count) for each in _passable(items, constants)])
    passed = _passed(items, content, reach)
    passed += np.float32(constants.own_content) * content
    # Narrow content must lose some dimensions too, or all of its noise would stay.
    widest = constants.linked_width
    return latent(passed, float(np.clip(content.shape[1] / 3, widest / 2, widest)))


def _neighbourhoods(items: Collection, constants: Constants) -> Rows:
    """An item's neighbours, itself among them, read as the words of a text and passed over the links."""
    neighbours = weighted_counts((items.links + sparse.eye_array(len(items), format="csr")) > 0)
    return _passed(items, latent(neighbours, constants.content_width), constants.reach)


def _direction_kernel(sent: sparse.csr_array) -> Kernel:
    """Half for having the same senders or receivers, and half for sending and receiving as much."""
    received = sparse.csr_array(sent.T)
    partners = by_rarity(sparse.hstack([sent, received], format="csr"))
    counts = [np.log1p(np.diff(each.indptr)) for each in (sent, received)]
    out, into = sent.sum(axis=1), received.sum(axis=1)
    balance = (out - into) / np.maximum(out + into, 1e-300)
    return Sum([(0.5, Features(partners)), (0.5, linear_kernel(smooth_curves(*counts, balance)))])
