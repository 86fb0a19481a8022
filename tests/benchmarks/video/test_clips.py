"""What `check` says of clips: their times, their place in the source, and their subtitles."""

import datetime

import av
import polars as pl
import pytest
import xlsxwriter
from support.clips import write_clip
from support.data import read_json, read_jsonl, write_csv

import folkways

ROW = {
    "video": "a.mp4",
    "country": "China",
    "category": "Thanks",
    "norm": "Say thanks.",
    "label": "Adherence",
}
TIME_KINDS = ("start_after_end", "time_beyond_clip")


def check(folder, **cells):
    return folkways.check("video", write_csv(folder / "t.csv", [ROW | cells]))


def about_times(result):
    return [problem for problem in result.problems if problem.kind in TIME_KINDS]


@pytest.fixture
def clip(tmp_path):
    """Six seconds long."""
    return write_clip(tmp_path / "a.mp4", range(60))


@pytest.mark.parametrize(
    ("start", "end"), [("0:06", "0:06"), ("7", "7.5"), ("0:05 | 0:01", "0:06 | 0:02"), ("2", "")]
)
def test_times_as_in_the_release_pass(clip, start, end):
    assert about_times(check(clip.parent, start=start, end=end)) == []


@pytest.mark.parametrize(
    ("start", "end", "severity", "words"),
    [
        ("0:04", "0:02", "error", "the start, 0:04, is after the end, 0:02"),
        ("0:04 | 0:01", "0:02 | 0:05", "warning", "is after the end"),
        ("0:07", "0:06", "warning", "is after the end"),
        ("5:00", "", "error", "Excel takes 0:05 for five minutes"),
        ("1", "5:00", "error", "column 'end': 5:00 is beyond"),
        ("857", "860", "error", "not of its source"),
        ("0:12", "", "warning", "which lasts 6.0 s"),
    ],
)
def test_a_wrong_time_is_flagged(clip, start, end, severity, words):
    result = check(clip.parent, start=start, end=end)
    [problem] = about_times(result)
    assert (problem.severity, problem.ids) == (severity, ["1"])
    assert words in problem.message
    assert result.passed == (severity == "warning")


def test_a_time_typed_into_excel_is_flagged(clip):
    path = clip.with_name("t.xlsx")
    with xlsxwriter.Workbook(str(path)) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*ROW, "start"])
        sheet.write_row(1, 0, ROW.values())
        sheet.write_datetime(1, 5, datetime.time(0, 5), book.add_format({"num_format": "h:mm"}))
    [problem] = folkways.check("video", path).problems
    assert problem.severity == "error"
    assert "as a spreadsheet stores a typed 0:05" in problem.message


def test_an_absent_clip_is_as_long_as_its_segment(tmp_path):
    result = check(tmp_path, start="5:00", segment_start="30", segment_end="45")
    assert "which lasts 15.0 s" in about_times(result)[0].message


@pytest.mark.parametrize(
    ("video", "given", "place"),
    [
        ("hwk_clips_all/hwk_video2_clip3/a_part_0015-0030.mp4", ("15", "30"), ("1245", "1260")),
        ("mine\\ipartment_video2_clip1\\a.mp4", ("1:00", ""), ("2398", None)),
        ("amazing_night_video1_clip6_part_0090-0105.mp4", ("90.0", "105.0"), ("855", "870")),
        ("amazing_night_video1_clip6_part_0090-0105.mp4", ("855", "870"), ("855", "870")),
        ("show_video1/show_video1_part_0120-0135.mp4", ("120", "135"), ("120", "135")),
        ("hwk_clips_all/hwk_video2_clip30/a.mp4", ("15", "30"), (None, None)),
    ],
)
def test_a_missing_clip_is_placed_in_its_source(tmp_path, video, given, place):
    cells = {"link": "https://videos.example/a", "segment_start": given[0], "segment_end": given[1]}
    result = check(tmp_path, video=video, **cells)
    [missing] = result.missing
    assert (missing["segment_start"], missing["segment_end"]) == place
    is_unknown = "unknown_section" in [problem.kind for problem in result.problems]
    assert is_unknown == (place[0] is None)


def test_every_offset_is_the_releases(shared, tmp_path):
    offsets = read_json(shared / "data/videonorms/offsets.json")
    rows = [ROW | {"video": f"{folder}/a.mp4", "segment_start": 0} for folder in offsets]
    missing = folkways.check("video", write_csv(tmp_path / "t.csv", rows)).missing
    assert [int(row["segment_start"]) for row in missing] == list(offsets.values())


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_title_in_a_legacy_encoding_does_not_stop_a_clip(tmp_path, suffix):
    path = write_clip(tmp_path / f"plain{suffix}", range(20))
    titled = tmp_path / f"a{suffix}"
    with av.open(path) as source, av.open(titled, "w", metadata_encoding="gbk") as copy:
        copy.metadata["title"] = "爱情公寓"
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    assert "爱情公寓".encode("gbk") in titled.read_bytes()
    assert check(tmp_path, video=titled.name).passed


def test_the_encoding_reaches_subtitles(clip, serve, out, caplog):
    clip.with_suffix(".srt").write_bytes("1\n0:01 --> 0:02\nΝαι\n".encode("mac-greek"))
    table = clip.with_name("t.parquet")
    pl.DataFrame([ROW]).write_parquet(table)
    options = {"encoding": "mac-greek", "model": "vllm/m", "base_url": serve(lambda _: "x").url}
    folkways.run("video", table, out=out, frames=1, **options)
    assert read_jsonl(out / "items.jsonl")[0]["transcript"] == "Ναι"
    built = folkways.build(
        "video", clip, out=out.with_name("set"), country="GR", encoding="mac-greek"
    )
    assert read_jsonl(built.path / "metadata.jsonl")[0]["transcript"] == "Ναι"
    assert "--encoding" not in caplog.text
