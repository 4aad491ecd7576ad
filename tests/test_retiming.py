from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random

import pytest
from clients import NEWS
from factories import transcript, words
from hypothesis import given, settings
from hypothesis import strategies as st

from efir import Archive
from efir.kb.revisions import Edit, TypedTurn
from efir.kb.revisions.checks import check_turns
from efir.kb.revisions.retiming import Surroundings, retimed
from efir.transcript import Span, Turn, Word

ALONE = Surroundings(None, None, 100_000)
SENTENCE = (
    "Президент підписав закон про державний бюджет на наступний рік, повідомили сьогодні вранці "
    "у пресслужбі Верховної Ради з посиланням на офіційний сайт."
).split()
TEXTS = st.sampled_from(["так", "ні,", "Київ.", "2022", "—", "NATO", "найрізноманітніших"])


def turn(*some):
    return Turn("S1", "uk", tuple(some))


def typed(*some):
    return TypedTurn("S1", "uk", some)


def edited(old, *new, around=ALONE):
    (found,) = retimed([typed(*new)], [turn(*old)] if old else [], around)
    return found.words


def spans(some):
    return [(word.start_ms, word.end_ms) for word in some]


def test_one_word_for_one_takes_its_times():
    one, two, three = old = words("У Києві тепло.", 1000)
    assert edited(old, one, "Львові", three) == (one, Word("Львові", two.start_ms, two.end_ms, 1, "uk"), three)


def test_two_words_for_one_share_its_time_by_their_letters():
    one, _, three = old = words("Це нетак важко.", 1000, 700)
    assert spans(edited(old, one, "не", "так", three)) == [(1000, 1700), (1700, 2000), (2000, 2400), (2400, 3100)]


def test_one_word_for_several_spans_them():
    old = words("Місто Кропив ни цький спить.")
    assert spans(edited(old, old[0], "Кропивницький", old[4])) == [(0, 300), (300, 1200), (1200, 1500)]


@pytest.mark.parametrize("kept", [1, 2])
def test_the_repeated_word_that_stays_keeps_its_own_times(kept):
    old = words("Це дуже дуже добре.")
    assert edited(old, old[0], old[kept], old[3]) == (old[0], old[kept], old[3])


def test_the_same_text_typed_again_changes_nothing_and_marks_change_only_the_text():
    old = words("так так у Києві тепло", 500)
    assert edited(old, *"так так у Києві тепло".split()) == old
    assert edited(old, *old[:4], "тепло!")[4] == replace(old[4], text="тепло!")


def test_a_split_and_a_join_move_no_word():
    old = words("Добрий вечір. Вітаю вас.")
    halves = retimed([typed(*old[:2]), typed(*old[2:])], [turn(*old)], ALONE)
    assert halves == [turn(*old[:2]), turn(*old[2:])]
    assert retimed([typed(*old)], halves, ALONE) == [turn(*old)]


def test_a_word_dragged_with_its_times_moves_no_other():
    old = words("один два три чотири п'ять", each_ms=500)
    assert edited(old, old[0], old[4], *old[1:4])[2:] == old[1:4]
    assert edited(old, *old[1:], old[0])[:4] == old[1:]


@pytest.mark.parametrize("unheard", [(), (Span(700, 10_500),)])
@pytest.mark.parametrize("each", [1, 3])
@pytest.mark.parametrize("is_own_turn", [False, True])
def test_a_missing_sentence_typed_over_many_saves_is_spread_over_its_gap(unheard, each, is_own_turn):
    before, after = words("Добрий вечір."), words("Далі спорт.", 10_600)
    around = Surroundings(*((turn(*before), turn(*after)) if is_own_turn else (None, None)), 20_000, unheard)
    lead, tail, sentence = *(((), ()) if is_own_turn else (before, after)), ()
    for at in range(0, len(SENTENCE), each):
        now = edited((*lead, *sentence, *tail), *lead, *sentence, *SENTENCE[at : at + each], *tail, around=around)
        sentence = now[len(lead) : len(now) - len(tail)]
        assert now == (*lead, *sentence, *tail)
    assert [word.text for word in sentence] == SENTENCE
    assert 600 <= sentence[0].start_ms < 1500 and 9700 < sentence[-1].end_ms <= 10_600
    assert all(50 < end - start < 2000 for start, end in spans(sentence))
    assert all(one.end_ms <= other.start_ms for one, other in pairwise(sentence))


def test_a_word_beside_a_minute_of_music_stays_by_its_sentence():
    old = (*words("Слухаємо пісню"), *words("звучала класика.", 60_600))
    assert edited(old, *old[:2], "разом.", *old[2:])[2].start_ms == 600
    old = (*words("Слухаємо пісню."), *old[2:])
    assert edited(old, *old[:2], "Щойно", *old[2:])[2].end_ms == 60_600


def test_a_corrected_word_that_makes_room_stays_on_its_side_of_the_music():
    old = (*words("Слухаємо пісню"), *words("звучить класика.", 60_600))
    old = edited(old, *old[:2], "звучала", old[3])
    assert all(word.start_ms > 59_000 for word in edited(old, *old[:3], "українська", old[3])[2:])


