"""Each page's language, the keywords that follow from it, and the model that a folder is given."""

import pytest

from orgbrief.runtime import packages
from orgbrief.search.embedding import model_files
from orgbrief.search.engine import Searcher
from orgbrief.search.index import detection

from samples import HANDBOOK, generated

PAGES = {
    "english": "Every employee has twelve working days of leave a year, and asks for them a week ahead.",
    "french": "Les salariés demandent leurs congés une semaine à l'avance, et les chevaux restent au pré.",
    "german": "Die Beschäftigten beantragen ihren Urlaub eine Woche vorher bei der Personalabteilung.",
    "norwegian": "Du skal ikke lagre hemmeligheter i koden, og de må roteres når det er behov for det.",
    "indonesian": "Setiap karyawan berhak atas cuti tahunan dua belas hari, dan bisa mengajukannya.",
    "czech": "Zaměstnanci mají nárok na pět týdnů dovolené a žádají o ni nejméně týden předem.",
    "polish": "Pracownicy mają prawo do urlopu i składają wniosek co najmniej tydzień wcześniej.",
    "japanese": "Kubernetes へのデプロイは GitHub Actions で行い、金曜日の午後には実行しません。",
    "chinese": "Annual leave 员工每年享有十五天年假，需要提前一周向主管申请。",
}
TOOLS = "Postgres, Redis, Kafka, Python, Django, React, Terraform, Kubernetes, Datadog, Sentry, PagerDuty"


@pytest.fixture
def state(make_library):
    return lambda files: make_library(files).call(lambda view: Searcher(view).state())


@pytest.mark.parametrize("language", PAGES)
def test_page_has_its_language(state, language):
    assert state({"a.md": PAGES[language]}).languages == {language: 1}


def test_page_with_little_prose_takes_the_main_language(state):
    stubs = {"tools.md": TOOLS, "stub.md": "# Urlaub", "code.md": f"```\n{PAGES['french']}\n```"}
    assert state(stubs | {"a.md": PAGES["german"]}).languages == {"german": 4}


def test_lists_of_english_nouns_call_for_no_larger_model(state):
    assert state(generated(40) | {"tools.md": TOOLS}).models == ["minilm"]


@pytest.mark.parametrize(
    ("english", "french", "models"),
    [(1, 0, ["minilm"]), (80, 1, ["minilm"]), (8, 1, ["minilm", "granite"]), (1, 2, ["granite"])],
)
def test_models_follow_the_share_of_english(state, english, french, models):
    files = {f"en/{number}.md": PAGES["english"] for number in range(english)}
    files |= {f"fr/{number}.md": PAGES["french"] for number in range(french)}
    assert state(files).models == models


def test_language_setting_holds_for_every_page(state):
    found = state({"a.md": PAGES["french"], "b.md": PAGES["german"], "orgbrief.toml": 'language = "English"'})
    assert (found.languages, found.models) == ({"english": 2}, ["minilm"])


def test_model_setting_chooses_a_model_and_a_wrong_name_is_told(state, user_settings):
    user_settings('model = "granite"')
    assert state(HANDBOOK).models == ["granite"]
    user_settings('model = "marble"')
    assert "minilm or granite" in state(HANDBOOK).reason


def test_without_the_detector_the_script_still_tells(state, monkeypatch):
    monkeypatch.setattr(detection, "_detector", lambda: None)
    assert state({"a.md": PAGES["chinese"]}).models == ["granite"]


def test_each_page_is_found_by_the_stems_of_its_own_language(cli, write):
    filler = {f"{number}.md": PAGES["english"] for number in range(80)}  # so no parts of words are indexed
    write(filler | {"fr.md": PAGES["french"], "en.md": "We are hiring two carpenters for the new office."})
    assert cli("search", "cheval").out.startswith("[fr.md")
    assert cli("search", "who hires a carpenter").out.startswith("[en.md")


def test_pages_are_indexed_again_when_the_folder_changes_its_language(cli, write):
    org = write({"a.md": "# Reisekostenabrechnung", "b.md": PAGES["english"]})
    assert cli("search", "Abrechnung").out == "No results.\n"
    write({"c.md": PAGES["german"] * 3})
    assert cli("search", "Abrechnung").out.startswith("[a.md")
    (org / "c.md").unlink()
    assert cli("search", "Abrechnung").out == "No results.\n"
    assert cli("search", "Reisekostenabrechnung").out.startswith("[a.md")


def test_english_grammar_in_a_question_matches_nothing_in_another_language(cli, write):
    write({"a.md": f"{PAGES['german']} Siehe The State of the Art.", "b.md": f"{PAGES['german']} Kafka."})
    assert cli("search", "what is the point of Kafka").out.startswith("[b.md")


def test_user_is_told_the_size_of_the_larger_download_only_where_it_is_needed(hook, write):
    write(HANDBOOK)
    assert "MB" not in hook("prompt", prompt="How many days of annual leave?").get("systemMessage", "")
    write({"a.md": PAGES["french"] * 9})
    assert "(220 MB)" in hook("prompt", prompt="How many days of annual leave?")["systemMessage"]


def test_machine_with_no_build_gets_keywords_a_reason_and_no_background_job(make_library, monkeypatch):
    monkeypatch.setattr(packages, "is_ready", lambda group: False)
    monkeypatch.setattr(model_files, "why_no_build", lambda group: "onnxruntime has no build for this abacus")

    def work(view):
        searcher = Searcher(view)
        return searcher.search("hotel", 500).text, searcher.wants_indexing, searcher.state()

    text, wants_indexing, state = make_library(HANDBOOK).call(work)
    assert "140 euros" in text and not wants_indexing
    assert (state.model, state.reason) == ("unavailable", "onnxruntime has no build for this abacus")
