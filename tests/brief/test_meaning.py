"""A value in the brief means what its page means, also when it is cut."""

import re

import pytest

from orgbrief.brief.compose import compose
from orgbrief.brief.values import fit, page_values

from samples import contents_of, generated, prose


def brief_of(page, others=None, budget=9000):
    return compose(contents_of({"a/page.md": page} | (others or {})), budget).text


def cuts_of(page):
    """The page's first value at every size."""
    contents = contents_of({"page.md": page})
    first = next(page_values(contents.cards[0], contents.fields_of))
    return {value.text for room in range(len(first.text) + 9) for value in fit([first], lambda _: 0, room)}


def test_a_label_shows_how_far_it_reaches():
    tabs = '=== "Test"\n\n    Reset it at will.\n\n=== "Live"\n\n    Ask first.\n\nBoth are backed up.'
    assert "Test: (Reset it at will.) Live: (Ask first.) Both are backed up." in brief_of(tabs)


def test_a_list_ends_where_its_page_ends_it():
    page = "Avoid these:\n\n- Globals\n  - even constants\n- Macros\n\nPrefer functions."
    assert "Avoid these: (- Globals (- even constants) - Macros) Prefer functions." in brief_of(page)


def test_no_cut_parts_a_lead_in_from_its_first_item():
    cuts = cuts_of(
        f"{prose(90, 1)} Never do any of these:\n\n- Share your badge with a visitor\n- {prose(90, 2)}"
    )
    with_lead_in = [text for text in cuts if "Never" in text]
    assert 3 < len(with_lead_in) < len(cuts)
    assert all("Share your badge" in text for text in with_lead_in)


def test_no_cut_leaves_struck_text_open():
    cuts = cuts_of(f"{prose(70, 1)} ~~Releases wait for the board to meet.~~ {prose(70, 2)}")
    assert {text.count("~~") for text in cuts} == {0, 2}


def test_a_label_has_every_heading_above_its_field():
    page = "# Tools\n## Retired\nNo new use.\n### Build\n#### Java\nAnt."
    assert "- Retired > Build > Java: Ant." in brief_of(page)


@pytest.mark.parametrize(
    "decision",
    [
        "## Decision\n\nInvoices are stored as PDF/A.",
        "## Decision Outcome\n\nInvoices are stored as PDF/A.\n\n### Consequences\n\nLarger files.",
    ],
)
def test_a_records_first_field_is_its_decision(decision):
    record = f"# 4. Invoices\nDate: 2024-03-01\n## Status\nAccepted\n## Context\nAuditors ask.\n{decision}"
    assert re.search(r"- page \(4. Invoices\): Decision.*: Invoices are stored as PDF/A.", brief_of(record))
    assert brief_of(record).count("PDF/A") == 1


def test_a_dead_page_follows_those_in_force():
    text = brief_of("---\nstatus: superseded\n---\nUse FTP.", {"a/sftp.md": "Use SFTP."})
    assert 0 < text.index("Use SFTP") < text.index("Use FTP")


@pytest.mark.parametrize("others", [{}, generated(900, fields=1)], ids=["with lines", "names only"])
@pytest.mark.parametrize("status", ["rejected", "superseded by ADR-0007", "proposed"])
def test_a_dead_or_draft_page_says_so(status, others):
    assert f"page [{status}]" in brief_of(f"---\nstatus: {status}\n---\nUse FTP.", others)
