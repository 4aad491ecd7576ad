"""TTML, in the profile EBU-TT-D (EBU Tech 3380). Its times are always the media's."""

from html import escape

from efir.exports.cues import Cue, ordered_cues
from efir.exports.order import Order
from efir.transcript import UNDETERMINED, clock, main_language

_DOCUMENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter"
    xmlns:tts="http://www.w3.org/ns/ttml#styling" xmlns:ebuttm="urn:ebu:tt:metadata" xmlns:ebutts="urn:ebu:tt:style"
    ttp:timeBase="media" ttp:cellResolution="50 30" xml:lang="{language}">
  <head>
    <metadata>
      <ebuttm:documentMetadata>
        <ebuttm:conformsToStandard>urn:ebu:tt:distribution:2014-01</ebuttm:conformsToStandard>
      </ebuttm:documentMetadata>
    </metadata>
    <styling>
      <style xml:id="cue" tts:fontFamily="proportionalSansSerif" tts:fontSize="160%" tts:lineHeight="125%"
             tts:textAlign="center" ebutts:linePadding="0.5c"/>
      <style xml:id="text" tts:color="#FFFFFF" tts:backgroundColor="#000000"/>
    </styling>
    <layout>
      <region xml:id="bottom" tts:origin="10% 10%" tts:extent="80% 80%" tts:displayAlign="after"/>
    </layout>
  </head>
{body}</tt>
"""


def to_ttml(order: Order) -> str:
    cues = ordered_cues(order)
    language = main_language(cue.language for cue in cues)
    paragraphs = "".join(_paragraph(number, cue, language) for number, cue in enumerate(cues, 1))
    # The profile allows a document without a body, but no empty <div>.
    body = f"  <body>\n    <div>\n{paragraphs}    </div>\n  </body>\n" if cues else ""
    return _DOCUMENT.format(language=escape(language), body=body)


def _paragraph(number: int, cue: Cue, main: str) -> str:
    language = "" if cue.language in (main, UNDETERMINED) else f' xml:lang="{escape(cue.language)}"'
    times = f'begin="{clock(cue.start_ms)}" end="{clock(cue.end_ms)}"'
    text = "<br/>".join([f'<span style="text">{escape(line, quote=False)}</span>' for line in cue.lines])
    return f'      <p xml:id="cue{number}" region="bottom" style="cue" {times}{language}>{text}</p>\n'
