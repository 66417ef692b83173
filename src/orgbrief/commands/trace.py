"""Show what assistants were given, asked for and refused. The trace holds no prompt or page text."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from typing import Any

from orgbrief.budget import counted
from orgbrief.commands.common import add_json, at_least, print_json
from orgbrief.quoting import as_text
from orgbrief.runtime import trace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--session", metavar="ID", help="only this session; the start of its id will do")
    parser.add_argument("--limit", type=at_least(1), default=200, help="the latest events (default: 200)")
    add_json(parser)


def run(options: Namespace) -> None:
    wanted = (entry for entry in trace.newest_first() if entry["session"].startswith(options.session or ""))
    events = [*islice(wanted, options.limit + 1)]
    if any(entry["session"] == options.session for entry in events):
        events = [entry for entry in events if entry["session"] == options.session]
    shown = events[: options.limit][::-1]
    if options.json:
        print_json(shown)
    else:
        print(render(shown, is_whole=len(shown) == len(events)))


def render(events: list[dict[str, Any]], *, is_whole: bool) -> str:
    opened: dict[str, set[str]] = {event["session"]: set() for event in events}
    for event in events:
        if event["event"] == trace.SERVED and event["by"] == "org_read":  # a search's hit is not opened
            opened[event["session"]].update(event.get("paths", ())[-1:])  # its corrections come before it
    extent = "" if is_whole else " in these events"
    summaries = []
    for session, paths in opened.items():
        pages = counted(len(paths), "page") if paths else "nothing"
        summaries.append(f"Session {as_text(session or '?')} opened {pages}{extent}.")
    return "\n".join([*map(_line, events), *summaries]) or "Nothing has been recorded."


def _line(event: dict[str, Any]) -> str:
    details = [
        f"{event['bytes']:,} bytes" if "bytes" in event else "",
        ", ".join(map(as_text, event.get("paths", ()))),
        event.get("reason", ""),
        "held once" if event.get("held") else "",
    ]
    session = as_text(event["session"][:8] or "?")
    start = f"{event['time']}  {session:8}  {event['event']:8}  {as_text(event['by']):14}"
    return "  ".join([start, *filter(None, details)]).rstrip()
