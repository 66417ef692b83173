"""What a released version stored opens whole. Add a folder for a new format; never edit an old one."""

import json
import shutil
from pathlib import Path

import pytest


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name)
def stored(request, tmp_path, user_settings):
    library = shutil.copytree(request.param / "org", tmp_path / "handbook")
    user_settings((request.param / "settings.toml").read_text().replace("/srv/handbook", str(library)))
    return request.param


def test_profile(stored, cli):
    assert cli("onboard", "--template").json == json.loads((stored / "answers.json").read_text("utf-8"))


def test_settings(stored, cli, write):
    write({"page.md": "The repository's own."})
    brief = cli("summary", "--json").json
    assert brief["budget"] == 8000 and "Rota" in brief["text"]
    assert "memo" not in brief["text"] and "repository's own" not in brief["text"]
    assert cli("index", "--json").json["model"] == "off"


def test_notes(stored, cli):
    assert "All about leave.md" in cli("list").out
    assert "fourth day" in cli("search", "flu").out
    assert cli("relations", "leave.md", "--json").json["uses_terms_of"][0]["path"] == "rota.md"
    assert cli("doctor").code == 0
