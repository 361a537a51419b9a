"""The default channels that the web app chooses hold for the command too."""

import os
import subprocess
import sys
from urllib.parse import urlencode

from tests.support.gazette import NEWS, front_page
from tests.support.server import save
from tests.support.webhook import WebhookReceiver

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_watch_prints_stories_until_a_default_channel_is_chosen(server, home, origin, news):
    def watch():
        local = {f"FEEDWRIGHT_{name}": "127.0.0.1" for name in ("ALLOWED_HOSTS", "PRIVATE_HOSTS")}
        command = [sys.executable, "-m", "feedwright", "watch", "--once", "--backfill", "all"]
        environment = os.environ | local | {"FEEDWRIGHT_HOME": str(home)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    hook = WebhookReceiver(origin)
    save(server, news)
    assert NEWS[0][0] in watch()

    server.request("POST", "/channels/new?kind=webhook", FORM, urlencode({"name": "team", "url": hook.url}))
    server.request("POST", "/channels/roles", FORM, "channels=team")
    origin.serve("/news", front_page([("Harbour master retires", "She leaves."), *NEWS]))
    assert watch() == ""
    assert "Harbour master retires" in [item["title"] for item in hook.items]
