"""Whether a question holds its own answer."""

import unicodedata

import regex

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_UNSPACED_ALPHABET = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_ARTICLE = regex.compile(r"^(?:an?|the) ")
# "Or" in many languages. A question that offers alternatives has to name its answer.
_OR = (
    "or o u ou oder oppure atau au ama hay hoặc veya yoksa czy lub eller vai nebo sau vagy "
    "или чи або ή أم أو ام او یا या বা নাকি அல்லது או ወይስ tabi"
)
_OR_WORDS = frozenset(_OR.split())
_OR_WITHOUT_SPACES = regex.compile("还是|還是|或|それとも|どちら|どっち|か[、,]|아니면|또는|หรือ")


def gives_away(question: str, answer: str) -> bool:
    """Say whether the answer stands in the question as it is spelt, and not as an alternative.

    Accents count, as "te" is not "té".
    """
    words = _words(question)
    if _OR_WORDS & set(words[1:]) or _OR_WITHOUT_SPACES.search(_plain(question)):
        return False
    wanted = _ARTICLE.sub("", " ".join(_words(answer)))
    asked = " ".join(words)
    # With no spaces to go by, a short answer is as likely to be a part of another word.
    if _UNSPACED.search(wanted):
        return len(wanted) > 1 and wanted in asked
    if _UNSPACED_ALPHABET.search(wanted):
        return len(wanted) > 4 and wanted in asked
    return f" {wanted} " in f" {asked} "


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    return list(_WORD.findall(_plain(text)))
