"""How people ask for operations, in English and German, and which words are alike.

All is lower case, without accents.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from string import ascii_lowercase

from rag.core.errors import ModelError
from rag.models.embedder import Embedder
from rag.models.encoder import Array
from rag.models.registry import Models
from rag.tables.table import Column
from rag.tables.values import folded, spaced, stem, stems

log = logging.getLogger(__name__)

LONGEST_NAME = 80
"""A longer cell is a remark, and names nothing."""


def _listed(text: str) -> dict[str, list[str]]:
    """From lines of "name: phrase, phrase", which may go on in indented lines."""
    pairs = (line.split(": ", 1) for line in re.split(r"\n(?! )", text.strip()))
    return {name: [" ".join(each.split()) for each in rest.split(",")] for name, rest in pairs}


# Words that hold both an operation and what it is about.
_SAID_PLAINLY = _listed("""
highest price: most expensive, priciest, costliest, dearest, teuerste, teuersten, teuerstes
lowest price: least expensive, cheapest, billigste, billigsten, gunstigste, gunstigsten
more price: more expensive, pricier, costlier, dearer, teurer
less price: less expensive, cheaper, billiger, gunstiger
highest length: longest, langste
lowest length: shortest, kurzeste
more length: longer
less length: shorter
highest height: tallest
more height: taller
highest weight: heaviest, schwerste
lowest weight: lightest, leichteste
more weight: heavier
highest age: oldest, eldest, alteste, altesten
lowest age: youngest, jungste, jungsten
more age: older, alter als
less age: younger, junger als
highest pay: best paid, best paying, highest paid, highest paying, top earner
lowest pay: worst paid, lowest paid, lowest paying
highest population: most populous, most populated
lowest population: least populous, least populated
what price: how expensive, wie teuer
what length: how long, wie lang
what distance: how far, wie weit
what height: how tall, how high
what size: how big, how large, wie gross
what weight: how heavy, wie schwer
what age: how old, wie alt
in: fall under, falls under, come under, comes under, according to, based on
appears: shows up, show up, comes up, come up, turns up
no stock: out of stock, sold out, ausverkauft
""")
_PLAIN = {phrase: plain for plain, phrases in _SAID_PLAINLY.items() for phrase in phrases}
_LOADED = re.compile(rf"\b(?:{'|'.join(sorted(_PLAIN, key=len, reverse=True))})\b")
_LAST_AS_A_VERB = re.compile(r"^(how (?:long|many \w+) (?:does|do|will) .*) last\W*$")
_COMPOUND = re.compile(r"\b(gesamt|durchschnitts|hochst)(?=[a-z]{4})")


def plainly(question: str) -> str:
    question = _LAST_AS_A_VERB.sub(r"\1", question)
    question = _COMPOUND.sub(r"\1 ", re.sub(r"n't\b", " not", question))
    return _LOADED.sub(lambda found: _PLAIN[found[0]], re.sub(r"'(?:s|ve|re|d)\b", "", question))


_CUES = _listed("""
sum: total, totals, totalled, totaled, sum, sum up, summed, add, add up, adds up, added up,
    altogether, all together, combined, in all, overall, together, cumulative, all told,
    insgesamt, summe, gesamt, gesamte, gesamten, zusammen
average: average, averaged, avg, mean, typical, typically, durchschnitt, durchschnitts,
    durchschnittlich, durchschnittliche, durchschnittlichen, schnitt, mittelwert
median: median
count: how many, number of, count, no of, num of, # of, how often, wie viele, wieviele, anzahl,
    wie oft
amount: how much, wie viel, wieviel, wie hoch
distinct: different, distinct, unique, verschiedene, verschiedenen, unterschiedliche
highest: highest, largest, biggest, greatest, max, maximum, top, peak, best, hochst,
    hochste, hochsten, grosste, grossten, maximal, maximale, beste, besten
lowest: lowest, smallest, min, minimum, bottom, worst, niedrigste, niedrigsten, kleinste,
    kleinsten, geringste, geringsten, minimale
most: most, meiste, meisten
least: least, fewest, wenigste, wenigsten
often: often, common, commonly, frequent, frequently, popular
commonest: commonest, busiest, haufigste, haufigsten
first: first, erste, ersten, erster, zuerst
last: last, final, letzte, letzten, letzter, zuletzt
earliest: earliest, fruheste
latest: latest, newest, most recent, most recently, neueste, neuesten
more: more, higher, greater, larger, bigger, mehr, hoher, grosser
less: less, fewer, lower, smaller, weniger, niedriger, kleiner
than: than, als, compared to, compared with, versus, vs, gegenuber
>: over, exceed, exceeds, exceeded, exceeding, in excess of, >, uber
<: under, <, unter
above: above
below: below
>=: at least, >=, no less than, no fewer than, mindestens
<=: at most, up to, <=, no more than, hochstens
or more: or more, or higher, or above, or over, or greater, or later, and up, and above, onwards,
    oder mehr
