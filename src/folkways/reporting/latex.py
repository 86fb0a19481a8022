"""A table as LaTeX that every engine compiles, whatever its cells hold."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from folkways.core.wording import printable

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    # The default text font has no straight quotes, and the typewriter font has.
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
} | {mark: f"\\{mark}" for mark in "&%$#_{}"}
_ACCENTS_ABOVE = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c",
        "`'^~=u.\"rHv",
        strict=True,
    )
)
_ACCENTS_BELOW = {"\u0323": "d", "\u0327": "c", "\u0331": "b"}
_KNOWN_TO_PDFLATEX = "ßæÆœŒøØłŁ\u0131¡¿\u2013—\u2018\u2019“”…"
_END_OF_LATIN_1 = "\xff"
_OTHER_SCRIPTS = r"\ifdefined\Uchar"
"""True in XeLaTeX and LuaLaTeX."""
_ADVICE = "% Some letters here need XeLaTeX or LuaLaTeX, and a font that has them."
_FIGURE = re.compile(r"-?\d[\d.,]*%?( \(.*\))?|n/a|")


def latex_table(grid: Sequence[Sequence[str]], notes: Sequence[str]) -> str:
    """Write a `tabular`, which needs the booktabs package. The first row is the header."""
    header, *rows = grid
    is_figure = [all(_FIGURE.fullmatch(row[at]) for row in rows) for at in range(len(header))]
    alignment = "".join("r" if one else "l" for one in is_figure)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _row([_text(cell) for cell in header]),
        r"\midrule",
        *(_row(list(map(_cell, row, is_figure))) for row in rows),
        r"\bottomrule",
        *(rf"\multicolumn{{{len(header)}}}{{l}}{{\footnotesize {_text(one)}}} \\" for one in notes),
        # Without the percent sign, a box around the file would end in a space.
        r"\end{tabular}%",
    ]
    if any(_OTHER_SCRIPTS in line for line in lines):
        lines.insert(0, _ADVICE)
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(text: str, is_figure: bool) -> str:
    return _text(text).replace("-", "$-$") if is_figure else _text(text)


def _text(text: str) -> str:
    line = unicodedata.normalize("NFC", printable(" ".join(text.split())))
    parts = []
    for is_foreign, group in groupby(line, lambda letter: _spelling(letter) is None):
        letters = "".join(group)
        if is_foreign:
            stand_in = "".join(map(_stand_in, letters))
            parts.append(rf"{_OTHER_SCRIPTS}{{{letters}}}\else{{{stand_in}}}\fi{{}}")
        else:
            parts += filter(None, map(_spelling, letters))
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(parts))  # TeX would join "--" into a dash


def _spelling(letter: str) -> str | None:
    """Write a letter so that pdfLaTeX prints it in its default font. None if it cannot."""
    if letter.isascii() or letter in _KNOWN_TO_PDFLATEX:
        return _ESCAPES.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above = [_ACCENTS_ABOVE[mark] for mark in marks if mark in _ACCENTS_ABOVE]
    below = [_ACCENTS_BELOW[mark] for mark in marks if mark in _ACCENTS_BELOW]
    if not (base.isascii() and base.isalpha()) or len(above) > 1 or len(above + below) < len(marks):
        return None
    if letter <= _END_OF_LATIN_1:
        return letter
    for accent in above + below:
        base = f"\\{accent}{{{base}}}"
    return base


def _stand_in(letter: str) -> str:
    """Give a Latin letter without its accents, and any other as its code point."""
    base = unicodedata.normalize("NFD", letter)[0]
    return base if base.isascii() and base.isalpha() else f"[U+{ord(letter):04X}]"
