"""What a site generator's tag says to the site's reader: its label, its words, or a link's address."""

import re

from orgbrief.pages.formats import container_marks as marks
from orgbrief.pages.formats.tags import COMPONENT, ERB, LIQUID, SHORTCODE, VARIABLE, Tag

SITE_VARIABLE = re.compile(
    r"(?:site|page|base|layout|content|current_page|config|data|yield)\b(?:[.\[]|$)|\$?\.(?:Site|Page|Params)\b"
    r"|.*\|\s*(?:relative_url|absolute_url|url)\b"
)
STRING = re.compile(r"""(["'])([^"']*)\1""")
_LISTED_TABS = re.compile(r"""\b(?:items=\{?\[|tabName1=).*|\bitems="([^"]*+)""", re.DOTALL)
_OBJECT = re.compile(r"\{([^{}]*+)\}")
_UNSEEN_VARIABLE = re.compile(r"url|path|dir|root|content|yield|toc|base|link|\|", re.IGNORECASE)
CONDITIONS = {"if": "If", "unless": "Unless", "elsif": "Otherwise, if", "elif": "Otherwise, if"}


def label_of(tag: Tag) -> str:
    if tag.name in CONDITIONS:
        return " ".join([CONDITIONS[tag.name], *tag.rest.split()])
    if tag.name.lower() in ("tabs", "tabpane") or (tag.syntax == ERB and not tag.words()):
        return ""
    return marks.label_of(tag.kind() or tag.name, " ".join(tag.words().split()))


def listed_tabs(tabs: Tag) -> list[str]:
    """The names in `items={["Staging", "Production"]}` or `items="Staging,Production"`."""
    if not (listed := _LISTED_TABS.search(tabs.rest)):
        return []
    return listed[1].split(",") if listed[1] else [words for _, words in STRING.findall(listed[0])]


def labels_by_value(tabs: Tag) -> dict[str, str]:
    """Of Docusaurus's `values={[{label: "Staging", value: "a"}]}`."""
    entries = (dict(tabs._replace(rest=entry).arguments()) for entry in _OBJECT.findall(tabs.rest))
    return {entry["value"]: entry["label"] for entry in entries if "value" in entry and "label" in entry}


def variable_placeholder(tag: Tag) -> str:
    """`{{ site.help_email }}` gives `[help_email]`. A variable that builds an address or a page gives ""."""
    return "" if _UNSEEN_VARIABLE.search(tag.rest) else f"[{tag.rest.rpartition('.')[2]}]"


def words_of(tag: Tag, is_in_table: bool) -> str:
    """Of a tag that stands alone, such as `{% include warning.html content="Never do this" %}`."""
    words, address = tag.words(), tag.address()
    if tag.syntax == ERB:
        if tag.name.startswith("#") or SITE_VARIABLE.match(tag.name) or tag.name == "partial":
            words = words if " " in words else ""
        elif tag.name and not tag.rest:
            return f"[{tag.name}]"
    if not address and tag.syntax != COMPONENT:
        values = (value for key, value in tag.arguments() if not key)
        address = next((value for value in values if value.startswith(("https://", "http://"))), "")
    if address and (words or "//" in address):
        return f"[{words or address}]({as_target(address)})"
    names = _names_in(tag)
    if "image" in names or "img" in names or "figure" in names:
        return f"![{words.rpartition(': ')[2] if tag.syntax == LIQUID else words}]()" if words else ""
    if tag.name in ("ref", "relref", "link", "page") and (target := target_of(tag)):
        return f"[{words or target}]({target})"
    if "icon" in names:
        name = next((value for key, value in tag.arguments() if key in ("", "name", "icon")), "")
        return f"[icon: {name}]" if name and is_in_table else ""
    if tag.name == "data" and not words:  # a variable that we cannot look up
        return f"[{tag.rest.rpartition('.')[2]}]"
    kind = kind_named_by(tag)
    if kind and (words or tag.syntax in (COMPONENT, SHORTCODE)):
        return marks.label_of(kind, words)
    return words


def kind_named_by(tag: Tag) -> str:
    """The kind of warning or note that an argument, the tag's name or its include's name gives."""
    return tag.kind() or next((name for name in _names_in(tag) if name in marks.ADMONITIONS), "")


def _names_in(tag: Tag) -> list[str]:
    names = f"{tag.name} {tag.rest[:60]}" if tag.name == "include" else tag.name
    return re.findall("[a-z]+", names.partition("=")[0].lower())


def target_of(tag: Tag) -> str:
    """The address that a tag gives a link, as in `[Leave]({% link people/leave.md %})`."""
    quoted = STRING.search(tag.rest)
    target = quoted[2] if quoted else "" if tag.syntax == VARIABLE else tag.rest.rpartition(" ")[2]
    if not target or ":" in target or target.startswith(("#", ".")):
        return as_target(target)
    return as_target(f"/{target.lstrip('/')}")


def as_target(address: str) -> str:
    return "%20".join(address.split())
