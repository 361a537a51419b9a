from email import message_from_bytes, policy
from email.headerregistry import Address
from random import Random

import pytest

from feedwright.deliver.channels import ChannelFlags
from feedwright.deliver.mail import MailWriter
from feedwright.model.delivery import Digest, Document
from tests.support.messages import HARBOUR, alert, story
from tests.support.smtp import MailServer

TO_ANN = {"type": "smtp", "to": "ann@example.org"}


@pytest.fixture
def server(tmp_path):
    with MailServer(tmp_path) as running:
        yield running


def part(mail, kind):
    return mail.get_body((kind,)).get_content().replace("\r\n", "\n")


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
async def test_a_story_arrives_as_text_and_html(build, tmp_path, security):
    message = story(title="Kai öffnet <script>", description="Fish & <i>chips</i>")
    with MailServer(tmp_path, security) as server:
        channel = await build("smtp", ChannelFlags(smtp_recipient="ann@example.org"), **server.settings)
        assert [(await channel.send(message)).status for _ in range(2)] == ["success"] * 2
    mail, retry = server.mails
    assert mail["Subject"] == "Kai öffnet <script>"
    assert mail["X-Newsworker-Idempotency-Key"] == message.idempotency_key
    assert mail["Message-ID"] == retry["Message-ID"]
    assert "Kai öffnet <script>\nhttps://harbour.example/notices/1\nFish & <i>chips</i>" in part(
        mail, "plain"
    )
    assert '<a href="https://harbour.example/notices/1">Kai öffnet &lt;script&gt;</a>' in part(mail, "html")
    assert "<i>" not in part(mail, "html")


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(("name", "changes"), [("other.example", {}), ("127.0.0.1", {"ca_file": ""})])
async def test_a_bad_certificate_gets_nothing(build, tmp_path, security, name, changes):
    with MailServer(tmp_path, security, certified_for=name) as server:
        result = await (await build(TO_ANN, **server.settings | changes, verify_tls=False)).send(story())
    assert (result.status, server.mails) == ("retryable", [])
    assert "bad certificate" in result.detail


async def test_no_fallback_where_starttls_is_missing(build, tmp_path):
    with MailServer(tmp_path, "none") as server:
        result = await (await build(TO_ANN, **server.settings | {"smtp_security": "auto"})).send(story())
    assert (result.status, server.mails) == ("terminal", [])
    assert "STARTTLS" in result.detail


@pytest.mark.parametrize(
    "title",
    [
        "Hi\r\nBcc: eve@example.org",
        "Hi\u2028\x85Bcc: eve@example.org",
        "=?utf-8?q?Hi=0D=0ABcc:_eve@example.org?=",
    ],
)
async def test_a_headline_injects_no_header(build, server, title):
    await (await build(TO_ANN, **server.settings)).send(story(title=title, link="javascript:alert(1)"))
    (mail,) = server.mails
    assert (mail["Bcc"], server.recipients) == (None, [["ann@example.org"]])
    assert len(mail["Subject"].splitlines()) == 1
    assert "eve@example.org" in mail["Subject"]
    assert "javascript" not in part(mail, "html")


@pytest.mark.parametrize(
    ("refuse", "status", "reached"),
    [
        ({"DATA": "451 Try later"}, "retryable", []),
        ({"DATA": "554 Spam"}, "terminal", []),
        ({"bo@example.org": "450 Greylisted"}, "retryable", []),
        ({"bo@example.org": "550 Unknown"}, "success", [["ann@example.org"]]),
        ({"bo@example.org": "550 Unknown", "ann@example.org": "550 Unknown"}, "terminal", []),
    ],
)
async def test_refusals(build, server, refuse, status, reached, caplog):
    server.refuse = refuse
    channel = await build(
        {"type": "smtp", "to": '"Lee, Ann" <ann@example.org>; bo@example.org'}, **server.settings
    )
    result = await channel.send(story())
    assert (result.status, server.recipients) == (status, reached)
    assert result.blames_channel == (status == "terminal" and "DATA" not in refuse)
    assert all(reply in result.detail for reply in refuse.values())
    assert ("left out. bo@example.org: SMTP 550" in caplog.text) == (status == "success")


async def test_logins(build, tmp_path):
    with MailServer(tmp_path, password="pässwörd") as server:
        right = await build(TO_ANN, **server.settings)
        wrong = await build(TO_ANN | {"password": "not-the-one"}, **server.settings)
        assert (await right.send(alert())).status == "success"
        assert (await wrong.send(story())).blames_channel
    assert "HTTP 503, three times." in part(server.mails[0], "plain")
    assert (await right.send(story())).status == "retryable"


