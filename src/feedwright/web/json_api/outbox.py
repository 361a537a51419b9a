"""Messages that have not gone out, and whether polling and delivery keep up."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from feedwright.deliver import backlog
from feedwright.deliver.backlog import describe_message
from feedwright.run.status import Status, read_status
from feedwright.store import outbox
from feedwright.web.context import ServerContext
from feedwright.web.json_api.shapes import MessageBody, MessageChoice

router = APIRouter(tags=["outbox"])


@router.get("/outbox")
async def list_messages(
    context: ServerContext,
    status: Literal["pending", "parked"] | None = None,
    channel: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[MessageBody]:
    """Oldest first."""
    statuses: list[outbox.Status] = [status] if status else ["pending", "parked"]
    entries = await context.store.read(outbox.list_messages, statuses, channel=channel, limit=limit)
    return [MessageBody.model_validate(describe_message(entry)) for entry in entries]


@router.post("/outbox/retry")
async def retry_messages(context: ServerContext, choice: MessageChoice | None = None) -> backlog.Retried:
    """Send messages now, all of them unless some are named. `reasons` says why any did not go."""
    ids, channel = (choice.ids or (), choice.channel) if choice else ((), None)
    return await backlog.retry(
        context.store, context.outlets, context.settings, ids, channel, patience=backlog.REQUEST_PATIENCE
    )


@router.delete("/outbox/{message_id}", status_code=204)
async def drop_message(context: ServerContext, message_id: int) -> None:
    """Give up on a message for good."""
    await context.store.write(backlog.drop, message_id)


@router.get("/status")
async def get_status(context: ServerContext) -> Status:
    """Queue depths, lags in seconds, and failing sources."""
    return await context.store.read(read_status, datetime.now(UTC))
