"""The tables that describe a folder's photos."""

import pytest
from support.built import rows_of
from support.data import write_csv
from support.pictures import write_photos

import folkways


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", 1)


def test_the_options_for_tables_reach_the_metadata(photos, out, warned):
    write_csv(photos / "metadata.csv", [{"Foto": "photo0.jpg", "Land": "Zuhause"}])
    (photos / "credits.csv").write_bytes("file,credit\nphoto0.jpg,Νίκη\n".encode("mac-greek"))
    options = {"column": ["image=Foto", "country=Land"], "label": "Peru=Zuhause"}
    [row] = rows_of(folkways.build("vqa", photos, out=out, encoding="mac-greek", **options))
    assert (row["country"], row["credit"]) == ("Peru", "Νίκη")
    assert warned() == []


def test_a_guessed_encoding_is_told_without_publishing_the_path(photos, out, caplog):
    (photos / "credits.csv").write_bytes("file,credit\nphoto0.jpg,René Müller\n".encode("cp1252"))
    made = folkways.build("vqa", photos, out=out, country="Peru")
    assert "credits.csv is not UTF-8" in caplog.text
    assert made.notes[0].startswith("credits.csv is not UTF-8")


@pytest.mark.parametrize("second", ["Chile", "PE"])
def test_two_rows_for_one_photo_must_agree(photos, out, second):
    rows = [{"id": name, "file": "photo0.jpg", "country": name} for name in ("Peru", second)]
    write_csv(photos / "metadata.csv", rows)
    if second == "PE":
        assert folkways.build("vqa", photos, out=out).cultures == {"Peru": 1}
    else:
        with pytest.raises(folkways.InputError, match=r"row 3, column 'country'.*given 'Peru'"):
            folkways.build("vqa", photos, out=out)
