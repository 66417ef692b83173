"""Print a page, one section, or the lines around one. A long page is cut, with its outline."""

from argparse import ArgumentParser, Namespace

from orgbrief import limits
from orgbrief.commands.common import add_json, add_offset, at_least, run_tool


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a page's path, name, title or number; may end in #HEADING"
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--section", metavar="HEADING", help="only this section, with its subsections")
    part.add_argument("--line", type=at_least(1), help="only the lines around this one")
    add_offset(parser)
    parser.add_argument(
        "--budget",
        metavar="BYTES",
        type=at_least(1000),
        default=limits.READ_BYTES,
        help="default: %(default)s",
    )
    add_json(parser)


def run(options: Namespace) -> None:
    run_tool(
        options,
        "org_read",
        path=options.path,
        section=options.section,
        line=options.line,
        offset=options.offset,
        budget=options.budget,
    )
