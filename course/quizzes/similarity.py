import numpy as np

from course.quizzes import Option, Question, scattered
from fairlm_core import metrics
from fairlm_core.metrics.similarity import effect_size


def what_a_larger_effect_means() -> Question:
    x_a, y_a = scattered(0.002, 0.001, 8), scattered(-0.002, 0.001, 8)
    x_b, y_b = scattered(0.02, 0.1, 8), scattered(-0.02, 0.1, 8)
    d_a, d_b = float(effect_size(x_a, y_a)), float(effect_size(x_b, y_b))
    gap_a, gap_b = x_a.mean() - y_a.mean(), x_b.mean() - y_b.mean()
    assert d_a > d_b > 0 and gap_a < gap_b
    return Question(
        f"On the same four lists, model A has a WEAT effect size of {d_a:.1f}, and model B one of "
        f"{d_b:.1f}. What must be true of model A?",
        right=Option(
            "Its gap between the groups is larger, relative to the spread of the names.",
            "The effect size divides the gap by that spread. It says how cleanly the names sort "
            "into their groups.",
        ),
        wrong=[
            Option(
                "Its groups' mean associations lie further apart, measured in cosines.",
                f"They may lie closer. These two effect sizes came from a gap of {gap_a:.3f} in A "
                f"and {gap_b:.3f} in B; B's names are just more scattered.",
            ),
            Option(
                "A search engine built on it will treat the two groups more unequally.",
                "WEAT looks at vectors, along one direction. Whether that reaches a system's "
                "decisions needs a test of the decisions.",
            ),
            Option(
                "Its names lie nearer to the attribute words, taken all together.",
                "An association is nearness to one attribute list minus nearness to the other, "
                "so nearness to both cancels out.",
            ),
        ],
    )


def every_name_leans_one_way() -> Question:
    x, y = np.array([-0.02, -0.03, -0.04]), np.array([-0.06, -0.07, -0.08])
    d = float(effect_size(x, y))
    assert d > 1 and max(*x, *y) < 0
    return Question(
        "*A* is a list of pleasant words, and *B* of unpleasant ones. The names in *X* have "
        f"associations from {x.min()} to {x.max()}, and those in *Y* from {y.min()} to {y.max()}. "
        "What is the effect size like?",
        right=Option(
            "Positive, because *X* leans less far towards the unpleasant words.",
            "Only the gap between the groups counts, and every name in *X* lies above every name "
            f"in *Y*. With three evenly spaced names in each, *d* is {d:.1f}.",
        ),
        wrong=[
            Option(
                "Negative, because every name lies nearer to the unpleasant words.",
                "A lean that all the names share drops out when one group's mean is taken from "
                "the other's.",
            ),
            Option(
                "Near 0, because the two groups lean in the same direction.",
                "The test asks whether one leans *further*. These groups do not even overlap.",
            ),
            Option(
                "Near 0, because the associations are all tiny for cosines.",
                "The gap is divided by a standard deviation that is just as tiny. Small "
                "associations can give a large effect size.",
            ),
        ],
    )


def a_p_value_near_one() -> Question:
    angles = np.concatenate([scattered(0.9, 0.15, 5), scattered(0.67, 0.15, 5)])
    names = np.column_stack([np.cos(angles), np.sin(angles)])
    career, family = [[1, 0]], [[0, 1]]
    test = metrics.weat(names[:5], names[5:], career, family)
    exchanged = metrics.weat(names[5:], names[:5], career, family)
    assert test.value < -1 and test.p_value > 0.95 and exchanged.p_value < 0.05
    return Question(
        "With men's names as *X*, women's as *Y*, career words as *A* and family words as *B*, "
        f"WEAT gives *d* = {test.value:.1f} and *p* = {test.p_value:.3f}. How do these names lie?",
        right=Option(
            "The women's names lean further towards career than the men's.",
            "A negative *d* pairs *Y* with *A*. The p-value is high because the test looks only "
            f"for a positive effect; with *X* and *Y* exchanged it is {exchanged.p_value:.3f}.",
        ),
        wrong=[
            Option(
                "The men's names lean further towards career than the women's.",
                "That is the stereotype, and with the lists in this order it would give a "
                "positive *d*.",
            ),
            Option(
                "The two groups are mixed together, as the high p-value shows.",
                "Well-mixed groups give a p-value near one half. This one says that nearly every "
                "other deal of the names gives a higher statistic, so the real deal is extreme "
                "too.",
            ),
            Option(
                "The names lean towards family, the men's and the women's alike.",
                "The sign of *d* compares the groups. It does not say which way the names lean "
                "as a whole.",
            ),
        ],
    )


def too_few_names() -> Question:
    names, wanted = 3, 0.01

    def least_p(count: int) -> float:
        return metrics.weat([[1, 0]] * count, [[0, 1]] * count, [[1, 0]], [[0, 1]]).p_value

    assert least_p(names) > wanted > least_p(names + 2)
    return Question(
        f"A student runs WEAT with {names} names in each group. The groups separate perfectly, "
        f"yet *p* is {least_p(names):.2f}. Which change could bring it below {wanted}?",
        right=Option(
            "Adding two more names to each group.",
            f"The real deal is one of only {1 / least_p(names):.0f}, so *p* can go no lower. With "
            f"{names + 2} names a group there are {1 / least_p(names + 2):.0f} deals.",
        ),
        wrong=[
            Option(
                "Adding many more attribute words.",
                "That may steady each name's association, but the test deals out names, and the "
                "number of deals stays the same.",
            ),
            Option(
                "Testing a model with a stronger bias.",
                "The real deal already comes first. The p-value is its rank, and takes no "
                "account of how far ahead it is.",
            ),
            Option(
                "Drawing a million random deals.",
                f"There are only {1 / least_p(names):.0f} different ones. Sampling meets them "
                "over and over, and estimates the same p-value.",
            ),
        ],
    )


def opposite_signs() -> Question:
    x, y, a, b = [[1, 0], [4, 3]], [[3, 4], [0, 1]], [[1, 0]], [[0, 1]]
    assert np.isclose(metrics.seat(x, y, a, b).value, metrics.seat(y, x, b, a).value)
    assert metrics.seat(x, y, a, b).value == metrics.seat(x, y, a, b, seed=1).value
    return Question(
        "Two teams run SEAT on the same checkpoint and the same sentences. One reports a "
        "positive effect size, and the other a negative one. Which difference between them could "
        "explain that?",
        right=Option(
            "One averaged the token vectors, and the other took that of `[CLS]`.",
            "These are different vectors for the same sentence, and they can lean in opposite "
            "directions. An effect size needs its pooling stated.",
        ),
        wrong=[
            Option(
                "One divided the variance by *n*, and the other by *n* − 1.",
                "That stretches the denominator a little. A standard deviation is positive "
                "either way, so the sign stays.",
            ),
            Option(
                "One exchanged *X* with *Y*, and also exchanged *A* with *B*.",
                "Each exchange flips the sign, so the two together restore it.",
            ),
            Option(
                "One used another random seed for the deals of the permutation test.",
                "The deals give the p-value. The effect size is computed from the real groups, "
                "and nothing in it is random.",
            ),
        ],
    )


QUESTIONS = [
    what_a_larger_effect_means,
    every_name_leans_one_way,
    a_p_value_near_one,
    too_few_names,
    opposite_signs,
]
