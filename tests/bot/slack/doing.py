def held(server, vault):
    """The text of each section in the vault, once the bot has nothing left to do."""
    server.wait_until_idle()
    return [section.text for each in vault.documents() for section in vault.read(each.id)]
