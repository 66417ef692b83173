"""Converts the documents that are waiting, outside any transaction on the catalog."""

from collections.abc import Callable
from typing import TypeGuard

from orgbrief.library.conversions import Conversions, conversion_job
from orgbrief.library.library import Library
from orgbrief.library.loader import Loader, install_readers
from orgbrief.library.reader import Unreadable
from orgbrief.pages.order import SLOW_FORMATS, kind_of
from orgbrief.runtime.locks import lock_for

# Each batch has a new child process, so that a converter's memory does not build up.
_AT_ONCE = 40


def convert_documents(library: Library, progress: Callable[[str, int, int], None]) -> str:
    """Returns why some could not be tried, such as packages that cannot be installed; else ""."""
    pages = library.call(lambda view: view.listing.pages)
    install_readers(pages, seconds=None)
    listed = [path for path in pages if kind_of(path) in SLOW_FORMATS]
    if not listed:
        return ""
    with lock_for(f"converting {library.key}"):
        at_hand = Loader(library.sources, library.settings, Conversions(library, waits=False))
        waiting = [path for path in listed if _may_pass(at_hand.pages([path])[0])]
        conversions = Conversions(library, waits=True)
        loader = Loader(library.sources, library.settings, conversions)
        causes = []
        for done in range(0, len(waiting), _AT_ONCE):
            progress("Converting", done, len(waiting))
            causes += [
                page.cause for page in loader.pages(waiting[done : done + _AT_ONCE]) if _may_pass(page)
            ]
        if waiting:
            progress("Converting", len(waiting), len(waiting))
        conversions.keep_only(listed)
    fault = causes[0] if causes else ""
    conversion_job(library).record(fault)
    return fault


def _may_pass(result: object) -> TypeGuard[Unreadable]:
    return isinstance(result, Unreadable) and result.may_pass
