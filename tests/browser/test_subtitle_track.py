from dataclasses import replace

from factories import transcript

from efir.exports import Order, export
from efir.exports.cues import ordered_cues

READ_TRACK = """async (text) => {
  const track = document.querySelector("track");
  await new Promise((onload, onerror) => {
    Object.assign(track, { onload, onerror, src: URL.createObjectURL(new Blob([text], { type: "text/vtt" })) });
    track.track.mode = "hidden";
  });
  return [...track.track.cues].map((cue) => {
    const voice = cue.getCueAsHTML().firstChild;
    return [Math.round(cue.startTime * 1000), Math.round(cue.endTime * 1000), voice.textContent, voice.title];
  });
}"""


def test_a_browser_reads_the_words_times_and_voices(page):
    source = transcript(r"<b> --> & {\an8} =1+1 &amp;", "Уряд ухвалив рішення про виплати на наступний рік.")
    source = replace(source, turns=(replace(source.turns[0], speaker="Олена <гість> & Ко"), source.turns[1]))
    page.set_content("<video><track></video>")
    assert page.evaluate(READ_TRACK, export(source, "vtt").decode()) == [
        [cue.start_ms, cue.end_ms, "\n".join(cue.lines), cue.speaker] for cue in ordered_cues(Order(source))
    ]
