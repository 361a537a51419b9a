"""The option that narrows a feed by a query."""

import click

query_option = click.option(
    "--query",
    metavar="QUERY",
    help='Keep items that match: words, "a phrase", OR, -not, (brackets), prefix*, title:word.',
)
