"""Working on the next item while the caller has this one."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def one_ahead(work: Callable[[_Item], _Result], items: Iterable[_Item], name: str) -> Generator[_Result, None, None]:
    """Each item's result, or its exception, in order. `work` runs on a thread that ends with the generator.

    The items are taken on the caller's thread, each before the result of the one before it is given.
    """
    with ThreadPoolExecutor(1, thread_name_prefix=name) as thread:
        ahead = None
        for item in items:
            current, ahead = ahead, thread.submit(work, item)
            if current:
                yield current.result()
        if ahead:
            yield ahead.result()
