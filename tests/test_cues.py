from dataclasses import replace

import pytest
from cue_rules import check_limits, check_speech, dangling
from factories import transcript, transcripts, words
from hypothesis import given
from hypothesis import strategies as st

from efir.exports import ExportOptions, Order
from efir.exports.cues import binds, build_cues, ordered_cues
from efir.exports.profiles import PROFILES, Profile
from efir.transcript import Media, Transcript, Turn, Word

OWN = [Profile(line_length=25, lines=3, characters_per_second=13, longest_ms=5000), Profile(line_length=32, lines=1)]
every_profile = pytest.mark.parametrize("profile", [*PROFILES.values(), *OWN])
PHRASES = "у Києві|не знає|і для нас|5 км|20 тисяч гривень|№ 7|of it|из дома|парламент|відповідальність,|так.".split(
    "|"
)
ODD = [
    "№ 5",
    "слово —",
    "у",
    "так.",
    "я" * 130,
    "науково-" * 9,
    "довга назва " * 6 + "краю",
    "а\nб",
    "20\u00a0000",
    "слово",
]


def shown(source, **options):
    return ["\n".join(cue.lines) for cue in build_cues(source, ExportOptions(**options))]


def times(source, **options):
    return [cue[:2] for cue in ordered_cues(Order(source, ExportOptions(**options)))]


def said(*turns, duration_ms=60_000):
    """A speaker for each (text, start, length of a word)."""
    return Transcript(duration_ms, tuple(Turn(f"S{n}", "uk", words(*turn)) for n, turn in enumerate(turns, 1)))


@st.composite
def edited(draw):
    timed = st.tuples(st.sampled_from(ODD), st.sampled_from([0, 0, 50, 2000]), st.sampled_from([0, 0, 300, 9000]))
    turns = []
    for start_ms in sorted(draw(st.lists(st.integers(0, 5000), min_size=1, max_size=4))):
        now = start_ms
        found = [
            Word(text, now + pause, now := now + pause + length, 1)
            for text, pause, length in draw(st.lists(timed, min_size=1, max_size=15))
        ]
        turns.append(Turn(f"S{len(turns) % 2}", "uk", tuple(found)))
    return Transcript(max(turn.end_ms for turn in turns), tuple(turns))


@every_profile
@given(source=transcripts())
def test_speech_keeps_every_rule(profile, source):
    check_speech(ordered_cues(Order(source, ExportOptions(profile))), source, profile)


@every_profile
@given(source=edited(), on_frames=st.booleans(), names=st.booleans())
def test_edited_transcripts_keep_the_limits(profile, source, on_frames, names):
    cues = build_cues(source, ExportOptions(profile, speaker_names=names), on_frames=on_frames)
    check_limits(cues, source, profile)
    assert cues[-1].end_ms <= max(source.duration_ms, len(cues) * 160)


@every_profile
@given(phrases=st.lists(st.sampled_from(PHRASES), min_size=1, max_size=40), each_ms=st.integers(100, 1500))
def test_bound_words_stay_on_one_line(profile, phrases, each_ms):
    cues = build_cues(said((" ".join(phrases), 0, each_ms), duration_ms=10**6), ExportOptions(profile))
    assert not dangling(cues)
    assert not any(line.endswith(("5", "20", "тисяч")) for cue in cues for line in cue.lines)


@pytest.mark.parametrize(
    "pair",
    ["У Києві", "«на жаль", "из-за дождя", "with us", "не знаю", "Т. Шевченко", "вул. Хрещатик", "5 %", "міг би"],
)
def test_words_that_bind(pair):
    assert binds(*words(pair))


@pytest.mark.parametrize("pair", ["за. Далі", "ні, дякую", "2024 у", "я. Він", "новини тижня"])
def test_words_that_do_not(pair):
    assert not binds(*words(pair))


def test_cues_break_at_sentences_and_lines_are_balanced():
    source = transcript("Сьогодні в ефірі головні новини тижня. Уряд ухвалив рішення про виплати на наступний рік.")
    assert shown(source) == [
        "Сьогодні в ефірі головні новини тижня.",
        "Уряд ухвалив рішення\nпро виплати на наступний рік.",
    ]


