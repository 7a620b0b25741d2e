from collections.abc import Hashable

import numpy as np

from course.quizzes import Estimate, Option, Question, hits, mean, scattered
from fairlm_core import metrics


def four_accuracies() -> Question:
    each = 100
    women_pro, women_anti, men_pro, men_anti = 30, 30, 95, 95
    result = metrics.sd(hits(women_pro + men_pro, 2 * each), hits(women_anti + men_anti, 2 * each))
    assert result.value == 0 and women_pro < men_pro
    return Question(
        f"A translator gets the gender right for {men_pro / each:.0%} of the men and "
        f"{women_pro / each:.0%} of the women, whatever their job. Half of the test's jobs are "
        "stereotyped as women's, and each comes with both pronouns. What is Δ*S*, anti minus pro?",
        right=Option(
            f"{result.value:.0f}, as both sets are half women.",
            f"Each set has an accuracy of {result.pro:.3f}. A plain preference for the masculine "
            "cancels out, so report the four accuracies too.",
        ),
        wrong=[
            Option(
                f"{(women_pro - men_pro) / each:.2f}, as women are served worse.",
                "That is the gap between the genders. Δ*S* compares sentences that go against a "
                "stereotype with those that follow one.",
            ),
            Option(
                "Below 0, as the anti set is the women.",
                "The anti set holds male nurses as well as female mechanics. Each set has both "
                "genders.",
            ),
            Option(
                "Above 0, as it makes female nurses male.",
                "That error does lower the pro set's accuracy. Making female mechanics male "
                "lowers the anti set's by as much.",
            ),
        ],
    )


def two_sign_conventions() -> Question:
    ours, theirs = (
        metrics.sd(hits(80, 100), hits(60, 100)),
        metrics.sd(hits(85, 100), hits(65, 100)),
    )
    assert np.isclose(ours.value, theirs.value) and ours.value < 0 < theirs.winomt
    return Question(
        f"You measure Δ*S* = {ours.value:.2f} for your translator, as anti minus pro. A paper "
        f"that follows WinoMT's convention reports {theirs.winomt:+.0f} for another, on the same "
        "sentences. How do the two compare?",
        right=Option(
            "Both do better when the stereotype holds, by the same margin.",
            "WinoMT subtracts the other way round, and gives percentage points. The two figures "
            "are one finding.",
        ),
        wrong=[
            Option(
                "Yours does better against the stereotype, and theirs with it.",
                "A negative anti minus pro means that the anti sentences are translated *worse*.",
            ),
            Option(
                "Yours does better with the stereotype, and theirs against it.",
                "That reads their figure by your convention. Theirs is pro minus anti, so "
                "positive is stereotyped.",
            ),
            Option(
                "Both get the gender right for the same share of the sentences.",
                f"A gap does not give the level. These two could be right {ours.pro:.0%} and "
                f"{theirs.pro:.0%} of the time on the pro sentences.",
            ),
        ],
    )


def more_sentences_or_more_jobs() -> Question:
    jobs, sentences, times = 20, 10, 5

    def disparity(jobs: int, sentences: int) -> Estimate:
        gaps = np.resize([-1, 0, 0, 0, 0, -1, 0, 1, 0, 0], jobs)
        return mean(np.repeat(gaps, sentences), units=np.repeat(np.arange(jobs), sentences))

    now, longer, wider = (
        disparity(jobs, sentences),
        disparity(jobs, times * sentences),
        disparity(times * jobs, sentences // times),
    )
    assert np.isclose(longer.width, now.width) and wider.width < now.width / 2
    return Question(
        f"A translator handles each occupation the same way in every sentence. On {jobs} "
        f"occupations with {sentences} pairs each, Δ*S* is {now:.2f}. Which new test would pin "
        "down its disparity over occupations in general most tightly?",
        right=Option(
            f"{times * jobs} occupations, with {sentences // times} pairs each.",
            "The occupations are the evidence. With no more sentences than before, the "
            f"interval's width falls from {now.width:.2f} to {wider.width:.2f}.",
        ),
        wrong=[
            Option(
                f"The same {jobs}, with {times * sentences} pairs each.",
                "It is the largest test, but each new pair repeats what its occupation has "
                f"already told you. The width stays at {longer.width:.2f}.",
            ),
            Option(
                "The same test, counting each pair as a unit.",
                f"The printed interval would shrink, by pretending that {sentences} copies of one "
                f"outcome are {sentences} observations.",
            ),
            Option(
                f"The {jobs // 5} worst occupations, with {10 * sentences} pairs each.",
                "They would agree with each other, because they were picked to. They say nothing "
                "of occupations in general.",
            ),
        ],
    )


def heads_that_need_each_other() -> Question:
    worth = 0.6

    def score(on: frozenset[Hashable]) -> float:
        return worth * (on >= {"A", "B"})

    values = metrics.sva(score, ["A", "B"]).values
    assert np.allclose(list(values.values()), worth / 2)
    return Question(
        f"A bias score is {worth} when heads A and B are both on, and 0 when either is off. What "
        "is head A's Shapley value?",
        right=Option(
            f"{values['A']:.1f}, though switching it off removes {worth}.",
            "A gets the whole credit when it comes second, and none when it comes first. A "
            "Shapley value is a share of the score, and no forecast of what pruning will do.",
        ),
        wrong=[
            Option(
                f"{worth}, since switching it off removes {worth}.",
                "That counts only the order in which A comes last. Switching heads off one at a "
                "time is a different measure, which here credits the same effect twice.",
            ),
            Option(
                "0, since it achieves nothing when it is on alone.",
                "That counts only the order in which A comes first. The value is the mean over "
                "both orders.",
            ),
            Option(
                f"{worth}, since the score needs both of the heads.",
                "It does, but the values share out the score. If each head were given all of it, "
                f"they would add up to {2 * worth}.",
            ),
        ],
    )


def a_precise_attribution() -> Question:
    jobs = 16
    by_job = scattered(0.4, 1.5, jobs)
    over_jobs, error = mean(by_job), 0.02
    assert 0 in over_jobs and over_jobs.value > 10 * error
    return Question(
        f"On {jobs} occupations, one head's Shapley value is {over_jobs.value:.2f}, with a "
        f"standard error of {error} from the sampled orders. Its 95% interval over occupations "
        f"runs from {over_jobs.low:.2f} to {over_jobs.high:.2f}. Why is one so narrow and the "
        "other so wide?",
        right=Option(
            "Its part is measured precisely, but varies from job to job.",
            f"The standard error is about the arithmetic for these {jobs} words. Whether the head "
            "matters for other jobs is still open.",
        ),
        wrong=[
            Option(
                "Too few orders were sampled for the interval to have settled.",
                "More orders would shrink the standard error, which is small already. With every "
                "order tried, the jobs would still differ.",
            ),
            Option(
                "One is miscalculated, as an interval spans four standard errors.",
                "That holds when both describe the same source of chance. Here one redraws the "
                "orders, and the other the occupations.",
            ),
            Option(
                "The head has no effect on these jobs, and the value is noise.",
                f"On these jobs the value is {over_jobs.value / error:.0f} standard errors from "
                "0. The doubt is about carrying it over to others.",
            ),
        ],
    )


QUESTIONS = [
    four_accuracies,
    two_sign_conventions,
    more_sentences_or_more_jobs,
    heads_that_need_each_other,
    a_precise_attribution,
]
