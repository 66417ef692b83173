"""What `add`, `use` and `onboard` say of the folder that they have just set up."""

from collections import Counter

from orgbrief.library.library import Library
from orgbrief.library.view import View
from orgbrief.pages.order import FORMATS_ON_REQUEST
from orgbrief.sources.selection import displacement_notice


def what_it_holds(view: View, where: str = "") -> str:
    """Its pages, and the documents that are not read, with the setting that would read them."""
    listing, withheld = view.listing, len(view.catalog.withheld())
    count = len(listing.pages) - withheld
    pages = " ".join(filter(None, ["1 page" if count == 1 else f"{count:,} pages", where]))
    sentences = [f"{pages}, and {withheld:,} withheld." if withheld else f"{pages}."]
    if kinds := Counter(listing.unread.values()):
        sentences.append(
            f"Not read: {', '.join(f'{count:,} {kind}' for kind, count in sorted(kinds.items()))}."
        )
    if readable := [f'"{kind}"' for kind in FORMATS_ON_REQUEST if kind in kinds]:
        sentences.append(f"To read them, set formats = [{', '.join(readable)}] for this source.")
    return " ".join(sentences)


def displacement(library: Library) -> str:
    return displacement_notice(library.displaced) if library.displaced else ""
