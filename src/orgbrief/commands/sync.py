"""Fetch the git sources now. Sessions also do so in the background, at most once an hour."""

from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress

from filelock import Timeout

from orgbrief.commands.background import add_background_options, open_for_job
from orgbrief.commands.common import add_json, print_json, tell
from orgbrief.commands.progress import byte_counter
from orgbrief.errors import Problem
from orgbrief.library.purging import purge_source
from orgbrief.runtime.locks import lock_for
from orgbrief.sources.copies import Copy, Remote
from orgbrief.sources.fetching import refresh
from orgbrief.sources.unused_copies import remove_unused_copies


def configure(parser: ArgumentParser) -> None:
    add_background_options(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    prune()
    library = open_for_job(options)
    remotes = [remote for remote in library.remotes if remote.is_trusted]
    if options.background:
        with (
            suppress(Timeout),
            lock_for(f"refreshing {[remote.copy_name for remote in remotes]}", wait=False),
        ):
            _refresh_side_by_side(remotes)
            library.refreshing.record()
            _follow(options)
        return 0
    results = [fetch_with_progress(remote) for remote in remotes]
    problems = _follow(options)
    if options.json:
        print_json({"sources": results, "problems": problems})
    else:
        print("\n".join(map(outcome_line, results)) or "No git source was fetched.")
        for problem in problems:
            tell(problem)
    return int(bool(problems) or any(result["fault"] for result in results))


def prune() -> None:
    for name in remove_unused_copies():
        purge_source(name)


def fetch_with_progress(remote: Remote) -> dict[str, str]:
    before = Copy(remote.copy_name)
    had = before.commit if before.files else ""
    with byte_counter(f"Fetching {remote.name}") as report:
        copy = refresh(remote, report=report)
    return {
        "name": remote.name,
        "before": had,
        "commit": copy.commit if copy.files else "",
        "fault": copy.fault,
    }


def outcome_line(result: dict[str, str]) -> str:
    name, commit = result["name"], result["commit"][:7]
    if result["fault"]:
        serving = f" The last copy, {commit}, still serves." if commit else ""
        return f"{name}: it could not be fetched: {result['fault']}.{serving}"
    return f"{name}: {'still' if result['before'] == result['commit'] else 'now'} at {commit}."


def _refresh_side_by_side(remotes: list[Remote]) -> None:
    """A remote that hangs must not hold up the others."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda remote: refresh(remote, only_if_due=True), remotes))


def _follow(options: Namespace) -> list[str]:
    """Brings the caches into step with the new files. Returns what is wrong, apart from failed fetches."""
    with closing(open_for_job(options)) as library:
        failed = {
            f"source {remote.name}"
            for remote in library.remotes
            if remote.is_trusted and Copy(remote.copy_name).fault
        }
        _, problems = library.call(lambda view: (view.catalog, view.problems()))
        library.start_indexing()
    return [
        str(problem) for problem in problems if _is_about_a_source(problem) and problem.subject not in failed
    ]


def _is_about_a_source(problem: Problem) -> bool:
    return problem.subject.startswith("source ") or problem.message.startswith("[[sources]]")
