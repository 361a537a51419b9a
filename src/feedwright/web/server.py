"""A whole run of `feedwright serve`."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import uvicorn

from feedwright.model.errors import FeedwrightError
from feedwright.pipeline.processes import ProcessPool, reader_pool
from feedwright.settings import Settings
from feedwright.web.access import check_exposure
from feedwright.web.app import create_app
from feedwright.web.served.links import listening_address

_DRAIN_SECONDS = 10
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class CannotListenError(FeedwrightError):
    code = "cannot_listen"


def run_server(settings: Settings, announce: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `announce` hears the address once the store is open."""
    check_exposure(settings)
    # Only faults: the access log would hold signed links.
    logging.getLogger("uvicorn").handlers = logging.getLogger("feedwright").handlers
    with suppress(KeyboardInterrupt), _listen(settings) as listener:
        settings = settings.replace(port=listener.getsockname()[1])
        with reader_pool(settings) as pool:
            pool.warm_up()
            asyncio.run(_serve(settings, listener, pool, announce))


async def _serve(
    settings: Settings, listener: socket.socket, pool: ProcessPool, announce: Callable[[str], None]
) -> None:
    app = create_app(settings, pool)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    # Opened here, a failure reaches the user as any command's does. uvicorn would print a traceback.
    async with app.router.lifespan_context(app):
        # uvicorn sends itself the signal again once it has drained, which must not skip our own clean-up.
        _on_stop_signal(server.handle_exit)
        _calm_the_collector()
        announce(listening_address(settings))
        await server.serve([listener])
        _on_stop_signal(signal.SIG_DFL)


def _calm_the_collector() -> None:
    """Requests that wait for the store outlive young collections, which brings on slow full ones."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def _on_stop_signal(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "it is no address of this machine"
        raise CannotListenError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another with --port or --host."
        ) from None
    # asyncio sets this only on sockets made with an explicit protocol. Without it a body waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
