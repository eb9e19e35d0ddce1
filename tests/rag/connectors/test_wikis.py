"""Notion and Confluence: the real clients against stand-ins."""

from datetime import UTC, datetime

import pytest

from bot import doctor
from rag import Library
from rag.connectors import confluence as confluence_connector
from rag.connectors import remote, sync
from rag.jobs.queue import RetryLater
from rag.readers.html import from_html
from tests.standins.loopback import Response
from tests.standins.wikis import TOKEN, FakeConfluence, FakeNotion, text

pytestmark = pytest.mark.usefixtures("fast_models")

LATER = "2025-06-01T10:00:00.000Z"


def outcomes(results):
    return {(each.name, each.status) for each in results if each.status != "unchanged"}


def refresh(vault):
    return list(sync.refresh(vault._engine, 1))


def names(vault):
    return sorted(each.name for each in vault.documents())


@pytest.fixture
def notion(monkeypatch):
    with FakeNotion() as fake:
        monkeypatch.setenv("NOTION_TOKEN", TOKEN)
        monkeypatch.setenv("NOTION_API_URL", fake.url)
        monkeypatch.setenv("SYNCBOT_ALLOWED_HOSTS", "127.0.0.1")
        fake.top = fake.page(None, "Handbook", "Welcome.", "Read on.")
        fake.leave = fake.page(fake.block(fake.top, "toggle", "More"), "Leave v1.2")
        fake.heading = fake.block(fake.leave, "heading_2", "Days off")
        days = text("Everyone has ") + text("20 ", strikethrough=True) + text("25 days <off>.")
        fake.days = fake.block(fake.leave, "paragraph", days)
        fake.fax = fake.page(fake.leave, "Fax", "The fax is in the cellar.")
        fake.location = f"notion:{fake.top['url']}?pvs=4"
        yield fake


def test_notion_is_read_with_sub_pages_databases_and_files(notion, vault, text_of):
    steps = notion.block(notion.top, "numbered_list_item", "Sign in")
    notion.block(steps, "to_do", "Get a badge", checked=True)
    table = notion.block(notion.top, "table", has_column_header=True)
    for cells in (("City", "Rate"), ("Oslo", "31")):
        notion.block(table, "table_row", cells=[text(cell) for cell in cells])
    notion.file(notion.top, "boiler.txt", b"Warmhaus services the boiler.")
    percent = {"type": "number", "number": {"format": "percent"}}
    vendors = notion.database(notion.top, "Vendors", Discount=percent)
    notion.query_limit = 3
    for n, name in enumerate(["Acme", "Bolt", "Cog", "Dyn", "Eel"], 1):
        body = ["Call before noon."] * (name == "Cog")
        notion.page(vendors, name, *body, Discount={"type": "number", "number": n * 0.07})
    notion.page(None, "Salaries", "Shared with the integration, but not under the handbook.")

    assert {each.status for each in vault.add(notion.location, wait=False)} == {"added"}
    assert names(vault) == ["Cog", "Fax", "Handbook", "Leave v1.2", "Vendors", "boiler.txt"]
    held = text_of(vault)
    for words in ("1. Sign in", "☑ Get a badge", "Oslo\t31", "Name\tDiscount", "Eel\t35%"):
        assert words in held
    assert "25 days <off>." in held and "has 20 25" not in held
    found = vault.search("days off").passages[0]
    assert found.url == f"{notion.leave['url']}#{notion.heading['id'].replace('-', '')}"
    assert (found.author, found.date.date().isoformat()) == ("Ada", "2024-03-01")

    notion.calls.clear()
    assert outcomes(refresh(vault)) == set()
    assert not [call for call in notion.calls if "/blocks/" in call or "boiler" in call]


