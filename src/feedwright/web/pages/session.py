"""Signing in and out, and the page that shows a failure."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from feedwright.web.context import ServerContext, context_of
from feedwright.web.pages.rendering import redirect, render
from feedwright.web.problems import Problem

router = APIRouter()


def error_page(request: Request, problem: Problem) -> Response:
    if problem.code == "bad_input" and "/openapi.json" in problem.hint:
        detail = "The address or the form has a missing or wrong value."
        problem = replace(problem, detail=detail, hint="Go back, load the page again, and try once more.")
    if problem.code != "unauthorized" or not context_of(request).access.needs_token:
        return render(request, "error.html", problem.status, problem=problem)
    asked = f"{request.url.path}?{request.url.query}".removesuffix("?")
    target = asked if request.method == "GET" else "/"
    return render(request, "sign_in.html", problem.status, target=target, is_wrong=False)


@router.post("/sign-in")
async def sign_in(
    request: Request,
    context: ServerContext,
    token: Annotated[str, Form()] = "",
    target: Annotated[str, Form()] = "/",
) -> Response:
    # The address is made relative to this app, so `target` cannot lead to another site.
    response = redirect(request, target)
    if await context.access.sign_in(request, response, token):
        return response
    return render(request, "sign_in.html", 401, target=target, is_wrong=True)


@router.get("/sign-in")
async def start(request: Request) -> Response:
    return redirect(request, "/")


@router.post("/sign-out")
async def sign_out(request: Request, context: ServerContext) -> Response:
    response = redirect(request, "/")
    await context.access.sign_out(request, response)
    return response
