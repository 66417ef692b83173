"""Have an agent write notes: a line on each page, and the questions that each section answers.

They go in org/.orgbrief/, and make search find more. No page is edited, and no withheld page is sent.
"""

import os
from argparse import ArgumentParser, Namespace

from orgbrief.commands.common import add_json, at_least, opened, print_json, tell
from orgbrief.enrichment import closing, drivers, terms
from orgbrief.enrichment.agent import Agent
from orgbrief.enrichment.checkpoint import Checkpoint
from orgbrief.enrichment.walk import LAYERS, SECTIONS, Walk
from orgbrief.errors import OrgbriefError
from orgbrief.runtime.user_input import read_input


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--agent",
        metavar="COMMAND",
        help="a shell command, run for each batch: JSON on stdin, JSON on stdout",
    )
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--dry-run", action="store_true", help="show the batches and their size, and stop")
    step.add_argument("--next", action="store_true", help="print the next task, for you or a skill to answer")
    step.add_argument("--answer", metavar="FILE", help="hand in the answer to that task (- for stdin)")
    add("--sections", metavar="N", type=at_least(1), default=40, help="sections in a batch (default: 40)")
    add("--layers", action="store_true", help="do each page after those that it refers to")
    add("--jobs", metavar="N", type=at_least(1), default=1, help="agents at once (default: 1)")
    add("--timeout", metavar="SECONDS", type=at_least(1), default=600, help="for each batch (default: 600)")
    add("--retry", action="store_true", help="ask again about pages and terms that an agent left out")
    add_json(parser)


def run(options: Namespace) -> int:
    with opened(options) as library:
        walk = Walk(
            library, None if options.answer else LAYERS if options.layers else SECTIONS, options.sections
        )
        if options.retry and not options.answer:
            walk.checkpoint = Checkpoint(mode=walk.checkpoint.mode)
        if options.dry_run:
            from orgbrief.enrichment.preview import preview, preview_text

            if options.json:
                print_json(preview(walk))
            else:
                print(preview_text(preview(walk)))
            return 0
        for source in walk.passed_over:
            if os.path.isdir(source.root):
                tell(f"{source.name} gets no notes from here; run enrich in a clone that you can commit to")
        if removed := walk.tidy():
            tell(f"removed the notes of pages that are withheld or gone: {removed:,}")
            if not (options.agent or options.next or options.answer):
                return 0
        if options.next:
            print_json(drivers.hand_out(walk) or {"done": True, "schema_faults": closing.schema_faults(walk)})
            return 0
        outcome = (
            drivers.hand_in(walk, read_input(options.answer)) if options.answer else _run_agent(walk, options)
        )
        if outcome.batches:
            library.start_indexing()
        _report(walk, outcome, options.json)
    return int(bool(outcome.errors))


def _run_agent(walk: Walk, options: Namespace) -> drivers.Outcome:
    from orgbrief.commands.progress import progress_bar

    if not options.agent:
        raise OrgbriefError(
            "run /orgbrief:enrich in your assistant, or name an agent, as in "
            "--agent 'claude -p --tools \"\" --strict-mcp-config'. --dry-run shows the work first"
        )
    with progress_bar() as progress:
        return drivers.AgentRun(walk, Agent(options.agent, options.timeout), options.jobs, progress).run()


def _report(walk: Walk, outcome: drivers.Outcome, as_json: bool) -> None:
    left = sum(map(len, walk.units()))
    bound = sum(len(notes.bound) for notes in walk.notes.values())
    open_terms = terms.counts(walk.notes, walk.withheld).open_findings
    left_out = len(walk.checkpoint.cursor.keys() - walk.notes.keys())
    for message in (*outcome.errors, *closing.schema_faults(walk)):
        tell(message)
    if as_json:
        counts = {
            "sections_left": left,
            "pages_left_out": left_out,
            "bound_terms": bound,
            "open_terms": open_terms,
        }
        print_json(
            {
                "batches": outcome.batches,
                "pages_with_notes": len(walk.notes),
                **counts,
                "errors": outcome.errors,
            }
        )
        return
    sentences = [
        f"Batches done: {outcome.batches}." if outcome.batches or outcome.errors else "Nothing to do.",
        f"{len(walk.notes):,} of {len(walk.cards):,} pages have notes.",
    ]
    if left:
        sentences.append(f"{left:,} sections are left; another run goes on from here.")
    if left_out:
        sentences.append(f"The agent left out {left_out:,} pages; --retry asks again.")
    if walk.skipped_notes:
        sentences.append(f"{walk.skipped_notes:,} notes for unknown headings were skipped.")
    if bound or open_terms:
        sentences.append(f"Terms: {bound:,} linked, {open_terms:,} open.")
    print(*sentences)
