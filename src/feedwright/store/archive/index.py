"""The search index: FTS5 in SQLite, a GIN index of tsvectors in PostgreSQL.

Neither database ranks here, because both would score every match. Instead a record also gets tags for the
terms of its title, the terms that it dwells on, its source and its date. A search then asks for the latest
few records of each kind, which costs about the same however large the archive is. Tags for pairs of
short words spare a phrase such as "to be or not" a look at nearly every record.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import pairwise
from typing import Any

from sqlalchemy import ColumnElement, Connection, column, func, select, table, text

from feedwright.model.article import Record, Scope
from feedwright.store.archive.tables import articles
from feedwright.store.archive.terms import Wanted, short_pairs, terms_in, with_characters

# No term of a text has an underscore, so tags cannot be mistaken for words.
_IN_TITLE, _IN_FOCUS, _FIELD_END, _PLACES_LOST = "_t", "_f", "_", "_long"
_FOCUS_USES = 3
_DAY_SHIFTS = (0, 3, 6, 9, 12, 15)
_ENTRY_SHIFTS = (8, 11, 14, 17, 20)
# What a tsvector can hold.
_LAST_PLACE, _PLACES_PER_TERM, _VECTOR_BYTES = 16383, 255, 900_000

_terms = table("article_terms", column("rowid"), column("entry"))


@dataclass(frozen=True, slots=True)
class _Condition:
    sequences: Sequence[Sequence[str]]
    choices: Sequence[Sequence[str]]
    """One term of each must occur."""


def add_entries(connection: Connection, records: Sequence[Record]) -> Sequence[int]:
    """Index the records. Each must be stored with the entry that this gives it, before the next call."""
    if connection.dialect.name == "sqlite":
        first = (connection.scalar(select(func.max(articles.c.entry))) or 0) + 1
        entries: Sequence[int] = range(first, first + len(records))
        statement = "INSERT INTO article_terms (rowid, terms) VALUES (:entry, :terms)"
        terms = [" ".join([*stream, _FIELD_END, *tags]) for stream, tags in map(_stream_and_tags, records)]
    else:
        numbers = select(func.nextval("article_terms_entry_seq"))
        entries = connection.scalars(numbers.select_from(func.generate_series(1, len(records)))).all()
        statement = "INSERT INTO article_terms VALUES (:entry, CAST(:terms AS tsvector))"
        terms = [_vector(entry, *_stream_and_tags(one)) for entry, one in zip(entries, records, strict=True)]
    connection.execute(
        text(statement), [{"entry": n, "terms": t} for n, t in zip(entries, terms, strict=True)]
    )
    return entries


def drop_entry(connection: Connection, entry: int) -> None:
    """FTS5 keeps no copy of the text, so it cannot delete. There the entry stays, and leads to no record."""
    if connection.dialect.name != "sqlite":
        connection.execute(_terms.delete().where(_terms.c.entry == entry))


def candidates(connection: Connection, query: Sequence[Wanted], scope: Scope, each: int) -> set[int]:
    """The ids of the latest `each` records that have the query anywhere, in focus, and in the title."""
    choices = _scope_choices(connection, scope)
    if not all(choices):
        return set()
    latest = _latest_in_sqlite if connection.dialect.name == "sqlite" else _latest_in_postgres
    choices += ([pair] for wanted in query for pair in short_pairs(wanted.sequence))
    # FTS5 would walk to a phrase's next match, whatever else is asked. So pairs alone stand in where they can.
    sequences = [one.sequence for one in query if not all(map(short_pairs, pairwise(one.sequence)))]
    terms = dict.fromkeys(term for wanted in query for term in wanted.terms)
    found: set[int] = set()
    for prefix in ("", _IN_FOCUS, _IN_TITLE):
        condition = _Condition(sequences, [*([prefix + term] for term in terms), *choices])
        ids = latest(connection, condition, dated_within(scope), each)
        found.update(ids)
        if len(ids) < each:
            break  # These are all of their kind, and each later kind is a part of it.
    return found


def dated_within(scope: Scope) -> list[ColumnElement[bool]]:
    since = [articles.c.dated_at >= scope.since] if scope.since else []
    return since + ([articles.c.dated_at <= scope.until] if scope.until else [])


def _latest_in_sqlite(
    connection: Connection, condition: _Condition, exact: list[ColumnElement[bool]], count: int
) -> Sequence[int]:
    phrases = (f'"{" ".join(sequence)}"' for sequence in condition.sequences)
    choices = ("(" + " OR ".join(f'"{term}"' for term in choice) + ")" for choice in condition.choices)
    matches = text("article_terms MATCH :match").bindparams(match=" AND ".join([*phrases, *choices]))
    # Adding nought keeps the planner from starting at the records and asking the index about each.
    joined = _terms.join(articles, articles.c.entry == _terms.c.rowid + 0)
    query = select(articles.c.id).select_from(joined).where(matches, *exact)
    return connection.scalars(query.order_by(_terms.c.rowid.desc()).limit(count)).all()


def _latest_in_postgres(
    connection: Connection, condition: _Condition, exact: list[ColumnElement[bool]], count: int
) -> Sequence[int]:
    """GIN gives every match at once. So this looks among the latest entries, and then among ever more."""
    phrases = (
        f"({' <-> '.join(map(_quoted, one))} | {_quoted(_PLACES_LOST)})" for one in condition.sequences
    )
    required = " & ".join([*phrases, *map(_any_of, condition.choices)])
    connection.execute(text("SET LOCAL enable_seqscan = off"))
    last = connection.scalar(select(func.max(articles.c.entry))) or 0
    blocks = ((shift, last >> shift) for shift in _ENTRY_SHIFTS if last >> shift > 1)
    windows = [f" & {_any_of([f'_e{shift}_{n}', f'_e{shift}_{n - 1}'])}" for shift, n in blocks]
    # The order keeps the planner from walking all entries, and the subquery from joining more than it needs.
    matching = select(_terms.c.entry).where(text("terms @@ CAST(:match AS tsquery)"))
    record = select(articles.c.id).where(articles.c.entry == _terms.c.entry, *exact).scalar_subquery()
    ordered = (
        matching.order_by((_terms.c.entry + 0).desc()).add_columns(record.label("id")).offset(0).subquery()
    )
    query: Any = select(ordered.c.id).where(ordered.c.id.is_not(None)).limit(count)
    for window in [*windows, ""]:
        ids: Sequence[int] = connection.scalars(query, {"match": required + window}).all()
        if len(ids) == count:
            break
    return ids


def _stream_and_tags(record: Record) -> tuple[list[str], list[str]]:
    """The record's terms in order, and those whose place does not matter."""
    title, summary, body = (
        terms_in(part or "") for part in (record.title, record.summary, record.full_content)
    )
    uses, lead = Counter(with_characters(body)), set(with_characters(title + summary))
    stream, day = [*title, _FIELD_END, *summary, _FIELD_END, *body], _day(record.dated_at)
    return stream, [
        *_source_tags(record.source_id, record.source),
        *(f"_d{shift}_{day >> shift}" for shift in _DAY_SHIFTS),
        *(_IN_TITLE + term for term in set(with_characters(title))),
        *(_IN_FOCUS + term for term in lead.union(term for term, n in uses.items() if n >= _FOCUS_USES)),
        *lead.union(uses).difference(stream),
        *set[str]().union(*map(short_pairs, (title, summary, body))),
    ]


