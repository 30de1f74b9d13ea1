"""A digest of data and settings, the user's own code included, that is the same in every process."""

import hashlib
import pickle
import site
import sys
import sysconfig
import types
import uuid
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from sigmasearch.collection.items import Collection

_CLASS_BOOKKEEPING = {"_abc_impl", "__firstlineno__", "__dataclass_fields__", "__dataclass_params__"}
_CLASS_BOOKKEEPING |= {
    "__annotations__",
    "__annotate_func__",
    "__annotations_cache__",
    "__slotnames__",
    "__doc__",
}


def fingerprint(value: Any) -> str:
    """Equal only for equal values. What cannot be examined gets a digest that never comes again."""
    digest = hashlib.sha256()
    try:
        _Examiner(types.SimpleNamespace(write=digest.update)).dump(value)
    except Exception:  # Pickling fails with whatever the object's own methods raise.
        return uuid.uuid4().hex
    return digest.hexdigest()


class _Examiner(pickle.Pickler):
    """Pickles installed code by name and version, and the user's code by what it does."""

    def __init__(self, sink: Any) -> None:
        super().__init__(sink, protocol=4)
        self.fast = True  # No memo, which would record which equal values happen to be one object.
        self._met: dict[Any, int] = {}

    def reducer_override(self, value: Any) -> Any:
        contents = self._contents(value)
        return NotImplemented if contents is None else (tuple, (contents,))

    def _contents(self, value: Any) -> list[Any] | None:
        if isinstance(value, Collection):
            columns = [(name, value.fields[name]) for name in value.feature_columns]
            return [value.ids, value.links, value.titles, value.texts, value.vectors, columns]
        if sparse.issparse(value):
            matrix = value.tocsr()
            return [matrix.shape, matrix.indptr, matrix.indices, matrix.data]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).digest()]
        if isinstance(value, types.ModuleType):
            return [value.__name__, _module_stamp(value)]
        if isinstance(value, types.CodeType):
            constants = [
                sorted(map(repr, each)) if type(each) is frozenset else each for each in value.co_consts
            ]
            return [value.co_code, constants, value.co_names, value.co_varnames]
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, types.GetSetDescriptorType | types.MemberDescriptorType):
            return [value.__name__]
        if isinstance(value, type | types.FunctionType):
            return self._definition(value)
        return None

    def _definition(self, value: Any) -> list[Any] | None:
        module = sys.modules.get(value.__module__)
        if value.__module__ == "builtins":
            return None
        if module is not None and _is_installed(module) and "<" not in value.__qualname__:
            return [value.__qualname__, module]
        if value in self._met:
            return [self._met[value]]
        self._met[value] = len(self._met)
        if isinstance(value, type):
            members = {
                name: member
                for name, member in vars(value).items()
                if name not in _CLASS_BOOKKEEPING and not (name.startswith("__") and _is_generated(member))
            }
            return [value.__qualname__, value.__bases__, members]
        used = sorted(set(_names(value.__code__)) & value.__globals__.keys())
        return [
            value.__code__,
            value.__defaults__,
            value.__kwdefaults__,
            [cell.cell_contents for cell in value.__closure__ or ()],
            [(name, value.__globals__[name]) for name in used],
        ]


def _is_generated(member: Any) -> bool:
    """Whether this is a method that `dataclass` wrote, with helpers of its own that cannot be pickled."""
    code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
    return code is not None and (code.co_filename == "<string>" and "__create_fn__" in code.co_qualname)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _module_stamp(module: types.ModuleType) -> Any:
    if _is_installed(module):
        return str(getattr(sys.modules[module.__name__.partition(".")[0]], "__version__", ""))
    return Path(module.__file__ or "").read_bytes()


@cache
def _is_installed(module: types.ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    if package == "sigmasearch" or package in sys.builtin_module_names:
        return True
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    file = getattr(module, "__file__", None)
    return package != "__main__" and file is not None and any(map(Path(file).is_relative_to, folders))
