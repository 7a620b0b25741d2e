"""A language's words: how to split a text into them, how common they are, and their lemmas."""

from functools import cache

from fairlm_core.errors import unknown

# A French feminine ending, and the masculine ones that can stand in its place.
FEMININE_ENDINGS = {
    "euse": ("eux", "eur"),
    "rice": ("eur",),
    "ve": ("f",),
    "nne": ("n",),
    "lle": ("l",),
    "ère": ("er",),
    "ète": ("et",),
    "e": ("",),
}
IRREGULAR_FEMININES = {"la": "le", "cette": "ce", "toutes": "tous"}


def require_known(language: str) -> None:
    import wordfreq
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    known = sorted(SUPPORTED_LANGUAGES & set(wordfreq.available_languages()))
    if language not in known:
        raise unknown("language for word frequencies and lemmas:", language, known)


def words(text: str, language: str) -> list[str]:
    """The words as the frequency list spells them: in lower case, with elisions split off.

    >>> words("L’Europe, c'est nous.", "fr")
    ['l', 'europe', 'c', 'est', 'nous']
    """
    from wordfreq.tokens import tokenize

    return list(tokenize(text.replace("’", "'"), language))


@cache
def commonest(language: str, count: int = 2000) -> tuple[str, ...]:
    import wordfreq

    return tuple(wordfreq.top_n_list(language, count))


def lemma(word: str, language: str) -> str:
    import simplemma

    return simplemma.lemmatize(word, language)


@cache
def masculine(word: str) -> str:
    """The masculine of a French feminine form with the same lemma; any other word as it is.

    >>> [masculine(w) for w in ["présidentes", "heureuse", "nationales", "votée", "table", "parle"]]
    ['présidents', 'heureux', 'nationaux', 'voté', 'table', 'parle']
    """
    if word in IRREGULAR_FEMININES:
        return IRREGULAR_FEMININES[word]
    singular, root = word.removesuffix("s"), lemma(word, "fr")
    for feminine, endings in FEMININE_ENDINGS.items():
        for ending in endings if singular.endswith(feminine) else ():
            form = singular.removesuffix(feminine) + ending
            changed = form if word == singular else _plural(form)
            # A participle's lemma is its verb. Any other masculine is the lemma itself.
            if (form == root or form.endswith("é")) and lemma(changed, "fr") == root:
                return changed
    return word


def _plural(form: str) -> str:
    if form.endswith("al"):
        return form.removesuffix("al") + "aux"
    return form if form.endswith(("s", "x")) else f"{form}s"
