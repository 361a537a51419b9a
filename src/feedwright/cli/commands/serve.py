"""feedwright serve"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from feedwright.cli.options import pass_settings, setting_option

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@setting_option("-h", "--host", setting="host", help="The interface to listen on (127.0.0.1).")
@setting_option("-p", "--port", setting="port", type=click.IntRange(0, 65535), help="The port (8787).")
@setting_option("--cache-dir", setting="cache_dir", type=click.Path(), help="The cache's folder.")
@setting_option(
    "--content-ttl",
    setting="content_ttl",
    metavar="TIME",
    help="How long a /feed page is not fetched again (1h).",
)
@setting_option(
    "--poll/--no-poll",
    setting="serve_polling",
    help="Poll saved sources and deliver their items (the default).",
)
@setting_option("--open", setting="open_access", is_flag=True, help="Face a network without any token.")
@pass_settings
def command(settings: Settings) -> None:
    """Run the feed server, the web app and the JSON API."""
    from feedwright.web.server import run_server

    run_server(settings, lambda address: click.echo(f"Serving at {address}  (Ctrl-C stops it)", err=True))
