"""A live run: one thread takes the stream in, while this one hears it, gives out the words and keeps the tape."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta
from queue import Empty, Queue
from threading import Event, Thread

import numpy as np

from efir.audio import SAMPLES_PER_MS, Samples, duration_ms
from efir.kb import Archive
from efir.pipeline.live.listener import Final, Listener
from efir.pipeline.live.stream import LiveStream
from efir.pipeline.live.tape import Tape
from efir.pipeline.speech import Silero
from efir.pipeline.transcriber import Transcriber

STEP_MS = 1000  # of new audio for each hearing
LONGEST_STEP_MS = 8000  # when it has fallen behind, or the source is faster than real time
BACKLOG = 1200  # blocks, ten minutes; beyond that the source has to wait
OVERTIME_MS = 60_000  # a recording runs on until a sentence ends, for at most this long


def listen(
    archive: Archive,
    transcriber: Transcriber,
    stream: LiveStream,
    *,
    split_ms: int,
    facts: dict[str, str],
    stop: Event,
    on_final: Callable[[Final], None],
    on_filed: Callable[[int], None],
) -> None:
    """Until the stream ends or `stop` is set. However it ends, what was heard is filed."""
    stages, settings, began = transcriber.load(), transcriber.settings, datetime.now().astimezone()
    transcriber.load_the_rest(stages)
    listener, tape = Listener(stages, transcriber.lexicon, settings), Tape(archive, 0, began)
    untaped = np.zeros(0, np.float32)  # it waits until its words are final, so that tapes are cut between words
    faults: list[Exception] = []
    filings: list[Future[None]] = []

    def file(full: Tape) -> None:
        missed, provenance = list(stream.timeline.missed), transcriber.provenance(stages)
        if recording_id := full.file(stages.diarizer, settings.speakers, missed, provenance, facts):
            on_filed(recording_id)

    with ThreadPoolExecutor(1) as clerk:
        try:
            for samples, is_last in _steps(stream.blocks(Silero()), stop, faults):
                untaped = np.concatenate([untaped, samples])
                final = listener.hear(samples, is_last=is_last)
                tape.words += [word for turn in final.turns for word in turn.words]
                tape.segments += final.segments
                settled, untaped = np.split(
                    untaped, [(final.until_ms - tape.start_ms - tape.duration_ms) * SAMPLES_PER_MS]
                )
                tape.add(settled)
                on_final(final)
                is_between = not tape.words or tape.words[-1].ends_sentence
                if tape.duration_ms >= split_ms + OVERTIME_MS * (not is_between) and not is_last:
                    full, tape = tape, Tape(archive, final.until_ms, began + timedelta(milliseconds=final.until_ms))
                    filings.append(clerk.submit(file, full))
        finally:
            tape.add(untaped)
            file(tape)
    for filing in filings:
        filing.result()
    if faults:
        raise faults[0]


def _steps(blocks: Iterable[Samples], stop: Event, faults: list[Exception]) -> Iterator[tuple[Samples, bool]]:
    """All that has arrived since the last step, and whether it is the end."""
    arrived: Queue[Samples | None] = Queue(BACKLOG)

    def take_in() -> None:
        try:
            for block in blocks:
                if stop.is_set():
                    break
                arrived.put(block)
        except Exception as error:
            faults.append(error)
        arrived.put(None)

    Thread(target=take_in, daemon=True).start()
    step, is_last = np.zeros(0, np.float32), False
    while not is_last:
        try:
            block = arrived.get(timeout=0.2)
        except Empty:
            block = None if stop.is_set() else step[:0]
        step, is_last = step if block is None else np.concatenate([step, block]), block is None
        if is_last or duration_ms(step) >= (STEP_MS if arrived.empty() else LONGEST_STEP_MS):
            yield step, is_last
            step = step[:0]
