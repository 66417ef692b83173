"""The hooks that give the brief: at the start of a session, and of a subagent."""

from orgbrief.brief.cached import Briefing, briefing, without_brief
from orgbrief.context.session import Session
from orgbrief.errors import NoOrgError
from orgbrief.hosts.adapters import START, SUBAGENT, Host
from orgbrief.library.library import open_library
from orgbrief.runtime import paths, trace
from orgbrief.runtime.background import own_command


def session_start(host: Host, given: str | None, project: str | None) -> tuple[str, list[str]]:
    session = Session(host.session)
    has_context = host.is_resume and host.keeps_context_on_resume
    earlier = session.briefs() if has_context else []
    if not has_context:
        session.begin(project, "", afresh=True)  # before anything can fail
    brief = _brief(given, project)
    if not session.begin(project, brief.text, afresh=False):
        brief.warnings.append(f"the cache in {paths.cache_folder()} cannot be written, so all is slower")
    if has_context and (brief.text == earlier[-1] if earlier else host.would_repeat_brief()):
        trace.record(host.session, trace.SILENT, START, host=host.name, reason="it has the brief already")
        return "", brief.warnings
    trace.record(host.session, trace.INJECTED, START, host=host.name, bytes=len(brief.text.encode()))
    return brief.text, brief.warnings


def subagent_start(host: Host, given: str | None, project: str | None) -> tuple[str, list[str]]:
    text = _brief(given, project).text
    trace.record(host.session, trace.INJECTED, SUBAGENT, host=host.name, bytes=len(text.encode()))
    return text, []


def _brief(given: str | None, project: str | None) -> Briefing:
    try:
        library = open_library(given, project)
    except NoOrgError as error:
        return Briefing(without_brief("no org/ folder is set up yet"), [str(error)])
    try:
        brief = library.call(briefing)
    finally:
        library.close()
    if brief.is_new:
        library.start_indexing()
    if brief.has_faults:
        brief.warnings[-1] += f" (see `{own_command()} doctor`)"
    if library.displaced:
        brief.warnings.insert(0, f"this repository's org/ is used in place of your own ({library.displaced})")
    return brief
