"""One person at Slack's Home tab. Each act waits for the bot, and returns what is then in front."""


class Screen:
    def __init__(self, server, person):
        self._server, self.person = server, person

    @property
    def front(self):
        return self.person.modal or self.person.home

    def open(self, vault=None, section=None):
        self.close()
        self.person.open_home()
        shown = self._settled()
        if vault:
            shown = self.press("Open", beside=vault)
        return self.choose(section) if section else shown

    def press(self, label, beside=None):
        self.person.click(self.front, label, beside=beside)
        return self._settled()

    def choose(self, label):
        self.person.choose(self.front, label)
        return self._settled()

    def search(self, words):
        self.person.type_and_enter(self.front, words)
        return self._settled()

    def fill(self, **entries):
        """The errors on the fields, if there are any."""
        return self.person.fill(**entries) or self._settled()

    def close(self):
        if self.person.modal:
            self.person.close_modal()
        return str(self.person.home)

    def _settled(self):
        self._server.wait_until_idle()
        print(self.front, end="\n\n")  # `pytest -s` shows every page
        return str(self.front)
