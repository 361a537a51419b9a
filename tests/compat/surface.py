"""What is public, as groups of short facts. To record additions: python -m tests.compat.surface"""

import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import is_typeddict

import click
import yaml
from pydantic import BaseModel

import feedwright
from feedwright.api.feedsearch import SearchError, SearchOptions, SearchResult
from feedwright.api.service import Failure
from feedwright.archive.crawl import CrawlCounts
from feedwright.cli import main
from feedwright.mcp import results
from feedwright.mcp.tools import Tools
from feedwright.model import article, delivery, feed, scan
from feedwright.run.batch import ManifestRow
from feedwright.run.status import ChannelStatus, Status
from feedwright.store.timeline import HistoryRow
from feedwright.web import health
from feedwright.web.app import create_app
from feedwright.web.served import routes as feeds
from feedwright.web.served.query import FeedQuery

RECORD = Path(__file__).with_name("surface.yaml")
PACKAGE = Path(feedwright.__file__).parent
UNDOCUMENTED = {"Settings.secrets"}
SHAPES = (
    *(SearchError, SearchOptions, SearchResult, Failure, feedwright.FeedInfo, delivery.ItemMessage),
    *(CrawlCounts, ManifestRow, HistoryRow, Status, ChannelStatus),
)


def parameters(call):
    """A parameter that may be given by position has its place before its name."""
    given = [one for one in inspect.signature(call).parameters.values() if one.name != "self"]
    facts = ["async" if inspect.iscoroutinefunction(call) else "call"]
    for place, one in enumerate(given, 1):
        prefix = f"{place}." if one.kind is one.POSITIONAL_OR_KEYWORD else ""
        facts.append(prefix + str(one.replace(annotation=one.empty)))
    return facts


def methods(kind):
    return {name: value for name, value in inspect.getmembers(kind, inspect.isroutine) if name in vars(kind)}


def library():
    yield "library", feedwright.__all__
    for name in feedwright.__all__:
        value = getattr(feedwright, name)
        if inspect.isfunction(value):
            yield name, parameters(value)
        elif inspect.isclass(value) and issubclass(value, Exception):
            bases = [
                f"is {base.__name__}" for base in value.__mro__[1:] if hasattr(feedwright, base.__name__)
            ]
            yield name, [f"code {value.code}", *bases]
        elif inspect.isclass(value) and not is_typeddict(value):
            if value not in (feedwright.FeedSpec, feedwright.FeedInfo):
                yield name, parameters(value)
            for method, call in methods(value).items():
                if not method.startswith("_") and f"{name}.{method}" not in UNDOCUMENTED:
                    yield f"{name}.{method}", parameters(call)


def commands(command=main, path="feedwright"):
    """`-f=` takes a value, `-f=x` defaults to x, `-f|x` allows x, `-f*` repeats and `-f!` is required."""
    facts = []
    for option in command.params:
        described = option.to_info_dict()
        if isinstance(option, click.Argument):
            facts.append(f"argument{'' if option.required else '?'}")
            continue
        name = option.opts[-1]
        mark = "" if option.is_flag or option.count else "="
        facts += [flag + mark for flag in option.opts + option.secondary_opts]
        facts += [f"{name}|{choice}" for choice in described["type"].get("choices", ())]
        facts += [f"{name}*"] * option.multiple + [f"{name}!"] * option.required
        if type(option.default) in (str, int, float):
            facts.append(f"{name}={option.default}")
    yield path, ["runs", *facts]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def settings():
    defaults = vars(feedwright.Settings())
    facts = [f"{name}={value}".replace(feedwright.__version__, "VERSION") for name, value in defaults.items()]
    yield "settings", facts


def routes():
    yield "routes", [route.path for route in health.routes + feeds.routes]
    yield (
        "parameters of /feed",
        [field.name.replace("urls", "url").removeprefix("chosen_") for field in fields(FeedQuery)],
    )
    document = create_app(feedwright.Settings()).openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            names = [one["name"] + "?" * (not one["required"]) for one in operation.get("parameters", ())]
            statuses = [status for status in operation["responses"] if status.startswith("2")]
            yield f"{method.upper()} {path}", statuses + names
    for name, schema in document["components"]["schemas"].items():
        yield f"API's {name}", list(schema.get("properties", ()))


def tools():
    for name, call in methods(Tools).items():
        if inspect.iscoroutinefunction(call) and not name.startswith("_"):
            yield f"MCP's {name}", parameters(call)
    for name, model in inspect.getmembers(results, inspect.isclass):
        if BaseModel in model.__mro__[1:]:
            yield f"MCP's {name}", list(model.model_fields)


def keys():
    typed = [kind for module in (feed, scan, article, delivery) for kind in vars(module).values()]
    for kind in (*SHAPES, *filter(is_typeddict, typed)):
        names = [field.name for field in fields(kind)] if is_dataclass(kind) else list(kind.__annotations__)
        yield f"keys of {kind.__name__}", names


def error_codes():
    code = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    yield "error codes", sorted(set(re.findall(r'^    code = "(\w+)"$', code, re.MULTILINE)))


def current():
    parts = (library, commands, settings, routes, tools, keys, error_codes)
    return {group: list(facts) for part in parts for group, facts in part()}


def recorded():
    return yaml.safe_load(RECORD.read_text("utf-8")) or {}


def record_additions():
    surface = recorded()
    for group, facts in current().items():
        surface[group] = list(dict.fromkeys(surface.get(group, []) + facts))
    RECORD.write_text(yaml.safe_dump(surface, sort_keys=False, default_flow_style=None, width=100), "utf-8")


if __name__ == "__main__":
    record_additions()
