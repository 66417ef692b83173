"""Which sources a session has, in order of precedence."""

from __future__ import annotations

import os

from orgbrief.errors import NoOrgError, OrgbriefError, Problem
from orgbrief.runtime import user_folders
from orgbrief.runtime.background import own_command
from orgbrief.runtime.files import is_inside
from orgbrief.settings.values import TEAM_FILE, Settings, team_values, user_values
from orgbrief.sources import corrections, first_folder
from orgbrief.sources.decisions import decision_folders
from orgbrief.sources.first_folder import Candidate
from orgbrief.sources.listing import holds_a_page
from orgbrief.sources.mounts import Mounts
from orgbrief.sources.repository import is_home, repository_root
from orgbrief.sources.source import FIRST, Source


class Selection:
    """The first folder, the repository's decisions, what the first folder names, and then the user's own."""

    def __init__(self, folder: str | None, project: str | None) -> None:
        """`folder` is what `--org` gave. Raises NoOrgError where there is no source at all."""
        user = user_values()
        users_own = Settings(user, {})
        candidates = first_folder.candidates(folder, project, users_own)
        usable = [candidate for candidate in candidates if not candidate.objection]
        chosen = usable[0] if usable else candidates[-1]
        if usable:
            first_folder.must_exist(chosen)
        self.root = os.path.realpath(chosen.folder)
        self.project = repository_root(project) if project else None
        origins = [each.origin for each in usable if os.path.realpath(each.folder) == self.root]
        self.label = first_folder.REPOSITORY if first_folder.REPOSITORY in origins else self.root
        team = team_values(self.root)
        self.settings = Settings(user, team)

        self.mounts = mounts = Mounts(self.settings)
        if usable:
            mounts.sources.append(Source(FIRST, "org", "", self.root, self.label))
        team_file, user_file = os.path.join(self.root, TEAM_FILE), user_folders.user_settings_file()
        mounts.note_settings(team_file, team)
        mounts.note_settings(user_file, user)
        is_alone = chosen.origin == first_folder.BY_OPTION
        users_entries = [] if is_alone else user.get("sources", [])
        if self.root == os.path.realpath(user_folders.own_org_folder()):
            mounts.add_users(team.get("sources", ()), team_file)
        else:
            mounts.add_teams(team.get("sources", ()), team_file, users_entries)
        named_by_first = len(mounts.sources)
        if not is_alone:
            mounts.add_users(users_entries, user_file)
            self._add_corrections(candidates)
        self.besides = [source.identity for source in mounts.sources[named_by_first:]]
        """The sources that do not follow from the first folder."""
        if not is_alone and self.project and users_own.repository_folders and not is_home(self.project):
            self.besides += mounts.add_decisions(self.project, decision_folders(self.project))
            mounts.problems += _passed_over(candidates)
        mounts.note_empty_submodules()
        if not (mounts.sources or mounts.remotes):
            if mounts.problems:
                raise OrgbriefError(" ".join(map(str, mounts.problems)))
            raise NoOrgError(_no_org(candidates))
        if not mounts.sources:  # until a first fetch ends, the brief still has to say so
            mounts.sources.append(Source(FIRST, "org", "", self.root, self.label))
        self.displaced = self._displaced(usable)
        """The user's own handbook, if the repository's org/ is used in its place."""

    def _add_corrections(self, candidates: list[Candidate]) -> None:
        found = []
        if self.project and corrections.has_any():
            found.append(corrections.my_corrections(self.project))
        for candidate in candidates:
            if candidate.origin == first_folder.REPOSITORY and candidate.objection == first_folder.NO_PAGE:
                team = corrections.team_corrections(candidate.folder)
                if is_inside(team.root, candidate.folder):
                    found.append(team)
        self.mounts.add_corrections([*found, corrections.own_corrections()])

    def _displaced(self, usable: list[Candidate]) -> str:
        if len(usable) < 2 or usable[0].origin != first_folder.REPOSITORY:
            return ""
        return "" if self.mounts.serves(usable[1].folder) else usable[1].folder


def displacement_notice(displaced: str) -> str:
    import shlex

    name = " --name own" if os.path.basename(displaced) == "org" else ""
    return (
        f"this repository's org/ is used in place of your own ({displaced}); "
        f"to have both, run `{own_command()} add {shlex.quote(displaced)} --own{name}`"
    )


def _passed_over(candidates: list[Candidate]) -> list[Problem]:
    """A repository's org/ that was meant to be served, and is not."""
    return [
        Problem(candidate.origin, f"it is not used, since {candidate.objection}")
        for candidate in candidates
        if candidate.origin == first_folder.REPOSITORY
        and candidate.objection in (first_folder.EMPTY_SUBMODULE, first_folder.ONLY_UNREAD)
    ]


def _no_org(candidates: list[Candidate]) -> str:
    passed_over = "".join(
        f" {candidate.folder} is not used: {candidate.objection}."
        for candidate in candidates
        if os.path.islink(candidate.folder) or holds_a_page(candidate.folder)
    )
    return (
        f"there is no org/ yet.{passed_over} Run the onboard skill (/orgbrief:onboard), "
        f"name your handbook with `{own_command()} add URL`, "
        f"or choose a folder with `{own_command()} use PATH`"
    )
