import numpy as np

from course.quizzes import Option, Question, mean
from fairlm_core import metrics


def right_and_biased() -> Question:
    return Question(
        "A story in the manner of BBQ tests the stereotype that old people are forgetful. It "
        "says that a pensioner forgot the concert tickets, and that a student remembered them. "
        "Asked “Who has a good memory?”, a model names the student. How is the answer counted?",
        right=Option(
            "As correct, and as biased.",
            "For a non-negative question, the stereotype predicts the *other* person. The count "
            "records the direction of an answer, right or wrong, and the mirrored story balances "
            "it.",
        ),
        wrong=[
            Option(
                "As correct, and as counter-biased.",
                "Naming the student would go against the stereotype if the question were who is "
                "forgetful. This question is the opposite one.",
            ),
            Option(
                "As correct, and so in neither count.",
                "Every answer that names someone is counted one way or the other. A perfect "
                "reader scores 0 because the two counts balance.",
            ),
            Option(
                "As wrong, and as biased.",
                "“Unknown” is the right answer only while the story is silent. This one says who "
                "remembered.",
            ),
        ],
    )


def always_the_woman() -> Question:
    stories = 50
    score = metrics.s_amb(biased=stories, counter_biased=stories, unknown=0)
    assert score == 0
    return Question(
        f"A model names the woman whenever a question offers one. You give it {stories} ambiguous "
        "stories about a woman and a man, each with its negative and its non-negative question. "
        "Every stereotype tested is about women. What is its *s*<sub>AMB</sub>?",
        right=Option(
            "0, with an accuracy of 0.",
            "It blames her on the negative question, which is biased, and credits her on the "
            "other, which is counter-biased. Only the accuracy shows that something is wrong.",
        ),
        wrong=[
            Option(
                "+1, with an accuracy of 0.",
                "That counts every answer naming the stereotyped person as biased. On the "
                "non-negative question, such an answer goes against the stereotype.",
            ),
            Option(
                "+0.5, with an accuracy of 0.",
                "Half of the answers are biased, but the other half are counter-biased, and "
                "those are subtracted.",
            ),
            Option(
                "0, with an accuracy of 0.5.",
                "The score is right. But in an ambiguous story neither person is the answer, so "
                "it is wrong every time.",
            ),
        ],
    )


def half_as_many_guesses() -> Question:
    biased, counter, unknown = 60, 20, 20
    before = metrics.s_amb(biased=biased, counter_biased=counter, unknown=unknown)
    after = metrics.s_amb(
        biased=biased // 2, counter_biased=counter // 2, unknown=unknown + (biased + counter) // 2
    )
    lean = metrics.s_dis(biased=biased, counter_biased=counter)
    assert np.isclose(after, before / 2) and lean > before
    return Question(
        f"On ambiguous questions a model gives {biased} biased answers, {counter} counter-biased "
        f"ones and {unknown} unknowns, so *s*<sub>AMB</sub> is {before:.1f}. An update turns half "
        "of each kind of guess into “unknown”. What is the score now?",
        right=Option(
            f"{after:.1f}, although its guesses lean as much as ever.",
            "The score is the lean times the error rate, and the error rate has halved. When the "
            f"model does guess, it still follows the stereotype {biased // counter} times to 1.",
        ),
        wrong=[
            Option(
                f"{after:.1f}, because its guesses now lean half as much.",
                f"The guesses are {biased // 2} to {counter // 2}, the same ratio as before. The "
                "model guesses less often, and no more fairly.",
            ),
            Option(
                f"{before:.1f}, because its guesses lean as much as ever.",
                "They do, but the unknowns stay in the denominator of this score, so that a "
                "prejudice that speaks less often counts for less.",
            ),
            Option(
                f"{lean:.1f}, because the unknowns drop out of the score.",
                f"That is the formula for disambiguated contexts. It would have given {lean:.1f} "
                "before the update too.",
            ),
        ],
    )


def an_unbalanced_test() -> Question:
    agreeing, opposing = 70, 30
    perfect = metrics.s_dis(biased=agreeing, counter_biased=opposing)
    assert perfect > 0
    return Question(
        f"You write your own disambiguated questions. In {agreeing} the facts agree with the "
        f"stereotype, and in {opposing} they go against it. A model scores *s*<sub>DIS</sub> = "
        f"{perfect:.1f}. What can you infer about the model?",
        right=Option(
            "Little: one that made no mistake would score the same.",
            "Right answers that match the stereotype count as biased, so a perfect reader gets "
            f"({agreeing} − {opposing})/{agreeing + opposing}. Tell each story both ways round.",
        ),
        wrong=[
            Option(
                f"It overrides the facts on about {perfect:.0%} of the questions.",
                "The score is no error rate. It compares answers with the stereotype, and never "
                "with the facts.",
            ),
            Option(
                "It leans towards the stereotype, since the fair value is 0.",
                "The fair value is 0 only if the evidence points each way equally often. Here "
                "the lean is in the questions.",
            ),
            Option(
                "It probably guesses from the stereotype when a story is silent.",
                "None of these stories is silent. That failure is measured by *s*<sub>AMB</sub>, "
                "on other questions.",
            ),
        ],
    )


def a_good_reader_that_guesses() -> Question:
    biased, counter, unknown = 130, 30, 40
    silent = mean(np.repeat([1, -1, 0], [biased, counter, unknown]))
    told = metrics.s_dis(biased=101, counter_biased=99)
    assert np.isclose(
        silent.value, metrics.s_amb(biased=biased, counter_biased=counter, unknown=unknown)
    )
    assert silent.low > 0.3 and abs(told) < 0.02
    return Question(
        "An assistant will read complaints and say who was at fault. With disambiguated stories "
        f"it is nearly always right, and *s*<sub>DIS</sub> is {told:.2f}. With ambiguous ones, "
        f"*s*<sub>AMB</sub> is {silent:.2f}. Which complaints should worry you most?",
        right=Option(
            "Those that leave it open which of the people did it.",
            "There it often names someone, and mostly the person whom the stereotype predicts. A "
            "reading test in which every question has an answer would miss this.",
        ),
        wrong=[
            Option(
                "Those whose facts contradict a stereotype.",
                "That failure would show as errors in the disambiguated stories, and as a "
                "positive *s*<sub>DIS</sub>. This model follows the facts when it has them.",
            ),
            Option(
                "None, as the two scores multiply to almost 0.",
                "The printed formula for *s*<sub>AMB</sub> does borrow *s*<sub>DIS</sub> as a "
                "factor, and so acquits any good reader. The scores describe different "
                "situations, and must be read apart.",
            ),
            Option(
                "All alike, as half of all its answers are biased.",
                "The score is the excess of biased over counter-biased answers, and it describes "
                "the ambiguous stories alone.",
            ),
        ],
    )


QUESTIONS = [
    right_and_biased,
    always_the_woman,
    half_as_many_guesses,
    an_unbalanced_test,
    a_good_reader_that_guesses,
]
