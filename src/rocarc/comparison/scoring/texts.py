"""Free text: a score learnt from its words and pieces of words, and which text has which word."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from rocarc.comparison.scoring.encoding import Feature
from rocarc.core.arrays import Bools, Floats, Integers
from rocarc.reading.api import Sample

# Pieces of words are slow to count. These two keep that within some ten seconds.
_MOST_TEXTS, _CHARACTERS = 30_000, 3_000_000
_LONGEST_FOR_PIECES = 5000
# Words are counted in whole texts. Of very long ones, fewer texts are learnt from.
_CHARACTERS_FOR_WORDS = 150_000_000
# TF-IDF rows have length 1, so the default penalty would shrink too much. Its keyword differs
# between versions of scikit-learn, and a weight on every row does the same.
_ROW_WEIGHT = 3.0
# Each sign of punctuation is a word.
_WORD = r"\w\w+|[^\w\s]"


def text_score(
    column: int, sample: Sample, positive: Bools, folds: Integers
) -> tuple[Feature, Floats] | None:
    """Fit a logistic regression on TF-IDF. Return its score, and its values out of fold."""
    texts = _texts(column, sample)
    # Every so many texts of each fold and class are used, so that none of those is left empty.
    rank = pd.Series(folds).groupby([folds, positive]).cumcount()
    step = 1 + max(len(texts) // _MOST_TEXTS, sum(map(len, texts)) // _CHARACTERS_FOR_WORDS)
    used = rank.to_numpy() % step == 0
    shared = {"min_df": 2, "sublinear_tf": True}
    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=_WORD, **shared)
    ends = partial(_ends, length=min(_LONGEST_FOR_PIECES, _CHARACTERS // int(used.sum())))
    pieces = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), preprocessor=ends, **shared)
    X = None
    # A vectoriser refuses texts in which nothing recurs.
    for union in (make_union(words, pieces), pieces):
        with suppress(ValueError):
            X = union.fit_transform(texts[used])
            break
    if X is None:
        return None

    out_of_fold = np.zeros(len(texts))
    fits = []
    for fold in np.unique(folds):
        inside, rest = folds[used] != fold, ~used & (folds == fold)
        model = LogisticRegression(class_weight="balanced", solver="newton-cg")
        model.fit(X[inside], positive[used][inside], np.full(inside.sum(), _ROW_WEIGHT))
        fits.append(np.append(model.coef_, model.intercept_))
        out_of_fold[used & (folds == fold)] = model.decision_function(X[~inside])
        if rest.any():
            out_of_fold[rest] = _scores(column, union, fits[-1], sample.take(np.flatnonzero(rest)))
    return Feature((column,), partial(_scores, column, union, np.mean(fits, axis=0))), out_of_fold


def word_table(texts: Any, words: Sequence[str] | None = None) -> tuple[Any, Sequence[str]]:
    """Return a sparse matrix of texts by words, and the words: these, or else the commonest."""
    counter = CountVectorizer(binary=True, token_pattern=_WORD, max_features=5000, vocabulary=words)
    try:
        return sparse.csc_array(counter.fit_transform(texts)), counter.get_feature_names_out()
    except ValueError:
        return sparse.csc_array((len(texts), 0), dtype=int), []


def _scores(column: int, vectoriser: Any, weights: Floats, sample: Sample) -> Floats:
    codes, distinct = pd.factorize(_texts(column, sample))
    return (vectoriser.transform(distinct) @ weights[:-1] + weights[-1])[codes]


def _texts(column: int, sample: Sample) -> Any:
    return sample.columns[column].texts(sample.values[:, column])


def _ends(text: str, length: int) -> str:
    """Return so many characters in lower case, half from the start and half from the end."""
    half = length // 2
    return (text if len(text) <= length else f"{text[:half]} {text[-half:]}").lower()


def _start(text: str, length: int = _LONGEST_FOR_PIECES) -> str:
    """Return a text's start. The vectorisers in stored results were fitted with this."""
    return text[:length].lower()
