"""A linear score from 50 columns, on one thread, relative to the faster logistic regression."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.race import race
from benchmarks.tables import Row, row_of
from rocarc import ArctanRatio, PairwiseAUC, TwoStepAUC
from rocarc.core.arrays import Bools, Floats
from rocarc.core.roc import auc
from rocarc.paper.simulations.distributions import clipped_columns

# Positives, negatives, repeats, and LibAUC's epochs. Those and its rate were chosen on stream 2.
_SIZES = ((120, 1000, 21, 150), (25_000, 25_000, 7, 3), (500_000, 500_000, 3, 1))
_TEST_ROWS = 20_000


def measure() -> Iterator[Row]:
    """Time and test AUC at each size."""
    for size in _SIZES:
        yield from _at_size(*size)


def _at_size(n_pos: int, n_neg: int, repeats: int, epochs: int) -> Iterator[Row]:
    X, y = clipped_columns(n_pos, n_neg, seed=0)
    X_test, y_test = clipped_columns(_TEST_ROWS, _TEST_ROWS, seed=0, stream=1)
    entrants = {
        "`ArctanRatio`, hard": lambda: ArctanRatio(constraint="hard").fit(X, y).coef_,
        "`ArctanRatio`, soft": lambda: ArctanRatio().fit(X, y).coef_,
        "`TwoStepAUC`": lambda: TwoStepAUC().fit(X, y).coef_,
        "`PairwiseAUC`, squared": lambda: PairwiseAUC().fit(X, y).coef_,
        "logistic, lbfgs": lambda: LogisticRegression(max_iter=1000).fit(X, y).coef_[0],
        "logistic, newton-cholesky": lambda: (
            LogisticRegression(solver="newton-cholesky").fit(X, y).coef_[0]
        ),
        "LibAUC": lambda: _libauc(X, y, epochs),
        "limit: one pass": lambda: (X @ X[0]).sum(),
        "limit: one Gram product": lambda: (X.T @ X).sum(),
    }

    def quality(coef: Any) -> Row:
        return {"test AUC": f"{auc(X_test @ coef, y_test):.4f}"} if np.ndim(coef) else {}

    times = race(entrants, repeats)
    reference = min(timed.seconds for name, timed in times.items() if name.startswith("logistic"))
    for name, timed in times.items():
        yield {"rows": f"{len(X):,}", **row_of(name, timed, reference, quality)}


def _libauc(X: Floats, y: Bools, epochs: int) -> Floats:
    """Fit the AUC-margin loss by LibAUC's optimiser, on standardised columns."""
    import torch
    from libauc.losses import AUCMLoss
    from libauc.optimizers import PESG

    torch.set_num_threads(1)
    torch.manual_seed(0)
    rows, labels = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)
    scale = rows.std(0)
    rows = (rows - rows.mean(0)) / scale
    model, loss = torch.nn.Linear(X.shape[1], 1), AUCMLoss(device="cpu")
    optimiser = PESG(
        model.parameters(), loss_fn=loss, lr=3.0, momentum=0.9, device="cpu", verbose=False
    )
    batches = [b for _ in range(epochs) for b in torch.randperm(len(y)).tensor_split(len(y) // 512)]
    for step, batch in enumerate(batches):
        if step in (len(batches) // 2, 3 * len(batches) // 4):
            optimiser.update_regularizer(decay_factor=10)
        optimiser.zero_grad()
        loss(torch.sigmoid(model(rows[batch])), labels[batch]).backward()
        optimiser.step()
    return (model.weight.detach()[0] / scale).numpy()
