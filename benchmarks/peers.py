"""Other tools on a copy of the same pages, where they are on the PATH. docs/figures.md has their set-up."""

import os
import shutil

from timing import Job, Server, in_turns, run

MODEL = ["-p", "onnx", "-m", "Xenova/all-MiniLM-L6-v2"]


def measure_peers(org, home, queries, rounds):
    home.mkdir()
    environment = os.environ | {
        "HOME": str(home),
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_NO_PROMOS": "1",
    }
    costs, searches = {}, {}
    if shutil.which("qmd"):
        pages = shutil.copytree(org, home / "for-qmd")
        costs["qmd index, keywords"] = run(Job(["qmd", "collection", "add", pages]), environment, home)
        searches["qmd search, keywords"] = Job(["qmd", "search", queries[0]])
    if shutil.which("memsearch"):
        pages = shutil.copytree(org, home / "for-memsearch")
        costs["memsearch index"] = run(Job(["memsearch", "index", pages, *MODEL]), environment, home)
        searches["memsearch search"] = Job(["memsearch", "search", queries[0], *MODEL], expected="Source")
    costs |= in_turns(searches, rounds, environment, home)
    if shutil.which("basic-memory"):
        shutil.copytree(org, home / "basic-memory")  # its default project; it rewrites the pages
        environment["HF_HUB_OFFLINE"] = "1"
        costs["basic-memory index"] = run(
            Job(["basic-memory", "reindex"], expected="embedded"), environment, home
        )
        server = Server(["basic-memory", "mcp"], environment, home)
        for _ in range(2):
            costs["basic-memory MCP search"] = server.median(
                "search_notes", ({"query": query} for query in queries)
            )
        server.close()
    return costs
