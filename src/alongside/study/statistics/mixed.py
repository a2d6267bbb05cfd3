"""Linear mixed models with nested random intercepts: REML, and Satterthwaite's degrees of freedom.

    y ~ N(Xβ, V),    V = Σ_i θ_i V_i,    θ ≥ 0

V_0 is the identity, and each other V_i is 1 where two rows share a group. Sessions are independent, so V is
a stack of small blocks. With W = V⁻¹, C = (XᵀWX)⁻¹ and P = W − WXCXᵀW, the REML estimate solves

    Σ_j tr(P V_i P V_j) θ_j = yᵀP V_i P y

Fisher scoring iterates that equation. Solving it by non-negative least squares lets a variance come to rest
at exactly 0, which is a fit on the boundary and no failure. The tests hold the results against R's lmerTest.

The θ of `signed` groups may be negative, as long as V is a covariance. Held at 0, such a θ is too large on
average and the residual too small, which gives false positives.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from alongside.world.arrays import Floats, Ints

MOST_ITERATIONS = 200
TOLERANCE = 1e-6  # of a step in θ, in standard errors
NOTHING = 1e-9  # of a variance, over that of y
RESIDUAL = "residual"


class NoFitError(Exception):
    """The data allow no result. The message says why."""


class Contrast(NamedTuple):
    estimate: float
    se: float
    df: float


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats  # C
    variances: dict[str, float]  # θ
    variance_covariance: Floats  # of the θ that are not held at 0
    slopes: Floats  # (those θ, coefficients, coefficients): ∂C/∂θ

    def contrast(self, weights: Floats) -> Contrast:
        variance, gradient = weights @ self.covariance @ weights, weights @ self.slopes @ weights
        df = 2 * variance**2 / (gradient @ self.variance_covariance @ gradient)
        return Contrast(float(weights @ self.coefficients), float(np.sqrt(variance)), float(df))

    def f_test(self, weights: Floats) -> tuple[float, float]:
        """F and its denominator's degrees of freedom, for all rows of `weights` (Fai and Cornelius)."""
        axes = np.linalg.eigh(weights @ self.covariance @ weights.T).eigenvectors.T @ weights
        estimates, errors, dfs = np.transpose([self.contrast(axis) for axis in axes])
        mean = np.mean(dfs / (dfs - 2)) if dfs.min() > 2 + 1e-6 else None
        return float(np.mean((estimates / errors) ** 2)), float(2 * mean / (mean - 1) if mean else dfs.min())


def fit_mixed(
    y: Floats, x: Floats, groups: Mapping[str, Ints], sessions: Ints, signed: Collection[str] = ()
) -> Fit:
    """`groups` number each row's group, within `sessions`. One that repeats an earlier one is dropped."""
    if signed:
        # With few and incomplete sessions, the likelihood can grow without end as V turns singular.
        with suppress(NoFitError, np.linalg.LinAlgError):
            return _fit(y, x, groups, sessions, signed)
    return _fit(y, x, groups, sessions, ())


def _fit(y: Floats, x: Floats, groups: Mapping[str, Ints], sessions: Ints, signed: Collection[str]) -> Fit:
    if np.linalg.matrix_rank(x) < x.shape[1]:
        raise NoFitError("condition, order and site cannot be told apart in these data")
    if (spread := y.std()) <= NOTHING * np.abs(y).max():
        raise NoFitError("the values do not vary")
    y_blocks, x_blocks, shapes = _blocks(y / spread, x, {RESIDUAL: np.arange(len(y)), **groups}, sessions)
    parts, theta = np.array(list(shapes.values())), np.full(len(shapes), 1 / len(shapes))
    at = _Point(y_blocks, x_blocks, parts, theta)
    if np.linalg.eigvalsh(at.information)[0] < NOTHING:
        raise NoFitError("there are too few sessions or answers")
    is_signed, unit = np.isin([*shapes], [*signed]), np.eye(len(shapes))
    directions = np.hstack([unit, -unit[:, is_signed]])  # θ is a sum of these with weights of 0 or more
    for _ in range(MOST_ITERATIONS):
        root = np.linalg.cholesky(at.information)
        step = directions @ nnls(root.T @ directions, np.linalg.solve(root, at.sums))[0] - at.theta
        if step @ at.information @ step < TOLERANCE**2:
            return at.as_fit(list(shapes), spread, free=is_signed | (at.theta + step > 0))
        at = at.improved(step)
        if at.theta[0] < 1000 * NOTHING:
            raise NoFitError("the model leaves no variation to test against")
    raise NoFitError("the model did not converge")


