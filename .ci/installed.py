"""Use an installed, read-only sigmasearch from an empty folder: the demo, a project and the page."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import sigmasearch

COMMAND = str(Path(sys.executable).with_name("sigmasearch"))
EXAMPLES = Path(__file__).parents[1] / "examples"


def run(*arguments):
    return subprocess.run(
        [COMMAND, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def fetch(address, body=None):
    request = Request(address, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return response.read().decode()


package = Path(sigmasearch.__file__).parent
assert package.is_relative_to(sys.prefix) and not os.access(package, os.W_OK)
assert (package / "py.typed").exists()

print(run("demo"))
assert list(Path().glob("*.png"))
assert list(Path().rglob("*.nbi")), "compiled kernels were not cached outside the install"

run("init", "review.sigma", EXAMPLES / "library.ris")
run("label", "review.sigma", json.loads(run("next", "review.sigma", "--json"))[0]["id"], "yes")
run("export", "review.sigma", "decisions.xlsx")
run("report", "review.sigma", "report.html")

with subprocess.Popen(
    [COMMAND, "review", "review.sigma", "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
) as server:
    try:
        address = re.search(r"http://\S+", server.stdout.readline())[0]
        assets = re.findall(r'(?:src|href)="([^"#]+)"', fetch(address))
        assert assets and all(fetch(urljoin(address, asset)) for asset in assets)
        (item,) = json.loads(fetch(urljoin(address, "api/next"), {"reviewer": ""}))
        fetch(urljoin(address, "api/answers"), {"id": item["id"], "answer": "no", "key": "first"})
    finally:
        server.terminate()
assert json.loads(run("status", "review.sigma", "--json"))["judged"] == 2
print(f"The demo, a project and the page work on Python {sys.version.split()[0]}.")
