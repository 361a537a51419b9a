"""Find the feeds that a site already has. One crawler serves the command, the library and `sources add`."""

from feedwright.discover.choice import Choice, choose_source
from feedwright.discover.crawler import scan_each, scan_site
from feedwright.discover.report import scan_result
from feedwright.discover.scan import Scan, ScanOptions, When

__all__ = ["Choice", "Scan", "ScanOptions", "When", "choose_source", "scan_each", "scan_result", "scan_site"]
