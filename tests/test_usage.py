"""`usage` and `trace`, from what hooks and tools really recorded."""

from pathlib import Path

import pytest

from orgbrief.runtime import paths

PAGES = {
    "leave.md": "# Leave\n\nEveryone has thirty days of annual leave.",
    "fleet.md": "# Fleet\n\nRefrigerated vans are serviced each spring.",
    "<b>desks.md": "# Desks\n\nBook a desk by Friday.",
}


@pytest.fixture
def used(write, cli, hook):
    write(PAGES)
    hook("session-start")
    cli("read", "leave.md")
    cli("search", "annual leave")
    cli("search", "refrigerated vans")
    cli("list")


def test_pages_count_when_their_text_is_given(used, cli):
    data = cli("usage", "--json").json
    assert [(row["path"], row["times"], row["search"], row["read"]) for row in data["served"]] == [
        ("leave.md", 2, 1, 1),
        ("fleet.md", 1, 1, 0),
    ]
    assert data["never_served"] == ["<b>desks.md"]
    [start] = data["hooks"]
    traced = next(event for event in cli("trace", "--json").json if event["by"] == "session-start")
    assert (start["name"], start["runs"], start["bytes"]) == ("session-start", 1, traced["bytes"])
    assert "2 of 3 pages served" in cli("usage").out


def test_page_that_is_withheld_by_now_is_not_named(used, write, cli):
    assert "fleet.md" in cli("usage").out
    write({"fleet.md": "---\nprivate: true\n---\nText"})
    assert "fleet.md" not in cli("usage").out


def test_html_page_keeps_names_as_text_and_never_replaces_a_page(used, cli, project):
    assert cli("usage", "--report", "usage.html").code == 0
    page = (project / "usage.html").read_text()
    assert "<td>leave.md</td>" in page and "&lt;b&gt;desks.md" in page and "<b>" not in page
    assert cli("usage", "--report", "org/leave.md").code == 2
    assert (project / "org" / "leave.md").read_text() == PAGES["leave.md"]


def test_another_handbook_does_not_count_and_a_shared_one_does(write, cli, project, tmp_path, monkeypatch):
    root = write(PAGES)
    other = tmp_path / "other"
    (other / ".git").mkdir(parents=True)
    (other / "org").mkdir()
    (other / "org" / "leave.md").write_text("Another firm's leave.")
    monkeypatch.chdir(other)
    assert cli("add", root, "--name", "handbook", "--own").code == 0
    assert cli("read", "leave.md").code == cli("read", "handbook/fleet.md").code == 0
    assert [row["path"] for row in cli("usage", "--json", "--org", root).json["served"]] == ["fleet.md"]


def test_searches_that_find_nothing_are_kept_only_on_request(write, cli, user_settings):
    def cached():
        return b"".join(file.read_bytes() for file in Path(paths.cache_folder()).rglob("*") if file.is_file())

    write(PAGES | {"orgbrief.toml": "keep_searches = true"})  # a team cannot turn it on
    cli("search", "zeppelin")
    assert b"zeppelin" not in cached() and "keep_searches = true" in cli("usage").out
    user_settings("keep_searches = true")
    for query in ("zeppelin", "zeppelin", "annual leave", "xyzzy password=Winter2026"):
        cli("search", query)
    assert cli("usage", "--json").json["empty_searches"] == [
        {"query": "zeppelin", "times": 2},
        {"query": "xyzzy password=[secret masked]", "times": 1},
    ]
    assert b"zeppelin" in cached() and b"Winter2026" not in cached()


def test_trace_counts_a_read_as_opening_a_page_and_a_search_hit_not(write, cli):
    write(PAGES)
    cli("search", "refrigerated vans")
    assert "fleet.md" in cli("trace").out and "Session cli opened nothing." in cli("trace").out
    cli("read", "leave.md")
    assert "Session cli opened 1 page." in cli("trace").out
