"""Cut text in any script into terms, each known by a 64-bit hash: stems, whole words and pairs of stems."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sigmasearch.arrays import Indices
from sigmasearch.linalg.compiled import kernel

Keys = NDArray[np.uint64]

STEM, WORD, PAIR = 0, 1, 2
"""The kind of a term, held in the last two bits of its key."""
ANY_NUMBER = 0
"""The key of the stem that all numbers share, so that "120 patients" is like "45 patients"."""

_STEM_LENGTH = 5  # A prefix is a stemmer that needs no dictionary and no knowledge of the language.
_CHUNK_CHARACTERS = 1_000_000
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")

# In scripts without spaces, every window of 1 or 3 characters is a word; the role is the window's width.
_GAP, _SYLLABLE, _LETTER, _UNSPACED_LETTER, _DIGIT = range(5)
_SYLLABLES = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "YI ")
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR")


class Terms(NamedTuple):
    """Every occurrence of a term in a string, ordered by where it ends."""

    keys: Keys
    starts: Indices
    stops: Indices


def fold(text: str) -> str:
    """The text without differences of case, accent or character width."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold())


def terms(folded: str) -> Terms:
    """The terms of a folded string. No pair spans a NUL character."""
    codes = np.frombuffer(folded.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    present = np.flatnonzero(np.bincount(codes))
    roles = np.zeros(present.max(initial=0) + 1, dtype=np.uint8)
    roles[present] = [_role(code) for code in present.tolist()]
    return Terms(*_scan(codes, roles, _STEM_LENGTH))


def spellings(text: str) -> dict[int, str]:
    """How each term of a text is first written there, in lower case."""
    text = unicodedata.normalize("NFC", text)
    pieces = [fold(character) for character in text]
    origin = np.repeat(np.arange(len(text)), [len(piece) for piece in pieces]).tolist()
    found = zip(*(part[::-1].tolist() for part in terms("".join(pieces))), strict=True)
    return {
        key: " ".join(text[origin[start] : origin[stop - 1] + 1].lower().split())
        for key, start, stop in found
        if key != ANY_NUMBER
    }


class Vocabulary:
    """Numbers terms in order of first appearance."""

    def __init__(self) -> None:
        self._keys = np.empty(0, dtype=np.uint64)
        self._slots = np.empty(0, dtype=np.int32)
        self._size = 0

    @property
    def keys(self) -> Keys:
        return self._keys[: self._size]

    def count(self, texts: Sequence[str]) -> Iterator[sparse.csr_array]:
        """Texts × terms, a stretch of rows at a time, each as wide as the vocabulary has grown."""
        chunk_of = np.cumsum([len(text) + 1 for text in texts]) // _CHUNK_CHARACTERS
        edges = [0, *(np.flatnonzero(np.diff(chunk_of)) + 1), len(texts)]
        for start, stop in pairwise(edges):
            folded = [fold(text) for text in texts[start:stop]]
            found = terms("\0".join(folded))
            pointers = np.searchsorted(found.stops, np.cumsum([0] + [len(text) + 1 for text in folded]))
            columns = self._number(found.keys)
            yield sparse.csr_array(_tally(columns, pointers, self._size), shape=(len(folded), self._size))

    def _number(self, keys: Keys) -> Indices:
        if self._size + len(keys) > len(self._keys):
            known, room = self.keys, 1 << (self._size + len(keys)).bit_length()
            self._keys, self._slots = np.empty(room, dtype=np.uint64), np.full(2 * room, -1, dtype=np.int32)
            _intern(known, self._slots, self._keys, 0)
        numbers, self._size = _intern(keys, self._slots, self._keys, self._size)
        return numbers


@cache
def _role(code: int) -> int:
    category, name = unicodedata.category(chr(code)), unicodedata.name(chr(code), "")
    if category[0] == "N":
        return _DIGIT
    if category == "So":  # Emoji and other signs.
        return _SYLLABLE
    if category[0] not in "LM":
        return _GAP
    if name.startswith(_SYLLABLES):
        return _SYLLABLE
    return _UNSPACED_LETTER if name.startswith(_UNSPACED) else _LETTER


@kernel
def _mixed(state: Any, value: Any) -> Any:
    state = (state ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@kernel
def _scan(codes: Any, roles: Any, stem_length: int) -> tuple[Keys, Indices, Indices]:
    size = len(codes)
    keys, starts, stops = (
        np.empty(2 * size, np.uint64),
        np.empty(2 * size, np.int32),
        np.empty(2 * size, np.int32),
    )
    count, start, previous_start, previous = 0, 0, -1, np.uint64(0)
    while start < size:
        role = roles[codes[start]]
        if role == _GAP:
            if codes[start] == 0:
                previous_start = -1
            start += 1
            continue
        spaced = role in (_LETTER, _DIGIT)
        stop, has_digit, is_number = start, False, True
        word = stem = np.uint64(1)
        while stop < size:
            next_role = roles[codes[stop]]
            if (
                (next_role not in (_LETTER, _DIGIT))
                if spaced
                else (next_role != role or stop - start == role)
            ):
                break
            has_digit |= next_role == _DIGIT
            is_number &= next_role == _DIGIT
            word = _mixed(word, codes[stop])
            stop += 1
            if stop - start <= stem_length or has_digit:  # Codes such as "cyp2d6" have no stem.
                stem = word
        if is_number:
            stem = np.uint64(ANY_NUMBER)
        for kind, key in ((STEM, stem), (WORD, word), (PAIR, _mixed(_mixed(previous, 1), stem))):
            if (kind == WORD and word == stem) or (kind == PAIR and previous_start < 0):
                continue
            keys[count] = key << np.uint64(2) | np.uint64(kind)
            starts[count], stops[count] = previous_start if kind == PAIR else start, stop
            count += 1
        previous, previous_start = stem, start
        start = stop if spaced else start + 1
    return keys[:count], starts[:count], stops[:count]


@kernel
def _intern(keys: Keys, slots: Any, known: Keys, size: int) -> tuple[Indices, int]:
    """Look keys up in an open-addressing table, adding the new ones."""
    numbers, mask = np.empty(len(keys), np.int32), len(slots) - 1
    for index, key in enumerate(keys):
        slot = np.int64(key >> np.uint64(16)) & mask
        while slots[slot] >= 0 and known[slots[slot]] != key:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], known[size] = size, key
            size += 1
        numbers[index] = slots[slot]
    return numbers, size


@kernel
def _tally(columns: Indices, pointers: Indices, width: int) -> tuple[Any, Any, Any]:
    """Merge repeats within each row, without sorting."""
    counts, distinct = np.zeros(len(columns), np.float32), np.empty(len(columns), np.int32)
    ends, after_last = np.zeros(len(pointers), np.int32), np.zeros(width, np.int32)
    size = 0
    for row in range(len(pointers) - 1):
        for column in columns[pointers[row] : pointers[row + 1]]:
            if after_last[column] <= ends[row]:
                distinct[size] = column
                size += 1
                after_last[column] = size
            counts[after_last[column] - 1] += 1
        ends[row + 1] = size
    return counts[:size].copy(), distinct[:size].copy(), ends
