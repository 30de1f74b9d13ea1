"""Tell whether delimited text is regular, at about the speed at which it can be read from memory.

Each kind of byte gets a mask with one bit for each byte of the text, so one operation looks at 64 bytes.
Finding what stands between quotation marks in this way is due to Langdale and Lemire (2019).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sigmasearch.arrays import Indices, Mask

Bits = NDArray[np.uint64]

_BLOCK_BYTES = 2**18  # A multiple of 64 that fits in a core's cache.


class Layout(NamedTuple):
    lines: Indices
    """The line on which each row starts, from 0."""
    is_filled: Mask
    """False for the rows that are empty lines."""
    is_trimmed: bool
    """Whether it is certain that no cell starts or ends with a space."""


def regular_layout(body: memoryview, separator: str, width: int) -> Layout | None:
    """The rows, if quotation marks only ever enclose whole cells and the separators fit `width` columns.

    A row may still be too short if another is too long, which the caller must rule out.
    """
    characters = np.frombuffer(body, np.int8)
    quotes, separators, newlines, blanks = _masks(characters, separator)
    row_ends = newlines
    if has_quotes := quotes.any():
        unquoted = ~_between(quotes)
        separators &= unquoted
        row_ends = newlines & unquoted
    rows, empty_rows = _count(row_ends), _count(row_ends & _after(row_ends))
    if _count(quotes) % 2 or _count(separators) != (rows - empty_rows) * (width - 1):
        return None

    bounds = separators | row_ends | quotes
    blanks &= ~bounds
    is_trimmed = True
    if has_quotes or blanks.any():
        starts_cell, ends_cell = _after(bounds), _before(bounds)
        is_trimmed = not (blanks & (starts_cell | ends_cell)).any()
        # A mark opens a cell, closes one, or is half of a doubled mark, which closes and opens again.
        if has_quotes and (quotes & ~((starts_cell & ~unquoted) | (ends_cell & unquoted))).any():
            return None

    if rows == _count(newlines) and not empty_rows:
        return Layout(np.arange(rows), np.ones(rows, dtype=bool), is_trimmed)
    ends = _positions(row_ends)
    starts = np.concatenate([[0], ends[:-1] + 1])
    return Layout(np.searchsorted(_positions(newlines), starts), starts < ends, is_trimmed)


def _masks(characters: NDArray[np.int8], separator: str) -> Bits:
    """Quotation marks, separators, line ends and possible spaces. One more line end follows the text."""
    size = len(characters)
    masks = np.empty((4, (size // 64 + 1) * 8), dtype=np.uint8)
    masks[:, -8:] = 0
    for start in range(0, size, _BLOCK_BYTES):
        block = characters[start : start + _BLOCK_BYTES]
        # Bytes past ASCII are negative here, so those of a no-break space count among the spaces.
        kinds = block == ord('"'), block == ord(separator), block == ord("\n"), block <= ord(" ")
        for mask, is_kind in zip(masks, kinds, strict=True):
            packed = np.packbits(is_kind, bitorder="little")
            mask[start // 8 : start // 8 + len(packed)] = packed
    masks[2, size // 8] |= 1 << size % 8
    return masks.view("<u8")


def _between(quotes: Bits) -> Bits:
    """From each odd mark up to, but without, the next: the parity of the marks so far."""
    parity = quotes.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        parity ^= parity << shift
    is_open_at_end = np.logical_xor.accumulate(parity >> 63 != 0)
    parity[1:] ^= -is_open_at_end[:-1].astype(np.uint64)  # All ones where a word starts within marks.
    return parity


def _after(bits: Bits) -> Bits:
    """The bytes that follow those of the mask, and the first byte."""
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> 63
    moved[0] |= 1
    return moved


def _before(bits: Bits) -> Bits:
    moved = bits >> np.uint64(1)
    moved[:-1] |= bits[1:] << 63
    return moved


def _count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def _positions(bits: Bits) -> Indices:
    words = np.flatnonzero(bits)
    found = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    return words[found // 64] * 64 + found % 64
