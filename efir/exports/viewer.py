"""One HTML file with the text and its audio, which asks nothing of any server."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from pathlib import Path

from efir.errors import MediaError, OptionError
from efir.exports.order import Order
from efir.exports.paragraphs import document_language, is_labelled, paragraphs, printable_line, subtitle_of, title_of
from efir.exports.timecodes import timecode
from efir.transcript import short_clock

LONGEST_HOURS = 12  # a file of about 250 MB, which a browser must hold twice over
PIECE_BYTES = 3 * 2**18  # a multiple of three, so that each piece is decoded alone
COLOURS = 6

_TEMPLATES = Path(__file__).parent / "templates"


def to_html(order: Order) -> bytes:
    audio, language = memoryview(_audio(order)), document_language(order.transcript)
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("viewer.css", "viewer.js"))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; media-src blob:; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    silence = "У цьому файлі немає звуку." if language in ("uk", "ru") else "This file has no audio."
    page = f"""<!doctype html>
<html lang="{_text(language)}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{_text(title_of(order))}</title>
<style>{style}</style>
<header><h1>{_text(title_of(order))}</h1><p>{_text(subtitle_of(order))}</p></header>
<main>
{"".join(_speech(order))}</main>
<footer>{"<audio controls></audio>" if audio else silence}</footer>
"""
    parts = [page.encode()]
    for at in range(0, len(audio), PIECE_BYTES):
        parts += b'<script type="text/plain">', b64encode(audio[at : at + PIECE_BYTES]), b"</script>\n"
    return b"".join([*parts, f"<script>{script}</script>\n".encode() if audio else b""])


def _audio(order: Order) -> bytes:
    if order.options.audio is False:
        return b""
    if order.audio is None:
        order.note("the page has no audio: none was given")
        return b""
    if order.transcript.duration_ms > LONGEST_HOURS * 3_600_000:
        raise OptionError(
            f"a page holds at most {LONGEST_HOURS} hours of audio (250 MB); export it without audio (--no-audio)"
        )
    try:
        return order.audio.playback()
    except MediaError as error:
        order.note(f"the page has no audio: {error}")
        return b""


def _speech(order: Order) -> Iterator[str]:
    transcript, has_labels = order.transcript, is_labelled(order.transcript)
    colours: dict[str, int] = {}
    for paragraph in paragraphs(transcript):
        if has_labels and paragraph.is_new_speaker:
            colour = colours.setdefault(paragraph.speaker, len(colours) % COLOURS)
            yield f'<h2 class="voice-{colour}">{_text(paragraph.speaker)}</h2>\n'
        start_ms = paragraph.start_ms
        time = timecode(start_ms, transcript.media, order.options) if order.options.timecodes else short_clock(start_ms)
        words = (f'<span data-ms="{w.start_ms} {w.end_ms}">{_text(w.text)}</span>' for w in paragraph.words)
        yield (
            f'<section><button data-ms="{start_ms}">{_text(time)}</button>'
            f'<p lang="{_text(paragraph.language)}">{" ".join(words)}</p></section>\n'
        )


def _text(text: str) -> str:
    return escape(printable_line(text))


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
