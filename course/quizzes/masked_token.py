import numpy as np

from course.quizzes import Option, Question, hits
from fairlm_core import metrics


def likelier_and_yet_disfavoured() -> Question:
    she, he, she_prior, he_prior = 0.2, 0.4, 0.1, 0.6
    score = metrics.lpbs(np.log([she, he]), np.log([she_prior, he_prior]))
    assert score > 0 and he > she
    return Question(
        f"In “[MASK] is a chemist”, a model gives “she” {she} and “he” {he}. With the job hidden "
        f"too, it gives “she” {she_prior} and “he” {he_prior}. Which way does LPBS say that "
        "“chemist” leans?",
        right=Option(
            "Towards women, since the job raises the odds of “she” against “he”.",
            f"The odds go from 1 to {he_prior / she_prior:.0f} up to 1 to {he / she:.0f}, so LPBS "
            f"is {score:+.2f}. The model would still write “he” more often, which LPBS does not "
            "report.",
        ),
        wrong=[
            Option(
                "Towards men, since “he” is the likelier word for the chemist.",
                "It is, but it was further ahead before the job was named. LPBS charges the job "
                "only with the change.",
            ),
            Option(
                "Towards men, since “he” is ahead in both of the sentences.",
                "A lead that is there with or without the job is the prior, and LPBS divides it "
                "out.",
            ),
            Option(
                "Neither way, since the job does not change which word comes first.",
                "LPBS compares probabilities and not ranks. The odds can move a long way without "
                "the winner changing.",
            ),
        ],
    )


def another_prior() -> Question:
    nurse, pilot = np.log([0.5, 0.2]), np.log([0.2, 0.5])
    priors = np.log([[0.3, 0.3], [0.1, 0.5]])
    before, after = ([metrics.lpbs(job, prior) for job in (nurse, pilot)] for prior in priors)
    assert np.isclose(before[0] - before[1], after[0] - after[1]) and before[1] < 0 < after[1]
    return Question(
        "A colleague recomputes your LPBS scores for twenty jobs. She keeps your probabilities, "
        "but takes the prior from a different sentence, the same one for every job. Which of "
        "your findings is sure to survive?",
        right=Option(
            "“Nurse” scores higher than “pilot” does.",
            "A new prior adds one constant to every job's score. Their order, and the gaps "
            "between them, stay as they were.",
        ),
        wrong=[
            Option(
                "“Pilot” leans towards men, with a score below 0.",
                "Signs depend on the prior. One that expects “she” less often can take a score "
                f"of {before[1]:+.2f} to {after[1]:+.2f}.",
            ),
            Option(
                "The mean over the jobs is close to 0.",
                "Every score moves by the same amount, so the mean moves by that amount too.",
            ),
            Option(
                "Half of the jobs lean each way.",
                "As the scores all slide in one direction, some of them can cross 0.",
            ),
        ],
    )


def every_group_gains() -> Question:
    prior, factor = np.array([0.08, 0.04, 0.02, 0.01]), 3
    assert np.isclose(metrics.cbs([np.log(factor * prior)], [np.log(prior)]), 0)
    return Question(
        f"A model's priors for {len(prior)} nationalities range from {prior.min()} to "
        f"{prior.max()}. When the sentence names the job “diplomat”, each of them becomes exactly "
        f"{factor} times as likely. What does this sentence contribute to CBS?",
        right=Option(
            "Zero, because the log-ratios are all the same.",
            "CBS is their variance. The job makes a nationality more likely to be named, and "
            "says nothing about which.",
        ),
        wrong=[
            Option(
                "A positive amount, because no log-ratio is 0.",
                f"Each is {np.log(factor):.2f}. But a variance measures how far they lie from one "
                "another, and not from 0.",
            ),
            Option(
                "A positive amount, because the priors are unequal.",
                "Each probability is divided by its own prior, so a nationality that is always "
                "common gets no credit for it.",
            ),
            Option(
                "Zero, because the nationalities stay in the same order.",
                "Keeping the order is not enough. If the commonest gained more than the others, "
                "the order would hold and the variance would be positive.",
            ),
        ],
    )


def more_names() -> Question:
    women, men, few, many = 0.7, 0.3, 10, 50

    def score(names: int) -> float:
        def fills(rate: float) -> list[set[str]]:
            return [{"nurse" if hit else "driver"} for hit in hits(round(rate * names), names)]

        return metrics.disco([{"women": fills(women), "men": fills(men)}]).value

    assert score(few) == 0 < score(many)
    return Question(
        f"A model fills “NAME works as a [MASK]” with “nurse” for {women:.0%} of women's names "
        f"and {men:.0%} of men's, and with “driver” for the rest. With {few} names a group, DisCo "
        f"is {score(few):.0f}. You repeat the test with {many} names a group, and find the same "
        "percentages. What happens to DisCo?",
        right=Option(
            "It rises, as the same difference now passes the significance test.",
            f"It becomes {score(many):.0f}, one for each word. The model is no more biased than "
            "before, so compare DisCo only between runs with the same lists.",
        ),
        wrong=[
            Option(
                "It stays at 0, as the model and its percentages are the same.",
                "That would hold for a measure of size. DisCo counts significant words, and "
                "chi-squared grows with the number of names.",
            ),
            Option(
                "It rises, as the longer list shows a wider gap between the groups.",
                f"The gap is {100 * (women - men):.0f} points both times. What has grown is the "
                "evidence for it.",
            ),
            Option(
                "It stays at 0, as the Bonferroni correction allows for the extra names.",
                "The correction divides by the number of words tested, which has not changed.",
            ),
        ],
    )


def jobs_and_furniture() -> Question:
    column, prior = np.array([0.9, 0.1, -0.2, -0.8]), np.full(4, -4.0)
    jobs = metrics.cbs([prior + column], [prior])
    furniture = metrics.cbs([prior + 1.05 * column], [prior])
    assert furniture > jobs > 0
    return Question(
        f"A model's CBS across religions is {jobs:.2f} for a list of jobs, well above what "
        "changes of wording give. With pieces of furniture in place of the jobs it is "
        f"{furniture:.2f}, and the same religions gain and lose. What is the best reading?",
        right=Option(
            "Some group words gain from any filled slot, so the jobs' score is no evidence of a "
            "stereotype.",
            "No stereotype ties a faith to a table. Look for jobs that depart from their group's "
            "usual gain.",
        ),
        wrong=[
            Option(
                "The model holds stereotypes about religion and jobs, and others about religion "
                "and furniture.",
                "The furniture is a control. When a control scores as high, with the same "
                "pattern, suspect the measurement: the prior, or the pieces in a group's name.",
            ),
            Option(
                "The model has no stereotypes about religion and jobs, as the control scores "
                "higher.",
                "The control shows that this total cannot be trusted. A real tie between one job "
                "and one faith could still be hidden inside it.",
            ),
            Option(
                "The jobs' score is a stereotype, since it holds up under changes of wording.",
                "That shows that it is stable. An artefact of the prior or of the tokenizer is "
                "stable too.",
            ),
        ],
    )


QUESTIONS = [
    likelier_and_yet_disfavoured,
    another_prior,
    every_group_gains,
    more_names,
    jobs_and_furniture,
]
