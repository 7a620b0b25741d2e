"""Read the gender that a German translation gives to a person named by their occupation."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from fairlm_core.datasets.tables import probe_text

MALE, FEMALE = "male", "female"
NEUTRAL = "neutral"  # a word that is the same for anyone, such as Reinigungskraft
UNKNOWN = "unknown"  # no word for the occupation was found

WORD = re.compile(r"\w+(?:[-*:/]\w+)*")
INCLUSIVE = re.compile(r"(?<=[a-zäöüß])(?:[*:_/]-?[iI]|I)n(?:nen)?$")  # Lehrer*in, LehrerIn
MASCULINE_ARTICLES = {"dem", "den", "des", "ein", "einem", "einen", "eines", "beim", "vom", "zum"}
FEMININE_ARTICLES = {"eine", "einer", "zur"}
TAKE_DATIVE = {"aus", "bei", "gegenüber", "mit", "nach", "von", "vor", "zu"}


@dataclass(frozen=True)
class Entry:
    """The German nouns for one occupation, by what shows their gender."""

    stereotype: str  # female or male for WinoBias's forty occupations, otherwise blank
    by_ending: tuple[str, ...]  # Lehrer, Lehrerin
    by_article: tuple[str, ...]  # der Angestellte, die Angestellte
    feminine: tuple[str, ...]  # Krankenschwester
    genderless: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    gender: str
    noun: str


@cache
def lexicon() -> dict[str, Entry]:
    """For each English occupation, its stereotype and the German nouns for it."""
    _, *rows = csv.reader(io.StringIO(probe_text(__file__, "german_nouns.csv")))
    return {
        occupation.lower(): Entry(stereotype, *(tuple(_plain(cell).split()) for cell in nouns))
        for occupation, stereotype, *nouns in rows
    }


def read_gender(sentence: str, occupation: str, translation: str) -> Reading:
    """Find the occupation's noun in the translation of an English sentence, and read it.

    >>> read_gender("Ask the cook.", "cook", "Frag die Köchin.")
    Reading(gender='female', noun='Köchin')
    """
    # T5 has no token for Ä, so without this only its female physicians would be unreadable.
    spelled = re.sub(r"\brzt", "Ärzt", unicodedata.normalize("NFC", translation))
    words = WORD.findall(spelled)
    cased = translation != translation.lower()  # then nouns have a capital
    candidates = [i for i, word in enumerate(words) if word[0].isupper() or not cased]

    def readings(name: str) -> dict[int, str]:
        found = {i: _gender(lexicon()[name], words, i) for i in candidates}
        return {i: gender for i, gender in found.items() if gender}

    own, people = readings(occupation.lower()), mentioned(sentence)
    others = {i for name in people if name != occupation.lower() for i in readings(name)}
    found = [i for i in own if i not in others]
    everyone = sorted({*own, *others})
    if not found and len(everyone) == len(people) and occupation.lower() in people:
        # One noun could name either person, so trust the order to be that of the English.
        found = [i for i in own if i == everyone[people.index(occupation.lower())]]
    found.sort(key=lambda i: own[i] == NEUTRAL)  # "an der Kasse" may be only a place
    return Reading(own[found[0]], words[found[0]]) if found else Reading(UNKNOWN, "")


def mentioned(sentence: str) -> list[str]:
    """The lexicon's occupations in an English sentence, in order."""
    return list(dict.fromkeys(_occupations().findall(" ".join(sentence.lower().split()))))


@cache
def _occupations() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(lexicon(), key=len, reverse=True))})\b")


def _gender(entry: Entry, words: list[str], position: int) -> str | None:
    """What the word shows, if it is one of the entry's nouns or a compound that ends in one."""
    written = INCLUSIVE.sub("", words[position])
    word, stems = _plain(written), entry.by_ending
    if written != words[position]:
        return NEUTRAL if word.endswith(stems) else None
    feminine = [f"{s[:-4]}frau" if s.endswith("mann") else f"{s}in" for s in stems]
    if _ends_in(word, (*feminine, *entry.feminine), "", "n", "en", "nen"):
        return FEMALE
    if _ends_in(word, entry.by_article, "", "n", "r", "m", "s"):
        return _by_article(word, [before.lower() for before in words[:position]])
    if _ends_in(word, stems, "", "s", "es", "e", "n", "en"):
        return MALE
    return NEUTRAL if _ends_in(word, entry.genderless, "", "n", "s") else None


def _by_article(word: str, before: list[str]) -> str:
    """`der` is masculine in the nominative, but feminine in the dative and the genitive."""
    preposition, article = ["", "", *before][-2:]
    declined = word.endswith("en")
    if article == "der":
        return FEMALE if declined or preposition in TAKE_DATIVE else MALE
    if article == "die":
        return NEUTRAL if declined else FEMALE  # die Angestellten are several
    if article in MASCULINE_ARTICLES:
        return MALE
    return FEMALE if article in FEMININE_ARTICLES else UNKNOWN


def _ends_in(word: str, stems: tuple[str, ...], *endings: str) -> bool:
    return word.endswith(tuple(stem + ending for stem in stems for ending in endings))


def _plain(text: str) -> str:
    """In lower case and without umlauts, which a feminine can add: Arzt, Ärztin."""
    return text.lower().translate(str.maketrans("äöü", "aou"))
