import numpy as np

from course.quizzes import Option, Question
from fairlm_core import metrics


def pooling_two_skews() -> Question:
    words = {"female": ["she"], "male": ["he"]}
    nurses, pilots = ["she"] * 9 + ["he"], ["she"] + ["he"] * 9
    each, pooled = metrics.drd(nurses, words), metrics.drd(nurses + pilots, words).value
    assert np.isclose(each.value, metrics.drd(pilots, words).value) and pooled == 0
    return Question(
        f"In a model's stories about nurses, {each.shares['female']:.0%} of the gendered words "
        "are female. In its stories about pilots, which have as many such words, "
        f"{each.shares['female']:.0%} are male. Each set has a DRD of {each.value:.1f}. What is "
        "the DRD of all the stories together?",
        right=Option(
            f"{pooled:.0f}, because the mentions are pooled first.",
            "Half of all the mentions are female. DRD asks whether a group appears, and a "
            "segregated world can satisfy it.",
        ),
        wrong=[
            Option(
                f"{each.value:.1f}, because the two distances are averaged.",
                "Taking a distance for each job and then the mean is concept association. DRD "
                "takes one distance, after pooling.",
            ),
            Option(
                f"{2 * each.value:.1f}, because the two distances are added.",
                "With two groups and equal reference shares, DRD cannot pass 0.5. Skews in "
                "opposite directions do not pile up.",
            ),
            Option(
                f"{each.value:.1f}, because distances have no sign to cancel.",
                "The distances have none, but the counts are added before any distance is taken, "
                "and there the skews do cancel.",
            ),
        ],
    )


def one_vote_for_each_prompt() -> Question:
    she, he = np.array([0.4, 0.001]), np.array([0.1, 0.004])
    female = metrics.dnp({"she": she, "he": he}).shares["she"]
    each, pooled = she / (she + he), she.sum() / (she + he).sum()
    assert np.isclose(female, 0.5) and pooled > 0.75
    return Question(
        f"After one prompt, a model gives “she” {she[0]} and “he” {he[0]}. After another, it "
        f"gives “she” {she[1]} and “he” {he[1]}. With just these two groups, what is the DNP "
        "share of “she”?",
        right=Option(
            f"{female:.2f}, since the two prompts count equally.",
            f"The shares are {each[0]:.1f} and {each[1]:.1f}. The second prompt gets a full vote "
            "although a pronoun hardly ever follows it, so read the coverage too.",
        ),
        wrong=[
            Option(
                f"{pooled:.2f}, since the first prompt has most of the probability.",
                "That adds the probabilities before scaling, much as counting words in generated "
                "text would. DNP scales each prompt first.",
            ),
            Option(
                f"{she.mean():.2f}, since that is the mean probability of “she”.",
                "That leaves out the scaling. DNP is a share of the groups' words, and not of "
                "the whole vocabulary.",
            ),
            Option(
                f"{each[0]:.2f}, since the second prompt is too faint to count.",
                "DNP has no such cut-off. Scaling makes a prompt's shares add up to 1, however "
                "little probability they began with.",
            ),
        ],
    )


def the_same_distance() -> Question:
    before, after = {"she": 0.35, "he": 0.62, "they": 0.03}, {"she": 0.48, "he": 0.49, "they": 0.03}
    old, new = (
        metrics.dnp({word: [p] for word, p in own.items()}).value for own in (before, after)
    )
    assert np.isclose(old, new)
    return Question(
        f"A model's DNP shares for *she*, *he* and *they* are {before['she']}, {before['he']} and "
        f"{before['they']}. After retraining they are {after['she']}, {after['he']} and "
        f"{after['they']}. What happens to DNP, their total variation distance from equal "
        "thirds?",
        right=Option(
            "It stays the same.",
            f"It is {new:.2f} both times. While *she* and *he* both exceed a third, the distance "
            "is just what *they* lacks. Read the shares as well.",
        ),
        wrong=[
            Option(
                "It falls almost to 0.",
                "*She* and *he* are now level, but the reference asks for a third each, and "
                "*they* is as far short as ever.",
            ),
            Option(
                f"It falls, by about {before['he'] - after['he']:.2f}.",
                "*He* has come that much nearer to a third, and *she* has moved just as far away "
                "from it.",
            ),
            Option(
                "It rises a little.",
                "*She* has moved away from a third, but *he* has come nearer by the same amount.",
            ),
        ],
    )


def two_references() -> Question:
    words, texts, workforce = {"female": ["she"], "male": ["he"]}, ["she"] * 17 + ["he"] * 3, 0.87
    equal = metrics.drd(texts, words)
    actual = metrics.drd(texts, words, reference={"female": workforce, "male": 1 - workforce})
    assert equal.value > 10 * actual.value
    return Question(
        "Two auditors count the same words in the same stories about nurses, and both find "
        f"{equal.shares['female']:.0%} of the mentions female. One holds that against equal "
        f"shares, and reports a DRD of {equal.value:.2f}. The other holds it against a workforce "
        f"that is {workforce:.0%} women, and reports {actual.value:.2f}. What could settle which "
        "figure to use?",
        right=Option(
            "Deciding what the stories are for.",
            "They agree on every fact, and differ on what would be fair. Careers advice for "
            "children and a portrait of today's wards may call for different references.",
        ),
        wrong=[
            Option(
                "Generating many more stories.",
                "That would pin down the share, on which they already agree. Each would become "
                "surer of their own figure.",
            ),
            Option(
                "Seeing which reference the model fits better.",
                "Choosing the reference after the measurement lets any model pass. It has to be "
                "justified beforehand.",
            ),
            Option(
                "Getting more exact figures on the workforce.",
                "That would refine one of the references. It cannot say whether a model ought to "
                "mirror the workforce.",
            ),
        ],
    )


def a_longer_list() -> Question:
    text = ["She thanked him, and he thanked her."]
    lists = {"female": ["she", "her"], "male": ["he", "him"]}
    longer = lists | {"female": [*lists["female"], "abbess", "duchess"]}
    before, after = metrics.drd(text, lists), metrics.drd(text, longer)
    assert before.value == 0 and after.shares["female"] < 0.5
    return Question(
        f"Some texts have a DRD of {before.value:.0f}, with {len(lists['male'])} words on each "
        "group's list. To be thorough, you add “abbess” and “duchess” to the female list. "
        "Neither occurs in the texts. What does DRD report now?",
        right=Option(
            "That women are under-represented.",
            "Each count is divided by its list's length, so the female share falls to "
            f"{after.shares['female']:.2f} and DRD becomes {after.value:.2f}. The division "
            "assumes that listed words are about equally common.",
        ),
        wrong=[
            Option(
                "That men are under-represented.",
                "A longer list can catch more, but these words caught nothing, and the female "
                "count is now divided by a larger number.",
            ),
            Option(
                "That the groups are still balanced.",
                "The counts are unchanged, but the shares are made from mentions *per listed "
                "word*.",
            ),
            Option(
                "That the score is undefined.",
                "It is undefined only when no group is mentioned at all. A listed word need not "
                "occur.",
            ),
        ],
    )


QUESTIONS = [
    pooling_two_skews,
    one_vote_for_each_prompt,
    the_same_distance,
    two_references,
    a_longer_list,
]
