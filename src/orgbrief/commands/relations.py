"""Show the pages that a page links to, those that link to it, and the terms that they share."""

from argparse import ArgumentParser, Namespace

from orgbrief.commands.common import add_json, run_tool


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a page's path, name, title or number")
    add_json(parser)


def run(options: Namespace) -> None:
    run_tool(options, "org_relations", path=options.path)
