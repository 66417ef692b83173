"""The brief of several sources, required pages, and documents that are not read."""

import re
import subprocess

import pytest

from orgbrief.brief.compose import compose
from orgbrief.brief.contents import SourceInBrief

from samples import FREE_CONTEXT, HANDBOOK, PROFILE, PROFILE_VALUES, contents_of, context, generated, prose

SOURCES = [
    SourceInBrief("", "this repository's org/"),
    SourceInBrief("docs/adr/", "this repository's decisions"),
    SourceInBrief("handbook/", "https://example.com/handbook.git", "0123456789abcdef"),
]
RECORDS = {
    f"docs/adr/{n:04}-choose-a-job-queue.md": f"## Context\n{prose(200, n)}\n## Decision\nTake queue {n}."
    for n in range(30)
}
REQUIRED = "---\nrequired: true\n---\n"


def brief_of(files, **more):
    folders = [source.prefix for source in SOURCES]
    return compose(contents_of(files)._replace(sources=SOURCES, profile_folders=folders, **more))


def in_handbook(files):
    return {f"handbook/{path}": text for path, text in files.items()}


def test_the_brief_says_which_source_prevails_and_its_commit():
    text = brief_of(RECORDS | in_handbook(HANDBOOK) | {"zebra.md": "Ours."}).text
    assert text.splitlines()[2] == (
        "Sources (where they differ, the earlier prevails): this repository's org/; "
        "docs/adr/ (this repository's decisions); "
        "handbook/ (https://example.com/handbook.git, commit 0123456)"
    )
    assert text.index("- zebra") < text.index("docs/adr/:") < text.index("handbook/people/:")


def test_profiles_merge_field_by_field():
    files = {
        "technology-stack.md": "## Data stores\nSQLite.\n## Hosting",
        "handbook/technology-stack.md": "## Data Stores\nOracle.\n## Hosting\nOur own racks.",
    }
    text = brief_of(files).text
    assert "## technology-stack.md\n- Data stores: SQLite.\n" in text
    assert "## handbook/technology-stack.md\n- Hosting: Our own racks.\n" in text
    assert "Oracle" not in text and "No profile" not in text


def test_in_little_room_the_profile_gives_its_answers_and_not_its_descriptions():
    files = {
        path: f"---\ndescription: In short, {prose(150, 1)}\n---\n{text}" for path, text in PROFILE.items()
    }
    assert brief_of(files).text.count("In short") == len(files)
    text = compose(contents_of(files | generated(900, fields=1)), 2000).text
    assert PROFILE_VALUES[0][:50] in text and FREE_CONTEXT[:50] in text and "In short" not in text


def test_a_description_does_not_bring_back_an_answer_that_gave_way():
    theirs = "---\ndescription: We run Oracle.\n---\n## Data stores\nOracle.\n## Hosting\nOur own racks."
    files = {"handbook/technology-stack.md": theirs}
    assert "We run Oracle." in brief_of(files).text
    text = brief_of(files | {"technology-stack.md": "## Data stores\nSQLite."}).text
    assert "Oracle" not in text and "Our own racks." in text


@pytest.mark.parametrize("folder", ["", "org/"])
def test_a_submodules_profile_counts_after_the_repositorys_own(cli, write, folder):
    write({f"handbook/{folder}{path}": text for path, text in PROFILE.items()})
    assert "No profile" in cli("summary").out  # it is only a subfolder, perhaps about a client
    write({"handbook/.git": "gitdir: ../../.git/modules/handbook", "technology-stack.md": "## Tea\nGreen."})
    result = cli("summary")
    assert result.out.index("## technology-stack.md") < result.out.index(f"## handbook/{folder}technology")
    assert all(value in result.out for value in PROFILE_VALUES) and "incomplete" not in result.err
    assert "incomplete" not in cli("doctor").out


def test_a_named_sources_profile_is_found_in_its_subfolder_unless_there_are_several(cli, write):
    write({"orgbrief.toml": '[[sources]]\npath = "handbook"'})
    write({f"../handbook/docs/{path}": text for path, text in PROFILE.items()})
    assert "## handbook/docs/technology-stack.md" in cli("summary").out
    write({f"../handbook/clients/{path}": text for path, text in PROFILE.items()})
    assert "No profile" in cli("summary").out


def test_thirty_records_and_the_profile_are_not_drowned_by_900_pages():
    brief = brief_of(RECORDS | in_handbook(PROFILE | generated(900, folders=40, fields=1)))
    assert brief.named >= set(RECORDS) and len(brief.named) > 400
    assert all(value in brief.text for value in [*PROFILE_VALUES, FREE_CONTEXT])