def _vector(entry: int, stream: list[str], tags: list[str]) -> str:
    """A tsvector's text. One that cannot hold every term's place says so, and then matches any phrase."""
    tags = [*(f"_e{shift}_{entry >> shift}" for shift in _ENTRY_SHIFTS), *tags]
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, term in enumerate(stream, 1):
        places[term].append(place)
    if len(stream) < _LAST_PLACE and max(map(len, places.values())) <= _PLACES_PER_TERM:
        placed = (f"{_quoted(term)}:{','.join(map(str, at))}" for term, at in places.items())
        return " ".join([*map(_quoted, tags), *placed])
    # With a place, so that a phrase's missing places count as no match rather than as unknown.
    vector = " ".join([f"{_quoted(_PLACES_LOST)}:1", *map(_quoted, [*tags, *places])]).encode()
    return vector[: vector.rfind(b" ", 0, _VECTOR_BYTES) if len(vector) > _VECTOR_BYTES else None].decode()


def _quoted(term: str) -> str:
    return f"'{term}'"


def _any_of(terms: Sequence[str]) -> str:
    return f"({' | '.join(map(_quoted, terms))})"


def _scope_choices(connection: Connection, scope: Scope) -> list[list[str]]:
    choices = [tags] if (tags := _source_tags(scope.source_id, scope.source_name)) else []
    if within := dated_within(scope):
        first, last = (
            connection.scalar(select(end(articles.c.dated_at)).where(*within)) for end in (func.min, func.max)
        )
        choices.append(list(_day_tags(_day(first), _day(last))) if first and last else [])
    return choices


def _source_tags(source_id: int | None, name: str | None) -> list[str]:
    tags = [] if source_id is None else [f"_s{source_id}"]
    return tags + ([f"_n{blake2b(name.encode(errors='replace'), digest_size=8).hexdigest()}"] if name else [])


def _day(moment: datetime) -> int:
    return moment.astimezone(UTC).toordinal()


def _day_tags(first: int, last: int) -> Iterator[str]:
    """The fewest blocks of days that make up the range."""
    while first <= last:
        shift = max(s for s in _DAY_SHIFTS if first % (1 << s) == 0 and first + (1 << s) - 1 <= last)
        yield f"_d{shift}_{first >> shift}"
        first += 1 << shift
