"""Decorating any kind of function with a context manager."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from contextlib import AbstractContextManager
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])
    # From a call's arguments.
    Around = Callable[[tuple[Any, ...], dict[str, Any]], AbstractContextManager[object, None]]

# The flags of a code object. Importing `inspect` for them would take 10 ms.
_GENERATOR = 0x20
_COROUTINE = 0x80
_ITERABLE_COROUTINE = 0x100
_ASYNC_GENERATOR = 0x200


def innermost(function: Any) -> Any:
    """The function in a method or a functools.partial."""
    from functools import partial
    from types import MethodType

    while isinstance(function, partial | MethodType | staticmethod | classmethod):
        function = function.func if isinstance(function, partial) else function.__func__
    return function


def wrap(function: Function, around_for: Callable[[Any], Around]) -> Function:
    """The result is of the same kind, so that a generator or coroutine is covered to its end."""
    import functools

    if isinstance(function, staticmethod | classmethod):
        return type(function)(wrap(function.__func__, around_for))
    if not callable(function) or isinstance(function, type):
        raise TypeError(
            f"only a function can be decorated, not {function!r}; "
            "a decorator needs its parentheses, as in @marker()"
        )
    flags = getattr(getattr(innermost(function), "__code__", None), "co_flags", 0)
    wrapper = _wrapper(function, around_for(function), flags)
    return functools.wraps(function)(wrapper)  # type: ignore[return-value]


def _wrapper(function: Callable[..., Any], around: Around, flags: int) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        with around(arguments, keywords):
            return function(*arguments, **keywords)

    def generator(*arguments: Any, **keywords: Any) -> Any:
        with around(arguments, keywords):
            return (yield from function(*arguments, **keywords))

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        with around(arguments, keywords):
            return await function(*arguments, **keywords)

    async def asynchronous_generator(*arguments: Any, **keywords: Any) -> Any:
        with around(arguments, keywords):
            inner = function(*arguments, **keywords)
            step = _first_step(inner)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = inner.asend((yield item))
                except GeneratorExit:
                    await inner.aclose()
                    raise
                except BaseException as error:
                    step = inner.athrow(error)

    if flags & _ITERABLE_COROUTINE:
        import types

        return types.coroutine(generator)
    kinds = {_GENERATOR: generator, _COROUTINE: coroutine, _ASYNC_GENERATOR: asynchronous_generator}
    return kinds.get(flags & sum(kinds), call)


def _first_step(generator: Any) -> Any:
    """Hidden from the event loop, which at its end would close it and its wrapper at once."""
    import sys

    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)
