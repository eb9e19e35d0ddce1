"""The steps that tests of private notes share."""

ASK_ANYONE = "Ask colleagues who may know (sends your name and question)"


def shown(server, act):
    """The messages that the bot posted or changed because of `act`, oldest first."""
    server.wait_until_idle()
    since = getattr(act, "order", act)
    return [post for post in server._slack.posts if post.current.order > since]


def seen_by(person, posts):
    return [post for post in posts if person.id in post.current.readers]


def text_of(posts):
    return "\n".join(post.all_text for post in posts)


def labels(post):
    return [button.label for button in post.buttons]


def ask_colleagues(server, asker, question):
    """What the click on the reply's button led to."""
    reply = shown(server, asker.dm(question))[0]
    return shown(server, asker.click(reply, ASK_ANYONE))


def card_for(server, asker, owner, question):
    [card] = seen_by(owner, ask_colleagues(server, asker, question))
    return card
