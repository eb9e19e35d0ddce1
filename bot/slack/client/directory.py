"""Who is who, and who is where: asked of Slack, and remembered only briefly."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache
from sqlalchemy import func, select

from bot.slack.client.api import Client, Identity, SlackRefused, header, paged
from rag.access.scopes import Member
from rag.core.errors import SyncBotError
from rag.core.people import Person
from rag.jobs.workers import RetryLater
from rag.store.database import Database
from rag.store.tables import DirectoryChangeRow

T = TypeVar("T")

# Events usually tell of a change at once. These bound the harm of a missed one.
MEMBERSHIP_SECONDS = 60
PROFILE_SECONDS = 240
_LOOKUPS_BEFORE_LISTING = 40


class Standing(Enum):
    FULL_MEMBER = auto()
    GUEST = auto()
    """Also anyone from another organisation, and anyone whom Slack doesn't know."""
    BOT = auto()
    DEACTIVATED = auto()


class Profile(NamedTuple):
    name: str
    standing: Standing
    guest: bool = True
    """Stays true of a guest whose account has been deactivated."""
    zone: str = "UTC"
    team: str | None = None
    locale: str = ""
    admin: bool = False


class ChannelInfo(NamedTuple):
    id: str
    name: str
    private: bool
    external: bool
    members: frozenset[str]


