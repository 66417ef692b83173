"""A page or folder is found however it is spelled, and never guessed."""

import pytest

from samples import HANDBOOK

PAGES = HANDBOOK | {
    "guides/onboarding/README.md": "# Your first week\n\nCollect a badge.",
    "guides/csharp.mdx": "# C# style\n\n## Naming\n\nUse PascalCase.\n\n## Async\n\nNever block.",
    "guides/cpp.md": "# C++ style\n\nNo exceptions.",
    "rfcs/0007-tracing.md": "# Tracing everywhere\n\nA proposal.",
    "Canteen 0f1e2d3c4b5a69788796a5b4c3d2e1f0/Menu 9a8b7c6d5e4f30211203f4e5d6c7b8a9.md": "Soup.",
    "people/bonus-pool.md": "---\ntitle: Executive rewards\nprivate: true\n---\nA million.",
    "orgbrief.toml": '[[sources]]\nname = "runbooks"\npath = "ops/books"',
}
MENU = next(path for path in PAGES if "Menu" in path)


@pytest.fixture(autouse=True)
def sources(write, project):
    write(PAGES)
    for path, text in {
        "docs/adr/0007-use-grpc.md": "# 7. Use gRPC\n\n## Decision\n\nServices speak gRPC.",
        "docs/adr/0012-one-region.md": "# 12. One region\n\n## Decision\n\nWe stay in one region.",
        "ops/books/db/restore.md": "# Restoring\n\nStop the writers.",
    }.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)


@pytest.mark.parametrize(
    ("spelled", "path"),
    [
        ("PEOPLE\\Leave", "people/leave.md"),
        ("org/people/leave.md", "people/leave.md"),
        ("/people/leave.html", "people/leave.md"),
        ("leave", "people/leave.md"),
        ("Deployments", "engineering/deploys.md"),
        ("your first week", "guides/onboarding/README.md"),
        ("onboarding", "guides/onboarding/README.md"),
        ("guides/onboarding/.", "guides/onboarding/README.md"),
        ("C# style", "guides/csharp.mdx"),
        ("c++ style", "guides/cpp.md"),
        ("Canteen/Menu", MENU),
        ("Menu", MENU),
        ("12", "docs/adr/0012-one-region.md"),
        ("ADR-0012", "docs/adr/0012-one-region.md"),
        ("adr 7", "docs/adr/0007-use-grpc.md"),
        ("docs/adr/0007", "docs/adr/0007-use-grpc.md"),
        ("RFC 7", "rfcs/0007-tracing.md"),
        ("db/restore", "runbooks/db/restore.md"),
        ("ops/books/db/restore.md", "runbooks/db/restore.md"),
        ("{project}/ops/books/db/restore.md", "runbooks/db/restore.md"),
    ],
)
def test_read_and_relations_find_the_page(cli, project, spelled, path):
    for command in ("read", "relations"):
        assert cli(command, spelled.format(project=project), "--json").json["path"] == path


@pytest.mark.parametrize("spelled", ["guides/csharp.mdx#async", "csharp#Async", "C# style#async"])
def test_an_anchor_names_a_section(cli, spelled):
    text = cli("read", spelled).out
    assert "Never block" in text and "PascalCase" not in text


@pytest.mark.parametrize(
    ("spelled", "more", "choices"),
    [
        ("7", {}, ["docs/adr/0007-use-grpc.md", "rfcs/0007-tracing.md"]),
        ("leave", {"hr/time-off.md": "# Leave"}, ["hr/time-off.md", "people/leave.md"]),
        ("people/leave", {"people/leave.mdx": "Old."}, ["people/leave.md", "people/leave.mdx"]),
    ],
)
def test_two_pages_are_never_guessed_between(cli, write, spelled, more, choices):
    write(more)
    result = cli("read", spelled)
    assert (result.code, result.out) == (1, "")
    assert result.err.strip().endswith(f"Choose: {', '.join(choices)}")


def test_a_number_of_another_series_is_not_taken(cli):
    assert "There is no page RFC 12" in cli("read", "RFC 12").err


def test_a_withheld_page_is_found_only_by_its_path(cli, write):
    assert "is withheld" in cli("read", "people/bonus-pool").err
    for spelled in ("bonus-pool", "Executive rewards"):
        error = cli("read", spelled).err
        assert "There is no page" in error and "people/bonus" not in error
    write({"sales/bonus-pool.md": "Ten percent."})
    assert cli("read", "bonus-pool", "--json").json["path"] == "sales/bonus-pool.md"


def test_a_file_outside_every_source_is_refused(cli, project):
    (project / "notes.md").write_text("Private notes.")
    for spelled in (project / "notes.md", "../notes.md", "runbooks/../../notes.md"):
        result = cli("read", spelled)
        assert "leads outside" in result.err and not result.out


def test_list_covers_every_source(cli, project):
    assert "runbooks/ (1 page): from " in cli("list").out
    assert "0012-one-region.md (12. One region): We stay in one region." in cli("list", "adr").out
    assert cli("list", project / "ops/books", "--json").json["folder"] == "runbooks"
    assert cli("list", "Canteen", "--json").json["pages"][0]["path"] == MENU


def test_overview_gives_the_sources_in_order_and_what_is_amiss(write, mcp):
    write(
        {
            "orgbrief.toml": PAGES["orgbrief.toml"] + '\n[[sources]]\nname = "gone"\npath = "gone"',
            "a.pdf": "x",
        }
    )
    _, text = mcp.call("org_overview")
    assert text.index("this repository's org/") < text.index("docs/adr/") < text.index("runbooks/")
    assert "Source problem: source gone" in text and "documents not read: 1 pdf" in text


def test_a_page_that_is_not_found_may_be_in_a_source_that_is_not_served(cli, write):
    write({"a.md": "Ours."})
    assert "not served" not in cli("read", "runbooks/restart.md").err
    write({"orgbrief.toml": '[[sources]]\npath = "runbooks"'})
    for command in (["read", "runbooks/restart.md"], ["list", "runbooks"], ["relations", "restart"]):
        assert "not served now: runbooks." in cli(*command).err


def test_a_record_is_read_as_superseded_where_only_its_successor_says_so(cli, write):
    write({"adr/0001-cron.md": "# 1. Cron\n\n## Decision\n\nJobs run from cron."})
    assert "superseded" not in cli("read", "0001-cron").out
    write({"adr/0002-queue.md": "# 2. Queue\n\n## Status\n\nAccepted\n\nSupersedes [1. Cron](0001-cron.md)"})
    assert "[superseded by" in cli("read", "0001-cron").out
