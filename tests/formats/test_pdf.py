import pytest

from orgbrief.pages.formats.document import FormatError
from orgbrief.pages.page import Withheld

from formats.makers import docx, lines_by_text, outline, page_of, pdf, text_at

PAY = [text_at(200, "The pay is ten a day.")]
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def read(*pages, **options):
    return page_of("a.pdf", pdf(*pages, **options))


def framed(number, *body):
    return [text_at(40, "Harbour guide"), *body, text_at(760, f"Page {number} of 2")]


def test_structure_is_found_and_each_block_knows_its_page():
    page = read(
        framed(
            1,
            text_at(120, "Mooring", size=18),
            text_at(150, "Never do any of these at the north quay:"),
            text_at(170, "- drift", left=90),
            text_at(184, "- speed", left=90),
            text_at(690, "A boat that stays for more than a week needs a"),
        ),
        framed(
            2,
            text_at(120, "permit from the office."),
            text_at(160, "Fees", font="/Bold"),
            *(text_at(190, "Quay"), text_at(190, "Day", left=200), text_at(190, "Night", left=300)),
            *(text_at(210, "North"), text_at(210, "12", left=300)),
        ),
    )
    permit = "A boat that stays for more than a week needs a\npermit from the office."
    assert outline(page) == [
        "# Mooring",
        "Never do any of these at the north quay:",
        "Never do any of these at the north quay: > - drift",
        "Never do any of these at the north quay: > - speed",
        permit,
        "## Fees",
        "| Quay | Day | Night |",
        "| Quay | Day | Night | > | North |  | 12 |",
    ]
    lines, note = lines_by_text(page), page.card.page_note
    assert note(lines["- speed"], lines["- speed"]) == " (page 1)"
    assert note(lines[permit], lines[permit] + 1) == " (pages 1-2)"
    assert note(lines["Fees"], lines["Fees"]) == " (page 2)"


def test_word_broken_at_a_lines_end_is_spelled_as_elsewhere():
    lines = ["The harbour has part-time staff. The har-", "bour office also hires some part-", "time pilots."]
    [text] = outline(read([text_at(200 + 13 * number, line) for number, line in enumerate(lines)]))
    assert text == "The harbour has part-time staff. The harbour office also hires some part-time pilots."


@pytest.mark.parametrize(
    ("stamp", "properties"),
    [
        (text_at(40, "CONFIDENTIAL"), {}),
        (text_at(760, "Acme Confidential - Page 1"), {}),
        ("BT /Plain 60 Tf 0.7 0.7 -0.7 0.7 150 250 Tm (CONFIDENTIAL) Tj ET", {}),
        ("", {"Keywords": "pay, confidential"}),
        ("", {"Subject": "Confidential"}),
        ("", {"MSIP_Label_0f3c_Name": "Confidential - Finance"}),
    ],
)
@pytest.mark.parametrize("password", [None, ""], ids=["plain", "editing forbidden"])
def test_document_that_calls_itself_confidential_is_withheld(stamp, properties, password):
    assert isinstance(read([*PAY, stamp], properties=properties, password=password), Withheld)


def test_document_that_only_forbids_editing_is_read():
    page = read(PAY, properties={"Title": "Microsoft Word - pay.docx", "Author": "Marmot"}, password="")
    assert (page.card.title, outline(page), page.header) == ("a", ["The pay is ten a day."], {})


def test_scanned_pages_among_others_are_named():
    [finding] = read(PAY, [], [PICTURE]).findings
    assert (finding.kind, finding.message[-3:]) == ("scanned", ": 3")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([PICTURE]), "scanned"),
        (pdf([PICTURE, text_at(770, "1")]), "scanned"),
        (pdf(PAY, password="secret"), "it is encrypted"),
        (pdf(PAY)[:200], "it is damaged"),
        (docx(), "despite its name it is a zip archive"),
        (b"<!DOCTYPE html><title>Sign in</title>", "despite its name it is an HTML page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        page_of("a.pdf", data)
