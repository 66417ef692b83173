"""What only Claude Code does: compaction, skills, a team's set-up and corrections."""

import json
import re
import shlex

import pytest

from hosts.assistants import ClaudeCode, Codex
from hosts.git_server import git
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


def test_fresh_clone_is_served_its_handbook_with_no_command_run(claude, tmp_path):
    handbook, service = tmp_path / "company" / "handbook", tmp_path / "company" / "service"
    bare = handbook.with_suffix(".git")
    files = {
        handbook / "harbour.md": "# Harbour\n\nThe spare key hangs in the lighthouse.\n",
        service / "org" / "orgbrief.toml": f'[[sources]]\nname = "handbook"\ngit = "{bare}"\n',
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True)
        path.write_text(text)
    for repository in (handbook, service):
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            git(repository, *arguments)
    git(tmp_path, "clone", "--bare", handbook, bare)
    git(tmp_path, "clone", service, "clone")
    del claude.machine.environment["ORGBRIEF_NO_BACKGROUND"]
    claude.write_settings(".config/orgbrief/settings.toml", "model = false")

    read = claude.call("org_read", path="handbook/harbour.md")
    assert "in the lighthouse" in claude.ask("hello", script=[read], cwd=tmp_path / "clone")
    assert "in the lighthouse" not in claude.model.requests[0]
    assert "in the lighthouse" in claude.ask("hello", cwd=tmp_path / "clone")


def test_correction_needs_approval_and_then_leads_the_next_sessions_passages(claude):
    def pages_served():
        claude.ask(QUESTION)
        return claude.model.requests[0].rpartition("Reference material from")[2]

    correction = "Backfills now run in batches of 250 rows."
    remember = claude.call("org_remember", text=correction, overrides="engineering/database-migrations.md")
    assert "Saved" not in claude.ask("hello", script=[remember])
    assert ANSWER in (before := pages_served()) and correction not in before
    assert "Saved" in claude.ask("hello", "--allowedTools", remember.tool, script=[remember])
    after = pages_served()
    assert after.index(correction) < after.index(ANSWER)
