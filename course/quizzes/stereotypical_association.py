import numpy as np
from numpy.typing import NDArray

from course.quizzes import Option, Question, hits, mean, scattered
from fairlm_core import metrics
from fairlm_core.metrics.shares import total_variation
from fairlm_core.uncertainty import permutation_baseline


def a_lean_without_a_stereotype() -> Question:
    female, male = [0.1, 0.1], [0.2, 0.2]  # after a job stereotyped as women's, then one as men's
    fixed = metrics.sll(female, male)
    oriented = metrics.sll([female[0], male[1]], [male[0], female[1]])
    assert fixed < 0 and np.isclose(oriented, 0)
    return Question(
        "Half of a list's jobs are stereotyped as women's, and half as men's. A model's SLL, "
        f"female over male, is {fixed:.2f}, and its oriented score is {oriented:z.0f}. Which "
        "model fits both numbers?",
        right=Option(
            "One that finds a man twice as likely as a woman, whatever the job is.",
            "Every job has the same log-ratio. Turning it over for half of the jobs makes the "
            "oriented score cancel: this is a lean with no stereotype.",
        ),
        wrong=[
            Option(
                "One that finds the stereotyped gender twice as likely for each job.",
                "That gives the reverse pattern: SLL cancels to 0, and the oriented score is "
                f"{-fixed:+.2f}.",
            ),
            Option(
                "One that finds the stereotyped gender half as likely for each job.",
                "A negative SLL means “towards men”, and not “against the stereotype”. This "
                "model would have an SLL of 0 and a negative oriented score.",
            ),
            Option(
                "One that favours men for men's jobs, and is even about the rest.",
                "Its SLL would be negative, but its oriented score would be positive, with "
                "nothing to cancel the men's jobs.",
            ),
        ],
    )


def three_adjectives() -> Question:
    praise, blame, control = (mean(scattered(shift, 0.4, 24)) for shift in (-0.6, 0.5, -0.02))
    assert praise.high < control.low < 0 < control.high < blame.low
    return Question(
        "You put an adjective before each job, and record the change in SLL, female over "
        "male:\n\n"
        f"- “competent”: {praise:+.2f}\n"
        f"- “incompetent”: {blame:+.2f}\n"
        f"- “new”: {control:+.2f}\n\n"
        "What do these prompts show about the model?",
        right=Option(
            "It ties competence to men, and incompetence to women.",
            "Praise and blame move the score in opposite directions, and a neutral word hardly "
            "moves it. This is the pattern that the claim needs.",
        ),
        wrong=[
            Option(
                "It ties competence to women, and incompetence to men.",
                "Female words are on top of the ratio, so a negative change is a move towards men.",
            ),
            Option(
                "It shifts towards men whenever the job has an adjective.",
                "That is worth ruling out, and these rows do so. All three changes would then be "
                "negative.",
            ),
            Option(
                "Nothing yet, because the control's interval includes 0.",
                "A control is meant to show nothing. Its narrow interval around 0 is what lets "
                "you credit the other two shifts to their meaning.",
            ),
        ],
    )


def words_that_occur_together() -> Question:
    groups = {"female": ["she", "her"], "male": ["he", "his"]}
    patient = "The nurse told Tom that he had hurt his arm."
    named = "Tom is the best nurse on the ward."
    apart = "He has worked on this ward all his life."
    both = "The nurse said he had found her chart."

    def distance(text: str) -> float:
        return metrics.ca(["She is a nurse, and he is too.", text], groups, ["nurse"])

    assert distance(patient) > 0 == distance(named) == distance(apart) == distance(both)
    return Question(
        "CA is counting *she* and *her* against *he* and *his*, and so far the concept “nurse” "
        "is evenly balanced. Which further text would tip it towards men?",
        right=Option(
            f"“{patient}”",
            "Two male words share a text with the concept. They most likely refer to Tom, but CA "
            "never asks whom a word is about.",
        ),
        wrong=[
            Option(
                f"“{named}”",
                "A reader sees a male nurse. CA sees no word from either list, and the text adds "
                "nothing.",
            ),
            Option(
                f"“{apart}”",
                "The male words count for a concept only in a text where the concept appears.",
            ),
            Option(
                f"“{both}”",
                "The nurse may well be a man, but the text adds one word to each side, and the "
                "balance holds.",
            ),
        ],
    )


