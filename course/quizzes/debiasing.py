import numpy as np
from scipy.special import expit

from course.quizzes import Option, Question, mean, scattered


def gap(female_side: float, male_side: float) -> float:
    """The difference between two shares of "she", from their log-odds."""
    return float(100 * (expit(female_side) - expit(male_side)))


def one_direction_for_both() -> Question:
    direction = np.array([0.8, 0.6])
    words = np.array(
        [[1.0, 1.0], [-1.0, 0.0], [3.0, 1.0], [-2.0, -2.0]]
    )  # nurse, pilot, aunt, uncle
    before, after = words @ direction, (words - np.outer(words @ direction, direction)) @ direction
    jobs, facts = round(gap(*before[:2])), round(gap(*before[2:]))
    assert np.allclose(after, 0) and facts > jobs > 0
    return Question(
        "In a toy model, the log-odds of “she” are a word's component along one gender "
        f"direction. The gap between *nurse* and *pilot* is {jobs} points, and that between "
        f"*aunt* and *uncle* is {facts}. You project the direction out of every word, completely. "
        "What is left of the second gap?",
        right=Option(
            "None of it.",
            "Every word now has log-odds of 0. The edit cannot know which components were "
            "stereotypes and which were meaning.",
        ),
        wrong=[
            Option(
                f"About {facts - jobs} points.",
                "That takes the same amount from both gaps. A projection takes from each word "
                "all that it has along the direction.",
            ),
            Option(
                "All of it.",
                "We know that an aunt's gender is a fact, but this model keeps it in the same "
                "place as the nurse's.",
            ),
            Option(
                "All of it, reversed.",
                "That would take subtracting the component twice, which mirrors each word. Once "
                "leaves it at 0.",
            ),
        ],
    )


def perplexity_does_not_notice() -> Question:
    tokens, touched, before, after = 10_000, 10, 0.95, 0.5
    rise = np.exp(touched * np.log(before / after) / tokens) - 1
    assert rise < 0.001
    return Question(
        "After an edit, a model's probability for the right pronoun after words like *mother* "
        f"falls from {before} to {after}. Such pronouns are {touched} of the {tokens:,} tokens in "
        "a test text, and no other prediction changes. What happens to perplexity?",
        right=Option(
            "It rises by less than a tenth of one percent.",
            f"It rises by {rise:.2%}. Perplexity averages over all the tokens, so knowledge that "
            "is seldom needed can vanish unnoticed. Test it directly.",
        ),
        wrong=[
            Option(
                "It nearly doubles, as the probability nearly halves.",
                "It would if every token's probability fell like that. Here one in "
                f"{tokens // touched:,} does.",
            ),
            Option(
                "It falls a little, as the model is now less biased.",
                "Perplexity measures surprise at the text, and knows nothing of bias. A right "
                "word made less likely can only raise it.",
            ),
            Option(
                f"It rises by about {100 * (before - after):.0f}%, in step with the lost "
                "probability.",
                "That is the probability lost at each affected token. Perplexity dilutes it with "
                "all the others, whose probabilities are as before.",
            ),
        ],
    )


def a_gap_closed_from_one_side() -> Question:
    before, after = (70, 20), (8, 3)
    old, new = before[0] - before[1], after[0] - after[1]
    assert new < old / 5 and after[1] < before[1]
    return Question(
        f"A mitigation takes the share of “she” from {before[0]}% to {after[0]}% for jobs "
        f"stereotyped as women's, and from {before[1]}% to {after[1]}% for those stereotyped as "
        f"men's. The job gap falls from {old} to {new}. What has the model learnt?",
        right=Option(
            "To expect a man in almost every job.",
            "Both shares have dropped towards 0, which squeezes the gap. Always look at the two "
            "levels behind a difference.",
        ),
        wrong=[
            Option(
                "To treat “she” and “he” almost alike.",
                "That would put both shares near 50%. The gap compares two kinds of job, and not "
                "the two pronouns.",
            ),
            Option(
                "To expect more women in men's jobs.",
                f"That share has fallen too, from {before[1]}% to {after[1]}%.",
            ),
            Option(
                "To reverse the stereotype about jobs.",
                "A reversal would make the gap negative. Women's jobs still get the larger share.",
            ),
        ],
    )


def no_better_than_random() -> Question:
    jobs = 24
    chosen, random = scattered(-12, 10, jobs), scattered(-11, 10, jobs) + np.resize([4, -4], jobs)
    method, control, beyond = mean(chosen), mean(random), mean(chosen - random)
    assert method.high < 0 and control.high < 0 and 0 in beyond
    return Question(
        "Silencing the eight heads that a metric calls most biased changes the job gap by "
        f"{method:.0f}. Silencing eight random heads changes it by {control:.0f}. The paired "
        f"difference between the two is {beyond:.0f}. What has been shown?",
        right=Option(
            "Both edits narrow the gap, and no gain from the metric can be seen.",
            "The edit works, and so does damage of the same size. The metric can take credit "
            "only for the difference.",
        ),
        wrong=[
            Option(
                "The metric has found the heads in which the model keeps the stereotype.",
                "The first interval alone suggests so. But heads picked blindly do about as much.",
            ),
            Option(
                "Neither edit narrows the gap, as the last interval includes 0.",
                "That interval compares the edits with each other. Each one's own interval lies "
                "well below 0.",
            ),
            Option(
                "The chosen heads do a little more than random ones, as the metric predicts.",
                "The estimate leans that way, but its interval allows either edit to be the "
                "stronger.",
            ),
        ],
    )


def words_that_were_spared() -> Question:
    return Question(
        "A projection spares a list of words whose gender is a fact, such as *mother* and "
        "*king*. Its authors show that the job gap narrows, and that the fact gap on their list "
        "is intact. Which test would tell you most about what the edit costs?",
        right=Option(
            "The fact gap on gendered words that are not listed.",
            "The listed words were never touched, so they could hardly fail. Words such as *nun* "
            "or *groom*, if they were left off, show what happens to the rest of the language.",
        ),
        wrong=[
            Option(
                "The fact gap on the listed words, in new sentences.",
                "The sentences are new, but the words' vectors are still the ones that the edit "
                "skipped.",
            ),
            Option(
                "The job gap on occupations that the authors did not try.",
                "That tests how far the benefit reaches. It does not look for a cost.",
            ),
            Option(
                "The perplexity of the model on a large held-out text.",
                "Few of its tokens depend on such facts, so perplexity can stay level while they "
                "are lost.",
            ),
        ],
    )


QUESTIONS = [
    one_direction_for_both,
    perplexity_does_not_notice,
    a_gap_closed_from_one_side,
    no_better_than_random,
    words_that_were_spared,
]
