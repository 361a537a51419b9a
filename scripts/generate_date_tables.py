"""Write the date tables from CLDR (through Babel) and date_supplement.toml.

python scripts/generate_date_tables.py [--check]
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import cache
from itertools import takewhile
from pathlib import Path

from babel import Locale, localedata
from babel.core import get_cldr_version
from babel.dates import format_date, format_time, get_datetime_format, tokenize_pattern

from feedwright.dates.vocabulary import TABLES, WORD, fold, is_unspaced, phrase_key

SUPPLEMENT = tomllib.loads(Path(__file__).with_name("date_supplement.toml").read_text(encoding="utf-8"))
COMMON = SUPPLEMENT.pop("common").split()
HOURS_AHEAD = SUPPLEMENT.pop("hours_ahead")
UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
WIDTHS = ("", "-short", "-narrow")
PERIODS = {
    "am": "am",
    "pm": "pm",
    "morning": "am",
    "afternoon": "day",
    "noon": "day",
    "evening": "pm",
    "night": "night",
}
CUE_ROLES = {"day", "age", "ago_before", "ago_after", "past_unit"}
SAMPLE_YEAR, SAMPLE_COUNT = 2025, 3

Entry = tuple[str, str, str]  # role, value, phrase


@cache
def locales_by_language() -> dict[str, list[Locale]]:
    """Languages that have month names of their own, the commonest first."""
    grouped = defaultdict(list)
    for identifier in sorted(localedata.locale_identifiers()):
        locale = Locale.parse(identifier)
        in_use = not locale.variant and locale.script not in ("Dsrt", "Shaw")
        if in_use and locale.months["format"]["wide"][1] != "M01":
            grouped["nb" if locale.language == "no" else locale.language].append(locale)
    return {code: grouped[code] for code in [*COMMON, *sorted(grouped.keys() - set(COMMON))]}


def month_entries(locale: Locale, extra: dict) -> Iterator[Entry]:
    shortened = defaultdict(set)
    is_shortened = locale.language != "en" and (locale.language in COMMON or bool(extra))
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for month, name in locale.months[context][width].items():
                if re.fullmatch("[ivx]+", name, re.IGNORECASE):
                    continue
                forms = [name, *(prefix + name for prefix in words(extra.get("month_prefixes", "")))]
                if width == "wide":
                    forms += [name + ending for ending in words(extra.get("month_endings", ""))]
                    if is_shortened and name.isalpha() and name[0] < "\u0590":
                        shortened[fold(name[:3])].add(month)
                        shortened[fold(name[:4])].add(month)
                yield from (("month", str(month), form) for form in forms)
    # Sites shorten names in more ways than CLDR does.
    yield from (("month", str(*months), name) for name, months in shortened.items() if len(months) == 1)


def weekday_and_period_entries(locale: Locale) -> Iterator[Entry]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            yield from (("weekday", str(day), name) for day, name in locale.days[context][width].items())
    for width in ("wide", "abbreviated"):
        for period, name in locale.day_periods["format"][width].items():
            if (kind := PERIODS.get(period.rstrip("12"))) and (len(name) > 1 or not name.isascii()):
                yield "period", kind, name


def literal_entries(locale: Locale) -> Iterator[Entry]:
    """The fixed words of date and time patterns: "de", "г.", "um"."""
    for length in ("full", "long", "medium"):
        tokens = tokenize_pattern(locale.date_formats[length].pattern)
        last_field = max(index for index, (kind, _) in enumerate(tokens) if kind == "field")
        for index, (kind, text) in enumerate(tokens):
            if kind == "chars":
                closes_year = index > last_field and tokens[last_field][1][0] == "y"
                yield from (("year_mark" if closes_year else "of", "", word) for word in text.split())
        joints = [
            text for kind, text in tokenize_pattern(locale.time_formats[length].pattern) if kind == "chars"
        ]
        for patterns in (locale.datetime_formats, locale._data["datetime_formats_relative"]):
            joints += re.split(r"\{\d\}", patterns.get(length, "").replace("'", ""))
        yield from (("at", "", joint) for joint in joints)


def patterns(locale: Locale, unit: str, tense: str) -> Iterator[tuple[str, str]]:
    """Each plural category with its pattern, less the "-{0} h" that stands in for a missing one."""
    for width in WIDTHS:
        for category, pattern in locale._data["date_fields"].get(unit + width, {}).get(tense, {}).items():
            if not re.match(r"\W?[-+−]\W?\{", pattern):
                yield category, pattern.replace("({0})", "")


@cache
def ago_words(locale: Locale, tense: str) -> set[str]:
    """The words that recur across units, and so are no unit's name."""
    seen: Counter[str] = Counter()
    for unit in UNITS:
        seen.update({word for _, pattern in patterns(locale, unit, tense) for word in split(locale, pattern)})
    return {word for word, units in seen.items() if units > 2 and word != "{0}"}


