"""What holds for any date, address, list and spec. The examples are the same on every run."""

import csv
import io
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedwright.extraction.spec import SpecError, dump_spec, parse_spec
from feedwright.extraction.spec.files import spec_from_data
from feedwright.model.addresses import normalize_address
from feedwright.model.errors import InputError
from feedwright.model.options import ReadOptions
from feedwright.query.periods import parse_period
from feedwright.settings.values import parse_seconds
from feedwright.watch.lists import parse_source_list

seeded = settings(derandomize=True, max_examples=60, deadline=None)

hosts = st.sampled_from(["town.example", "WWW.Town.example", "bücher.example", "пример.рф", "a.example:8443"])
addresses = st.builds("https://{}/{}a".format, hosts, st.text("ab1é/,;=?&%-_", max_size=12))
names = st.text("Aé新 ,;\t\"'&<", max_size=8).map("Name {}x".format)
words = st.sampled_from(["no", "1.10", "007", "12:30", "~", "2026-03-01", "a: b", "#x"]) | st.text(
    st.characters(exclude_categories=["Cs"]), min_size=1
)


def scrambled(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=10).map("".join)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y"])
@seeded
@given(st.dates(date(1996, 1, 1), date(2026, 12, 31)))
def test_every_spelling_of_a_day_starts_at_its_midnight(spelling, day):
    since, _ = parse_period(day.strftime(spelling), None, ReadOptions(now=datetime(2027, 1, 1, tzinfo=UTC)))
    assert since == datetime(day.year, day.month, day.day, tzinfo=UTC)


@seeded
@given(st.integers(0, 99), st.integers(0, 99), st.sampled_from(["{}h{}m", "{}H {}M", "'{} hours {} min' "]))
def test_every_spelling_of_an_interval_adds_up(hours, minutes, spelling):
    assert parse_seconds(spelling.format(hours, minutes)) == hours * 3600 + minutes * 60


@seeded
@given(addresses, st.sampled_from([" {} ", '"{}"', "<{}>", "\ufeff{}\r", "feed:{}"]))
def test_wrapping_does_not_change_an_address(address, wrapping):
    assert normalize_address(wrapping.format(address)) == normalize_address(address)


@settings(seeded, max_examples=300)
@given(scrambled("http://", "feed:", "a.example", "ü", "[::1]", "80", *"/:@[]?#%. \\"))
def test_typed_text_is_refused_or_gives_an_address_that_stays(text):
    try:
        address = normalize_address(text)
    except InputError:
        return
    assert address.startswith(("http://", "https://"))
    assert normalize_address(address).startswith(address.rstrip(" ?#"))


@seeded
@given(
    st.lists(st.tuples(names, addresses), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_table_that_a_spreadsheet_writes_gives_its_addresses(rows, delimiter, quoting, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([("Name", "URL"), *rows])
    read = [entry.url for entry in parse_source_list(file.getvalue().encode(encoding), "list")]
    assert read == list(dict.fromkeys(normalize_address(address) for _, address in rows))


@seeded
@given(words, words, st.sampled_from([1, 2]), st.sampled_from(["#a", "[b]", "*", "li > a", ".//a[1]"]))
def test_a_saved_spec_loads_the_same_whatever_its_text(title, suffix, version, selector):
    fields = {"title": {"selector": selector, "template": "{}" + suffix}}
    spec = spec_from_data(
        {"version": version, "feed": {"title": title}, "items": {"selector": selector}, "fields": fields}
    )
    assert parse_spec(dump_spec(spec)) == spec


@settings(seeded, max_examples=200)
@given(scrambled("items: ", "selector: ", "\n  ", "&a ", "*a", "!!int ", '"\\UFFFFFFFF"', "li", *"\n[]{},?"))
def test_scrambled_yaml_is_a_spec_or_a_spec_error(text):
    with suppress(SpecError):
        assert parse_spec(text).lists
