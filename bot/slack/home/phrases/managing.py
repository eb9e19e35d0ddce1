"""What owners do: the vault itself, its members and its channels."""

from rag.core.i18n import Phrase

# The vault
NEW_VAULT = Phrase("New vault", "Neuer Vault")
NEW_VAULT_HINT = Phrase(
    "Only you can read it, until you add members or link a channel.",
    "Nur du kannst ihn lesen, bis du Mitglieder aufnimmst oder einen Channel verbindest.",
)
CREATE = Phrase("Create", "Anlegen")
NAME = Phrase("Name", "Name")
BAD_NAME = Phrase(
    "A name needs 1 to {most} printable characters.",
    "Ein Name braucht 1 bis {most} druckbare Zeichen.",
)
NAME_TAKEN = Phrase(
    "Another vault has that name. Choose a different one.",
    "So heißt schon ein anderer Vault. Wähl einen anderen Namen.",
)
RENAME_VAULT = Phrase("Rename vault", "Vault umbenennen")
RENAME_HINT = Phrase(
    "Commands and scripts that name the vault will need the new name.",
    "Befehle und Skripte, die den Vault nennen, brauchen dann den neuen Namen.",
)
DELETE_VAULT = Phrase("Delete vault", "Vault löschen")
DELETE = Phrase("Delete for good", "Endgültig löschen")
CONFIRM_DELETE = Phrase(
    "Delete {vault} with its {documents}, for everyone? This can't be undone.",
    "{vault} für alle löschen? Er enthält {documents}. Das lässt sich nicht rückgängig machen.",
)
USED_IN = Phrase("It is used in", "Er wird verwendet in")
TYPE_THE_NAME = Phrase("Type its name to confirm", "Gib zur Bestätigung seinen Namen ein")
NOT_ITS_NAME = Phrase(
    "That is not its name, so nothing was deleted.",
    "Das ist nicht sein Name, deshalb wurde nichts gelöscht.",
)
DELETED = Phrase(
    "Deleted {vault}. Answers that were already posted stay in Slack.",
    "Ich habe {vault} gelöscht. Bereits gepostete Antworten bleiben in Slack.",
)

# Members
NO_MEMBERS = Phrase("Nobody has been given a role.", "Niemand hat eine Rolle bekommen.")
CHANNELS_CONTRIBUTE = Phrase(
    "Also contributing: all other full members of",
    "Außerdem wirken mit: alle übrigen Vollmitglieder von",
)
HAS_LEFT = Phrase(
    "no longer a full member, so without access", "kein Vollmitglied mehr, deshalb ohne Zugriff"
)
ADD_MEMBERS = Phrase("Add members", "Mitglieder aufnehmen")
PEOPLE = Phrase("People", "Personen")
ROLE = Phrase("Role", "Rolle")
ROLES_EXPLAINED = {
    "viewer": Phrase("Viewer: asks and reads", "Lesend: fragt und liest"),
    "contributor": Phrase(
        "Contributor: also adds, and changes their own",
        "Mitwirkend: ergänzt auch und ändert Eigenes",
    ),
    "owner": Phrase("Owner: manages everything", "Eigentümer:in: verwaltet alles"),
}
CHANGE_ROLE = Phrase("Change role", "Rolle ändern")
MEMBER_OF = Phrase("{name} in {vault}", "{name} in {vault}")
REMOVE_MEMBER = Phrase("Remove from vault", "Aus dem Vault entfernen")
NOT_FULL_MEMBERS = Phrase(
    "Choose full members of this workspace only, and so leave out: {people}. Guests can ask "
    "in a channel where the vault is open to them.",
    "Wähl nur Vollmitglieder dieses Workspace, also nicht: {people}. Gäste können in einem "
    "Channel fragen, in dem der Vault für sie geöffnet ist.",
)
LAST_OWNER = Phrase(
    "A vault needs an owner. Make someone else an owner first.",
    "Ein Vault muss jemandem gehören. Gib diese Rolle zuerst jemand anderem.",
)
CONFIRM_READERS = Phrase(
    "Add {people} to {vault} as {role}? They could then read all of it.",
    "{people} mit der Rolle {role} in {vault} aufnehmen? Damit ist alles darin lesbar.",
)
CONFIRM_OWNERS = Phrase(
    "Give {people} the owner's role in {vault}? They could then read all of it, share it, "
    "delete it and remove you.",
    "{people} die Rolle Eigentümer:in in {vault} geben? Damit kann man alles darin lesen, ihn "
    "teilen, ihn löschen und dich entfernen.",
)
CONFIRM_STEPPING_DOWN = Phrase(
    "Stop being an owner of {vault}? Only another owner could give you that role back.",
    "Soll {vault} nicht mehr dir gehören? Die Rolle kann dir nur zurückgeben, wem er dann gehört.",
)
CONFIRM_REMOVE_MEMBER = Phrase(
    "Remove {people} from {vault}? What they added stays.",
    "{people} aus {vault} entfernen? Die Beiträge bleiben erhalten.",
)
ROLE_SET = Phrase("{people}: now {role} in {vault}.", "{people}: jetzt {role} in {vault}.")
MEMBER_REMOVED = Phrase("Removed {people} from {vault}.", "Ich habe {people} aus {vault} entfernt.")
STILL_IN_CHANNEL = Phrase(
    "They can still read it and add to it, as a member of {channels}. To end that, remove "
    "them there too.",
    "Über {channels} kann die Person ihn weiter lesen und ergänzen. Um das zu beenden, "
    "entfern sie auch dort.",
)
YOU_HAVE_A_ROLE = Phrase(
    "{by} gave you the role {role} in the vault {vault}. Ask me about it here, or look "
    "through it in my Home tab.",
    "{by} hat dir im Vault {vault} die Rolle {role} gegeben. Frag mich hier danach, oder sieh "
    "ihn dir in meinem Home-Tab an.",
)
NAME_EXPERTS = Phrase("Name experts", "Fachleute benennen")
EXPERTS = Phrase("Experts", "Fachleute")
EXPERTS_EXPLAINED = Phrase(
    "When someone presses Ask a person, I put their question to the experts of {vault}. "
    "Naming someone gives them no access to the vault.",
    "Wenn jemand eine Person fragen möchte, wende ich mich an die Fachleute von {vault}. Wer "
    "hier steht, bekommt dadurch keinen Zugriff auf den Vault.",
)
EXPERTS_NAMED = Phrase("The experts of {vault}: {people}.", "Die Fachleute von {vault}: {people}.")

