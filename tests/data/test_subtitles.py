import pytest

from folkways.core.errors import InputError
from folkways.data.subtitles import read_cues, spoken_text, subtitles_beside

SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>谢谢你们的帮助</i>

2
00:00:02,000 --> 00:00:03,000
不客气
"""
VTT = """WEBVTT

NOTE not spoken

intro
00:01.000 --> 00:02.000 line:80%
<v Al>Q&amp;A

NOTE nor is this

second
00:02.000 --> 00:03.000
Q&amp;A
one<00:02.300><c> more</c><00:02.600><c> {time}</c>

01:00:00.000 --> 01:00:01.000
42
"""


def test_only_the_words_are_kept_and_rolling_lines_once():
    assert spoken_text(read_cues(VTT)) == "Q&A one more {time} 42"


def test_a_cue_belongs_to_the_span_that_holds_its_middle():
    assert spoken_text(read_cues(SRT), (0, 2.5)) == "谢谢你们的帮助"
    assert spoken_text(read_cues(SRT), (2.5, 9)) == "不客气"
    assert spoken_text(read_cues(VTT), (3600, 3601)) == "42"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_subtitles_are_found_beside_a_clip(tmp_path, encoding):
    (tmp_path / "a[1].zh.srt").write_bytes(SRT.replace("\n", "\r\n").encode(encoding))
    assert subtitles_beside(tmp_path / "a[1].mp4") == "谢谢你们的帮助 不客气"
    assert subtitles_beside(tmp_path / "a.mp4") is None


def test_of_two_languages_neither_is_chosen_but_an_untagged_file_is(tmp_path):
    (tmp_path / "a.zh.srt").write_text(SRT, "utf-8")
    (tmp_path / "a.en.vtt").write_text(VTT, "utf-8")
    assert subtitles_beside(tmp_path / "a.mp4") is None
    (tmp_path / "a.vtt").write_text(VTT, "utf-8-sig")
    assert subtitles_beside(tmp_path / "a.mp4").startswith("Q&A one")


@pytest.mark.parametrize("content", ["", "WEBVTT\n", "<html>Not found</html>"])
def test_a_file_without_cues_gives_no_transcript(tmp_path, content):
    (tmp_path / "a.srt").write_text(content)
    assert subtitles_beside(tmp_path / "a.mp4") is None


def test_real_subtitles(shared):
    assert subtitles_beside(shared / "data/video/friday_greeting.mp4").startswith("Hildy! How are")


@pytest.mark.parametrize(
    "words",
    [
        "I <3 you, 2 > 1",
        "if a <b and c> d",
        "<Music> x<y",
        "From 00:00:05,000 to 00:00:09,000",
        "3 --> 4",
        "I counted\n42",
        "42",
    ],
)
@pytest.mark.parametrize("top", ["1\n", "WEBVTT\n\n"])
def test_speech_is_not_taken_for_markup_or_for_a_time(words, top):
    cues = read_cues(f"{top}00:00:01.000 --> 00:00:02.000\n<I>{words}</I>\n")
    assert cues == [(1.5, words.split("\n"))]


@pytest.mark.parametrize(
    ("timing", "middle"),
    [
        ("00:01:20 --> 00:01:22", 81),
        ("01:20 --> 01:22", 81),
        ("1:00:20,5 --> 1:00:21", 3620.75),
        ("00:00:20:500-->00:00:21:500", 21),
        ("01:20,000 --> 01:22,000 X1:40", 81),
    ],
)
@pytest.mark.parametrize("top", ["", "WEBVTT\n\n"])
@pytest.mark.parametrize("gap", ["\n", ""])
def test_a_time_may_lack_its_milliseconds_or_hours(timing, middle, top, gap):
    cues = read_cues(f"{top}1\n00:00:01,000 --> 00:00:02,000\nHi\n{gap}2\n{timing}\nBye\n")
    assert cues == [(1.5, ["Hi"]), (middle, ["Bye"])]


def test_a_time_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> soon\nHi\n")
    with pytest.raises(InputError, match=r"a\.srt: '00:00:01,000 --> soon' is not"):
        subtitles_beside(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    "name",
    [
        *("b.pt_BR.srt", "b.PT-br.SRT", "b.zh-Hans-CN.vtt", "b.es-419.srt", "b.por.srt"),
        *("b.Portuguese.srt", "b.en.sdh.srt", "B.srt", "b.mp4.srt", "b.mp4.en.srt"),
    ],
)
def test_a_language_tag_in_any_spelling(tmp_path, name):
    (tmp_path / name).write_text(SRT, "utf-8")
    assert subtitles_beside(tmp_path / "b.mp4") == "谢谢你们的帮助 不客气"


def test_another_clips_subtitles_are_not_taken(tmp_path):
    for name in ("b.two.mp4", "b.two.srt", "b.backup.srt", "b2.srt"):
        (tmp_path / name).write_text(SRT, "utf-8")
    assert subtitles_beside(tmp_path / "b.mp4") is None
    assert subtitles_beside(tmp_path / "b.two.mp4") == "谢谢你们的帮助 不客气"


def test_several_languages_get_a_warning_and_two_formats_of_one_do_not(tmp_path, caplog):
    for name in ("a.zh.srt", "a.zh.vtt"):
        (tmp_path / name).write_text(SRT, "utf-8")
    assert subtitles_beside(tmp_path / "a.mp4") == "谢谢你们的帮助 不客气"
    (tmp_path / "a.en.srt").write_text(SRT, "utf-8")
    assert subtitles_beside(tmp_path / "a.mp4") is None
    assert "has several subtitles (a.en.srt, a.zh.srt)" in caplog.text
