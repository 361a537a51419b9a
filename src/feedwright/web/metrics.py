"""Prometheus metrics. This module needs the `metrics` extra."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from feedwright.run.status import Status

_STATUS_GAUGES = {
    "sources": ("sources", "Saved sources."),
    "paused_sources": ("paused_sources", "Saved sources that are paused."),
    "failing_sources": ("failing_sources", "Sources whose last poll failed or found no items."),
    "due_sources": ("due_sources", "The depth of the polling queue."),
    "polling_lag": ("polling_lag_seconds", "How long the most overdue source has waited."),
    "due_messages": ("due_messages", "The depth of the delivery queue."),
    "delivery_lag": ("delivery_lag_seconds", "How long the oldest due message has waited."),
    "held_messages": ("held_messages", "Messages that wait for their digest's hour."),
    "parked_messages": ("parked_messages", "Messages that were refused or given up on."),
    "workers": ("workers", "Workers connected to the PostgreSQL store."),
}


class Metrics:
    def __init__(self) -> None:
        self._traffic = registry = CollectorRegistry()
        self._process = ProcessCollector(registry=None)
        self._requests = Counter(
            "feedwright_feed_requests", "Requests for feeds.", ["status"], registry=registry
        )
        self._seconds = Histogram("feedwright_feed_seconds", "Time to answer for a feed.", registry=registry)
        self._limited = Counter("feedwright_rate_limited", "Requests refused with 429.", registry=registry)

    def count(self, path: str, status: int, seconds: float) -> None:
        if status == 429:
            self._limited.inc()
        if path == "/feed" or path.startswith(("/s/", "/t/", "/q/")):
            self._requests.labels(status).inc()
            self._seconds.observe(seconds)

    def render(self, status: Status | None, builds: int, memory_bytes: int) -> bytes:
        """`status` is None while the store is down."""
        families = [
            *self._traffic.collect(),
            _gauge("active_feed_builds", "Pages being read for readers.", builds),
            _gauge("feed_memory_bytes", "Rendered feeds in memory.", memory_bytes),
            _gauge("store_up", "Whether the store answers.", status is not None),
            *_status_gauges(status),
            *self._process.collect(),
        ]
        return generate_latest(_Snapshot(families))


@dataclass(frozen=True)
class _Snapshot:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"feedwright_{name}", meaning, value)


def _status_gauges(status: Status | None) -> Iterator[Metric]:
    for field, (name, meaning) in _STATUS_GAUGES.items():
        if (value := getattr(status, field, None)) is not None:
            yield _gauge(name, meaning, value)
