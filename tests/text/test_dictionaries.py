import simplemma

from folkways.text.dictionaries import open_dictionary
from folkways.text.translations import possible_labels


def test_a_dictionary_is_loaded_once_and_answers_as_simplemma_does():
    dictionary = open_dictionary("en")
    assert open_dictionary("en") is dictionary
    for word in ("geese", "Boats", "allen", "cafe\u0301s", "xqzt"):
        assert dictionary.has(word) == simplemma.is_known(word, "en", low_memory=True)
        assert dictionary.lemma(word) == simplemma.lemmatize(word, "en", low_memory=True)


def test_free_text_is_no_label():
    labels = {"Adherence", "遵守。", "sí", "no norm here, I think", "tea"}
    assert possible_labels(labels) == {"Adherence", "遵守。", "sí"}
