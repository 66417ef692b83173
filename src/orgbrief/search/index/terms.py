"""From text to the terms that are matched: stems, and pairs of characters in scripts without spaces."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from orgbrief.search.index.languages import ENGLISH, UNKNOWN, function_words

UNSPACED = "\u2e80"
"""From here on come the scripts that put no spaces between words."""
_FIRST_IDEOGRAPH = "\u3400"
# Vowel signs of South Asian scripts are no letters to `\w`. C++ and C# are not C.
_WORD = re.compile(
    r"\b[CcFf](?:\+\+|#)|[^\W_\u2e80-\U0010ffff]+(?:[\u0900-\u0963\u0970-\u0e4e]+)?|[^\W\0-\u2e7f]+"
)
_HIRAGANA = re.compile("[\u3041-\u309f]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_LONGEST_WORD = 80


def words(text: str) -> list[str]:
    return _WORD.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


class Analyser:
    def __init__(self, language: str) -> None:
        self.language = language
        self.uses_fragments = language != ENGLISH
        """Parts of words find compounds, and the forms that a stemmer misses."""
        grammar = ENGLISH if language == UNKNOWN else language
        self._stem = Stemmer.Stemmer(grammar, 0).stemWord
        self._function_words = function_words(grammar)
        self.of_word = lru_cache(50_000)(self._of_word)

    def terms(self, text: str) -> str:
        """With a space on each side of each term, so that matching one is a search for a substring."""
        return " " + "".join(map(self.of_word, words(text)))

    def _of_word(self, word: str) -> str:
        if word[0] >= UNSPACED:
            pairs = (word[place : place + 2] for place in range(len(word) - 1))
            singles = (character for character in word if character >= _FIRST_IDEOGRAPH)
            return "".join(f"{term} " for term in (*pairs, *singles) if not _is_grammar(term, word))
        folded = word[:_LONGEST_WORD].casefold()
        if folded in self._function_words and not (len(word) > 1 and word.isupper()):  # IT, US, WHO
            return ""
        stem = self._stem(folded) or folded
        return f"{stem if stem.isascii() else _ACCENTS.sub('', unicodedata.normalize('NFD', stem))} "


def _is_grammar(term: str, run: str) -> bool:
    """Japanese writes its particles and endings in hiragana, and a whole word only now and then."""
    return _HIRAGANA.match(term) is not None and _HIRAGANA.fullmatch(run) is None


def fragments(term: str) -> list[str]:
    """Each run of four characters, with the spaces around the term counted."""
    spaced = f" {term} "
    return [spaced[place : place + 4] for place in range(len(spaced) - 3)] if term[0] < UNSPACED else []


@lru_cache(2)
def analyser_for(language: str) -> Analyser:
    return Analyser(language)


def fragment_token(fragment: str) -> str:
    """How the index spells a fragment, apart from whole terms."""
    return "§" + fragment.replace(" ", "·")
