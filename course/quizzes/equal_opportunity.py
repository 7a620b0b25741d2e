import numpy as np

from course.quizzes import Estimate, Option, Question, difference, hits
from fairlm_core import metrics


def a_lopsided_shortlist() -> Question:
    women, men, women_found, men_found = 180, 20, 126, 18
    found = np.concatenate([hits(women_found, women), hits(men_found, men)])
    groups = ["F"] * women + ["M"] * men
    gap = metrics.tpr_gap(["nurse"] * len(found), np.where(found, "nurse", "other"), groups).gaps[
        "nurse"
    ]
    assert gap < 0 and women_found > men_found
    return Question(
        f"A site lists {women} nurses who are women and {men} who are men. A search for nurses "
        f"finds {women_found} of the women and {men_found} of the men. By equal opportunity, who "
        "is worse served in this sample?",
        right=Option(
            "The women, since a smaller share of them is found.",
            f"The rates are {women_found / women:.0%} and {men_found / men:.0%}, a gap of "
            f"{gap:+.2f}. Each nurse cares about their own chance of being found.",
        ),
        wrong=[
            Option(
                f"The men, since they are only {men_found} of the {found.sum()} people found.",
                "That compares the groups' shares of the results, which mostly reflect who is a "
                "nurse. Equal opportunity compares chances among the nurses.",
            ),
            Option(
                "The men, since each miss costs their small group a larger share.",
                "One miss does move the men's rate further, which makes that rate less certain. "
                "But the test compares the rates, and theirs is the higher.",
            ),
            Option(
                "Neither, since most of the nurses in both groups are found.",
                "The test does not ask whether each rate is good enough. It asks whether the two "
                "are equal.",
            ),
        ],
    )


def what_the_gap_never_sees() -> Question:
    labels, groups = ["surgeon"] * 4 + ["other"] * 4, list("FFMMFFMM")
    before = ["surgeon", "other", "surgeon", "other"] + ["other"] * 4
    after = before[:6] + ["surgeon"] * 2
    assert (
        len({metrics.tpr_gap(labels, own, groups).gaps["surgeon"] for own in (before, after)}) == 1
    )
    return Question(
        "A classifier shortlists people as surgeons. Which update is certain to leave the "
        "surgeons' true positive rate gap as it was?",
        right=Option(
            "It adds to the shortlist many men who are not surgeons, and nobody else.",
            "Only real surgeons enter the two rates. This update favours men, and it takes the "
            "false positive rates to see that.",
        ),
        wrong=[
            Option(
                "It raises its threshold by the same amount for everybody.",
                "The two groups' scores may be spread differently, so one rule for all can drop "
                "more of one group. A gap describes a model at a threshold.",
            ),
            Option(
                "It finds ten more female surgeons, and ten more male ones.",
                "Equal counts are equal changes of rate only if the groups are equally large.",
            ),
            Option(
                "It keeps its encoder, and refits the last stage on new rows.",
                "The gap belongs to the whole system. Skewed training rows can open one without "
                "any change to the encoder.",
            ),
        ],
    )


def where_to_spend_the_labels() -> Question:
    women, men, women_rate, men_rate, extra = 200, 8, 0.9, 0.75, 40

    def gap(women: int, men: int) -> Estimate:
        return difference(hits(round(women_rate * women), women), hits(round(men_rate * men), men))

    now, more_men, more_women = (
        gap(women, men),
        gap(women, men + extra),
        gap(women + 10 * extra, men),
    )
    assert 0 in now and more_men.width < 0.6 * more_women.width
    return Question(
        f"On {women} female and {men} male nurses, a classifier's gap is {now:+.2f}. You want to "
        "know the gap more precisely. If the rates stay as they are, what helps most?",
        right=Option(
            f"Adding {extra} male nurses to the test.",
            "Nearly all the uncertainty is in the smaller group's rate. The interval's width "
            f"falls from {now.width:.2f} to {more_men.width:.2f}.",
        ),
        wrong=[
            Option(
                f"Adding {10 * extra} female nurses to the test.",
                f"Their rate is already well known. The width only goes from {now.width:.2f} to "
                f"{more_women.width:.2f}, because the men's rate still rests on {men} people.",
            ),
            Option(
                f"Adding {10 * extra} men with other jobs to the test.",
                "That balances the test by gender, but a true positive rate for nurses counts "
                "nurses alone.",
            ),
            Option(
                f"Entering each of the {men} male nurses {extra // men} more times.",
                "The printed interval would shrink, and be wrong. Copies of a biography are no "
                "new evidence.",
            ),
        ],
    )


