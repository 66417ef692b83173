"""What a released version stored opens whole. Add a folder for a new format; never edit an old one."""

import json
import shutil
from pathlib import Path

import pytest

from orgbrief.runtime import user_folders
from orgbrief.runtime.digest import digest_of

VERSIONS = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def stored(request, tmp_path, user_settings):
    library = shutil.copytree(request.param / "org", tmp_path / "handbook")
    settings = (request.param / "settings.toml").read_text().replace("/srv/handbook", str(library))
    if (request.param / "data").exists():
        shutil.copytree(request.param / "data", user_folders.data_folder())
        notebook = shutil.copytree(request.param / "notebook", tmp_path / "notebook")
        settings = settings.replace("/srv/notebook", str(notebook))
    user_settings(settings)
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
    assert "All about rota.md" in cli("list").out
    assert "fourth day" in cli("search", "flu").out
    assert cli("relations", "leave.md", "--json").json["uses_terms_of"][0]["path"] == "rota.md"
    assert cli("doctor").code == 0


@pytest.mark.parametrize("stored", VERSIONS[1:], ids=lambda folder: folder.name, indirect=True)
def test_sources_formats_declarations_and_corrections(stored, cli):
    assert "[notebook/tips.md:" in cli("search", "gloves").out
    assert "closes at four" in cli("search", "loading bay").out
    assert "[rota.md:" in cli("rules", "rota/may.csv").out
    assert "fourth day" in cli("rules", "absences.csv").out
    assert "HR portal" in cli("read", "leave.md").out
    assert "Write dates as `2027-01-31`, <never> 31/01." in cli("summary").out


def test_names_of_stored_folders_never_change():
    """Approvals and a repository's corrections are kept under such digests."""
    assert digest_of("git.example/acme/billing") == "66bc4ba1d917514683d0342e"
