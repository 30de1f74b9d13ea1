"""Build a command's argument parser from its function's signature and docstring.

Positional parameters become arguments and keyword-only ones become flags. A `bool` is a switch, a `list` may
be repeated, a `Sequence[str]` is also split at commas, a `Literal` gives choices, a dataclass is a group of
flags, and `Annotated[int, "-n"]` adds a name. The docstring's "Args:" and "Examples:" sections give the help.
"""

import argparse
import ast
import csv
import dataclasses
import inspect
import re
from collections.abc import Callable, Sequence
from inspect import Parameter
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, NoReturn, Union, get_args, get_origin

from sigmasearch.cli.output import printable

_NOT_A_FLAG = "\0"  # No command line can hold it.


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options)
        # Before Python 3.14, "-1e-3" would be taken for a flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {printable(message)}\n`{self.prog} --help` shows how to use it.\n")


class _Help(NamedTuple):
    description: str
    examples: str
    arguments: dict[str, str]


def run(command: Callable[..., Any], name: str, arguments: Sequence[str]) -> None:
    """Parse `arguments` for `command` and call it."""
    # Intermixed parsing allows files after flags. Older Pythons lose "--" in it, so what follows is marked.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    marked = [*arguments[:end], *(_NOT_A_FLAG + each for each in arguments[end + 1 :])]
    _call(command, vars(parser_for(command, name).parse_intermixed_args(marked)))


def parser_for(command: Callable[..., Any], name: str) -> argparse.ArgumentParser:
    text = _help(command)
    parser = _Parser(prog=name, description=text.description, epilog=text.examples)
    usage = ["%(prog)s"]
    for parameter in _parameters(command):
        if dataclasses.is_dataclass(parameter.annotation):
            inner = _help(parameter.annotation)
            group = parser.add_argument_group(inner.description.splitlines()[0].rstrip(".").lower())
            for member in _parameters(parameter.annotation):
                _add_flag(group, member, inner)
        elif parameter.kind is Parameter.KEYWORD_ONLY:
            _add_flag(parser, parameter, text)
        else:
            usage.append(_add_argument(parser, parameter, text))
    parser.usage = " ".join([*usage, "[options]"])
    return parser


def _call(function: Any, values: dict[str, Any]) -> Any:
    positional, keywords = [], {}
    for parameter in _parameters(function):
        if dataclasses.is_dataclass(parameter.annotation):
            keywords[parameter.name] = _call(parameter.annotation, values)
        elif parameter.kind is Parameter.VAR_POSITIONAL:
            positional += values[parameter.name]
        elif parameter.kind is not Parameter.KEYWORD_ONLY:
            positional.append(values[parameter.name])
        else:
            keywords[parameter.name] = values.get(parameter.name, parameter.default)
    return function(*positional, **keywords)


def _add_argument(parser: argparse.ArgumentParser, parameter: Parameter, text: _Help) -> str:
    shown = parameter.name.upper()
    kind = _plain(parameter.annotation)
    options: dict[str, Any] = {"type": lambda text: kind(text.removeprefix(_NOT_A_FLAG)), "metavar": shown}
    if parameter.kind is Parameter.VAR_POSITIONAL:
        options |= {"nargs": "*", "default": []}
        shown = f"[{shown}...]"
    elif parameter.default is not Parameter.empty:
        options |= {"nargs": "?", "default": parameter.default}
        shown = f"[{shown}]"
    parser.add_argument(parameter.name, help=text.arguments.get(parameter.name), **options)
    return shown


def _add_flag(parser: Any, parameter: Parameter, text: _Help) -> None:
    extra = get_args(parameter.annotation)[1:] if get_origin(parameter.annotation) is Annotated else ()
    kind, about = _plain(parameter.annotation), text.arguments.get(parameter.name, "")
    options: dict[str, Any]
    if kind is bool:
        options = {
            "action": argparse.BooleanOptionalAction if parameter.default is not False else "store_true"
        }
    elif get_origin(kind) is Sequence:
        options = {"type": _comma_separated, "action": "extend", "metavar": "A,B"}
    elif get_origin(kind) is list:
        options = _conversion(get_args(kind)[0]) | {"action": "append"}
    else:
        options = _conversion(kind)
        if parameter.default not in (None, "", Parameter.empty):
            about += f" Default: {parameter.default}."
    parser.add_argument(
        *extra,
        "--" + parameter.name.replace("_", "-"),
        dest=parameter.name,
        default=argparse.SUPPRESS,
        required=parameter.default is Parameter.empty,
        help=about,
        **options,
    )


def _comma_separated(text: str) -> list[str]:
    return next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])


def _conversion(kind: Any) -> dict[str, Any]:
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind), "metavar": "|".join(get_args(kind))}
    return {"type": kind, "metavar": {int: "N", float: "X", str: "TEXT"}.get(kind, "FILE")}


def _plain(annotation: Any) -> Any:
    """The type without its `Annotated` and `| None` wrappers."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _plain(next(each for each in get_args(annotation) if each is not NoneType))
    return annotation


def _parameters(function: Any) -> list[Parameter]:
    return list(inspect.signature(function, eval_str=True).parameters.values())


def _help(documented: Any) -> _Help:
    description, *rest = re.split(
        r"^(Examples|Args):\n", inspect.getdoc(documented) or "", flags=re.MULTILINE
    )
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    _, *entries = re.split(r"^ {4}\*?(\w+): ", sections.get("Args", ""), flags=re.MULTILINE)
    arguments = dict(zip(entries[::2], entries[1::2], strict=True))
    if isinstance(documented, type):
        arguments |= _field_docstrings(documented)
    return _Help(
        description.strip(),
        "Examples:\n" + sections.get("Examples", "").rstrip(),
        {name: " ".join(about.split()).replace("%", "%%") for name, about in arguments.items()},
    )


def _field_docstrings(group: type) -> dict[str, str]:
    """The strings written under a dataclass's fields, which Python keeps only in the source."""
    found = {}
    for part in filter(dataclasses.is_dataclass, group.__mro__):
        definition: Any = ast.parse(inspect.getsource(part)).body[0]
        for field, after in pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[ast.unparse(field.target)] = ast.literal_eval(after.value)
    return found