# Channels
NO_CHANNELS = Phrase(
    "No channel uses this vault yet. An owner can link one, so that its members can ask there.",
    "Noch kein Channel verwendet diesen Vault. Wem er gehört, kann einen verbinden, damit man "
    "dort fragen kann.",
)
ADD_CHANNEL = Phrase("Link a channel", "Channel verbinden")
CHANNEL = Phrase("Channel", "Channel")
CHANNEL_HINT = Phrase(
    "One that you and I are both in. /invite @SyncBot brings me there.",
    "Einer, in dem wir beide sind. Mit /invite @SyncBot holst du mich dazu.",
)
CHANNEL_OF = Phrase("{channel} uses {vault}", "{channel} verwendet {vault}")
NO_LONGER_LINKED = Phrase(
    "{channel} is no longer linked to this vault.",
    "{channel} ist nicht mehr mit diesem Vault verbunden.",
)
JOIN_TO_SET_UP = Phrase(
    "To change how I behave there, you and I both have to be in that channel.",
    "Um mein Verhalten dort zu ändern, müssen wir beide in diesem Channel sein.",
)
ANSWERS_TO = Phrase("What I answer there", "Worauf ich dort antworte")
LISTENS = {
    "mentions": Phrase("Mentions only", "Nur Erwähnungen"),
    "threads": Phrase(
        "Mentions, and follow-ups in my threads", "Erwähnungen und Nachfragen in meinen Threads"
    ),
    "questions": Phrase(
        "Mentions, follow-ups, and any question that I am sure of",
        "Erwähnungen, Nachfragen und jede Frage, bei der ich sicher bin",
    ),
}
SEEN_BY = Phrase("Who sees my replies", "Wer meine Antworten sieht")
AUDIENCES = {
    "channel": Phrase("The whole channel", "Der ganze Channel"),
    "asker": Phrase("Only whoever asked", "Nur wer gefragt hat"),
}
PRIVATE_REPLIES = Phrase("private replies", "private Antworten")
OPEN_TO_GUESTS = Phrase("open to guests", "für Gäste geöffnet")
ADDS_FILES = Phrase("its files are added", "seine Dateien werden aufgenommen")
ADDS_MESSAGES = Phrase("its messages are added", "seine Nachrichten werden aufgenommen")
OPEN_FOR_GUESTS = Phrase("Open to guests", "Für Gäste öffnen")
CLOSE_TO_GUESTS = Phrase("Close to guests", "Für Gäste schließen")
CLOSED = Phrase(
    "{vault} is closed to the guests of {channel}. Answers that were already posted stay visible.",
    "{vault} ist für die Gäste von {channel} geschlossen. Bereits gepostete Antworten bleiben "
    "sichtbar.",
)
UNLINK = Phrase("Unlink", "Trennen")
CONFIRM_UNLINK = Phrase(
    "Unlink {channel} from {vault}? Its members lose their access, unless they have it "
    "another way. The documents stay.",
    "{channel} von {vault} trennen? Seine Mitglieder verlieren den Zugriff, wenn sie keinen "
    "anderen haben. Die Dokumente bleiben.",
)
UNLINKED = Phrase("Unlinked {channel} from {vault}.", "Ich habe {channel} von {vault} getrennt.")
