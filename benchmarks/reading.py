"""How long reading takes, and how that grows, beside a bare Polars parse of the same file."""

import argparse
import json
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from scipy import io, sparse

from benchmarks.measuring import in_fresh_process, peak_bytes, print_header, print_row, seconds
from sigmasearch import read
from sigmasearch.formats import write_table
from sigmasearch.project import Project

RECORDS, EDGES = 100_000, 5_000_000
# The other formats run at these sizes, which keeps the whole to a few minutes.
FEW_RECORDS, FEW_EDGES, GRAPH_EDGES, MESSAGES = 20_000, 1_000_000, 50_000, 10_000


def _phrases(random, count, length):
    """Made-up words whose frequencies fall off as real ones do."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyzé"))
    words = pl.Series(["".join(random.choice(letters, random.integers(2, 11))) for _ in range(5_000)])
    picks = (len(words) * random.random(count * length) ** 3).astype(np.int32)
    return words.gather(picks).reshape((count, length)).arr.join(" ")


def made_up_records(random, count, words=200):
    table = pl.DataFrame(
        {
            "title": _phrases(random, count, 12),
            "abstract": _phrases(random, count, words) + ', and "so" on.',
            "authors": _phrases(random, count, 1) + ", A.; " + _phrases(random, count, 1) + ", B.",
            "year": random.integers(1990, 2025, count),
            "doi": [f"10.1000/{n}" for n in range(count)],
        }
    )
    return pl.concat([table.head(count - count // 10), table.head(count // 10)])  # A tenth are duplicates.


def _citing(style):
    """Records with 40 references each, to works of which one in twenty is a record."""

    def make(random, count):
        works = made_up_records(random, 20 * count, words=5).with_row_index("number")
        works = works.with_columns(
            id=pl.format("W{}", "number"),
            name=pl.col("authors").str.extract("^([^,]*)"),
            volume=random.integers(1, 200, len(works)),
            pages=random.integers(1, 2000, len(works)),
        )
        cited = works.select(style).to_series().gather(random.integers(len(works), size=40 * count))
        lists = cited.reshape((count, 40)).arr.join("; ")
        return works.head(count).drop("number", "name").with_columns(references=lists)

    return _polars(make, "write_parquet")


_AS_SCOPUS = pl.format(
    "{} A., Et al., {}, J. Ex., {}, pp. {}, ({})", "name", "title", "volume", "pages", "year"
)
_AS_WEB_OF_SCIENCE = pl.format("{} A, {}, J EX, V{}, P{}, DOI {}", "name", "year", "volume", "pages", "doi")


def _edges(random, count):
    sources, targets = random.integers(0, count // 5, (2, count))
    return pl.DataFrame({"source": sources, "target": targets, "weight": random.random(count).round(4)})


def _payments(random, count):
    """Named accounts, a hub with a tenth of all links, and heavy-tailed amounts with decimal commas."""
    sources, targets = random.integers(0, count // 5, (2, count))
    sources[: count // 10] = 0
    table = pl.DataFrame({"from": sources, "to": targets, "amount": random.lognormal(4, 3, count).round(2)})
    return table.cast(pl.String).with_columns(
        ("NL" + pl.col("from")).alias("from"),
        ("NL" + pl.col("to")).alias("to"),
        pl.col("amount").str.replace(".", ",", literal=True),
    )


def _timed_payments(random, count):
    times = pl.Series(np.datetime64("2020-01-01", "ms") + random.integers(0, 10**8, count).astype("m8[s]"))
    return _payments(random, count).with_columns(time=times.dt.strftime("%m/%d/%Y %I:%M %p"))


def _write_mailbox(path, random, count):
    dates = (np.datetime64("2020-01-01") + random.integers(0, 10**8, count).astype("m8[s]")).tolist()
    rows = zip(
        dates, random.zipf(1.5, count), _phrases(random, count, 6), _phrases(random, count, 150), strict=True
    )
    with path.open("w", encoding="utf-8") as file:
        for date, sender, subject, body in rows:
            file.write(
                f"From - {date:%c}\nFrom: p{sender}@example.org\nTo: owner@example.org\nSubject: {subject}\n"
                f"Date: {date:%d %b %Y %H:%M:%S} +0000\nContent-Type: text/plain; charset=utf-8\n\n{body}\n\n"
            )


def _graph_file(write):
    def write_graph(path, random, count):
        graph = nx.Graph()
        graph.add_weighted_edges_from(_edges(random, count).iter_rows())
        write(graph, path)

    return write_graph


def _matrix_file(write):
    def write_matrix(path, random, count):
        sources, targets, weights = (column.to_numpy() for column in _edges(random, count))
        write(path, sparse.csr_array((weights, (sources, targets)), shape=(count // 5,) * 2))

    return write_matrix


def _spelled(start, record, end=""):
    """A writer that fills in `record` for each row."""

    def write_text(path, random, count):
        rows = enumerate(made_up_records(random, count).iter_rows(named=True), start=1)
        text = "".join(record.format(number, **row) for number, row in rows)
        path.write_text(start + text + end, encoding="utf-8")

    return write_text


def _write_openalex(path, random, count):
    cited = random.integers(20 * count, size=(count, 40)).tolist()
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(made_up_records(random, count).iter_rows(named=True)):
            index = {}
            for position, word in enumerate(row["abstract"].split()):
                index.setdefault(word, []).append(position)
            work = {
                "id": f"https://openalex.org/W{number}",
                "title": row["title"],
                "abstract_inverted_index": index,
                "referenced_works": [f"https://openalex.org/W{each}" for each in cited[number]],
            }
            print(json.dumps(work), file=file)


def _write_messages(path, random, count):
    path.mkdir()
    _write_mailbox(mailbox := path / "all", random, count)
    for number, message in enumerate(mailbox.read_bytes().split(b"From - ")[1:]):
        (path / f"{number}.eml").write_bytes(message.partition(b"\n")[2])
    mailbox.unlink()


def _write_folder(path, random, count):
    path.mkdir(exist_ok=True)
    for number, text in enumerate(_phrases(random, count, 200)):
        (path / f"{number}.txt").write_text(text, encoding="utf-8")


def _write_vectors(path, random, count):
    np.save(path, random.standard_normal((count, 384), dtype=np.float32))


MEDLINE = _spelled("", "PMID- {}\nTI  - {title}\nAB  - {abstract}\nAU  - {authors}\nDP  - {year}\n\n")
WEB_OF_SCIENCE = _spelled("FN Web of Science\nVR 1.0\n", "PT J\nTI {title}\nAB {abstract}\nPY {year}\nER\n\n")
BIBTEX = _spelled(
    "",
    "@article{{k{},\n title = {{{title}}},\n abstract = {{{abstract}}},\n author = {{{authors}}},\n"
    " year = {year}\n}}\n",
)
ENDNOTE = _spelled("", "%0 Journal Article\n%T {title}\n%X {abstract}\n%A {authors}\n%D {year}\n\n")
ENDNOTE_XML = _spelled(
    "<xml><records>",
    "<record><rec-number>{}</rec-number><titles><title><style>{title}</style></title></titles>"
    "<contributors><authors><author>{authors}</author></authors></contributors>"
    "<dates><year>{year}</year></dates><abstract><style>{abstract}</style></abstract></record>",
    "</records></xml>",
)
PUBMED_XML = _spelled(
    "<PubmedArticleSet>",
    "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><Journal><JournalIssue><PubDate><Year>{year}"
    "</Year></PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle><Abstract><AbstractText>"
    "{abstract}</AbstractText></Abstract><AuthorList><Author><LastName>{authors}</LastName></Author>"
    "</AuthorList></Article></MedlineCitation></PubmedArticle>",
    "</PubmedArticleSet>",
)


def _import(path):
    Project.create(path.with_suffix(".sigma"), path).close()


def _read_edges(path):
    read(edges=path)


def _ours(make):
    return lambda path, random, count: write_table(path, make(random, count).to_dict(as_series=False))


def _polars(make, method, **settings):
    return lambda path, random, count: getattr(make(random, count), method)(path, **settings)


def _parse(separator):
    return lambda path: pl.read_csv(path, separator=separator, infer_schema=False)


# The name, the file, its full size, how to write it, how we read it, and Polars' bare parse.
CASES = [
    ("records, CSV", "a.csv", RECORDS, _polars(made_up_records, "write_csv"), read, _parse(",")),
    ("records, CSV, into a project", "a.csv", RECORDS, _polars(made_up_records, "write_csv"), _import, None),
    ("records, RIS", "a.ris", RECORDS, _ours(made_up_records), read, None),
    ("records, Excel", "a.xlsx", FEW_RECORDS, _ours(made_up_records), read, pl.read_excel),
    (
        "records, JSON Lines",
        "a.jsonl",
        FEW_RECORDS,
        _polars(made_up_records, "write_ndjson"),
        read,
        pl.read_ndjson,
    ),
    (
        "records, Parquet",
        "a.parquet",
        FEW_RECORDS,
        _polars(made_up_records, "write_parquet"),
        read,
        pl.read_parquet,
    ),
    ("records, MEDLINE", "a.nbib", FEW_RECORDS, MEDLINE, read, None),
    ("records, Web of Science", "a.txt", FEW_RECORDS, WEB_OF_SCIENCE, read, None),
    ("records, BibTeX", "a.bib", FEW_RECORDS, BIBTEX, read, None),
    ("records, EndNote text", "a.enw", FEW_RECORDS, ENDNOTE, read, None),
    ("records, EndNote XML", "a.xml", FEW_RECORDS, ENDNOTE_XML, read, None),
    ("records, PubMed XML", "a.xml", FEW_RECORDS, PUBMED_XML, read, None),
    ("references, OpenAlex works", "w.jsonl", FEW_RECORDS, _write_openalex, read, None),
    ("references, OpenAlex ids", "c.parquet", RECORDS, _citing("id"), read, None),
    ("references, Web of Science", "c.parquet", RECORDS, _citing(_AS_WEB_OF_SCIENCE), read, None),
    ("references, Scopus", "c.parquet", RECORDS, _citing(_AS_SCOPUS), read, None),
    ("records, folder of texts", "texts", FEW_RECORDS // 4, _write_folder, read, None),
    ("vectors, .npy", "v.npy", RECORDS, _write_vectors, lambda path: read(vectors=path), None),
    ("graph, GraphML", "g.graphml", GRAPH_EDGES, _graph_file(nx.write_graphml), _read_edges, None),
    ("graph, GEXF", "g.gexf", GRAPH_EDGES, _graph_file(nx.write_gexf), _read_edges, None),
    ("graph, GML", "g.gml", GRAPH_EDGES, _graph_file(nx.write_gml), _read_edges, None),
    ("graph, Pajek", "g.net", GRAPH_EDGES, _graph_file(nx.write_pajek), _read_edges, None),
    ("graph, Matrix Market", "g.mtx", FEW_EDGES, _matrix_file(io.mmwrite), _read_edges, None),
    ("graph, .npz", "g.npz", FEW_EDGES, _matrix_file(sparse.save_npz), _read_edges, None),
    (
        "graph, .mat",
        "g.mat",
        FEW_EDGES,
        _matrix_file(lambda path, a: io.savemat(path, {"A": a})),
        _read_edges,
        None,
    ),
    ("messages, mbox, linked", "a.mbox", MESSAGES, _write_mailbox, read, None),
    ("messages, folder, linked", "mail", MESSAGES // 2, _write_messages, read, None),
    ("edges, TSV", "e.tsv", EDGES, _polars(_edges, "write_csv", separator="\t"), _read_edges, _parse("\t")),
    (
        "edges, spaces",
        "e.txt",
        FEW_EDGES,
        _polars(_edges, "write_csv", separator=" "),
        _read_edges,
        _parse(" "),
    ),
    ("edges, JSON Lines", "e.jsonl", FEW_EDGES, _polars(_edges, "write_ndjson"), _read_edges, pl.read_ndjson),
    (
        "edges, Parquet",
        "e.parquet",
        FEW_EDGES,
        _polars(_edges, "write_parquet"),
        _read_edges,
        pl.read_parquet,
    ),
    (
        "edges, payments, quoted",
        "p.csv",
        EDGES,
        _polars(_payments, "write_csv", quote_style="always"),
        _read_edges,
        _parse(","),
    ),
    (
        "edges, with times, from Windows",
        "t.csv",
        FEW_EDGES,
        _polars(_timed_payments, "write_csv", separator=";", line_terminator="\r\n"),
        _read_edges,
        _parse(";"),
    ),
]


def _measure(case, paths):
    *_, action, peer = CASES[case]
    action(paths[0])  # This loads the libraries.
    tenth, whole = (seconds(lambda path=path: action(path)) for path in paths[1:])
    memory = f"{peak_bytes() / 1e9:.1f}"
    return (
        f"{whole:.1f}",
        memory,
        f"{whole / tenth:.0f}×",
        f"{whole / seconds(lambda: peer(paths[-1]), 3):.0f}×" if peer else "",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="run the cases whose name holds this")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full sizes")
    arguments = parser.parse_args()
    print_header(
        "Input", "Rows", "Seconds", "Peak GB", "Growth for ten times the rows", "In bare Polars parses"
    )
    for case, (name, file, full, write, *_) in enumerate(CASES):
        if arguments.only in name:
            count = int(full * arguments.scale)
            with tempfile.TemporaryDirectory() as folder:
                sizes = {"first": 200, "tenth": count // 10, "whole": count}
                paths = {Path(folder, f"{part}-{file}"): size for part, size in sizes.items()}
                for path, size in paths.items():
                    write(path, np.random.default_rng(0), size)
                print_row(name, f"{count:,}", *in_fresh_process(_measure, case, list(paths)))


if __name__ == "__main__":
    main()
