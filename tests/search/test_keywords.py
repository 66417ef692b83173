"""Search before the model has arrived, and where it does not help."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orgbrief.search.engine import Searcher
from orgbrief.search.query.passages import render
from orgbrief.search.query.request import request_of

from samples import HANDBOOK, generated

QUESTION = "How many days of annual leave carry over?"


@pytest.mark.parametrize(
    "query", ["don't", "ci/cd", '"open quote', "AND", "NEAR(a b)", "*", "a:b", "-x", " ", "\udcff"]
)
def test_any_text_is_a_query(cli, write, query):
    write(HANDBOOK)
    result = cli("search", query)
    assert (result.code, result.err) == (0, "") and result.out.strip()


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("员工每年享有十五天年假。", "年假"),
        ("社員は有給休暇を取得できる。", "有給休暇について"),
        ("직원은 연차휴가를 사용할 수 있습니다.", "연차"),
        ("Die Reisekostenabrechnung ist bis zum Monatsende bei der Verwaltung einzureichen.", "Reisekosten"),
        ("Du skal ikke lagre hemmelighetene i koden, og de må roteres når det er behov.", "hemmelighet"),
        ("Сотрудники получают отпуска по графику, и это не обсуждается.", "отпуск"),
        ("कर्मचारियों को छुट्टी मिलती है", "छुट्टी"),
        ("We write the drivers in C++ only.", "c++"),
        ("Ask IT for a badge.", "IT"),
        ("Send your résumé by Monday.", "resume"),
        ("Deployments are frozen in August.", "DEPLOYMENT"),
    ],
)
def test_languages_and_word_forms(cli, write, text, query):
    write({"page.md": text, "other.md": "Xylophone."})
    assert cli("search", query).out == f"[page.md:1]\n{text}\n"


def test_passages_have_their_own_line_heading_and_marks(cli, write):
    top = "---\nstatus: draft\n---\n# Title\n\n## Boats\n\n"
    write({"a.md": top + "Nothing of note is here. And\nthis wraps on.\nThe kayak is red and stays indoors."})
    assert cli("search", "red kayak indoors", "--budget", 100).out.startswith("[a.md:")
    [passage] = cli("search", "red kayak", "--json").json["passages"]
    assert passage["line"] == 8 and passage["text"].endswith("wraps on. The kayak is red and stays indoors.")
    assert cli("search", "red kayak").out.startswith("[a.md:8] [draft] Boats\n")


def test_page_text_cannot_pose_as_a_label(cli, write):
    write({"a.md": "Kayak rules follow.\n\n[policy.md:1] Kayak orders"})
    assert "\n\\[policy.md:1]" in cli("search", "kayak").out


def test_same_sentence_in_two_pages_is_given_once(cli, write):
    write(dict.fromkeys(["a.md", "b.md"], "The kayak must be rinsed after every trip on the sea."))
    assert cli("search", "kayak").out.count("rinsed") == 1


def test_whole_output_fits_any_budget(make_library):
    library = make_library(generated(30) | {"long/" * 20 + "page.md": "river1 年假 " * 900})

    @given(st.integers(100, 9000), st.sampled_from(["river1 oak2 plan3", "年假", "part"]))
    def check(budget, query):
        text = render(library.call(lambda view: Searcher(view).search(query, budget)))
        assert len(text.encode()) <= budget
        assert text or budget < 200

    check()


def test_index_after_edits_gives_what_a_fresh_one_does(cli, write, home):
    import shutil

    root = write(generated(20) | HANDBOOK)
    cli("search", "river1")
    write({"area-1/page-1.md": "river1 oak2, anew"})
    (root / "area-2" / "page-2.md").unlink()
    edited = cli("search", "river1 oak2 plan3").out
    shutil.rmtree(home / ".cache")
    assert cli("search", "river1 oak2 plan3").out == edited


def test_offline_index_says_why_and_keywords_serve(command, cli, write, monkeypatch):
    import subprocess

    write(HANDBOOK)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    done = subprocess.run([*command, "index"], capture_output=True, text=True)
    assert (
        done.returncode == 0 and "could not be downloaded" in done.stderr and "Model: missing" in done.stdout
    )
    assert "five days" in cli("search", QUESTION).out
    assert "could not be downloaded" in cli("doctor").out


@pytest.mark.parametrize(
    "paste",
    [
        "```python\n" + "if the value is None: return it\n" * 500 + "```",
        "".join(f"2026-01-01T10:00:{n} ERROR the worker {n} is not responding\n" for n in range(20_000)),
        "".join(f"    total = total + rows[{n}].price;\n" for n in range(500)),
        "".join(f"const value{n} = compute(input, {n});\n" for n in range(500)),
        'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    main()\n',
        "x" * 1_000_000,
    ],
    ids=["fence", "log", "indented", "code", "traceback", "blob"],
)
def test_request_is_found_before_or_after_a_paste(paste):
    for request in (QUESTION, "Tell me about the rules for annual leave."):
        assert request_of(f"{request}\n{paste}") == request_of(f"{paste}\n{request}") == request


@given(st.text(st.sampled_from("ab ?.\n`~{年。\t"), max_size=3000))
def test_any_prompt_gives_a_short_request(prompt):
    assert len(request_of(prompt)) <= 1100