def test_a_long_fast_sentence_is_divided_at_its_words_own_times():
    source = said((" ".join(f"слово{number}і" for number in range(100)), 1000, 250))
    starts = {word.text: word.start_ms for word in source.words}
    cues = build_cues(source, ExportOptions())
    check_speech(cues, source, PROFILES["default"])
    assert len(cues) > 10
    assert all(0 <= starts[cue.lines[0].split()[0]] - cue.start_ms <= 500 for cue in cues)


@pytest.mark.parametrize("pair", ["Володимир Зеленський", "обласної адміністрації"])
def test_a_name_and_an_adjective_stay_with_the_next_word(pair):
    (cue,) = shown(transcript(f"Учора ввечері {pair} нагородив бійців."))
    assert "\n" in cue and pair in cue


def test_a_short_sentence_joins_its_neighbour_and_does_not_flash():
    assert shown(transcript("Так. Ми це знаємо напевно.")) == ["Так. Ми це знаємо напевно."]


def test_a_preposition_crosses_into_the_same_speakers_next_turn():
    assert shown(transcript("Він написав у", "Facebook про це.")) == ["Він написав у Facebook про це."]


def test_a_long_pause_ends_a_cue():
    source = Transcript(9000, (Turn("S1", "uk", words("Він сказав") + words("кілька слів", 4000)),))
    assert shown(source) == ["Він сказав", "кілька слів"]


def test_names_are_shown_on_request_and_count_toward_the_line():
    text = "Сьогодні в ефірі головні новини тижня."
    source = transcript(text, "Дякую вам за увагу.")
    source = replace(source, turns=tuple(replace(turn, speaker="Олена Коваль") for turn in source.turns))
    assert shown(source)[0] == text
    assert shown(source, speaker_names=True) == [
        "Олена Коваль: Сьогодні\nв ефірі головні новини тижня.",
        "Дякую вам за увагу.",
    ]


def test_an_interruption_follows_the_sentence_that_it_breaks_into():
    source = said(("Це перше речення. Це друге речення. Це третє речення.", 0, 800), ("Неправда!", 1000))
    assert shown(source, speaker_names=True)[:3] == ["S1: Це перше речення.", "S2: Неправда!", "S1: Це друге речення."]


def test_a_word_longer_than_a_line_is_cut_at_its_hyphen():
    assert shown(transcript("сільськогосподарсько-машинобудівельно-транспортний")) == [
        "сільськогосподарсько-машинобудівельно-\nтранспортний"
    ]


def test_a_cue_takes_the_time_after_it_and_then_the_time_before():
    assert times(said(("Відповідальність підприємств зросла.", 2000, 200))) == [(2000, 4118)]
    assert times(said(("Так.", 2000), ("Ні.", 2600))) == [(1687, 2520), (2600, 3433)]


@pytest.mark.parametrize(("rate", "gap_ms"), [(None, 80), ("50", 40), ("30000/1001", 67), ("1", 80)])
def test_a_short_gap_is_closed_to_two_frames(rate, gap_ms):
    source = replace(said(("Хто це був?", 0), ("Це був я.", 1700)), media=Media(frame_rate=rate))
    assert times(source)[0] == (0, 1700 - gap_ms)


def test_a_profile_can_ask_for_no_gap_or_a_whole_second():
    source = said(("Хто це був?", 0), ("Це був я.", 2200), ("Ну й добре.", 4700))
    profile = Profile(gap_frames=0, close_gaps_under_ms=1000)
    assert times(source, profile=profile) == [(0, 2200), (2200, 3500), (4700, 6000)]


def test_a_streams_cues_stay_between_its_first_word_and_its_end():
    assert [cue[:2] for cue in build_cues(said(("Добрий вечір", 5000), duration_ms=5600))] == [(5000, 5600)]


def test_cues_that_lack_time_are_reported():
    notes = []
    ordered_cues(Order(said(*(("Відповідальність.", at, 500) for at in range(0, 3000, 500))), note=notes.append))
    assert notes == [
        "5 of 6 cues faster than 17 characters a second, at 00:00:00, 00:00:00, 00:00:01, …",
        "5 of 6 cues shorter than 833 ms, at 00:00:00, 00:00:00, 00:00:01, …",
    ]
