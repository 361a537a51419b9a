"""The one poll path: read a source, then store its stories, deliveries and next poll in one transaction.

For a source with full text the deliveries follow in a second one, once the new stories' pages are read.

The transaction decides from what is stored under the source's lock. So a poll that is repeated, or that
overlaps another of the same source, queues nothing twice.
"""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from time import monotonic

from feedwright.deliver.outlets import Outlets
from feedwright.extraction.spec import Hint
from feedwright.model.delivery import Channel
from feedwright.model.errors import FeedwrightError, InputError, MissingExtraError
from feedwright.model.secrets import redact
from feedwright.model.source import PollState, Source
from feedwright.pipeline.definition import FeedDefinition, has_full_text
from feedwright.pipeline.full_text import FullText
from feedwright.pipeline.pages import PageLoader
from feedwright.pipeline.steps import Pipeline
from feedwright.settings import Settings
from feedwright.store import Connection, Store, StoreError, arrivals, sources, stories
from feedwright.store.stories import News
from feedwright.watch.alerts import Alert, gap_alert, health_alerts, held_back_alert
from feedwright.watch.archivist import Archivist
from feedwright.watch.health import Fault, after_fault, fault_of
from feedwright.watch.messages import Offer, Queueing
from feedwright.watch.reading import Reading, read_source, shows_other_items
from feedwright.watch.recording import Recorded, record_reading
from feedwright.watch.schedule import Pace, poll_wait, turn_wait, turned_back
from feedwright.watch.texts import Due, add_texts

log = logging.getLogger(__name__)

NOTICE = logging.WARNING + 1
"""For what a user must be told although nothing is wrong."""
logging.addLevelName(NOTICE, "NOTICE")
_WAITS_FOR_EVERY_PAGE = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class PollPlan:
    scheduled: bool = True
    """The source's regular poll, with its own channels and interval. Any other leaves its schedule alone."""
    interval: float | None = None
    """For a source that has none of its own. None adapts."""
    backfill: int | None = None
    """How many of the items from a channel's first poll it is sent."""
    hint: Hint | None = None
    """Points at the list, for as long as none has been learned."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Polled:
    source: Source
    wait: float
    """Seconds until the source should be polled again."""
    failed: bool
    queued: int = 0
    baselines: Sequence[str] = ()
    held_back: int = 0
    alerts: Sequence[Alert] = ()
    """What the user is told, in the log and on the alert channel."""
    channels: Sequence[Channel] = ()
    """Those that the page's news is for. Empty if it could not be read."""


