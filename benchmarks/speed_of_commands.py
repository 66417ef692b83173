"""The parts of the speed benchmark that time the commands and the tools."""

import shlex
import shutil
import sys
from itertools import cycle, islice

from corpora import questions_file
from folders import SHAPES
from interfaces import BARE_NODE, NODE, ORGBRIEF, command
from peers import measure_peers
from reporting import print_figure, print_ratios, print_table
from timing import Job, Server

_AGENT = """import json, sys
print(json.dumps({'pages': [{'path': page['path']} for page in json.load(sys.stdin)['pages']]}))"""
_BARE_SDK = Job([sys.executable, "-c", "import mcp.server.lowlevel, mcp.server.stdio"])


def commands(bench):
    """Every command and tool on the corpus."""
    project = bench.corpus()
    costs = _every_interface(project, max(bench.rounds // 2, 1))
    costs["bakeoff"] = project.once(command("bakeoff", "--questions", questions_file(bench.options.corpus)))
    print_table({"corpus": costs})
    print_ratios(
        costs,
        ("remember", NODE, 10),
        ("check", NODE, 60),
        ("onboard --template", NODE, 15),
        ("onboard --answers", NODE, 15),
        ("doctor", NODE, 40),
        ("MCP handshake", "bare SDK import", 1.15),
    )


def growth(bench):
    """Every command and tool on a generated folder, and on one with ten times the pages."""
    sizes = bench.options.pages // 50, bench.options.pages // 5
    small, large = (_every_interface(bench.generated(pages), 1) for pages in sizes)
    print_table({f"{sizes[0]:,} pages": small, f"{sizes[1]:,} pages": large})
    print_figure("check: large / small", large["check"].seconds / small["check"].seconds, 12)
    for place, measure in enumerate(("time", "memory")):
        ratio, name = max((large[name][place] / small[name][place], name) for name in large)
        print_figure(f"worst {measure}, large / small ({name})", ratio, 12)


def shapes(bench):
    """Every command and tool on folders of other shapes."""
    pages = bench.options.pages // 10
    columns = {shape: _every_interface(bench.generated(pages, shape), 1) for shape in SHAPES[1:]}
    print_table({f"{pages:,} {shape}": costs for shape, costs in columns.items()})


def peers(bench):
    """Other tools on the same pages, where they are on the PATH."""
    project = bench.corpus()
    costs = measure_peers(project.folder / "org", bench.scratch / "peers", project.queries, bench.rounds)
    if not costs:
        print("No peer is on the PATH.")
        return
    with bench.settings("model = false"):
        costs |= project.time({"search, keywords": project.search()}, bench.rounds)
    costs["index, cold"] = project.once(command("index", before=bench.forget_embeddings_too))
    costs |= project.time({"search, alone": project.search()}, bench.rounds)
    with project.server() as server:
        costs |= project.time({"search, server": project.search()}, bench.rounds)
        costs["MCP search"] = server.median("org_search", ({"query": query} for query in project.queries))
    print_table({"corpus": costs})
    print_ratios(
        costs,
        ("search, alone", "memsearch search", 1 / 8),
        ("search, server", "memsearch search", 1 / 20),
        ("search, keywords", "qmd search, keywords", 1 / 2),
        ("index, cold", "basic-memory index", 1 / 3),
        ("MCP search", "basic-memory MCP search", 1 / 3),
    )


def _every_interface(project, rounds):
    bench = project.bench
    costs = {"start, cold": project.once(project.start())}
    with bench.settings("model = false"):
        costs["search, cold, keywords"] = project.once(project.search())
    costs["index"] = project.once(command("index"))
    costs |= project.time(BARE_NODE | _reading_jobs(project), rounds)
    costs |= _tools(project, rounds)
    costs |= project.time(_writing_jobs(project), rounds)
    agent = shlex.join([sys.executable, "-S", "-c", _AGENT])
    costs["enrich"] = project.once(command("enrich", "--agent", agent))
    # So that the next folder is served alone.
    bench.settings_file.unlink()
    shutil.rmtree(bench.cache.parents[1] / ".local", ignore_errors=True)
    return costs


def _reading_jobs(project):
    (project.folder / "app.py").write_text("print(eval(input()))\n")
    project.bench.git(project.folder, "add", "org")
    project.bench.git(project.folder, "commit", "-m", "Add the pages")
    return {
        **{name: command(name) for name in ("summary", "list", "sources", "trace", "usage")},
        **{name: command(name, exit_codes=(0, 1)) for name in ("doctor", "check")},
        **{name: command(name, project.page) for name in ("read", "relations")},
        "search": project.search(),
        "rules": command("rules", "app.py"),
        "rules --diff": command("rules", "--diff"),
        "index, with nothing to do": command("index"),
        "onboard --template": command("onboard", "--template"),
    }


def _writing_jobs(project):
    unique = project.bench.unique
    return {
        "search, after an edit": project.search()._replace(before=project.edit),
        "remember": command("remember", "-", stdin=lambda: f"Releases are made on day {unique()}."),
        "onboard --answers": command(
            "onboard", "--own", "--answers", "-", stdin=lambda: f'{{"name": "{unique()}"}}'
        ),
        "use": command("use", "org"),
    }


def _tools(project, rounds):
    costs = project.time({"bare SDK import": _BARE_SDK}, rounds)
    handshakes = []
    for _ in range(rounds):
        server = Server([*ORGBRIEF, "mcp"], project.bench.environment, project.folder)
        handshakes.append(server.handshake)
        server.close()
    costs["MCP handshake"] = sorted(handshakes)[rounds // 2]
    page = {"path": project.page}
    calls = {
        "overview": [{}] * 9,
        "list": [{}] * 9,
        "read": [page] * 9,
        "relations": [page] * 9,
        "search": [{"query": query} for query in islice(cycle(project.queries), 21)],
        "rules": [{"paths": ["app.py"]}] * 9,
        "remember": [{"text": f"Reviews take {days} days."} for days in range(3)],
    }
    with project.server() as server:
        return costs | {f"MCP {tool}": server.median(f"org_{tool}", each) for tool, each in calls.items()}
