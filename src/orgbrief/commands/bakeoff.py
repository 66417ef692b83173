"""Compare ways of briefing on your own questions. It asks no model, and changes nothing in org/."""

import os
from argparse import ArgumentParser, Namespace

from orgbrief.bakeoff.questions import read_prompts, read_questions
from orgbrief.bakeoff.run import bake_off
from orgbrief.bakeoff.tables import as_text
from orgbrief.commands.common import add_json, opened, print_json
from orgbrief.commands.progress import progress_bar
from orgbrief.pages.order import is_page_name
from orgbrief.runtime.files import write_atomically


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--questions",
        metavar="FILE",
        required=True,
        help='JSON lines, each with "question", "file" and "answer"',
    )
    add(
        "--off-topic",
        metavar="FILE",
        help="prompts that need no page, in the same format (default: off-topic.jsonl beside the questions)",
    )
    add("--report", metavar="FILE", help="also write an HTML report with charts")
    add("--seed", type=int, default=0, help="for the subsets of pages (default: 0)")
    add_json(parser)


def run(options: Namespace) -> None:
    if options.report and (is_page_name(options.report) or options.report.endswith(".jsonl")):
        options.parser.error("--report writes HTML, so name a file such as report.html")
    asked = read_questions(options.questions)
    beside = os.path.join(os.path.dirname(options.questions), "off-topic.jsonl")
    off_topic = (
        read_prompts(options.off_topic or beside) if options.off_topic or os.path.isfile(beside) else []
    )
    with opened(options) as library, progress_bar() as progress:
        data = library.call(lambda view: bake_off(view, asked, off_topic, options.seed, progress))
    if options.json:
        print_json(data)
    else:
        print(as_text(data))
    if options.report:
        from orgbrief.bakeoff.report import as_html

        write_atomically(options.report, as_html(data).encode())
