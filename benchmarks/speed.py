"""Time and peak memory of every interface, as ratios taken in one run.

It needs Node, GNU time, and the network for its first step.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from corpora import questions_file, questions_of
from folders import SHAPES, Writer
from interfaces import HOOK_FILES, PLUGIN, Bench
from peers import measure_peers

NODE = "node -e 0"
# What is timed, what it is set against, and the most that the ratio should be.
TARGETS = [
    ("start", NODE, 1.0),
    ("start, cold", NODE, 40),
    *((f"start, {host}", "start", 1.2) for host in [*HOOK_FILES][1:]),
    ("prompt, skipped", NODE, 1.2),
    ("prompt", "bare model", 1.3),
    ("search", "bare model", 1.5),
    ("onboard --template", NODE, 15),
    ("onboard --answers", NODE, 15),
    ("doctor", NODE, 40),
    ("MCP handshake", "bare SDK import", 1.15),
    ("search", "memsearch search", 1 / 8),
    ("search, keywords", "qmd search, keywords", 1 / 2),
    ("index, cold", "basic-memory index", 1 / 3),
    ("MCP search", "basic-memory MCP search", 1 / 3),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, nargs="?", default=PLUGIN, help="a folder with org/ and questions.jsonl"
    )
    parser.add_argument(
        "--sizes", type=int, nargs="*", default=[6, 250, 1_000, 10_000], help="of generated folders"
    )
    parser.add_argument(
        "--shape-pages", type=int, default=1_000, help="pages for the other shapes; 0 skips them"
    )
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument(
        "--calls", type=int, default=5_000, help="searches to show that the server's memory is level"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bench = Bench(scratch)
        on_corpus(bench, scratch, options)
        on_generated(bench, scratch, options)


def on_corpus(bench, scratch, options):
    corpus, project = options.corpus.resolve(), scratch / "corpus"
    shutil.copytree(corpus / "org", project / "org")
    questions = questions_of(corpus)
    queries = [row.question for row in questions]
    costs = bench.measure(project, questions[0].file, queries, options.rounds, options.calls)
    costs["bakeoff, indexed"] = bench.bake_off(project, questions_file(corpus))
    costs |= measure_peers(corpus / "org", scratch / "peers", queries, options.rounds)
    print_table({corpus.name: costs})
    for name, other, most in TARGETS:
        if other in costs:
            print_ratio(f"{name} / {other}", costs[name].seconds / costs[other].seconds, most)


def on_generated(bench, scratch, options):
    writer, results = Writer(options.corpus / "org"), {}
    folders = [(SHAPES[0], size) for size in options.sizes]
    for shape, size in folders + [
        (shape, options.shape_pages) for shape in SHAPES[1:] if options.shape_pages
    ]:
        project = scratch / f"{shape}-{size}"
        page, text = writer.write(project / "org", shape, size)
        queries = [text, *(writer.sentence(shape, 10) for _ in range(20))]
        results[shape, size] = bench.measure(project, page, queries, max(options.rounds // 2, 1), 0)
    print_table({f"{size:,} {shape}": costs for (shape, size), costs in results.items()})
    small, medium, large = (results.get((SHAPES[0], size)) for size in (250, 1_000, 10_000))
    if small and medium and large:
        print_ratio("10,000 pages: start / bare walk", large["start"].seconds / large["bare walk"].seconds, 2)
        for name in ("prompt", "search"):
            print_ratio(f"{name}: 10,000 / 250 pages", large[name].seconds / small[name].seconds, 2.5)
        for place, measure in enumerate(("time", "memory")):
            ratio, name = max((large[name][place] / medium[name][place], name) for name in large)
            print_ratio(f"worst {measure}, 10,000 / 1,000 pages ({name})", ratio, 12)


def print_table(columns):
    if columns:
        print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        for name in next(iter(columns.values())):
            print(f"| {name} | {' | '.join(str(costs[name]) for costs in columns.values())} |")
        print(flush=True)


def print_ratio(name, ratio, most):
    print(f"{name}: {ratio:.2f} (at most {most:.3g}){'' if ratio <= most else '  MISSED'}", flush=True)


if __name__ == "__main__":
    main()
