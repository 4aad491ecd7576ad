import json
from dataclasses import replace
from pathlib import Path

import pytest
from factories import transcript, words
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import event, select

from efir import Archive, Transcript, Turn
from efir.errors import OptionError, StorageError
from efir.kb import schema
from efir.kb.revisions import ConflictError, EditError
from efir.kb.search.schema import passages
from efir.kb.source import Source
from efir.transcript import Speaker, Voiceprint

pytestmark = pytest.mark.databases("sqlite", "postgres")

INDEXED = select(schema.turns.c.start_ms, passages.c.tokens).join_from(passages, schema.turns)
NEWS = Source(Path("/архів/новини.mp3"), "a" * 64)
PRINT = Voiceprint("test", (1.0, 0.0), 20_000, 0.5, 0.8)
HEARD = replace(
    transcript("Добрий вечір.", "У Києві тепло.", "На все добре."), speakers=(Speaker("S1", voiceprint=PRINT),)
)
AGAIN = replace(transcript("Добрий ранок.", "У Львові тепло.", "На все добре."), speakers=HEARD.speakers)


@pytest.fixture
def archive():
    with Archive() as archive:
        archive.store(NEWS, HEARD)
        yield archive


def retype(archive, number, text, draft=None, author="Оля"):
    draft = draft or archive.revisions.draft(1)
    position, turn = list(draft.turns.items())[number]
    new = replace(turn, words=words(text, turn.start_ms))
    return archive.revisions.replace(1, draft.version, range(position, position + 1), [new], author)


def rows(archive, query):
    with archive.database.transaction() as connection:
        return connection.execute(query).all()


def found(archive, word):
    """The starts of the turns under which the index has this word."""
    return [start_ms for start_ms, tokens in rows(archive, INDEXED) if word.lower() in tokens.split()]


def voiceprints(archive):
    return len(rows(archive, select(schema.speakers).where(schema.speakers.c.vector.is_not(None))))


def test_an_edit_is_shown_and_searchable_and_the_machines_rows_stay(archive):
    machines = select(schema.turns).filter_by(transcript_id=1)
    before = rows(archive, machines)
    retype(archive, 1, "У Харкові тепло.")
    assert archive.transcript(1).text == "Добрий вечір.\nУ Харкові тепло.\nНа все добре."
    assert [found(archive, word) for word in ("Харкові", "Києві", "вечір")] == [[1100], [], [0]]
    assert rows(archive, machines) == before
    (revision,) = archive.revisions.history(1)
    assert (revision.author, revision.before, revision.after[0].text) == ("Оля", HEARD.turns[1:2], "У Харкові тепло.")


def test_two_tabs_merge_unless_they_edit_one_turn(archive):
    tab = archive.revisions.draft(1)
    retype(archive, 0, "Добрий день.", tab)
    changes = retype(archive, 2, "Бувайте.", tab, "Іван")
    assert (changes.version, tab.turns | changes.turns) == archive.revisions.draft(1)
    with pytest.raises(ConflictError, match="Оля changed this passage"):
        retype(archive, 0, "Добрий ранок.", tab, "Іван")
    assert archive.transcript(1).text == "Добрий день.\nУ Києві тепло.\nБувайте."


def test_two_insertions_in_one_place_conflict(archive):
    base, missing = archive.revisions.draft(1).version, [Turn("S2", "ru", words("Да."))]
    archive.revisions.replace(1, base, range(0), missing, "Оля")
    with pytest.raises(ConflictError):
        archive.revisions.replace(1, base, range(0), missing, "Іван")
    assert archive.transcript(1).turns == (*missing, *HEARD.turns)


def test_an_edit_of_a_transcript_that_was_made_again_meanwhile(archive):
    tab = archive.revisions.draft(1)
    archive.store(NEWS, AGAIN)
    with pytest.raises(ConflictError, match="another transcript"):
        retype(archive, 0, "Вітаю.", tab)


def test_splitting_on_and_on_makes_room(archive):
    turn = HEARD.turns[1]
    for count in range(30):
        draft = archive.revisions.draft(1)
        at = list(draft.turns)[1]
        archive.revisions.replace(
            1, draft.version, range(at, at + 1), [turn, replace(turn, speaker=f"S{count + 2}")], "Оля"
        )
    assert [one.speaker for one in archive.transcript(1).turns] == [
        "S1",
        "S1",
        *(f"S{n}" for n in range(31, 1, -1)),
        "S1",
    ]
    archive.revisions.restore(1, None, "Оля")
    assert archive.transcript(1).turns == HEARD.turns


@settings(max_examples=20)
@given(st.lists(st.tuples(st.lists(st.text("аб", min_size=1, max_size=2), max_size=14), st.booleans()), max_size=5))
def test_every_revision_can_be_restored_and_the_index_keeps_step(steps):
    with Archive() as archive:
        archive.catalogue.remove([one.id for one in archive.recordings()], with_edits=True)  # the last example's
        own = archive.store(NEWS, HEARD)
        texts = {None: HEARD.turns}

        def check(expected):
            assert archive.transcript(own).turns == expected
            shown = select(schema.turns.c.transcript_id, schema.turns.c.position).where(
                schema.turns.c.transcript_id.in_(schema.shown_transcripts())
            )
            assert set(rows(archive, select(passages.c.transcript_id, passages.c.position))) == set(
                rows(archive, shown)
            )

        for said, keeps_end in steps:
            new = (*(Turn("S1", "uk", words(text)) for text in said), *HEARD.turns[2:] * keeps_end)
            if revision := archive.revisions.revise(own, Transcript(HEARD.duration_ms, new), "Оля", force=True):
                texts[revision.number] = new
            check(new)
        for number, expected in texts.items():
            archive.revisions.restore(own, number, "Оля")
            check(expected)