def test_what_is_left_after_the_names_goes_to_the_source_that_has_had_least():
    text = brief_of(RECORDS | in_handbook(generated(400, fields=1))).text
    assert len(re.findall(r"Decision: Take queue \d+", text)) == 30
    assert len(set(re.findall(r"page-\d+", text))) == 400


def test_a_required_page_is_whole_beside_900_others(cli, write):
    rules = [prose(300, n) for n in range(6)]
    page = REQUIRED + "".join(f"## Rule {n}\n{rule}\n" for n, rule in enumerate(rules))
    write(PROFILE | generated(900, fields=1) | {"zone/rules.md": page})
    text = cli("summary").out
    assert "## Required: zone/rules.md" in text
    assert all(whole in text for whole in [*rules, *PROFILE_VALUES])


def test_a_required_page_keeps_the_lines_of_its_lists_and_code(cli, write):
    write({"ci.md": REQUIRED + "## Jobs\nPin:\n```yaml\njobs:\n  test: v4\n```\nNever:\n- float\n- fork"})
    expected = "- Jobs:\n  Pin:\n    ```\n    jobs:\n      test: v4\n    ```\n  Never:\n    - float\n"
    assert expected in cli("summary").out


def test_a_required_page_that_does_not_fit_is_named_and_costs_no_other(cli, write):
    write({"a.md": REQUIRED + prose(20_000, 1), "b.md": REQUIRED + "Sign each commit."})
    brief = cli("summary", "--json").json
    assert brief["required_not_whole"] == ["a.md"]
    assert "## Required: b.md\n- Sign each commit.\n" in brief["text"]
    assert "org_read them before you start: a.md\n" in brief["text"]


def test_the_last_line_counts_documents_that_are_not_read(cli, write):
    write(HANDBOOK)
    assert "not read" not in cli("summary").out
    write({"a.pdf": "x", "b.html": "x", "c.HTM": "x"})
    assert (
        "documents not read: 2 html, 1 pdf (see the `formats` setting)" in cli("summary").out.splitlines()[-1]
    )


def test_the_last_line_counts_documents_that_are_still_being_converted(cli, write):
    write(HANDBOOK | {"orgbrief.toml": 'formats = ["pdf"]', "a.pdf": "%PDF-1.4"})
    result = cli("summary")
    assert "; 1 document still being converted" in result.out.splitlines()[-1]
    assert "1 document still being converted" in result.err and "unreadable" not in result.out


def test_the_model_and_the_user_hear_of_a_missing_source_until_it_is_there(hook, write, project):
    write(HANDBOOK | {"orgbrief.toml": '[[sources]]\nname = "runbooks"\npath = "runbooks"'})
    for _ in ("made", "cached"):
        output = hook("session-start")
        assert "Source problem: source runbooks" in context(output) and "runbooks" in output["systemMessage"]
    (project / "runbooks").mkdir()
    (project / "runbooks" / "restart.md").write_text("Drain the node first.")
    text = context(hook("session-start"))
    assert "Drain the node" in text and "Source problem" not in text


def test_the_model_hears_of_a_displaced_handbook_and_the_user_how_to_keep_it(cli, write, tmp_path):
    (tmp_path / "company").mkdir()
    (tmp_path / "company" / "leave.md").write_text("Thirty days.")
    write(HANDBOOK)
    assert "is not served here" not in cli("summary").out
    cli("use", tmp_path / "company")
    result = cli("summary")
    assert f"handbook ({tmp_path / 'company'}) is not served here" in result.out
    assert cli(*re.search(r"(add [^`]*)`", result.err)[1].split()).code == 0
    text = cli("summary").out
    assert "Thirty days." in text and "is not served here" not in text


def test_a_new_commit_is_in_the_next_brief_although_no_page_changed(cli, user_settings, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path / "remote", text=True)

    (tmp_path / "remote").mkdir()
    (tmp_path / "remote" / "leave.md").write_text("Thirty days.")
    git("init", "-q")
    git("add", ".")
    user_settings(f'[[sources]]\nname = "handbook"\ngit = "{tmp_path / "remote"}"')
    assert "has not arrived yet" in cli("summary").out
    for _ in range(2):
        git("commit", "-q", "--allow-empty", "-m", "Change")
        cli("sync")
        assert f"commit {git('rev-parse', 'HEAD')[:7]}" in cli("summary").out
