"""The facts in a page's front matter, such as its owner, as blocks that can be found and served."""

import re
from collections.abc import Mapping, Sequence

from orgbrief.pages.page import ITEM, Block, Field

# Keys that steer a site generator, an editor or orgbrief itself, and tell the reader nothing.
_STEERS = re.compile(
    r"(?:title|linktitle|id|uid|uuid|slug|permalink|keywords|alias(?:es)?|weight|order|position|parent"
    r"|grand_parent|has_children|lang|draft|private|publish(?:ed)?|notice|scope|applies_to|applyto|alwaysapply"
    r"|paths|globs|commands|required|overrides|stale_after|comments|search|robots|noindex|sitemap|seo|cspell"
    r"|markdownlint|cssclass(?:es)?|(?:og_|hero_|cover_)?image|icon|cover|theme|template|layout|menu|eleventy\w*)"
    r"(?:\.|$)"
    r"|(?:sidebar|sidenav|subnav|nav|redirect|toc|hide|show|pagination|displayed|custom_edit)(?:[._]|$)"
)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


def front_matter_field(header: Mapping[str, Sequence[str]]) -> Field | None:
    """A list with an item for each key."""
    blocks = []
    for key, values in header.items():
        stated = ", ".join(" ".join(value.split()) for value in values if value.strip())
        if stated and not _STEERS.match(key):
            stated = _WIKI_LINK.sub(r"\1", stated)
            blocks.append(Block(1, f"- {key}: {stated}", ITEM))
    return Field("", 0, 1, blocks) if blocks else None
