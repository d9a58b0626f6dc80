"""Generators of synthetic rows: five that leak by design, and five like those that people use."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.real import as_numbers, copula

Rng = np.random.Generator
# From the training rows, and from further real rows.
Generator = Callable[[pd.DataFrame, pd.DataFrame, Rng], pd.DataFrame]


def leak(
    train: pd.DataFrame,
    new: pd.DataFrame,
    rng: Rng,
    share: float = 0,
    moved: float = 0,
    replaced: float = 0,
) -> pd.DataFrame:
    """Return new rows, of which a share give way to training rows, moved or with cells replaced."""
    copies = train.sample(round(share * len(new)), random_state=rng, ignore_index=True)
    for name in copies:
        if moved and pd.api.types.is_numeric_dtype(copies[name]):
            copies[name] += rng.normal(0, moved * train[name].std(), len(copies))
        others = new[name].sample(len(copies), random_state=rng, ignore_index=True)
        copies[name] = copies[name].mask(rng.random(len(copies)) < replaced, others)
    rows = pd.concat([copies, new[len(copies) :]]) if share else new
    return rows.sample(frac=1, random_state=rng, ignore_index=True)


def smote(train: pd.DataFrame, new: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Run imbalanced-learn's SMOTE, with the whole table as the class to enlarge."""
    from imblearn.over_sampling import SMOTENC

    numbers = train.select_dtypes("number").astype(float)
    words = train.drop(columns=numbers.columns).fillna("missing")
    rows = pd.concat([(numbers.fillna(numbers.median()) / numbers.std()).fillna(0), words], axis=1)
    sampler = SMOTENC(
        list(words), sampling_strategy={0: len(train) + len(new)}, random_state=rng.integers(2**31)
    )
    labels = np.arange(len(train) + 1) == len(train)
    made = sampler.fit_resample(pd.concat([rows, rows[:1]]), labels.astype(int))[0][-len(new) :]
    made[numbers.columns] *= numbers.std()
    return made[train.columns].mask(made == "missing").reset_index(drop=True)


def sequential_trees(train: pd.DataFrame, new: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """Draw each value from a leaf of a tree on the earlier columns, as synthpop does."""
    made = train.iloc[:, :1].sample(len(new), replace=True, random_state=rng, ignore_index=True)
    for name, values in list(train.items())[1:]:
        seen, drawn = np.split(as_numbers(pd.concat([train[made.columns], made])), [len(train)])
        is_number = pd.api.types.is_numeric_dtype(values)
        kind = DecisionTreeRegressor if is_number else DecisionTreeClassifier
        target = values.fillna(values.median()) if is_number else pd.factorize(values)[0]
        tree = kind(min_samples_leaf=5, random_state=0).fit(seen, target)
        leaves = tree.apply(seen)
        donors = [rng.choice(np.flatnonzero(leaves == leaf)) for leaf in tree.apply(drawn)]
        made[name] = values.to_numpy()[donors]
    return made


LEAKS: dict[str, Generator] = {
    "2%, exact": partial(leak, share=0.02),
    "3%, numbers moved by 0.02 deviations": partial(leak, share=0.03, moved=0.02),
    "5%, with 15% of the cells replaced": partial(leak, share=0.05, replaced=0.15),
    "20%, numbers moved by 0.3 deviations": partial(leak, share=0.2, moved=0.3),
    "50%, with half of the cells replaced": partial(leak, share=0.5, replaced=0.5),
}
IN_USE: dict[str, Generator] = {
    "Gaussian copula": lambda train, new, rng: copula(train, len(new), rng),
    "shuffled columns": lambda train, new, rng: train.apply(rng.permutation),
    "SMOTE": smote,
    "sequential trees": sequential_trees,
    "a copier": partial(leak, share=1),
}
