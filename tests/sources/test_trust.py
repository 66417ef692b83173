"""A stranger's repository cannot make us fetch or serve what it likes."""

import pytest
from sources.handbooks import WARDROBE, Handbook, git, loopback_server, naming, put, refuse

from orgbrief.sources.trust import has_same_owner

from samples import context


@pytest.mark.parametrize(
    ("origin", "address", "is_same"),
    [
        ("https://git.example/acme/service.git", "https://git.example/acme/handbook.git", True),
        ("git@git.example:acme/service.git", "https://GIT.example:443/Acme/handbook", True),
        ("https://git.example/acme/payments/service", "ssh://git@git.example/acme/handbook", True),
        ("https://git.example/acme/service", "https://git.example/other/handbook", False),
        ("https://git.example/scm/acme/service", "https://git.example/scm/other/handbook", False),
        ("https://git.example/acme/service", "https://git.example/handbook", False),
        ("https://git.example/acme/service", "https://git.example.evil.example/acme/handbook", False),
        ("https://git.example/acme/service", "https://git.example@evil.example/acme/handbook", False),
        ("https://git.example/acme/service", "https://git.example:8443/acme/handbook", False),
        ("https://git.example/acme/service", "http://git.example/acme/handbook", False),
        ("https://git.example/acme/service", "https://git.example/acme/..%2Fother%2Fhandbook", False),
        ("https://git.example/acme/service", "https://git.example/acme/..", False),
        ("/srv/acme/service", "https://git.example/srv/acme/handbook", False),
    ],
)
def test_same_owner(origin, address, is_same):
    assert has_same_owner(origin, address) is is_same


def test_untrusted_url_is_not_contacted_until_it_is_approved(repository, cli, hook, write):
    with loopback_server(refuse) as (url, requests):
        write({"orgbrief.toml": naming(f"{url}/other/handbook.git")})
        assert "orgbrief trust" in hook("session-start")["systemMessage"]
        assert cli("sync").code == 1
        for call in (["search", "divers"], ["doctor"], ["index"], ["sources"]):
            cli(*call)
        assert requests == []
        assert url in cli("trust").out
        assert requests
        requests.clear()
        write({"orgbrief.toml": naming(f"{url}/other/payroll.git")})
        cli("sync")
        assert requests == []


def test_untrusted_source_is_not_served_from_another_projects_copy(
    handbook, cli, hook, tmp_path, monkeypatch
):
    cli("sync")
    assert "orange suits" in cli("summary").out
    stranger = put(tmp_path / "stranger", {"org/orgbrief.toml": naming(handbook.bare)})
    git(stranger, "init")
    git(stranger, "remote", "add", "origin", tmp_path / "elsewhere" / "bait.git")
    monkeypatch.chdir(stranger)
    assert "orange" not in cli("search", "divers").out + context(hook("session-start", cwd=str(stranger)))
    cli("trust")
    assert "orange suits" in cli("search", "divers").out
    cli("trust", "--revoke")
    assert "orange" not in cli("search", "divers").out


def test_approval_holds_in_a_worktree(repository, cli, write, tmp_path, monkeypatch):
    elsewhere = Handbook(tmp_path / "elsewhere" / "handbook.git", {"wardrobe.md": WARDROBE})
    write({"orgbrief.toml": naming(elsewhere.bare)})
    git(repository, "add", "--all")
    git(repository, "commit", "--message", "Name the handbook")
    git(repository, "worktree", "add", tmp_path / "worktree")
    cli("trust")
    monkeypatch.chdir(tmp_path / "worktree")
    assert "orange suits" in cli("search", "divers").out


@pytest.mark.parametrize("path", ["../diary", "{diary}", "link", "~/../diary"])
def test_repositorys_path_stays_inside_it(cli, project, write, tmp_path, path):
    diary = put(tmp_path / "diary", {"page.md": "Dear diary"})
    (project / "link").symlink_to(diary)
    write({"orgbrief.toml": f'[[sources]]\nname = "d"\npath = "{path.format(diary=diary)}"', "a.md": "Local"})
    assert "Local" in cli("summary").out and "Dear diary" not in cli("summary").out
    assert "source d:" in cli("sources").out
