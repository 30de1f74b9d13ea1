"""A request's warnings go back with its response, in a header, since the body may be a file."""

import json
import textwrap

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sigmasearch import cautions

HEADER = "X-Warnings"
_MOST_BYTES = 3000  # Proxies often refuse a response with more than 4 kB of headers.


class PassOnWarnings:
    """Middleware, so that no route can forget them."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with cautions.collecting() as collected:

            async def send_with_warnings(message: Message) -> None:
                if collected and message["type"] == "http.response.start":
                    MutableHeaders(scope=message)[HEADER] = _header(collected)
                await send(message)

            await self.app(scope, receive, send_with_warnings)


def _header(warnings: list[str]) -> str:
    """A JSON list in ASCII, of as many as fit."""
    shown = [textwrap.shorten(warning, 400) for warning in warnings]
    while len(json.dumps(shown)) > _MOST_BYTES:
        shown.pop()
    if left := len(warnings) - len(shown):
        shown.append(f"And {left:,} more.")
    return json.dumps(shown)
