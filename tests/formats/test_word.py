import pytest

from orgbrief.pages.formats.document import FormatError
from orgbrief.pages.page import Withheld

from formats.makers import NAMESPACES, docx, outline, page_of, paragraph, pdf, run

STYLES = """
<w:style w:type="paragraph" w:styleId="Top"><w:name w:val="heading 1"/>
<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
<w:style w:type="paragraph" w:styleId="Own"><w:name w:val="Acme Chapter"/><w:basedOn w:val="Top"/></w:style>
<w:style w:type="paragraph" w:styleId="Hint"><w:name w:val="Hint"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:type="character" w:styleId="Aside"><w:name w:val="Aside"/><w:basedOn w:val="Hint"/></w:style>
"""
LABEL = "MSIP_Label_0f3c_Name"
PAY = paragraph("Ten a day.")


def read(*body, **parts):
    return page_of("a.docx", docx(*body, styles=STYLES, **parts))


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_headings_tables_and_properties_are_read():
    page = read(
        paragraph("Fees", "Own"),
        table(["Quay", "Fee"], ["North", "10"]),
        core="<title>Harbour fees</title><creator>Marmot</creator><contentStatus>Draft</contentStatus>",
    )
    assert outline(page) == ["# Fees", "| Quay | Fee |", "| Quay | Fee | > | North | 10 |"]
    assert (page.card.title, page.card.status) == ("Harbour fees", "draft")
    assert "Marmot" not in repr(page)


def test_numbers_are_those_that_word_shows():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/>'
        f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (start, style, text) in enumerate([(4, "decimal", "%1."), (1, "lowerRoman", "%1(%2)")])
    )
    numbering = f"""<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>
        <w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>"""

    def item(text, depth):
        number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        return f"<w:p><w:pPr>{number}</w:pPr>{run(text)}</w:p>"

    page = read(
        *(item("Moor.", 0), item("Bow.", 1), item("Stern.", 1), paragraph("Rest."), item("Pay.", 0)),
        parts={"word/numbering.xml": numbering},
    )
    texts = [block.text for block in page.fields[0].blocks]
    assert texts == ["4. Moor.", "- 4(i) Bow.", "- 4(ii) Stern.", "Rest.", "5. Pay."]
    assert page.fields[0].blocks[2].parent == 0


@pytest.mark.parametrize(
    "hidden",
    [
        run("Marmot", "<w:vanish/>"),
        run("Marmot", '<w:rStyle w:val="Aside"/>'),
        "<w:del><w:r><w:delText>Marmot</w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('Marmot')}</w:moveFrom>",
        '<w:r><w:commentReference w:id="1"/></w:r>',
    ],
)
def test_hidden_text_deletions_and_comments_are_not_served(hidden):
    comments = f'<w:comments {NAMESPACES}><w:comment w:id="1">{paragraph("Marmot")}</w:comment></w:comments>'
    shown = run("Ten", '<w:vanish w:val="0"/>') + hidden + f"<w:ins>{run(' a day.')}</w:ins>"
    page = read(paragraph(shown), paragraph("Marmot", "Hint"), parts={"word/comments.xml": comments})
    assert outline(page) == ["Ten a day."]
    assert "Marmot" not in repr(page)


@pytest.mark.parametrize(
    "mark",
    [
        {"custom": [(LABEL, "Highly Confidential \\ All Employees")]},
        {"custom": [(LABEL, "Secret")]},
        {"custom": [("Classification", "Restricted")]},
        {"core": "<keywords>pay; confidential</keywords>"},
        {"core": "<category>Confidential</category>"},
        {"core": "<contentStatus>Confidential</contentStatus>"},
        {"core": "<description>Confidential</description>"},
        {"header": paragraph("Acme Inc. Confidential and Proprietary")},
        {"header": paragraph(run("Pay") + "<w:r><w:tab/></w:r>" + run("RESTRICTED"))},
        {
            "header": paragraph(
                '<w:r><w:pict><v:shape><v:textpath string="CONFIDENTIAL"/></v:shape></w:pict></w:r>'
            )
        },
    ],
    ids=str,
)
def test_document_that_calls_itself_confidential_is_withheld(mark):
    assert isinstance(read(PAY, **mark), Withheld)


@pytest.mark.parametrize(
    "mark",
    [
        {"custom": [(LABEL, "General")]},
        {"custom": [(LABEL, "Non-Confidential")]},
        {"header": paragraph("Acme")},
    ],
    ids=str,
)
def test_other_labels_withhold_nothing(mark):
    assert outline(read(PAY, **mark)) == ["Ten a day."]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (docx(PAY)[:300], "damaged: its zip archive"),
        (docx("<w:p>"), "damaged: its XML"),
        (docx(paragraph('<w:r><w:footnoteReference w:id="9"/></w:r>')), "damaged: its reader failed"),
        (docx(PAY, parts={"word/x.xml": " " * 51_000_000}), "inflates past the limit of 50,000,000"),
        (docx(PAY, parts={"word/x.xml": '<!DOCTYPE x [<!ENTITY a "b">]><x/>'}), "declares entities"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "it is encrypted"),
        (b"\xd0\xcf\x11\xe0", "despite its name it is an old Office file"),
        (pdf([]), "despite its name it is a PDF"),
        (b"Ten a day.", "despite its name it is not a Word document"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        page_of("a.docx", data)
