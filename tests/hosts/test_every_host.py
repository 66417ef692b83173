"""What the model is sent by each real assistant."""

import pytest

import orgbrief

from plugin.fixtures import ANSWER, PROFILE_FACT, QUESTION
from plugin.kit import MANIFESTS

pytestmark = pytest.mark.host


def test_brief_and_skills_reach_the_model_and_resume_adds_no_second_brief(assistant):
    first, *_, last = assistant.machine.orgbrief("summary").stdout.strip().splitlines()
    for request in (assistant.ask("hello"), assistant.ask("hello again", *assistant.resume)):
        assert (request.count(first), request.count(last)) == (1, 1)
        assert "onboard" in request.replace("onboarding", "")
        assert "enrich" in request


def test_passage_comes_with_the_prompt(assistant):
    assert ANSWER not in assistant.ask("hello")
    assert ANSWER in assistant.ask(QUESTION)


def test_tool_reads_the_projects_page_with_no_permission_prompt(assistant):
    # The plugin's own org/ has a page of this name too.
    project = assistant.machine.project
    with (project / "org" / "engineering" / "on-call.md").open("a") as page:
        page.write("\nThe spare pager is in the Łódź drawer.\n")
    (project / "service").mkdir()
    read = assistant.call("org_read", path="engineering/on-call.md")
    assert "Łódź drawer" not in assistant.ask("hello")
    assert "Łódź drawer" in assistant.ask("hello", script=[read], cwd=project / "service")


def test_install_from_a_git_url_then_update_then_remove(bare_assistant, origin):
    bare_assistant.install(origin.url)
    assert PROFILE_FACT in bare_assistant.ask("hello")

    for manifest in MANIFESTS.values():
        path = origin.folder / manifest.path
        path.write_text(path.read_text().replace(f'"{orgbrief.__version__}"', '"99.0.0"'))
    launcher = origin.folder / "hooks" / "orgbrief"
    launcher.write_text(launcher.read_text().replace("\n", '\n: >"$HOME/updated"\n', 1))
    origin.publish()
    bare_assistant.update()
    assert PROFILE_FACT in bare_assistant.ask("hello")
    assert (bare_assistant.machine.home / "updated").exists()

    bare_assistant.remove()
    assert PROFILE_FACT not in bare_assistant.ask("hello")


def test_prompt_goes_through_without_python(assistant):
    assistant.machine.environment["ORGBRIEF_PYTHON"] = "no-such-python"
    request = assistant.ask(QUESTION)
    assert QUESTION in request
    assert PROFILE_FACT not in request