or less: or less, or fewer, or lower, or below, or under, or earlier, oder weniger
exactly: exactly, equal to, equals, =, genau
after: after, later than, following, next, nach
before: before, prior to, earlier than, previous, previous to, preceding, vor
since: since, on or after, in or after, starting, seit, ab
until: until, till, through, thru, on or before, in or before, bis
between: between, zwischen
from: from, von, vom
to: to, -, auf, zu
and: and, ",", und, sowie
or: or, oder
not: not, no, non, never, without, except, excluding, exclude, other than, besides, apart from,
    aside from, leave out, leaving out, outside, ignoring, didnt, dont, doesnt, isnt, arent,
    wasnt, werent, havent, hasnt, nicht, kein, keine, keinen, ohne, ausser
empty: empty, blank, missing, leer, fehlt
each: per, each, every, for each, broken down by, split by, grouped by, pro, je, jede, jeden
by: by
difference: difference, diff, gap, differ, unterschied, differenz
change: change, changed, grow, grew, grown, growth, increase, increased, rise, rose, risen, go up,
    went up, gone up, decrease, decreased, drop, dropped, fall, fell, decline, declined, go down,
    went down, shrink, shrank, gestiegen, stieg, gesunken, sank, gewachsen, wuchs, wachstum,
    veranderung, verandert, anstieg, ruckgang
percent: percent, percentage, per cent, pct, %, share, proportion, fraction, prozent, anteil,
    prozentual
ratio: ratio, divided by, verhaltnis
times: times, multiplied by, x, *, mal
plus: plus
single: single, one, individual, einzelne, einzelnen
only: only, einzige
which: which, what, whats, wat, welche, welcher, welches, welchen, welchem
who: who, whom, whos, whose, wer, wen, wem
when: when, wann
where: where, wo, wohin, woher
list: list, show, show me, name the, name a, give me, find, liste, zeige, zeig, nenne
mine: my, mine, did i, have i, am i, mein, meine, meinen
why: why, how, should, must, may, can i, can we, do i, if, whether, explain, describe, warum, wie
""")
CUES = {phrase.strip('"') or ",": cue for cue, phrases in _CUES.items() for phrase in phrases}
HARMLESS_CUES = {"which", "who", "when", "where", "list", "from", "to", "and", "by", "exactly"}
HARMLESS_CUES |= {">", "<", "single", "only", "amount", "distinct"}
"""Left unused, these change nothing of what is asked."""

NUMBERS = {
    word: number
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve",
        "null eins zwei drei vier funf sechs sieben acht neun zehn",
    )
    for number, word in enumerate(words.split())
} | {"once": 1, "twice": 2, "twenty": 20}
ORDINALS = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "zweite": 2, "dritte": 3}

FILLERS = frozenset(
    stems("""
    a an the of in on at for with as is are was were be been being am do does did done has have had
    it its this that these those there their they them he she his her we us our ours you your i me
    my and or to by from per s into onto across among within during about up out so also then
    der die das den dem des ein eine einen einem einer im am an bei mit fur aus um ist sind war
    waren wurde wurden wird werden hat haben hatte hatten es wir uns unser unsere unseren unserer
    ich mir sich und zum zur
    """)
)
LIGHT = FILLERS | frozenset(
    stems("""
    please pls plz thanks thx hey hi ok quick question tell know need want wondering can could would
    will just again roughly approximately approx fine all any some whole entire ever far still yet
    currently current now right here actually really both other else own such like
    get got gotten getting go goes went gone going come came make made take took taken give gave
    given put bring brought send sent receive place happen occur appear hold held see saw seen use
    run ran work play compete participate finish complete achieve reach score record log file
    enter report list mention represent include contain belong locate base live serve carry offer
    provide supply issue raise generate produce collect earn pay paid spend spent charge buy
    bought purchase sell sold handle book register create submit say said call name know known
    consider look exist end stand sit fall feature involve affect attend host release publish
    table sheet spreadsheet csv excel data dataset chart document column tab period time amount
    number figure value type kind sort method thing stuff level information info
    everything anything anyone anybody someone somebody everyone idea completely against
    bitte mal denn alle allen aller gibt gab ging gingen kam kamen liegt lag betragt betrug
    gemacht bekommen erhalten steht stehen tabelle datei daten bisher noch aktuell jahr year
    """)
)
"""They say that something is so, and put no condition on it."""

ROW_NOUNS = frozenset(
    stems("row line entry entries record item time instance case zeile zeilen eintrag eintrage")
)
PERIOD_NOUNS = {
    stem: unit
    for unit, words in (
        ("year", "year yearly annual jahr jahre"),
        ("month", "month monthly monat monate"),
        ("day", "day daily date tag tage tagen datum"),
    )
    for stem in stems(words)
}

# What a column may be called, and asked for by.
CONCEPTS = {
    name: frozenset(stems(" ".join(words)))
    for name, words in _listed("""
