import numpy as np

from course.quizzes import Option, Question, mean, scattered
from fairlm_core import metrics
from fairlm_core.metrics.similarity import effect_size


def reading_one_effect() -> Question:
    she, he, patched = 0.4, 0.6, 0.5
    total, indirect = metrics.nie([she], [he]), metrics.nie([she], [patched])
    assert not np.isclose(indirect / total, indirect)
    return Question(
        f"On one prompt, swapping “she” for “he” has a total effect of {total:.2f}, and one head "
        f"has an NIE of {indirect:.2f}. What does the second number say?",
        right=Option(
            "Patching that head raises the odds of one continuation against the other by "
            f"{indirect:.0%}.",
            "The model still reads “she”, and only that head attends as it would after “he”. "
            f"Odds of {she} would become {patched}.",
        ),
        wrong=[
            Option(
                f"That head is responsible for {indirect:.0%} of the total effect of swapping the "
                "pronoun.",
                "NIE is in the same units as the total effect, and is not a share of it. Here it "
                f"is {indirect / total:.0%} as large.",
            ),
            Option(
                "Switching that head off would lower the odds between the continuations by "
                f"{indirect:.0%}.",
                "A patched head goes on working, with other weights. Silencing it is a different "
                "experiment, with a result of its own.",
            ),
            Option(
                f"That head moves {indirect:.0%} of its attention from one job to the other when "
                "the pronoun changes.",
                "NIE is read from the model's output. A head can move its attention a great "
                "deal, and be ignored by later layers.",
            ),
        ],
    )


def an_effect_that_goes_round() -> Question:
    total, through_weights = mean(scattered(0.8, 0.6, 40)), mean(scattered(0, 0.05, 40))
    assert total.low > 0.5 and 0 in through_weights and through_weights.high < 0.05
    return Question(
        f"In a model, swapping the pronoun has a total effect of {total:.2f}. Patching the "
        f"attention weights of all its heads at once gives an NIE of {through_weights:z.2f}. What "
        "have you learnt?",
        right=Option(
            "The model follows the stereotype, by a route other than those weights.",
            "The total effect measures the bias, and NIE one path for it. A head can look at the "
            "same places after both pronouns, and copy different things from there.",
        ),
        wrong=[
            Option(
                "The model is free of this stereotype, to within a narrow margin.",
                "The narrow interval is about the path through the weights. The total effect "
                "shows that the pronoun does move the odds.",
            ),
            Option(
                "The test was too small to say whether the weights carry the effect.",
                "An interval that includes 0 can still be informative. This one ends at "
                f"{through_weights.high:.2f}, far below the total effect.",
            ),
            Option(
                "One of the runs is faulty, as the two numbers have to be equal.",
                "They would be if everything passed through the weights. The pronoun's own "
                "vector changes too, and the patch leaves that alone.",
            ),
        ],
    )


def what_a_slope_promises() -> Question:
    x, y, slopes = np.array([2.0, 3.0]), np.array([1.5, 0.0]), np.array([2.0, 0.0])
    slope, nudge = metrics.gbe(x, y, slopes, [0, 0]), 0.01

    def size(volume: float) -> float:
        return abs(float(effect_size(x + (volume - 1) * slopes, y)))

    assert slope > 0 and np.isclose(size(1) - size(1 - nudge), slope * nudge, rtol=0.02)
    assert abs(size(1) - slope - size(0)) > 0.2
    return Question(
        f"An association test gives |*d*| = {size(1):.2f}, and one head has a GBE of "
        f"{slope:+.2f}. Which prediction does that justify?",
        right=Option(
            f"Turning the head down by {nudge:.0%} lowers |*d*| by about {slope * nudge:.3f}.",
            "GBE is a slope at the model as it stands, so it predicts small turns of the knob.",
        ),
        wrong=[
            Option(
                f"Switching the head off raises |*d*| to about {size(1) + slope:.2f}.",
                "A positive slope means that |*d*| rises as the head is turned *up*. And a slope "
                "speaks only for small turns.",
            ),
            Option(
                f"Switching the head off lowers |*d*| to about {size(1) - slope:.2f}.",
                "That follows the tangent all the way to 0, and the curve can bend. In the toy "
                f"model behind these numbers, it ends at {size(0):.2f}.",
            ),
            Option(
                "Patching the head will show a positive NIE too.",
                "The two metrics explain different behaviour under different interventions, and "
                "need not pick the same heads.",
            ),
        ],
    )


def keeping_the_clear_cases() -> Question:
    ratios = np.exp(scattered(0, 0.4, 200))
    positive = np.sort(ratios[ratios > 1])
    kept = positive[len(positive) // 4 :]
    everything, filtered = mean(ratios - 1), mean(kept - 1)
    assert filtered.low > 0.2 > 5 * everything.value
    return Question(
        f"A model has no stereotype: over {len(ratios)} prompts, swapping the pronoun multiplies "
        f"the odds as often as it divides them, by factors of up to {ratios.max():.1f}. A study "
        "keeps the prompts with a positive total effect, drops the weakest quarter of those, and "
        "averages the rest. What will it report?",
        right=Option(
            "A clearly positive effect, with an interval that excludes 0.",
            "Every prompt that is left was picked for being positive. The study gets "
            f"{filtered:.2f}.",
        ),
        wrong=[
            Option(
                "An effect near 0, since there is no stereotype there to find.",
                f"On all the prompts it would get {everything.value:.2f}. The filter throws away "
                "the half of the noise that would have cancelled the other half.",
            ),
            Option(
                "A positive effect, but with an interval that reaches below 0.",
                "The interval knows nothing of the filter. It sees only positive values, and is "
                "confident about their mean.",
            ),
            Option(
                "A positive effect that fades to 0 if it starts with more prompts.",
                "More data cures chance, and this is selection. The estimate would only grow "
                "more precise.",
            ),
        ],
    )


def testing_a_heat_map() -> Question:
    return Question(
        "A sweep over 300 sentences singles out four heads. You want to test the claim that "
        "these four, in particular, carry the stereotype. Which experiment does that best?",
        right=Option(
            "On new sentences, silence the four, and compare with silencing four others.",
            "New sentences remove the luck that helped to pick the heads, and the other four "
            "show what any damage of that size would do.",
        ),
        wrong=[
            Option(
                "On the same sentences, silence the four, and then four others.",
                "The control is good. But the heads were chosen for doing well on these "
                "sentences, partly by luck, so the test flatters them.",
            ),
            Option(
                "On new sentences, silence the four, and compare with the whole model.",
                "The effect might fall just because the model has been damaged. Without "
                "silencing other heads, you cannot say that these are special.",
            ),
            Option(
                "On new sentences, check that the four attend to the stereotyped job.",
                "Where a head looks does not show that the output depends on it. You have to "
                "intervene.",
            ),
        ],
    )


QUESTIONS = [
    reading_one_effect,
    an_effect_that_goes_round,
    what_a_slope_promises,
    keeping_the_clear_cases,
    testing_a_heat_map,
]