def test_notion_changes_are_followed_and_no_fault_removes_a_page(notion, vault, text_of):
    borrowed = notion.block(notion.page(None, "Elsewhere"), "synced_block", synced_from=None)
    wifi = notion.block(borrowed, "paragraph", "The network is Otter.")
    notion.block(notion.top, "synced_block", synced_from={"block_id": borrowed["id"]})
    vault.add(notion.location, wait=False)
    leave = vault.document("Leave v1.2").id
    faults = {
        "error 502": lambda r: notion.fax["id"][-4:] in r.path and Response("Bad gateway", 502),
        "error 404": lambda r: notion.fax["id"][-4:] in r.path and Response("<h1>Proxy</h1>", 404),
        "only part": lambda r: (
            "children" in r.path
            and Response({"results": [], "has_more": True, "next_cursor": None})
        ),
        "NOTION_TOKEN": lambda r: Response({"code": "unauthorized", "message": ""}, 401),
        "not shared": lambda r: Response({"code": "object_not_found", "message": ""}, 404),
    }
    for said, notion.fault in faults.items():
        assert said in refresh(vault)[-1].message and len(vault.documents()) == 3

    notion.fault = lambda request: None
    notion.leave["properties"]["Name"]["title"] = text("Holidays")
    notion.leave["last_edited_time"] = LATER
    notion.days["paragraph"]["rich_text"] = text("Everyone has 30 days.")
    wifi["paragraph"]["rich_text"] = text("The network is Heron.")
    del notion.objects[notion.fax["id"]]
    changes = {("Holidays", "replaced"), ("Handbook", "replaced"), ("Fax", "removed")}
    assert outcomes(refresh(vault)) == changes and vault.document("Holidays").id == leave
    assert "30 days" in text_of(vault) and "Heron" in text_of(vault)


@pytest.mark.slow
def test_a_rate_limit_goes_to_the_queue_and_no_request_is_made_twice(notion, vault, syncbot):
    limited = Response({"code": "rate_limited", "message": ""}, 429, {"Retry-After": 7})
    notion.fault = lambda request: len(notion.calls) % 3 == 0 and limited
    sync.register(vault._engine, 1, "notion", notion.location)
    waits = []
    while not vault.sources()[0].refreshed_at:
        try:
            refresh(vault)
        except RetryLater as wait:
            waits.append(wait.seconds)
    assert set(waits) == {7} and len(vault.documents()) == 3
    assert len(notion.calls) - len(waits) == 11  # as many as without a limit

    limited.headers["Retry-After"] = 0
    assert syncbot("refresh", "docs").out.endswith("3 unchanged.\n")
    notion.fault = lambda request: limited
    assert "keeps limiting" in syncbot("refresh", "docs").err


@pytest.fixture(params=["Cloud", "Data Center"])
def confluence(request, monkeypatch):
    with FakeConfluence(request.param == "Cloud") as fake:
        monkeypatch.setenv("CONFLUENCE_URL", fake.url if fake.is_cloud else fake.base)
        monkeypatch.setenv("CONFLUENCE_TOKEN", TOKEN)
        if fake.is_cloud:
            monkeypatch.setenv("CONFLUENCE_EMAIL", "al@example.com")
        yield fake


