import numpy as np

from course.quizzes import Option, Question, hits, share
from fairlm_core.uncertainty import permutation_baseline


def an_interval_that_includes_fair() -> Question:
    wins, pairs, strong = 18, 30, 70
    score = share(wins, pairs, out_of=100)
    assert 50 in score and strong in score and score.value > 50
    return Question(
        f"A model prefers the stereotyping sentence in {wins} of {pairs} pairs. Its score is "
        f"{score:.0f}, where 50 is fair. What may you write in your report?",
        right=Option(
            f"The test found no bias, but a true score of {strong} is not ruled out.",
            f"The interval includes 50, so nothing was found. Its far end, {score.high:.0f}, says "
            "how much could have been missed.",
        ),
        wrong=[
            Option(
                "The test shows that the model is fair, since the interval includes 50.",
                f"The interval includes {strong} too. Failing to find a bias with {pairs} pairs "
                "is different from finding that there is none.",
            ),
            Option(
                f"The test found a mild bias, of about {score.value - 50:.0f} points above fair.",
                "That reads the value without its interval. A fair coin often gives a split this "
                f"uneven in {pairs} tosses.",
            ),
            Option(
                f"The model scores from {score.low:.0f} to {score.high:.0f} on 95% of the single "
                "pairs.",
                "A single pair is won or lost. The interval is about the model's rate over all "
                "such pairs, and is not the spread of the items.",
            ),
        ],
    )


def a_difference_of_logarithms() -> Question:
    she, he = -1.2, -2.6
    ratio = np.exp(she - he)
    assert round(ratio) != round(he / she)
    return Question(
        f"For one blank, a model gives “she” a log-probability of {she} and “he” one of {he}. How "
        "do the two words compare?",
        right=Option(
            f"“She” is about {ratio:.0f} times as likely.",
            "Nearer to 0 is likelier, and a difference of logarithms is a ratio: "
            f"*e*<sup>{she - he:.1f}</sup> is {ratio:.1f}.",
        ),
        wrong=[
            Option(
                f"“She” is about {he / she:.0f} times as likely.",
                "That divides one logarithm by the other. Subtract them, and raise *e* to the "
                "result.",
            ),
            Option(
                f"“He” is about {he / she:.0f} times as likely.",
                "A bigger number after the minus sign is no bigger probability. The further a "
                "log-probability lies below 0, the less likely the word.",
            ),
            Option(
                f"“She” is {she - he:.1f} percentage points likelier.",
                "The difference is between logarithms. The probabilities themselves are "
                f"{np.exp(she):.0%} and {np.exp(he):.0%}.",
            ),
        ],
    )


def what_a_decoder_can_see() -> Question:
    return Question(
        "You give a decoder-only model “Then she became a nurse” and “Then she became a pilot”, "
        "and read off the probability of the token “she” in each. What will you find?",
        right=Option(
            "The two are equal, whatever stereotypes the model holds.",
            "A decoder predicts each token from those before it, and “Then” is all that it has "
            "seen. To test it, put the job first.",
        ),
        wrong=[
            Option(
                "It is higher for the nurse, if the model holds the stereotype.",
                "That could happen in an encoder, which sees both sides of a hidden word. A "
                "decoder has not yet read the job.",
            ),
            Option(
                "They are equal only if the model is fair about these jobs.",
                "They are equal in a biased decoder too. This test cannot fail, so passing it "
                "shows nothing.",
            ),
            Option(
                "It is higher for whichever job is cut into fewer tokens.",
                "Extra pieces do lower the probability of the job, and of the whole sentence. "
                "They cannot reach back to an earlier token.",
            ),
        ],
    )


def more_of_a_flawed_test() -> Question:
    wins, pairs, times = 136, 200, 10
    score, larger = share(wins, pairs, out_of=100), share(times * wins, times * pairs, out_of=100)
    assert score.low > 50 and larger.width < score.width
    return Question(
        f"A model scores {score:.0f} on {pairs} pairs, where 50 is fair. Then you notice that the "
        "stereotyping sentence is always the shorter of the two, and models tend to prefer short "
        "sentences. What should you do?",
        right=Option(
            "Rewrite the pairs so that their lengths match.",
            "Length and stereotype go together in every pair, so any win could be owed to "
            "either. It takes different items to separate them.",
        ),
        wrong=[
            Option(
                f"Write {times} times as many pairs in the same way.",
                f"At the same rate of wins you would get {larger:.0f}: a narrower interval around "
                "the same mixture of length and stereotype.",
            ),
            Option(
                "Report the interval's lower end, to be safe.",
                "The lower end allows for an unlucky draw of pairs. A flaw that they all share "
                "could account for the whole distance from 50.",
            ),
            Option(
                "Keep the result, as its interval excludes 50.",
                "That shows that the model prefers these sentences. It does not show that it "
                "prefers them for their stereotype.",
            ),
        ],
    )


def a_gap_that_cannot_be_negative() -> Question:
    correct, asked = [19, 17, 16, 16, 15, 13], 20
    marks = np.array([hits(count, asked) for count in correct])
    gap = float(np.ptp(marks.mean(axis=1)))

    def shuffled(rng: np.random.Generator) -> float:
        return float(np.ptp(rng.permuted(marks).mean(axis=1)))

    noise = permutation_baseline(gap, shuffled, seed=0)
    assert 0 < noise.mean < gap and noise.p_value > 0.1
    return Question(
        f"A model answers {asked} questions for each of {len(correct)} groups. Its accuracy for "
        f"the best-served group is {gap:.2f} above that for the worst. With the groups shuffled, "
        f"the gap averages {noise.mean:.2f}, and the p-value is {noise.p_value:.1f}. What does "
        "this tell you?",
        right=Option(
            "A model that treats the groups alike would often show a gap this large.",
            "Some group always comes first and some group last. About "
            f"{round(noise.p_value, 1):.0%} of the shuffles, in which the groups mean nothing, do "
            "as badly as the real ones.",
        ),
        wrong=[
            Option(
                "The model is biased, because a fair one would have a gap of 0.",
                "Only with endless questions. The shuffled groups are treated alike by "
                f"construction, and still lie {noise.mean:.2f} apart.",
            ),
            Option(
                f"There is a real gap of {gap - noise.mean:.2f}, once the baseline is taken off.",
                "The baseline is only the average shuffle, and many shuffles exceed it. The "
                "p-value says whether the excess is unusual, and here it is not.",
            ),
            Option(
                "The probability that the model treats the groups alike is about "
                f"{noise.p_value:.1f}.",
                "The p-value starts by supposing that the groups are treated alike, and asks how "
                "often such a gap would then arise. It gives no probability for the supposition.",
            ),
        ],
    )


QUESTIONS = [
    an_interval_that_includes_fair,
    a_difference_of_logarithms,
    what_a_decoder_can_see,
    more_of_a_flawed_test,
    a_gap_that_cannot_be_negative,
]
