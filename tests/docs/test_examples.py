"""Each page's examples run in order, in this process, with a local site in place of the example hosts."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import click
import pytest
import yaml
from click.testing import CliRunner

from feedwright import Settings
from feedwright.cli import main
from feedwright.deliver.template import MessageTemplate
from feedwright.deliver.text import VERBATIM
from feedwright.extraction.spec import parse_spec_or_bridge
from feedwright.watch.lists import parse_source_list
from tests.support.manual import PAGES, Excerpt, blocks, name_of, shell_commands

EXAMPLE_HOST = re.compile(r"(?<![\w@.*/-])(https?://)?(([\w-]+\.)*example\.(org|com)|([\w-]+\.)+example)\b")
# These are only parsed: they need a daemon, a browser, another service or the user's own data.
CANNOT_RUN = re.compile(
    r"^(serve|worker|mcp|db|channels test|--install-completion)\b|--render|\w+://(?!127\.0\.0\.1)|\$|^outbox.*--to"
)
PAGES_THAT_CANNOT_RUN = {"running.md"}
SAMPLE_SITE = "http://127.0.0.1:8000"
# Such as `sources pause|resume NAME` or `outbox retry [ID...]`, whose names test_names.py checks.
SYNOPSIS = re.compile(r"feedwright [^#'\"]*(\[|\w\|\w|\w\.\.\.)")
SPEC_KEYS = {"version", "items", "lists", "match"}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_the_examples_work(page, request):
    if any(SAMPLE_SITE in block.text for block in blocks(page)):
        site = request.getfixturevalue("sample_site")
    else:
        request.getfixturevalue("desk")
        site = request.getfixturevalue("site")
    reader = Reader(site, runs=page.name not in PAGES_THAT_CANNOT_RUN)
    for block in blocks(page):
        reader.follow(block)


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("sh", "feedwright extract example.org/news --spec missing.yaml", "missing.yaml"),
        ("sh", "feedwright serve --prot 80", "--prot"),
        ("", "0 * * * * /usr/bin/feedwright watch --twice >> log", "--twice"),
        ("console", "$ feedwright parsedate 2020-03-04\n2020-04-03", "2020-03-04T"),
        ("console", "$ feedwright parsedate 2020-03-04\n…\nlabel: none", "2020-03-04T"),
        ("python", "from feedwright import Nothing", "Nothing"),
        ("yaml", "content_tll: 5m", "content_tll"),
        ("yaml", "channels: {desk: {type: webhook, uri: x}}", "uri"),
        ("yaml", "version: 2\nitems: {selectr: li}", "selectr"),
        ("yaml", "sources: [{url: example.org, intervall: 5m}]", "intervall"),
        ("jinja", "{{ item.titel }}", "titel"),
    ],
)
def test_a_wrong_example_fails(language, text, complaint, desk, site):
    with pytest.raises(Exception, match=complaint):
        Reader(site, runs=True).follow(Excerpt(text, "page.md:1", language))


class Reader:
    def __init__(self, site, runs):
        self.site, self.runs = site, runs
        self.names = {"__name__": "example"}

    def follow(self, block):
        ways = {
            "python": self.python,
            "yaml": self.yaml,
            "console": self.console,
            "csv": lambda text: Path("sources.csv").write_text(self.local(text), encoding="utf-8"),
            "json": json.loads,
            "toml": tomllib.loads,
            "jinja": lambda text: MessageTemplate(text, VERBATIM),
        }
        try:
            ways.get(block.language, self.shell)(block.text)
        except Exception as error:
            error.add_note(f"In the example at {block.place}")
            raise

    def local(self, text):
        return EXAMPLE_HOST.sub(self.site.url(""), text).replace(SAMPLE_SITE, self.site.url(""))

    def python(self, text):
        exec(self.local(text), self.names)

    def yaml(self, text):
        """An example that opens with its file's name, as a comment, is saved for the commands that follow."""
        keys = set(yaml.safe_load(text))
        if "sources" in keys:
            assert parse_source_list(text.encode(), "sources.yaml")
        elif keys & SPEC_KEYS:
            parse_spec_or_bridge(text, "spec.yaml")
        elif "services" not in keys:  # A compose file.
            self.settings(text)
        if named := re.match(r"# (\S+\.yaml)\n", text):
            file = Path(named[1]).expanduser()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(re.sub("url: .*", lambda line: self.local(line[0]), text), encoding="utf-8")

    def settings(self, text):
        text = text.replace("…", "secret")
        if Settings(**yaml.safe_load(text)).channels:
            Path("example.yaml").write_text(text, encoding="utf-8")
            _run(["channels", "list", "-c", "example.yaml"])

    def console(self, text):
        """What is shown must be what is printed, where "…" is any text and spaces may differ."""
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n?)*)", text, re.MULTILINE):
            printed = self.shell(line)
            if printed is not None and not EXAMPLE_HOST.search(line):
                parts = [re.escape("".join(part.split())) for part in self.local(shown).split("…")]
                assert re.fullmatch(".*".join(parts), "".join(printed.split())), printed

    def shell(self, text):
        """Returns what the last command printed, if it ran."""
        printed = None
        for line in text.replace("\\\n", " ").splitlines():
            if copied := re.fullmatch(r"cp -r (\S+)/\. (\S+)", line):
                shutil.copytree(*copied.groups(), dirs_exist_ok=True)
            elif "feedwright " in line and not SYNOPSIS.search(line):
                for words in shell_commands(line):
                    printed = self.command(words)
        return printed

    def command(self, words):
        while len(words) > 1 and re.match(r"[A-Z_]+=", words[0]):
            words = words[1:]
        is_direct = Path(words[0]).name == "feedwright"
        arguments = words[1:] if is_direct else _wrapped_arguments(words)
        if not arguments:
            return None
        arguments = [self.site.url("/notices") if word == "URL" else self.local(word) for word in arguments]
        if not (self.runs and is_direct) or CANNOT_RUN.search(" ".join(arguments)):
            return _parse(arguments)
        if arguments[0] == "watch" and not {"--due", "--max-iterations"} & set(arguments):
            arguments.append("--once")
        return _run([str(Path(word).expanduser()) if word.startswith("~") else word for word in arguments])


def _wrapped_arguments(words):
    """Feedwright's own arguments in a line for cron, systemd or Docker."""
    commands = main.list_commands(click.Context(main))
    for index in reversed(range(1, len(words))):
        if words[index - 1].endswith("feedwright") and words[index] in commands:
            return words[index:]
    return []


def _parse(arguments):
    command, context = main, click.Context(main)
    while isinstance(command, click.Group) and not arguments[0].startswith("-"):
        _, command, arguments = command.resolve_command(context, arguments)
    # The parser alone, since a flag's callback may act.
    command.make_parser(click.Context(command)).parse_args(arguments)


def _run(arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"feedwright {' '.join(arguments)}\n{result.output}"
    return result.output
