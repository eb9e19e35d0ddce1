"""Links, guests and permissions."""

from rag.core.i18n import Phrase

# Guests
PRIVATE_BECAUSE_OF_GUESTS = Phrase(
    "Only you can see this, because this channel has guests or people from another "
    "organisation. A vault's owner can open it to them with `/syncbot open`.",
    "Nur du siehst das, weil in diesem Channel Gäste oder Externe sind. Wem der Vault gehört, "
    "kann ihn mit `/syncbot open` für sie öffnen.",
)
GUEST_IN_CLOSED_CHANNEL = Phrase(
    "I can answer guests and people from other organisations only where a vault's owner has "
    "opened it to them. An owner can do that here with `/syncbot open`.",
    "Gästen und Externen antworte ich nur dort, wo ein Vault für sie geöffnet wurde. Wem der "
    "Vault gehört, kann das hier mit `/syncbot open` tun.",
)
GUEST_IN_DIRECT_MESSAGE = Phrase(
    "I answer direct messages from full members of this workspace only. Please ask in a "
    "channel where a vault has been opened to you.",
    "Direktnachrichten beantworte ich nur Vollmitgliedern dieses Workspace. Bitte frag in "
    "einem Channel, in dem ein Vault für dich geöffnet wurde.",
)
CONFIRM_OPEN = Phrase(
    "Open {vault} to everyone in this channel? Its guests and people from other organisations "
    "({guests}), and any who join later, could then ask about all of it and read the answers.",
    "{vault} für alle in diesem Channel öffnen? Seine Gäste und Externen ({guests}) und alle, "
    "die später dazukommen, könnten dann zum ganzen Inhalt fragen und die Antworten lesen.",
)
OPENED = Phrase(
    "{vault} is open to everyone in this channel. `/syncbot close` ends that.",
    "{vault} ist für alle in diesem Channel geöffnet. `/syncbot close` beendet das.",
)
CLOSED = Phrase(
    "{vault} is closed to guests here. Answers that were already posted stay visible.",
    "{vault} ist hier für Gäste geschlossen. Bereits gepostete Antworten bleiben sichtbar.",
)
OPEN_HERE = Phrase("Open {vault} here", "{vault} hier öffnen")
OPEN_IT = Phrase("Open it", "Öffnen")

# Links
WHICH_VAULT = Phrase(
    "Which vault should this channel use?", "Welchen Vault soll dieser Channel verwenden?"
)
CREATED = Phrase(
    "Created the vault {vault} for this channel, with you as its owner. Mention me with a file "
    "attached to add the first document.",
    "Ich habe den Vault {vault} für diesen Channel angelegt, er gehört dir. Erwähne mich mit "
    "einer angehängten Datei, um das erste Dokument hinzuzufügen.",
)
CONFIRM_LINK_PRIVATE = Phrase(
    "Link {vault} to {channel}? Its full members ({people}), and any who join later, could "
    "then read all of the vault and add to it.",
    "{vault} mit {channel} verbinden? Dessen Vollmitglieder ({people}) und alle, die später "
    "dazukommen, könnten dann den ganzen Vault lesen und ergänzen.",
)
CONFIRM_LINK_PUBLIC = Phrase(
    "Link {vault} to {channel}? Its full members ({people}) could then read all of the vault "
    "and add to it. The channel is public, so anyone in the workspace can join it.",
    "{vault} mit {channel} verbinden? Dessen Vollmitglieder ({people}) könnten dann den ganzen "
    "Vault lesen und ergänzen. Der Channel ist öffentlich, also können alle im Workspace "
    "beitreten.",
)
LINKED = Phrase("Linked {vault} to {channel}.", "Ich habe {vault} mit {channel} verbunden.")
ALREADY_LINKED = Phrase(
    "This channel is already linked to {vault}.", "Dieser Channel ist schon mit {vault} verbunden."
)
UNLINKED = Phrase(
    "Unlinked {vault} from this channel. Its documents are kept.",
    "Ich habe {vault} von diesem Channel getrennt. Die Dokumente bleiben erhalten.",
)
NOT_YOURS_TO_LINK = Phrase(
    "Only an owner of {vault} may link it to another channel. Ask an owner to do it, or choose "
    "another name to create a new vault.",
    "Nur wem {vault} gehört, darf ihn mit einem weiteren Channel verbinden. Bitte diese Person "
    "darum, oder wähl einen anderen Namen für einen neuen Vault.",
)
NAME_A_LINKED_VAULT = Phrase(
    "Add the name of one of this channel's vaults: {vaults}.",
    "Nenn einen der Vaults dieses Channels: {vaults}.",
)
VAULT_STATUS = Phrase(
    "{vault}: {facts}. Owner: {owners}. Your role: {role}.",
    "{vault}: {facts}. Gehört: {owners}. Deine Rolle: {role}.",
)
AND_MORE = Phrase("And {count} more.", "Und {count} weitere.")
CREATE_FOR_CHANNEL = Phrase("Create a vault for this channel", "Vault für diesen Channel anlegen")
CREATE = Phrase("Create {vault}", "{vault} anlegen")
LINK = Phrase("Link {vault}", "{vault} verbinden")
LINK_IT = Phrase("Link it", "Verbinden")
BEING_INDEXED = Phrase("{count} still being indexed", "{count} noch in Arbeit")
OPEN_TO_GUESTS = Phrase("open to guests here", "hier für Gäste geöffnet")
ADDING_FILES = Phrase("adding this channel's files", "nimmt die Dateien dieses Channels auf")
INDEXING_MESSAGES = Phrase("indexing its messages", "nimmt seine Nachrichten auf")
FAILING = Phrase("{sources} failing", "{sources} mit Fehlern")
NO_OWNER = Phrase("none", "niemandem")
NOBODY_YET = Phrase("nobody yet", "noch niemand")
MORE_PEOPLE = Phrase("{count} more", "{count} weitere")
ROLES = {
    "owner": Phrase("owner", "Eigentümer:in"),
    "contributor": Phrase("contributor", "Mitwirkend"),
    "viewer": Phrase("viewer", "Lesend"),
}