class Poller:
    def __init__(
        self,
        store: Store,
        pipeline: Pipeline,
        settings: Settings,
        outlets: Outlets | None = None,
        plan: PollPlan | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """Without `outlets`, stories are only stored. Channels get them at their own watcher's next poll."""
        self._store, self._pipeline, self._settings = store, pipeline, settings
        self._outlets, self._plan, self._clock = outlets, plan or PollPlan(), clock
        full_text = FullText(PageLoader(pipeline.pages.fetcher), pipeline.executor)
        self.fetcher = pipeline.pages.fetcher
        self.archivist = Archivist(store, full_text, settings, clock)
        self._refresh_at = 0.0
        # SQLite has one writer. Polls queue here, so that a sender waits behind one of them and not behind all.
        self._writing = asyncio.Semaphore(settings.watch_concurrency if store.is_shared else 1)

    async def poll(self, source_id: int, *, only_if_due: bool = False) -> Polled | None:
        """None if the source was removed or changed meanwhile, or is not due. Only a failure of the store raises."""
        polled = await self.poll_page(source_id, only_if_due=only_if_due)
        return polled and await self.add_texts(polled)

    async def poll_page(self, source_id: int, *, only_if_due: bool = False) -> Polled | None:
        """The first half of a poll, after which the headlines are served."""
        source, now = await self._store.read(sources.get_source, source_id), self._clock()
        if source and turned_back(source.state, now) is not source.state:
            source = await self._store.write(_turn_back, source_id, now)
        if source is None:
            return None
        state = source.state
        if only_if_due and not (state.next_poll_at and state.next_poll_at <= now):
            return None
        if state.hold_until and now < state.hold_until:
            log.warning(
                "%s is left alone until %s. %s", source.label, f"{state.hold_until:%F %R} UTC", state.error
            )
            return Polled(source=source, wait=(state.hold_until - now).total_seconds(), failed=True)

        # A schedule's polls come by the hundred, and one look at the channels serves them all.
        if self._outlets and not (only_if_due and monotonic() < self._refresh_at):
            self._refresh_at = monotonic() + 1
            await self._outlets.refresh()
        channels, all_usable = self._channels(source)
        try:
            definition = replace(FeedDefinition.of_source(source, self._settings), hint=self._plan.hint)
            reading = await read_source(source, definition, self._pipeline, self._store, now)
            if channels and reading.interruption and _needs_every_page(state, reading):
                raise reading.interruption
            async with self._writing:
                polled = await self._store.write(self._record, source, reading, channels)
        except StoreError:
            raise
        except Exception as error:  # The boundary that keeps one source from ending the watch of all.
            log.debug("Reading %s raised:", source.label, exc_info=True)
            async with self._writing:
                polled = await self._store.write(self._record, source, self._fault(source, error), [])
        if polled:
            _report(polled)
        return polled if all_usable or not polled else replace(polled, failed=True)

    async def add_texts(self, polled: Polled) -> Polled:
        """The second half: the texts that channels wait for, their messages, then the texts of the feed."""
        source = polled.source
        # While a site is down, its stories' tries are not used up.
        is_down = source.state.failures and source.state.trouble != "empty"
        if is_down or not has_full_text(source.options, self._settings):
            return polled
        channels = polled.channels

        def awaited(connection: Connection) -> list[News]:
            now, current = self._clock(), sources.get_source(connection, source.id) or source
            offers = (Offer.of(connection, current, one, self._plan.backfill, now) for one in channels)
            unsent = {one.id: one for offer in offers for one in (*offer.backfill, *offer.news)}
            return [one for one in unsent.values() if one.text.is_due(now)]

        def served(connection: Connection) -> list[News]:
            return stories.lacking_text(connection, source.id, self._settings.feed_max_items, self._clock())

        tried: set[int] = set()
        is_sound = await self._try_texts(source, awaited, tried)
        if channels:
            polled = await self._store.write(self._offer_late, polled)
            _report_queueing(polled)
        # Nobody is served an address that was only named to `watch`.
        if is_sound and (source.saved or not channels):
            is_sound = await self._try_texts(source, served, tried)
        return polled if is_sound else replace(polled, failed=True)

    async def _try_texts(self, source: Source, due: Due, tried: set[int]) -> bool:
        try:
            await add_texts(self.archivist, source, due, tried)
        except (InputError, MissingExtraError) as error:
            _log_error(source, error)
            return False
        return True

    def _channels(self, source: Source) -> tuple[list[Channel], bool]:
        """A channel that cannot be built does not stop the poll: it catches up once it is mended."""
        if self._outlets is None:
            return [], True
        if not (self._plan.scheduled and source.options.channels):
            return self._outlets.defaults, True
        channels = []
        for name in source.options.channels:
            try:
                channels.append(self._outlets.get(name))
            except FeedwrightError as error:
                _log_error(source, error)
        return channels, len(channels) == len(source.options.channels)

    def _fault(self, source: Source, error: Exception) -> Fault:
        if isinstance(error, FeedwrightError):
            fault = fault_of(error)
        else:
            message = f"Unexpected {type(error).__name__}: {error}"
            fault = Fault("failing", message, "Run with -vv for the details.")
        secrets = [*self._settings.secrets(), *source.options.headers.values()]
        return replace(fault, message=redact(fault.message, secrets))

    def _record(
        self, connection: Connection, polled: Source, outcome: Reading | Fault, channels: list[Channel]
    ) -> Polled | None:
        """The poll's transaction: its stories, then its next poll, its messages and its alerts."""
        source, now = sources.get_source(connection, polled.id, lock=True), self._clock()
        if source is None or (source.url, source.options) != (polled.url, polled.options):
            return None  # What was read is not what the source now stands for.
        max_age = None
        if isinstance(outcome, Fault):
            recorded = Recorded(after_fault(source.state, outcome, now), failed=True)
        else:
            recorded = record_reading(connection, source, outcome, now)
            max_age = outcome.response.max_age if outcome.response else None
            if recorded.state.revision != source.state.revision:
                arrivals.note_poll(
                    connection, source, now, has_full_text=has_full_text(source.options, self._settings)
                )

        state = recorded.state
        wait = poll_wait(state, self._pace(source), now, max_age=max_age, seed=source.id)
        if isinstance(outcome, Fault) and not outcome.was_asked:
            wait = min(wait, turn_wait(outcome.retry_after or 0, source.id))
        state = replace(state, next_poll_at=self._next_poll(source, state, now, wait))

        queueing = Queueing(connection, replace(source, state=state), self._settings, now)
        if not has_full_text(source.options, self._settings):
            state = queueing.offer_all(channels, self._plan.backfill)
        sources.save_state(connection, source, state)
        saved = replace(source, state=state)

        alerts: list[Alert] = []
        if self._outlets and self._outlets.alerts:
            state, alerts = health_alerts(connection, source, state, self._settings.alert_after_failures, now)
            sources.save_state(connection, saved, state)
        # With no channel, nothing would have been sent anyway.
        held_back = recorded.held_back + queueing.passed_over if channels else 0
        if held_back:
            alerts.append(held_back_alert(held_back, source.slug))
        if recorded.gap:
            alerts.append(gap_alert(recorded.gap))
        elif channels and recorded.has_turned_over and not held_back:
            log.log(NOTICE, "%s: every item is new, so others may have come and gone unseen.", source.label)
        self._announce(queueing, alerts)
        return Polled(
            source=replace(source, state=state),
            wait=wait,
            failed=recorded.failed,
            queued=queueing.queued,
            baselines=queueing.baselines,
            held_back=held_back,
            alerts=alerts,
            channels=channels,
        )

    def _offer_late(self, connection: Connection, polled: Polled) -> Polled:
        source = sources.get_source(connection, polled.source.id, lock=True)
        if source is None:
            return polled
        queueing = Queueing(connection, source, self._settings, self._clock())
        state = queueing.offer_all(polled.channels, self._plan.backfill)
        alerts = [held_back_alert(queueing.passed_over, source.slug)] if queueing.passed_over else []
        self._announce(queueing, alerts)
        sources.save_state(connection, source, state)
        return replace(
            polled,
            source=replace(source, state=state),
            queued=polled.queued + queueing.queued,
            baselines=queueing.baselines,
            held_back=queueing.passed_over,
            alerts=alerts,
        )

    def _announce(self, queueing: Queueing, alerts: Sequence[Alert]) -> None:
        if self._outlets and self._outlets.alerts:
            for alert in alerts:
                queueing.announce(self._outlets.alerts, alert)

    def _pace(self, source: Source) -> Pace:
        own = source.options.interval if self._plan.scheduled else None
        settings = self._settings
        fixed = self._plan.interval if own is None else own
        return Pace(fixed=fixed, shortest=settings.watch_min_interval, longest=settings.watch_max_interval)

    def _next_poll(self, source: Source, state: PollState, now: datetime, wait: float) -> datetime | None:
        if not source.saved or source.paused:
            return None
        if self._plan.scheduled:
            return now + timedelta(seconds=wait)
        # The regular poll must still come, for the source's own channels, but not within a server's hold.
        return state.next_poll_at and max(state.next_poll_at, state.hold_until or state.next_poll_at)


def _turn_back(connection: Connection, source_id: int, now: datetime) -> Source | None:
    """Undo what a clock that was ahead has left."""
    source = sources.get_source(connection, source_id, lock=True)
    if source is None or (state := turned_back(source.state, now)) is source.state:
        return source
    stories.turn_back(connection, source_id, now, state.last_success_at or now)
    sources.save_state(connection, source, state)
    return replace(source, state=state)


def _needs_every_page(state: PollState, reading: Reading) -> bool:
    """The stories of a page that a first look misses would be sent as new at the next."""
    is_first_look = shows_other_items(state.options_digest, reading.options_digest)
    return is_first_look and state.failures < _WAITS_FOR_EVERY_PAGE


def _report(polled: Polled) -> None:
    source, state = polled.source, polled.source.state
    if state.failures or (polled.failed and state.error):
        extra = {"code": state.trouble or "host_busy", "hint": state.error_hint or ""}
        is_named = (state.error or "").startswith(f"{source.label} ")
        log.warning("%s%s", "" if is_named else f"{source.label}: ", state.error, extra=extra)
    elif log.isEnabledFor(logging.INFO):
        log.info("%s: %d queued, next poll in %.0f s.", source.label, polled.queued, polled.wait)
    _report_queueing(polled)


def _log_error(source: Source, error: FeedwrightError) -> None:
    log.error("%s: %s", source.label, error.message, extra={"code": error.code, "hint": error.hint})


def _report_queueing(polled: Polled) -> None:
    source, state = polled.source, polled.source.state
    if polled.baselines and state.item_count:
        message = (
            "%s: recorded %d items as the baseline and sent none to %s. `watch --backfill all` sends them."
        )
        log.log(NOTICE, message, source.label, state.item_count, ", ".join(polled.baselines))
    for alert in polled.alerts:
        log.log(NOTICE, "%s %s. %s", alert.subject or source.label, alert.headline, alert.text)
