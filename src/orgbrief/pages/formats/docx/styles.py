"""A Word document's styles, which may make a paragraph a heading, number it or hide it."""

from xml.etree.ElementTree import Element

from orgbrief.pages.formats.docx.package import WORD

_OFF = ("0", "false", "off")
_DEEPEST_HEADING = 6
_LONGEST_ANCESTRY = 20


def find(parent: Element | None, path: str) -> Element | None:
    """`path` leaves out Word's namespace: "pPr/pStyle"."""
    return None if parent is None else parent.find("/".join(WORD + name for name in path.split("/")))


def value_of(element: Element | None, path: str = "") -> str:
    setting = find(element, path) if path else element
    return "" if setting is None else setting.get(f"{WORD}val", "")


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{WORD}styleId", ""): style for style in root.iter(f"{WORD}style")}
        self._hidden = {name for name in self._by_id if _is_on(self.setting(name, "rPr/vanish"))}

    def setting(self, style_id: str, path: str) -> Element | None:
        """The style's own, or that of one it is based on."""
        for _ in range(_LONGEST_ANCESTRY):
            if (style := self._by_id.get(style_id)) is None:
                break
            if (found := find(style, path)) is not None:
                return found
            style_id = value_of(style, "basedOn")
        return None

    def heading_map(self) -> str:
        """Mammoth knows headings by name. A company's own styles have only their level in the outline."""
        rules = ["p[style-name='Title'] => h1:fresh"]
        for style_id, style in self._by_id.items():
            name, level = value_of(style, "name"), value_of(self.setting(style_id, "pPr/outlineLvl"))
            if (
                level in map(str, range(_DEEPEST_HEADING))
                and name.isprintable()
                and not {"'", "\\"} & set(name)
            ):
                rules.append(f"p[style-name='{name}'] => h{int(level) + 1}:fresh")
        return "\n".join(rules)

    def empty_hidden_runs(self, part: Element) -> None:
        """A run is hidden by its own format, by its style or by its paragraph's."""
        for paragraph in part.iter(f"{WORD}p"):
            by_paragraph = value_of(paragraph, "pPr/pStyle") in self._hidden
            for run in list(paragraph.iter(f"{WORD}r")):
                by_style = by_paragraph or value_of(run, "rPr/rStyle") in self._hidden
                own = find(run, "rPr/vanish")
                if by_style if own is None else _is_on(own):
                    # The marks that open and close a field must stay in pairs.
                    run[:] = [child for child in run if child.tag == f"{WORD}fldChar"]


def _is_on(switch: Element | None) -> bool:
    return switch is not None and value_of(switch) not in _OFF
