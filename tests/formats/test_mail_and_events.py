import mailbox
from datetime import UTC, datetime
from email.message import EmailMessage
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from reference_data import DATA, needs_data

from sigmasearch import read
from sigmasearch.errors import InputError
from sigmasearch.formats import read_links, read_records

INPUTS = Path(__file__).parent / "inputs" / "formats"

EVENTS = {"participant_columns": ["sender", "receivers"], "time_scale": 10}


@pytest.mark.parametrize(
    "times",
    [
        ("2024-01-05", "2024-01-15"),
        ("2024-01-05T01:00:00+01:00", "2024-01-15 00:00:00Z"),
        ("05/01/2024 09:30", "15/01/2024 09:30"),
        ("1/5/2024 9:30 AM", "1/15/2024 9:30 AM"),
        ("5 January 2024", "Jan 15, 2024"),
        ("20240105", "20240115"),
        ("1704412800", "1705276800"),
        ("1704412800000", "1705276800000"),
        ("45296", "45306"),
    ],
)
def test_events_ten_days_apart(saved, weights, times):
    path = saved("id;time;sender;receivers\na;{};Ann;bob, cy\nb;{};bob;ann\nc;;ann;bob\n".format(*times))
    assert weights(read(path, **EVENTS)) == {("a", "b"): pytest.approx(np.exp(-1) * 2 / np.sqrt(6))}


@pytest.mark.parametrize(("time", "message"), [("01/02/2024", "day or the month"), ("soon", "not a time")])
def test_unclear_times_are_refused(saved, time, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read(saved(f"time,sender,receivers\n{time},a,b\n"), **EVENTS)


def test_a_mailbox(tmp_path, weights):
    first, second = EmailMessage(), EmailMessage()
    for message, sender, to in (
        (first, "Ann@x.org", '"Roe, Bob" <bob@x.org>'),
        (second, "bob@x.org", "ann@x.org"),
    ):
        message["From"], message["To"], message["Date"] = sender, to, "Mon, 1 Jan 2024 10:00:00 +0000"
    first["Subject"], first["Message-ID"] = "Café plans", "<1@x.org>"
    first.set_content("Grüße\nFrom here on\n", charset="iso-8859-1")
    first.add_alternative("<p>other</p>", subtype="html")
    first.add_attachment(b"\0\1", "application", "pdf", filename="plan.pdf")
    second.set_content("<style>p {}</style><p>Fish &amp; chips</p><p>later</p>", subtype="html")
    box = mailbox.mbox(path := tmp_path / "mail")
    box.add(first), box.add(second)
    box.add(
        b"From: cy@x.org\nSubject: Gr\xc3\xbc\xc3\x9fe\nDate: never\n"
        b"Content-Type: text/plain; charset=x\n\nhi\n"
    )
    box.close()

    items = read(path)
    assert items.titles == ["Café plans", "", "Grüße"]
    assert items.texts == ["Grüße\nFrom here on", "Fish & chips\nlater", "hi"]
    assert items.fields["attachments"][0] == "plan.pdf"
    assert weights(items) == {("1@x.org", items.ids[1]): 1}


def test_the_owner_of_a_mailbox_does_not_link_everything(saved):
    message = "From - Mon Jan  1 10:{0:02}:{1:02} 2024\nFrom: p{1}@x.org\nTo: me@x.org\n\nnote {0}\n\n"
    items = read(saved("".join(message.format(*divmod(n, 60)) for n in range(600))))
    degrees = np.diff(items.links.indptr)
    assert degrees.min() >= 30 and degrees.mean() < 60


@needs_data
def test_enron_has_the_papers_size():
    items = read(DATA / "graphs" / "enron" / "messages.tsv", participant_columns=["sender", "receivers"])
    assert (len(items), round(items.links.nnz / 2e6), items.feature_columns) == (20_112, 16, ())


@pytest.mark.parametrize("name", ["mbox-bare-separator.mbox", "mbox-quoted-from.mbox"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_no_message_is_lost_at_a_separator(saved, name, line_end):
    records = read_records(saved((INPUTS / name).read_bytes().replace(b"\n", line_end)))
    assert records.ids == [f"m{number}@example.org" for number in range(3)] and all(records.titles)


def test_deleted_messages_are_kept_and_reported():
    records = read_records(INPUTS / "mbox-deleted.mbox")
    assert records.fields["deleted"] == ["", "yes"] and "1 message is flagged as deleted" in records.notes[0]


def test_a_folder_of_messages(saved, tmp_path):
    for number, name in enumerate(["a.eml", "b.EML", "3."]):
        headers = f"From: p{number}@example.org\nTo: all@example.org\nDate: 1 Jan 2024 10:00 +0000\n"
        saved(
            f"{headers}Message-ID: <{number}@example.org>\nSubject: Moss\n\nIt grew.\n",
            f"mail/{name.rstrip('.')}",
        )
    saved("Exported on Monday.", "mail/README.txt")
    items = read(tmp_path / "mail")
    assert items.fields["file"] == ["3", "a.eml", "b.EML"] and items.links.nnz == 6
    assert read_records(tmp_path / "mail" / "a.eml").texts == ["It grew."]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-21 14:05",
        "2024-03-21T14:05:00Z",
        "2024-03-21T15:05:00.000+01:00",
        "2024/3/21 14:05:00",
        "21.03.2024, 14:05",
        "3/21/2024 2:05 PM",
        "3/21/2024 2:05:00pm",
        "21 March 2024 02:05 PM",
        "21-Mar-2024 2:05:00 PM",
        "Mar 21, 2024 2:05\u202fPM",
        "March 21, 2024, 14:05",
        "Thursday, March 21, 2024 2:05 PM",
        "Thu, 21 Mar 2024 9:05 AM EST",
    ],
)
def test_a_time_is_the_same_on_the_first_row_and_among_others(cell):
    expected = datetime(2024, 3, 21, 14, 5, tzinfo=UTC).timestamp()
    for cells in ([cell, "2024-01-01", ""], ["2024-01-01", cell, ""]):
        times = read_links(pl.DataFrame({"from": "a", "to": "b", "time": cells})).rows.times
        assert times[cells.index(cell)] == expected and np.isnan(times[2])


@pytest.mark.parametrize("cell", ["21/03/24", "30/02/2024", "21/03/2024 25:00"])
def test_a_time_that_only_looks_like_the_first_is_refused(cell):
    frame = pl.DataFrame({"from": "a", "to": "b", "time": ["21/03/2024", cell]})
    with pytest.raises(InputError, match=r"row 2: .* is not a time"):
        read(edges=frame, time_column="time")
