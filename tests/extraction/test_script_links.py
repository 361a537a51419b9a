"""Links that call a script."""

import pytest

from tests.support.listings import SITE, URL, each, page, read


def links(handler, script):
    html = each(lambda s: f"<li><a {handler.format(n=s.number + 70)}>{s.title}</a> {s.day}</li>")
    return [item["link"] for item in read(page(f"<ul>{html}</ul><script>{script}</script>"))["items"]]


CALL = "href=\"javascript:view('{n}', 'port')\""


@pytest.mark.parametrize(
    ("handler", "script"),
    [
        (CALL, "function view(id, board) { location.href = '/' + board + '/view?no=' + id; }"),
        (
            CALL,
            "var view = function (id, b) {\n// go\nvar u = '/port/view'\nu += '?no=' + id\nwindow.open(u, 'w')}",
        ),
        (CALL, "const view = (id, board) => { window.location = `/${board}/view?no=${id}` }"),
        (
            CALL,
            "function go(u) { location.assign(u) } function view(n) { go('/port/view?no=' + encodeURI(n)) }",
        ),
        (
            'href="#" onclick="event.preventDefault(); board.view({n}); return false"',
            'var board = {view: function (n) { document.location.href = "\\/port\\/view?no=" + n }}',
        ),
        ("href='#' onclick=\"goView('/port/view?no={n}', ''); return false\"", ""),
        ('href="javascript:void(0)" onclick="location.href=\'/port/view?no=\' + {n}"', ""),
    ],
)
def test_a_function_that_joins_strings_gives_the_address(handler, script):
    assert links(handler, script) == [f"{SITE}/port/view?no={n}" for n in range(70, 76)]


@pytest.mark.parametrize(
    "body",
    [
        "if (id > 72) location.href = '/new/' + id; else location.href = '/old/' + id",
        "location.href = '/view?no=' + id + '&token=' + token",
        "location.href = '/view?no=' + id * 2",
        "location.href = '/view?no=' + id.slice(1)",
        "id = decode(id); location.href = '/view?no=' + id",
        "form.no.value = id; form.submit(); // location",
        "view(id); location.href = '/x'",
        "location.href = 'javascript:alert(' + id + ')//'",
        "var a = '/' + id; " + "a = a + a; " * 100 + "location.href = a",
    ],
)
def test_any_other_function_leaves_the_items_at_the_page(body):
    assert links(CALL, f"function view(id) {{ {body} }}") == [URL] * 6
