"""What only Claude Code does: subagents, compaction and skills."""

import json
import re
import shlex

import pytest

from hosts.assistants import ClaudeCode, Codex
from hosts.mock_model import Call
from plugin.fixtures import ANSWER, PROFILE_FACT, QUESTION
from plugin.kit import REPOSITORY

pytestmark = pytest.mark.host


def test_passage_comes_once_and_again_after_compaction(claude):
    assert claude.ask(QUESTION).count(ANSWER) == 1
    assert claude.ask(QUESTION, "--continue").count(ANSWER) == 1
    claude.ask("Something else", "--continue")
    claude.ask("/compact", "--continue")
    after = claude.ask("hello", "--continue")
    assert PROFILE_FACT in after and ANSWER not in after
    assert ANSWER in claude.ask(QUESTION, "--continue")


def test_subagent_gets_the_brief(claude):
    task = {
        "description": "Look",
        "prompt": "ERRAND",
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    claude.ask("MAIN THREAD", script=[Call("Agent", task)])
    [request] = [text for text in claude.model.requests if "ERRAND" in text and "MAIN THREAD" not in text]
    assert PROFILE_FACT in request and "always sandwiches" in request


def test_skill_loads_its_save_command_runs_and_the_next_start_has_the_answers(claude):
    def save(request):
        command = re.search(r'`(sh ".*/hooks/orgbrief")`', request)[1]
        return Call(
            "Bash", {"command": f"{command} onboard --team --answers - <<'ANSWERS'\n{answers}\nANSWERS"}
        )

    answers = json.dumps({"sector": "Lighthouse $upkeep"})
    claude.ask("/orgbrief:onboard", "--allowedTools", "Bash", script=[save])
    assert "Ask whose profile it is" in claude.model.requests[0]
    assert "Sector: Lighthouse $upkeep" in claude.ask("hello")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex], ids=lambda kind: kind.name)
def test_documented_enrichment_command_works_and_starts_no_hook(kind, machine, model):
    kind(machine, model).install(machine.plugin)
    manual = (REPOSITORY / "docs" / "enrichment.md").read_text("utf-8")
    [line] = re.findall(rf"^orgbrief (enrich --agent '{kind.name} .*)$", manual, re.MULTILINE)
    model.script = [
        json.dumps({"pages": [{"path": "engineering/on-call.md", "description": "Pager duties"}]})
    ]
    done = machine.orgbrief(
        *shlex.split(line), "--sections", "999", ORGBRIEF_ORG=str(machine.project / "org")
    )
    assert done.returncode == 0, done.stderr
    assert "Write search notes" in model.requests[0] and "# Organisation brief" not in model.requests[0]
    assert "Pager duties" in machine.orgbrief("list", "engineering").stdout
