import pytest
import yaml
from click.testing import CliRunner

from feedwright.cli import main
from tests.support.chats import TOKEN, Slack
from tests.support.origin import Reply
from tests.support.webhook import WebhookReceiver


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **channels):
        config = tmp_path / "config.yaml"
        config.write_text(yaml.safe_dump({"channels": channels}))
        return CliRunner().invoke(main, ["channels", *arguments, "-vv", "-c", str(config)])

    return run


def test_list_shows_states_and_sends_nothing(run, origin):
    desk = Slack(origin).options | {"digest": "daily"}
    result = run("list", desk=desk, night={"type": "telegram", "token": TOKEN})
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in result.stdout.splitlines()}
    assert rows["desk"].startswith("slack ready slack:127.0.0.1")
    assert rows["desk"].endswith("daily digest")
    assert rows["night"] == "telegram wrong `chat_id` is missing."
    assert (result.exit_code, origin.requests) == (1, [])
    assert TOKEN not in result.output
    assert run("list", desk=desk).exit_code == 0


def test_the_test_uses_the_template(run, origin):
    slack = Slack(origin)
    result = run("test", "desk", desk=slack.options | {"template": "News: {{ item.title }}"})
    assert (result.exit_code, slack.posts) == (0, ["News: A test from Feedwright"])
    assert TOKEN not in result.output


def test_a_failed_test_says_why(run, origin):
    receiver = WebhookReceiver(origin, f"/{TOKEN}")
    receiver.outage = Reply("The workflow is off.", status=404)
    result = run("test", "webhook", "--webhook", receiver.url)
    assert result.exit_code == 1
    assert "HTTP 404: The workflow is off." in result.stderr
    assert TOKEN not in result.output
