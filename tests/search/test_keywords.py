"""Search before the model has arrived, and where it does not help."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orgbrief.search.engine import Searcher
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
    assert cli("search", "red kayak").out.startswith("[a.md:8] [draft] Title > Boats\n")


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
        text = library.call(lambda view: Searcher(view).search(query, budget)).text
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


def first_page(cli, query):
    return cli("search", query, "--json").json["passages"][0]["path"]


def test_version_is_one_word(cli, write):
    write(
        {f"{n}.md": f"Firmware {version} is out." for n, version in enumerate(["4.7.2", "7.2.4", "v2.4.7"])}
    )
    assert [first_page(cli, query) for query in ("v4.7.2", "7.2", "firmware 2.4.7")] == [
        "0.md",
        "1.md",
        "2.md",
    ]


@pytest.mark.parametrize(
    "query", ["ADR-0012", "adr 12", "ADR12", "0012", "12", "What did decision #12 settle?"]
)
def test_record_is_found_by_its_number(cli, write, query):
    write(
        {
            "decisions/0012-hulls.md": "# Hulls\n\n## Decision\n\nHulls are cast in resin.",
            "decisions/0020-crews.md": "# Crews\n\n## Decision\n\nADR 12 stands: 12 rowers.",
        }
    )
    assert first_page(cli, query) == "decisions/0012-hulls.md"
    assert first_page(cli, "are 12 rowers enough") == "decisions/0020-crews.md"


def test_record_that_is_named_gives_its_decision_however_much_else_matches(cli, write):
    context = "".join(f"This ADR 12 was argued over at meeting {n} of the club.\n\n" for n in range(30))
    write({"adr/0012-hulls.md": f"# Hulls\n\n## Context\n\n{context}## Decision\n\nHulls are cast in resin."})
    assert "cast in resin" in cli("search", "ADR 12", "--budget", 300).out


def test_name_with_a_digit_is_no_slip_for_another(cli, write):
    write({"a.md": "The berths run on harbour20."})
    assert "berths" in cli("search", "harbour20").out and cli("search", "harbour18").out == "No results.\n"


def test_word_inside_a_name_is_found_and_counts_for_less_than_the_word_alone(cli, write):
    write(
        {
            "a.md": "We write JavaScript and call parseHTTPHeader.",
            "b.md": "We write Java and call the harbour master daily.",
        }
    )
    assert first_page(cli, "header") == first_page(cli, "http") == first_page(cli, "javascript") == "a.md"
    assert first_page(cli, "java") == first_page(cli, "callHarbour") == "b.md"


@pytest.mark.parametrize(
    "query", ["deploymnet", "dployments", "produktion", "frriday", "when is the frezee on"]
)
def test_slip_of_the_finger_is_mended(cli, write, query):
    write(HANDBOOK)
    assert first_page(cli, query) == "engineering/deploys.md"


def test_unknown_word_in_a_sentence_is_not_taken_for_a_slip(cli, write):
    write(HANDBOOK)
    assert cli("search", "which grains give whisky its smoky taste").out == "No results.\n"
    assert (
        "Book trains" in cli("search", "traims").out
        and "Book trains" not in cli("search", "drains sinks pipes taps").out
    )


def test_front_matter_is_searched_and_shown(cli, write):
    write({"winch.md": "---\nowner: Team Puffin\nsidebar_position: 3\n---\n# Winch\n\nIt hauls boats."})
    for query in ("puffin", "who owns the winch"):
        text = cli("search", query).out
        assert "owner: Team Puffin" in text and "sidebar" not in text


@pytest.mark.parametrize("ending", ["deleted", "private"])
def test_terms_of_a_page_that_is_no_longer_served_leave_the_disk(make_library, home, ending):
    text = "# Zqxjkv\n\nThe wombatquartz is kept here."
    library = make_library(generated(30) | {"plan.md": text})  # it stays open, as a server's does

    def search_and_read_the_disk():
        library.call(lambda view: Searcher(view).search("river1", 2000))
        return b"".join(path.read_bytes() for path in home.rglob("search-*"))

    assert b"ombatquartz" in search_and_read_the_disk()
    page = Path(library.root, "plan.md")
    if ending == "deleted":
        page.unlink()
    else:
        page.write_text(f"---\nprivate: true\n---\n{text}")
    stored = search_and_read_the_disk()
    assert b"river1" in stored and b"ombatquartz" not in stored and b"qxjkv" not in stored


def test_search_says_which_source_it_could_not_see(cli, write):
    write({"a.md": "Ours."})
    assert cli("search", "restart").out == "No results.\n"
    write({"orgbrief.toml": '[[sources]]\npath = "runbooks"'})
    assert "runbooks" in cli("search", "restart").out
    assert len(cli("search", "restart", "--budget", 100).out.encode()) <= 100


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
