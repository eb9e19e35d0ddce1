"""A workspace in which one person has something of every kind, each marked as theirs."""

from types import SimpleNamespace

from rag.core.people import Person
from rag.notes import inquiries, notebook, requests, shares
from tests.bot.http.calling import add_file, ok, vault_id
from tests.standins.website import page

MARK = "zebrafish"
QUESTION = "Which fish is in the aquarium?"


def set_scene(api, engine, slack, library, web, owner, colleague):
    """`colleague` is the one other person who asks them and shares with them."""
    hidden = library.vault(f"{MARK} plans", create=True)
    hidden.link(slack.channel("hush", members=[owner], private=True).id)
    hidden.set_member(owner.id, "owner")
    client = api(owner)
    vault = vault_id(client, hidden.name)
    text = f"Which fish is in the aquarium?\n\nThe fish in the aquarium is a {MARK}."
    file = ok(add_file(client, vault, f"{MARK}.txt", text, key="same"))["results"][0]["document"]
    note = {"text": f"Feed the {MARK} daily.", "document_id": file["id"], "key": "same"}
    web.pages["docs.test/fish"] = page("Fish", f"A {MARK} has stripes.")

    def person(user):
        return Person(slack.team_id, user.id)

    def ask(asker, keeper, thing):
        notebook.remember(engine, person(keeper), keeper.name, thing, f"The {thing} is {MARK}.")
        inquiry = inquiries.ask(engine, person(asker), f"Is the {thing} {MARK}?")
        inquiries.send(engine, inquiry.id, lambda user: True)
        found = requests.to_owner(engine, person(keeper))
        return inquiry, next(each for each in found if thing in each.question)

    requests.share(engine, person(owner), ask(colleague, owner, "locker code")[1].id)
    requests.share(engine, person(colleague), ask(owner, colleague, "wifi password")[1].id)
    asked = ok(client.post("/v1/ask", json={"question": f"Who feeds the {MARK}?"}))
    ok(client.post("/v1/ask", json={"question": QUESTION}))
    return SimpleNamespace(
        vault_id=vault,
        document_id=file["id"],
        annotation_id=ok(client.post(f"/v1/vaults/{vault}/annotations", json=note))["id"],
        conversation_id=asked["conversation_id"],
        version=hidden.search("aquarium").passages[0].version,
        received_id=ask(colleague, owner, "garage pin")[1].id,
        sent_id=ask(owner, colleague, "boat name")[0].id,
        share_id=shares.given(engine, person(owner))[0].id,
        notification_id=ok(client.get("/v1/notifications"))["items"][0]["id"],
    )
