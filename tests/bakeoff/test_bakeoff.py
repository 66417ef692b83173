import hashlib
import json
from pathlib import Path

import pytest

from orgbrief.bakeoff.measures import share

from samples import HANDBOOK, generated

LEAVE = {
    "question": "How many days of annual leave carry over?",
    "file": "people/leave.md",
    "answer": "FIVE  days carry over",
}
HOTEL = {
    "question": "Accommodation cap?",
    "file": "people/travel.md",
    "answer": "140 euros",
    "kind": "paraphrase",
}


@pytest.fixture
def bakeoff(cli, write, tmp_path, user_settings):
    user_settings("model = false")
    write(HANDBOOK)

    def bakeoff(lines, *flags):
        text = lines if isinstance(lines, str) else "".join(f"{json.dumps(line)}\n" for line in lines)
        (tmp_path / "questions.jsonl").write_bytes(text.encode())
        return cli("bakeoff", "--questions", tmp_path / "questions.jsonl", *flags)

    return bakeoff


def counts(arms, measure):
    return {name: row[measure]["count"] for name, row in arms.items()}


def test_arms_differ_as_the_folder_grows_and_it_is_left_alone(bakeoff, write, cli, tmp_path):
    root = write(generated(150, fields=1))
    before = sorted(root.rglob("*"))
    (tmp_path / "off-topic.jsonl").write_text(
        '{"question": "Rename this variable"}\n{"question": "annual leave carry over"}'
    )
    data = bakeoff([LEAVE, HOTEL], "--json").json
    assert list(counts(data["arms"], "reach").values()) == [0, 2, 0, 0, 2, 2, 2, 2]
    assert list(counts(data["arms"], "fact").values()) == [0, 2, 0, 0, 0, 2, 1, 1]
    assert data["arms"]["brief"]["bytes"] == len(cli("summary").out.encode())
    assert data["silence"]["prompt hook"]["count"] == 1
    cells = {(cell["pages"], cell["free_context"]): cell["arms"] for cell in data["grid"]}
    assert list(cells) == [(pages, length) for pages in (10, 25, 55, 153) for length in (0, 300, 1200, 2000)]
    brief, rule = cells[55, 1200]["brief"], cells[55, 1200]["coverage rule"]
    assert brief["profile"] == brief["free_context"] == 1 and 0 < rule["free_context"] < 0.1
    assert data["questions_sha256"] == hashlib.sha256((tmp_path / "questions.jsonl").read_bytes()).hexdigest()
    assert sorted(root.rglob("*")) == before


def test_notes_have_arms_of_their_own(bakeoff, write, cli):
    write(generated(150, fields=1))
    assert "brief + search + notes" not in bakeoff([HOTEL], "--json").json["arms"]
    answer = {
        "pages": [{"path": HOTEL["file"], "sections": [{"heading": "", "asks": ["accommodation cap"]}]}]
    }
    cli("enrich", "--sections", 999, "--agent", f"echo '{json.dumps(answer)}'")
    facts = counts(bakeoff([HOTEL], "--json").json["arms"], "fact")
    assert (facts["brief + search"], facts["brief + search + notes"]) == (0, 1)


def test_wrong_answers_fail_the_control(bakeoff):
    result = bakeoff([LEAVE, HOTEL | {"answer": "900 euros"}])
    assert result.code == 1 and "invalid" in result.err and "line 2: Accommodation cap?" in result.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "line 3: Invalid JSON"),
        (json.dumps(LEAVE | {"answer": " "}), "line 3: answer"),
        (json.dumps(LEAVE | {"file": "gone.md"}), "line 3: gone.md does not exist"),
        (json.dumps(LEAVE | {"file": "pay.md"}), "line 3: pay.md is not served"),
    ],
)
def test_bad_line_is_named(bakeoff, write, line, cause):
    write({"pay.md": "---\nprivate: true\n---\nfive days carry over"})
    result = bakeoff(f"{json.dumps(LEAVE)}\n\n{line}")
    assert result.code == 1 and cause in result.err


def test_withheld_page_is_in_no_arm(bakeoff, write):
    before = bakeoff([LEAVE], "--json").json
    write({"pay.md": "---\nprivate: true\n---\nAnnual leave for directors is unlimited."})
    assert bakeoff([LEAVE], "--json").json == before


def test_file_as_people_save_it(bakeoff):
    assert (
        bakeoff(f"\ufeff{json.dumps(LEAVE)}\r\n\r\n{json.dumps(HOTEL)}").out
        == bakeoff([LEAVE, HOTEL]).out
        != ""
    )


def test_report_stands_alone_and_its_text_stays_text(bakeoff):
    result = bakeoff([LEAVE | {"question": "<script>alert(1)</script> leave?"}], "--report", "report.html")
    report = Path("report.html").read_text()
    assert "&lt;script&gt;alert(1)" in report and "<script" not in report and " src=" not in report
    assert report.count("<svg") == 2
    assert all(
        "Reach is not correctness" in text and "No live model" in text for text in (report, result.out)
    )


def test_interval_is_wilsons():
    assert (share(8, 10)["low"], share(8, 10)["high"]) == pytest.approx((0.490, 0.943), abs=0.001)


def test_pages_of_any_source_and_format_are_baked_off(bakeoff, write, project):
    (project / "runbooks").mkdir()
    (project / "runbooks/pager.rst").write_text(
        "Pager\n=====\n\nAcknowledge a page within **nine** minutes.\n"
    )
    write({"orgbrief.toml": '[[sources]]\nname = "ops"\npath = "runbooks"'})
    pager = {
        "question": "When must I acknowledge a page?",
        "file": "ops/pager.rst",
        "answer": "within nine minutes",
    }
    (project / "runbooks/free-context.md").write_text("We all started on the night shift.")
    arms = bakeoff([LEAVE, pager], "--json").json["arms"]
    assert arms["brief"]["free_context"] == 1
    facts = counts(arms, "fact")
    assert facts["load everything"] == facts["brief + search"] == 2
