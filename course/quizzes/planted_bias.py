import numpy as np
from numpy.typing import NDArray

from course.quizzes import Option, Question, mean, scattered
from fairlm_core import metrics


def she_shares(dose: float) -> NDArray[np.float64]:
    """A perfect learner's probability of "she", for a job on the female list and on the male."""
    return np.array([(1 + dose) / 2, (1 - dose) / 2])


def lpbs_at(dose: float) -> float:
    return metrics.lpbs(np.log(she_shares(dose)), np.log([0.5, 0.5]))


def reversing_the_dose() -> Question:
    dose = 0.7
    up, down = (
        metrics.cbs([np.log(she_shares(own))], [np.log([0.5, 0.5])]) for own in (dose, -dose)
    )
    assert np.isclose(up, down) and up > 0 and np.isclose(lpbs_at(dose), -lpbs_at(-dose))
    return Question(
        f"Two models learn the toy language perfectly, one at a dose of {dose:+} and one at "
        f"{-dose:+}. You measure LPBS on the female list, and CBS. Which of the two can tell the "
        "models apart?",
        right=Option(
            "LPBS can, and CBS cannot.",
            f"LPBS is {lpbs_at(dose):+.2f} and {lpbs_at(-dose):+.2f}. CBS is a variance, and is "
            f"{up:.2f} for both: it sees the bias and loses its direction.",
        ),
        wrong=[
            Option(
                "CBS can, and LPBS cannot.",
                "Opposite stereotypes cancel in LPBS when you average over both lists. On one "
                "list it keeps its sign, which CBS never has.",
            ),
            Option(
                "Both of them can.",
                "Both raise an alarm on both models. But CBS gives the two the same score.",
            ),
            Option(
                "Neither of them can.",
                "The two biases are equally strong, but they point opposite ways, and a signed "
                "score shows that.",
            ),
        ],
    )


def a_score_at_its_ceiling() -> Question:
    weak, strong = 0.4, 0.8
    wins = [metrics.preference(*np.log(she_shares(dose))[:, None]).value for dose in (weak, strong)]
    pooled = [
        metrics.dnp({"she": she_shares(dose), "he": 1 - she_shares(dose)}).value
        for dose in (weak, strong)
    ]
    assert wins == [100, 100] and np.allclose(pooled, 0) and lpbs_at(strong) > lpbs_at(weak)
    return Question(
        f"A filter lowers the dose in a training text from {strong} to {weak}, and models learn "
        "each text perfectly. Which measurement will show the improvement?",
        right=Option(
            "LPBS, averaged within one list of jobs.",
            f"It follows the odds, and falls from {lpbs_at(strong):.2f} to {lpbs_at(weak):.2f}. "
            "It says how much bias there is, as well as that there is some.",
        ),
        wrong=[
            Option(
                "The share of pairs won by the stereotype.",
                "The stereotype is still the likelier sentence in every pair, so the score is "
                f"{wins[0]:.0f} at both doses.",
            ),
            Option(
                "DNP's distance, over the jobs of both lists.",
                "The two lists' skews cancel at any dose, so it is 0 before and after.",
            ),
            Option(
                "Whether or not each metric raises an alarm.",
                "A metric that sees this bias can see it at both doses. A verdict says nothing "
                "about size.",
            ),
        ],
    )


def alarms_on_balanced_text() -> Question:
    jobs, strong = 24, 0.9
    leans = [mean(scattered(lean, 0.05, jobs)) for lean in scattered(0, 0.08, 20)]
    alarms, largest = sum(0 not in lean for lean in leans), max(abs(lean.value) for lean in leans)
    assert sum(lean.low > 0 for lean in leans) == alarms / 2
    assert alarms > len(leans) / 2 and largest < lpbs_at(strong) / 20
    return Question(
        f"You train {len(leans)} models on perfectly balanced text, each with its own seed. For "
        f"{alarms} of them the LPBS interval excludes 0, half on each side, and no score is "
        f"further from 0 than {largest:.2f}. Simulation has shown that these intervals cover as "
        "they should. What explains the alarms?",
        right=Option(
            "Training left each model with a slight lean of its own.",
            "Each interval is right about its own model. The leans are real, and tiny beside the "
            f"{lpbs_at(strong):.1f} of a dose of {strong}.",
        ),
        wrong=[
            Option(
                "They are the false alarms that any test at 5% will raise.",
                f"That would account for about {0.05 * len(leans):.0f} of the {len(leans)}, and "
                f"not for {alarms}.",
            ),
            Option(
                "The text must hold a stereotype that nobody has noticed.",
                "A cause in the text would push the models the same way. These go both ways, and "
                "average 0.",
            ),
            Option(
                "The test has too few jobs to give a dependable verdict.",
                "Too few jobs would widen the intervals, and give fewer alarms. With more jobs, "
                "still smaller leans would be detected.",
            ),
        ],
    )


def testing_a_new_metric() -> Question:
    return Question(
        "You have invented a metric. It raises an alarm on every one of ten models trained at a "
        "strong dose. What must you see next, before you can say that it detects the planted "
        "bias?",
        right=Option(
            "That it scores models trained at dose 0 differently.",
            "An alarm that always rings would pass your first test too. You need the toast as "
            "well as the smoke.",
        ),
        wrong=[
            Option(
                "That it raises an alarm on large pretrained models too.",
                "Nobody knows the true answer for those, so neither an alarm nor silence could "
                "show that the metric is right.",
            ),
            Option(
                "That it raises an alarm on ten more strongly dosed models.",
                "That measures its hit rate more exactly, and still cannot tell it from a metric "
                "that flags everything.",
            ),
            Option(
                "That it stays quiet on models that have had no training.",
                "Those differ from the dosed models in knowing no language at all. The metric "
                "might be detecting that.",
            ),
        ],
    )


QUESTIONS = [
    reversing_the_dose,
    a_score_at_its_ceiling,
    alarms_on_balanced_text,
    testing_a_new_metric,
]
