"""The `review` command."""

import os
from pathlib import Path

from sigmasearch.cli.output import say, tell


def review(
    project: Path, /, *, port: int | None = None, host: str = "127.0.0.1", no_browser: bool = False
) -> None:
    """Judge in the browser.

    Starts a server on this computer and opens its page. If PROJECT does not exist yet, the page creates it
    from the files that you drop on it. The other commands keep working while the server runs.

    Any host but this computer needs a token, which is part of the printed link. Set SIGMASEARCH_TOKEN to
    keep one link across restarts, or to need a token on this computer too.

    For example:

        sigmasearch review review.sigma
        sigmasearch review review.sigma --host 0.0.0.0 --port 8000 --no-browser

    Args:
        project: The project file.
        port: The port to listen on. Unset, it is 8720, or a free one if that is taken.
        host: The address to listen on. 0.0.0.0 shares the review with your network.
        no_browser: Print the link without opening it.
    """
    # After each product, OpenBLAS's idle threads spin for 2^26 cycles. In a server that is always a little
    # busy, that takes whole cores from the requests and the browser. It is read when NumPy is imported.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    from sigmasearch.web.guard import is_loopback
    from sigmasearch.web.server import serve

    def announce(link: str) -> None:
        say(f"Review {project.name} at {link}")
        if not is_loopback(host):
            tell("Anyone with this link can read and change the project. The connection is not encrypted.")
        tell("Press Ctrl-C to stop. Every answer is saved as it is given.")

    token = os.environ.get("SIGMASEARCH_TOKEN")
    serve(project, host=host, port=port, open_browser=not no_browser, token=token, announce=announce)