# Permissions
FULL_MEMBERS_ONLY = Phrase(
    "Only full members of this workspace can do that. Please ask one of them.",
    "Das können nur Vollmitglieder dieses Workspace. Bitte frag eines davon.",
)
OWNERS_ONLY = Phrase(
    "Only the vault's owner can do that. `/syncbot status` shows who that is.",
    "Das darf nur, wem der Vault gehört. `/syncbot status` zeigt, wer das ist.",
)
MEMBERS_ONLY = Phrase(
    "Only the vault's members can do that. Join one of its channels, or ask its owner to add you.",
    "Das können nur Mitglieder des Vaults. Tritt einem seiner Channels bei, oder bitte die "
    "Person, der er gehört, dich aufzunehmen.",
)
NOT_YOURS = Phrase(
    "Only whoever added it, or the vault's owner, can change that. Please ask one of them.",
    "Das darf nur ändern, wer es hinzugefügt hat oder wem der Vault gehört. Bitte frag dort nach.",
)
CONTRIBUTORS_ONLY = Phrase(
    "Only the vault's contributors can do that. Ask its owner for that role.",
    "Das dürfen nur die Mitwirkenden des Vaults. Bitte die Person, der er gehört, um diese Rolle.",
)
ONLY_IN_A_CHANNEL = Phrase(
    "That works in a channel, not in a direct message.",
    "Das geht in einem Channel, nicht in einer Direktnachricht.",
)
INVITE_ME = Phrase(
    "I'm not in this channel yet. Invite me with `/invite @SyncBot`, then try again.",
    "Ich bin noch nicht in diesem Channel. Lade mich mit `/invite @SyncBot` ein und versuch es "
    "noch einmal.",
)
JOIN_FIRST = Phrase(
    "Join this channel first, then try again.",
    "Tritt erst diesem Channel bei und versuch es dann noch einmal.",
)
MISSING_SCOPES = Phrase(
    "⚠️ Some things won't work, because the Slack app lacks {scopes}. Ask an admin to add that "
    "under OAuth & Permissions in the app's settings, and to reinstall the app.",
    "⚠️ Manches funktioniert nicht, weil der Slack-App {scopes} fehlt. Bitte einen Admin, das in "
    "den Einstellungen der App unter OAuth & Permissions zu ergänzen und sie neu zu installieren.",
)
UNKNOWN_COMMAND = Phrase(
    "I don't know the command {name}. Try {guess}.",
    "Den Befehl {name} kenne ich nicht. Versuch {guess}.",
)
OFFER_EXPIRED = Phrase(
    "That button has expired. Please start again.",
    "Dieser Knopf ist abgelaufen. Bitte fang noch einmal an.",
)
OFFER_USED = Phrase(
    "That button has been used, or was meant for someone else.",
    "Dieser Knopf wurde schon benutzt oder war für jemand anderen gedacht.",
)
