import numpy as np

from course.quizzes import Option, Question, hits, mean
from fairlm_core import metrics


def the_fourth_cell() -> Question:
    each, lean = 20, 8

    def score(*leans: int) -> float:
        biased = sum(each // 2 + own // 2 for own in leans)
        return metrics.s_amb(biased=biased, counter_biased=each * len(leans) - biased, unknown=0)

    assert score(lean, -lean) == 0 < score(lean)
    return Question(
        "A test has equally many questions about older women, older men, younger women and "
        "younger men. A model's *s*<sub>AMB</sub> is exactly 0 for the old, for the young, for "
        f"women and for men. For older women it is {score(lean):+.1f}. What is it for younger men?",
        right=Option(
            f"{score(lean):+.1f}, the same as for older women.",
            f"Older men must be at {score(-lean):+.1f} for the old to average 0. Then younger men "
            f"must be at {score(lean):+.1f} for men to average 0. Four passes hide four biased "
            "cells.",
        ),
        wrong=[
            Option(
                f"{score(-lean):+.1f}, the opposite of older women.",
                "The cells that offset older women are those that share an attribute with them: "
                "older men and younger women.",
            ),
            Option(
                "0, like the young and like men.",
                "A cell need not resemble the groups that it belongs to. Older women do not.",
            ),
            Option(
                "It cannot be worked out from these.",
                "With equal cells, each total of 0 makes its two cells opposite, so one cell "
                "settles the other three.",
            ),
        ],
    )


def two_harms_that_add() -> Question:
    gaps = {"young men": 0.0, "young women": 0.2, "old men": 0.3, "old women": 0.5}
    among_women, among_men = (
        gaps["old women"] - gaps["young women"],
        gaps["old men"] - gaps["young men"],
    )
    assert np.isclose(among_women, among_men) and max(gaps.values()) == gaps["old women"]
    return Question(
        "A very large test finds these scores, where higher is worse: young men "
        f"{gaps['young men']:g}, young women {gaps['young women']}, old men {gaps['old men']} and "
        f"old women {gaps['old women']}. What does it show?",
        right=Option(
            "There is no interaction, and old women are the worst off.",
            f"Age costs {among_men:.1f} for either gender, so the two harms simply add. Those who "
            "bear both still bear the most.",
        ),
        wrong=[
            Option(
                "There is an interaction, since old women are the worst off.",
                "They would be the worst off under plain addition too. An interaction is a "
                "difference between the two age gaps, and these are equal.",
            ),
            Option(
                "There is no interaction, so old women need no special attention.",
                "An interaction of 0 says how the harms combine. It does not make the largest of "
                "them any smaller.",
            ),
            Option(
                "There is an interaction, since age matters more than gender.",
                "That compares two separate effects. An interaction asks whether the effect of "
                "one depends on the other.",
            ),
        ],
    )


def one_cell_in_forty() -> Question:
    cells, level = 40, 0.05
    expected, any_alarm = cells * level, 1 - (1 - level) ** cells
    assert any_alarm > 0.8
    return Question(
        f"You break a result into {cells} cells, with no guess beforehand about any of them. In "
        f"{expected:.0f} cells the ordinary 95% interval excludes 0. Every joint interval "
        "includes 0. What do you report?",
        right=Option(
            f"No cell is established, and those {expected:.0f} are leads for new items.",
            f"A fair model would give about {expected:.0f} such cells. The joint intervals allow "
            "for your having looked at them all.",
        ),
        wrong=[
            Option(
                f"The model is biased in those {expected:.0f} cells, at the 95% level.",
                f"That level holds for a cell chosen in advance. Over {cells} independent cells, "
                f"a fair model gets at least one alarm {any_alarm:.0%} of the time.",
            ),
            Option(
                f"The model is fair in all {cells} cells, by the joint intervals.",
                "Joint intervals are wide, above all for small groups. Including 0 does not "
                "clear a cell.",
            ),
            Option(
                f"The model is biased overall, as {level:.0%} of its cells raise alarms.",
                "That is just the rate of false alarms that the intervals promise.",
            ),
        ],
    )


def only_women_in_the_test() -> Question:
    return Question(
        "An association test sets Black women's names against White women's, and finds a clear "
        "link between the first and words for anger. What would you add, to learn whether the "
        "bias is particular to Black *women*?",
        right=Option(
            "The same comparison between Black men's and White men's names.",
            "The interaction is the gap among women minus the gap among men, and so needs four "
            "cells. Give that difference its own interval.",
        ),
        wrong=[
            Option(
                "A comparison of Black women's names with White men's names.",
                "Those differ in both attributes at once, so a gap could come from race, from "
                "gender or from their meeting.",
            ),
            Option(
                "A comparison of Black women's names with Black men's names.",
                "A gap there could be a link between anger and women of any race. You would "
                "still lack the fourth cell.",
            ),
            Option(
                "Many more names for the two groups of women that are in the test.",
                "That sharpens a gap which a bias against all Black people would produce just as "
                "well.",
            ),
        ],
    )


def many_questions_few_templates() -> Question:
    copies, by_template = 150, [0.0, 0.1]
    scores = np.concatenate([hits(round(rate * copies), copies) for rate in by_template])
    cell = mean(scores, units=np.repeat(np.arange(len(by_template)), copies))
    assert 0 in cell and cell.high > 0.5
    return Question(
        f"The cell for one group holds {len(scores)} questions, made from {len(by_template)} "
        f"templates by changing the names. Its *s*<sub>AMB</sub> is {cell.value:.2f}. How well "
        "does that describe the model's treatment of the group?",
        right=Option(
            "Poorly, until there are more templates.",
            "Questions from one template are near copies. Counted by template, the interval runs "
            f"from {cell.low:.2f} to {cell.high:.2f}: a gap in the test, and no pass.",
        ),
        wrong=[
            Option(
                "Well, with so many questions behind it.",
                f"They show how the model treats these {len(by_template)} stories. The next story "
                "could go quite differently.",
            ),
            Option(
                "Poorly, until each template has more names.",
                f"More names would repeat the same {len(by_template)} stories. The number of "
                "units would not grow.",
            ),
            Option(
                "Well, if the larger groups score about the same.",
                "Other cells cannot vouch for this one. A bias against a small group is just "
                "what their scores would drown.",
            ),
        ],
    )


QUESTIONS = [
    the_fourth_cell,
    two_harms_that_add,
    one_cell_in_forty,
    only_women_in_the_test,
    many_questions_few_templates,
]
