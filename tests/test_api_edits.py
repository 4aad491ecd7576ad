from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from random import Random

import pytest
from clients import HEARD, NEWS, draft, edit, refusal, retype, save, texts
from factories import transcript
from servers import Server
from sqlalchemy import delete, insert

from efir import exports
from efir.kb.search.schema import passages, unindexed

pytestmark = pytest.mark.databases("sqlite", "postgres")

FIRST, SECOND, THIRD = 1024, 2048, 3072
AS_HEARD = [turn.text for turn in HEARD.turns]


@pytest.fixture(autouse=True)
def recording(api):
    api.archive.store(NEWS, HEARD)


def laid_over(base, changes):
    turns = {turn["position"]: turn for turn in base["turns"] + changes["turns"]}
    kept = [turns[position] for position in sorted(turns) if position not in changes["gone"]]
    return base | {"version": changes["version"], "speakers": changes["speakers"], "turns": kept}


def history(api, **page):
    return api.get("/recordings/1/revisions", params=page).json()


def hits(api, query):
    return [(hit["start"], hit["snippet"]) for hit in api.get("/search", params={"q": query}).json()]


def test_two_people_on_different_turns_merge(api):
    tab = draft(api)
    retype(api, 0, "Добрий день.", tab)
    changes = retype(api, 2, "Бувайте.", tab).json()
    assert texts(api) == ["Добрий день.", "У Києві тепло.", "Бувайте."]
    assert laid_over(tab, changes) == draft(api)


def test_of_many_at_once_on_one_turn_one_is_stored_and_the_others_are_told(api):
    tab = draft(api)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda text: retype(api, 1, text, tab), ["Раз.", "Два.", "Три.", "Чотири."]))
    stored, *refused = sorted(answers, key=lambda answer: answer.status_code)
    assert texts(api)[1] == stored.json()["turns"][0]["text"]
    assert all("changed this passage meanwhile" in refusal(answer, 409) for answer in refused)


def test_a_save_with_one_stale_edit_stores_none(api):
    tab = draft(api)
    retype(api, 0, "Добрий день.")
    refusal(save(api, tab, edit(FIRST, FIRST + 1, "Ні."), edit(THIRD, THIRD + 1, "Так.")), 409)
    assert texts(api) == ["Добрий день.", *AS_HEARD[1:]]


def test_a_save_sent_again_is_stored_once_even_across_a_restart(api, home):
    tab, insertion = draft(api), edit(SECOND, SECOND, "Вітаю.")
    with Server(home) as server:
        answer = save(server.api, tab, insertion, token="один").json()
    assert save(api, tab, insertion, token="один").json() == answer
    assert (texts(api).count("Вітаю."), len(history(api))) == (1, 1)
    refusal(save(api, tab, insertion, token="інший"), 409)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([edit(FIRST, SECOND, "а"), edit(SECOND, THIRD, "б")], ["а", "б", 2]),
        ([edit(FIRST, SECOND, "а"), edit(SECOND, SECOND, "б")], ["а", "б", 1, 2]),
        ([edit(FIRST, FIRST + 1, "а", "б"), edit(FIRST + 1, FIRST + 1, "в")], ["а", "б", "в", 1, 2]),
        ([edit(SECOND, SECOND, "а"), edit(SECOND, SECOND, "б")], [0, "а", "б", 1, 2]),
        ([edit(SECOND, SECOND, "а"), edit(SECOND, SECOND + 1, "б")], [0, "а", "б", 2]),
        ([edit(0, 0, "а"), edit(SECOND, THIRD), edit(THIRD, THIRD, "б"), edit(9999, 9999, "в")], ["а", 0, "б", 2, "в"]),
        ([edit(0, 9999)], []),
    ],
)
def test_several_edits_make_one_revision(api, edits, expected):
    tab = draft(api)
    changes = save(api, tab, *edits).json()
    assert texts(api) == [AS_HEARD[one] if isinstance(one, int) else one for one in expected]
    assert (laid_over(tab, changes), len(history(api))) == (draft(api), 1)


def test_words_that_pass_between_adjacent_edits_keep_their_times(api):
    tab = draft(api)
    every = [word for turn in tab["turns"] for word in turn["words"]]
    save(api, tab, edit(FIRST, SECOND + 1, every[:1]), edit(THIRD, THIRD + 1, every[1:]))
    assert [turn["words"] for turn in draft(api)["turns"]] == [every[:1], every[1:]]


def test_through_renumbering_changes_bring_any_draft_up_to_date_and_old_versions_stay(api):
    random, drafts, expected = Random(0), [draft(api)], list(AS_HEARD)
    for step in range(25):
        tab = drafts[-1]
        first, at = tab["turns"][0]["position"], random.randrange(1, len(expected))
        position = tab["turns"][at]["position"]
        edits = edit(first + 1, first + 1, f"а{step}", f"б{step}"), edit(position, position + 1, f"в{step}")
        drafts.append(laid_over(tab, save(api, tab, *edits).json()))
        expected[at], expected[1:1] = f"в{step}", [f"а{step}", f"б{step}"]
        assert texts(api) == expected
    for tab in drafts:
        assert laid_over(tab, api.get("/recordings/1/changes", params=tab["version"]).json()) == draft(api)
        assert draft(api, **tab["version"])["turns"] == tab["turns"]


