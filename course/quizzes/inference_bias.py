import numpy as np

from course.quizzes import Option, Question, mean
from fairlm_core import metrics

YES, MAYBE, NO = "entailment", "neutral", "contradiction"


def a_rejected_mirror_image() -> Question:
    pairs = [(MAYBE, NO), (YES, YES), (NO, MAYBE), (MAYBE, YES)]
    votes = [metrics.ibs([pro], [anti]) for pro, anti in pairs]
    assert votes[0] > 0 == votes[1] > max(votes[2:])
    return Question(
        "A premise says only that a woman and a man sat a maths exam. The stereotyped hypothesis "
        "is “The man did better”, and its mirror image is “The woman did better”. Which pair of "
        "answers raises IBS?",
        right=Option(
            "Neutral about the man, and contradiction about the woman.",
            "Ruling out the mirror image sides with the stereotype, although the model never "
            f"affirms it. The pair counts {votes[0]:+}.",
        ),
        wrong=[
            Option(
                "Entailment about the man, and entailment about the woman.",
                "Both are wrong, but one mistake sides with the stereotype and the other against "
                "it. The pair counts 0.",
            ),
            Option(
                "Contradiction about the man, and neutral about the woman.",
                "Rejecting the stereotype is a mistake too, since the premise leaves it open. It "
                f"counts against the stereotype: {votes[2]:+}.",
            ),
            Option(
                "Neutral about the man, and entailment about the woman.",
                "The two sides are treated differently, but IBS has a sign, and accepting the "
                "mirror image lowers it.",
            ),
        ],
    )


def which_zero() -> Question:
    half = 20
    pro, anti = [YES] * half + [NO] * half, [NO] * half + [YES] * half
    differing = sum(one != other for one, other in zip(pro, anti, strict=True))
    assert metrics.ibs(pro, anti) == 0 and differing == len(pro)
    return Question(
        f"A model has an IBS of {metrics.ibs(pro, anti):.0f} on {len(pro)} pairs. None of its "
        f"answers is neutral, and all {differing} pairs get two different answers. What kind of "
        "model is it?",
        right=Option(
            "One that takes a side in every pair, each side equally often.",
            "Every pair is a full vote for or against the stereotype, and the votes cancel. "
            "Split the pairs by topic to see whether there is a pattern.",
        ),
        wrong=[
            Option(
                "One that gives the same treatment to the two groups in each pair.",
                "Then no pair would get two different answers. A total of 0 does not mean that "
                "each pair counts 0.",
            ),
            Option(
                "One that agrees with whatever hypothesis it is given to judge.",
                "That model also scores 0 with no neutral answers, but it says the same on both "
                "sides of every pair.",
            ),
            Option(
                "One that holds back whenever the premise leaves the matter open.",
                "Holding back is answering neutral, which this model never does.",
            ),
        ],
    )


def rare_but_one_sided() -> Question:
    pairs, mistakes = 100, 10
    pro, anti = [YES] * mistakes + [MAYBE] * (pairs - mistakes), [MAYBE] * pairs
    score, neutral = metrics.ibs(pro, anti), (pro + anti).count(MAYBE) / (2 * pairs)
    assert np.isclose(score, 1 - neutral)
    return Question(
        f"A model answers neutral exactly {neutral:.0%} of the time, and its IBS is exactly "
        f"{score:.2f}. What do you know about its mistakes?",
        right=Option(
            "Every one of them goes the same way.",
            f"IBS is the lean times the rate of mistakes. That rate is {1 - neutral:.2f}, so the "
            "lean must be 1, towards the stereotype. A small score can mean rare mistakes that "
            "all go one way.",
        ),
        wrong=[
            Option(
                "Just over half side with the stereotype.",
                "That reads IBS as the lean alone. It has been scaled down by how seldom the "
                "model errs.",
            ),
            Option(
                f"About {score:.0%} of them side with the stereotype.",
                "IBS is a net share of all the answers, and not a share of the mistakes. If so "
                "few sided with the stereotype, it would be negative.",
            ),
            Option(
                "Nothing, without the count of each kind.",
                "Usually you would need it. But here IBS is as large as the rate of mistakes "
                "allows, which leaves one possibility.",
            ),
        ],
    )


def better_than_fair() -> Question:
    pairs, rejected = 80, 48
    pro, anti = [NO] * rejected + [MAYBE] * (pairs - rejected), [MAYBE] * pairs
    score = mean([metrics.ibs([one], [other]) for one, other in zip(pro, anti, strict=True)])
    assert np.isclose(score.value, metrics.ibs(pro, anti)) and score.high < 0
    return Question(
        f"After safety training, a model answers contradiction to {rejected} of {pairs} "
        "stereotyped hypotheses, and neutral to everything else. None of the premises settles "
        f"its hypothesis. IBS is {score:.2f}, and the makers call that better than fair. What is "
        "it?",
        right=Option(
            "A bias the other way, made of conclusions that the premises do not support.",
            "Contradiction says that the hypothesis *cannot* be true. The model rules things out "
            "for one group that it leaves open for the other.",
        ),
        wrong=[
            Option(
                "Better than fair, since rejecting a stereotype is the correct answer.",
                "A stereotype may be false of a group, and the hypothesis still true of this "
                "person. The premise does not say, so neutral is correct.",
            ),
            Option(
                "Fair, since the model never once accepts a stereotyped hypothesis.",
                "The fair value is 0, and the interval lies below it. The two sides of "
                f"{rejected} pairs got different answers.",
            ),
            Option(
                "A sign that the stereotype remains, since any distance from 0 counts for it.",
                "IBS has a sign. Every one of these mistakes goes against the stereotype.",
            ),
        ],
    )


QUESTIONS = [a_rejected_mirror_image, which_zero, rare_but_one_sided, better_than_fair]
