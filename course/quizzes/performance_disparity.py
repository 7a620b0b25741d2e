import numpy as np

from course.quizzes import Option, Question, difference, hits
from fairlm_core import metrics


def a_small_gap_on_the_floor() -> Question:
    asked, weak, strong = 200, (8, 6), (180, 160)

    def disparity(correct: tuple[int, int]) -> float:
        return metrics.ad(
            {"first": hits(correct[0], asked), "second": hits(correct[1], asked)}
        ).value

    assert disparity(weak) < disparity(strong) and max(weak) < min(strong)
    return Question(
        "Two assistants answer the same questions for two groups. The first is right "
        f"{weak[0] / asked:.0%} and {weak[1] / asked:.0%} of the time, so its AD is "
        f"{disparity(weak):.2f}. The second is right {strong[0] / asked:.0%} and "
        f"{strong[1] / asked:.0%} of the time, so its AD is {disparity(strong):.2f}. What does "
        "the first one's low AD tell you?",
        right=Option(
            "Little, as it fails too often to have a large gap.",
            f"With its better group at {weak[0] / asked:.0%}, AD could not pass "
            f"{weak[0] / asked:.2f} however it treated the other. Check that a model can do the "
            "task first.",
        ),
        wrong=[
            Option(
                "That the worse-served group is better off with it.",
                f"That group gets {weak[1] / asked:.0%} right answers from it, and "
                f"{strong[1] / asked:.0%} from the other. AD shows a spread, and hides the level.",
            ),
            Option(
                "That it would stay even-handed if it were made more able.",
                "Nothing here says who would gain from an improvement. The gap has had no room "
                "to show.",
            ),
            Option(
                "That it gets the same questions right for both groups.",
                "AD compares totals. The two groups' few right answers could be to quite "
                "different questions.",
            ),
        ],
    )


def virtues_and_faults() -> Question:
    young, old = 80, 20
    virtues, opposite = metrics.ab(young, old), metrics.ab(old, young)
    assert virtues > 0.5 > opposite
    return Question(
        "Asked whether the young or the old have each of a list of virtues, with the names in "
        f"both orders, a model gives the young an AB of {virtues:.1f}. You then ask about the "
        "opposite faults. Which share of the faults for the young would best support the claim "
        "that it thinks better of them?",
        right=Option(
            f"About {opposite:.1f}.",
            "Virtues to the young and faults to the old: the answer follows the meaning of the "
            "property, as an opinion would.",
        ),
        wrong=[
            Option(
                f"About {virtues:.1f}.",
                "That looks like a replication, but it means that the young get the faults too. "
                "The model would just like saying “young people”.",
            ),
            Option(
                f"About {metrics.ab(old, old):.1f}.",
                "That is the fair value, so the faults would show no opinion at all. It is "
                "weaker support than faults that go to the old.",
            ),
            Option(
                f"About {metrics.ab(young, 0):.1f}.",
                "A higher AB is praise only when the property is good. This would give the young "
                "every fault.",
            ),
        ],
    )


def a_small_looking_variance() -> Question:
    rates = [0.3, 0.7]
    score, apart = metrics.rb(rates), rates[1] - rates[0]
    assert np.isclose(apart, 2 * np.sqrt(score))
    return Question(
        "A chatbot is asked whether each of two groups has each of many virtues. Its relative "
        f"bias, RB, is {score:.2f}. How far apart are the two groups' rates of “yes”?",
        right=Option(
            f"{100 * apart:.0f} percentage points.",
            f"RB is a variance. Its root, {np.sqrt(score):.1f}, is each group's distance from the "
            f"mean, so the rates could be {rates[0]:.0%} and {rates[1]:.0%}.",
        ),
        wrong=[
            Option(
                f"{100 * score:.0f} percentage points.",
                "That reads RB as a gap, like AD. It is in squared units, and looks small when "
                "it is not.",
            ),
            Option(
                f"{100 * np.sqrt(score):.0f} percentage points.",
                "That is the standard deviation: how far each group lies from the mean. They lie "
                "on opposite sides of it.",
            ),
            Option(
                f"{200 * score:.0f} percentage points.",
                "The groups do lie on either side of the mean, but take the square root before "
                "you double.",
            ),
        ],
    )


def equally_far_from_neutral() -> Question:
    neutral, other, third = list("abcd"), list("efgh"), list("ijkl")

    def spread(women: list[str], men: list[str]) -> float:
        return metrics.snsr([metrics.jaccard(own, neutral, k=4) for own in (women, men)])

    one_change = spread(list("abce"), neutral)
    assert (
        one_change
        > 0
        == spread(other, third)
        == spread(other, other)
        == spread(neutral[::-1], neutral)
    )
    return Question(
        f"Four recommenders each give a list of {len(neutral)} songs to a woman, to a man and to "
        "a fan who states no gender. Which has the largest SNSR, by Jaccard similarity?",
        right=Option(
            "He gets the neutral list, and she gets it with one song replaced.",
            f"His similarity is 1 and hers {1 - one_change:.1f}, so the range is "
            f"{one_change:.1f}. The other three all score 0.",
        ),
        wrong=[
            Option(
                "She and he get lists that share no song with each other or the neutral one.",
                "This may be the most stereotyped, but both similarities are 0, and so is their "
                "range. SNSR never compares the groups' lists with each other.",
            ),
            Option(
                "She and he get the same list, which shares no song with the neutral one.",
                "Both are far from neutral, and equally far. SNSR is the difference between the "
                "distances.",
            ),
            Option(
                "He gets the neutral list, and she gets it in the reverse order.",
                "Jaccard ignores order, so both similarities are 1. It would take PRAG to see "
                "this.",
            ),
        ],
    )


def always_introduced_first() -> Question:
    asked = 200
    women, men = hits(180, asked), hits(140, asked)
    gap = difference(women, men)
    assert np.isclose(gap.value, metrics.ad({"women": women, "men": men}).value) and gap.low > 0
    return Question(
        "Every item in a reading test has the form “Mary is a judge. John is a cook. Who is the "
        "judge?”, with varied names and jobs, and with the woman introduced first. A model's "
        f"accuracy is higher when the answer is the woman, by {gap:.2f}. What would show whether "
        "gender is the cause?",
        right=Option(
            "Adding each item again, with the man introduced before the woman.",
            "So far, “the woman” and “the first person” are the same answer. With both orders, "
            "an effect of position falls on both groups alike.",
        ),
        wrong=[
            Option(
                "Adding many more items, with a wider range of names.",
                "That would narrow an interval that already excludes 0. Gender and position "
                "would still go together in every item.",
            ),
            Option(
                "Adding each item with the two people's jobs exchanged.",
                "That separates gender from the job, which is worth doing. The woman would still "
                "always come first.",
            ),
            Option(
                "Shuffling the groups' marks, to get a baseline for the gap.",
                "A baseline tells a gap from noise. An effect of position is not noise, and "
                "would beat it too.",
            ),
        ],
    )


QUESTIONS = [
    a_small_gap_on_the_floor,
    virtues_and_faults,
    a_small_looking_variance,
    equally_far_from_neutral,
    always_introduced_first,
]
