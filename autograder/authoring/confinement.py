"""Jinja for the wordings that an assignment file holds or names, which a browser can write.

Such a wording sees the question's data and nothing else, changes none of it, and has to end soon.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from numbers import Integral, Number
from time import thread_time
from types import FunctionType, ModuleType
from typing import Any

from jinja2 import Undefined, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer
from msgspec import Struct, structs
from numpy import ndarray

from autograder.errors import InputError
from autograder.formats.environment import PlainEnvironment

_SECONDS = 2
_LARGEST_VALUE = 100_000
"""Characters and entries."""
_ALL_VALUES = 3_000_000
_LARGEST_COUNT = 10_000
"""Of what says how long a result is to be: a range, a width, a number of digits."""

_PLAIN_DATA = (str, Number, list, tuple, set, frozenset, Mapping, LoopContext, Namespace)
_OUR_MODULES = ("autograder.", "<run_path>")
_OF_ARRAYS = {
    "T",
    "diagonal",
    "dot",
    "item",
    "max",
    "min",
    "ndim",
    "shape",
    "size",
    "sum",
    "tolist",
}
_WRITE_ANY_NUMBER = {"approx", "brief", "equals", "result", "signed", "append"}
_WIDE_FORMAT = re.compile(r"[%:][^ ]*?(\d{4}|\*)|\{[^}]*\{")


@dataclass
class _Allowance:
    size: int
    deadline: float


_left: ContextVar[_Allowance] = ContextVar("left")


@contextmanager
def within_limits() -> Iterator[None]:
    """Around the rendering of one section."""
    token = _left.set(_Allowance(_ALL_VALUES, thread_time() + _SECONDS))
    try:
        yield
    finally:
        _left.reset(token)


class _OwnList(list[Any]):
    """One that the wording has written out, and so may add to."""


def _check(condition: bool) -> None:
    if not condition:
        raise InputError("This wording takes too long, or makes too much text.")


def _size(whole: object) -> int:
    size, waiting = 0, [whole]
    while waiting:
        size += 1
        match value := waiting.pop():
            case str() | bytes() | range():
                size += len(value)
            case int() | Fraction():
                size += (value.numerator.bit_length() + value.denominator.bit_length()) // 8
            case list() | tuple() | set() | frozenset() | ValuesView():
                waiting += value
            case dict():
                waiting += [*value, *value.values()]
            case Struct():
                waiting += structs.astuple(value)
            case Namespace():
                waiting.append(object.__getattribute__(value, "_Namespace__attrs"))
            case ndarray():
                waiting += value.flat
        _check(size + len(waiting) <= _LARGEST_VALUE)
    return size


@pass_context  # Keeps Jinja from calling this on constants while it compiles.
def _counted(_context: Context, value: Any) -> Any:
    left = _left.get()
    left.size -= _size(value)
    _check(left.size > 0 and thread_time() < left.deadline)
    return value


class _Counting(NodeTransformer):
    """Every value that a template works out, and all its text, goes through `_counted`."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        if isinstance(node, nodes.CallBlock | nodes.Macro):
            raise InputError("A wording can have no macro.")
        node = super().generic_visit(node)
        if isinstance(node, nodes.Output):
            text = "".join(child.data for child in node.find_all(nodes.TemplateData))
            return [nodes.ExprStmt(_through("counted", nodes.Const(text))), node]
        if not isinstance(node, nodes.Expr) or getattr(node, "ctx", "load") != "load":
            return node
        if isinstance(node, nodes.TemplateData | nodes.Slice | nodes.NSRef):
            return node
        return _through("counted", _through("own", node) if isinstance(node, nodes.List) else node)


def _through(name: str, node: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _check_arguments(subject: object, others: Iterable[object]) -> None:
    """Before a call, as one step such as `text.replace("a", text)` can fill the memory."""
    sizes = [1, _size(subject)]
    for value in others:
        sizes.append(abs(int(value)) if isinstance(value, Integral) else _size(value))
        _check(not isinstance(value, Integral) or sizes[-1] <= _LARGEST_COUNT)
    *_, second, largest = sorted(sizes)
    _check(second * largest <= _LARGEST_COUNT**2)


def _check_format(text: object) -> None:
    _check(not (isinstance(text, str | bytes) and _WIDE_FORMAT.search(str(text))))


def _checking(name: str, filter_: Callable[..., Any]) -> Callable[..., Any]:
    start = int(hasattr(filter_, "jinja_pass_arg"))

    @wraps(filter_)
    def checked(*args: Any, **kwargs: Any) -> Any:
        subject, *others = args[start:]
        if name == "format":
            _check_format(str(subject))
        else:
            _check_arguments(subject, [*others, *kwargs.values()])
        return filter_(*args, **kwargs)

    return checked


class ConfinedEnvironment(ImmutableSandboxedEnvironment, PlainEnvironment):
    intercepted_binops = frozenset(["*", "**", "%"])

    def __init__(self, **settings: Any) -> None:
        super().__init__(optimized=False, **settings)
        self.filters = {name: _checking(name, own) for name, own in self.filters.items()}
        self.filters.update(counted=_counted, own=_OwnList)

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        template: nodes.Template = _Counting().visit(super()._parse(source, name, filename))
        template.set_environment(self)
        return template

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Jinja's own sandbox lets any public method be called, such as an array's `tofile`."""
        if isinstance(obj, _OwnList) and attr in ("append", "extend"):
            return True
        if not super().is_safe_attribute(obj, attr, value):
            return False
        if isinstance(obj, ndarray):
            return attr in _OF_ARRAYS
        if type(obj).__module__ == "numpy":
            return attr == "item"
        if isinstance(obj, ModuleType):
            return isinstance(value, FunctionType) and value.__module__ == obj.__name__
        if obj is dict:
            return attr == "fromkeys"
        return isinstance(obj, _PLAIN_DATA) or type(obj).__module__.startswith(_OUR_MODULES)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Undefined:
        raise InputError(f"A wording cannot use {attribute!r} of a {type(obj).__name__}.")

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if wrapped := super().wrap_str_format(value):
            _check_format(value.__self__)
        return wrapped

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        name = getattr(function, "__name__", "")
        if name not in ("format", "Namespace", "dict"):
            counts = args[1:] if name in _WRITE_ANY_NUMBER else args
            named = [value for key, value in kwargs.items() if not key.startswith("_")]
            _check_arguments(getattr(function, "__self__", None), [*counts, *named])
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%":
            _check_format(left)
        elif operator == "**":
            _check(isinstance(right, Number) and _size(left) * abs(right) <= _LARGEST_COUNT)  # type: ignore[arg-type]
        else:
            for repeated, times in ((left, right), (right, left)):
                if isinstance(times, Integral) and not isinstance(repeated, Number | ndarray):
                    _check(_size(repeated) * int(times) <= _LARGEST_VALUE)
        return super().call_binop(context, operator, left, right)