async def test_another_host_does_not_get_the_usual_login(build, server):
    options = TO_ANN | {"host": "127.0.0.1", "port": server.port, "from": "desk@example.org"}
    channel = await build(options, **server.settings | {"smtp_host": "mail.example.org"})
    assert "Authentication required" in (await channel.send(story())).detail


async def test_a_digest_lists_every_story(build, server):
    stories = [story(n, HARBOUR | {"title": f"Source {n % 3}"}) for n in range(130)]
    channel = await build(TO_ANN | {"digest": "daily"}, **server.settings)
    for digest in channel.pack(stories):
        await channel.send(digest)
    assert [mail["Subject"] for mail in server.mails] == ["130 new stories from 3 sources"]
    markup = "".join(part(mail, "html") for mail in server.mails)
    assert all(markup.count(f'"{entry.item["link"]}"') == 1 for entry in stories)


async def test_templates(build, server):
    templates = {
        "subject": "[{{ feed.title }}]\n{{ item.title }}",
        "template": "Read {{ item.title }}",
        "html_template": "<b>{{ item.title }}</b>",
    }
    await (await build(TO_ANN | templates, **server.settings)).send(story(title="A < B"))
    (mail,) = server.mails
    assert (mail["Subject"], part(mail, "plain")) == ("[Harbour notices] A < B", "Read A < B\n")
    assert "<b>A &lt; B</b>" in part(mail, "html")


TEXT = {
    "content": '<p>It <b>opens</b>.</p><p onclick="x()">Twice.</p><script>x()</script>',
    "content_kind": "html",
}


async def test_a_mail_carries_the_story_its_picture_and_its_match(build, server):
    match = {"topic": "<Port>", "outlet": "Gazette", "sentence": "It opens."}
    message = story(image="https://harbour.example/a.jpg", match=match, **TEXT)
    await (await build(TO_ANN, **server.settings)).send(message)
    markup, text = (part(server.mails[0], kind) for kind in ("html", "plain"))
    assert "<b>opens</b>" in markup
    assert "Topic: &lt;Port&gt; · Gazette" in markup
    assert (markup.count('<img src="https://harbour.example/a.jpg"'), markup.count("x()")) == (1, 0)
    assert all(words in text for words in ("Twice.", "Topic: <Port>"))


@pytest.mark.parametrize(("count", "shown"), [(3, [3, 0]), (100, [0, 100]), (900, [0, 0])])
async def test_a_digest_says_as_much_as_fits(build, server, count, shown):
    stories = [story(n, content=f"<p>Twice. {'word ' * 400}</p>", content_kind="html") for n in range(count)]
    await (await build(TO_ANN, **server.settings)).send(Digest(tuple(stories)))
    markup = part(server.mails[0], "html")
    assert [markup.count(words) for words in ("Twice.", "Dredging")] == shown
    assert markup.count("reopens") == count


@pytest.mark.parametrize(
    ("template", "subject"),
    [
        ("Morning news", "Morning news"),
        ("{{ digest.count }} from {{ feed.title }}", "2 from Harbour notices"),
        ("{{ item.title }}", "Berth 1 reopens (and 1 more)"),
    ],
)
async def test_a_digest_has_its_channels_subject(build, server, template, subject):
    await (await build(TO_ANN | {"subject": template}, **server.settings)).send(Digest((story(), story(2))))
    assert server.mails[0]["Subject"] == subject


async def test_a_document_is_one_mail(build, server):
    channel = await build(TO_ANN | {"subject": "Other"}, **server.settings)
    (document,) = channel.split(Document("Briefing", "word " * 20_000, "a" * 64, html="<h1>Port</h1>"))
    await channel.send(document)
    (mail,) = server.mails
    assert (mail["Subject"], part(mail, "html").strip()) == ("Briefing", "<h1>Port</h1>")
    assert part(mail, "plain").count("word") == 20_000


def test_subjects_arrive_as_they_were_written():
    chance, writer = Random(1), MailWriter(subject="", text="", markup="")
    words = ["a", "port", "Řehoř", "otevřeli", "новости", "港口重新开放", "😀", "x" * 30, "é,", '"b"']
    ann = Address(addr_spec="ann@example.org")
    for _ in range(200):
        title = " ".join(chance.choices(words, k=chance.randint(1, 25)))[:200].strip()
        raw = writer.write(alert(title), ann, [ann]).as_bytes()
        assert message_from_bytes(raw, policy=policy.default)["Subject"] == title
