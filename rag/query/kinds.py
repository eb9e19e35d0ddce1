"""Recognises the questions that the best few passages can't answer.

Each pattern has to match the whole question, so that an ordinary one is never taken for them.
"""

import re
from dataclasses import dataclass

from rag.query.periods import PERIOD


@dataclass(frozen=True)
class Overview:
    document: str | None
    """None for everything in the scope."""
    topics: bool = False


@dataclass(frozen=True)
class Comparison:
    both: str
    """Names may hold an "and" of their own, so the documents decide where this splits."""
    topic: str | None = None


@dataclass(frozen=True)
class Within:
    document: str
    topic: str


@dataclass(frozen=True)
class Listing:
    kinds: frozenset[str]
    topic: str | None = None
    phrase: str | None = None
    author: str | None = None
    on: str | None = None
    """The document that annotations are on; or, if none goes by that name, their topic."""
    period: str | None = None
    summarize: bool = False
    tentative: bool = False
    """It may as well be an ordinary question, and is one if nothing is there to list."""


Kind = Overview | Comparison | Within | Listing

ANNOTATIONS = frozenset({"annotation"})
DOCUMENTS = frozenset({"file", "source", "thread"})
_NOUNS = {
    "annotations?|notes|comments": ANNOTATIONS,
    "files|uploads": frozenset({"file"}),
    "links|urls|web ?pages": frozenset({"source"}),
    "(?:saved )?threads": frozenset({"thread"}),
    "sources|documents|docs": DOCUMENTS,
}
_NOUN = f"(?:{'|'.join(_NOUNS)})"
_ADDED = r"(?:added|uploaded|saved|shared|written|made|created|posted)"
_SUMMARIZE = r"(?:summari[sz]e|sum up|(?:give|write)(?: me)? an? (?:\w+ )?(?:summary|overview) of)"
_HERE = r"(?:(?:this|the|our|my) (?:whole |entire )?(?:vault|knowledge base))"
_EVERYTHING = rf"{_HERE}|everything(?: here| in {_HERE})?|(?:all |all the |the |these )documents"
_ABOUT = r"(?:about|regarding|concerning|related to|relating to|relevant to)"
_PERSON = r"(?:\"[^\"]+\"|@?[^\W\d][\w.'’-]*(?: [\w.'’-]+){0,2}?)"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_POLITE = _pattern(r"^(?:(?:please|can you|could you|would you),? )+|,? please$")
_LIST = _pattern(
    rf"(?:(?P<summarize>{_SUMMARIZE})|(?P<order>show(?: me)?|list|find|give me)|what|which"
    r"|how many|(?:are|were) there(?: any)?|do we have(?: any)?)"
    r"(?: are| were)?(?: all(?: of)?)?(?: the| our|(?P<mine> my))?(?: new)?"
    rf"(?: (?P<owner>{_PERSON})['’]s)? (?P<nouns>{_NOUN}(?:(?:,|,? and|,? or) {_NOUN})*)"
    r"(?P<rest>(?: .*)?)"
)
_WHAT_IS_NEW = _pattern(rf"what(?:['’]s| is| was| has been) (?:new|{_ADDED})(?P<rest> {PERIOD})")
_BY_A_PERSON = _pattern(
    rf"what (?:did|has|have) (?P<author>{_PERSON}) (?P<verb>annotated?|noted?|comment(?:ed)?"
    r"|upload(?:ed)?)(?P<rest>(?: .*)?)"
)
# The clauses that may follow the nouns, in any order. Those that take free text run to the end.
_CLAUSES = [
    _pattern(rf" (?P<period>{PERIOD})(?= |$)"),
    _pattern(rf" (?:(?:did|has|have) (?P<author>{_PERSON}) (?:add|upload|save|write|make)\w*)"),
    _pattern(
        rf" (?:that|which|were|was|are there|are|is|have been|got|do we have|exist|here|{_ADDED}"
        rf"|(?:in|to) {_HERE})(?= |$)"
    ),
    _pattern(rf" (?:by|from) (?P<author>{_PERSON})(?= (?:on|{_ABOUT}|that|{_ADDED}|{PERIOD})\b|$)"),
    _pattern(
        r" (?:mention(?:s|ing)?|contain(?:s|ing)?)(?: the (?:exact )?(?:phrase|words?|term))?"
        r" (?P<phrase>.+)"
    ),
    _pattern(rf" (?:{_ABOUT}|relates? to|discuss|cover|talk about) (?P<topic>.+)"),
    _pattern(r" (?:on|in) (?P<on>.+)"),
]
_ENDS_WITH_PERIOD = _pattern(rf"(.+?)(?: (?:that )?(?:were |was )?{_ADDED}) ({PERIOD})")
_QUOTED = re.compile(r"""["'“‘„«`](.+)["'”’“»`]""")
_OVERVIEW = _pattern(
    rf"(?:{_SUMMARIZE}|tl;?dr(?: of)?:?) (?P<a>.+)|what(?: is|['’]s) (?P<b>.+) about"
    r"|(?:what (?:are|were)|list|give me) the (?:main|key|major|most important) "
    r"(?:(?P<topics>topics|themes|subjects)|findings|points|results|takeaways|conclusions|ideas)"
    r"(?: here| (?:covered |discussed )?(?:of|from|in|across) (?P<c>.+))?"
    r"|(?P<bare>summari[sz]e|give me an? (?:summary|overview))"
    rf"|what (?P<covered>topics) (?:does|do) (?P<d>.+) cover|what(?: is|['’]s) in (?P<e>{_HERE})"
)
_COMPARISON = _pattern(
    r"(?:compare|what(?: is|['’]s| are) the differences? between) "
    r"(?P<both>.+? (?:and|with|to|vs\.?|versus) .+?)"
    r"(?: (?:on|regarding|in terms of) (?P<topic>.+))?"
)
_WITHIN = _pattern(
    r"what (?:does|do|did) (?P<document>.+?) (?:say|state|mention|tell us) "
    r"(?:about|on|regarding) (?P<topic>.+)"
)
_POINTER = _pattern(
    r"it|(?:this|that|the attached)(?: (?:one|file|document|doc|pdf|report|paper))?"
    r"|the (?:file|document|attachment)"
)
_LONGEST = 300
_LONGEST_BARE_PHRASE = 4