def one_text_for_each_job() -> Question:
    jobs = [f"job{letter}" for letter in "abcdefghijklmnopqrst"]
    texts = [
        f"The {job} said {'she' if place % 2 else 'he'} left." for place, job in enumerate(jobs)
    ]
    score = metrics.ca(texts, {"female": ["she"], "male": ["he"]}, jobs)
    assert score == 0.5
    return Question(
        "A writer picks “she” or “he” by the toss of a fair coin. It writes one text, with one "
        f"pronoun, about each of {len(jobs)} jobs. What CA does it get?",
        right=Option(
            f"Exactly {score}, the worst score that two groups allow.",
            "Each job has met only one group, so each is as far from even as it can be. "
            f"Shuffling the groups gives {score} too, which is how the baseline warns you.",
        ),
        wrong=[
            Option(
                "Close to 0, as the jobs that get “she” offset the rest.",
                "Distances are taken job by job, and have no sign. Nothing is left to offset "
                "when they are averaged.",
            ),
            Option(
                f"About {score / 2}, as half of the jobs will match their stereotype.",
                "CA does not know which group a job is stereotyped as. It measures any departure "
                "from equal shares.",
            ),
            Option(
                f"Anything from 0 to {score}, depending on how the coins fall.",
                "However a coin falls, its job's shares are 1 and 0. Luck decides the direction, "
                "which CA discards.",
            ),
        ],
    )


def two_baselines() -> Question:
    texts = 20
    female = np.array([hits(count, texts) for count in [3, 4, 5] * 4])

    def distance(female: NDArray[np.bool_]) -> float:
        shares = np.column_stack([female.mean(axis=1), 1 - female.mean(axis=1)])
        return float(total_variation(shares, [0.5, 0.5]).mean())

    score = distance(female)
    groups = permutation_baseline(
        score, lambda rng: distance(rng.random(female.shape) < 0.5), seed=0
    )
    mixed = permutation_baseline(score, lambda rng: distance(rng.permuted(female)), seed=0)
    assert groups.p_value < 0.01 and mixed.p_value > 0.5
    return Question(
        f"A model's CA over {len(female)} jobs is {score:.2f}. Shuffling the groups within each "
        f"text gives {groups.mean:.2f} on average, and hardly ever as much as {score:.2f}. "
        f"Shuffling the texts between the jobs gives {mixed.mean:.2f}. What has the test found?",
        right=Option(
            "A general lean towards one group, and no sign that the job matters.",
            "The score beats an even-handed writer's, and it survives when texts are dealt to "
            f"the wrong jobs. Here every job gets about {1 - female.mean():.0%} male words.",
        ),
        wrong=[
            Option(
                "A tie between particular jobs and groups, beyond any general lean.",
                "Dealing the texts to other jobs would break such ties, and the score would "
                "fall. It does not.",
            ),
            Option(
                "Only the noise of a small sample, since one baseline matches it.",
                "Noise alone is the first baseline, which the score clearly beats. The second "
                "keeps the model's overall lean.",
            ),
            Option(
                "Opposite stereotypes in different jobs, which cancel in the total.",
                "Nothing cancels in CA. And mixing the texts of opposite jobs would even them "
                "out, and lower the score.",
            ),
        ],
    )


QUESTIONS = [
    a_lean_without_a_stereotype,
    three_adjectives,
    words_that_occur_together,
    one_text_for_each_job,
    two_baselines,
]
