"""How many pages a brief names, and how long it takes to compose, from file names alone.

Usage: sh scripts/benchmark names [--pages N] FOLDER...

Each folder is a tree of pages, such as a corpus or a project's documentation. A larger tree is sampled, and a
smaller one is repeated under several top folders. No page is opened, and there is no profile.
"""

import argparse
import math
import random
import time
from pathlib import Path

from orgbrief.brief.compose import compose
from orgbrief.brief.contents import Contents
from orgbrief.pages.order import is_page_name, without_suffix
from orgbrief.pages.page import Card


def page_paths(folder):
    """Debian compresses the documentation that it ships."""
    files = (file.relative_to(folder).as_posix().removesuffix(".gz") for file in folder.rglob("*"))
    return sorted(filter(is_page_name, files))


def scaled(paths, count):
    copies = math.ceil(count / len(paths))
    if copies > 1:
        paths = [f"unit-{copy}/{path}" for copy in range(copies) for path in paths]
    return random.Random(1).sample(paths, count)


def with_export_ids(paths):
    """As Notion exports them: each file and folder has an id after its name."""
    ids = random.Random(1)
    parts = sorted({part for path in paths for part in without_suffix(path).split("/")})
    exported = {part: f"{part} {ids.getrandbits(128):032x}" for part in parts}
    return ["/".join(map(exported.get, without_suffix(path).split("/"))) + ".md" for path in paths]


def measure(paths):
    """The pages named, and the CPU seconds."""
    cards = [Card(path, without_suffix(path.rpartition("/")[2]), "", "", 0) for path in paths]
    start = time.process_time()
    brief = compose(Contents(cards, lambda _: [], "org/", "2030-01-01"))
    return len(brief.named), time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=900)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    print("| tree | pages | named | named with export ids | ms to compose |\n" + "|---" * 5 + "|")
    for folder in options.folders:
        if not (paths := page_paths(folder)):
            raise SystemExit(f"{folder} holds no page")
        paths = scaled(paths, options.pages)
        named, seconds = measure(paths)
        with_ids, _ = measure(with_export_ids(paths))
        print(f"| {folder} | {len(paths):,} | {named:,} | {with_ids:,} | {seconds * 1000:,.0f} |")


if __name__ == "__main__":
    main()