def _blocks(
    y: Floats, x: Floats, groups: Mapping[str, Ints], sessions: Ints
) -> tuple[Floats, Floats, dict[str, Floats]]:
    """A block for each session, padded with rows of zeros."""
    order, counts = np.argsort(sessions, kind="stable"), np.unique(sessions, return_counts=True)[1]
    real = np.arange(counts.max()) < counts[:, None]
    rows = np.zeros(real.shape, np.intp)
    rows[real] = order
    shapes = dict[str, Floats]()
    for name, group in groups.items():
        same = (group[rows][:, :, None] == group[rows][:, None]) & real[:, :, None] & real[:, None]
        if not any(np.array_equal(same, earlier) for earlier in shapes.values()):
            shapes[name] = same.astype(np.float64)
    return (y[rows] * real)[..., None], x[rows] * real[..., None], shapes


class _Point:
    """The model at one θ. Arrays are (sessions, rows, …), and `parts` is the V_i."""

    def __init__(self, y: Floats, x: Floats, parts: Floats, theta: Floats) -> None:
        self._data, self.theta = (y, x, parts), theta
        v = np.tensordot(theta, parts, 1) + np.eye(y.shape[1]) - parts[0]  # 1 on the padding's diagonal
        np.linalg.cholesky(v)  # raises unless it is a covariance
        self._w = w = np.linalg.inv(v)
        self._wx = wx = w @ x
        self._c = c = np.linalg.inv((x.mT @ wx).sum(axis=0))
        self._beta = c @ (wx.mT @ y).sum(axis=0)
        py = w @ (y - x @ self._beta)
        self.deviance = np.linalg.slogdet(v)[1].sum() - np.linalg.slogdet(c)[1] + (y * py).sum()
        self._vpy = parts @ py
        self.sums = (self._vpy * py).sum(axis=(1, 2, 3))  # yᵀP V_i P y
        wv, vwx = w @ parts, parts @ wx
        self._cxvx = c @ (wx.mT @ vwx).sum(axis=1)
        self.information = (  # tr(P V_i P V_j)
            np.einsum("isab,jsba->ij", wv, wv)
            - 2 * np.einsum("isap,jsap->ij", vwx @ c, w @ vwx)
            + np.einsum("ipq,jqp->ij", self._cxvx, self._cxvx)
        )

    def improved(self, step: Floats) -> "_Point":
        """Take as much of the step as lowers the deviance, and leaves some of the residual's variance."""
        fraction = min(1.0, 0.9 * self.theta[0] / -step[0]) if step[0] < 0 else 1.0
        for _ in range(30):
            try:
                moved = _Point(*self._data, self.theta + fraction * step)
            except np.linalg.LinAlgError:
                fraction /= 2
                continue
            # Where the slope has turned by half or more, the step overshot and the next would swing back.
            slopes = [(at.information @ at.theta - at.sums) @ step for at in (self, moved)]
            if moved.deviance <= self.deviance + 1e-9 and slopes[1] < -slopes[0] / 2:
                return moved
            fraction /= 2
        raise NoFitError("the model did not converge")

    def as_fit(self, names: list[str], unit: float, free: np.typing.NDArray[np.bool_]) -> Fit:
        """As in lmerTest, θ's covariance is from the observed curvature, and a variance of 0 is known."""
        u, xwu = self._vpy, (self._wx.mT @ self._vpy).sum(axis=1)
        ypvpvpy = np.einsum("isak,jsak->ij", u, self._w @ u) - np.einsum("ipk,jpk->ij", xwu, self._c @ xwu)
        curvature = (2 * ypvpvpy - self.information)[np.ix_(free, free)]
        if np.linalg.eigvalsh(curvature)[0] <= 0:
            raise NoFitError("the model did not converge")
        return Fit(
            self._beta[:, 0] * unit,
            self._c * unit**2,
            dict(zip(names, (self.theta * free * unit**2).tolist(), strict=True)),
            2 * np.linalg.inv(curvature) * unit**4,
            (self._cxvx @ self._c)[free],
        )
