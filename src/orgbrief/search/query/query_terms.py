"""A query's terms. Its language is never guessed: it is read in each language that the pages have."""

from collections.abc import Iterable
from functools import cache

from orgbrief.search.index.languages import ENGLISH
from orgbrief.search.index.store import Store, Totals
from orgbrief.search.index.terms import Analyser, analyser_for, words

_FEWEST_WORDS_OF_A_SENTENCE = 3


class AnyLanguage:
    """Reads a query as an `Analyser` does, for pages in several languages or in another than the user's."""

    def __init__(self, store: Store, languages: Iterable[str], is_sentence: bool) -> None:
        self._store = store
        self._analysers = [*map(analyser_for, languages)]
        self._is_sentence = is_sentence
        self.of_word = cache(self._of_word)

    def terms(self, text: str) -> str:
        return " " + "".join(map(self.of_word, words(text)))

    def stems(self, spellings: Iterable[str]) -> set[str]:
        return self._analysers[0].stems(spellings)

    def _of_word(self, word: str) -> str:
        # Many ask in English whatever the handbook's language, where "the" would count as a rare word.
        if self._is_sentence and not analyser_for(ENGLISH).of_word(word):
            return ""
        main, *others = readings = [analyser.of_word(word) for analyser in self._analysers]
        if not main or all(reading == main for reading in others):
            return main
        terms = [*dict.fromkeys("".join(readings).split())]
        counts = self._store.counts(terms)
        if known := [term for term in terms if term in counts]:
            return "".join(f"{term} " for term in known)
        return main if all(others) else ""


QueryAnalyser = Analyser | AnyLanguage


def analyser_of(query: str, store: Store, totals: Totals) -> QueryAnalyser:
    if totals.languages == (ENGLISH,):
        return analyser_for(ENGLISH)
    return AnyLanguage(store, totals.languages, len(words(query)) >= _FEWEST_WORDS_OF_A_SENTENCE)
