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
        "old.md: since",
        "pay.md: it is private",
        "key.md: it holds",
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
