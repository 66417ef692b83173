"""Runs `orgbrief bakeoff` on each corpus, with its notes replayed through `orgbrief enrich`.

Usage: sh scripts/benchmark quality OFF_TOPIC_FILE CORPUS...
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpora import notes_of, questions_file

REPLAY = """import json, sys
notes = {line['file']: line for line in map(json.loads, open(sys.argv[1], encoding='utf-8'))}
asked = [page['path'] for page in json.load(sys.stdin)['pages']]
print(json.dumps({'pages': [notes[path] | {'path': path} for path in asked if path in notes]}))"""


def orgbrief(*arguments):
    command = [sys.executable, "-m", "orgbrief", *map(str, arguments), "--json"]
    environment = os.environ | {"ORGBRIEF_NO_BACKGROUND": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def main():
    off_topic, *corpora = (Path(argument).resolve() for argument in sys.argv[1:])
    print(
        "| corpus | pages | questions | brief reaches | search finds | prompt hook finds | hook is silent |"
    )
    print("|---" * 7 + "|")
    for corpus in corpora:
        with tempfile.TemporaryDirectory() as scratch:
            org = shutil.copytree(corpus / "org", f"{scratch}/org")
            if notes_of(corpus):
                agent = shlex.join([sys.executable, "-c", REPLAY, str(corpus / "notes.jsonl")])
                orgbrief("enrich", "--org", org, "--agent", agent)
            data = orgbrief(
                "bakeoff", "--org", org, "--questions", questions_file(corpus), "--off-topic", off_topic
            )
        for notes in ("", " + notes")[: len(data["silence"])]:
            found = (
                data["arms"][f"brief + {arm}{notes}"]["fact"]["count"] for arm in ("search", "prompt hook")
            )
            reach, silence = data["arms"]["brief"]["reach"], data["silence"][f"prompt hook{notes}"]
            row = [
                corpus.name + notes,
                data["pages"],
                reach["of"],
                reach["count"],
                *found,
                f"{silence['share']:.0%}",
            ]
            print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