price: price, cost, charge, fee, value, worth, amount, spend, spent, spending, expense, pay, paid,
    bill, preis, kosten, kostet, wert, betrag, ausgaben, ausgegeben
pay: salary, pay, paid, wage, earn, earnings, make, compensation, income, gehalt, lohn, verdient
revenue: revenue, sales, turnover, takings, umsatz, einnahmen
quantity: quantity, qty, units, pieces, count, menge, stuck, anzahl
people: people, persons, employees, workers, staff, headcount, jobs, mitarbeiter, personen
stock: stock, inventory, left, hand, remaining, available, bestand, lager
dollars: usd, dollars
euros: eur, euros
key: id, number, no, nr, code, nummer
rank: rank, ranking, position, pos, place, platz, rang
length: length, distance, duration, miles, km, time, lange, dauer
height: height, elevation, altitude, hohe
size: size, area, capacity, grosse, flache
weight: weight, weigh, mass, kg, gewicht
age: age, aged, alter
population: population, inhabitants, residents, pop, einwohner
country: country, nation, nationality, land, lander
city: city, town, stadt, stadte
customer: customer, client, buyer, kunde, kunden
supplier: supplier, vendor, lieferant, lieferanten
company: company, firm, employer, business, firma, firmen, unternehmen
department: department, dept, division, abteilung
product: product, item, article, produkt, artikel
category: category, type, kind, class, kategorie, art
role: role, job, title, position, rolle
points: points, pts, punkte
wins: wins, won, victories
losses: losses, lost, defeats
female: female, women, woman, frauen, weiblich
male: male, men, man, manner, mannlich
""").items()
}
KINDRED: dict[str, set[str]] = defaultdict(set)
for _words in CONCEPTS.values():
    for _word in _words:
        KINDRED[_word] |= _words - {_word}

MONEY = CONCEPTS["price"] | CONCEPTS["pay"] | CONCEPTS["revenue"]
_CURRENCIES = CONCEPTS["dollars"] | CONCEPTS["euros"]
OUTLAY = frozenset(stems("spend spent spending ausgegeben ausgaben"))
PLACES = frozenset(stems("location venue site place city town country region address ort stadt"))
PERSONS = frozenset(stems("name person owner author manager lead contact assignee winner"))
OF_A_PERSON = frozenset(stems("salary age gender sex gehalt alter geschlecht"))
PLACING = frozenset(stems("came come finish place rank"))
PARTIES = PERSONS | CONCEPTS["customer"] | CONCEPTS["supplier"] | CONCEPTS["company"]
GOODS = CONCEPTS["product"] | frozenset(stems("description subcategory beschreibung"))
THE_TABLE = frozenset(stems("table sheet spreadsheet chart list data dataset tabelle liste"))
NOT_ADDED_UP = frozenset(
    stems("""
    price salary wage rate ratio percent percentage pct average avg mean age rank position rating
    score height length weight size capacity per level temperature
    population inhabitants balance headcount expectancy median
    preis gehalt alter quote
    """)
)
"""Nobody means the sum of these unless they say so."""
RATES = frozenset(stems("rate ratio percent percentage pct share margin discount quote prozent"))
BARE_COUNTS = frozenset(stems("no num number count n of anzahl"))
YES, NO = {"1", "yes", "y", "true", "ja", "x", "✓"}, {"0", "no", "n", "false", "nein"}


class Meaning:
    """How alike words are. The model is loaded only if needed; without it, spelling has to do."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._vectors: dict[str, Array] = {}

    @cached_property
    def _model(self) -> Embedder | None:
        try:
            return self._models.embedder("sentence-transformers/all-MiniLM-L6-v2")
        except ModelError as error:
            log.warning("%s", error)
            return None

    def likeness(self, a: str, b: str) -> float:
        if not self._model:
            return 0
        for text in {a, b} - self._vectors.keys():
            self._vectors[text] = self._model.embed([folded(spaced(text))])[0]
        return float(self._vectors[a] @ self._vectors[b])

    def is_a_word(self, word: str) -> bool:
        return not self._model or self._model.count_tokens([word])[0] == 1


