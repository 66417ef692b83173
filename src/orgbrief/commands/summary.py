"""Print the brief, exactly as a host gets it. What you should know about the folder goes to stderr."""

import sys
from argparse import ArgumentParser, Namespace

from orgbrief import limits
from orgbrief.brief.cached import briefing
from orgbrief.commands.common import add_json, at_least, opened, print_json
from orgbrief.library.library import Library


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--budget",
        metavar="BYTES",
        type=at_least(limits.SMALLEST_BRIEF_BYTES),
        help=f"default: the budget setting, else {limits.BRIEF_BYTES}",
    )
    parser.add_argument("--explain", action="store_true", help="show where the budget went, and what was cut")
    add_json(parser)


def run(options: Namespace) -> None:
    with opened(options) as library:
        budget = options.budget or library.settings.budget
        if options.json or options.explain:
            _explain(library, budget, options.json)
            return
        brief = library.call(lambda view: briefing(view, budget))
    # A line break would be a byte over the budget, so only a terminal gets one.
    print(brief.text, end="\n" if sys.stdout.isatty() else "", flush=True)
    if brief.warnings:
        line_break = "" if sys.stdout.isatty() else "\n"
        print(f"{line_break}orgbrief: {'; '.join(brief.warnings)}", file=sys.stderr)


def _explain(library: Library, budget: int, as_json: bool) -> None:
    from orgbrief.brief.explain import explanation, explanation_text
    from orgbrief.brief.gathering import contents

    data = library.call(lambda view: explanation(contents(view), budget))
    if as_json:
        print_json(data)
    else:
        print(explanation_text(data))