def test_transcribing_again_keeps_the_edit_until_asked_and_the_history_after(archive):
    archive.voices.name("1:S1", "Ведуча")
    edit = retype(archive, 1, "У Харкові тепло.").version.revision
    edited = archive.transcript(1)
    archive.store(NEWS, AGAIN)
    assert archive.transcript(1) == edited
    change = archive.revisions.restore(1, None, "Іван")
    assert (archive.transcript(1).text, archive.transcript(1).turns[0].speaker) == (AGAIN.text, "Ведуча")
    assert (found(archive, "Львові"), found(archive, "Харкові"), voiceprints(archive)) == ([1100], [], 1)
    assert archive.revisions.restore(1, None, "Іван") is None
    archive.revisions.restore(1, edit, "Оля")
    assert (archive.transcript(1), found(archive, "Львові"), voiceprints(archive)) == (edited, [], 1)
    archive.revisions.restore(1, change.number, "Іван")
    assert archive.transcript(1).text == AGAIN.text
    assert [one.author for one in archive.revisions.history(1)] == ["Оля", "Іван", "Оля", "Іван"]


@pytest.mark.parametrize("who", ["Ведуча", "1:S1"])
def test_forgetting_after_an_edit_leaves_no_voiceprint(archive, who):
    archive.voices.name("1:S1", "Ведуча")
    retype(archive, 0, "Вітаю.")
    assert archive.transcript(1).turns[0].speaker == "Ведуча"
    assert (archive.voices.forget(who), voiceprints(archive)) == (1, 0)


def test_a_speaker_merged_away_can_be_restored(archive):
    second = replace(HEARD, turns=(replace(HEARD.turns[0], speaker="S2"), *HEARD.turns[1:]))
    number = archive.revisions.revise(1, second, "Оля").number
    retype(archive, 0, "Вітаю.")
    archive.voices.merge("1:S2", "1:S1")
    archive.revisions.restore(1, number, "Оля")
    assert archive.transcript(1).turns == second.turns


@pytest.mark.parametrize(
    ("turn", "message"),
    [
        (Turn("Хтось", "uk", words("Так")), "unknown speaker"),
        (Turn("S1", "українська", words("Так")), "language"),
        (Turn("S1", "uk", words("Так ні")[::-1]), "words are not in order"),
        (Turn("S1", "uk", words("Так", 2000)), "turns must be in order"),
        (Turn("S1", "uk", words("Так", 90_000)), "past the recording's end"),
        (Turn("S1", "uk", words("Так\0")), "control character"),
    ],
)
def test_a_senseless_edit_stores_nothing(archive, turn, message):
    with pytest.raises(EditError, match=message):
        archive.revisions.revise(1, replace(HEARD, turns=(turn, *HEARD.turns[1:])), "Оля")
    assert (archive.transcript(1), len(rows(archive, select(schema.transcripts)))) == (HEARD, 1)


def test_other_refusals(archive):
    with pytest.raises(EditError, match="check the id"):
        archive.revisions.revise(1, transcript("Інший запис"), "Оля")
    with pytest.raises(EditError, match="no turn in"):
        archive.revisions.replace(1, archive.revisions.draft(1).version, range(1, 2), [], "Оля")
    with pytest.raises(OptionError, match="no revision 7"):
        archive.revisions.restore(1, 7, "Оля")
    with pytest.raises(OptionError, match="author"):
        retype(archive, 0, "Вітаю.", author=" ")
    with pytest.raises(StorageError, match="recording 2"):
        archive.revisions.history(2)
    retype(archive, 0, "Вітаю.")
    with pytest.raises(ConflictError, match="would undo Оля's edit"):
        archive.revisions.revise(1, HEARD, "Іван")


@pytest.mark.databases("sqlite")
def test_storing_an_edit_costs_the_same_in_a_long_transcript(tmp_path):
    def database_steps(length):
        steps = []
        with Archive(tmp_path / str(length)) as archive:
            archive.store(NEWS, transcript(*["одне слово"] * length))
            retype(archive, 0, "Перше.")
            draft = archive.revisions.draft(1)
            event.listen(
                archive.database._engine,
                "begin",
                lambda c: c.connection.driver_connection.set_progress_handler(lambda: steps.append(1), 10),
            )
            retype(archive, length // 2, "Друге.", draft)
        return len(steps)

    assert database_steps(2000) < 2 * database_steps(20)


def test_the_commands(archive, efir, cli, tmp_path):
    archive.voices.name("1:S1", "Ведуча")
    exported = cli("export", "1", "--format", "json").stdout
    (tmp_path / "a.json").write_text(exported.replace("Києві", "Харкові"), "utf-8-sig")
    assert "Revision 1: 1 turn out, 1 in" in efir("revise", "1", "a.json", "--author", "Оля").stderr
    assert "Nothing differs" in cli("revise", "1", "a.json").stderr
    assert (found(archive, "Харкові"), found(archive, "Києві")) == ([1100], [])
    assert [(w.start_ms, w.end_ms) for w in archive.transcript(1).words] == [
        (w.start_ms, w.end_ms) for w in HEARD.words
    ]
    assert cli("revert", "1", "last").returncode == 2
    assert cli("revert", "1", "machine", LOGNAME="ivan").returncode == 0
    listed = json.loads(cli("history", "1", "--json").stdout)
    assert [(one["author"], one["after"][0]["text"]) for one in listed] == [
        ("Оля", "У Харкові тепло."),
        ("ivan", "У Києві тепло."),
    ]