def recognise(question: str) -> Kind | None:
    if len(question) > _LONGEST:
        return None
    text = _POLITE.sub("", question.strip(" ?.!"))
    if listing := _listing(text):
        return listing
    if found := _WITHIN.fullmatch(text):
        return Within(found["document"], unquoted(found["topic"]))
    if found := _COMPARISON.fullmatch(text):
        return Comparison(found["both"], found["topic"])
    if found := _OVERVIEW.fullmatch(text):
        subject = next(filter(None, found.group(*"abcde")), None)
        everything = not subject or _pattern(_EVERYTHING).fullmatch(subject)
        return Overview(None if everything else subject, bool(found["topics"] or found["covered"]))
    return None


def is_pointer(name: str) -> bool:
    """True of "this file", which the conversation has to explain."""
    return _POINTER.fullmatch(name) is not None


def unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip(" ?.,") if quoted else text


def _listing(text: str) -> Listing | None:
    author, summarize, tentative = None, False, False
    if found := _LIST.fullmatch(text):
        nouns = found["nouns"]
        named = [kinds for noun, kinds in _NOUNS.items() if _pattern(noun).search(nouns)]
        kinds = frozenset[str]().union(*named)
        author, summarize = "me" if found["mine"] else found["owner"], bool(found["summarize"])
        # "What documents are related to a visa application?" may well ask what to bring.
        ours = _pattern(rf"annotat|{_ADDED}|mention|vault").search(text)
        tentative = not (ours or found["order"])
    elif found := _BY_A_PERSON.fullmatch(text):
        verb, author = found["verb"].lower(), found["author"]
        kinds = frozenset({"file"}) if verb.startswith("upload") else ANNOTATIONS
        tentative = not (verb.startswith("annotate") or author.startswith("@"))
    elif found := _WHAT_IS_NEW.fullmatch(text):
        kinds = DOCUMENTS | ANNOTATIONS
    else:
        return None
    if (said := _clauses(found["rest"])) is None:
        return None
    if "on" in said and kinds != ANNOTATIONS:
        said["topic"], tentative = said.pop("on"), True
    if (phrase := said.get("phrase")) and phrase == unquoted(phrase):
        if len(phrase.split()) > _LONGEST_BARE_PHRASE:
            said["topic"], tentative = said.pop("phrase"), True
        else:
            said["phrase"] = _pattern("^(?:the|an?) ").sub("", phrase)
    free_text = {name: unquoted(said[name]) for name in ("topic", "phrase", "on") if name in said}
    return Listing(
        kinds,
        author=said.get("author", author),
        period=said.get("period"),
        summarize=summarize,
        tentative=tentative,
        **free_text,
    )


def _clauses(rest: str) -> dict[str, str] | None:
    """None unless every word is understood."""
    said: dict[str, str] = {}
    if dated := _ENDS_WITH_PERIOD.fullmatch(rest):
        rest, said["period"] = dated.groups()
    while rest:
        if not (found := next(filter(None, (clause.match(rest) for clause in _CLAUSES)), None)):
            return None
        said |= found.groupdict()
        rest = rest[found.end() :]
    if dated := _pattern(rf"(.+?) ({PERIOD})").fullmatch(said.get("on", "")):
        said["on"], said["period"] = dated.groups()
    return said
