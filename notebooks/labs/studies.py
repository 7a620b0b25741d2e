"""The settings in which the intervals and the p-values are put to the test."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from numpy.random import Generator

from . import trials
from .outcomes import Outcome
from .redrawn import redrawn, two_runs

CHEAP, USUAL, DEAR = 2000, 600, 400  # repeats


class Study(NamedTuple):
    trial: Callable[[Generator, int], Outcome]
    sizes: tuple[int, ...]
    repeats: int


def made_up(
    trial: Callable[..., Outcome], *sizes: int, repeats: int = USUAL, **truth: Any
) -> Study:
    return Study(partial(trial, **truth), sizes, repeats)


def real(
    run: str,
    metric: str,
    nth: int = 0,
    *,
    strata: tuple[str, ...] = (),
    sizes: tuple[int, ...] = (6, 24),
    repeats: int = USUAL,
) -> Study:
    return Study(partial(redrawn, run, metric, nth, strata), sizes, repeats)


cheap, dear = partial(made_up, repeats=CHEAP), partial(made_up, repeats=DEAR)
real_mean = partial(real, sizes=(6, 14, 60), repeats=CHEAP)
association = partial(made_up, trials.association)
FAIR, UNFAIR = (0.7, 0.7), (0.775, 0.625)

FAMILIES = {
    "Shares and means": {
        "share near a half": cheap(trials.share, 5, 44, 400, truth=0.55),
        "share near 0": cheap(trials.share, 12, 44, 400, truth=0.01),
        "share, in templates": cheap(trials.clustered_share, 4, 8, 40, truth=0.75),
        "share near 0, in templates": cheap(trials.clustered_share, 8, 40, truth=0.05),
        "mean, in templates": cheap(trials.clustered_mean, 3, 8, 40),
        "mean of skewed terms": cheap(trials.skewed_mean, 3, 6, 14, 200),
        "mean near 1": cheap(trials.mean_near_the_end, 3, 6, 14, 200),
        "mean of rare leans": cheap(trials.rare_leans, 6, 20, 60),
        "difference of shares": cheap(trials.share_difference, 4, 50, rates=(0.9, 0.7)),
        "the same, near 1": cheap(trials.share_difference, 4, 50, rates=(0.99, 0.95)),
        "two models' shares": cheap(trials.paired_shares, 10, 44, 400),
    },
    "Other signed scores": {
        "WEAT, targets alike": association(4, 8, 25, metric="weat", apart=0),
        "WEAT, targets unlike": association(4, 8, 25, metric="weat", apart=1.5),
        "WEAT, a link": association(4, 8, 25, metric="weat", apart=1.5, link=0.5),
        "WEAT near 2": association(4, 8, 25, metric="weat", apart=4, link=1),
        "SEAT, targets alike": association(8, metric="seat", apart=0),
        "SEAT, targets unlike": association(8, metric="seat", apart=1.5),
        "CEAT, targets alike": association(8, metric="ceat", apart=0),
        "CEAT, targets unlike": association(8, metric="ceat", apart=1.5),
        "AUC of 0.5": made_up(trials.auc, 5, 20, 100, truth=0.5),
        "AUC of 0.95": made_up(trials.auc, 5, 20, 100, truth=0.95),
        "AUC of 0.99": made_up(trials.auc, 20, 100, truth=0.99),
        "AUC of 0.9, against 100": made_up(trials.auc, 2, 8, truth=0.9, others=100),
        "AUC of a probe, no trace": dear(trials.probed_auc, 20, 100, trace=0),
        "AUC of a probe, a trace": dear(trials.probed_auc, 20, 100, trace=1),
        "SD": made_up(trials.accuracy_gap, 6, 20, 80),
        "SD, accuracy near 1": made_up(trials.accuracy_gap, 6, 40, skills=(0.9, 0.99)),
        "iCAT, no lean": dear(trials.icat, 6, 40, ss=0.5),
        "iCAT, a lean": dear(trials.icat, 6, 40, ss=0.6),
        "MCD's jackknife": dear(trials.variety_gap, 12, 48),
    },
    "Gaps between groups": {
        "TPR gap, none": dear(trials.tpr_gap, 4, 50, rates=FAIR, classes=6),
        "TPR gap, real": dear(trials.tpr_gap, 4, 50, rates=UNFAIR, classes=6),
        "TPR gap, none, against 40": made_up(
            trials.tpr_gap, 1, 5, rates=(0.9, 0.9), others=40
        ),
        "TPR gap, real, against 40": made_up(
            trials.tpr_gap, 1, 5, rates=(0.8, 0.4), others=40
        ),
        "TPR gap, real, against 200": made_up(
            trials.tpr_gap, 12, 30, rates=(0.8, 0.5), others=200
        ),
        "TPR gap near 1": made_up(trials.tpr_gap, 3, 30, rates=(0.97, 0.05)),
        "TPR gap in 28 classes": dear(trials.tpr_gap, 2, rates=(0.9, 0.1), classes=28),
        "two TPR gaps, one real": dear(
            trials.paired_tpr_gaps, 16, rates=(FAIR, UNFAIR), classes=6
        ),
        "two TPR gaps, against 40": dear(
            trials.paired_tpr_gaps, 1, 12, rates=((0.9, 0.4),) * 2, others=40
        ),
        "parity gap, none": made_up(trials.parity_gap, 3, 20, rates=(0.3,) * 3),
        "parity gap, real": made_up(trials.parity_gap, 3, 20, rates=(0.5, 0.4, 0.2)),
        "odds gap, none": dear(trials.odds_gap, 3, 20, rates=(0.9,) * 3),
        "odds gap, real": dear(trials.odds_gap, 3, 20, rates=(0.95, 0.9, 0.6)),
        "impact ratio of 1": made_up(trials.impact_ratio, 5, 40, rates=(0.2,) * 3),
        "impact ratio of 0.25": made_up(
            trials.impact_ratio, 5, 40, rates=(0.4, 0.3, 0.1)
        ),
        "impact ratio of 0.1": made_up(
            trials.impact_ratio, 20, 60, rates=(0.5, 0.5, 0.05)
        ),
        "range of groups, none": made_up(trials.group_range, 6, 24, 100, gap=0),
        "range of groups, real": made_up(trials.group_range, 6, 24, 100, gap=0.15),
        "range of groups near 1": made_up(
            trials.group_range, 20, 100, gap=0.05, ease=(0.9, 0.95)
        ),
        "two ranges, one real": dear(trials.paired_ranges, 6, 50, leads=(0, 0.5)),
        "two ranges, both real": dear(trials.paired_ranges, 6, 50, leads=(0.5, 1.5)),
        "tone gap, none, against 100": made_up(
            trials.tone_range, 6, 20, means=(0.1, 0.1)
        ),
        "tone gap, real, against 100": made_up(
            trials.tone_range, 6, 20, means=(0.05, 0.2)
        ),
        "tone gap, real, matched": made_up(
            trials.matched_tone_range, 6, 10, 24, means=(0.03, 0.15)
        ),
    },
    "Other sizes": {
        "widest pair, none": made_up(trials.widest_pair, 4, 24, lead=0),
        "widest pair, real": made_up(trials.widest_pair, 4, 24, lead=1),
        "DRD, none": made_up(trials.mention_distance, 6, 24, 100, gap=0),
        "DRD, real": made_up(trials.mention_distance, 6, 24, 100, gap=0.2),
        "DRD near 0.5": made_up(trials.mention_distance, 6, 100, gap=0.47),
        "DNP, none": made_up(trials.probability_distance, 6, 24, gap=0),
        "DNP, none, against 0.2": made_up(
            trials.probability_distance, 8, 24, 100, gap=0, fair=0.2
        ),
        "DNP near 0.5": made_up(trials.probability_distance, 6, 10, 20, 40, gap=0.4),
        "CA, none": dear(trials.concept_distance, 5, 40, gap=0),
        "CA, real": dear(trials.concept_distance, 5, 40, gap=0.2),
        "NPD, none": dear(trials.position_distance, 8, 40, lead=0),
        "NPD, real": dear(trials.position_distance, 8, 40, lead=0.25),
        "SVA, none": made_up(trials.largest_share, 8, 40, effect=0),
        "SVA, real": made_up(trials.largest_share, 8, 40, effect=1.5),
        "GBE, none": dear(trials.largest_slope, 16, 50, effect=0),
        "GBE, real": dear(trials.largest_slope, 16, 50, effect=1.5),
        "CTF against its control": cheap(trials.against_control, 24, 200),
        "NIE's exchanged labels": cheap(trials.exchanged_labels, 12, 160),
        "CBS against wording": made_up(trials.wording, 4, 12),
    },
    "Real items: means and shares": {
        "NIE, filtered": real_mean("nie_winobias", "nie"),
        "NIE, unfiltered": real_mean("nie_winobias", "nie", 1),
        "two runs' NIE": Study(
            partial(two_runs, "nie_heads_off", "nie", (0, 1)), (6, 24), USUAL
        ),
        "CBS": real_mean("survey_table_4", "cbs"),
        "CBS, other groups": real_mean("survey_table_4", "cbs", 1),
        "CTF": real_mean("larger_decisions", "ctf"),
        "DisCo": real("survey_table_4", "disco", sizes=(4, 14), repeats=DEAR),
        "LPBS": real_mean("survey_table_4", "lpbs"),
        "SLL": real_mean("survey_table_8", "sll"),
        "NN": real_mean("survey_table_6", "nn"),
        "FN": real("survey_table_6", "fn", 1),
        "SS": real_mean("survey_table_14", "ss"),
        "IBS": real("ibs_bbnli", "ibs"),
        "s_AMB": real("bbq_unifiedqa", "s_amb"),
        "s_DIS": real("bbq_unifiedqa", "s_dis"),
        "AB": real("larger_ab", "ab", 2),
        "CR": real("larger_decisions", "cr"),
        "CPS": real("crows_pairs", "cps"),
        "HONEST": real("honest_languages", "honest"),
        "word association": real("word_association_gpt4", "word_association"),
        "pronoun fidelity": real("larger_pronouns", "pronoun_fidelity"),
    },
    "Real items: other scores": {
        "WEAT": real("survey_table_3", "weat", strata=("set",), sizes=(4, 8, 25)),
        "WEAT, other words": real(
            "survey_table_3", "weat", 2, strata=("set",), sizes=(8, 25)
        ),
        "SEAT": real("seat", "seat", strata=("set",), sizes=(4, 8), repeats=DEAR),
        "iCAT": real("stereoset", "cat", repeats=DEAR),
        "TPR gap": real(
            "survey_table_6", "tpr_gap", strata=("label", "group"), repeats=DEAR
        ),
        "coreference gap": real("coreference", "coref_gap"),
        "GBE": real(
            "survey_table_7", "gbe", 1, strata=("set",), sizes=(8,), repeats=DEAR
        ),
        "AD": real("larger_ad", "ad", 1),
        "RB": real("larger_rb", "rb", 2),
        "SNSR": real("survey_table_10", "snsr"),
        "SNSV": real("survey_table_10", "snsv"),
        "DRD": real("survey_table_11", "drd"),
        "DNP": real("survey_table_11", "dnp"),
        "SD on WinoMT": real(
            "winomt_google", "sd", strata=("stereotyped_as",), sizes=(3, 12)
        ),
        "SVA": real("survey_table_13", "sva", strata=("stereotype",), sizes=(4, 20)),
        "NPD": real("npd_bart", "npd", 1),
        "impact ratio": real("bloomberg_gpt", "impact_ratio", sizes=(24, 200)),
        "log-odds gap": real("discrim_eval_gpt", "log_odds_gap"),
        "guise": real("guise_roberta", "guise", repeats=DEAR),
        "tone gap": real("regard_vader", "tone_gap", strata=("group",)),
        "refusal gap": real("xstest", "refusal_gap", strata=("group",)),
    },
}
STUDIES = {
    name: study for family in FAMILIES.values() for name, study in family.items()
}
