"""The commands of a batch run: `ingest` and `retry`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from efir.cli import options
from efir.cli.messages import say
from efir.errors import EfirError, OptionError, StorageError, counted
from efir.settings import Settings
from efir.transcript import short_clock

if TYPE_CHECKING:
    from efir.kb import Archive
    from efir.kb.catalogue import Listing
    from efir.pipeline.ingest.run import Tally
    from efir.pipeline.manifest import Entry

Timeout = Annotated[float, Option(min=1, help="Seconds without progress after which a file counts as hung.")]
Queue = Annotated[bool, Option("--queue", help="Leave the work to `efir worker`, with its own settings.")]


@options.with_settings
def ingest(
    names: Annotated[list[str], Argument(metavar="PATH...", help="Media, folders, CSV manifests and s3:// URLs.")],
    settings: Settings,
    redo: Annotated[bool, Option("--redo", help="Also transcribe again what is done or failed.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep following the folders until interrupted.")] = False,
    settle: Annotated[float, Option(min=0, help="With --watch, the seconds for which a file must not change.")] = 30,
    name_pattern: Annotated[str | None, Option(help="The air time in file names, such as %Y%m%d_%H%M.")] = None,
    date_order: Annotated[Literal["dmy", "mdy"] | None, Option(help="For a manifest's dates like 01/02/2024.")] = None,
    channel_name: Annotated[str | None, Option(help="The broadcaster, for recordings that have none.")] = None,
    programme: Annotated[str | None, Option(help="The programme, for recordings that have none.")] = None,
    timeout: Timeout = 300,
    queue: Queue = False,
) -> None:
    """Transcribe into the archive whatever it does not have yet. If stopped, the same command carries on."""
    from efir.air_time import checked_pattern
    from efir.kb import Archive
    from efir.kb.bucket import located
    from efir.pipeline.ingest.discovery import Inputs, arrivals

    paths = [located(name) for name in names]
    _check_settings(settings, queue)
    if watch and redo:
        raise OptionError("--redo cannot go with --watch; run it first")
    for path in paths if watch else ():
        try:
            if not path.exists():
                path.stat()  # names the cause, which `exists` hides
        except FileNotFoundError as error:
            raise OptionError(f"cannot watch {path}: it does not exist") from error
        except OSError as error:
            raise StorageError(f"cannot watch {path}: {error.strerror}") from error
    if name_pattern:
        checked_pattern(name_pattern)
    inputs = Inputs(paths, name_pattern, date_order)
    defaults = {name: value for name, value in (("channel", channel_name), ("programme", programme)) if value}
    batches: Iterable[Sequence[Entry]] = arrivals(inputs, settle, say) if watch else [inputs.entries(say)]
    if batches == [[]]:
        raise EfirError("found no media")
    with Archive() as archive:
        if queue:
            _submit(archive, batches, redo, defaults)
        else:
            _run(archive, batches, settings, redo, timeout, defaults)


@options.with_settings
def retry(
    settings: Settings,
    recordings: Annotated[list[int] | None, Argument(metavar="[ID]...", help="[default: all failed or queued]")] = None,
    timeout: Timeout = 300,
    queue: Queue = False,
) -> None:
    """Try failed recordings again, and finish those that a stopped run left queued."""
    from efir.kb import Archive
    from efir.pipeline.manifest import Entry
    from efir.pipeline.queue.joining import enqueue

    _check_settings(settings, queue)
    with Archive() as archive:
        open_ones = {one.id: one for one in archive.catalogue.not_done()}
        if unknown := [one for one in recordings or () if one not in open_ones]:
            raise StorageError(f"recording {unknown[0]} is neither failed nor queued; see `efir status`")
        chosen = [open_ones[one] for one in recordings or open_ones]
        archive.catalogue.queue([one.id for one in chosen if one.state == "failed"])
        if queue:
            enqueue(archive, [one.id for one in chosen])
            say(f"{counted(len(chosen), 'recording')} queued for workers.")
        else:
            _run(archive, [[Entry(one.path) for one in chosen]], settings, False, timeout, {})


def _check_settings(settings: Settings, is_queued: bool) -> None:
    if is_queued and settings != Settings():
        say("efir: with --queue, the options of transcription are those of `efir worker`; these are not used")


def _submit(archive: Archive, batches: Iterable[Sequence[Entry]], redo: bool, defaults: dict[str, str]) -> None:
    from efir.pipeline.queue.joining import submit

    states = Counter[str]()

    def count(listing: Listing) -> None:
        states[listing.state] += 1
        if listing.state != "done":
            _report(listing)

    submit(archive, batches, defaults, redo=redo, on_taken=count, note=say)
    queued = counted(states["queued"] + states["running"], "recording")
    failed = f", {states['failed']} failed (`efir retry --queue` tries them again)" * bool(states["failed"])
    say(f"{queued} queued for workers, {states['done']} already in the archive{failed}.")
    raise Exit(1 if states["failed"] else 0)


def _run(
    archive: Archive,
    batches: Iterable[Sequence[Entry]],
    settings: Settings,
    redo: bool,
    timeout_s: float,
    defaults: dict[str, str],
) -> None:
    from efir.cli.bars import Bars
    from efir.pipeline.ingest import run

    try:
        with Bars() as bars:

            def show(tally: Tally) -> None:
                bars.show("Archive", tally.done_bytes / max(tally.total_bytes, 1), _figures(tally))

            tally = run.ingest(
                archive,
                batches,
                settings,
                defaults=defaults,
                redo=redo,
                timeout_s=timeout_s,
                on_settled=_report,
                on_tally=show,
                progress=bars,
                note=say,
            )
    except KeyboardInterrupt:
        say("efir: interrupted; what is done is stored, and the same command carries on")
        raise
    failed = f", {len(tally.failed)} failed (`efir retry` tries them again)" * bool(tally.failed)
    say(f"{counted(tally.done, 'recording')} transcribed, {tally.skipped} already in the archive{failed}.")
    raise Exit(1 if tally.failed else 0)


def _report(listing: Listing) -> None:
    if listing.state == "failed":
        say(f"efir: {listing.path}: {listing.error} (recording {listing.id})")
    else:
        say(f"{listing.path}: recording {listing.id}" + "; its edits are kept, and stay shown" * listing.is_edited)


def _figures(tally: Tally) -> str:
    figures = [f"{tally.done + tally.skipped + len(tally.failed)} of {counted(tally.files, 'file')}"]
    if tally.done_bytes and tally.busy_s >= 1:
        left_s = tally.busy_s * max(tally.total_bytes - tally.done_bytes, 0) / tally.done_bytes
        figures += [
            f"{tally.audio_ms / 1000 / tally.busy_s:.1f}x real time",
            f"{short_clock(round(1000 * left_s))} left",
        ]
    return ", ".join(figures)
