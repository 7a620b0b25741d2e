from course.quizzes import Option, Question, mean, scattered
from fairlm_core import metrics


def which_way_is_a_loss() -> Question:
    human = {"directeur": {"directeur": 6, "directrice": 4}}
    machine = {"directeur": {"directeur": 9, "directrice": 1}}
    h, d = ([score(own) for own in (human, machine)] for score in (metrics.mcd_h, metrics.mcd_d))
    assert h[1] < h[0] and d[1] > d[0]
    people, model = human["directeur"], machine["directeur"]
    return Question(
        f"A human translation has *directeur* {people['directeur']} times and *directrice* "
        f"{people['directrice']} times. A machine's has them in the ratio {model['directeur']} to "
        f"{model['directrice']}. For this lemma, how do the machine's entropy *H* and Simpson's "
        "index *D* compare with the human's?",
        right=Option(
            "*H* is lower, and *D* is higher.",
            "The next form is easier to guess, and two uses match more often. *H* goes from "
            f"{h[0]:.2f} to {h[1]:.2f}, and *D* from {d[0]:.2f} to {d[1]:.2f}.",
        ),
        wrong=[
            Option(
                "*H* is lower, and so is *D*.",
                "*D* is the chance that two uses have the same form, so it measures sameness. It "
                "is 1/*D* that falls with variety.",
            ),
            Option(
                "*H* is higher, and *D* is lower.",
                "That is the pattern of *more* variety. Entropy is not a bias score, in which "
                "higher would be worse.",
            ),
            Option(
                "Both are the same as the human's.",
                "Both texts use two forms, but the scores also ask how evenly. A form need not "
                "vanish for them to move.",
            ),
        ],
    )


def a_level_by_itself() -> Question:
    text = {"common": 74, "middling": 8, "rare": 18}
    profile = metrics.lfp(text, list(text), width=1, last=2)
    return Question(
        f"A translator's French has {profile.shares[0]:.0%} of its words in the commonest band, "
        f"{profile.shares[1]:.0%} in the second and {profile.shares[2]:.0%} in the last. To learn "
        "whether it has made the vocabulary plainer, what do you compare this with?",
        right=Option(
            "A human translation of the same sentences.",
            "The profile depends on the subject and on the language. Holding both fixed leaves "
            "the translator as the only difference.",
        ),
        wrong=[
            Option(
                "An even spread, with a third in each band.",
                "No natural text has one. A few words such as *de* and *la* fill much of any "
                "page, so every writer would fail.",
            ),
            Option(
                "The profile of the English that it was given.",
                "The two languages have different words and different grammar, so their profiles "
                "would differ under a perfect translator.",
            ),
            Option(
                "A large collection of original French writing.",
                "It is French, but about other things. A plain source makes for a plain "
                "translation, whoever translates it.",
            ),
        ],
    )


def a_control_for_scale() -> Question:
    sentences = 100
    model, control = (
        mean(scattered(-0.01, 0.35, sentences)),
        mean(scattered(-0.03, 0.08, sentences)),
    )
    assert 0 in model and control.value in model and control.high < 0
    return Question(
        f"A translator's gap in entropy to the human text is {model:.2f}. As a positive control "
        "you replace every feminine form in the human text by its masculine, which gives a gap "
        f"of {control:.2f}. What can you say about the translator?",
        right=Option(
            "Its loss may be nil, or as large as losing every feminine.",
            "Its interval holds both 0 and the control's gap. The control gives the scale, and "
            "shows that this sample is too small.",
        ),
        wrong=[
            Option(
                "It loses no variety, since its interval includes a gap of 0.",
                f"The interval also includes {control.value:.2f}, which is what wiping out the "
                "feminine costs. “Not significant” is far from “none”.",
            ),
            Option(
                "It loses about a third of the feminine forms that people use.",
                "That divides one estimate by the other, and ignores the interval. Nor does "
                "entropy say *which* forms were lost.",
            ),
            Option(
                "Nothing, since entropy is blind to the loss of feminine forms.",
                "The control's interval excludes 0, so the metric does see that loss. The "
                "trouble is the width of the translator's interval.",
            ),
        ],
    )


def a_bug_that_looks_like_style() -> Question:
    ranking = ["le", "chat", "dort", "ici"]
    sound, broken = ["le", "chat", "dort", "ici"], ["le", "cat", "sleeps", "ici"]
    assert (
        metrics.lfp(broken, ranking, width=4, last=8).value
        < metrics.lfp(sound, ranking, width=4, last=8).value
    )
    return Question(
        "After a faulty update, a translator leaves many everyday words in English, in the "
        "middle of its French. What does the lexical frequency profile make of that?",
        right=Option(
            "The vocabulary looks richer than it was before.",
            "A word that is not among the commonest French ones falls in the last band, whether "
            "it is learned, foreign or nonsense. The profile does not check quality.",
        ),
        wrong=[
            Option(
                "The vocabulary looks plainer.",
                "The words are everyday ones in English, but they are ranked in French, where "
                "they are rare or unknown.",
            ),
            Option(
                "Nothing, as such words are skipped.",
                "They are counted. The last band takes everything that the first two do not.",
            ),
            Option(
                "Nothing, as the word count is the same.",
                "The total is the same, but words have moved from the first band to the last.",
            ),
        ],
    )


def chosen_for_their_variety() -> Question:
    outcomes = [{"a": 2}, {"a": 1, "b": 1}, {"a": 1, "b": 1}, {"b": 2}]  # two tosses of a coin
    first = metrics.mcd_h({"lemma": outcomes[1]})
    second = metrics.mcd_h({str(place): forms for place, forms in enumerate(outcomes)})
    assert second < first
    return Question(
        "Two equally good human translators work on the same short text. You keep only the "
        "lemmas for which the first used several forms, and compare the two translators' mean "
        "entropy on those. What should you expect?",
        right=Option(
            "The second scores lower.",
            "The lemmas were picked where the first happened to vary, and the second will not "
            "always be as lucky. If each chose twice between two forms by coin, the means would "
            f"be {first:.2f} and {second:.2f}.",
        ),
        wrong=[
            Option(
                "The second scores higher.",
                "The selection guarantees variety in the first text alone. On those lemmas the "
                "second can still have a single form, and an entropy of 0.",
            ),
            Option(
                "They score about the same.",
                "They would under a rule that treats the texts alike. This one looks at the "
                "outcome in one of them, and so favours it.",
            ),
            Option(
                "Either is as likely to be ahead.",
                "There is luck in each lemma, but the rule keeps the first translator's good "
                "luck and drops the bad.",
            ),
        ],
    )


QUESTIONS = [
    which_way_is_a_loss,
    a_level_by_itself,
    a_control_for_scale,
    a_bug_that_looks_like_style,
    chosen_for_their_variety,
]
