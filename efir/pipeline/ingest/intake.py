"""Tells which recording each file is, reading only the files that are new or changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from efir.errors import MediaError, counted
from efir.kb.catalogue import FACTS, UNREADABLE, Catalogue, Listing
from efir.kb.source import Source, Stamp, is_there
from efir.pipeline.ingest.reach import UnmountedError, is_unmounted
from efir.pipeline.manifest import Entry


class Taken(NamedTuple):
    listing: Listing
    size: int  # of the file, or 0 if it was not among those that `Intake.unread_bytes` counted
    is_repeat: bool  # another file of this run is the same recording


class Intake:
    def __init__(
        self,
        catalogue: Catalogue,
        entries: Sequence[Entry],
        defaults: Mapping[str, str],
        *,
        redo: bool,
        note: Callable[[str], None] = lambda _: None,
    ) -> None:
        """`note` hears of copies and moves once, in the run that finds them."""
        self._defaults, self._note = defaults, note
        self._catalogue, self._entries, self._redo = catalogue, entries, redo
        self._stamps = {}
        for entry in entries:
            with suppress(MediaError):
                self._stamps[entry.path] = Stamp.of(entry.path)
        self._files = catalogue.files()
        self._known = {path: one for path, (stamp, one) in self._files.items() if self._stamps.get(path) == stamp}
        self._listings = {listing.id: listing for listing in catalogue.listings()}
        self._settled = {one for one, listing in self._listings.items() if listing.state in ("done", "failed")}
        if redo:
            known = [self._listings[one] for one in set(self._known.values()) if one in self._listings]
            # A recording that waits with a transcript means that such a run was cut short, and this one carries it on.
            if not any(one.id not in self._settled and one.duration_ms is not None for one in known):
                self._queue({one.id for one in known})

    @property
    def unread_bytes(self) -> int:
        """Of the files that may need work."""
        return sum(self._size(entry) for entry in self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Taken]:
        seen: set[int] = set()
        moved: set[int] = set()
        known_ids = set(self._known.values())
        for entry in self._entries:
            size, facts = self._size(entry), {name: value for name in FACTS if (value := getattr(entry, name))}
            listing = self._listings.get(self._known.get(entry.path, 0))
            if listing is None or not is_there(listing.path):
                listing = self._registered(entry, facts)
                if listing.path != entry.path and self._files.get(entry.path, (UNREADABLE, 0))[1] != listing.id:
                    self._note(f"{entry.path}: the same as recording {listing.id}")
                elif self._listings.get(listing.id, listing).path != listing.path:
                    moved.add(listing.id)
                if self._redo and listing.id in self._settled and listing.id not in known_ids:
                    self._queue({listing.id})
                    listing = listing._replace(state="queued")
            elif listing.id not in seen and any(getattr(listing, name) != value for name, value in facts.items()):
                self._catalogue.describe(listing.id, facts)
            lacking = (name for name in self._defaults if not (getattr(listing, name) or name in facts))
            if added := {name: self._defaults[name] for name in lacking if listing.id not in seen}:
                self._catalogue.describe(listing.id, added)
            yield Taken(listing, size, listing.id in seen)
            seen.add(listing.id)
        if moved:
            self._note(f"Found {counted(len(moved), 'recording')} at a new place; the archive now points there.")

    def _registered(self, entry: Entry, facts: dict[str, str]) -> Listing:
        try:
            stamp = Stamp.of(entry.path)
            recording_id = self._catalogue.register(Source.from_file(entry.path), stamp, facts)
        except MediaError as error:
            self._catalogue.media.check(entry.path)
            stamp, earlier_id = self._files.get(entry.path, (UNREADABLE, 0))
            earlier = self._listings.get(earlier_id)
            if is_unmounted(entry.path) and not self._catalogue.media.is_upload(entry.path):
                if earlier and stamp != UNREADABLE:
                    return earlier
                if entry.path in self._stamps:  # it was there when the run began, and so were all that follow
                    raise UnmountedError(entry.path) from error
            if earlier and earlier.duration_ms is not None:  # if it is done, its tape may be back on the shelf
                self._catalogue.fail(recording_id := earlier.id, str(error), is_unread=True)
            else:
                recording_id = self._catalogue.register_unreadable(entry.path, str(error), facts)
        return self._catalogue.listings(recording_id)[0]

    def _queue(self, recording_ids: set[int]) -> None:
        self._catalogue.queue(recording_ids)
        self._settled -= recording_ids
        self._listings |= {one: self._listings[one]._replace(state="queued") for one in recording_ids}

    def _size(self, entry: Entry) -> int:
        is_wanted = entry.path in self._stamps and self._known.get(entry.path) not in self._settled
        return self._stamps[entry.path].size if is_wanted else 0
