import pytest

from feedwright.deliver.compose import Composer
from feedwright.deliver.template import MAX_VALUE, BadTemplateError, MessageTemplate
from feedwright.deliver.text import VERBATIM
from tests.support.messages import story


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{ feed.title | upper }}: {{ item.title }}", "HARBOUR NOTICES: Berth 1 reopens"),
        ("{{ item.pubdate }}", "2026-03-01 09:30 UTC"),
        ("{{ item.pubdate | date('%d.%m. %H:%M', 'Europe/Berlin') }}", "01.03. 10:30"),
        ("{% for tag in item.categories %}#{{ tag | replace(' ', '') }} {% endfor %}", "#Port #Deepwater"),
        ("{{ item.categories }} by {{ item.author | default('staff') }}", "Port, Deep water by staff"),
        ("{% if 'Port' in item.categories and not item.updated %}new{% endif %}", "new"),
        ("{{ item.description | truncate(9) }}{{ item.image }}", "Dredging…"),
    ],
)
def test_rendering(source, text):
    assert MessageTemplate(source, VERBATIM).render(story(categories=["Port", "Deep water"])) == text


def test_page_text_is_no_template():
    assert MessageTemplate("{{ item.title }}", VERBATIM).render(story(title="{{ 7*7 }}")) == "{{ 7*7 }}"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{{ item.titel }}", "no field 'titel'"),
        ("{{ title }}", "'title' is undefined"),
        ("a\n{{ item.title", "Line 2"),
        ("{{ item.title.__class__ }}", "unsafe"),
        ("{{ item.title.zfill(9) }}", "not Call"),
        ("{{ 'a' * 9 }}", "not Mul"),
        ("{{ 9 ** 9 }}", "not Pow"),
        ("{{ 'a' | center(9) }}", "no filter 'center'"),
        ("{% set a = 1 %}", "not Assign"),
        ("{% include 'a' %}", "not Include"),
        ("{% for a in item.title %}{% endfor %}", "only run over"),
        (
            "{% for a in item.categories %}{% for b in item.categories %}{% endfor %}{% endfor %}",
            "cannot hold",
        ),
        ("{% for a in item.categories %}" + "x" * 3000 + "{% endfor %}", "more than 50000"),
        ("{{ " + "(" * 900 + "1" + ")" * 900 + " }}", "nested too deeply"),
        ("{{ 'a'" + "|upper" * 51 + " }}", "more than 50 filters"),
        ("{{ item.pubdate | date('%H', 'Mars/Base') }}", "Mars/Base"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_and_excess_are_refused_at_the_start(source, cause):
    with pytest.raises(BadTemplateError, match=cause):
        MessageTemplate(source, VERBATIM)


def test_chained_filters_cannot_grow_a_value():
    source = "{{ 'a'" + " | replace('a', 'aaaaaaaaaa')" * 6 + " }}"
    assert len(MessageTemplate(source, VERBATIM).render(story())) == MAX_VALUE


@pytest.mark.parametrize("source", ["{{ item.categories[0] }}", "{{ item.author }}", "x" * 600])
def test_a_template_that_fails_on_a_story_does_not_lose_it(source, caplog):
    assert (
        Composer(VERBATIM, 500, source).text(story()) == "Berth 1 reopens\nhttps://harbour.example/notices/1"
    )
    assert "standard layout" in caplog.text
