"""A source's back catalogue: starting its crawl, and following it."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request
from pydantic import BaseModel
from starlette.responses import Response

from feedwright.archive.site.crawler import CrawlRunningError
from feedwright.formats.text import one_line
from feedwright.model.article import Scope
from feedwright.model.errors import InputError
from feedwright.model.source import Source
from feedwright.store.archive import finding
from feedwright.web.context import Context, ServerContext
from feedwright.web.json_api.crawler import SiteOrder, start_site_crawl
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.pages.source import Saved
from feedwright.web.problems import Problem

router = APIRouter(prefix="/sources/{slug}/catalogue")


class OrderForm(BaseModel):
    since: str = ""
    until: str = ""
    limit: str = ""
    retry_failed: bool = False

    def order(self) -> SiteOrder:
        limit = self.limit.strip()
        if limit and not (limit.isdecimal() and len(limit) < 10 and int(limit)):
            raise InputError("The number of stories is not valid.", "Write one like 500, or leave it empty.")
        return SiteOrder.model_construct(
            since=one_line(self.since),
            until=one_line(self.until),
            limit=int(limit) if limit else None,
            retry_failed=self.retry_failed,
        )


@router.get("")
async def show(
    request: Request, context: ServerContext, source: Saved, form: Annotated[OrderForm, Depends()]
) -> Response:
    return await _page(request, context, source, form)


@router.post("")
async def start(
    request: Request, context: ServerContext, source: Saved, form: Annotated[OrderForm, Form()]
) -> Response:
    try:
        start_site_crawl(context, source, form.order())
    except (InputError, CrawlRunningError) as error:
        return await _page(request, context, source, form, Problem.of(error))
    return _back(request, source, form)


@router.post("/stop")
async def stop(
    request: Request, context: ServerContext, source: Saved, form: Annotated[OrderForm, Depends()]
) -> Response:
    await context.crawls.stop_site(source.id)
    return _back(request, source, form)


def _back(request: Request, source: Source, form: OrderForm) -> Response:
    """The choices travel in the address, so that going on after a stop keeps to the same dates."""
    return redirect(request, f"/sources/{source.slug}/catalogue", **form.model_dump())


async def _page(
    request: Request, context: Context, source: Source, form: OrderForm, problem: Problem | None = None
) -> Response:
    progress = context.crawls.site_progress(source.id)
    return render(
        request,
        "catalogue.html",
        problem.status if problem else 200,
        source=source,
        form=form,
        problem=problem,
        progress=progress,
        archived=await context.store.read(finding.count, Scope(source_ids=frozenset([source.id]))),
    )
