"""The tables as the latest migration leaves them."""

from __future__ import annotations

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, MetaData, Table, Text

from feedwright.model.source import Cursor, Learned, SourceOptions
from feedwright.model.story import Habits
from feedwright.store.columns import ItemJson, Json, Moment, OutsideText, RowId

metadata = MetaData()

sources = Table(
    "sources",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("slug", Text, nullable=False),
    # Digests of the address as the user gave it, and of where it has moved. Either finds the source.
    Column("address_key", Text, nullable=False),
    Column("moved_key", Text),
    Column("url", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("name", OutsideText),
    Column("saved", Boolean, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("typed", Boolean, nullable=False),
    Column("options", Json(SourceOptions), nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    # The rest are the fields of PollState.
    Column("next_poll_at", Moment),
    Column("hold_until", Moment),
    Column("last_poll_at", Moment),
    Column("last_success_at", Moment),
    Column("last_new_at", Moment),
    Column("changed_at", Moment),
    Column("revision", Integer, nullable=False),
    Column("cursors", Json(dict[str, Cursor]), nullable=False),
    Column("etag", OutsideText),
    Column("last_modified", OutsideText),
    Column("verified_at", Moment),
    Column("unverified", Integer, nullable=False, server_default="0"),
    Column("body_digest", Text),
    Column("page_url", OutsideText),
    Column("moved_at", Moment),
    Column("gap_since", Moment),
    Column("reader", Text),
    Column("habits", Json(Habits), nullable=False, server_default="{}"),
    Column("options_digest", Text),
    Column("feed", Json()),
    Column("item_count", Integer, nullable=False),
    Column("post_times", Json(tuple[int, ...]), nullable=False),
    Column("failures", Integer, nullable=False),
    Column("trouble", Text),
    Column("error", OutsideText),
    Column("error_hint", OutsideText),
    Column("error_remedy", OutsideText),
    Column("alerted", Text),
    Column("learned", Json(Learned)),
    Index("sources_by_slug", "slug", unique=True),
    Index("sources_by_address", "address_key", unique=True),
    Index("sources_by_moved_address", "moved_key"),
    Index("sources_due", "next_poll_at", "host"),
    Index("sources_due_on_host", "host", "next_poll_at"),
    Index("sources_by_expiry", "expires_at"),
    Index("sources_by_trouble", "trouble"),
    sqlite_autoincrement=True,
)

# The outages of many sources that were announced and whose end has not been. See store/outages.py.
outages = Table(
    "outages",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("since", Moment, nullable=False),
)

# One row: the latest time that is taken for true. See store/clock.py.
clock = Table(
    "clock",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("believed", Moment, nullable=False),
    Column("doubted", Moment),
)

# A feed's address names its list by this id, so the row is kept for good.
chosen_lists = Table(
    "chosen_lists",
    metadata,
    Column("id", Text, primary_key=True),
    Column("spec", Text, nullable=False),
)

# A tag outlives its last source, so that its feed address never changes.
tags = Table(
    "tags",
    metadata,
    Column("name", Text, primary_key=True),
    Column("slug", Text, nullable=False),
    Index("tags_by_slug", "slug", unique=True),
)

source_tags = Table(
    "source_tags",
    metadata,
    Column("source_id", RowId, ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("tag", Text, ForeignKey("tags.name"), primary_key=True),
    Column("position", Integer, nullable=False),
    Index("source_tags_by_tag", "tag", "source_id"),
)

# Every story that a source ever showed. One without a row in `items` is a tombstone.
stories = Table(
    "stories",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("source_id", RowId, ForeignKey("sources.id", ondelete="CASCADE"), nullable=False),
    Column("id_key", BigInteger, nullable=False),
    Column("link_key", BigInteger),
    Column("serial_key", BigInteger),
    Column("path_key", BigInteger),
    Column("title_key", BigInteger, nullable=False),
    Column("body_key", BigInteger),
    Column("details_key", BigInteger),
    Column("pubdate", Moment),
    Column("version", Integer, nullable=False),
    Column("wordings", Json(tuple[int, ...]), nullable=False),
    Column("first_seen", Moment, nullable=False),
    # Null while the story is on the page, so that an unchanged poll writes nothing here.
    Column("last_seen", Moment),
    Index("stories_by_id_key", "source_id", "id_key"),
    Index("stories_by_link_key", "source_id", "link_key", "title_key"),
    Index("stories_by_last_seen", "source_id", "last_seen"),
    sqlite_autoincrement=True,
)

items = Table(
    "items",
    metadata,
    Column("id", RowId, ForeignKey("stories.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("source_id", RowId, nullable=False),
    Column("uid", OutsideText, nullable=False),
    # Where the archive has it: the item's link, unless that is only a position in the list.
    Column("link", OutsideText, nullable=False),
    Column("shared_key", BigInteger),
    Column("first_seen", Moment, nullable=False),
    # The date that orders a served feed: the item's own, unless it has none or lay in the future.
    Column("listed_at", Moment, nullable=False),
    # The source's revisions at which the item was new, and was last new or edited. 0 is never.
    Column("new_in", Integer, nullable=False),
    Column("news_in", Integer, nullable=False),
    Column("item", ItemJson(), nullable=False),
    Column("text_tries", Integer, nullable=False, server_default="0"),
    Column("text_retry_at", Moment),
    Index("items_newest", "source_id", "listed_at", "id"),
    Index("items_news", "source_id", "news_in"),
    Index("items_by_first_seen", "first_seen"),
)

item_versions = Table(
    "item_versions",
    metadata,
    Column("item_id", RowId, ForeignKey("items.id", ondelete="CASCADE"), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("title", OutsideText, nullable=False),
    Column("link", OutsideText, nullable=False),
    Column("first_seen", Moment, nullable=False),
    # Null for the current version, which was last seen when its story was.
    Column("last_seen", Moment),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", RowId, primary_key=True),
    # The idempotency key. A message that is queued again under it is ignored, even after it was sent.
    Column("key", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("destination", Text, nullable=False),
    Column("source_id", RowId, ForeignKey("sources.id", ondelete="SET NULL")),
    Column("status", Text, nullable=False),
    Column("title", OutsideText, nullable=False),
    # An item with its feed, or a notice. All three are cleared once the message is sent or dropped.
    Column("item", ItemJson()),
    Column("feed", Json()),
    Column("notice", Json()),
    # Joins the items of a digest from its first attempt on.
    Column("batch", Text),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("failing_since", Moment),
    Column("retry_at", Moment),
    Column("error", OutsideText),
    Column("finished_at", Moment),
    Index("outbox_by_key", "key", unique=True),
    Index("outbox_queue", "status", "channel", "destination", "due_at", "id"),
    Index("outbox_by_source", "source_id"),
    Index("outbox_by_finish", "finished_at"),
    sqlite_autoincrement=True,
)

# When a destination's rate rule or Retry-After lets it be sent to again, by any process.
destinations = Table(
    "destinations",
    metadata,
    Column("destination", Text, primary_key=True),
    Column("ready_at", Moment, nullable=False),
)

# The ends of a host's Crawl-delay and Retry-After, by the clock of PostgreSQL. SQLite leaves it empty.
hosts = Table(
    "hosts",
    metadata,
    Column("host", Text, primary_key=True),
    Column("next_visit", Moment),
    Column("paused_until", Moment),
)
