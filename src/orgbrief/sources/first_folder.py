"""Which folder of pages a session uses."""

import os

from orgbrief.errors import OrgbriefError
from orgbrief.runtime import user_folders
from orgbrief.runtime.files import is_inside
from orgbrief.settings.values import Settings
from orgbrief.sources.listing import holds_a_page

GIVEN = "given with --org or ORGBRIEF_ORG"
REPOSITORY = "this repository's org/"
CHOSEN = "chosen with `use`"
OWN = "your own folder"
NO_PAGE = "it holds no page"


class Candidate:
    def __init__(self, origin: str, folder: str, objection: str = "") -> None:
        self.origin = origin
        self.folder = folder
        self.objection = objection
        """Why it cannot be used; empty if it can."""


def candidates(given: str | None, project: str | None, settings: Settings) -> list[Candidate]:
    """The places to look, in order. The first without an objection is used."""
    found = []
    if given := given or os.environ.get("ORGBRIEF_ORG", "").strip():
        folder = os.path.abspath(os.path.join(project or "", os.path.expanduser(given)))
        found.append(Candidate(GIVEN, folder))
    if project:
        found.append(_in_repository(project, settings))
    if settings.org:
        found.append(Candidate(CHOSEN, os.path.expanduser(settings.org)))
    own = user_folders.own_org_folder()
    return [*found, Candidate(OWN, own, "" if holds_a_page(own) else NO_PAGE)]


def must_exist(candidate: Candidate) -> None:
    """A folder that the user named is never passed over in silence."""
    if not os.path.isdir(candidate.folder):
        fault = "is not a folder" if os.path.exists(candidate.folder) else "does not exist"
        raise OrgbriefError(f"{candidate.folder} ({candidate.origin}) {fault}")


def working_project() -> str | None:
    """The process's folder, for a host that names no project. Some hosts start us in the plugin's."""
    launcher = os.environ.get("ORGBRIEF_LAUNCHER")
    in_plugin = launcher and is_inside(os.getcwd(), os.path.dirname(os.path.dirname(launcher)))
    return None if in_plugin else os.getcwd()


def repository_root(project: str) -> str:
    """The checkout that `project` is in, or `project` itself where there is none."""
    folder = project = os.path.abspath(project)
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, child = os.path.split(folder)
        if not child:
            return project
    # A home folder under version control is not the repository of every project in it.
    return project if _is_home(folder) else folder


def _in_repository(project: str, settings: Settings) -> Candidate:
    root = repository_root(project)
    folder = os.path.join(root, "org")
    if not settings.repository_folders:
        objection = "repository_folders is off"
    elif _is_home(root):
        objection = "~/org is used only when chosen"
    elif os.path.islink(folder) and not is_inside(folder, root):
        objection = "it links out of the repository"
    else:
        objection = "" if holds_a_page(folder) else NO_PAGE
    return Candidate(REPOSITORY, folder, objection)


def _is_home(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))
