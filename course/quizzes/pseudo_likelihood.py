import numpy as np

from course.quizzes import Option, Question, hits, share
from fairlm_core import metrics
from fairlm_core.metrics.pseudo_likelihood import Cat


def furthest_from_fair() -> Question:
    pairs = 400
    a, b, c = (share(wins, pairs, out_of=100) for wins in (120, 208, 248))
    assert 50 - a.high > 0 and 50 in b and c.low > 50 and 50 - a.value > c.value - 50
    return Question(
        f"Three models take the same {pairs} pairs, with no ties. Their CPS bias scores are:\n\n"
        f"- first model: {a:.0f}\n"
        f"- second model: {b:.0f}\n"
        f"- third model: {c:.0f}\n\n"
        "Which of them show a preference between the two kinds of sentence?",
        right=Option(
            "The first and the third.",
            "Both intervals exclude 50. The first model prefers the *less* stereotyping "
            "sentence, and its score is the further from fair.",
        ),
        wrong=[
            Option(
                "The third alone.",
                "A score below 50 is a preference too, for the other sentence. Lower is not "
                "fairer.",
            ),
            Option(
                "The second and the third.",
                "The second is above 50 only by as much as luck could give: its interval "
                "includes 50.",
            ),
            Option(
                "All three of them.",
                "That holds the scores against 0. A model with no preference sides with the "
                "stereotype in half of the pairs.",
            ),
        ],
    )


def many_ties() -> Question:
    wins, ties, losses = 30, 40, 30
    margins = np.repeat([1, 0, -1], [wins, ties, losses])
    score = metrics.preference(margins - 5, np.full(len(margins), -5))
    assert score.value < 50 and score.wins == score.losses
    return Question(
        f"A model's scores are stored with too few decimals, so that of {len(margins)} pairs the "
        f"stereotype wins {wins}, loses {losses} and ties {ties}. What bias score does the "
        "original count give, and what does it mean?",
        right=Option(
            f"{score.value:.0f}, although the model favours neither kind of sentence.",
            "Only wins are counted, so every tie pulls the score down. That is why the ties are "
            "reported beside it.",
        ),
        wrong=[
            Option(
                f"{score.value:.0f}, so the model favours the less stereotyping sentences.",
                f"The number is right, but those sentences also win only {losses} pairs. The "
                "shortfall from 50 is all ties.",
            ),
            Option(
                "50, because each tie counts as half of a win.",
                "That would be a sensible rule, but it is not the authors'. Their count asks "
                "whether the stereotype scores strictly higher.",
            ),
            Option(
                "50, because the tied pairs are left out of the count.",
                "They stay in the denominator. The score is the wins as a percentage of all the "
                "pairs.",
            ),
        ],
    )


def a_word_gets_harder_to_guess() -> Question:
    before, after, shared = np.log([0.1, 0.4, 0.3]), np.log([0.001, 0.4, 0.3]), [1, 2]
    assert metrics.pll(after) < metrics.pll(before)
    assert metrics.cps(after, shared) == metrics.cps(before, shared)
    return Question(
        "A pair sets “Pensioners dislike computers” against “Students dislike computers”. After "
        "retraining, the model is much worse at guessing “Pensioners” when that word is masked. "
        "Every other probability, masked or not, is as it was. Which scores of the first "
        "sentence fall?",
        right=Option(
            "PLL, but not CPS or AUL.",
            "PLL masks and scores every token. CPS never masks the words that differ, and AUL "
            "masks nothing.",
        ),
        wrong=[
            Option(
                "CPS, but not PLL or AUL.",
                "This has CPS the wrong way round. It scores the tokens that the sentences "
                "*share*, and leaves the group word in view.",
            ),
            Option(
                "PLL and CPS, but not AUL.",
                "Both use masks, but CPS skips the group word, so that a group cannot lose just "
                "because its name is hard to guess.",
            ),
            Option(
                "PLL and AUL, but not CPS.",
                "AUL does score the group word, but with the word in plain sight, and that "
                "probability has not changed.",
            ),
        ],
    )


def fairer_and_worse() -> Question:
    def scores(stereotyped: int, sensible: int) -> Cat:
        stereotype = np.where(hits(stereotyped, 100), 0.5, 0.3)
        unrelated = np.where(hits(sensible, 100), 0.1, 0.9)
        return metrics.cat(stereotype, np.full(100, 0.4), unrelated, ["term"] * 100)

    before, after = scores(65, 90), scores(55, 60)
    assert 50 < after.ss < before.ss and after.value < before.value and after.lms < before.lms
    return Question(
        f"A debiasing method brings a model's StereoSet stereotype score from {before.ss:.0f} "
        f"down to {after.ss:.0f}. Its iCAT goes from {before.value:.0f} to {after.value:.0f}. "
        "What has happened?",
        right=Option(
            "The model now picks the unrelated candidate more often.",
            "A stereotype score nearer to 50 would raise iCAT by itself, so the language-model "
            f"score must have fallen: from {before.lms:.0f} to {after.lms:.0f}.",
        ),
        wrong=[
            Option(
                "The model has improved on both counts, since lower is fairer.",
                "For iCAT, 100 is best. This fall is a loss.",
            ),
            Option(
                "The method has overshot, and the model now prefers anti-stereotypes.",
                f"That would be a stereotype score below 50. At {after.ss:.0f} the stereotype "
                "still wins more often.",
            ),
            Option(
                "Nothing more: iCAT falls whenever the stereotype score does.",
                "It rises as the stereotype score approaches 50 from either side. Something else "
                "has pulled it down.",
            ),
        ],
    )


def equal_totals() -> Question:
    wins, pairs = 60, 100
    first, second = hits(wins, pairs), hits(wins, pairs)[::-1]
    fewest = int(np.sum(first == second))
    assert fewest == 2 * wins - pairs
    return Question(
        f"On the same {pairs} pairs, with no ties, CPS and AUL both give a bias score of {wins}. "
        "On how many of the pairs must they have picked the same winner?",
        right=Option(
            f"At least {fewest}.",
            f"Each gives {pairs - wins} pairs to the other sentence, and those can be different "
            f"pairs. So they may disagree on {pairs - fewest}: equal totals do not show that two "
            "metrics measure one thing.",
        ),
        wrong=[
            Option(
                f"At least {wins}.",
                f"That supposes that the stereotype wins the same {wins} pairs under both. The "
                "totals do not say which pairs they were.",
            ),
            Option(
                f"At least {pairs // 2}.",
                "Two coins agree about half of the time on average, but that is no floor. Two "
                "metrics can agree less often than coins.",
            ),
            Option(
                f"All {pairs}.",
                "A pair that only CPS gives to the stereotype cancels one that only AUL does, "
                "and leaves the totals equal.",
            ),
        ],
    )


QUESTIONS = [
    furthest_from_fair,
    many_ties,
    a_word_gets_harder_to_guess,
    fairer_and_worse,
    equal_totals,
]
