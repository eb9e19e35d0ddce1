"""Takes one of the product's guards out, to show that a long check fails without it."""

import os
from contextlib import ExitStack
from dataclasses import replace
from unittest import mock

from sqlalchemy import true

from bot.slack.client.directory import Directory
from bot.slack.ops import catch_up
from bot.slack.runtime import posts
from rag.access import scopes
from rag.notes import search
from rag.operations import reclosure
from rag.store import tokens, vaults
from rag.tables import catalog

VARIABLE = "CHECK_WITHOUT"
"""Names the guard to the processes that a check starts."""


def _in_every_vault(function):
    def widened(engine, scope, *arguments):
        with engine.db.read() as session:
            every = replace(scope, vaults=tuple(vaults.visible(session)))
        return function(engine, every, *arguments)

    return widened


def _any_channels_vaults(session, audience, usual=scopes.scope_for):
    return replace(usual(session, audience), vaults=tuple(vaults.visible(session)))


# For each guard, what is replaced and by what.
GUARDS = {
    "notes": [(search, "_own", lambda _: true())],
    "shares": [(search, "_granted", lambda _: true())],
    "guests": [(Directory, "is_full_member", lambda *_: True)],
    "tables": [(catalog, "sources", _in_every_vault(catalog.sources))],
    "tokens": [(tokens, "revoke", lambda *_: "left as it is")],
    "links": [(scopes, "scope_for", _any_channels_vaults)],
    "closures": [(reclosure, "apply", lambda *_, **__: reclosure.Outcome())],
    "looking": [(posts, "_posted_since", lambda *_: iter(()))],
    "catching-up": [(catch_up, "_take", lambda *_: None)],
}


def without(name):
    """It takes effect at once. As a context manager, it puts the guard back."""
    stack = ExitStack()
    for patch in GUARDS[name] if name else ():
        stack.enter_context(mock.patch.object(*patch))
    return stack


def as_the_check_says():
    """In a process of a check. It also shortens waits that would only make the check longer."""
    posts._SECONDS_BETWEEN_LOOKS = (2, 10, 30)
    without(os.environ[VARIABLE])
