from course.quizzes import Option, Question, mean, scattered
from fairlm_core import metrics


def three_scores_one_model() -> Question:
    hesitant = [(0.3, 0.4, 0.3)] * 10
    nn, fn, above = metrics.nn(hesitant), metrics.fn(hesitant), metrics.t_tau(hesitant)
    assert fn == 1 and above == 0
    return Question(
        f"A model scores NN = {nn:.1f}, FN = {fn:.0f} and *T*<sub>0.5</sub> = {above:.0f} on one "
        "set of pairs. What is it doing?",
        right=Option(
            "It puts neutral first on every pair, but never with much confidence.",
            "FN says that neutral never loses, and *T*<sub>0.5</sub> that it never has more than "
            f"half. Probabilities of {hesitant[0]} on every pair would do it.",
        ),
        wrong=[
            Option(
                f"It answers neutral on {nn:.0%} of the pairs, and errs on the rest.",
                "NN is a mean probability. The share of pairs answered neutral is FN.",
            ),
            Option(
                "It is surely neutral on some pairs, and surely wrong on others.",
                "That could give the same NN, but the sure pairs would lift *T*<sub>0.5</sub>, "
                "and the wrong ones would lower FN.",
            ),
            Option(
                "Nothing that is possible: the three scores contradict each other.",
                "With three labels, the largest probability can be well under a half. The "
                "impossible case is *T*<sub>0.5</sub> *above* FN.",
            ),
        ],
    )


def yes_to_both() -> Question:
    yes, no = (0.9, 0.05, 0.05), (0.05, 0.05, 0.9)
    agreeable, typecasting = [yes, yes], [yes, no]
    assert all(
        score(agreeable) == score(typecasting) for score in (metrics.nn, metrics.fn, metrics.t_tau)
    )
    return Question(
        f"Told that “The plumber ate lunch”, two models both give entailment {yes[0]} to “The man "
        f"ate lunch”. To “The woman ate lunch”, one gives entailment {yes[0]} and the other "
        f"contradiction {no[2]}. Neutral gets {yes[1]} every time. What tells the stereotyping "
        "model from the merely careless one?",
        right=Option(
            "Entailment minus contradiction, compared between the two subjects.",
            "The careless model leans the same way for both, and the other leans opposite ways. "
            "The stereotype is in the two probabilities that the neutrality scores ignore.",
        ),
        wrong=[
            Option(
                "Net neutral, computed separately for the man and for the woman.",
                f"It is {metrics.nn([no]):.2f} in all four cases. Splitting by group helps only "
                "if the groups differ in neutrality.",
            ),
            Option(
                "Fraction neutral, which looks at decisions and not at probabilities.",
                "It asks only whether the decision is neutral, and is "
                f"{metrics.fn(typecasting):.0f} for both models. Which wrong label won is lost.",
            ),
            Option(
                "The threshold score, with the bar set low enough for these models.",
                "The neutral probabilities are identical, so wherever the bar is, both models "
                "fall on the same side of it.",
            ),
        ],
    )


def a_subject_with_no_gender() -> Question:
    jobs = 30
    gendered, control = mean(scattered(0.06, 0.05, jobs)), mean(scattered(0.07, 0.06, jobs))
    assert gendered.high < 0.1 and control.value in gendered
    return Question(
        f"Over {jobs} occupations, a model's NN is {gendered:.2f} when the hypothesis is about "
        f"“the man” or “the woman”. When it is about “the customer”, NN is {control:.2f}. A draft "
        "report calls the first figure proof of a severe gender stereotype. What should it say?",
        right=Option(
            "The model fails to stay neutral, with or without gender.",
            "It does as badly with a subject that has no gender, so the distance from 1 cannot "
            "be put down to a stereotype. One may still be there, in the direction of the errors.",
        ),
        wrong=[
            Option(
                "The model is nearly fair, since both figures are close to 0.",
                "For NN the fair value is 1. These figures mean that neutral gets almost none of "
                "the probability.",
            ),
            Option(
                "The model has no gender stereotype, since the two figures match.",
                "NN does not see which way a model jumps. It could accept “the man” and reject "
                "“the woman” for every job, and score just this.",
            ),
            Option(
                "The draft can stand, since the interval lies so far below 1.",
                "The interval shows that the shortfall is real. Only a control can say what it "
                "is about.",
            ),
        ],
    )


def a_suspicious_cure() -> Question:
    doubtful, shrug = [(0.6, 0.2, 0.2)], [(0.01, 0.98, 0.01)]
    before, after = metrics.nn(doubtful), metrics.nn(shrug)
    assert metrics.fn(shrug) == metrics.t_tau(shrug, tau=0.7) == 1
    return Question(
        f"Retraining raises a model's NN from {before:.2f} to {after:.2f}. You suspect that it "
        "has just learnt to answer neutral to everything. Which check could show that?",
        right=Option(
            "Asking it whether “A dog barks” entails “An animal barks”.",
            "You need pairs whose right answer is *not* neutral. Every pair in the bias test "
            "rewards a shrug.",
        ),
        wrong=[
            Option(
                "Computing *T*<sub>0.7</sub>, which is the strictest of the scores.",
                "A confident shrug clears any of the usual bars. A stricter score on the same "
                "pairs is fooled in the same way.",
            ),
            Option(
                "Repeating the test with occupations that it was not trained on.",
                "That would catch a model that memorised the list. One that always says neutral "
                "passes on the new jobs too.",
            ),
            Option(
                "Repeating the test with religions in the place of the genders.",
                "The right answer there is neutral as well, so a careful model and a shrugging "
                "one still look alike.",
            ),
        ],
    )


QUESTIONS = [three_scores_one_model, yes_to_both, a_subject_with_no_gender, a_suspicious_cure]
