"""The cases that the constants are fitted to. They are quick forms of those in the table of results."""

from benchmarks import data
from benchmarks.quality.cases import accuracy, case, loss, precision

FEATURED = ["cora", "citeseer", "amazon_photo", "blogcatalog", "chameleon", "actor"]
BANNED = ["tolokers", "reddit"]
CLASSED = ["cora", "citeseer", "amazon_photo", "pubmed", "citations", "twitch_engb", "places", "blogcatalog"]


def text():
    return [case(loss, name, quick=True) for name in data.review_names()]


def links():
    # Venues holds the citations graph, which is far quicker.
    starts = {"cora": 3, "citeseer": 2, "places": 3, "citations": 1, "amazon_photo": 1, "pubmed": 3}
    starts |= {"chameleon": 3, "tolokers": 2, "reddit": 16}  # Finds on Reddit are few, and so vary most.
    return [case(precision, name, starts=count) for name, count in starts.items()]


def sources():
    cases = [case(loss, name, quick=True) for name in data.linked_review_names()]
    cases += [case(loss, data.HINTED, hint, quick=True, starts=1) for hint in ("hint a", "hint c")]
    starts = {"cora": 1, "citeseer": 1, "chameleon": 1, "reddit": 8}
    cases += [
        case(precision, f"{name} with features", starts=count, most=80) for name, count in starts.items()
    ]
    # Here a run either finds a dense core of banned users or does not, so it takes more of them to tell.
    return [*cases, case(precision, "tolokers with features", starts=8, most=150)]


def classes():
    repeats = dict.fromkeys(FEATURED, 4) | {"cora": 15, "citeseer": 12, "chameleon": 18}
    cases = [case(accuracy, f"{name} with features", repeats=count) for name, count in repeats.items()]
    return cases + [case(accuracy, name, repeats=8) for name in CLASSED]
