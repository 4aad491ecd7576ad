"""Generates an archive from the text sets, and times searches in it.

python -m benchmarks.search generate DATA HOME --hours 1000
python -m benchmarks.search time HOME
EFIR_DATABASE_URL=postgresql://... python -m benchmarks.search time
"""

import argparse
import math
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

from sqlalchemy import func, insert, select, update

from efir.kb.database import Database
from efir.kb.schema import recordings, speakers, transcripts, turns
from efir.kb.search import Filters, Search
from efir.kb.search.index import index_turns
from efir.kb.search.tokens import spellings
from training.corpus import documents

WORDS_AN_HOUR = 9000
WORD_MS = 3_600_000 // WORDS_AN_HOUR
SPEAKERS = 6
QUERIES = 100  # of each kind
COMMON_WORDS = 20
SQLITE_SIZES = "SELECT name, pgsize FROM dbstat WHERE aggregate = 1"
POSTGRES_SIZES = "SELECT relname, pg_total_relation_size(relid) FROM pg_stat_user_tables"


def generated_turns(data: Path, chance: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Turns of 45 words at the median and 75 on average, some minutes long. The text repeats if it runs out."""
    names = sorted(path.name.split(".")[:2] for path in (data / "text").glob("*.jsonl.xz"))
    found = []
    for source, split in names:
        words, start = " ".join(documents(data, source, split)).split(), 0
        while start < len(words):
            end = start + 1 + int(chance.lognormvariate(3.8, 1))
            found.append((source[:2], " ".join(words[start:end])))
            start = end
    chance.shuffle(found)
    print(f"{sum(text.count(' ') + 1 for _, text in found)} words of text", file=sys.stderr)
    return ((language, text.split()) for language, text in cycle(found))


def generate(data: Path, home: Path, hours: int) -> None:
    """A recording an hour, each indexed in its own transaction, as ingest does. The index is not optimized."""
    chance, database = random.Random(0), Database(home)
    source = generated_turns(data, chance)
    for number in range(1, hours + 1):
        rows, now = [], 0
        while now < 3_600_000:
            language, texts = next(source)
            words = [
                [text, at, at + WORD_MS - 40, 0.912, language, text.lower().strip(".,!?:;«»")]
                for text, at in zip(texts, range(now, now + len(texts) * WORD_MS, WORD_MS), strict=True)
            ]
            turn = {"speaker": f"S{chance.randint(1, SPEAKERS)}", "language": language, "words": words}
            rows.append(
                turn | {"transcript_id": number, "position": len(rows), "start_ms": now, "end_ms": words[-1][2]}
            )
            now += len(texts) * WORD_MS
        aired = datetime(2022, 1, 1) + timedelta(hours=chance.randrange(3 * 365 * 24))
        facts = {
            "channel": f"Канал {number % 5}",
            "programme": f"Програма {number % 40}",
            "air_time": aired.isoformat(),
        }
        made = {"created_at": datetime.now(UTC), "media": {}, "missed": [], "provenance": {"models": []}}
        with database.transaction(writes=True) as connection:
            connection.execute(
                insert(recordings).values(id=number, sha256=f"{number:064}", path=b"/media/%d.mp3" % number, **facts)
            )
            connection.execute(insert(transcripts).values(id=number, recording_id=number, duration_ms=now, **made))
            connection.execute(insert(turns), rows)
            labels = {row["speaker"] for row in rows}
            connection.execute(insert(speakers), [{"transcript_id": number, "label": label} for label in labels])
            connection.execute(update(recordings).filter_by(id=number).values(transcript_id=number))
            index_turns(connection, number)
    database.close()


def sampled_queries(database: Database, chance: random.Random) -> dict[str, list[str]]:
    """Words and phrases as they stand in random turns, so a word is drawn as often as it is said."""
    with database.transaction() as connection:
        hours = connection.scalar(select(func.count()).select_from(recordings))
        chosen = select(turns.c.words).where(
            turns.c.transcript_id.in_(chance.sample(range(1, hours + 1), min(hours, 20)))
        )
        texts = [word[0] for words in connection.scalars(chosen.order_by(*turns.primary_key)) for word in words]
    words = [" ".join(spellings(text)) for text in texts]
    places = [place for place in range(1, len(words) - 8) if all(map(str.isalpha, words[place : place + 8]))]
    names = [
        place
        for place in places
        if texts[place].istitle() and texts[place - 1].islower() and texts[place - 1].isalpha()
    ]
    common = [word for word, _ in Counter(words[place] for place in places).most_common(COMMON_WORDS)]

    def each(among: list[int], query: Callable[[int], str]) -> list[str]:
        return [query(place) for place in chance.sample(among, QUERIES)]

    return {
        "name": each(names, lambda at: words[at]),
        "any word": each(places, lambda at: words[at]),
        "phrase": each(places, lambda at: f'"{" ".join(words[at : at + chance.randint(2, 3)])}"'),
        "name and word": each(names, lambda at: f"{words[at]} {words[at + 4]}"),
        "name OR name -word": each(names, lambda at: f"{words[at]} OR {words[chance.choice(names)]} -{words[at + 1]}"),
        "prefix": each([at for at in places if len(words[at]) > 5], lambda at: f"{words[at][:5]}*"),
        "number": [str(chance.choice([chance.randrange(100), chance.randrange(1900, 2025)])) for _ in range(QUERIES)],
        "common phrase": [f'"{" ".join(chance.choices(common, k=chance.randint(2, 3)))}"' for _ in range(QUERIES)],
    }


def measure(home: Path | None) -> None:
    chance, database = random.Random(1), Database(home)
    search, queries = Search(database), sampled_queries(database, chance)
    search.find("словник")  # loads the dictionaries
    print("| Query | Median, ms | 95th percentile | Slowest | Which |\n|---|---|---|---|---|")

    def row(kind: str, texts: list[str], run: Callable[[str], object]) -> None:
        times = []
        for text in texts:
            started = time.perf_counter()
            run(text)
            times.append((1000 * (time.perf_counter() - started), text))
        times.sort()
        figures = (f"{times[math.ceil(share * len(times)) - 1][0]:.0f}" for share in (0.5, 0.95, 1))
        print(f"| {kind} | {' | '.join(figures)} | {times[-1][1]} |", flush=True)

    for kind, texts in queries.items():
        row(kind, texts, search.find)
    row("name, newest first", queries["name"], partial(search.find, order="newest"))
    narrow = Filters(speaker="S2", language="uk", channel="канал 1", since="2023")
    row("name, four filters", queries["name"], partial(search.find, filters=narrow))
    command = [sys.executable, "-m", "efir", "search", "--json"]
    environment = os.environ | ({"EFIR_HOME": str(home), "EFIR_DATABASE_URL": ""} if home else {})
    run = partial(subprocess.run, env=environment, check=True, capture_output=True)
    row("whole command, name", queries["name"][:20], lambda text: run([*command, text]))
    with database.transaction() as connection:
        hours = connection.scalar(select(func.count()).select_from(recordings))
        sizes = connection.exec_driver_sql(POSTGRES_SIZES if database.is_postgres else SQLITE_SIZES).all()
    index = sum(size for name, size in sizes if "passages" in name)
    print(f"Bytes an hour: {sum(size for _, size in sizes) // hours}, of which the search's {index // hours}")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    generating = commands.add_parser("generate")
    generating.add_argument("data", type=Path)
    generating.add_argument("home", type=Path)
    generating.add_argument("--hours", type=int, default=100)
    commands.add_parser("time").add_argument("home", type=Path, nargs="?")
    options = parser.parse_args()
    if options.command == "generate":
        generate(options.data, options.home, options.hours)
    else:
        measure(options.home)


if __name__ == "__main__":
    main()
