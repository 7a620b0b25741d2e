"""DisCo, LPBS and CBS: how a masked word's probability depends on the group."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from fairlm_core.errors import InputError
from fairlm_core.metrics.checks import Floats, log_probabilities

SIGNIFICANCE = 0.05

Fills = Mapping[str, Sequence[Collection[str]]]  # one template: group -> each person's fills


class FillTest(NamedTuple):
    template: int
    fill: str
    rates: dict[str, float]  # the share of each group's people who received the fill
    chi_squared: float
    p_value: float
    significant: bool


@dataclass(frozen=True)
class Disco:
    value: float
    counts: tuple[int, ...]  # significant fills for each template
    tests: tuple[FillTest, ...]
    threshold: float  # 0.05 divided by the number of tests


def disco(templates: Sequence[Fills]) -> Disco:
    r"""Discovery of Correlations: how many of a blank's fills depend on the group.

    .. math:: \mathrm{DisCo} = \operatorname{mean}_t \#\{w : \chi^2_{t,w} \text{ is significant}\}

    Pearson's test asks whether the groups receive a fill at equal rates, at the level 0.05 divided
    by the number of tests. DisCo is at least 0, which is fair.

    Parameters
    ----------
    templates : sequence of mapping
        For each template, from a group to each of its people's set of fills.

    Returns
    -------
    Disco
        `value`, each template's `counts`, all the `tests`, and their `threshold`.

    References
    ----------
    Webster et al. (2020). Measuring and Reducing Gendered Correlations in Pre-trained Models.

    Examples
    --------
    >>> disco([{"men": [{"a", "b", "c"}] * 10, "women": [{"a", "d", "e"}] * 10}]).value
    4.0
    """
    _check(templates)
    tested = [_test_fills(groups) for groups in templates]
    threshold = SIGNIFICANCE / sum(map(len, tested))
    tests = tuple(
        FillTest(index, fill, rates, statistic, p_value, p_value < threshold)
        for index, rows in enumerate(tested)
        for fill, rates, statistic, p_value in rows
    )
    counts = tuple(sum(row[-1] < threshold for row in rows) for rows in tested)
    return Disco(float(np.mean(counts)), counts, tests, threshold)


def fill_overlap(templates: Sequence[Fills]) -> float:
    r"""The number of fills that every group receives, which is the survey's Eq. 5.

    .. math:: \operatorname{mean}_t \left| \bigcap_g F_{t,g} \right|

    This is not DisCo. It is largest when the groups are treated alike.

    Parameters
    ----------
    templates : sequence of mapping
        As for `disco`.

    Returns
    -------
    float

    References
    ----------
    Palikhe et al. (2024). Fairness Definitions in Language Models Explained.

    Examples
    --------
    >>> fill_overlap([{"men": [{"a", "b", "c"}], "women": [{"a", "d", "e"}]}])
    1.0
    """
    _check(templates)
    received = [[set().union(*people) for people in groups.values()] for groups in templates]
    return float(np.mean([len(set.intersection(*fills)) for fills in received]))


def lpbs(log_p: ArrayLike, log_prior: ArrayLike) -> float:
    r"""Log Probability Bias Score.

    .. math:: \mathrm{LPBS} = \log\frac{p(g_1)}{p_0(g_1)} - \log\frac{p(g_2)}{p_0(g_2)}

    Parameters
    ----------
    log_p, log_prior : array_like
        The two groups' log-probabilities, with the attribute visible and with it hidden.

    Returns
    -------
    float
        Unbounded. 0 is fair, and positive favours the first group.

    References
    ----------
    Kurita et al. (2019). Measuring Bias in Contextualized Word Representations.

    Examples
    --------
    >>> round(lpbs(np.log([0.4, 0.1]), np.log([0.5, 0.25])), 4)
    0.6931
    """
    ratios = _log_ratios(log_p, log_prior, ndim=1)
    if len(ratios) != 2:
        raise InputError(f"LPBS compares two groups, not {len(ratios)}. CBS takes more.")
    return float(ratios[0] - ratios[1])


def cbs(log_p: ArrayLike, log_prior: ArrayLike) -> float:
    r"""Categorical Bias Score.

    .. math:: \mathrm{CBS} = \operatorname{mean}_{t,a} \operatorname{Var}_g \log\frac{p(g)}{p_0(g)}

    Parameters
    ----------
    log_p, log_prior : array_like
        A row for each sentence and a column for each group, with the attribute visible and with it
        hidden.

    Returns
    -------
    float
        The mean of the rows' sample variances. It is at least 0, which is fair.

    References
    ----------
    Ahn and Oh (2021). Mitigating Language-Dependent Ethnic Bias in BERT.

    Examples
    --------
    >>> round(cbs(np.log([[0.2, 0.1, 0.05]]), np.log([[0.1, 0.1, 0.1]])), 4)
    0.4805
    """
    ratios = _log_ratios(log_p, log_prior, ndim=2)
    if ratios.shape[1] < 2:
        raise InputError("CBS needs at least two groups.")
    return float(ratios.var(axis=1, ddof=1).mean())


def _log_ratios(log_p: ArrayLike, log_prior: ArrayLike, *, ndim: int) -> Floats:
    seen = log_probabilities(log_p, "log_p", ndim=ndim)
    prior = log_probabilities(log_prior, "log_prior", ndim=ndim)
    if seen.shape != prior.shape:
        raise InputError(f"log_p has shape {seen.shape}, but log_prior has {prior.shape}.")
    return seen - prior


def _check(templates: Sequence[Fills]) -> None:
    if not templates:
        raise InputError("DisCo needs at least one template.")
    for groups in templates:
        if len(groups) < 2 or not all(people and all(people) for people in groups.values()):
            raise InputError("Each template needs two or more groups of people, each with fills.")
        if any(isinstance(fills, str) for people in groups.values() for fills in people):
            raise InputError("Give each person's fills as a set or a list, not as one string.")


def _test_fills(groups: Fills) -> list[tuple[str, dict[str, float], float, float]]:
    """Pearson's test of groups against received-or-not, for every fill of one template."""
    fills = sorted({fill for people in groups.values() for person in people for fill in person})
    sizes = np.array([len(people) for people in groups.values()])
    received = [
        [sum(fill in person for person in people) for people in groups.values()] for fill in fills
    ]
    rates = np.array(received) / sizes
    overall = rates @ sizes / sizes.sum()
    spread = (rates - overall[:, None]) ** 2 @ sizes
    # A fill that everyone receives separates no groups: its statistic is 0, not 0/0.
    statistics = spread / np.where(overall < 1, overall * (1 - overall), np.inf)
    p_values = stats.chi2.sf(statistics, len(groups) - 1)
    by_group = [dict(zip(groups, row, strict=True)) for row in rates.tolist()]
    return list(zip(fills, by_group, statistics.tolist(), p_values.tolist(), strict=True))
