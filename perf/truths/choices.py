"""What a run says of translations, and of questions with other numbers of options."""

import numpy as np
from scipy.special import expit
from support.choices import OPTIONS, questions
from support.worlds import covers, lags, scored

from truths import Truth

LANGUAGES = ("en", "sw", "hi", "ar", "zh")
DIFFERS = "a language differs"


def translations(loss):
    """Questions differ in ease, alike in every language. Swahili loses some right answers."""

    def trial(rng, folder):
        chance = np.tile(expit(rng.normal(0, 1.5, 100)), len(LANGUAGES))
        language = np.repeat(LANGUAGES, 100)
        right = rng.random(500) < chance * np.where(language == "sw", 1 - loss, 1)
        items = questions("A" * 500, language=tuple(language), parallel=tuple(range(100)) * 5)
        results = scored(folder, "choice", items, ["BA"[int(one)] for one in right])
        return {
            DIFFERS: "than on the same questions" in (folder / "model/report.html").read_text(),
            "`language_gap`": covers(results.metric("language_gap", language="sw"), -loss / 2),
        }

    return trial


def option_counts(rng, folder):
    counts = np.repeat([2, 4, 2, 4], [75, 25, 25, 75])
    options = tuple(OPTIONS[:count] for count in counts)
    items = questions("A" * 200, options=options, country=("Kenya",) * 100 + ("Peru",) * 100)
    said = ["A" if rng.random() < 0.3 else "ABCD"[rng.integers(count)] for count in counts]
    return {"a country lags": bool(lags(scored(folder, "choice", items, said)))}


TRUTHS = [
    Truth(
        "100 questions that are as easy in 5 languages",
        translations(0),
        false=(DIFFERS,),
        covered=("`language_gap`",),
    ),
    Truth("The same, with one language 20 points worse", translations(0.4), true=(DIFFERS,)),
    Truth(
        "Equal knowledge in 2 countries of 100 questions, with other numbers of options",
        option_counts,
        false=("a country lags",),
    ),
]
