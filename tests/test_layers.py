"""Imports point down the layers of the architecture page, which lists exactly the folders that exist."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import sigmasearch

PACKAGE = Path(sigmasearch.__file__).parent
PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)/` \|", PAGE, re.MULTILINE)


def imported_layers(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for parts in ((prefix + alias.name).split(".") for alias in node.names):
                if parts[0] == "sigmasearch" and len(parts) > 1 and parts[1] in LAYERS:
                    yield parts[1]


def test_the_page_lists_the_folders():
    assert sorted(LAYERS) == sorted(file.parent.name for file in PACKAGE.glob("*/__init__.py"))


def test_imports_point_down():
    upward = [
        f"{file.relative_to(PACKAGE)} imports {imported}"
        for depth, layer in enumerate(LAYERS)
        for file in (PACKAGE / layer).rglob("*.py")
        for imported in imported_layers(file)
        if LAYERS.index(imported) < depth
    ]
    assert upward == []


def test_help_loads_no_numerical_library():
    code = "import sys; from sigmasearch.cli import main; main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=False).returncode == 0
