"""Where links lead, within a source and between sources, and which of them are broken."""

from types import SimpleNamespace

import pytest

from orgbrief.pages.broken_links import broken_links
from orgbrief.pages.gate import Policy
from orgbrief.pages.links import LinkResolver, link_stems, page_links, page_stems
from orgbrief.pages.parse import parse_page

PATHS = ["nets.md", "docs/adr/1-a.md", "fleet/nets.md", "fleet/README.md", "fleet/sea/tides.html.md.erb"]


def page(path, text="Text"):
    return parse_page(path, text, Policy())


@pytest.mark.parametrize(
    ("source", "target", "found"),
    [
        ("docs/adr/1-a.md", "../../org/nets.md", "nets.md"),
        ("nets.md", "../docs/adr/1-a.md", "docs/adr/1-a.md"),
        ("docs/adr/1-a.md", "fleet/nets.md", "fleet/nets.md"),
        ("fleet/README.md", "/nets/", "fleet/nets.md"),
        ("fleet/README.md", "sea/tides.html#x", "fleet/sea/tides.html.md.erb"),
        ("fleet/sea/tides.html.md.erb", "wiki:Nets", "fleet/nets.md"),
        ("nets.md", "https://git.example/Acme/fleet/blob/main/docs/nets.md#x", "fleet/nets.md"),
        ("nets.md", "https://git.example/acme/fleet/-/blob/release/2/docs/README.md", "fleet/README.md"),
        ("nets.md", "https://git.example/acme/other/blob/main/docs/nets.md", None),
        ("nets.md", "https://git.example/acme/fleet/blob/main/nets.md", None),
    ],
)
def test_links_between_sources(tmp_path, source, target, found):
    def mount(prefix, root, address="", folder=""):
        return SimpleNamespace(prefix=prefix, root=str(tmp_path / root), address=address, folder=folder)

    git = mount("fleet/", "cache", "git@git.example:acme/fleet.git", "docs")
    cards = {path: page(path).card for path in PATHS}
    resolver = LinkResolver(cards.values(), [mount("", "org"), mount("docs/adr/", "docs/adr"), git])
    assert resolver.resolve(source, target) == found
    if found:
        assert link_stems(source, target) & page_stems(cards[found])


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("fleet/blob/main/nets.md", "fleet/nets.md"),
        ("boat/blob/main/docs/adr/1-a.md", "docs/adr/1-a.md"),
        ("other/blob/main/1-b.md", None),
    ],
)
def test_a_successor_may_be_named_by_its_web_address(tmp_path, file, found):
    old = page("docs/adr/2-b.md", f"Status: Superseded by [ADR 1](https://git.example/acme/{file})").card
    git = SimpleNamespace(
        prefix="fleet/", root=str(tmp_path), address="git@git.example:acme/fleet", folder=""
    )
    assert LinkResolver([page(path).card for path in PATHS], [git]).successor(old) == found


def test_front_matter_has_links_too():
    linking = page("a.md", '---\nneeds: ["[[Nets|the nets]]", "[tides](t.md)"]\n---\n[b](b.md)')
    assert page_links(linking.fields, linking.header) == ["wiki:Nets", "t.md", "b.md"]


@pytest.mark.parametrize(
    ("target", "kinds"),
    [
        ("gone.md", ["link"]),
        ("gone.png", ["link"]),
        ("../gone/", ["link"]),
        ("nets.md#gone", ["anchor"]),
        ("nets.md#repair-1", ["anchor"]),
        ("#gone", ["anchor"]),
        ("nets.md#cafe--bar", []),
        ("nets.md#drying-1", []),
        ("nets.html#mend", []),
        ("#top", []),
        ("chart.png", []),
        ("../trawls/", []),
        ("/served/by/the/site/", []),
        ("{{ site.baseurl }}/nets/", []),
        ("https://example.com/gone.md", []),
    ],
)
def test_only_links_that_lead_nowhere_are_broken(target, kinds):
    nets = "---\npermalink: /trawls/\n---\n## Café & bar\n## Repair {#mend}\n## Drying\n## Drying"
    pages = [page("a.md", f"# A\n\nSee [it]({target})."), page("nets.md", nets)]
    findings = broken_links(pages, lambda _, address: address == "chart.png")
    assert [(finding.kind, finding.line) for finding in findings] == [(kind, 3) for kind in kinds]
