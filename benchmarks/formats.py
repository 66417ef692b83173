"""How many of a corpus's questions search answers once its pages are converted to each other format.

Usage: sh scripts/benchmark formats CORPUS. It needs pandoc, and LibreOffice for PDF.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpora import corpus_of

PANDOC_WRITERS = {"rst": "rst", "adoc": "asciidoctor", "html": "html", "docx": "docx"}
BUDGETS = (2000, 4000)
# For docx, pandoc would download each picture.
WITHOUT_PICTURES = "function Image(image) return image.caption end"


def convert_with_pandoc(pages, suffix, folder):
    folder.mkdir()
    without_pictures = folder.with_suffix(".lua")
    without_pictures.write_text(WITHOUT_PICTURES)
    command = ["pandoc", "--quiet", "--standalone", "--from=gfm+yaml_metadata_block"]
    command.append(f"--to={PANDOC_WRITERS[suffix]}")
    if suffix == "docx":
        command.append(f"--lua-filter={without_pictures}")
    for page in pages.rglob("*.md"):
        converted = (folder / page.relative_to(pages)).with_suffix(f".{suffix}")
        converted.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*command, page, "--output", converted], check=True)


def print_to_pdf(documents, folder):
    profile = f"-env:UserInstallation={folder.with_suffix('.profile').as_uri()}"
    for inside in {document.parent for document in documents.rglob("*.docx")}:
        command = ["soffice", profile, "--headless", "--convert-to", "pdf"]
        command += ["--outdir", folder / inside.relative_to(documents), *inside.glob("*.docx")]
        subprocess.run(command, check=True, capture_output=True)


def orgbrief(*arguments):
    command = [sys.executable, "-m", "orgbrief", *map(str, arguments)]
    environment = os.environ | {"ORGBRIEF_NO_BACKGROUND": "1"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=True).stdout


def answered(questions, folder, budget):
    def plain(text):
        return " ".join(text.casefold().split())

    return sum(
        plain(asked.answer) in plain(orgbrief("search", "--org", folder, "--budget", budget, asked.question))
        for asked in questions
    )


def main():
    corpus = corpus_of(sys.argv[1])
    columns = [f"of {len(corpus.questions)}, in {budget} bytes" for budget in BUDGETS]
    print(f"| format | pages | {' | '.join(columns)} |")
    print("|---" * (2 + len(BUDGETS)) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in ("md", *PANDOC_WRITERS, "pdf"):
            folder = Path(scratch, suffix)
            if suffix == "md":
                shutil.copytree(corpus.folder / "org", folder)
            elif suffix == "pdf":
                print_to_pdf(Path(scratch, "docx"), folder)
            else:
                convert_with_pandoc(corpus.folder / "org", suffix, folder)
            (folder / "orgbrief.toml").write_text('formats = ["html", "docx", "pdf"]\n')
            pages = json.loads(orgbrief("index", "--org", folder, "--json"))["pages"]
            counts = [str(answered(corpus.questions, folder, budget)) for budget in BUDGETS]
            print(f"| {suffix} | {pages} | {' | '.join(counts)} |", flush=True)


if __name__ == "__main__":
    main()
