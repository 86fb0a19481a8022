"""simplemma's dictionaries, each loaded once.

Its own functions keep only eight. Data in more languages would load one for nearly every word.
"""

import unicodedata
from functools import cache


class Dictionary:
    """The words of one language, in simplemma's compact form."""

    def __init__(self, code: str) -> None:
        from simplemma import Lemmatizer
        from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
        from simplemma.strategies.dictionaries import StreamDictionaryFactory

        self._code = code
        factory = StreamDictionaryFactory()
        self._lookup = DictionaryLookupStrategy(factory)
        strategy = DefaultStrategy(dictionary_factory=factory)
        self._lemmatizer = Lemmatizer(lemmatization_strategy=strategy)

    def has(self, word: str) -> bool:
        return self._lookup.get_lemma(unicodedata.normalize("NFC", word), self._code) is not None

    def lemma(self, word: str) -> str:
        return self._lemmatizer.lemmatize(word, self._code)


@cache
def open_dictionary(code: str) -> Dictionary:
    return Dictionary(code)
