"""The JSON API, under /api."""

from fastapi import APIRouter, Depends

from feedwright.web.context import require_access
from feedwright.web.json_api import crawler, outbox, reading, sources, topics
from feedwright.web.json_api.shapes import ProblemBody

_PROBLEM = {
    "description": "A failure, with its cause and what to try.",
    "content": {"application/problem+json": {"schema": ProblemBody.model_json_schema()}},
}

router = APIRouter(prefix="/api", dependencies=[Depends(require_access)], responses={"default": _PROBLEM})
for _part in (sources, reading, topics, outbox, crawler):
    router.include_router(_part.router)
