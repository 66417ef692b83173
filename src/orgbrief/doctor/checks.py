"""What `doctor` looks at."""

import os
import platform
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from orgbrief import __version__
from orgbrief.brief.cached import contents
from orgbrief.brief.compose import missing_from_profile
from orgbrief.brief.explain import coverage, explanation
from orgbrief.errors import NoOrgError, OrgbriefError, describe
from orgbrief.hosts.adapters import Host
from orgbrief.library.catalog import Catalog
from orgbrief.library.library import open_library
from orgbrief.library.view import View
from orgbrief.onboarding.files import ProfileFiles
from orgbrief.quoting import as_text
from orgbrief.runtime import paths, trace
from orgbrief.runtime.background import own_command
from orgbrief.runtime.clock import today
from orgbrief.search import engine
from orgbrief.settings.values import Settings, user_values
from orgbrief.sources import first_folder

OK, NOTE, FAULT = "ok", "note", "FAULT"

_FINDINGS = {
    "skipped": (FAULT, "Mend the file, or list it in .orgbriefignore."),
    "header": (FAULT, "Mend the lines between the --- marks."),
    "date": (FAULT, "Write it as YYYY-MM-DD."),
    "notes": (FAULT, "Mend or delete that file; `enrich` writes a deleted one again."),
    "secret": (NOTE, "Take it out of the page, and replace it if it is real."),
}


class Check(NamedTuple):
    level: str
    topic: str
    message: str
    remedy: str = ""


def run_checks(given: str | None, project: str) -> Iterator[Check]:
    install = "the plugin's own packages" if os.environ.get("ORGBRIEF_LAUNCHER") else "installed packages"
    yield Check(
        OK, "program", f"orgbrief {__version__} on Python {platform.python_version()}, with {install}"
    )
    try:
        yield from _folders(given, project)
        with closing(open_library(given, project)) as library:
            yield from library.call(
                lambda view: [*_profile(view), *_pages(view.catalog), *_brief_and_search(view)]
            )
            if library.cache_fault:
                yield Check(
                    FAULT, "cache", library.cache_fault, "Make that folder writable, and free some space."
                )
            else:
                yield Check(OK, "cache", f"{paths.cache_folder()}, which can be deleted at any time")
    except NoOrgError:
        remedy = f"Run `{own_command()} onboard`, or choose a folder with `{own_command()} use PATH`."
        yield Check(NOTE, "folder", "there is no org/ yet", remedy)
    except (OrgbriefError, OSError) as error:
        yield Check(
            FAULT, "set-up", describe(error), "Mend that; `use PATH` or `use --forget` changes the folder."
        )
    yield from _hooks()


def _folders(given: str | None, project: str) -> Iterator[Check]:
    has_used = False
    for place in first_folder.candidates(given, project, Settings(user_values(), {})):
        if place.objection or has_used:
            reason = place.objection or "another comes first"
            yield Check(OK, "folder", f"passed over {place.folder} ({place.origin}): {reason}")
        else:
            first_folder.must_exist(place)
            has_used = True
            yield Check(OK, "folder", f"using {place.folder} ({place.origin})")


def _profile(view: View) -> Iterator[Check]:
    remedy = f"Run /orgbrief:onboard in your assistant, or `{own_command()} onboard`."
    if missing := missing_from_profile(view.catalog.cards()):
        yield Check(NOTE, "profile", f"incomplete: nothing in {', '.join(missing)}", remedy)
        return
    try:
        unanswered = [key for key, answer in ProfileFiles(view.library).answers().items() if not answer]
    except (OrgbriefError, OSError):
        unanswered = []  # the file is named among the pages' faults
    yield Check(OK, "profile", "complete" + f"; unanswered: {', '.join(unanswered)}" * bool(unanswered))


def _pages(catalog: Catalog) -> Iterator[Check]:
    cards, withheld = catalog.cards(), catalog.withheld()
    noted = sum(bool(catalog.notes(card.path)) for card in cards) if catalog.listing.notes else 0
    yield Check(
        OK, "pages", f"{len(cards):,} served, {len(withheld):,} withheld, {noted:,} with current notes"
    )
    for path, kind, message, _ in catalog.findings():
        level, remedy = _FINDINGS[kind]
        yield Check(level, kind, f"{as_text(path)}: {message}", remedy)
    for path, reason in sorted(withheld.items()):
        yield Check(OK, "withheld", f"{as_text(path)}: {reason}")
    for card in cards:
        if card.stale_after and card.stale_after < today():
            yield Check(
                NOTE,
                "stale",
                f"{as_text(card.path)}: since {card.stale_after}",
                "Review it, and move its stale_after.",
            )


def _brief_and_search(view: View) -> Iterator[Check]:
    yield Check(OK, "brief", coverage(explanation(contents(view), view.settings.budget)))
    state = engine.Searcher(view).state()
    index = f"Run `{own_command()} index`."
    yield Check(OK, "search", f"{state.passages:,} passages; language: {state.language}")
    if state.model == engine.MISSING:
        yield Check(
            NOTE, "model", f"{view.library.indexing.fault or 'not downloaded yet'}; keywords serve", index
        )
    elif state.pages_to_embed:
        cause = f" ({fault})" if (fault := view.library.indexing.fault) else ""
        yield Check(NOTE, "model", f"{state.pages_to_embed:,} pages are not embedded yet{cause}", index)
    else:
        yield Check(OK, "model", state.model + " for this language" * (state.model == engine.NOT_NEEDED))


def _hooks() -> Iterator[Check]:
    last = next((entry for entry in trace.newest_first() if entry["by"] in Host.event_names), None)
    if not last:
        remedy = "Install the plugin and start a session. In Codex, approve the hooks in /hooks."
        yield Check(NOTE, "hook", "no host has run it in the last two weeks", remedy)
    else:
        failed = last["event"] == trace.FAILED
        message = f"{last.get('host')} last ran {last['by']} at {last['time']}" + ", and it failed" * failed
        yield Check(NOTE if failed else OK, "hook", message, f"See `{own_command()} trace`." * failed)
