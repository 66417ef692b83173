"""A folder's brief. While no file has changed it is a cached string, and no parser is loaded."""

from __future__ import annotations

from orgbrief.runtime.clock import today
from orgbrief.runtime.memo import keep, recall
from orgbrief.sources.listing import Listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orgbrief.brief.compose import Contents
    from orgbrief.library.catalog import Catalog
    from orgbrief.library.library import Org


class Briefing:
    def __init__(
        self, text: str, warnings: list[str], has_faults: bool = False, is_new: bool = False
    ) -> None:
        self.text = text
        self.warnings = warnings
        """What the user should know about the folder."""
        self.has_faults = has_faults
        self.is_new = is_new


def briefing(org: Org, budget: int | None = None) -> Briefing:
    budget = budget or org.settings.budget
    listing = Listing(org.root)
    memo, key = f"brief-{org.key}-{budget}", (listing.digest, org.source, today())
    if kept := recall(memo, key):
        return Briefing(*kept)

    def build() -> Briefing:
        from orgbrief.brief.compose import compose

        catalog = org.catalog(listing=listing)
        parts = contents(org, catalog)
        faults = _faults(catalog)
        made = compose(parts, budget).text, [*_gaps(parts), *faults], bool(faults)
        if catalog.is_settled:
            keep(memo, key, made)
        return Briefing(*made, is_new=True)

    return org.attempt(build)


def without_brief(cause: str) -> str:
    """What the model is told in place of a brief."""
    return (
        f"orgbrief has no brief to give: {cause}. So you know nothing of the user's organisation. "
        "Where that matters to your advice, say so."
    )


def contents(org: Org, catalog: Catalog) -> Contents:
    from orgbrief.brief.compose import Contents

    skipped = sum(finding.kind == "skipped" for finding in catalog.findings())
    return Contents(
        catalog.cards(), catalog.fields, org.source, today(), [*catalog.notices().values()], skipped
    )


def _gaps(parts: Contents) -> list[str]:
    from orgbrief.brief.compose import missing_from_profile

    missing = len(missing_from_profile(parts.cards))
    return [f"the profile is incomplete ({missing} of 5 files to go): run /orgbrief:onboard"] * bool(missing)


def _faults(catalog: Catalog) -> list[str]:
    from orgbrief.quoting import as_text

    warnings = []
    findings, withheld = catalog.findings(), catalog.withheld()
    for kind, label in (("skipped", "skipped"), ("header", "broken header in")):
        if found := [finding for finding in findings if finding.kind == kind]:
            named = ", ".join(
                as_text(path)
                + (f" ({cause})" if kind == "skipped" else " (so withheld)" * (path in withheld))
                for path, _, cause in found[:3]
            )
            warnings.append(f"{label} {named}" + f" and {len(found) - 3} more" * (len(found) > 3))
    return warnings
