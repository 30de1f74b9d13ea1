"""Titles and abstracts without the markup that publishers leave in them."""

import html
import re

# Any "<" but these is text, as in "p <b and q> c".
_BLOCK_TAGS = re.compile(
    r"(?i)\s*</?(?:jats:)?(?:p|sec|title|h[1-6]|br|div|list|list-item|li|ul|ol)\s*/?>\s*"
)
_INLINE_TAGS = re.compile(r"(?i)</?(?:jats:)?(?:i|b|u|em|strong|italic|bold|underline|sub|sup|inf|scp?)>")
_TITLE_TAGS = re.compile(r"(?i)</?(?:jats:)?(?:i|em|italic|sub|sup|inf|scp?)>")


def plain_title(title: str) -> str:
    return _TITLE_TAGS.sub("", title)


def without_markup(text: str) -> str:
    plain = _INLINE_TAGS.sub("", re.sub("\0+", "\n\n", _BLOCK_TAGS.sub("\0", text)))
    return text if plain == text else html.unescape(plain).strip()