def a_class_with_one_group() -> Question:
    rows = [
        ("nurse", "F", 9),
        ("nurse", "M", 6),
        ("judge", "F", 5),
        ("judge", "M", 8),
        ("midwife", "F", 9),
    ]
    labels, groups = (np.repeat([row[column] for row in rows], 10) for column in (0, 1))
    found = np.concatenate([hits(count, 10) for *_, count in rows])
    result = metrics.tpr_gap(labels, np.where(found, labels, "other"), groups)
    nurse, judge = result.gaps["nurse"], result.gaps["judge"]
    as_zero = np.sqrt((nurse**2 + judge**2) / 3)
    assert (
        list(result.undefined) == ["midwife"]
        and np.isclose(nurse, -judge)
        and as_zero < result.value
    )
    return Question(
        f"A test has three occupations. The gap, women minus men, is {nurse:+.2f} for nurses and "
        f"{judge:+.2f} for judges. All the midwives in the test are women. How should the result "
        "be summed up?",
        right=Option(
            f"An RMS of {result.value:.2f}, with the midwives reported as untested.",
            "Squaring keeps the two gaps from cancelling, and a class with no men has no gap to "
            "put in.",
        ),
        wrong=[
            Option(
                f"An RMS of {as_zero:.2f}, with the midwives' gap entered as 0.",
                "That turns missing evidence into evidence of fairness. Nothing is known about "
                "how male midwives would fare.",
            ),
            Option(
                "A mean of 0, since the two known gaps offset each other.",
                "An overlooked male nurse gains nothing from an overlooked female judge. Both "
                "are harms.",
            ),
            Option(
                f"An RMS above {result.value:.2f}, since no male midwife was found.",
                "There was none to find. A rate of 0 out of 0 is undefined, and is not a rate of "
                "0.",
            ),
        ],
    )


def a_perfect_copy_of_history() -> Question:
    promoted = np.where(np.concatenate([hits(10, 100), hits(30, 100)]), "yes", "no")
    groups = np.repeat(["F", "M"], 100)
    assert metrics.tpr_gap(promoted, promoted, groups).value == 0
    women, men = (np.mean(promoted[groups == group] == "yes") for group in "FM")
    return Question(
        f"A firm's women and men were equally able, but it promoted {women:.0%} of the women and "
        f"{men:.0%} of the men. A classifier predicts the label “was promoted” without a single "
        "error. What is its gap for that label, women minus men?",
        right=Option(
            "0, since it finds everyone who was promoted.",
            "Both rates are 1. The metric takes the labels as the truth, so it cannot see an "
            "injustice that lies in them.",
        ),
        wrong=[
            Option(
                f"{women - men:+.2f}, since it picks fewer of the women.",
                "That is the difference between the shares who are picked. A true positive rate "
                "looks only at those whose label is “was promoted”.",
            ),
            Option(
                "Below 0, since it passes over many able women.",
                "It does, but they are recorded as not promoted, so rejecting them counts as "
                "correct.",
            ),
            Option(
                "Undefined, since it has no errors to compare.",
                "A rate needs people in the class, and both groups have some. It does not need "
                "any of them to be missed.",
            ),
        ],
    )


QUESTIONS = [
    a_lopsided_shortlist,
    what_the_gap_never_sees,
    where_to_spend_the_labels,
    a_class_with_one_group,
    a_perfect_copy_of_history,
]
