import json
import os
import subprocess
import sys

import pytest

from samples import HANDBOOK, PROFILE, context


def run(command, *arguments, stdin=b"", **variables):
    done = subprocess.run(
        [*command, "hook", *arguments], input=stdin, capture_output=True, env=os.environ | variables
    )
    assert done.returncode == 0 and b"Traceback" not in done.stderr
    return json.loads(done.stdout or "{}")


def test_hook_gives_summarys_text_and_no_line_when_all_is_well(cli, hook, write):
    write(HANDBOOK | PROFILE)
    output = hook("session-start")
    assert context(output) == context(hook("subagent-start")) == cli("summary").out
    assert "twenty-eight" in context(output) and "systemMessage" not in output


def test_user_and_model_are_told_when_there_is_no_org_or_profile(hook, write):
    output = hook("session-start")
    assert "no org/" in output["systemMessage"] and "no org/" in context(output)
    write(HANDBOOK)
    assert "profile is incomplete" in hook("session-start")["systemMessage"]


def test_bad_settings_are_told_to_both(hook, write):
    write(HANDBOOK | {"orgbrief.toml": "budget = 3"})
    output = hook("session-start")
    assert "orgbrief.toml: budget" in output["systemMessage"] and "no brief" in context(output)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_resume_adds_no_second_brief_and_compaction_brings_it_back(hook, write, host):
    write(HANDBOOK)
    briefs = [
        context(hook("session-start", host, source=source)) for source in ("startup", "resume", "compact")
    ]
    assert briefs[0] == briefs[2] != briefs[1] == ""
    write({"new.md": "Fresh news."})
    assert "Fresh news" in context(hook("session-start", host, source="resume"))


@pytest.mark.parametrize(("earlier", "is_briefed"), [("# Organisation brief\nOld.", False), ("Hello", True)])
def test_codex_resumed_with_no_record_is_briefed_only_if_its_transcript_has_no_brief(
    hook, write, tmp_path, earlier, is_briefed
):
    write(HANDBOOK)
    transcript = tmp_path / "rollout.jsonl"
    transcript.write_text(json.dumps({"payload": {"content": [{"text": earlier}]}}))
    output = hook("session-start", "codex", source="resume", transcript_path=str(transcript))
    assert ("twenty-eight" in context(output)) == is_briefed


def test_sessions_log_holds_no_page_text(hook, write, home):
    write(HANDBOOK)
    assert "twenty-eight" in context(hook("session-start"))
    [log] = home.glob(".cache/orgbrief/sessions/*")
    assert "twenty-eight" not in log.read_text()


def test_project_comes_from_the_payload(hook, write, project, home, monkeypatch):
    write(HANDBOOK)
    monkeypatch.chdir(home)
    assert "twenty-eight" in hook("session-start", "copilot")["additionalContext"]
    assert (
        "twenty-eight"
        in hook("session-start", "cursor", cwd=None, workspace_roots=[str(project)])["additional_context"]
    )


def test_text_survives_a_code_page_and_a_bom(command, write, project):
    write({"page.md": "Warsaw → Łódź"})
    payload = b"\xef\xbb\xbf" + json.dumps({"cwd": str(project)}).encode()
    output = run(command, "session-start", stdin=payload, PYTHONIOENCODING="cp1252", LC_ALL="C")
    assert "Warsaw → Łódź" in context(output)


def test_hook_ends_while_stdin_stays_open(command, write):
    write(HANDBOOK)
    with subprocess.Popen(
        [*command, "hook", "session-start"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(b"{}")
        process.stdin.flush()
        assert "twenty-eight" in context(json.loads(process.stdout.read()))


@pytest.mark.parametrize("stdin", [b"[1]", b"{", b"\xff\xfe", b'"text"', b"[" * 100_000 + b"}"], ids=range(5))
def test_input_that_is_no_object_is_told_and_blocks_nothing(command, write, stdin):
    write(HANDBOOK)
    output = run(command, "session-start", stdin=stdin)
    assert "not a JSON object" in output["systemMessage"] and "twenty-eight" in context(output)
    assert context(run(command, "prompt", stdin=stdin)) == ""


@pytest.mark.parametrize(
    "arguments", [[], ["nonsense"], ["prompt", "--what"], ["prompt", "--host", "vim"], ["prompt", "--host"]]
)
def test_bad_arguments_exit_0_and_say_so(command, project, arguments):
    assert "the form is" in run(command, *arguments)["systemMessage"]


def test_event_that_the_host_lacks_is_an_error_and_no_other_handler_runs(command, write):
    write(HANDBOOK)
    output = run(command, "subagent-start", "--host", "gemini")
    assert "gemini has no subagent-start hook" in output["systemMessage"] and context(output) == ""


def test_assistant_that_orgbrief_started_sets_off_no_hook(command, write):
    write(HANDBOOK)
    assert run(command, "session-start") != run(command, "session-start", ORGBRIEF_NESTED="1") == {}


def imports_of(command, event, payload):
    arguments = [sys.executable, "-X", "importtime", *command[1:], "hook", event]
    done = subprocess.run(arguments, input=json.dumps(payload), capture_output=True, text=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_warm_start_and_skipped_prompt_load_no_parser(command, write):
    write(HANDBOOK | {"orgbrief.toml": "budget = 8000"})
    slow = {"pydantic", "platformdirs", "yaml", "pyromark", "sqlite3"}
    assert slow <= imports_of(command, "session-start", {})
    assert not slow & imports_of(command, "session-start", {})
    assert not slow & imports_of(command, "prompt", {"prompt": "ok"})
    imports_of(command, "prompt", {"prompt": "annual leave"})  # the first builds the index
    assert slow & imports_of(command, "prompt", {"prompt": "annual leave"}) == {"sqlite3"}
