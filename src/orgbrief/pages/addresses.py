"""When a passage should give the addresses of its links: they are long, and seldom the answer."""

import re

from orgbrief.pages.page import Block

_WORD = re.compile(r"[^\W_]{3,}")
_ASKS_FOR_ADDRESS = re.compile(
    r"\b(?:urls?|links?|address|where|website|site|endpoint|e-?mail|contact)\b|://"
)
_SAYS_ONLY_WHERE = re.compile(r"(?:(?:click|see) )?here|(?:this|the) \w+|link|url", re.IGNORECASE)
_ADDRESS_SYNTAX = frozenset(
    {"http", "https", "www", "com", "org", "html", "the", "and", "for", "how", "with"}
)
_FEW_WORDS = 4
_MOST_ADDRESSES = 3
_LONGEST_ADDRESS = 300


def address_note(block: Block, query: str) -> str:
    """What to add after the block's text, such as " <https://status.example.com>". Mostly nothing.

    It comes after the text, so that the page's sentence stays as it was written.
    """
    if not block.addresses:
        return ""
    query = query.casefold()
    asked = _words(query)
    unexplained = asked - _words(block.text)
    asks_for_address = bool(_ASKS_FOR_ADDRESS.search(query))
    linked_words = sum(len(words.split()) for words in block.addresses.values())
    is_signpost = len(block.text.split()) - linked_words <= _FEW_WORDS

    def is_answer(address: str, words: str) -> bool:
        is_named = bool(asked & _words(words))
        is_only_pointer = len(block.addresses) == 1 and (
            asks_for_address or _SAYS_ONLY_WHERE.fullmatch(words)
        )
        return bool(
            unexplained & _words(address)
            or is_only_pointer
            or (is_named and (asks_for_address or is_signpost))
        )

    shown = [
        f"<{address}>" if len(block.addresses) == 1 else f"{words} <{address}>"
        for address, words in block.addresses.items()
        if len(address) <= _LONGEST_ADDRESS and is_answer(address, words)
    ][:_MOST_ADDRESSES]
    if not shown:
        return ""
    return f" {shown[0]}" if len(block.addresses) == 1 else f" ({'; '.join(shown)})"


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.casefold()) if word not in _ADDRESS_SYNTAX}