class Directory:
    def __init__(
        self, client: Client, me: Identity, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._client, self._me = client, me
        self._profiles: TTLCache[str, Profile] = TTLCache(200_000, PROFILE_SECONDS, clock)
        self._channels: TTLCache[str, ChannelInfo] = TTLCache(5_000, MEMBERSHIP_SECONDS, clock)
        self._joined: TTLCache[str, frozenset[str]] = TTLCache(5_000, MEMBERSHIP_SECONDS, clock)
        self._direct: TTLCache[str, str] = TTLCache(5_000, 86_400, clock)
        self._scopes: TTLCache[str, frozenset[str]] = TTLCache(1, MEMBERSHIP_SECONDS, clock)
        self._cursor: TTLCache[str, str | None] = TTLCache(1, PROFILE_SECONDS, clock)
        self._lock = threading.Lock()
        self._changes = 0

    def forget(self, *, channel: str | None = None, user: str | None = None) -> None:
        with self._lock:
            self._changes += 1
            self._channels.pop(channel or "", None)
            self._profiles.pop(user or "", None)
            if user:
                self._joined.pop(user, None)
            else:
                self._joined.clear()

    def profile(self, user: str) -> Profile:
        return self._cached(self._profiles, user, self._fetch_profile)

    def locale(self, user: str | None) -> str:
        """Empty if unknown: a reply in English is better than none."""
        with suppress(SyncBotError, RetryLater):
            return self.profile(user).locale if user else ""
        return ""

    def known_locale(self, user: str) -> str:
        """For a listener, which has no time to ask Slack."""
        with self._lock:
            profile = self._profiles.get(user)
        return profile.locale if profile else ""

    def direct_channel(self, user: str) -> str:
        """The id of the person's direct message with the bot."""
        return self._cached(self._direct, user, self._open_direct)

    def granted_scopes(self) -> frozenset[str]:
        """Empty if Slack doesn't say."""
        return self._cached(self._scopes, "", self._fetch_scopes)

    def is_full_member(self, user: str) -> bool:
        return self.profile(user).standing is Standing.FULL_MEMBER

    def is_guest(self, user: str) -> bool:
        return self.profile(user).guest

    def member(self, user: str) -> Member | None:
        """The person and their channels, if they are a full member of the workspace."""
        if not self.is_full_member(user):
            return None
        channels = self._cached(self._joined, user, self._fetch_joined)
        return Member(Person(self._me.workspace, user), channels, is_colleague=self.is_full_member)

    def channel(self, channel: str) -> ChannelInfo:
        return self._cached(self._channels, channel, self._fetch_channel)

    def has_guests(self, channel: ChannelInfo) -> bool:
        if channel.external:
            return True
        others = channel.members - {self._me.user_id}
        self.prefetch(others)
        return any(self.profile(user).standing is Standing.GUEST for user in others)

    def _cached(self, cache: "TTLCache[str, T]", key: str, fetch: Callable[[str], T]) -> T:
        with self._lock:
            value, changes = cache.get(key), self._changes
        if value is None:
            value = fetch(key)
            with self._lock:
                if changes == self._changes:  # else it may be out of date already
                    cache[key] = value
        return value

    def prefetch(self, users: Collection[str]) -> None:
        """Slack allows about 100 single look-ups a minute, too few for a large channel."""
        with self._lock:
            wanted = {user for user in users if user not in self._profiles}
            cursor = self._cursor.get("")
        if len(wanted) <= _LOOKUPS_BEFORE_LISTING:
            return
        # It goes on where a rate limit stopped it, and then comes round to the first page.
        ends_to_reach = 2 if cursor else 1
        while wanted and ends_to_reach:
            page = self._client.users_list(cursor=cursor, limit=1000, include_locale=True)
            cursor = (page.get("response_metadata") or {}).get("next_cursor") or None
            ends_to_reach -= not cursor
            with self._lock:
                self._cursor[""] = cursor
                for user in page["members"]:
                    self._profiles.setdefault(user["id"], self._parse_profile(user))
                    wanted.discard(user["id"])
        with self._lock:
            self._cursor.clear()

    def _fetch_profile(self, user: str) -> Profile:
        try:
            found = self._client.users_info(user=user, include_locale=True)
            return self._parse_profile(found["user"])
        except SlackRefused as error:
            if error.code in ("user_not_found", "user_not_visible"):
                return Profile(user, Standing.GUEST)
            raise

    def _parse_profile(self, user: dict[str, Any]) -> Profile:
        enterprise = user.get("enterprise_user") or {}
        ours = self._me.workspace in (user.get("team_id"), *enterprise.get("teams", ()))
        restricted = any(map(user.get, ("is_restricted", "is_ultra_restricted", "is_stranger")))
        if user.get("deleted"):
            standing = Standing.DEACTIVATED
        elif restricted or not ours:
            standing = Standing.GUEST
        else:
            standing = Standing.BOT if user.get("is_bot") else Standing.FULL_MEMBER
        shown = (user.get("profile") or {}).get("display_name")
        name = shown or user.get("real_name") or user.get("name") or user["id"]
        zone = user.get("tz") or "UTC"
        guest, locale = restricted or not ours, user.get("locale") or ""
        admin = standing is Standing.FULL_MEMBER and any(map(user.get, ("is_admin", "is_owner")))
        return Profile(name, standing, guest, zone, user.get("team_id"), locale, admin)

    def _fetch_channel(self, channel: str) -> ChannelInfo:
        info = self._client.conversations_info(channel=channel)["channel"]
        members = paged(self._client.conversations_members, "members", channel=channel, limit=1000)
        return ChannelInfo(
            id=channel,
            name=info.get("name", ""),
            private=info.get("is_private", True),
            external=bool(info.get("is_ext_shared") or info.get("is_pending_ext_shared")),
            members=frozenset(members),
        )

    def _fetch_scopes(self, _key: str) -> frozenset[str]:
        listing = header(self._client.auth_test(), "x-oauth-scopes") or ""
        return frozenset(listing.replace(",", " ").split())

    def _open_direct(self, user: str) -> str:
        return str(self._client.conversations_open(users=user)["channel"]["id"])

    def _fetch_joined(self, user: str) -> frozenset[str]:
        listing = paged(
            self._client.users_conversations,
            "channels",
            user=user,
            types="public_channel,private_channel,mpim",
            exclude_archived=True,
            limit=999,
        )
        return frozenset(channel["id"] for channel in listing)


# Spares a query for each member while a large channel is looked through.
_FRESH_SECONDS = 0.05


class SharedDirectory(Directory):
    def __init__(self, client: Client, me: Identity, db: Database) -> None:
        super().__init__(client, me)
        self._db = db
        self._catching_up = threading.Lock()
        self._fresh_until = 0.0
        with db.read() as session:
            self._seen = session.scalar(select(func.max(DirectoryChangeRow.id))) or 0

    def forget(self, *, channel: str | None = None, user: str | None = None) -> None:
        super().forget(channel=channel, user=user)
        with self._db.write() as session:  # in turn, so that ids appear in their order
            session.add(DirectoryChangeRow(channel_id=channel, user_id=user))

    def catch_up(self) -> None:
        """Fails if the database is away, as nothing that is remembered can be trusted then."""
        started = time.monotonic()
        news = select(DirectoryChangeRow).where(DirectoryChangeRow.id > self._seen)
        with self._db.read() as session:
            changes = session.scalars(news).all()
        with self._catching_up:
            for change in changes:
                super().forget(channel=change.channel_id, user=change.user_id)
                self._seen = max(self._seen, change.id)
            self._fresh_until = started + _FRESH_SECONDS

    def _cached(self, cache: "TTLCache[str, T]", key: str, fetch: Callable[[str], T]) -> T:
        if time.monotonic() > self._fresh_until:
            self.catch_up()
        return super()._cached(cache, key, fetch)
