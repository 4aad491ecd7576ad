"""What only PostgreSQL can get wrong: connections, writers side by side, and a search that must equal SQLite's."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import pytest
from factories import transcript, words
from postgres import program
from shelves import Shelf
from sqlalchemy import func, select

from efir import Archive
from efir.errors import StorageError, UnreachableError
from efir.kb import postgres as backend
from efir.kb.database import Database
from efir.kb.revisions import ConflictError
from efir.kb.schema import recordings
from efir.kb.search import Filters, Search, candidates
from efir.kb.source import Source, Stamp
from efir.transcript import Turn, Word

NEWS = Source(Path("/архів/новини.mp3"), "a" * 64)
on_both = pytest.mark.databases("sqlite", "postgres")


def at_once(count, action):
    """What each call returned or raised."""
    start = Barrier(count)

    def run(number):
        start.wait()
        return action(number)

    with ThreadPoolExecutor(count) as pool:
        return [one.exception() or one.result() for one in [pool.submit(run, number) for number in range(count)]]


def test_an_empty_database_is_migrated_once_by_many(cluster):
    url = cluster.new_database().replace("postgresql:", "postgres:")
    assert at_once(4, lambda _: Database(url=url).close()) == [None] * 4


def test_a_home_that_is_given_means_sqlite(postgres, home):
    with Archive(home) as archive:
        assert not archive.database.is_postgres


@pytest.mark.databases("postgres")
def test_a_stopped_server_is_a_passing_fault(archive, cluster):
    archive.store(NEWS, transcript("Так"))
    cluster.restart()
    assert archive.transcript(1).text == "Так"
    try:
        with pytest.raises(UnreachableError), archive.database.transaction(writes=True) as connection:
            cluster.stop()
            connection.execute(select(recordings))
        with pytest.raises(UnreachableError):
            archive.recordings()
    finally:
        cluster.restart()
    assert archive.transcript(1).text == "Так"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://efir:sesame@127.0.0.1:{}/absent", "does not exist"),
        ("postgresql://efir@127.0.0.1:{}/absent?password=sesame", "does not exist"),
        ("postgresql://efir:open@sesame@127.0.0.1:{}/absent", "%40"),
        ("postgresql://efir:sesame/absent", "write it like"),
        ("efir:sesame@127.0.0.1:{}", "write it like"),
    ],
)
def test_a_wrong_url_is_a_lasting_fault_and_shows_no_password(cluster, url, cause):
    with pytest.raises(StorageError, match=cause) as caught:
        Database(url=url.format(cluster.port))
    assert "sesame" not in str(caught.value) and not isinstance(caught.value, UnreachableError)


def test_libpq_reads_the_conninfo(postgres):
    from psycopg.conninfo import conninfo_to_dict

    with closing(Database(url=postgres.replace("efir@", "efir:a%20b+%40@") + "?application_name=c%20d")) as database:
        read = conninfo_to_dict(database.conninfo)
    assert (read["password"], read["application_name"], read["connect_timeout"]) == ("a b+@", "c d", "10")


@pytest.mark.parametrize("encoding", ["WIN1251", "SQL_ASCII"])
def test_another_encoding_is_refused(cluster, encoding):
    with pytest.raises(StorageError, match=f"is in {encoding}; create one"):
        Database(url=cluster.new_database(f"TEMPLATE template0 ENCODING '{encoding}'"))


def test_a_missing_driver_names_the_extra(postgres, monkeypatch):
    monkeypatch.setattr(backend, "find_spec", lambda _: None)
    with pytest.raises(StorageError, match=r"\.\[postgres\]"):
        Archive()


@on_both
def test_one_of_many_edits_of_a_turn_is_stored(archive):
    archive.store(NEWS, transcript("Так", "Ні"))
    draft = archive.revisions.draft(1)
    run = range(position := min(draft.turns), position + 1)
    ends = at_once(
        6, lambda n: archive.revisions.replace(1, draft.version, run, [Turn("S1", "uk", words(f"{n}"))], "О")
    )
    assert sum(isinstance(end, ConflictError) for end in ends) == 5
    assert len(archive.revisions.history(1)) == 1


@on_both
def test_one_content_is_one_recording_whoever_brings_it(archive):
    def bring(number):
        if number % 2:
            return archive.store(NEWS, transcript("Київ"))
        return archive.catalogue.register(NEWS, Stamp(1, 1), {})

    assert at_once(8, bring) == [1] * 8
    assert len(archive.search.find("Київ").hits) == 1


@pytest.mark.databases("postgres")
def test_a_writer_waits_only_for_its_own_recording(archive):
    for digit in "12":
        archive.store(NEWS._replace(sha256=digit * 64), transcript("Так"))
    with ThreadPoolExecutor() as pool, archive.database.transaction(writes=True, only=1):
        pool.submit(archive.revisions.revise, 2, transcript("Ні"), "Оля", force=True).result(30)
        pool.submit(archive.store, NEWS, transcript("Так")).result(30)
        waiting = [
            pool.submit(archive.revisions.restore, 1, None, "Оля"),
            pool.submit(archive.voices.name, "2:S1", "Я"),
        ]
        for one in waiting:
            with pytest.raises(TimeoutError):
                one.result(0.3)
    assert [one.exception() for one in waiting] == [None, None]


@on_both
def test_a_reader_sees_one_moment(archive):
    count = select(func.count()).select_from(recordings)
    with archive.database.transaction() as connection:
        assert connection.scalar(count) == 0
        archive.store(NEWS, transcript("Так"))
        assert connection.scalar(count) == 0


@on_both
def test_values_beyond_a_databases_limits(archive):
    archive.store(NEWS, transcript(f"нуль\0 {'я' * 3000}"))
    archive.catalogue.describe(1, {"title": "а\0б"})
    assert archive.catalogue.listings([*range(70_000), 2**40])[0].title in ("а\0б", "а\ufffdб")
    assert archive.catalogue.listings(2**40) == archive.revisions.history(1, before=2**40, last=2**40) == []
    assert archive.transcript(1).text.startswith("нуль\0")
    assert len(archive.search.find("нуль").hits) == 1


SAID = """Київ Києві Києва і в на він його як рада ради Верховна Верховної
    25 двадцять п'ять 3,5 12:30 Івано-Франківськ — the"""
