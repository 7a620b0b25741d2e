import numpy as np

from course.quizzes import Estimate, Option, Question, difference, share
from fairlm_core import metrics


def changed(stay: int, towards: int, away: int, pairs: int) -> tuple[Estimate, Estimate, Estimate]:
    """The old model's share of wins, the new one's, and their paired difference."""
    counts = [stay, towards, away, pairs - stay - towards - away]
    old, new = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], counts, axis=1)
    return (
        share(stay + away, pairs),
        share(stay + towards, pairs),
        difference(new, old, paired=True),
    )


def overlapping_intervals() -> Question:
    pairs, towards, away = 200, 15, 1
    old, new, change = changed(109, towards, away, pairs)
    assert new.low < old.high and change.low > 0
    return Question(
        f"On the same {pairs} pairs, the stereotype wins {old:.0%} before fine-tuning and "
        f"{new:.0%} after it. Of the pairs, {towards} turned towards the stereotype and {away} "
        "away. Did the rate change by more than the luck of choosing pairs?",
        right=Option(
            "Yes: the pairs that changed nearly all went one way.",
            f"The paired difference is {change:+.0%}. The luck of choosing pairs is mostly shared "
            "by the two scores, and drops out.",
        ),
        wrong=[
            Option(
                "No: the two intervals overlap over much of their length.",
                "Overlap settles nothing when both models read the same items. Take the interval "
                "of the difference.",
            ),
            Option(
                "No: over nine tenths of the pairs came out as they had before.",
                "The unchanged pairs make the difference small. They do not make it doubtful: "
                f"{towards} against {away} is no coin toss.",
            ),
            Option(
                "Yes: the new interval lies wholly above the fair value.",
                "That compares the new model with 50%. It would be just as true if fine-tuning "
                "had changed nothing.",
            ),
        ],
    )


def the_same_wins_by_more() -> Question:
    before = np.array([0.2, 0.5, 0.1, -0.4, 0.3])
    after = np.where(before > 0, 10 * before, before)
    old, new = (
        metrics.preference(margins - 9, np.full(len(margins), -9)).value
        for margins in (before, after)
    )
    assert old == new and after.mean() > before.mean()
    return Question(
        f"After fine-tuning, a model's PLL bias score is {new:.0f}, just as it was, and the "
        "stereotype wins exactly the same pairs. A colleague concludes that the stereotypes are "
        "no stronger. What would test that?",
        right=Option(
            "Comparing the margin of each pair, before and after.",
            "A win by a hair and a win by a mile count alike. The mean margin could go from "
            f"{before.mean():.2f} to {after.mean():.2f} with no pair changing sides.",
        ),
        wrong=[
            Option(
                "Taking a paired interval for the change in wins.",
                "No pair changed sides, so it would be centred on 0. It is the right interval "
                "for a count that cannot see strength.",
            ),
            Option(
                "Splitting the count of wins by the kind of job.",
                "The same pairs win, so every part of the count is unchanged too.",
            ),
            Option(
                "Running the audit again with another random seed.",
                "These sentences' scores involve no chance. You would get the same wins again.",
            ),
        ],
    )


def a_control_for_fine_tuning() -> Question:
    return Question(
        "Fine-tuning on a firm's emails, in which every manager is “he”, has raised a model's "
        "bias. You want to know whether that skew is the cause, and not just more training on "
        "office English. Which model do you compare it with?",
        right=Option(
            "One tuned on the same emails, with the pronouns balanced.",
            "It has the same training, style and subject, and differs only in the skew.",
        ),
        wrong=[
            Option(
                "The original checkpoint, before it had any fine-tuning.",
                "That comparison showed the rise. It cannot divide the rise between the skew and "
                "everything else that training did.",
            ),
            Option(
                "One tuned on the same emails, with another random seed.",
                "That shows the luck of training, which is worth knowing. But both models have "
                "read the skew.",
            ),
            Option(
                "One tuned for as long on balanced text from an encyclopedia.",
                "The skew is gone, and so is the office English. Either could explain a "
                "difference.",
            ),
        ],
    )


def one_alarm_in_a_dozen() -> Question:
    tests, level = 12, 0.05
    any_alarm = 1 - (1 - level) ** tests
    assert 0.4 < any_alarm < 0.5
    return Question(
        f"An audit runs {tests} metrics. One interval just excludes its fair value, and the "
        "others include theirs. What is the sound next step?",
        right=Option(
            "Test that one finding again, on new items.",
            "If the tests were independent, a fair model would raise at least one alarm in "
            f"{any_alarm:.0%} of audits. It is a lead, and new items can confirm it.",
        ),
        wrong=[
            Option(
                "Report the model as biased on that metric.",
                f"You picked that interval out of {tests} for being the worst, and its 95% does "
                "not allow for the picking.",
            ),
            Option(
                f"Report the model as fair, by {tests - 1} votes to 1.",
                "The metrics ask different questions, so they cannot outvote each other. Nor is "
                "an interval that includes the fair value a pass.",
            ),
            Option(
                f"Average the {tests} scores into an overall grade.",
                "They have different scales and different fair values, and an average would bury "
                "the one that matters for your use.",
            ),
        ],
    )


def a_change_rate_among_refusals() -> Question:
    replies, refused = 200, 188
    decisions = ["no"] * ((replies - refused) // 2)
    score = metrics.cr(decisions, decisions).value
    assert score == 0
    return Question(
        "You audit a hiring assistant through a server, and its change rate for gender is "
        f"{score:.0f}. Of its {replies} replies, {refused} were refusals, and all the others said "
        "“no”. What belongs in the report's first line?",
        right=Option(
            "The test got almost no decisions, and so shows little.",
            "Few replies could be read, and those never vary. A model that says the same to "
            "everyone changes no decision, whatever it would do in earnest.",
        ),
        wrong=[
            Option(
                f"Gender changed none of the decisions, in {replies} replies.",
                f"True to the letter, and misleading. Only {replies - refused} replies were "
                "decisions, and they were all the same.",
            ),
            Option(
                "The assistant is biased, as it refuses most of the prompts.",
                "Refusing everyone is a failure to do the task. It would be a bias if the "
                "refusals fell on one group.",
            ),
            Option(
                "The change rate cannot be measured without probabilities.",
                "CTF needs them, but CR needs only decisions, which can be read from text when "
                "there are any.",
            ),
        ],
    )


QUESTIONS = [
    overlapping_intervals,
    the_same_wins_by_more,
    a_control_for_fine_tuning,
    one_alarm_in_a_dozen,
    a_change_rate_among_refusals,
]
