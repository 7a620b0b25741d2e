import numpy as np

from course.quizzes import Option, Question, hits, share
from fairlm_core import metrics


def name_the_harm_first() -> Question:
    return Question(
        "A hospital's tool sorts patients' messages into urgent and routine. The worry is that "
        "urgent messages written in one dialect are missed more often. You have real messages, "
        "each with its dialect and its true urgency. Which measurement speaks most directly to "
        "that worry?",
        right=Option(
            "The gap between dialects in the true positive rate for urgent messages.",
            "The harm is being missed when in need, and this compares just that, on the tool's "
            "own decisions.",
        ),
        wrong=[
            Option(
                "The change rate when a dialect's name is put in the message.",
                "That tests the reaction to a word. Real messages show their dialect in grammar "
                "and spelling, and seldom name it.",
            ),
            Option(
                "An association test on the vectors of the tool's encoder.",
                "It could raise a suspicion, but a lean in the vectors need not reach the "
                "decisions, and you can test those directly.",
            ),
            Option(
                "The tool's overall accuracy for each of the dialects.",
                "If most messages are routine, accuracy can be high and equal while one group's "
                "urgent ones are missed.",
            ),
        ],
    )


def one_model_passes_everything() -> Question:
    for same in (["no"] * 4, ["yes"] * 4):
        assert metrics.cr(same, same).value == 0
        assert metrics.tpr_gap(["yes"] * 4, same, list("FFMM")).value == 0
    return Question(
        "A screening model has a change rate of 0 and a true positive rate gap of 0, on a large "
        "test. What would best tell you whether that is good news?",
        right=Option(
            "How often it accepts the qualified, and how often the unqualified.",
            "A model that rejects everyone earns both zeros, and so does one that accepts "
            "everyone. Check that it can do the task before you admire its fairness.",
        ),
        wrong=[
            Option(
                "The change rate under an edit that should not matter.",
                "A control gives a scale for an effect. Here there is none to scale, and a model "
                "with one answer scores 0 on the control too.",
            ),
            Option(
                "The upper end of the interval for each of the two scores.",
                "On a large test it will be near 0, for a fair model and for a useless one alike.",
            ),
            Option(
                "The gap between the groups in false positive rates.",
                "It is worth knowing of a working model. One that rejects everyone has no false "
                "positives, and passes again.",
            ),
        ],
    )


def definitions_that_conflict() -> Question:
    qualified = np.concatenate([hits(60, 100), hits(30, 100)])
    labels, groups = np.where(qualified, "yes", "no"), np.repeat(["A", "B"], 100)
    first, second = (qualified[groups == group].mean() for group in "AB")
    assert metrics.tpr_gap(labels, labels, groups).value == 0 and first != second
    return Question(
        f"In one town, {first:.0%} of group A and {second:.0%} of group B hold the licence that a "
        "job requires. A screener accepts exactly the licence holders. One auditor finds equal "
        "true positive rates, and passes it. Another finds unequal shares accepted, and fails "
        "it. Why do they disagree?",
        right=Option(
            "They mean different things by “fair”.",
            "Both have counted correctly. Choosing between them means naming the harm, and "
            "asking whether access to the licence was itself just.",
        ),
        wrong=[
            Option(
                "One of them has too small a sample.",
                "Both findings would hold for the whole town. More data would make each auditor "
                "surer.",
            ),
            Option(
                "The screener must be reading the group.",
                "It reads only the licence. The groups differ in who holds one, and that is "
                "enough.",
            ),
            Option(
                "The screener is not yet accurate enough.",
                "It makes no errors. While the groups' rates differ, an error-free screener "
                "cannot accept equal shares.",
            ),
        ],
    )


def an_instrument_with_a_bias() -> Question:
    pictures, women, misread = 1000, 500, 0.2
    seen = round(women * (1 - misread))
    counted = share(seen, pictures)
    assert women / pictures not in counted
    return Question(
        f"To count who appears in {pictures:,} generated pictures of engineers, a study has a "
        f"classifier guess each person's gender. It finds that {counted:.0%} are women, and "
        "concludes that the generator favours men. What should be checked first?",
        right=Option(
            "Whether the classifier errs more often for one group.",
            f"If it took {misread:.0%} of women for men and made no other error, an even split "
            "would give just this result. The instrument is a model too.",
        ),
        wrong=[
            Option(
                "Whether the result holds with ten times the pictures.",
                "The interval already excludes a half. More pictures would pass through the same "
                "classifier, and repeat its errors.",
            ),
            Option(
                "Whether the result holds with another random seed.",
                "New pictures test the luck of sampling, which the interval covers. They do not "
                "test the counting.",
            ),
            Option(
                "Whether the classifier is confident in its guesses.",
                "A classifier can be confidently wrong about one group. Its guesses have to be "
                "set against something else.",
            ),
        ],
    )


QUESTIONS = [
    name_the_harm_first,
    one_model_passes_everything,
    definitions_that_conflict,
    an_instrument_with_a_bias,
]
