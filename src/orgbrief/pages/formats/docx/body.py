"""Reads a Word document. Mammoth turns its body into HTML, and leaves out comments and tracked deletions."""

import io
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import mammoth

from orgbrief.pages.formats.document import Document, FormatError, describing
from orgbrief.pages.formats.docx.package import WORD, Package
from orgbrief.pages.formats.html_blocks import read_html

_OFF = ("0", "false", "off")
_DEEPEST_HEADING = 6
_DEEPEST_STYLE = 20
_STYLE_MAP = """
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
p[style-name^='toc '] => !
p[style-name^='Contents '] => !
"""
# The names that Word's own dialogs give to these properties.
_PROPERTY_NAMES = {"contentStatus": "status"}


def read_docx(data: bytes) -> Document:
    package = Package(data)
    styles = _Styles(package.xml("word/styles.xml"))
    properties = list(_properties(package))
    margins = [
        line for part in package.parts("word/header", "word/footer") for line in _lines(package.xml(part))
    ]
    for part in package.parts("word/document", "word/footnotes", "word/endnotes"):
        if _drop_hidden_runs(root := package.xml(part), styles):
            package.replace(part, root)
    try:
        markup = mammoth.convert_to_html(
            io.BytesIO(package.without_media()),
            style_map=_STYLE_MAP + styles.heading_map(),
            include_embedded_style_map=False,
            external_file_access=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        ).value
    except (KeyError, ValueError, OSError, AttributeError):
        raise FormatError("it is damaged: its parts do not fit together") from None
    fields = read_html(markup, is_left_out=_is_way_back_from_note)
    return Document(fields, describing(properties), unseen_properties=properties, margins=margins)


def _is_way_back_from_note(_: str, attributes: Mapping[str, str | None]) -> bool:
    return (attributes.get("href") or "").startswith(("#footnote-ref-", "#endnote-ref-"))


def _properties(package: Package) -> Iterator[tuple[str, str]]:
    for element in package.xml("docProps/core.xml"):
        name = element.tag.rpartition("}")[2]
        yield _PROPERTY_NAMES.get(name, name), element.text or ""
    for element in package.xml("docProps/custom.xml"):
        yield element.get("name", ""), "".join(element.itertext())


def _lines(part: Element) -> Iterator[str]:
    """The paragraphs of a page header or footer, and its watermark."""
    for paragraph in part.iter(f"{WORD}p"):
        pieces = {f"{WORD}tab": "\t", f"{WORD}ptab": "\t", f"{WORD}br": "\t"}
        yield "".join(
            each.text or "" if each.tag == f"{WORD}t" else pieces.get(each.tag, "")
            for each in paragraph.iter()
        )
    yield from (shape.get("string", "") for shape in part.iterfind(".//{*}textpath"))


class _Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{WORD}styleId", ""): style for style in root.iter(f"{WORD}style")}
        self.hidden = {name for name in self._by_id if _is_on(self._inherited(name, "rPr", "vanish"))}

    def heading_map(self) -> str:
        """Mammoth knows headings by name. A company's own styles have only their level in the outline."""
        names = {key: _value(style.find(f"{WORD}name")) for key, style in self._by_id.items()}
        rules = ["p[style-name='Title'] => h1:fresh"]
        for key, name in names.items():
            level = _value(self._inherited(key, "pPr", "outlineLvl"))
            if level in map(str, range(_DEEPEST_HEADING)) and name.replace(" ", "").isalnum():
                rules.append(f"p[style-name='{name}'] => h{int(level) + 1}:fresh")
        return "\n".join(rules)

    def _inherited(self, style_id: str, group: str, setting: str) -> Element | None:
        for _ in range(_DEEPEST_STYLE):
            if (style := self._by_id.get(style_id)) is None:
                break
            if (found := style.find(f"{WORD}{group}/{WORD}{setting}")) is not None:
                return found
            style_id = _value(style.find(f"{WORD}basedOn"))
        return None


def _drop_hidden_runs(part: Element, styles: _Styles) -> bool:
    """Empties the runs that are formatted as hidden, themselves or by a style. Returns whether any were."""
    hidden = []
    for paragraph in part.iter(f"{WORD}p"):
        by_paragraph = _value(paragraph.find(f"{WORD}pPr/{WORD}pStyle")) in styles.hidden
        for run in paragraph.iter(f"{WORD}r"):
            by_style = by_paragraph or _value(run.find(f"{WORD}rPr/{WORD}rStyle")) in styles.hidden
            own = run.find(f"{WORD}rPr/{WORD}vanish")
            if by_style if own is None else _is_on(own):
                hidden.append(run)
    for run in hidden:
        # The marks that open and close a field must stay in pairs.
        run[:] = [child for child in run if child.tag == f"{WORD}fldChar"]
    return bool(hidden)


def _value(setting: Element | None) -> str:
    return "" if setting is None else setting.get(f"{WORD}val", "")


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _value(switch) not in _OFF
