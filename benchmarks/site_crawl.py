"""The peak memory of `crawl --site` on a small site and on a large one.

python benchmarks/site_crawl.py [--sizes 10000 100000] [--stories N]

Each site is made up on loopback, with sitemaps of 5,000 stories. All its addresses enter the frontier, and then
`--stories` of them are archived, by default all. The peak is that of the largest process.
Exits with 1 if the large site takes a fifth more memory than the small one, or if a story is missing.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PER_SITEMAP = 5000
WORDS = ["ferry", "quay", "tide", "council", "harbour", "market", "school", "bridge", "winter", "budget"]


class Pages(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.page(f"http://127.0.0.1:{self.server.server_port}", self.server.size).encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def page(self, base, size):
        kind, _, number = self.path.rpartition("-")
        if self.path == "/sitemap.xml":
            maps = (f"<sitemap><loc>{base}/map-{n}</loc></sitemap>" for n in range(0, size, PER_SITEMAP))
            return f"<sitemapindex>{''.join(maps)}</sitemapindex>"
        if kind == "/map":
            numbers = range(int(number), min(int(number) + PER_SITEMAP, size))
            return (
                f"<urlset>{''.join(f'<url><loc>{base}/news/story-{n}</loc></url>' for n in numbers)}</urlset>"
            )
        if kind == "/news/story":
            chance = random.Random(number)
            text = "".join(f"<p>The {' '.join(chance.choices(WORDS, k=40))}.</p>" for _ in range(4))
            return (
                f"<title>Story {number}</title><article><h1>Story {number}</h1><time>2025-03-04</time>{text}"
            )
        return "<h1>Welcome</h1>" if self.path == "/" else ""

    def log_message(self, *_):
        pass


def crawl(size, stories):
    """The counts of the run, its peak in MB and its CPU seconds."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server, tempfile.TemporaryDirectory() as home:
        server.size = size
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # With --since, every sitemap is read before the first story.
        flags = f"--site 127.0.0.1:{server.server_port} --delay 0 --since 2000 --limit {stories} -f json"
        environment = {key: value for key, value in os.environ.items() if not key.startswith("FEEDWRIGHT_")}
        command = [sys.executable, "-m", "feedwright", "crawl", *flags.split()]
        with subprocess.Popen(
            command, env=environment | {"FEEDWRIGHT_HOME": home}, stdout=subprocess.PIPE
        ) as run:
            counts = json.loads(run.stdout.read())
            usage = os.wait4(run.pid, 0)[2]
        server.shutdown()
    return counts, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--stories", type=int)
    arguments, peaks, is_whole = parser.parse_args(), [], True
    for size in arguments.sizes:
        wanted = min(arguments.stories or size, size)
        counts, peak, seconds = crawl(size, wanted)
        print(f"{size:,} pages: {counts['archived']:,} archived, {counts['waiting']:,} waiting, ", end="")
        print(f"peak {peak:.0f} MB, {seconds:.0f} s of CPU")
        peaks.append(peak)
        is_whole &= counts["archived"] == wanted and counts["archived"] + counts["waiting"] == size
    print(f"Ratio of the peaks: {peaks[1] / peaks[0]:.2f}")
    return 0 if is_whole and peaks[1] <= 1.2 * peaks[0] else 1


if __name__ == "__main__":
    sys.exit(main())
