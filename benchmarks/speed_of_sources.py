"""The parts of the speed benchmark that time git sources, converted documents and the multilingual model."""

import pyromark
from folders import Writer
from interfaces import BARE_NODE, NODE, Project, command
from reporting import print_figure, print_ratios, print_table


def sources(bench):
    """A start with three sources and 300 pages, and `add` and `sync` on a small handbook and a large one."""
    writer, columns = Writer(bench.options.corpus / "org"), {}
    for pages in (250, bench.options.pages // 4):
        handbook = bench.generated(pages)
        project = Project(bench, bench.repository("service"), "", handbook.queries)
        writer.write(project.folder / "org", "flat", 20)
        writer.write(project.folder / "docs" / "adr", "flat", 30)
        columns[f"{pages + 50:,} pages"] = _with_handbook(project, handbook)
    print_table(columns)
    print_ratios(next(iter(columns.values())), ("start, three sources", NODE, 1.1))


def _with_handbook(project, handbook):
    bench = project.bench

    def publish():
        handbook.edit()
        bench.git(handbook.folder, "add", ".")
        bench.git(handbook.folder, "commit", "-m", "Edit a page")

    add = command("add", handbook.folder.as_uri(), "--name", "handbook", "--folder", "org", "--team")
    costs = {"add": project.once(add._replace(before=publish))}
    jobs = {"sync, after a change": command("sync", before=publish), "sync, with none": command("sync")}
    costs |= project.time(jobs | {"trust": command("trust"), "sources": command("sources")}, 3)
    start = project.start()._replace(expected="handbook")
    costs["start, cold"] = project.once(start)
    return costs | project.time(BARE_NODE | {"start, three sources": start}, 3 * bench.rounds)


def documents(bench):
    """The corpus as HTML: its conversion, and a warm start."""
    project = bench.corpus()
    pages = list((project.folder / "org").rglob("*.md"))
    for page in pages:
        body = pyromark.html(page.read_text("utf-8"))
        page.with_suffix(".html").write_text(f"<html><body>{body}</body></html>", "utf-8")
        page.unlink()
    with bench.settings('model = false\nformats = ["html"]'):
        costs = {"index, converting": project.once(command("index"))}
        project.once(project.search())
        project.once(project.start())
        costs |= project.time(BARE_NODE | {"start": project.start()}, 3 * bench.rounds)
    print_table({f"{len(pages)} converted pages": costs})
    print_ratios(costs, ("start", NODE, 1))


def multilingual(bench):
    """Each model on the same corpus."""
    small, columns = bench.generated(1), {}
    for model in ("minilm", "granite"):
        project = bench.corpus()
        with bench.settings(f'model = "{model}"'):
            small.indexed()  # downloads the model
            costs = {"index, cold": project.once(command("index", before=bench.forget_embeddings_too))}
            costs |= project.time({"prompt, alone": project.prompt()}, max(bench.rounds // 2, 1))
            with project.server() as server:
                costs |= project.time(BARE_NODE | {"prompt, server": project.prompt()}, 2 * bench.rounds)
                queries = ({"query": query} for query in project.queries)
                costs["MCP search"] = server.median("org_search", queries)
        columns[model] = costs
    print_table(columns)
    english, any_language = columns.values()
    print_ratios(any_language, ("prompt, server", NODE, 3))
    print_figure("prompt, alone, in seconds", any_language["prompt, alone"].seconds, 1.5)
    ratio = any_language["index, cold"].seconds / english["index, cold"].seconds
    print_figure("index, cold: granite / minilm", ratio, 3)
    print_figure("the server's megabytes", any_language["MCP search"].megabytes, 500)
