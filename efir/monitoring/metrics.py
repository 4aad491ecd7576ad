"""The archive's figures in Prometheus's format."""

from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from efir.kb import Archive
from efir.monitoring.figures import Figures, read_figures

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

# All are gauges: a retry or a removal lowers even the totals.
_GAUGES = {
    "queued": ("efir_recordings_queued", "Recordings that wait to be transcribed."),
    "running": ("efir_recordings_running", "Recordings that are being transcribed."),
    "done": ("efir_recordings_done", "Recordings that are finished."),
    "failed": ("efir_recordings_failed", "Recordings that failed and have not been retried."),
    "audio_s": ("efir_audio_done_seconds", "The length of all recordings that have a transcript."),
    "speed": ("efir_speed_ratio", "Seconds of audio finished in a second, lately."),
    "workers": ("efir_workers", "Workers that are alive."),
    "longest_wait_s": ("efir_oldest_queued_seconds", "Since the oldest waiting recording was queued."),
}


def exposition(archive: Archive) -> str:
    return generate_latest(_Gauges(read_figures(archive))).decode()


class _Gauges(Collector):
    def __init__(self, figures: Figures) -> None:
        self._figures = figures

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for field, value in self._figures._asdict().items():
            if value is not None:
                yield GaugeMetricFamily(*_GAUGES[field], value=value)
