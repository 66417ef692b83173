"""Whether the attributes of an HTML tag hide its element."""

import re

_MAY_HIDE = re.compile("hidden|none|font-size|opacity")
_ATTRIBUTE = re.compile(r"""([\w:-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\{\{.*?\}\}|[^\s>]+))?""")
_HIDING_STYLE = re.compile(r"""display\s*:\s*["']?none|visibility\s*:\s*["']?hidden""")
_VANISHING_STYLE = re.compile(r"(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:[;!]|$)")
_HIDING_CLASSES = frozenset({"hidden", "d-none", "is-hidden", "display-none"})


def is_hidden_by(written_attributes: str, tag_name: str) -> bool:
    """Both are in lower case."""
    if not _MAY_HIDE.search(written_attributes):
        return False
    attributes = {key: value.strip("\"'") for key, value in _ATTRIBUTE.findall(written_attributes)}
    style = attributes.get("style", "")
    classes = (attributes.get("class") or attributes.get("classname", "")).split()
    # `hidden md:block` and `d-none d-md-block` show the text on a wide screen.
    is_responsive = any(":" in each or re.match(r"d-\w+-", each) for each in classes)
    return (
        attributes.get("hidden", "{false}") not in ("{false}", "until-found")
        or bool(_HIDING_STYLE.search(style))
        # On a container, a size of 0 only closes the gaps between its children.
        or (tag_name in ("span", "p") and bool(_VANISHING_STYLE.search(style)))
        or (tag_name == "input" and attributes.get("type") == "hidden")
        or (not _HIDING_CLASSES.isdisjoint(classes) and not is_responsive)
    )
