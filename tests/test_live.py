import json
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import av
import numpy as np
import pysubs2
import pytest
from factories import SAMPLE_WORDS, sample, words
from media_files import read, silence

from efir import Archive, Settings, Turn
from efir.audio import SAMPLE_RATE
from efir.errors import MediaError
from efir.folding import folded_words
from efir.pipeline.live.run import listen
from efir.pipeline.live.stream import LiveStream
from efir.pipeline.live.tape import recover
from efir.pipeline.live.writing import written_after

LIVE = [sys.executable, "-m", "efir", "live", "--diarizer=efir"]


def transport_stream(path, samples):
    """Stereo MP2 with one channel inverted, as no plain downmix would survive."""
    with av.open(path, "w", "mpegts") as container:
        stream = container.add_stream("mp2", 48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(np.stack([samples, -samples]), "fltp", "stereo")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path.read_bytes()


@pytest.fixture
def source():
    """Serves bytes on this machine, and gives their URL."""
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in served else 404)
            self.send_header("Content-Length", str(len(content := served.get(self.path, b""))))
            self.end_headers()
            self.wfile.write(content)

    def serve(name, content):
        served[f"/{name}"] = content
        return f"http://127.0.0.1:{server.server_port}/{name}"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield serve
        server.shutdown()


def test_cues_come_while_the_pipe_is_open_and_a_signal_files_the_recording(tmp_path):
    content = transport_stream(tmp_path / "a.ts", np.concatenate([sample(), silence(5)]))
    with subprocess.Popen([*LIVE, "--channel-name=Перший"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(content)
        process.stdin.flush()
        written = ""
        while "дощі." not in written:
            written += (line := process.stdout.readline().decode())
            assert line
        process.send_signal(signal.SIGTERM)
        written += process.stdout.read().decode()
    assert process.returncode == 0
    cues = pysubs2.SSAFile.from_string(written, "vtt")
    assert folded_words(" ".join(cue.plaintext for cue in cues)) == SAMPLE_WORDS
    assert all(one.start < one.end <= other.start for one, other in pairwise(cues))
    with Archive() as archive:
        (listing,) = archive.catalogue.listings()
        assert (listing.state, listing.channel, folded_words(archive.transcript(1).text)) == (
            "done",
            "Перший",
            SAMPLE_WORDS,
        )
        assert read(listing.path).samples.size // 16 == listing.duration_ms
        assert list(archive.media.live.iterdir()) == []


def test_word_by_word_it_is_punctuated_once_and_split_between_sentences(transcriber):
    samples, heard = np.concatenate([sample(), silence(3), sample()]), threading.Semaphore()

    class Paced:
        """Gives a second of audio when the last has been heard."""

        class timeline:  # noqa: N801
            missed = ()

        def blocks(self, _):
            for first in range(0, len(samples), SAMPLE_RATE):
                heard.acquire()
                yield samples[first : first + SAMPLE_RATE]

    finals, filed = [], []
    with Archive() as archive:
        listen(
            archive,
            transcriber,
            Paced(),
            split_ms=8000,
            facts={},
            stop=threading.Event(),
            on_final=lambda final: (finals.append(final), heard.release()),
            on_filed=filed.append,
        )
        parts = [archive.transcript(one) for one in sorted(filed)]
    said = [(step, word) for step, final in enumerate(finals, 1) for turn in final.turns for word in turn.words]
    assert folded_words(" ".join(word.text for _, word in said)) == SAMPLE_WORDS * 2
    assert all(1000 * step - word.end_ms <= 3000 for step, word in said)  # of audio, whatever the machine's speed
    assert all(other.text[0].isupper() for (_, one), (_, other) in pairwise(said) if one.ends_sentence)
    assert sum(word.text == "завтра?" for _, word in said) == 2
    assert len(parts) > 1 and all(part.turns[-1].words[-1].ends_sentence for part in parts if part.turns)
    assert [word.text for part in parts for word in part.words] == [word.text for _, word in said]
    assert abs(sum(part.duration_ms for part in parts) - len(samples) / 16) < len(parts)


@pytest.mark.parametrize(
    ("said", "fresh", "written"),
    [
        ("Поїзд вирушає о", "п'ятій тридцять ранку", "5:30 ранку."),
        ("Це було вчора.", "сьогодні буде тепло", "Сьогодні буде тепло."),
        ("Він сказав, що", "Завтра буде тепло", "завтра буде тепло."),
        ("Їх було двадцять", "два роки тому", "два роки тому."),
    ],
)
def test_new_words_go_on_from_the_final_ones(transcriber, punctuator, said, fresh, written):
    turns = [Turn("S0", "uk", words(fresh, 900))]
    (turn,) = written_after(words(said), "S0", turns, punctuator, transcriber.lexicon, Settings())
    assert turn.text == written


def test_a_playlist_at_a_url_is_followed(efir, source, tmp_path):
    source("a.ts", transport_stream(tmp_path / "a.ts", sample()))
    url = source("a.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:9,\na.ts\n#EXT-X-ENDLIST\n")
    run = efir("live", url, "--format=json", "--diarizer=efir")
    lines = [json.loads(line) for line in run.stdout.splitlines()]
    assert (run.returncode, lines[0]["new_speaker"]) == (0, True)
    assert folded_words(" ".join(line["text"] for line in lines)) == SAMPLE_WORDS


def test_a_playlist_cannot_name_a_file_and_errors_hide_the_url(source, tmp_path, efir):
    transport_stream(path := tmp_path / "a.ts", sample())
    url = source("a.m3u8", f"#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:9,\nfile://{path}\n#EXT-X-ENDLIST\n".encode())
    for address in (url, f"{url}?key=secret"):
        with pytest.raises(MediaError, match=r"^cannot open the stream: [a-z0-9 ]+$"):
            LiveStream(address, Settings())
    assert "give a URL" in efir("live", str(path)).stderr


def test_the_audio_of_a_killed_run_is_recovered(tmp_path):
    content = transport_stream(tmp_path / "a.ts", np.concatenate([sample(), sample(), silence(5)]))
    with (
        subprocess.Popen([*LIVE, "--format=txt"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        Archive() as archive,
    ):
        process.stdin.write(content)
        process.stdin.flush()
        written = ""
        while written.count("дощі") < 2:
            written += (line := process.stdout.readline().decode())
            assert line
        assert recover(archive) == []  # it is still being recorded
        process.kill()
        process.wait()
        assert recover(archive) == [1]
        (listing,) = archive.catalogue.listings()
    assert listing.state == "queued"
    assert len(read(listing.path).samples) > 1.5 * len(sample())
