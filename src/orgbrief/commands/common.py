"""What several commands share."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Callable
from contextlib import closing

from orgbrief.library.library import Library, open_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.tools.answer import Answer
    from orgbrief.tools.toolbox import Toolbox


def opened(options: argparse.Namespace) -> closing[Library]:
    return closing(open_library(options.org, os.getcwd()))


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_offset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offset", type=at_least(0), default=0, help="where a cut answer said to go on")


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if (value := int(text.replace(",", ""))) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least:,}")
        return value

    return number


def print_json(data: object) -> None:
    print(json.dumps(data, ensure_ascii=False, indent=2))


def run_tool(options: argparse.Namespace, tool: str, path: str, call: Callable[[Toolbox], Answer]) -> None:
    from orgbrief.tools.toolbox import Toolbox, traced

    def work() -> Answer:
        with opened(options) as library:
            return library.call(lambda view: call(Toolbox(view)))

    answer = traced("cli", tool, path, work)
    if options.json:
        print_json(answer.data)
    else:
        print(answer.text)
