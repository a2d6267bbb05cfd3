"""Multinomial logistic regression on named features."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from alongside.world.arrays import Floats

Row = Mapping[str, float]


class Regression:
    """L2-regularised, except the intercepts, so that without evidence the commonest class wins."""

    def __init__(self, examples: Sequence[tuple[Row, Hashable]]) -> None:
        self._classes = list(dict.fromkeys(value for _, value in examples))
        names = dict.fromkeys(name for row, _ in examples for name in row)
        self._columns = {name: number for number, name in enumerate(names, 1)}
        rows = self._matrix([row for row, _ in examples])
        truth = np.eye(len(self._classes))[[self._classes.index(value) for _, value in examples]]
        shape = rows.shape[1], len(self._classes)

        def cost(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(shape)
            logs = special.log_softmax(rows @ weights, axis=1)
            shrunk = weights * (np.arange(shape[0]) > 0)[:, None]
            slope = rows.T @ (np.exp(logs) - truth) + shrunk
            return float((shrunk**2).sum() / 2 - (truth * logs).sum()), slope.ravel()

        self._weights = optimize.minimize(
            cost, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B"
        ).x.reshape(shape)

    def probabilities(self, row: Row) -> dict[Hashable, float]:
        return dict(
            zip(self._classes, special.softmax((self._matrix([row]) @ self._weights)[0]), strict=True)
        )

    def likeliest(self, row: Row) -> Hashable:
        probabilities = self.probabilities(row)
        return max(probabilities, key=probabilities.__getitem__)

    def _matrix(self, rows: Sequence[Row]) -> Any:
        """The sparse design matrix. Its first column is the intercept's."""
        matrix = sparse.dok_array((len(rows), len(self._columns) + 1))
        for number, row in enumerate(rows):
            matrix[number, 0] = 1.0
            for name in row.keys() & self._columns.keys():
                matrix[number, self._columns[name]] = row[name]
        return matrix.tocsr()