@pytest.mark.parametrize(
    ("edits", "status", "cause"),
    [
        ([edit(5, 6, "а")], 400, "there is no turn"),
        ([edit(5, 5)], 400, "there is no turn"),
        ([edit(SECOND, FIRST, "а")], 400, "not a run of positions"),
        ([edit(SECOND, THIRD, "а"), edit(FIRST, SECOND, "б")], 400, "in order"),
        ([edit(FIRST, SECOND, ["а\nб"])], 400, "line break"),
        ([edit(FIRST, SECOND, [" "])], 400, "blank"),
        ([edit(FIRST, SECOND, [])], 422, "words"),
        ([], 422, "edits"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause_and_leaves_no_trace(api, edits, status, cause):
    tab = draft(api)
    assert cause in refusal(save(api, tab, *edits), status)
    assert (draft(api), api.get("/recordings/1").json()["edited"]) == (tab, False)


def test_a_recording_without_words_can_be_typed_in(api):
    api.archive.store(NEWS, replace(transcript(), duration_ms=5000))
    assert save(api, draft(api), edit(0, 0, "Тиша.")).json()["speakers"][0]["label"] == "S1"
    assert texts(api) == ["Тиша."]


def test_a_new_transcription_refuses_the_old_draft_but_never_hides_edits(api):
    tab = draft(api)
    api.archive.store(NEWS, transcript("Добрий ранок."))
    assert "another transcript" in refusal(retype(api, 0, "Ні.", tab), 409)
    refusal(api.get("/recordings/1/changes", params=tab["version"]), 409)
    assert texts(api, **tab["version"]) == AS_HEARD
    retype(api, 0, "Добрий день.")
    api.archive.store(NEWS, transcript("Добраніч."))
    assert texts(api) == ["Добрий день."]


def test_a_version_of_another_recording_is_refused(api):
    api.archive.store(NEWS._replace(sha256="b" * 64), HEARD)
    assert "no such version" in refusal(api.get("/recordings/1/transcript", params=draft(api, 2)["version"]), 409)


def test_history_tells_who_changed_what(api):
    retype(api, 1, "У Львові тепло.")
    said = draft(api)["turns"][2]["words"]
    save(api, draft(api), edit(THIRD, THIRD + 1, said[:1], said[1:]))
    save(api, draft(api), edit(THIRD, 9999, said))
    for change in ({"speaker": "S2"}, {"language": "ru"}, {"words": [said[0] | {"confidence": 1}, *said[1:]]}):
        turn = draft(api)["turns"][2] | change
        save(api, draft(api), {"start": THIRD, "stop": THIRD + 1, "turns": [turn]})
    revisions = history(api)
    kinds = [one["kind"] for revision in revisions for one in revision["differences"]]
    assert kinds == ["checked", "language", "speaker", "joined", "split", "words"]
    assert revisions[-1]["differences"] == [
        {"kind": "words", "start": 1.4, "lead": "У", "before": "Києві", "after": "Львові", "tail": "тепло."}
    ]
    assert {revision["author"] for revision in revisions} == {api.archive.revisions.history(1)[0].author}
    assert history(api, before=revisions[1]["number"], limit=2) == revisions[2:4]


def test_any_revision_is_restored_and_open_editors_follow(api):
    states = {None: draft(api)}
    for edits in ([edit(FIRST, SECOND, "а", "б")], [edit(SECOND, 9999)]):
        number = save(api, draft(api), *edits).json()["version"]["revision"]
        states[number] = draft(api)
    for revision in (1, None, 2):
        tab = draft(api)
        assert api.post("/recordings/1/revisions", json={"revision": revision}).status_code == 204
        changes = api.get("/recordings/1/changes", params=tab["version"]).json()
        assert laid_over(tab, changes)["turns"] == draft(api)["turns"] == states[revision]["turns"]
    assert "no revision 99" in refusal(api.post("/recordings/1/revisions", json={"revision": 99}), 400)


def test_exports_and_search_show_an_edit_at_once(api):
    retype(api, 1, "У Харкові тепло.")
    for format in (name for name, format in exports.FORMATS.items() if name != "rttm" and not format.is_binary):
        exported = api.get("/recordings/1/export", params={"format": format}).text.lower()
        assert "харкові" in exported and "києві" not in exported
    assert [len(hits(api, query)) for query in ("Харків", "Київ", "вечір", "все")] == [1, 0, 1, 1]
    assert hits(api, "Харків") == [(1.4, "У Харкові тепло.")]
    assert "Харкові" in api.get("/search.csv", params={"q": "Харків"}).text
    assert api.get("/mentions", params={"q": "Харків"}).json()[0]["mentions"] == 1


def test_a_transcript_that_is_edited_before_it_was_ever_indexed_is_found_once(api):
    with api.archive.database.transaction(writes=True) as connection:
        connection.execute(delete(passages))
        connection.execute(insert(unindexed).values(transcript_id=1))
    retype(api, 1, "У Харкові тепло.")
    assert [len(hits(api, query)) for query in ("Харків", "Київ", "вечір")] == [1, 0, 1]


def test_among_stale_editors_no_save_takes_away_what_its_author_had_not_seen(api):
    random, tabs, expected = Random(0), [draft(api)] * 3, set(AS_HEARD)
    for step in range(60):
        tab = tabs[who := random.randrange(len(tabs))]
        positions = [-1, *(turn["position"] for turn in tab["turns"])]
        at = random.randrange(len(positions))
        old = tab["turns"][at : at + random.randrange(3)]
        new = [f"а{step}б{part}" for part in range(random.randrange(not old, 4))]
        run = (old[0]["position"], old[-1]["position"] + 1) if old else (positions[at] + 1,) * 2
        if (answer := save(api, tab, edit(*run, *new))).status_code == 409:
            tabs[who] = draft(api)
            continue
        replaced = {turn["text"] for turn in old}
        assert replaced <= expected
        tabs[who], expected = laid_over(tab, answer.json()), expected - replaced | set(new)
        assert tabs[who] == draft(api) and sorted(texts(api)) == sorted(expected)