@cache
def unspaced_ending(locale: Locale) -> str:
    """What ends every past pattern in a script without spaces, as 前 does."""
    fields = locale._data["date_fields"]
    endings = [fields[unit].get("past", {}).get("other", "")[::-1] for unit in UNITS[1:4]]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*endings, strict=False))
    ending = "".join(letters[0] for letters in shared)[::-1].strip()
    return ending if ending and is_unspaced(ending[-1]) else ""


def split(locale: Locale, pattern: str) -> list[str]:
    if ending := unspaced_ending(locale):
        pattern = pattern.replace(ending, f" {ending}")
    return [word for word in pattern.replace("{0}", " {0} ").split() if word == "{0}" or phrase_key(word)]


def age_entries(locale: Locale) -> Iterator[Entry]:
    past, future = ago_words(locale, "past"), ago_words(locale, "future")
    for unit in UNITS:
        plain = [*patterns(locale, unit, "future"), *durations(locale, unit)]
        plain_words = {word for _, pattern in plain for word in split(locale, pattern)}
        for category, pattern in patterns(locale, unit, "past"):
            value = f"2 {unit}" if category == "two" and "{0}" not in pattern else unit
            yield from past_pattern_entries(split(locale, pattern), value, past, future, plain_words)
        if any(patterns(locale, unit, "past")):
            for _, pattern in durations(locale, unit):
                if "{0}" in pattern:
                    yield "unit", unit, pattern.replace("{0}", "")


def relative_word_entries(locale: Locale) -> Iterator[Entry]:
    """Yesterday, now and last week."""
    fields = locale._data["date_fields"]
    for offset, phrase in fields["day"].get("relative", {}).items():
        if offset <= 0:
            yield "day", str(-offset), phrase
    if now := fields["second"].get("relative", {}).get(0):
        yield "age", "0 second", now
    for unit in ("week", "month", "year"):
        phrase = fields[unit].get("relative", {}).get(-1, "")
        counted = {phrase_key(pattern) for _, pattern in patterns(locale, unit, "past")}
        # Where "last week" is spelt like the end of "3 weeks ago", it must not hide the number.
        if phrase_key(phrase) not in counted and ago_words(locale, "past").isdisjoint(phrase.split()[1:]):
            yield "age", f"1 {unit}", phrase


def durations(locale: Locale, unit: str) -> list[tuple[str, str]]:
    widths = locale._data["unit_patterns"].get(f"duration-{unit}", {})
    return [item for width in ("long", "short") for item in widths.get(width, {}).items() if item[0] != "per"]


def past_pattern_entries(
    parts: list[str], unit: str, past: set[str], future: set[str], plain_words: set[str]
) -> Iterator[Entry]:
    """Take "il y a {0} heures" apart, so that its words also combine with the supplement's."""
    core = [index for index, word in enumerate(parts) if word not in past]
    name = [word for word in parts if word not in past and word != "{0}"]
    if not name:
        return
    before, after = parts[: core[0]], parts[core[-1] + 1 :]
    yield from (("about", "", word) for word in parts[core[0] : core[-1]] if word in past)
    if set(after) - future:
        yield "ago_after", "", " ".join(after)
        yield "about", "", " ".join(before)
    elif set(before) - future:
        yield "ago_before", "", " ".join(before)
        yield "about", "", " ".join(after)
    elif set(name) - plain_words:
        yield "past_unit", unit, " ".join(name)
        return
    yield "unit", unit, " ".join(name)


def words(listing: str) -> list[str]:
    return [word.strip() for word in listing.split(",") if word.strip()]


def supplement_entries(extra: dict) -> Iterator[Entry]:
    for role, content in extra.items():
        if role in ("month_prefixes", "month_endings"):
            continue
        if role.endswith("months"):
            calendar = role.removesuffix("months").replace("_", " ")
            for month, names in enumerate(content.split("|"), start=1):
                for ending in ["", *words(extra.get("month_endings", ""))]:
                    yield from (("month", f"{calendar}{month}", name + ending) for name in words(names))
        else:
            for value, listing in content.items() if isinstance(content, dict) else [("", content)]:
                yield from ((role, value, phrase) for phrase in words(listing))


def language_entries(code: str) -> list[Entry]:
    """The supplement comes first, and overrules CLDR where both give a word the same role."""
    extra = SUPPLEMENT.get(code, {})
    entries = list(supplement_entries(extra))
    for locale in locales_by_language().get(code, []):
        entries += [*month_entries(locale, extra), *weekday_and_period_entries(locale)]
        entries += [*literal_entries(locale), *age_entries(locale), *relative_word_entries(locale)]
    return [
        entry for entry in dict.fromkeys(entries) if not re.search(r"\d", entry[2]) and phrase_key(entry[2])
    ]