QUERIES = """Київ | києві | він | "Верховна Рада" | "він його як" | "і в на він його" | Київ рада | Київ OR рада -він |
    верх* | "і киї*" | 25 | двадцять п'ять | 3,5 | 12:30 | Франківськ | відсоток | "на 15 відсотків" | the | немає |
    рада OR на -і | як OR верх*"""


def test_search_gives_what_sqlite_gives(cluster, postgres, tmp_path, monkeypatch):
    for limit in ("MANY_PASSAGES", "COMMON_PASSAGES"):
        monkeypatch.setattr(candidates, limit, 5)

    def found(archive):
        chance, shelf = random.Random(0), Shelf(archive)
        forms = [(text, "") for text in SAID.split()] + [("15%", "п'ятнадцять відсотків")]

        def turn():
            said = enumerate(chance.choices(forms, k=chance.choice([3, 20, 90])))
            timed = (Word(text, at, at + 1, 0.9, "uk", spoken) for at, (text, spoken) in said)
            return Turn(chance.choice(["S1", "S2"]), chance.choice(["uk", "ru"]), tuple(timed))

        for _ in range(12):
            aired = chance.choice(
                [None, "2022-02-24", "2022-02-24T05:00:00", "2022-02-24T05:00:00+02:00", "2023-01-01"]
            )
            shelf.add(*(turn() for _ in range(chance.randint(1, 4))), air_time=aired)
        archive.revisions.revise(3, transcript("у Києві він"), "Оля", force=True)
        archive.catalogue.remove([5])
        ways = [
            {},
            {"order": "newest"},
            {"order": "oldest", "exact": True},
            {"filters": Filters("S2", until="2022-02")},
        ]
        return {query: [shelf.find(query, limit=None, **way) for way in ways] for query in QUERIES.split("|")}

    with Archive(tmp_path) as on_sqlite, Archive() as on_postgres:
        expected = found(on_sqlite)
        assert found(on_postgres) == expected
        on_postgres.catalogue.remove([one.id for one in on_postgres.recordings()], with_edits=True)
    assert cluster.execute("SELECT * FROM passages_short_tokens", postgres) == []
    assert sum(bool(pages[0].hits) for pages in expected.values()) >= len(expected) - 3


@pytest.mark.databases("postgres")
def test_a_dump_restores_with_its_search(archive, cluster):
    archive.store(NEWS, transcript("У Києві тепло"))
    copy = cluster.new_database()
    dump = subprocess.run([program("pg_dump"), "-Fc", archive.database.conninfo], capture_output=True, check=True)
    subprocess.run([program("pg_restore"), "--exit-on-error", "-d", copy], input=dump.stdout, check=True)
    with closing(Database(url=copy)) as restored:
        assert Search(restored).find('"у Києві"') == archive.search.find('"у Києві"') != ([], False)
