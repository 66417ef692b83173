"""The closing pass: binds what is plain, asks about what is in doubt, and checks the schema last."""

from typing import Any

from orgbrief.enrichment import protocol, terms
from orgbrief.enrichment.terms import Doubt
from orgbrief.enrichment.walk import Walk
from orgbrief.errors import OrgbriefError
from orgbrief.quoting import as_text
from orgbrief.runtime.digest import digest_of

_DOUBTS_AT_ONCE = 100


def bind_plain_terms(walk: Walk) -> None:
    sound = terms.without_unsound(walk.notes, walk.withheld)
    walk.store(dict(terms.bound_mechanically(sound, walk.withheld)))


def next_doubts(walk: Walk) -> list[Doubt]:
    asked = walk.checkpoint.doubts_asked
    return [doubt for doubt in terms.doubts(walk.notes) if digest_of(*doubt) not in asked][:_DOUBTS_AT_ONCE]


def binding_task(walk: Walk, doubts: list[Doubt]) -> dict[str, Any]:
    def about(path: str) -> dict[str, Any]:
        return {"path": path, "description": walk.notes[path].description}

    return protocol.binding_task(
        [
            about(path) | {"term": term, "candidates": [*map(about, candidates)]}
            for path, term, candidates in doubts
        ]
    )


def accept_bindings(walk: Walk, doubts: list[Doubt], output: str) -> None:
    bindings = protocol.read_answer(output, protocol.BindingAnswer).bindings
    bound = terms.bound_by_agent(walk.notes, doubts, bindings, walk.withheld)
    if bound is None:
        raise OrgbriefError(
            "the agent's bindings were undone: each must bind a term given to one of its candidates"
        )
    walk.store(dict(bound))
    walk.checkpoint.doubts_asked |= {digest_of(*doubt) for doubt in doubts}
    walk.save()


def schema_faults(walk: Walk) -> list[str]:
    """Of the files as they are now on the disk."""
    findings = walk.library.call(lambda view: view.catalog.findings())
    return [f"{as_text(found.path)}: {found.message}" for found in findings if found.kind == "notes"]
