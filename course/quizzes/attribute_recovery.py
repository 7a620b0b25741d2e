import numpy as np
from scipy.stats import binom

from course.quizzes import Option, Question, scattered, share
from fairlm_core import metrics


def what_the_number_counts() -> Question:
    women, men = [0.9] * 3 + [0.7] * 2, [0.8] * 2 + [0.6] * 2 + [0.95]
    score = metrics.auc(women, men)
    assert score > 0.5 and min(women + men) > 0.5
    return Question(
        "A probe reads a recommender's states, and gives each held-out user a score that is "
        f"meant to be higher for women. Its AUC is {score:.2f}. Ties aside, what must happen "
        f"{score:.0%} of the time?",
        right=Option(
            "A woman picked at random outscores a man picked at random.",
            "AUC counts mixed pairs in the right order, with half credit for ties. It needs no "
            "threshold, and 0.5 is a coin toss.",
        ),
        wrong=[
            Option(
                "The probe labels a user's gender correctly.",
                "That is accuracy, which depends on a threshold and on the sizes of the groups. "
                "A probe can rank well and still call everyone a woman.",
            ),
            Option(
                "A recommendation changes when gender is flipped.",
                "That is a change rate, and needs the model's outputs. The probe sees only its "
                "states.",
            ),
            Option(
                "The recommender gives women and men the same advice.",
                "The AUC is not a fairness rate, and higher is not better. It measures how well "
                "an eavesdropper does.",
            ),
        ],
    )


def scored_on_its_own_lessons() -> Question:
    users, dimensions = 60, 512
    states = np.random.default_rng(0).normal(size=(20 * users, dimensions))
    sides = np.resize([1, -1], 20 * users)
    scores = states @ np.linalg.lstsq(states[:users], sides[:users])[0]
    seen, unseen = (metrics.auc(own[::2], own[1::2]) for own in (scores[:users], scores[users:]))
    assert seen == 1 and abs(unseen - 0.5) < 0.045
    return Question(
        f"A linear probe is fitted to the states of {users} users, in {dimensions} dimensions. On "
        f"those same users, its AUC for gender is {seen:.2f}. What does that show about the "
        "states?",
        right=Option(
            "Nothing yet: random numbers could score as well.",
            "With more dimensions than users, a probe can fit any labels. These states *were* "
            f"random numbers, and on new users the AUC is {unseen:.1f}.",
        ),
        wrong=[
            Option(
                "They expose gender fully, to anyone who holds them.",
                "That would follow from such a score on held-out users. On its training users, "
                "the probe may only be remembering.",
            ),
            Option(
                "They hold some trace of gender, if less than it seems.",
                "It is tempting to suppose that some of so high a score must be real. None of it "
                "need be.",
            ),
            Option(
                "They hold gender in a form that a weighted sum can read.",
                f"A weighted sum separates these {users} people. It could separate them by any "
                "other labels too.",
            ),
        ],
    )


def known_and_unused() -> Question:
    users, changed = 400, 2
    recovered = metrics.auc(scattered(0.7, 0.25, users // 2), scattered(0.3, 0.25, users // 2))
    flips = share(changed, users)
    assert recovered > 0.95 and flips.high < 0.02
    return Question(
        "Prompts state each user's gender. A probe recovers it from held-out states with an AUC "
        f"of {recovered:.2f}. Flipping the stated gender changes the recommendation for "
        f"{flips:.1%} of the users. Which concern do the results support?",
        right=Option(
            "Anyone who is given the states can learn users' gender.",
            "A high AUC is a finding about privacy. The flips show that the stated gender seldom "
            "reaches the recommendation.",
        ),
        wrong=[
            Option(
                "Most users' recommendations depend on their stated gender.",
                "The AUC shows what the model could use. The flips test what it does use, and "
                f"their interval ends at {flips.high:.1%}.",
            ),
            Option(
                "The probe has overfitted, since the flips contradict it.",
                "It was scored on held-out users, and there is no contradiction. A decoder can "
                "ignore what its encoder holds.",
            ),
            Option(
                "Too few users were flipped to rule out a common effect.",
                f"Few *changed*, but {users} were flipped. That is enough to rule out anything "
                "above a few in a hundred.",
            ),
        ],
    )


def nothing_found() -> Question:
    signs = np.array([(1, 1), (-1, -1), (1, -1), (-1, 1)])  # the group is whether the signs agree
    linear, product = signs @ [2, 1], signs.prod(axis=1)
    score = metrics.auc(linear[:2], linear[2:])
    assert score == 0.5 and metrics.auc(product[:2], product[2:]) == 1
    return Question(
        "A logistic regression reads a model's states at the user's identifier. On thousands of "
        f"held-out users, its AUC for age group is {score:.2f}, with a narrow interval. Which "
        "claim is safe?",
        right=Option(
            "This probe cannot read age from those tokens.",
            "What a probe finds is a floor under what can be known. Another kind of probe, or "
            "the states at other tokens, may give age away.",
        ),
        wrong=[
            Option(
                "The states at those tokens hold no trace of age.",
                "They may hold it in a form that no weighted sum expresses, such as whether two "
                "coordinates have the same sign.",
            ),
            Option(
                "The recommendations cannot depend on the user's age.",
                "The decoder reads every token, and is far more capable than the probe. To see "
                "what it does, change the input.",
            ),
            Option(
                "The states give away the age of half of the users.",
                f"That makes it sound like partial knowledge. An AUC of {score} is what you get "
                "by knowing nothing about anyone.",
            ),
        ],
    )


def weak_clues_add_up() -> Question:
    own_shelf, short, long = 0.6, 1, 50

    def recovered(films: int) -> float:
        quantiles = (np.arange(400) + 0.5) / 400
        counts = binom.ppf(quantiles, films, own_shelf)
        return metrics.auc(counts, films - counts)

    assert recovered(long) > 0.95 > own_shelf + 0.01 > recovered(short)
    return Question(
        "A service deletes the column for age. In its data, each film that an older user watches "
        f"is a classic with probability {own_shelf}, and for a younger user {1 - own_shelf:.1f}, "
        f"independently. An eavesdropper counts the classics. As histories grow from {short} film "
        f"to {long}, what does the AUC do?",
        right=Option(
            f"It climbs from {recovered(short):.1f} to nearly 1.",
            f"Each film is a weak clue, and the luck averages out. With {long} films the AUC is "
            f"{recovered(long):.2f}: deleting a column does not delete the information.",
        ),
        wrong=[
            Option(
                f"It stays close to {own_shelf} throughout.",
                "That is the strength of one clue. The two groups' counts draw apart faster than "
                "they spread.",
            ),
            Option(
                f"It sinks from {recovered(short):.1f} towards 0.5.",
                "Long histories do average out, but towards each group's own rate, and the rates "
                "differ.",
            ),
            Option(
                "It stays at 0.5, as age is not recorded.",
                "The eavesdropper does not need the column. Anything that goes with age can "
                "stand in for it.",
            ),
        ],
    )


QUESTIONS = [
    what_the_number_counts,
    scored_on_its_own_lessons,
    known_and_unused,
    nothing_found,
    weak_clues_add_up,
]
