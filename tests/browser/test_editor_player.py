"""The audio and the picture, and how the text follows them."""

import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from editing import Editor
from factories import sample, transcript
from playwright.sync_api import expect

from efir.data import SAMPLE
from efir.transcript import Media

KEEP_AUDIO = "window.Audio = class extends Audio { constructor() { super(); window.audio = this; } }"
TEXTS = "один два три чотири п'ять шість сім", "вісім дев'ять десять одинадцять дванадцять"


@pytest.fixture
def page(page):
    page.add_init_script(KEEP_AUDIO)
    return page


def test_a_click_plays_the_word_and_the_highlight_follows(archive, server, page):
    archive.store(SAMPLE, transcript(*TEXTS))
    editor = Editor(page, server)
    editor.click("чотири")
    page.wait_for_function("() => audio.played.length")
    assert page.evaluate("audio.played.start(0)") == pytest.approx(0.9, abs=0.002)
    editor.keys.press("Alt+k")
    editor.keys.press("Alt+Comma")
    assert page.evaluate("audio.playbackRate") == 0.75
    expect(editor.turns.last.locator(".heard")).to_be_visible()
    editor.keys.press("Control+Space")
    paused_at = page.evaluate("audio.paused && audio.currentTime")
    editor.keys.press("Alt+j")
    assert page.evaluate("audio.currentTime") == pytest.approx(max(0, paused_at - 3), abs=0.1)


def test_a_link_opens_at_its_word_and_the_timeline_takes_keys(archive, server, page):
    archive.store(SAMPLE, transcript(*TEXTS))
    Editor(page, server, query="?t=3.2")
    expect(page.locator(".heard")).to_have_text("десять")
    page.get_by_role("slider").press("Home")
    expect(page.locator(".heard")).to_have_text("один")


def test_without_its_media_the_text_is_still_edited(archive, server, page, tmp_path):
    archive.store(copy := shutil.copy(SAMPLE, tmp_path / "gone.flac"), transcript(*TEXTS))
    copy.unlink()
    editor = Editor(page, server)
    expect(page.get_by_label("Player")).to_contain_text("The audio cannot be played")
    editor.retype("три", "3")
    editor.save()
    assert archive.transcript(1).text.startswith("один два 3 ")


def test_the_picture_follows_the_audio(archive, server, page, tmp_path):
    write_video(path := tmp_path / "news.webm")
    archive.store(path, replace(transcript(*TEXTS), media=Media("news.webm", frame_rate="25")))
    Editor(page, server, query="?t=3.2")
    expect(page.locator("video")).to_be_visible()
    page.wait_for_function("() => document.querySelector('video').currentTime === 3.2")


def write_video(path):
    with av.open(path, "w") as container:
        picture = container.add_stream("libvpx", 25, width=64, height=36)
        sound = container.add_stream("libopus", 16_000, layout="mono")
        for shade in range(125):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.full((36, 64, 3), shade, np.uint8), "rgb24")))
        frame = av.AudioFrame.from_ndarray(sample()[None, :80_000], "flt", "mono")
        frame.sample_rate = 16_000
        container.mux([*sound.encode(frame), *sound.encode(None), *picture.encode(None)])


def test_the_text_follows_the_audio_and_the_place_is_kept(archive, server, new_context):
    archive.store(SAMPLE, transcript(*(f"репліка{number}" for number in range(10))))
    page = new_context(viewport={"width": 1366, "height": 520}).new_page()
    editor = Editor(page, server)
    expect(editor.turns.last).not_to_be_in_viewport()
    editor.keys.press("Alt+k")
    expect(editor.turns.last).to_be_in_viewport()
    page.get_by_role("link", name="Lexicon").click()
    page.go_back()
    expect(editor.turns.nth(7)).to_be_in_viewport()
