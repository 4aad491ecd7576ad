"""The editor in Chromium, on a generated recording: python -m benchmarks.editor DATA SPEECH [PART...]

DATA is the folder of the text sets, and SPEECH a recording of five minutes or more. The parts are open, typing,
seeking, calls, crowd and copy.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.search import generated_turns
from efir import Archive, Settings, Transcriber, Transcript, Turn, Word
from efir.audio import SAMPLE_RATE, SAMPLES_PER_MS
from efir.pipeline.playback import PlaybackWriter
from tests.servers import Server, chromium

WORDS, WORD_MS = 40_000, 360  # four hours
BURST_MS = 200  # after each word's start; how soon it is heard tells where the playing began
EDITORS, ROUNDS = 20, 15

# The audio element is not in the document.
KEEP_AUDIO = "window.Audio = class extends Audio { constructor() { super(); window.audio = this; } }"
WHEN_EDITABLE = """new MutationObserver((_, self) => {
    if (!document.activeElement?.isContentEditable || !document.querySelector(".turn")) return;
    self.disconnect();
    requestAnimationFrame(() => setTimeout(() => { window.editableAt = performance.now(); }));
}).observe(document, { childList: true, subtree: true, attributes: true })"""
TIME_KEYS = """() => {
    [window.delays, window.work] = [[], []];
    const afterThisTask = (run) => scheduler.postTask(run, { priority: "user-blocking" });
    addEventListener("keydown", ({ timeStamp }) => {
        let handled;
        addEventListener("input", () => { handled = performance.now(); }, { once: true });
        requestAnimationFrame(() => {
            const idle = performance.now() - (handled ?? performance.now());  // until the display's next frame
            afterThisTask(() => {
                delays.push(performance.now() - timeStamp);
                work.push(delays.at(-1) - idle);
            });
        });
    }, true);
}"""
TAP_AUDIO = """() => {
    const context = new AudioContext({ sampleRate: 48000 }), tap = context.createScriptProcessor(512, 1, 1);
    window.heard = [];
    tap.onaudioprocess = ({ inputBuffer }) => heard.push(...inputBuffer.getChannelData(0));
    context.createMediaElementSource(audio).connect(tap).connect(context.destination);
    addEventListener("click", () => { heard.length = 0; }, true);
}"""


def generated(data: Path, words: int) -> Transcript:
    chance = random.Random(0)
    return timed_turns(generated_turns(data, chance), words, WORD_MS, chance)


def timed_turns(source: Iterator[tuple[str, list[str]]], words: int, word_ms: int, chance: random.Random) -> Transcript:
    turns, now = [], 0
    for language, texts in source:
        said = [
            Word(text, at, at + word_ms - 40, 0.6 if chance.random() < 0.08 else 0.97, language, text.lower())
            for text, at in zip(texts, range(now, words * word_ms, word_ms), strict=False)
        ]
        if not said:
            return Transcript(now, tuple(turns))
        turns.append(Turn(f"S{chance.randint(1, 6)}", language, tuple(said)))
        now += len(said) * word_ms
    raise AssertionError


def write_bursts(path: Path) -> None:
    """MP3 at a variable rate, in which browsers seek worst: a hum, with a burst in every third word."""
    times = np.arange(300 * WORD_MS * SAMPLES_PER_MS) / SAMPLE_RATE
    within_ms = times * 1000 % (3 * WORD_MS)
    is_burst = (within_ms >= BURST_MS) & (within_ms < BURST_MS + 60)
    block = (0.05 * np.sin(2 * np.pi * 250 * times) + 0.7 * is_burst * np.sin(2 * np.pi * 1000 * times)).astype("f4")
    with av.open(path, "w") as container:
        options = {"flags": "+qscale", "global_quality": "700", "compression_level": "9"}
        stream = container.add_stream("libmp3lame", SAMPLE_RATE, options, layout="mono")
        for _ in range(WORDS // 300 + 1):
            frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
            frame.sample_rate = SAMPLE_RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(f"{KEEP_AUDIO}; {WHEN_EDITABLE}")
    page.goto(url, timeout=120_000)
    page.wait_for_function("() => window.editableAt", timeout=120_000)
    return page


def spread(values: list[float]) -> str:
    median, high, most = np.percentile(values, [50, 95, 100])
    return f"median {median:.1f}, 95th percentile {high:.1f}, most {most:.1f} ms ({len(values)} times)"


def time_opening(browser: Browser, url: str) -> str:
    times = []
    for _ in range(5):
        with opened(browser, url) as page:
            times.append(page.evaluate("editableAt"))
    return spread(times)


def time_typing(browser: Browser, url: str) -> str:
    """Eight keys a second, long enough for several saves."""
    with opened(browser, f"{url}?t=14000") as page:
        page.evaluate(TIME_KEYS)
        page.keyboard.press("Alt+k")
        page.wait_for_function("() => audio.currentTime > 14000.2")
        page.keyboard.type("the quick brown fox jumps over a lazy dog " * 5, delay=120)
        return f"{spread(page.evaluate('delays'))}; without the wait for a frame, {spread(page.evaluate('work'))}"


def check_seeking(browser: Browser, url: str) -> str:
    """Listens to what the browser plays after a click on a word."""
    errors, waits = [], []
    for word in range(WORDS - 1, WORDS - 1500, -150):
        with opened(browser, f"{url}?t={word * WORD_MS / 1000}") as page:
            page.wait_for_function("() => audio.readyState")
            page.evaluate(f"audio.currentTime = 0, ({TAP_AUDIO})()")
            page.wait_for_timeout(300)
            page.locator(".heard").click(position={"x": 2, "y": 10})
            page.wait_for_timeout(1500)
            heard = np.abs(page.evaluate("heard"))
        start_ms, burst_ms = (np.argmax(heard > level) / 48 for level in (0.01, 0.35))
        errors.append(abs(burst_ms - start_ms - BURST_MS))
        waits.append(start_ms)
    return f"off by {spread(errors)}; sound after {spread(waits)}"


def keep_busy(server: Server, speech: Path) -> None:
    for _ in range(6):
        server.api.post("/recordings", params={"name": speech.name}, content=speech.read_bytes() + os.urandom(8))
    while not any(one["progress"] for one in server.api.get("/recordings").json()):
        time.sleep(0.5)


def time_calls(server: Server, archive: Archive, speech: Path) -> str:
    """The calls that the pages make, without twenty browsers on the server's own cores."""
    draft, times, typed = server.api.get("/recordings/1/transcript").json(), [], set()
    keep_busy(server, speech)

    def edit(turn: dict) -> None:
        base, chance, position = draft["version"], random.Random(turn["position"]), turn["position"]
        for number in range(ROUNDS):
            time.sleep(chance.uniform(0, 4))
            typed.add(word := f"виклик{position}x{number}")
            edits = [{"start": position, "stop": position + 1, "turns": [turn | {"words": [word, *turn["words"]]}]}]
            answer = server.api.post("/recordings/1/edits", json={"base": base, "edits": edits, "token": word})
            times.append(answer.raise_for_status().elapsed.total_seconds() * 1000)
            changes = answer.json()
            base, turn = changes["version"], next(one for one in changes["turns"] if one["position"] == position)

    with ThreadPoolExecutor(EDITORS) as pool:
        list(pool.map(edit, draft["turns"][5 :: len(draft["turns"]) // (EDITORS + 1)][:EDITORS]))
    return outcome(server, archive, times, typed)


def outcome(server: Server, archive: Archive, times: list[float], typed: set[str]) -> str:
    assert server.api.get("/recordings", params={"state": "running"}).json(), "the transcription ended too soon"
    return f"{spread(times)}; lost {len(typed - set(archive.transcript(1).text.split()))} of {len(typed)} words"


def time_crowd(browser: Browser, server: Server, archive: Archive, speech: Path) -> str:
    """Each editor types a word of their own into their own turn, and autosave does the rest."""
    turns = archive.transcript(1).turns
    starts = [turn.start_ms / 1000 for turn in turns[10 :: len(turns) // (EDITORS + 1)]][:EDITORS]
    pages = [opened(browser, f"{server.url}/recordings/1?t={start}") for start in starts]
    keep_busy(server, speech)
    times, typed = [], set()
    for page in pages:
        page.evaluate("performance.clearResourceTimings()")
    for number in range(ROUNDS * EDITORS):
        typed.add(word := f"правка{number}")
        pages[number % EDITORS].keyboard.insert_text(f"{word} ")
        time.sleep(0.1)
    for page in pages:
        page.wait_for_selector(".save-state[data-state=saved]")
        saves = "performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('/edits'))"
        times += page.evaluate(f"{saves}.map((one) => one.duration)")
        page.close()
    return outcome(server, archive, times, typed)


def time_copy(speech: Path) -> str:
    """The same transcription with and without making the playback copy, in turns."""
    times: dict[bool, list[float]] = {False: [], True: []}
    with Transcriber(Settings(diarizer="efir")) as transcriber:
        transcriber.transcribe(speech)
        for is_copied in [False, True] * 4:
            started = time.perf_counter()
            with PlaybackWriter() as writer:
                transcriber.transcribe(speech, listen=writer.add if is_copied else lambda _: None)
            times[is_copied].append(time.perf_counter() - started)
    without, with_copy = (np.median(each) for each in times.values())
    return f"{without:.2f} s without, {with_copy:.2f} s with: {with_copy / without - 1:+.1%}"


def main(data: Path, speech: Path, parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Archive(home := Path(folder, "home")) as archive:
        write_bursts(media := Path(folder, "four-hours.mp3"))
        archive.store(media, generated(data, WORDS))
        archive.store(shutil.copy(speech, folder), generated(data, 10 * WORDS))
        with Server(home) as server, chromium() as browser:
            started = time.perf_counter()
            server.api.get("/recordings/1/peaks").raise_for_status()
            print(f"playback copy of four hours, on demand: {time.perf_counter() - started:.1f} s")
            usual, tenfold = (f"{server.url}/recordings/{number}" for number in (1, 2))
            measures = {
                "open": lambda: f"{time_opening(browser, usual)}; at 40 hours {time_opening(browser, tenfold)}",
                "seeking": lambda: check_seeking(browser, usual),
                "typing": lambda: time_typing(browser, usual),
                "calls": lambda: time_calls(server, archive, speech),
                "crowd": lambda: time_crowd(browser, server, archive, speech),
            }
            for name in (name for name in measures if name in parts):
                print(f"{name}: {measures[name]()}", flush=True)
    if "copy" in parts:
        print(f"copy: {time_copy(speech)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["open", "seeking", "typing", "calls", "crowd", "copy"])
