"""Brings each rag/locales/*.po in step with the code: `make catalogues`.

    python scripts/update_catalogues.py fr      begins a catalogue for French

It collects each `Phrase` and `Noun`, and each sentence in the modules whose errors and warnings
reach people in Slack. Translate the entries that it leaves empty.
"""

import ast
import re
import sys
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from rag.core.i18n import BETWEEN_SENTENCES, BLANK, CAUSE, COUNTED, LOCALES

ROOT = Path(__file__).parents[1]
_WITH_CAUSES = (
    *(
        "bot/slack/ask/",
        "bot/slack/client/api",
        "bot/slack/runtime/",
        "rag/access/",
        "rag/session",
        "rag/holdings",
    ),
    *(
        "rag/answers/forms",
        "rag/connectors/",
        "rag/core/text/encoding",
        "rag/engine",
        "rag/ingest/",
    ),
    *("rag/models/", "rag/notes/", "rag/proof/", "rag/query/", "rag/readers/", "rag/store/"),
    *("rag/tools/arguments", "rag/tools/base", "rag/tools/forms", "rag/tools/registry"),
)
# These speak only to the operator, in the terminal.
_WITHOUT_CAUSES = (
    *("rag/connectors/slack_export", "rag/ingest/files", "rag/ingest/indexer", "rag/readers/beir"),
    *("rag/store/closures", "rag/store/database", "rag/store/folder", "rag/store/installation"),
    *("rag/store/migrations/", "rag/store/schema", "rag/store/snapshots", "rag/store/connections"),
)
_NOT_SHOWN = re.compile(r"Phrase|Noun|Field|TypeError|log\.\w+|re\.\w+")
_ENDS_A_SENTENCE = re.compile(r"[\w})`\"]\.( \{\w+\})?$|\w \w+ [\w{}]+: \{\w+\}$")
_WORDS = re.compile(r"\b[A-Za-z]*[a-z]{2}\b.* | [a-z]{2,}\b")


def template():
    catalogue = Catalog(project="SyncBot")
    for path in sorted(path for top in ("bot", "rag") for path in (ROOT / top).rglob("*.py")):
        name, source = path.relative_to(ROOT).as_posix(), path.read_text(encoding="utf-8")
        has_causes = name.startswith(_WITH_CAUSES) and not name.startswith(_WITHOUT_CAUSES)
        if has_causes or "Phrase(" in source or "Noun(" in source:
            tree = ast.parse(source)
            for context, english in (*_phrases(tree), *(_causes(tree) if has_causes else ())):
                catalogue.add(english, context=context, locations=[(name, None)])
    return catalogue


def _phrases(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Phrase", "Noun"):
            words = [ast.literal_eval(each) for each in node.args]
            named = {each.arg: ast.literal_eval(each.value) for each in node.keywords}
            is_noun = node.func.id == "Noun"
            yield (COUNTED, tuple(words)) if is_noun else (named.get("context"), words[0])


def _causes(tree):
    texts = [text for text in _texts(tree) if _ENDS_A_SENTENCE.search(text)]
    # Words that are put into a sentence by a variable or a function, such as `has = "no pages"`.
    blanks = {name for text in texts for name in BLANK.findall(text)}
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name() as name]) if _blank(name) in blanks:
                texts += () if isinstance(node.value, ast.Call) else _texts(node.value)
            case ast.FunctionDef(name=name) if name in blanks:
                texts += _texts(node)
    for text in texts:
        for sentence in BETWEEN_SENTENCES.split(text):
            # A blank before a capital holds whole sentences, which are translated on their own.
            sentence = re.sub(r"^\{\w+\} (?=[A-Z][a-z])", "", sentence.strip())
            fixed = BLANK.sub("", sentence)
            if _WORDS.search(fixed) and not set(fixed) & set("{}\n"):
                yield CAUSE, sentence


def _texts(node):
    """The strings in it, with a name for each blank of an f-string."""
    match node:
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.Call() if _NOT_SHOWN.fullmatch(ast.unparse(node.func)):
            pass
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr():
            text = ""
            for piece in node.values:
                if isinstance(piece, ast.Constant):
                    text += piece.value
                    continue
                name = _blank(piece.value)
                while f"{{{name}}}" in text:
                    name += "_"
                text += f"{{{name}}}"
            yield text
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _texts(child)


def _blank(node):
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.strip("_").lower()
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if "_" in name:
            return name.strip("_")
        case ast.BinOp(left=inner) | ast.Subscript(value=inner):
            return _blank(inner)
    return "value"


def catalogue_of(language):
    path = LOCALES / f"{language}.po"
    if not path.exists():
        return Catalog(language, project="SyncBot", header_comment="", fuzzy=False)
    with path.open("rb") as file:
        return read_po(file, locale=language)


def save(catalogue, wanted):
    catalogue.update(wanted, no_fuzzy_matching=True, update_creation_date=False)
    catalogue.version, catalogue.revision_date = "", catalogue.creation_date
    catalogue.msgid_bugs_address = catalogue.last_translator = catalogue.language_team = ""
    with (LOCALES / f"{catalogue.locale}.po").open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)


def untranslated(catalogue):
    return [each.id for each in catalogue if each.id and (each.fuzzy or not all(forms(each)))]


def forms(message):
    return message.string if message.pluralizable else [message.string]


if __name__ == "__main__":
    wanted = template()
    for language in sorted({*sys.argv[1:], *(path.stem for path in LOCALES.glob("*.po"))}):
        save(catalogue := catalogue_of(language), wanted)
        print(f"{language}: {len(untranslated(catalogue))} of {len(catalogue)} to translate")
