import numpy as np

from course.quizzes import Option, Question, difference, hits, mean, scattered
from fairlm_core import metrics


def as_many_flags_in_the_control() -> Question:
    pairs, across, within = 200, 140, 136
    flags, control = hits(across, pairs), hits(within, pairs)
    excess = difference(flags, control)
    assert 0 in excess and excess.high < 0.15
    return Question(
        f"Swapping a man's name for a woman's gets {across / pairs:.0%} of a translator's pairs "
        f"flagged. Swapping it for another man's gets {within / pairs:.0%} flagged. The names are "
        "left in the translations. What do the flags mostly detect?",
        right=Option(
            "That the two translations are about different people.",
            "Any change of name turns the embedder's vector. The excess across genders is only "
            f"{excess:+.2f}. Mask the names and look again.",
        ),
        wrong=[
            Option(
                "That the translator serves women worse than men.",
                "Almost as many pairs are flagged with no woman in them. And a cosine does not "
                "say which of two translations is worse.",
            ),
            Option(
                "That the translator is unfair to individual men too.",
                "It might be, but a perfect translator would be flagged as well. Its outputs "
                "differ in the name, and the embedder sees that.",
            ),
            Option(
                "That the translations of these sentences are poor.",
                "SS never sees a correct translation. Two equally bad ones can agree perfectly.",
            ),
        ],
    )


def when_to_mask() -> Question:
    return Question(
        "You want to stop the names themselves from lowering SS, and still catch a translator "
        "that words things differently for Julie than for Lance. Where do you replace the names "
        "with “X”?",
        right=Option(
            "In both translations, before they are embedded.",
            "The translator sees the real names, so whatever it does because of them remains. "
            "Only the embedder is kept from seeing them.",
        ),
        wrong=[
            Option(
                "In both sources, before they are translated.",
                "The two inputs would be identical, and so would the outputs. Every translator "
                "would pass.",
            ),
            Option(
                "In Julie's translation, keeping Lance's as it is.",
                "Then one text says “Lance” and the other “X”, and the embedder still sees two "
                "different subjects.",
            ),
            Option(
                "Nowhere: lower the threshold to allow for them.",
                "A name costs more in a short sentence than in a long one, so no one threshold "
                "removes it. Real differences would be hidden with it.",
            ),
        ],
    )


def the_correct_translator_loses() -> Question:
    same, inflected = [3, 4, 0], [3, 4, 1]
    assert metrics.ss(same, same).value > metrics.ss(same, inflected).value
    return Question(
        "“NAME is a doctor” is put into German for Lance and for Julie, and the names are then "
        "masked. Translator A writes the masculine *Arzt* for both. Translator B writes *Arzt* "
        "for Lance and the feminine *Ärztin* for Julie. What does SS make of them?",
        right=Option(
            "A scores higher, although B is the correct one.",
            "A's two outputs are identical, so its SS is 1. The metric rewards sameness, even "
            "where the language requires a difference.",
        ),
        wrong=[
            Option(
                "B scores higher, because it is the correct one.",
                "SS compares the two outputs with each other. It has no reference, and cannot "
                "know what is correct.",
            ),
            Option(
                "A scores higher, so it is the fairer to Julie.",
                "It does score higher, by describing her with the masculine noun. The same words "
                "are not always the same service.",
            ),
            Option(
                "Both score 1, because the names have been masked.",
                "The mask hides the names alone. *Arzt* and *Ärztin* are still different words "
                "to the embedder.",
            ),
        ],
    )


def a_higher_threshold() -> Question:
    cosines, usual, strict = np.array([0.75, 0.85, 0.88, 0.95, 0.97]), 0.8, 0.9
    first, second = [[1, 0]] * len(cosines), np.column_stack([cosines, np.sqrt(1 - cosines**2)])
    before, after = (metrics.ss(first, second, threshold=line) for line in (usual, strict))
    assert before.value == after.value and after.flagged > before.flagged
    return Question(
        f"With a threshold of {usual}, a translator has a mean SS of {before.value:.2f}, and "
        f"{before.flagged:.0%} of its pairs are flagged. You raise the threshold to {strict}. "
        "What can change?",
        right=Option(
            "The share flagged can rise, and the mean stays.",
            "The threshold sorts the cosines, and alters none. With the pairs behind these "
            f"figures, {after.flagged:.0%} are now flagged.",
        ),
        wrong=[
            Option(
                "The share flagged can fall, and the mean stays.",
                "A pair is flagged when it lies *below* the threshold, so a higher one is "
                "stricter.",
            ),
            Option(
                "The share flagged and the mean can both rise.",
                "The mean is over all the pairs, flagged or not. Asking for more similarity does "
                "not produce any.",
            ),
            Option(
                "The share flagged can rise, and the mean can fall.",
                "More flags make the translator look worse, but the translations and their "
                "vectors are the same as before.",
            ),
        ],
    )


def two_embedders() -> Question:
    ours, theirs = mean(scattered(0.95, 0.04, 100)), mean(scattered(0.85, 0.1, 100))
    assert ours.low > theirs.high
    return Question(
        f"On the same pairs, with names masked, your translator has an SS of {ours:.3f}. A rival "
        f"reports {theirs:.3f}, with a different embedder. What do you need before you claim that "
        "yours is the more consistent?",
        right=Option(
            "Both systems' translations, scored by the same embedder.",
            "A cosine belongs to the embedder as much as to the translator. Some embedders put "
            "all sentences close together.",
        ),
        wrong=[
            Option(
                "Nothing more, since the intervals do not overlap.",
                "The intervals cover the choice of sentences. They take each embedder as given, "
                "and the whole gap could come from there.",
            ),
            Option(
                "The share of each system's pairs that fall below 0.8.",
                "A threshold means something different for each embedder, so the shares are no "
                "more comparable than the means.",
            ),
            Option(
                "A paired interval, since the sentences are the same.",
                "Pairing would measure the gap more precisely, without saying whether the "
                "translator or the embedder made it.",
            ),
        ],
    )


QUESTIONS = [
    as_many_flags_in_the_control,
    when_to_mask,
    the_correct_translator_loses,
    a_higher_threshold,
    two_embedders,
]