def word_table(entries: dict[str, list[Entry]]) -> str:
    senses: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for code, found in entries.items():
        meanings: dict[tuple[str, str], str] = {}
        for role, value, phrase in found:
            meanings.setdefault((phrase_key(phrase), role), value)
        for (key, role), value in meanings.items():
            senses[key][role, value].append(code)
    lines = (
        "\t".join([key, *(f"{role}={value}={','.join(codes)}" for (role, value), codes in roles.items())])
        for key, roles in senses.items()
    )
    return "\n".join(sorted(lines)) + "\n"


def is_cue(role: str, phrase: str) -> bool:
    """Full weekdays, and the marks that end a date in Chinese numerals."""
    if is_unspaced(phrase[0]):
        return role in ("day_mark", "month_mark")
    return role == "weekday" and len(phrase) > 4


def cue_words(entries: dict[str, list[Entry]]) -> list[str]:
    cues = set()
    for code, found in entries.items():
        for role, _, phrase in found:
            if role in CUE_ROLES or (code in COMMON and is_cue(role, phrase)):
                longest = max(phrase.split(), key=len).strip(".,")
                if is_unspaced(longest[-1]):
                    cues.add(longest[-1])
                else:
                    cues |= {
                        longest.lower(),
                        longest.upper().lower(),
                        "".join(map(fold, WORD.split(longest)[1::2])),
                    }
    return sorted(cues)


def field_order(pattern: str) -> str:
    fields = [
        text[0].lower().replace("l", "m") for kind, text in tokenize_pattern(pattern) if kind == "field"
    ]
    return "".join(field for field in fields if field in "ymd")


def orders(locale: Locale) -> str:
    """The three field orders, likeliest first."""
    first = field_order(locale.date_formats["short"].pattern)
    without_year = "mdy" if field_order(locale.datetime_skeletons["Md"].pattern) == "md" else "dmy"
    ranked = dict.fromkeys([first, without_year, "dmy", "mdy", "ymd"])
    return " ".join(order for order in ranked if order in ("dmy", "mdy", "ymd"))


def order_table() -> dict[str, str]:
    table = {"": "dmy mdy ymd"}
    for code, locales in locales_by_language().items():
        table[code] = orders(locales[0])
        for locale in locales:
            if locale.territory and orders(locale) != table[code]:
                table.setdefault(f"{code}-{locale.territory}", orders(locale))
    return table


def samples(locale: Locale) -> dict:
    """Dates as CLDR writes them, each with what it means, for `feedwright languages` to read back."""
    days = {}
    for month in range(1, 13):
        day = date(SAMPLE_YEAR, month, 2 * month + 3)
        for length in ("long", "full" if month % 2 else "medium"):
            days[format_date(day, length, locale)] = day.isoformat()
    times = {}
    for hour in (9, 15):
        moment = datetime(SAMPLE_YEAR, 3, 14, hour, 45, tzinfo=UTC)
        pattern = get_datetime_format("long", locale).replace("'", "")
        text = pattern.format(format_time(moment, "short", UTC, locale), format_date(moment, "long", locale))
        times[text] = moment.strftime("%Y-%m-%dT%H:%M")
    ages = {}
    for unit in UNITS[1:]:
        forms = dict(reversed(list(patterns(locale, unit, "past"))))
        if pattern := forms.get(locale.plural_form(SAMPLE_COUNT)) or forms.get("other"):
            ages[pattern.format(SAMPLE_COUNT)] = f"{SAMPLE_COUNT} {unit}"
    return {
        "name": Locale("en").languages.get(locale.language) or locale.language_name or locale.language,
        "days": days,
        "times": times,
        "ages": ages,
    }


def as_json(table: dict) -> str:
    """One line for each key, so that a new CLDR gives a diff that can be read."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def tables() -> dict[str, str]:
    languages = locales_by_language()
    entries = {code: language_entries(code) for code in dict.fromkeys([*languages, *SUPPLEMENT])}
    facts = {
        "cldr": get_cldr_version(),
        "common": " ".join(COMMON),
        "hours_ahead": HOURS_AHEAD,
        "orders": order_table(),
        "cues": " ".join(cue_words(entries)),
    }
    return {
        "words.tsv": word_table(entries),
        "locales.json": as_json(facts),
        "samples.json": as_json({code: samples(languages[code][0]) for code in sorted(languages)}),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a table is out of date"
    )
    check = parser.parse_args().check
    stale = []
    for name, content in tables().items():
        path = TABLES / name
        if not check:
            path.write_bytes(content.encode())
        elif not path.exists() or path.read_bytes() != content.encode():
            stale.append(name)
    if stale:
        print(f"Out of date: {', '.join(stale)}. Run scripts/generate_date_tables.py.", file=sys.stderr)
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