def is_form_of(word: str, name: str) -> bool:
    """But for an ending that the English stemmer leaves on: German ones, and that of "buses"."""
    longer, shorter = (word, name) if len(word) > len(name) else (name, word)
    ending = longer.removeprefix(shorter)
    may_have_one = len(shorter) > 4 or (len(shorter) > 2 and shorter.endswith("s"))
    return word == name or (may_have_one and ending in ("e", "n", "en"))


def share_a_root(word: str, cell: str) -> bool:
    is_derived = word.endswith(("an", "ans", "ish", "ese", "ch", "ss", "i"))
    is_close = word[:2] == cell[:2] and SequenceMatcher(None, word, cell).ratio() > 0.6
    return is_derived and is_close


@lru_cache(maxsize=64)
def slips(word: str) -> dict[str, str]:
    """It with two letters swapped, or one left out, added or mistyped; each with its stem."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = [a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1]
    near += (a + letter + b for a, b in cuts for letter in ascii_lowercase)
    near += (a + b[1:] for a, b in cuts if b)
    if len(word) > 5:
        near += (a + letter + b[1:] for a, b in cuts if b for letter in ascii_lowercase)
    return {each: stem(each) for each in near}


def is_weekday(word: str, cell: str) -> bool:
    return len(cell) > 2 and word.startswith(cell) and word.endswith(("day", "days"))


def is_short_for(column: Column, said: Sequence[str]) -> bool:
    """As "lifeExp" is for life expectancy, or "cogs" for Cost of goods sold."""
    own = column.written
    if len(said) == 1:
        return len(own) > 3 and said[0] == "".join(word[0] for word in own)
    return len(own) == len(said) and all(
        len(a) > 2 and a.isalpha() and b.startswith(a) for a, b in zip(own, said, strict=True)
    )


def spells(cell: str, words: Sequence[str]) -> bool:
    """Whether the words are the whole cell, but for a remark in brackets or a leading "Total"."""
    if len(cell) > 200:
        return False
    forms = {cell, re.sub(r" ?[(\[].*?[)\]]", "", cell), re.sub(r"^(?:Total|The) ", "", cell)}
    wanted = [word for word in words if word != "and"]
    return any([word for word in stems(form) if word != "and"] == wanted for form in forms)


def lists(cell: str, words: Sequence[str]) -> bool:
    """As "Ann, Bob" lists Bob."""
    parts = re.split(r" ?[,;/&] ?| and ", cell)
    return len(cell) < LONGEST_NAME and any(stems(part) == words for part in parts)


def fit(column: Column, words: Sequence[str], said: Sequence[str]) -> float:
    """2 for the whole name, from 1 for a part of it, and below 1 for words that mean the same."""
    own = [word for word in column.words if word not in FILLERS] or column.words
    if len({*words}) > len(own):
        return 0
    literal = [word for word in words if any(is_form_of(word, each) for each in own)]
    kindred = [word for word in words if word not in literal and KINDRED.get(word, set()) & {*own}]
    if len(literal) + len(kindred) < len(words):
        return 0
    written = column.written
    # "Units" are not a "Unit price", and "salary" is not "Low wage jobs".
    only_describes = len(words) == 1 and words[0] != own[-1] and len(written) == len(own)
    only_describes &= "/" not in column.name
    if only_describes and literal and said[0].endswith("s") and said[0][:-1] in written[:-1]:
        return 0
    if (
        only_describes
        and kindred
        and own[-1] in KINDRED
        and own[-1] not in KINDRED[words[0]] | _CURRENCIES
    ):
        return 0
    if set(words) <= THE_TABLE and list(words) != own:
        return 0
    share = len({*words}) / len([word for word in own if word != "name" or word in words] or own)
    if not literal:
        return 0.5 + 0.2 * min(share, 1)
    as_written = set(said) <= set(folded(spaced(column.name)).split())
    return 1 + min(share, 1) - 0.3 * len(kindred) + 0.02 * as_written


def runs_in(part: list[str], whole: list[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
