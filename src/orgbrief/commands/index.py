"""Build the brief and the search index now, and download the embedding model if the pages gain from it."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import suppress

from orgbrief.brief.cached import briefing
from orgbrief.commands.common import add_json, opened, print_json
from orgbrief.errors import OrgbriefError, describe
from orgbrief.library.library import Library
from orgbrief.runtime import paths


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--background", action="store_true", help=SUPPRESS)
    add_json(parser)


def run(options: Namespace) -> None:
    with opened(options) as library:
        if options.background:
            _in_background(library)
            return
        from orgbrief.commands.progress import progress_bar
        from orgbrief.search.embedding.model_files import ModelError
        from orgbrief.search.engine import Searcher

        try:
            with progress_bar() as progress:
                library.call(lambda view: Searcher(view).index(progress))
            library.indexing.record()
        except ModelError as error:
            library.indexing.record(str(error))
            print(f"orgbrief: {error}. Keywords serve until it is there.", file=sys.stderr)
        library.call(briefing)
        pages, state = library.call(lambda view: (len(view.catalog.versions()), Searcher(view).state()))
        if library.cache_fault:
            raise OrgbriefError(library.cache_fault)
    if options.json:
        print_json({"pages": pages, **state._asdict()})
    else:
        print(
            f"Indexed {pages:,} pages ({state.passages:,} passages, {state.language}). Model: {state.model}."
        )


def _in_background(library: Library) -> None:
    if sys.platform != "win32":
        os.nice(19)
    from filelock import FileLock, Timeout

    from orgbrief.search.engine import Searcher

    # One such process at a time, for all folders.
    with suppress(Timeout), FileLock(os.path.join(paths.made_in_cache(), "indexing.lock"), timeout=0):
        try:
            library.call(lambda view: Searcher(view).index(lambda *_: None))
        except Exception as error:
            library.indexing.record(describe(error))
        else:
            library.indexing.record()
