"""Listen on a port, say where, and run until interrupted."""

import errno
import secrets
import signal
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from sigmasearch.errors import InputError, SigmaSearchError
from sigmasearch.web.app import create_app
from sigmasearch.web.guard import is_loopback

USUAL_PORT = 8720
SHORTEST_TOKEN = 16
GRACE_SECONDS = 4
_EVERY_ADDRESS = ("", "0.0.0.0", "::")


def serve(
    path: Path,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    open_browser: bool = True,
    token: str | None = None,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve the review page for the project at `path`, which need not exist yet, until Ctrl-C.

    Without a port it takes the usual one, so that an open page finds a restarted server, or else a free one.
    Any host but loopback needs a token, and one is made if none is given. `announce` is given the link.
    """
    token = access_token(host, token)
    if not path.absolute().parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or choose another path.")
    with _listen(host, port) as listener:
        app = create_app(path, token=token)
        bound = listener.getsockname()[1]
        announce(link(host, bound, token))
        if open_browser:
            # Some browsers do not return until they are closed.
            here = link("localhost" if host in _EVERY_ADDRESS else host, bound, token)
            threading.Thread(target=webbrowser.open, args=(here,), daemon=True).start()
        config = uvicorn.Config(
            app,
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_keep_alive=120,  # Longer than most items take to read.
        )
        _run_until_interrupted(uvicorn.Server(config), listener)


def _run_until_interrupted(server: uvicorn.Server, listener: socket.socket) -> None:
    """Run in a daemon thread, so that a request waiting for a long set-up cannot hold up the exit."""
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    thread.start()
    try:
        while thread.is_alive():
            time.sleep(0.2)
    except KeyboardInterrupt:
        server.should_exit = True
        thread.join(GRACE_SECONDS)
    else:
        raise SigmaSearchError("The server stopped by itself. Every answer that it confirmed is saved.")


def access_token(host: str, given: str | None) -> str | None:
    """The token that requests must carry, or None where only this computer can connect."""
    if not given:
        return None if is_loopback(host) else secrets.token_urlsafe(24)
    if len(given) < SHORTEST_TOKEN or not (
        given.isascii() and given.replace("-", "").replace("_", "").isalnum()
    ):
        raise InputError(
            f"A token must have at least {SHORTEST_TOKEN} letters, digits, dashes or underscores."
        )
    return given


def link(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")


def _listen(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return _listen(host, USUAL_PORT)
        port = 0
    if not 0 <= port <= 65535:
        raise InputError(f"A port is a number from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Stop what uses it, or choose another with --port."
            ) from None
        raise InputError(f"Cannot listen at {host}, port {port}: {error.strerror}.") from None
    # Connections inherit this. Without it, a response's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
