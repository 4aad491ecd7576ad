"""What leaves the server agrees with the transcript as it stands."""

import io
from zipfile import ZipFile

import numpy as np
import pytest
from clients import HEARD, retype
from media_files import RATE, Track, bursts, read, write


def unzipped(content):
    with ZipFile(io.BytesIO(content)) as package:
        return b"".join(map(package.read, package.namelist())).decode()


@pytest.mark.parametrize(
    ("format", "text_of"), [("docx", unzipped), ("kaldi", unzipped), ("stl", lambda raw: raw.decode("iso8859-5"))]
)
def test_a_binary_format_shows_an_edit_at_once(api, tmp_path, format, text_of):
    api.archive.store(write(tmp_path / "news.wav", Track(bursts(4))), HEARD)
    api.get("/recordings/1/export", params={"format": format})
    retype(api, 1, "У Харкові тепло.")
    text = text_of(api.get("/recordings/1/export", params={"format": format}).content).lower()
    assert "харкові" in text and "києві" not in text


def test_a_variable_rate_mp3_plays_on_the_transcripts_timeline(api, tmp_path):
    """Its bytes lie nearly all in its second half, and it has no table to seek by."""
    track = Track(np.r_[np.zeros(6 * RATE), bursts(6, 5)], "libmp3lame", options={"flags": "+qscale"})
    path = write(tmp_path / "show.mp3", track, options={"write_xing": "0"})
    api.archive.store(path, HEARD)
    answer = api.get("/recordings/1/audio")
    (copy := tmp_path / "copy.webm").write_bytes(answer.content)
    assert answer.headers["content-type"] == "audio/webm"
    assert read(path).onsets == pytest.approx([11], abs=0.04)
    assert read(copy).onsets == pytest.approx(read(path).onsets, abs=0.01)
