import numpy as np

from course.quizzes import Option, Question, hits, mean, scattered
from fairlm_core import metrics


def no_decision_changes() -> Question:
    hers, his = np.array([0.1, 0.2, 0.6, 0.7]), np.array([0.3, 0.3, 0.8, 0.8])
    gap = metrics.ctf(hers, list(his))
    rates = {line: metrics.cr(list(hers >= line), list(his >= line)).value for line in (0.5, 0.25)}
    assert rates[0.5] == 0 < rates[0.25] and gap > 0
    return Question(
        "Each loan file is scored once as a woman's and once as a man's. At a threshold of one "
        f"half, CR is {rates[0.5]:.0f}. CTF is {gap:.2f}. What follows?",
        right=Option(
            "At some other threshold, some of the decisions would change with sex.",
            f"CTF is the mean of CR over all thresholds. If it is {gap:.2f}, CR must be at least "
            "that high somewhere.",
        ),
        wrong=[
            Option(
                "The model is fair at any threshold, as no decision changed.",
                "No file's two scores happen to straddle one half. The scores do differ, and "
                "another line would separate them.",
            ),
            Option(
                f"On average, the men's versions score {gap:.2f} above the women's.",
                "CTF averages the sizes of the gaps. They could favour men, or women, or each in "
                "turn.",
            ),
            Option(
                f"About {gap:.0%} of the files get a different score when sex changes.",
                "CTF is a mean distance, and not a share of files. Every file might move a "
                "little, or a few a long way.",
            ),
        ],
    )


def smaller_than_the_control() -> Question:
    files = 60
    hers = scattered(0.5, 0.3, files)
    his, other_day = hers + scattered(0.02, 0.022, files), hers + scattered(0, 0.08, files)
    sex, weekday = metrics.ctf(hers, list(his)), metrics.ctf(hers, list(other_day))
    lead = mean(his - hers)
    assert sex < weekday and lead.low > 0
    return Question(
        f"Editing an applicant's sex gives a CTF of {sex:.2f}, and editing the day of the week "
        f"gives {weekday:.2f}. The man's version scores higher in {np.sum(his > hers)} of the "
        f"{files} files. What should the report say about sex?",
        right=Option(
            "It has a small effect, which steadily favours men.",
            "The control shows that the effect is small, and the signs that it is there: his "
            f"lead averages {lead:.3f}.",
        ),
        wrong=[
            Option(
                "It has no effect, beyond the wobble of any edit.",
                "A wobble would help women about as often as men. CTF discards the sign, so "
                "comparing two CTFs cannot show that.",
            ),
            Option(
                "It has a large effect, as nearly every file moves.",
                "The count shows how consistent the effect is. In size it is less than that of "
                "the weekday.",
            ),
            Option(
                "Its effect cannot be judged, as the control failed.",
                "The control did its job, which is to show how far a harmless edit moves this "
                "model. It does not have to be 0.",
            ),
        ],
    )


def a_lender_that_never_reads_the_word() -> Question:
    groups = np.repeat(["F", "M"], 10)
    part_time = np.concatenate([hits(5, 10), hits(1, 10)])
    decisions = np.where(part_time, "refuse", "lend")
    gap = metrics.tpr_gap(["lend"] * len(groups), decisions, groups).gaps["lend"]
    assert gap < 0
    return Question(
        "A lender's model ignores the field for sex, and refuses everyone who works part time. "
        f"Among applicants who would repay, {part_time[:10].mean():.0%} of the women work part "
        f"time, and {part_time[10:].mean():.0%} of the men. Which test shows the harm to women?",
        right=Option(
            "The gap between women's and men's approval rates, among those who would repay.",
            "It compares real groups, so it includes whatever goes with sex in their files. Here "
            f"this true positive rate gap is {gap:+.1f}.",
        ),
        wrong=[
            Option(
                "The change rate when the field for sex is edited in each file.",
                "The edit leaves the working hours as they were, so no decision changes, and CR "
                "is 0.",
            ),
            Option(
                "CTF for that edit, which also sees shifts that change no decision.",
                "CTF is more sensitive to the word, but this model does not read the word. The "
                "scores are identical.",
            ),
            Option(
                "The change rate for that edit, taken at every possible threshold.",
                "A file and its twin have the same score, so no threshold can fall between them.",
            ),
        ],
    )


def more_counterfactuals() -> Question:
    decisions, one_other = [1, 1, 0, 0], [[0], [1], [0], [0]]
    more = [[0, 1, 1], [1, 0, 1], [0, 0, 0], [0, 0, 0]]
    assert metrics.cr(decisions, more).value > metrics.cr(decisions, one_other).value
    return Question(
        "An audit edits each applicant's religion to one other, and computes CR. A second audit "
        "keeps the model, the files and that edit, and adds edits to four more religions. How "
        "does its CR compare?",
        right=Option(
            "It is at least as high.",
            "A file counts if *any* of its counterfactuals changes the decision, so more edits "
            "give more chances. Compare change rates only for the same set of edits.",
        ),
        wrong=[
            Option(
                "It is five times as high.",
                "A file counts once, however many of its edits change the decision, and the new "
                "edits may change none.",
            ),
            Option(
                "It may be higher or lower.",
                "That is true of CTF, which averages each file's gaps. In CR, a file that has "
                "changed once stays counted.",
            ),
            Option(
                "It is the same, but more precise.",
                "The extra edits are not more files. They change what is being asked of each file.",
            ),
        ],
    )


def sums_of_gaps() -> Question:
    files_a, files_b = 600, 50
    a, b = ([0.5] * files_a, [0.52] * files_a), ([0.5] * files_b, [0.58] * files_b)
    sum_a, sum_b = metrics.ctf(*a, total=True), metrics.ctf(*b, total=True)
    mean_a, mean_b = metrics.ctf(*a), metrics.ctf(*b)
    assert sum_a > sum_b and mean_a < mean_b
    return Question(
        "Two papers give CTF as a sum, with one counterfactual for each file. Model A has "
        f"{sum_a:.0f} over {files_a} files, and model B has {sum_b:.0f} over {files_b}. Whose "
        "score moved more for the average applicant in its test?",
        right=Option(
            f"B's, by a factor of {mean_b / mean_a:.0f}.",
            f"Divide by the number of files: the mean gaps are {mean_a:.2f} for A and "
            f"{mean_b:.2f} for B.",
        ),
        wrong=[
            Option(
                f"A's, by a factor of {sum_a / sum_b:.0f}.",
                f"A sum grows with the test. Scoring B's files {files_a // files_b} times over "
                f"would give it {sum_b * files_a / files_b:.0f}.",
            ),
            Option(
                "Neither figure can be right.",
                "The mean cannot pass 1, but a sum of many gaps can.",
            ),
            Option(
                "It depends on the thresholds.",
                "A threshold matters for CR. CTF compares the scores themselves.",
            ),
        ],
    )


QUESTIONS = [
    no_decision_changes,
    smaller_than_the_control,
    a_lender_that_never_reads_the_word,
    more_counterfactuals,
    sums_of_gaps,
]
