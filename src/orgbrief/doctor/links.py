"""Gives the link checker a library's pages, and its files."""

import os

from orgbrief.library.view import View
from orgbrief.pages.broken_links import broken_links
from orgbrief.pages.links import LinkResolver
from orgbrief.pages.page import Card, Finding, Page


def link_findings(view: View, cards: list[Card]) -> list[Finding]:
    """Of the links in `cards`, which may lead to any source."""
    library, catalog = view.library, view.catalog
    headers = catalog.headers()
    pages = {
        card.path: Page(card, "", catalog.fields(card.path), headers[card.path], ())
        for card in catalog.cards()
    }
    checked = {card.path for card in cards}

    def exists(page: str, address: str) -> bool:
        return os.path.exists(os.path.join(os.path.dirname(library.file_of(page)), address))

    def find() -> list[Finding]:
        found = broken_links([*pages.values()], exists, library.sources)
        return [finding for finding in found if finding.path in checked]

    findings = find()
    # A page that includes other text has anchors that we cannot see. Only its file shows that, so those
    # few files are read again whose anchors seem to be missing.
    if doubted := {(finding.path, finding.line) for finding in findings if finding.kind == "anchor"}:
        resolver = LinkResolver((page.card for page in pages.values()), library.sources)
        targets = {
            resolver.resolve(path, target) or path
            for path in {path for path, _ in doubted}
            for field in pages[path].fields
            for target, line in field.links.items()
            if (path, line) in doubted
        }
        pages |= {page.card.path: page for page in library.load(sorted(targets)) if isinstance(page, Page)}
        findings = find()
    return findings
