"""The web app. Every page is rendered here and works with plain forms and links."""

from fastapi import APIRouter, Depends

from feedwright.web.context import require_access
from feedwright.web.pages import (
    archive,
    catalogue,
    channels,
    outbox,
    picking,
    preview,
    selection,
    session,
    source,
    sources,
    topic_form,
    topics,
)
from feedwright.web.pages.session import error_page

__all__ = ["error_page", "router"]

router = APIRouter()
router.include_router(session.router)
for _guarded in (
    preview,
    picking,
    sources,
    selection,
    channels,
    source,
    catalogue,
    topic_form,
    topics,
    archive,
    outbox,
):
    router.include_router(_guarded.router, dependencies=[Depends(require_access)])