def test_words_go_where_speech_was_missed():
    old = (*words("Слухаємо."), *words("Дякую.", 60_000))
    new = edited(old, old[0], "Алло,", "студіє!", old[1], around=ALONE._replace(unheard=[Span(30_000, 31_000)]))
    assert (new[1].start_ms, new[2].end_ms) == (30_000, 31_000)


def test_words_at_the_ends_stay_inside_the_recording():
    old = words("вечір усім", 200)
    new = edited(old, "Добрий", *old, "глядачам.", around=Surroundings(None, None, 900))
    assert spans(new) == [(0, 200), *spans(old), (800, 900)]


def test_a_latin_word_in_a_ukrainian_turn_is_english():
    assert [word.language for word in edited((), "гурт", "Queen")] == ["uk", "en"]


@st.composite
def overlapping_turns(draw):
    found, opening_ms = [], 0
    for _ in range(draw(st.integers(0, 5))):
        opening_ms += draw(st.sampled_from([0, 100, 2000]))
        steps = draw(st.lists(st.sampled_from([0, 80, 400, 5000]), max_size=5))
        starts, lengths = accumulate(steps, initial=opening_ms), st.sampled_from([0, 80, 900])
        found.append(turn(*(Word(draw(TEXTS), at, at + draw(lengths), 0.9, "uk", "так") for at in starts)))
    return found


@settings(max_examples=300)
@given(overlapping_turns(), st.data())
def test_whatever_is_sent_can_be_stored_and_reads_as_sent(turns, data):
    start, stop = sorted(data.draw(st.integers(0, len(turns))) for _ in range(2))
    every = [word for one in turns for word in one.words]
    duration_ms = max(0, max((word.end_ms for word in every), default=0) + data.draw(st.sampled_from([-500, 0, 9000])))
    times = st.integers(0, 12_000) | st.integers(0, 10**12)
    absurd = st.builds(lambda text, *ends: Word(text, *sorted(ends), 1, "uk"), TEXTS, times, times)
    sent = st.lists(TEXTS | absurd | st.sampled_from(every or ["так"]), min_size=1, max_size=8)
    new = [typed(*some) for some in data.draw(st.lists(sent, min_size=1, max_size=3))]
    earlier, later = turns[:start][-1:], turns[stop:][:1]
    unheard = data.draw(st.sampled_from([(), (Span(0, duration_ms),), (Span(50, 700), Span(3000, 4000))]))
    around = Surroundings(*(next(iter(side), None) for side in (earlier, later)), duration_ms, unheard)

    found = retimed(new, turns[start:stop], around)
    check_turns(found, *([{"start_ms": one.start_ms} for one in side] for side in (earlier, later)), duration_ms)
    assert [one.text for one in found] == [" ".join(getattr(w, "text", w) for w in one.words) for one in new]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from([0, 80, 3000]), st.sampled_from([0, 80, 900])), min_size=1), st.data())
def test_new_words_lie_between_their_neighbours_and_the_others_stay(steps, data):
    edges = list(accumulate(time_ms for step in steps for time_ms in step))
    old = [Word(data.draw(TEXTS), *span, 0.9, "uk", "так") for span in zip(edges[::2], edges[1::2], strict=True)]
    sent = [one for word in old for one in data.draw(st.lists(TEXTS, max_size=2)) + [word] * data.draw(st.booleans())]
    new = edited(old, *sent, "кінець", around=Surroundings(None, None, edges[-1]))
    assert all(word == one for word, one in zip(new, sent, strict=False) if isinstance(one, Word))
    assert all(one.end_ms <= other.start_ms for one, other in pairwise(new)) and new[-1].end_ms <= edges[-1]


@pytest.mark.parametrize("seed", range(2))
def test_untouched_words_keep_their_exact_times_through_a_hundred_edits(seed):
    random = Random(seed)
    heard = transcript(*(" ".join(f"слово{row}х{at}" for at in range(25)) for row in range(10)))
    untouched = list(heard.words)
    with Archive() as archive:
        archive.store(NEWS, heard)
        for _ in range(100):
            draft = archive.revisions.draft(1)
            chosen = list(draft.turns)[random.randrange(len(draft.turns)) :][: random.choice([1, 1, 2])]
            sent = [word for position in chosen for word in draft.turns[position].words]
            start = random.randrange(len(sent) + 1)
            cut = slice(start, start + random.randrange(3))
            untouched = [word for word in untouched if word not in sent[cut]]
            sent[cut] = random.choices(SENTENCE, k=random.randrange(4))
            split = random.choice([0, random.randrange(len(sent) + 1)])
            new = [typed(*part) for part in (sent[:split], sent[split:]) if part]
            archive.revisions.edit(1, draft.version, [Edit(range(chosen[0], chosen[-1] + 1), new)], "Оля")
        assert [word for word in archive.transcript(1).words if word.spoken] == untouched != []
