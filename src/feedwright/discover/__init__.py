"""Find the feeds that a site already has. One crawler serves the command, the library and `sources add`.

`crawler` says where to look and in what order. Pages (`pages`, `links`), `platforms` and `sitemaps` give
candidates, and `frontier` fetches each once: its answer, not its address, says whether it is a feed.
`ranking` orders the feeds, and `substitutes` finds what can stand in where there is none. A scan ends as a
`report`, or as the `choice` of one address to poll.
"""

from feedwright.discover.choice import SourceChoice, choose_source
from feedwright.discover.crawler import scan_each, scan_site
from feedwright.discover.report import scan_result
from feedwright.discover.scan import Scan, ScanOptions, When

__all__ = [
    "Scan",
    "ScanOptions",
    "SourceChoice",
    "When",
    "choose_source",
    "scan_each",
    "scan_result",
    "scan_site",
]
