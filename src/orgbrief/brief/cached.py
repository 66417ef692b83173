"""A folder's brief. While no file has changed it is a cached string, and no parser is loaded."""

from __future__ import annotations

from orgbrief.runtime.clock import today
from orgbrief.runtime.memo import keep, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.brief.compose import Contents
    from orgbrief.library.catalog import Catalog
    from orgbrief.library.view import View


class Briefing:
    def __init__(
        self, text: str, warnings: list[str], has_faults: bool = False, is_new: bool = False
    ) -> None:
        self.text = text
        self.warnings = warnings
        """What the user should know about the folder."""
        self.has_faults = has_faults
        self.is_new = is_new


def briefing(view: View, budget: int | None = None) -> Briefing:
    library, budget = view.library, budget or view.settings.budget
    memo, key = f"brief-{library.key}-{budget}", (view.listing.digest, library.source, today())
    if kept := recall(memo, key):
        return Briefing(*kept)
    from orgbrief.brief.compose import compose

    parts, faults = contents(view), _fault_warnings(view.catalog)
    made = compose(parts, budget).text, [*_profile_warnings(parts), *faults], bool(faults)
    if view.catalog.is_settled:
        keep(memo, key, made)
    return Briefing(*made, is_new=True)


def without_brief(cause: str) -> str:
    """What the model is told in place of a brief."""
    return (
        f"orgbrief has no brief to give: {cause}. So you know nothing of the user's organisation. "
        "Where that matters to your advice, say so."
    )


def contents(view: View) -> Contents:
    from orgbrief.brief.compose import Contents

    catalog = view.catalog
    skipped = sum(finding.kind == "skipped" for finding in catalog.findings())
    return Contents(
        catalog.cards(), catalog.fields, view.library.source, today(), [*catalog.notices().values()], skipped
    )


def _profile_warnings(parts: Contents) -> list[str]:
    from orgbrief.brief.compose import missing_from_profile

    missing = len(missing_from_profile(parts.cards))
    if not missing:
        return []
    return [f"the profile is incomplete ({missing} of 5 files to go): run /orgbrief:onboard"]


def _fault_warnings(catalog: Catalog) -> list[str]:
    from orgbrief.quoting import as_text

    def described(path: str, kind: str, cause: str) -> str:
        if kind == "skipped":
            return f"{as_text(path)} ({cause})"
        return f"{as_text(path)} (so withheld)" if path in withheld else as_text(path)

    warnings = []
    findings, withheld = catalog.findings(), catalog.withheld()
    for kind, label in (("skipped", "skipped"), ("header", "broken header in")):
        if found := [finding for finding in findings if finding.kind == kind]:
            named = ", ".join(described(each.path, kind, each.message) for each in found[:3])
            more = f" and {len(found) - 3} more" if len(found) > 3 else ""
            warnings.append(f"{label} {named}{more}")
    return warnings
