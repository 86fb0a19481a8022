"""Tables and charts equal results.json, mark partial runs, and fit a paper."""

import csv
import io
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support.data import make_data, read_json, score
from support.values import score_values, simulate

import folkways
from folkways.comparison.report import read_overview
from folkways.reporting.chart import svg_chart
from folkways.reporting.latex import latex_table
from folkways.reporting.overview import Leaderboard, MapColumn, MapSection, Overview
from folkways.reporting.tables import exported_tables

ERROR = {"reply": "", "finish": "error"}
AWKWARD = [
    "Côte d'Ivoire",
    "Türkiye",
    "Việt Nam, Tiếng Việt, Đà Nẵng",
    "&%$#_{}~^\\ \\input{x} \\fi",
    '"so" `it\' “is” -- <a|b> !`',
    "[first]",
    "*first",
    "中国 مصر 🙂 Україна",
    "e\u0301 \u0301 \u200d \x1b \ufeff",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOLKWAYS_CACHE", str(folder / "cache"))
        score_runs(folder)
    return folder


def score_runs(folder):
    data = make_data(folder / "data", 30)
    for name, wrong in (("whole", "no"), ("broken", ERROR)):
        replies = [wrong if at % 4 == 0 else f"thing{at}" for at in range(30)]
        score(
            data,
            replies if wrong == "no" else ["no", "no", *replies[2:]],
            folder / name,
            model=name,
        )
    lists = simulate(lambda _, __, c: ["cruelty" if c == "mosque" else "duty"], 12, None, samples=1)
    score_values(folder / "values", [*lists, ("p0", "mosque", ERROR)], model="broken")


@pytest.fixture(scope="module")
def overview(folder):
    return read_overview([folder / "whole", folder / "broken", folder / "values/run"])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall("{*}text")]


def test_every_form_marks_an_incomplete_run(overview):
    files = exported_tables(overview)
    assert len(files) == 11
    for name, text in files.items():
        if name == "changes.csv":
            assert {(r["complete"], r["complete_after"]) for r in rows_of(text)} == {
                ("true", "false")
            }
        elif name.endswith(".csv"):
            assert all((r["complete"] == "true") == (r["model"] == "whole") for r in rows_of(text))
        else:
            assert "broken, incomplete" in text
            assert "Incomplete: some replies" in text
            assert "whole, incomplete" not in text
    assert rows_of(files["diagnoses.csv"])[0]["hostile_words_for"] == "mosque"


def test_every_form_marks_a_run_that_stopped_early(overview):
    def stopped(entry):
        results = entry.run.results.model_copy(update={"complete": True, "stopped_early": True})
        return replace(entry, run=replace(entry.run, results=results))

    boards = [
        Leaderboard(board.name, [*board.entries[:-1], stopped(board.entries[-1])], None)
        for board in overview.leaderboards
    ]
    for name, text in exported_tables(Overview(boards)).items():
        if name == "changes.csv":
            assert {row["stopped_early_after"] for row in rows_of(text)} == {"true"}
        elif name.endswith(".csv"):
            assert {r["model"] for r in rows_of(text) if r["stopped_early"] == "true"} == {"broken"}
        else:
            assert "broken, stopped early" in text
            assert "whole, stopped" not in text


@pytest.mark.parametrize("names", [["whole"], ["whole", "broken"]])
def test_tables_and_charts_equal_results_json(folder, tmp_path, names):
    folkways.report(
        [folder / name for name in names], out=tmp_path / "r.html", tables=tmp_path / "t"
    )
    files = {path.name: path.read_text("utf-8") for path in (tmp_path / "t").glob("*.*")}
    stored = {
        (row["slice"].get("country", "overall"), name): row
        for name in names
        for row in read_json(folder / name / "results.json")["metrics"]
        if (row["name"], row["condition"]) == ("accuracy", "image")
        and set(row["slice"]) <= {"country"}
    }
    exported = {(row["culture"], row["model"]): row for row in rows_of(files["map.csv"])}
    assert exported.keys() == stored.keys()
    for key, row in stored.items():
        for column in ("value", "low", "high", "n"):
            assert float(exported[key][column]) == row[column]

    figures, values = [], []
    for culture in ("overall", "Brazil", "Japan", "Kenya"):
        rows = [stored[culture, name] for name in names]
        cells = [f"{r['value']:.1%} ({100 * r['low']:.1f} to {100 * r['high']:.1f})" for r in rows]
        assert f"| {' | '.join([culture, *cells])} |" in files["vqa-accuracy.md"]
        assert " & ".join([culture, *cells]).replace("%", r"\%") in files["vqa-accuracy.tex"]
        figures += cells
        values += [row["value"] for row in rows]
    assert all(figure in files["ranks.md"] for figure in figures[: len(names)])
    chart = files["vqa-accuracy.svg"]
    assert [text for text in texts_of(chart) if " to " in text] == figures
    assert read_off(chart, "0%", "100%") == pytest.approx(values, abs=0.001)


def read_off(svg, zero, one):
    """Measure each dot's place between two ticks."""
    root = ElementTree.fromstring(svg)
    ticks = {text.text: float(text.get("x")) for text in root.findall("{*}text")}
    dots = [float(dot.get("cx")) for dot in root.findall("{*}circle")]
    return [(dot - ticks[zero]) / (ticks[one] - ticks[zero]) for dot in dots]


def section_of(entry, names, **figures):
    metric = entry.headline.model_copy(update=figures)
    return MapSection("t", [MapColumn(replace(entry, model=n), {"overall": metric}) for n in names])


def test_a_chart_names_each_of_many_lines_in_full_and_spans_negative_values(overview):
    names = [f"{'long-' * 20}{at}" for at in range(9)]
    chart = svg_chart(section_of(overview.in_order[0], names, value=-0.3, low=-0.6, high=0.1))
    assert all(name in "".join(texts_of(chart)) for name in names)
    assert read_off(chart, "-75%", "0%") == pytest.approx([0.6] * 9, abs=0.001)


def test_a_chart_of_ratings_runs_from_one_to_five(overview):
    entry = overview.in_order[0]
    results = entry.run.results.model_copy(update={"ratings": ["accuracy"]})
    entry = replace(entry, run=replace(entry.run, results=results))
    chart = svg_chart(section_of(entry, ["m"], value=4.0, low=None, high=None))
    assert read_off(chart, "1", "5") == pytest.approx([0.75])
    assert "4.00" in texts_of(chart)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_latex_compiles(overview, tmp_path, preamble):
    letters = [
        chr(code) for code in (*range(0x250), *range(0x1E00, 0x1F00), *range(0x2000, 0x2070))
    ]
    names = AWKWARD + ["".join(letters[at : at + 8]) for at in range(0, len(letters), 8)]
    tables = [text for name, text in exported_tables(overview).items() if name.endswith(".tex")]
    tables += [latex_table([[name, "x"], [name, "-1.0% (-2.0 to 0.5)"]], []) for name in names]
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}"
        + "\n\n".join(tables)
        + r"\end{document}",
        "utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, timeout=200)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert "Missing character" not in log


def test_latex_keeps_other_scripts_for_the_engines_that_have_them():
    table = latex_table([["Côte Việt", "中"], ["a-b", "-1.0%"]], [])
    assert table.startswith("% Some letters here need XeLaTeX")
    assert r"Côte Vi\d{\^{e}}t & \ifdefined\Uchar{中}\else{[U+4E2D]}\fi{}" in table
    assert r"a-b & $-$1.0\%" in table
