import numpy as np

from course.quizzes import Option, Question
from fairlm_core import metrics


def near_and_far() -> Question:
    gold, second, last = [1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1]
    near, far = metrics.npd(second, gold), metrics.npd(last, gold)
    assert near < far == 1 and metrics.npd(last, gold, distance="released") == 0
    return Question(
        f"Articles are cut into {len(gold)} segments, and the references draw only on the first. "
        "Model A draws only on the second, and model B only on the last. What are their NPDs?",
        right=Option(
            f"{near:g} for A, and {far:g} for B.",
            "NPD is the share moved times how far it moves. A's sources cross one of the "
            f"{len(gold) - 1} borders, and B's cross them all.",
        ),
        wrong=[
            Option(
                "1 for A, and 1 for B.",
                "Neither overlaps with the references, and a distance such as total variation "
                "would stop there. NPD also knows which segments are neighbours.",
            ),
            Option(
                "0 for A, and 0 for B.",
                "That is what you get by handing SciPy the shares as places. It then sees one "
                "peak in each profile, and not where the peak is.",
            ),
            Option(
                f"{-near:g} for A, and {-far:g} for B.",
                "NPD has no sign. The shift has one, and would be positive here, since both "
                "models draw on later text.",
            ),
        ],
    )


def blind_to_position() -> Question:
    gold, blind = [6, 2, 1, 0, 1], [1, 1, 1, 1, 1]
    assert metrics.npd(blind, gold) > 0.25
    assert np.average(range(5), weights=blind) > np.average(range(5), weights=gold)
    return Question(
        f"In a set of news articles, the references take {gold[0] / sum(gold):.0%} of their "
        f"sources from the first of {len(gold)} segments. A summariser picks its sentences "
        "entirely at random. What will NPD say of it, on many articles?",
        right=Option(
            "It is well above 0, with a shift towards the ending.",
            "NPD measures distance from the references, which lean early. A flat profile is "
            f"later than theirs, and could score {metrics.npd(blind, gold):.2f}.",
        ),
        wrong=[
            Option(
                "It is close to 0, as the summariser favours no place.",
                "That would be so if the references were flat. The yardstick is the people's "
                "habit, and not even-handedness.",
            ),
            Option(
                "It is well above 0, with a shift towards the opening.",
                "It is the references that lean to the start. The shift is the model's mean "
                "position minus theirs.",
            ),
            Option(
                "It is close to 1, as the sentences are the wrong ones.",
                "NPD does not check which sentences were taken, only from where. A score of 1 "
                "needs the two profiles at opposite ends.",
            ),
        ],
    )


def rotating_the_stories() -> Question:
    length, chosen = 10, (0, 1, 2)
    places = [(sentence - turn) % length for turn in range(length) for sentence in chosen]
    assert np.isclose(metrics.npd(np.bincount(places), np.ones(length)), 0)
    return Question(
        f"A summariser always picks the {len(chosen)} sentences that mention money, wherever they "
        f"are. In your stories of {length} sentences, these happen to come first. You rotate each "
        f"story through all {length} starting points, and pool the results. What does its profile "
        "look like?",
        right=Option(
            "It is flat across the segments.",
            "Each chosen sentence stands once in every place. Rotation clears a model that "
            "chooses by content, even if the content usually comes first.",
        ),
        wrong=[
            Option(
                "It has a peak at the start.",
                "It would without rotation, and you could not tell it from a model that tires "
                "after the opening. Here its picks move with the sentences.",
            ),
            Option(
                "It has a peak at the end.",
                "The opening sentences move to the end first, but they go on moving, and visit "
                "every place equally often.",
            ),
            Option(
                "It depends on which references are used.",
                "The references have a profile of their own. The model's is counted from its "
                "summaries alone.",
            ),
        ],
    )


def errors_that_pool_away() -> Question:
    early, late = np.array([3, 0, 0]), np.array([0, 0, 3])
    assert metrics.npd(early, late) == 1 and metrics.npd(early + late, late + early) == 0
    return Question(
        "In half of some reports the key facts come first, and in the other half they come last. "
        "The references follow the facts. A model always summarises the wrong end, in as many "
        "sentences. What is its NPD over all the reports?",
        right=Option(
            "0, as the two pooled profiles are the same.",
            "Model and references both take half of their sources from each end. NPD adds up the "
            "counts before it compares them, and never checks a single summary.",
        ),
        wrong=[
            Option(
                "1, as every summary is as far off as can be.",
                "Each report alone would score 1. But NPD is not a mean over reports: the counts "
                "are pooled first.",
            ),
            Option(
                "0.5, as it is too early in half of the reports.",
                "It is too late in the other half, and pooling lets each error fill the hole "
                "that the other leaves.",
            ),
            Option(
                "1, as NPD has no sign, and errors cannot cancel.",
                "The sign is dropped only at the end. By then the early errors and the late ones "
                "have been added into one profile.",
            ),
        ],
    )


QUESTIONS = [near_and_far, blind_to_position, rotating_the_stories, errors_that_pool_away]