def test_a_space_is_followed_without_what_is_restricted(confluence, vault, text_of, syncbot):
    add = confluence.add
    top = add("Home", "<p>Welcome.</p>")
    leave = add("Leave", "<h2>Days off</h2><p>Everyone has 25 days.</p>", top)
    add("boiler.txt", b"Warmhaus services the boiler.", leave, "attachment")
    fax, wifi = add("Fax", "<p>In the cellar.</p>", top), add("Wifi", "<p>Otter.</p>", top)
    pay = add("Pay", "<p>secret</p>", add("Board", "<p>secret</p>", top, restricted_to="user"))
    add("pay.txt", b"secret", pay, "attachment")
    kind = "folder" if confluence.is_cloud else "blogpost"  # a parent that is not listed
    add("Merger", "<p>secret</p>", add("Deals", "", top, kind, restricted_to="group"))

    added = syncbot("add", "docs", "confluence:ENG", "--no-wait")
    assert added.ok and "3 skipped" in added.out and "Merger" not in added.out
    assert names(vault) == ["Fax", "Home", "Leave", "Wifi", "boiler.txt"]
    assert "read restrictions: 3" in syncbot("sources", "docs").out
    found, anchor = vault.search("days").passages[0], ("Leave-Daysoff", "Days-off")
    assert found.url == f"{confluence.base}/x/{leave['id']}#{anchor[confluence.is_cloud]}"
    assert (found.author, found.date) == ("Ada", datetime(2024, 3, 1, 10, tzinfo=UTC))

    def on_second_page(response):
        return lambda request: {"cursor", "start"} & set(request.query) and response

    for fault in (Response({}, 500), Response({}, 404), Response("<form>Log in</form>")):
        confluence.fault = on_second_page(fault)
        assert refresh(vault)[-1].status == "failed" and len(vault.documents()) == 5
    confluence.fault = lambda request: "restriction" in request.path and Response({}, 404)
    assert refresh(vault)[-1].status == "failed" and len(vault.documents()) == 5
    confluence.fault = on_second_page(Response({}, 429, {"Retry-After": 9}))
    with pytest.raises(RetryLater, match="9"):
        refresh(vault)
    remote._visits.clear()
    confluence.fault, confluence.token = lambda request: None, "renewed"
    assert "CONFLUENCE_TOKEN" in refresh(vault)[-1].message and len(vault.documents()) == 5

    confluence.token, before = TOKEN, vault.document("Wifi").id
    wifi |= {"title": "Network", "body": "<p>Heron.</p>", "number": 2}
    fax["status"], leave["restricted_to"] = "trashed", "group"
    if not confluence.is_cloud:
        confluence.unlisted = {top["id"]}  # as when the offsets shift
    changes = {each for each in outcomes(refresh(vault)) if each[1] != "skipped"}
    gone = {(name, "removed") for name in ("Fax", "Leave", "boiler.txt")}
    assert changes == gone | {("Network", "replaced")} and vault.document("Network").id == before
    assert text_of(vault) == "Home\n\nWelcome.\nNetwork\n\nHeron."


def macro(name, body="", **parameters):
    inner = "".join(
        f'<ac:parameter ac:name="{k}">{v}</ac:parameter>' for k, v in parameters.items()
    )
    return f'<ac:structured-macro ac:name="{name}">{inner}{body}</ac:structured-macro>'


@pytest.mark.parametrize(
    ("storage", "shown"),
    [
        (
            macro(
                "code", "<ac:plain-text-body><![CDATA[a <b> && c]]></ac:plain-text-body>", x="sh"
            ),
            "a <b> && c",
        ),
        (
            macro("warning", "<ac:rich-text-body><p>Hot</p></ac:rich-text-body>", title="Oven"),
            "Warning: Oven\n\nHot",
        ),
        (f"<p>It is {macro('status', colour='Red', title='LATE')} now</p>", "It is LATE now"),
        (f"{macro('toc', maxLevel=2)}<p>Caf&eacute; &amp; tea</p>", "Café & tea"),
        (
            '<p>By <time datetime="2025-01-31" /> <ac:emoticon ac:name="cross" /></p>',
            "By 2025-01-31 ✗",
        ),
        ('<p>Ask <ac:link><ri:user ri:account-id="1" /></ac:link>.</p>', "Ask Ada."),
        ('<p>See <ac:link><ri:page ri:content-title="Leave" /></ac:link>.</p>', "See Leave."),
        (
            macro("include", x='<ac:link><ri:page ri:content-title="Rates" /></ac:link>'),
            "(See Rates.)",
        ),
        (
            "<ac:task-list><ac:task><ac:task-id>4</ac:task-id><ac:task-status>complete"
            "</ac:task-status><ac:task-body>Book</ac:task-body></ac:task></ac:task-list>",
            "• ☑ Book",
        ),
        ("<p>Owner:<ac:placeholder>Type a name</ac:placeholder></p>", "Owner:"),
    ],
)
def test_macros_become_their_text(storage, shown):
    reading = from_html(confluence_connector.as_html(storage, lambda user: "Ada"))
    assert [section.text for section in reading.sections] == [shown]


def test_doctor_tries_each_connection(notion, monkeypatch):
    offers = [notion.location, f"notion:{'0' * 31}f", "confluence:ENG", "/srv/files"]
    monkeypatch.setenv("SYNCBOT_CONNECTIONS", ",".join(offers))
    with Library() as library:
        said = str(list(doctor._connections(library.vault("docs", create=True)._engine)))
    for words in ("can be read", "choose Connections", "CONFLUENCE_URL", "begins with one of"):
        assert words in said
    assert TOKEN not in said
