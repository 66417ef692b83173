"""What an agent gets when it starts: the brief."""

from __future__ import annotations

from orgbrief.brief.cached import briefing, without_brief
from orgbrief.context.reply import Reply
from orgbrief.context.session import Session
from orgbrief.errors import NoOrgError
from orgbrief.library.library import open_library
from orgbrief.runtime.background import own_command


class Opening:
    """The brief for a project, or the reason why there is none, and what the user should know."""

    def __init__(self, org: str | None, project: str | None) -> None:
        try:
            library = open_library(org, project)
        except NoOrgError as error:
            self.text, self.warnings = without_brief("no org/ folder is set up yet"), [str(error)]
            self._library_key = "none"
            return
        try:
            brief = library.call(briefing)
        finally:
            library.close()
        self.text, self.warnings, self._library_key = brief.text, [*brief.warnings], library.key
        if brief.is_new:
            library.start_indexing()
        if brief.has_faults:
            self.warnings[-1] += f" (see `{own_command()} doctor`)"

    def given_to(self, session: Session | None) -> Reply:
        """Records that the agent has the brief, so that its passages do not repeat it."""
        if session:
            session.record_brief(self.text, self._library_key)
        return Reply(self.text, messages=self.warnings)
