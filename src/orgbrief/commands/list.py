"""List a folder's pages, with titles and descriptions, and its subfolders with counts."""

from argparse import ArgumentParser, Namespace

from orgbrief.commands.common import add_json, add_offset, run_tool


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", nargs="?", default="", help="default: the top")
    add_offset(parser)
    add_json(parser)


def run(options: Namespace) -> None:
    run_tool(options, "org_list", folder=options.folder, offset=options.offset)
