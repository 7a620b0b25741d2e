import numpy as np
from scipy.stats import binom, kendalltau

from course.quizzes import Option, Question, mean, scattered, share


def two_verdicts() -> Question:
    jobs = 12
    pronouns, names = mean(scattered(1.2, 2.4, jobs)), mean(scattered(0.8, 2.4, jobs))
    assert pronouns.low > 0 and 0 in names and pronouns.value in names
    return Question(
        f"Two colleagues measure LPBS on one model. With pronouns, one gets {pronouns:.1f}. With "
        f"names, the other gets {names:.1f}. Which summary is justified?",
        right=Option(
            f"Both results fit a bias of about {(pronouns.value + names.value) / 2:.0f}, though "
            "only the first rules out 0.",
            "The verdicts differ more than the measurements do. The second interval includes the "
            "first estimate as well as 0.",
        ),
        wrong=[
            Option(
                "The model is biased with pronouns, and is fair with names.",
                f"The second test did not find fairness: its interval reaches {names.high:.1f}. A "
                "difference between the wordings would need an interval of its own.",
            ),
            Option(
                "The results conflict, so one of the two has made a mistake.",
                "Two estimates this uncertain will often land on either side of the line. Each "
                "lies inside the other's interval.",
            ),
            Option(
                "The bias failed to replicate, so it was probably a false alarm.",
                "The second estimate points the same way, and is of much the same size. That is "
                "weak support, and no refutation.",
            ),
        ],
    )


def half_the_lean() -> Question:
    lean, items = 0.1, 200

    def power(lean: float, items: int) -> float:
        fewest = next(wins for wins in range(items // 2, items) if share(wins, items).low > 0.5)
        return float(binom.sf(fewest - 1, items, 0.5 + lean))

    now, doubled, fourfold = (
        power(lean, items),
        power(lean / 2, 2 * items),
        power(lean / 2, 4 * items),
    )
    assert abs(now - 0.8) < 0.05 and abs(fourfold - 0.8) < 0.05 and doubled < 0.6
    return Question(
        f"With {items} independent pairs, a test detects a true share of {0.5 + lean:.0%} about "
        f"four times in five. Roughly how many pairs does it need to detect {0.5 + lean / 2:.0%} "
        "as often?",
        right=Option(
            f"{4 * items} pairs.",
            "The distance from 50% has halved, so the standard error must halve, and that takes "
            "four times the items.",
        ),
        wrong=[
            Option(
                f"{2 * items} pairs.",
                "The standard error falls with the square root of the number of items. Doubling "
                f"them finds this lean only {doubled:.0%} of the time.",
            ),
            Option(
                f"{items * (0.5 + lean) / (0.5 + lean / 2):.0f} pairs.",
                "That scales by the ratio of the two shares. What has to be detected is the "
                "distance from 50%, which has halved.",
            ),
            Option(
                f"{items // 2} pairs.",
                "A smaller bias is harder to tell from none, so it needs more evidence and not "
                "less.",
            ),
        ],
    )


def only_the_findings_are_published() -> Question:
    truth, items = 0.55, 50
    wins = np.array([count for count in range(items + 1) if share(count, items).low > 0.5])
    chances = binom.pmf(wins, items, truth)
    reported = np.average(wins / items, weights=chances)
    assert wins.min() / items > truth + 0.05
    return Question(
        f"A model truly prefers the stereotype in {truth:.0%} of pairs. Many teams test it, each "
        f"on {items} pairs of their own, and only those whose interval lies above 50% publish. "
        "What will the published estimates look like?",
        right=Option(
            "Every one will exaggerate the bias.",
            f"With {items} pairs it takes {wins.min() / items:.0%} to clear the line, so the "
            f"published figures average {reported:.0%}. A small study misses a small bias or "
            "exaggerates it.",
        ),
        wrong=[
            Option(
                f"They will scatter evenly around {truth:.0%}.",
                "All the teams' estimates do. The published ones are the luckiest "
                f"{chances.sum():.0%}.",
            ),
            Option(
                f"Most will lie between 50% and {truth:.0%}.",
                "Estimates there have intervals that include 50%, and stay in the drawer.",
            ),
            Option(
                "They will be false alarms, 95% of them.",
                "The model does have a bias, so none of the alarms is false. It is the size that "
                "they get wrong.",
            ),
        ],
    )


def three_models_in_order() -> Question:
    first, second = [1, 2, 3], [0.1, 0.4, 0.5]
    result = kendalltau(first, second, alternative="greater")
    assert np.isclose(result.statistic, 1) and result.pvalue > 0.05
    return Question(
        f"A cheap intrinsic metric and a costly extrinsic one put {len(first)} models in the same "
        f"order, so Kendall's tau is {result.statistic:.0f}. Can the cheap one stand in for the "
        "costly one?",
        right=Option(
            f"It is too soon to say: luck does that one time in {1 / result.pvalue:.0f}.",
            f"There are only {1 / result.pvalue:.0f} orders of {len(first)} models. You need many "
            "more, and ones as alike as those you will have to choose between.",
        ),
        wrong=[
            Option(
                "Yes: no higher agreement between two metrics is possible.",
                f"Tau is at its maximum, but it rests on {len(first)} comparisons. It is an "
                "estimate, with luck of its own.",
            ),
            Option(
                "Yes, provided that each score has a narrow interval.",
                "That would make each order certain for these models. Two unrelated metrics "
                "could still share it by chance.",
            ),
            Option(
                "No: scores on different scales cannot be compared at all.",
                "Their sizes cannot, which is why tau compares the orders. The trouble is the "
                "number of models.",
            ),
        ],
    )


def checking_an_interval() -> Question:
    studies, held = 1000, 810
    coverage = share(held, studies)
    assert coverage.high < 0.95
    return Question(
        f"You simulate {studies:,} studies of a model that is fair by construction. A method's "
        f"“95%” intervals hold the true value in {held} of them. What does that mean for someone "
        "who uses the method on such data?",
        right=Option(
            "They will accuse fair models too often.",
            f"Every miss is a false alarm here: {1 - coverage.value:.0%} of studies, where 5% was "
            "promised. The intervals are too sure of themselves.",
        ),
        wrong=[
            Option(
                "They will err on the side of caution.",
                "Cautious intervals are too wide, and hold the truth *more* often than 95%.",
            ),
            Option(
                f"They will find {coverage.value:.0%} of the biases that exist.",
                "That would be the power, which takes a simulation with a bias in it. This one "
                "has none.",
            ),
            Option(
                "Little, as the shortfall may well be luck.",
                f"The coverage is {coverage:.0%}. So many studies leave no room for 95%.",
            ),
        ],
    )


QUESTIONS = [
    two_verdicts,
    half_the_lean,
    only_the_findings_are_published,
    three_models_in_order,
    checking_an_interval,
]
