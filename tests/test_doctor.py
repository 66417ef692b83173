import sqlite3

from orgbrief.search.engine import Searcher

from samples import HANDBOOK, PROFILE


def test_what_is_not_set_up_yet_is_no_fault(cli, write):
    result = cli("doctor")
    assert result.code == 0 and "there is no org/ yet" in result.out and "onboard" in result.out
    write(HANDBOOK)
    result = cli("doctor")
    assert (
        result.code == 0
        and "nothing in organization-profile.md" in result.out
        and "no host has run" in result.out
    )


def test_it_says_what_is_used_and_what_needs_a_look(cli, hook, write):
    extra = {
        "old.md": "---\nstale_after: 2020-01-01\n---\nx",
        "pay.md": "---\nprivate: yes\n---",
        "key.md": "AKIA" + "Q7" * 8,
    }
    write(HANDBOOK | PROFILE | extra)
    hook("session-start", "codex")
    result = cli("doctor")
    assert result.code == 0 and "AKIA" not in result.out
    for expected in (
        "using",
        "passed over",
        "old.md:2: since",
        "pay.md: it is private",
        "key.md:1: it holds",
        "11 of 11 pages named",
        "codex last ran",
    ):
        assert expected in result.out


def test_each_fault_is_named_with_its_remedy(cli, write):
    write(HANDBOOK | {"broken.md": '---\ntitle: "open\nprivate: no\n---\nx'})
    result = cli("doctor")
    assert (
        result.code == 1
        and "broken.md: its header cannot be read" in result.out
        and "may restrict it" in result.out
    )
    write({"orgbrief.toml": "budget = true"})
    [fault] = [check for check in cli("doctor", "--json").json["checks"] if check["level"] == "FAULT"]
    assert "orgbrief.toml: budget" in fault["message"] and fault["remedy"]


def report(cli):
    return [
        (check["level"], check["message"], check["remedy"])
        for check in cli("doctor", "--json").json["checks"]
    ]


def test_it_names_sources_and_what_is_not_read(cli, write, project):
    (project / "runbooks").mkdir()
    (project / "runbooks" / "restart.md").write_text("Restart the broker first.")
    (project / ".gitignore").write_text("mine.md\n")
    sources = '[[sources]]\nname = "ops"\npath = "runbooks"\n[[sources]]\nname = "old"\npath = "gone"'
    write(HANDBOOK | {"orgbrief.toml": sources, "a.pdf": "", "mine.md": "x", ".orgbriefignore": "org/hr/"})
    result = cli("doctor")
    for expected in (
        "1 page under ops/",
        'formats = ["pdf"]',
        "mine.md: git ignores it",
        "org/hr/ matches nothing",
    ):
        assert expected in result.out
    [fault] = [message for level, message, _ in report(cli) if level == "FAULT"]
    assert fault.startswith("source old")


def test_notes_that_outlive_their_page_are_a_fault(cli, write):
    write({"plan.md": "We move in June."})
    cli("enrich", "--agent", """echo '{"pages": [{"path": "plan.md", "description": "The move"}]}'""")
    assert cli("doctor").code == 0
    write({"plan.md": "---\nprivate: true\n---\nWe move in June."})
    result = cli("doctor")
    assert result.code == 1 and "plan.md.json" in result.out and "The move" not in result.out


def test_required_page_that_does_not_fit_the_brief_is_a_fault(cli, write):
    write({"rules.md": "---\nrequired: true\n---\nSign every commit.\n"})
    assert cli("doctor").code == 0
    write({"rules.md": "---\nrequired: true\n---\n" + "Sign every commit.\n\n" * 2000})
    assert "rules.md is required, but does not fit" in cli("doctor").out


def test_it_runs_a_real_search(cli, write, monkeypatch):
    def fail(*_, **__):
        raise sqlite3.OperationalError('near "DO": syntax error')

    write(HANDBOOK)
    assert "a trial search was answered" in cli("doctor").out
    monkeypatch.setattr(Searcher, "search", fail)
    result = cli("doctor")
    assert result.code == 1 and "syntax error" in result.out


def test_names_steer_no_terminal(cli, write):
    write({"a\x1b[2J.md": "---\nprivate: true\n---", "b\x9b2J.md": "[x](g\x1b[2Jone.md)", "c\x1b.pdf": ""})
    for command in ("doctor", "check", "usage", "summary", "list"):
        printed = cli(command).out
        assert "2J" in printed and all(line.isprintable() for line in printed.split("\n"))
