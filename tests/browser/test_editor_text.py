"""What the editor shows, and the edits that are more than typing."""

from dataclasses import replace

import pytest
from editing import Editor
from playwright.sync_api import expect

from efir.data import SAMPLE
from efir.transcript import Alternative, Omission, Transcript, Turn, Word

HOSTILE = "<img/src=x/onerror=alert(1)>"


def said(start_ms, *texts, language="uk"):
    return tuple(
        Word(text, start_ms + 400 * place, start_ms + 400 * (place + 1), 0.99, language, text.lower().strip(".,"))
        for place, text in enumerate(texts)
    )


@pytest.fixture
def editor(archive, server, page):
    first = said(0, "Минуло", "32", "дні", "в", "«газі».", "Breaking", HOSTILE)
    first = (
        *(first[0], replace(first[1], spoken="тридцять два"), *first[2:4]),
        replace(first[4], confidence=0.4, alternatives=(Alternative("Газі", 0.3), Alternative("оазі", 0.1))),
        *(replace(first[5], language="en", confidence=0.8), first[6]),
    )
    turns = Turn("S1", "uk", first), Turn("S2", "ru", said(6000, "Так", "точно.", "Так", "и", "есть.", language="ru"))
    missed = Omission("damaged", 2800, 3800), Omission("speech_without_words", 3900, 5900)
    archive.store(SAMPLE, Transcript(9000, turns, missed))
    return Editor(page, server)


def test_doubts_languages_and_omissions_are_marked_and_text_stays_text(editor):
    expect(editor.turns.locator(".unsure")).to_have_text(["«газі».", "Breaking"])
    expect(editor.turns.locator(".foreign[lang=en]")).to_have_text("Breaking")
    expect(editor.turns.last).to_have_attribute("data-when", "0:06 · RU")
    expect(editor.turns.locator(".omission")).to_have_text(["Damaged audio, 1 sec", "Missed speech, 2 sec"])
    expect(editor.turns.first).to_contain_text(HOSTILE)
    assert editor.page.locator("img[src=x]").count() == 0


def test_an_alternative_is_one_click_away_and_a_word_can_be_marked_right(editor, archive):
    editor.click("газі")
    editor.button("оазі").click()
    editor.keys.press("Alt+n")
    editor.keys.press("Alt+Enter")
    editor.save()
    words = archive.transcript(1).turns[0].words
    assert [(word.text, word.start_ms, word.confidence) for word in words[4:6]] == [
        ("«оазі».", 1600, 1),
        ("Breaking", 2000, 1),
    ]
    expect(editor.turns.locator(".unsure")).to_have_count(0)


def test_the_spoken_view_shows_the_raw_words_and_takes_no_typing(editor, archive):
    editor.button("As spoken").click()
    expect(editor.turns.first).to_contain_text("минуло тридцять два дні")
    editor.retype("точно", "ні")
    editor.button("Written").click()
    expect(editor.turns.last).to_have_text("Так точно. Так и есть.")
    editor.save()
    assert archive.revisions.history(1) == []


def test_missed_speech_that_is_typed_in_gets_its_span(editor, archive):
    editor.select("Так точно", "before")
    editor.keys.type("Це було пропущено зовсім. ")
    editor.save()
    words = archive.transcript(1).turns[1].words
    assert (words[0].start_ms, words[3].end_ms, words[4].start_ms) == (3900, 5900, 6000)
    expect(editor.turns.locator(".omission")).to_have_text(["Damaged audio, 1 sec"])


def test_splitting_changing_and_joining_turns_is_undone_exactly(editor, archive):
    before = archive.transcript(1).turns
    editor.select("Так и", "before")
    editor.keys.press("Enter")
    for choice in ("New speaker", "Ukrainian"):
        editor.keys.press("Alt+s")
        editor.button(choice).click()
    editor.select("Так точно", "before")
    editor.keys.press("Backspace")
    editor.save()
    turns = archive.transcript(1).turns
    assert [(turn.speaker, turn.language, len(turn.words)) for turn in turns] == [("S1", "uk", 9), ("S3", "uk", 3)]
    assert [word.start_ms for turn in turns for word in turn.words] == [w.start_ms for t in before for w in t.words]
    for _ in range(4):
        editor.button("Undo").click()
    editor.save()
    assert archive.transcript(1).turns == before


def test_replace_all_is_one_revision(editor, archive):
    editor.keys.press("Control+f")
    editor.keys.type("так")
    editor.page.get_by_label("Replace with").press_sequentially("Да")
    editor.button("Replace all").click()
    editor.save()
    (revision,) = archive.revisions.history(1)
    assert [(word.text, word.start_ms) for word in revision.after[0].words[:3:2]] == [("Да", 6000), ("Да", 6800)]


def test_naming_a_speaker_offers_to_remember_the_voice(editor, archive):
    editor.turns.last.click(position={"x": 30, "y": 20})
    editor.button("Name this speaker…").click()
    expect(editor.page.get_by_label("Remember this voice")).to_be_checked()
    assert editor.page.get_by_label("Remember this voice").bounding_box()["width"] < 30  # so it is beside its label
    editor.keys.type(HOSTILE)
    editor.keys.press("Enter")
    expect(editor.turns.last).to_have_attribute("data-speaker", HOSTILE)
    assert [voice.name for voice in archive.voices.known()] == [HOSTILE]


def test_correcting_a_name_offers_the_lexicon(editor, archive):
    editor.retype("Минуло", "Пройшло")  # a capital, but an ordinary word
    editor.retype("газі", "Сватовому")
    editor.keys.press("End")
    expect(editor.page.locator(".toast")).to_have_text(
        ["Add “Сватовому” to the lexicon, so that it is heard right next time?Add…"]
    )
    editor.button("Add…").click()
    editor.page.get_by_label("as a dictionary would give it").fill("Сватове")
    editor.keys.press("Enter")
    expect(editor.page.locator(".toast")).to_have_text("“Сватове” is in the lexicon.")
    assert [term.text for term in archive.lexicon.terms()] == ["Сватове"]


def test_pasted_controls_and_odd_spaces_do_not_stop_the_save(editor, archive):
    editor.select("точно")
    editor.keys.insert_text("а\tб\x07в \u00a0 г\u2028д 10\u00a0000")
    editor.save()
    assert [word.text for word in archive.transcript(1).turns[1].words][1:7] == [*"абвгд", "10\u00a0000."]


def test_retyping_or_pasting_whole_turns_keeps_their_speakers(editor, archive):
    before = archive.transcript(1).turns
    for keys in ("Control+a", "Control+x", "Control+v"):
        editor.keys.press(keys)
    editor.save()
    assert archive.transcript(1).turns == before
    editor.page.mouse.click(*editor.select("дні", "middle"), click_count=3)
    editor.keys.type("Інше речення.")
    editor.save()
    first, second = archive.transcript(1).turns
    assert (first.speaker, first.text, second) == ("S1", "Інше речення.", before[1])


def test_undo_brings_back_exact_times_even_when_the_text_is_the_same(editor, archive):
    before = archive.transcript(1).turns
    editor.select("32 дні в")
    for keys in ("Control+x", "Control+v"):
        editor.keys.press(keys)
        editor.save()
    for _ in range(2):
        editor.keys.press("Control+z")
    editor.save()
    assert archive.transcript(1).turns == before
