"""Write the files of docs/compare.md and docs/audit.md, from scikit-learn's diabetes patients."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes

rng = np.random.default_rng(0)
patients = load_diabetes(as_frame=True, scaled=False).data
patients = patients.rename(columns={"s1": "cholesterol", "s2": "ldl", "s3": "hdl"})
patients = patients[["age", "sex", "bmi", "bp", "cholesterol", "ldl", "hdl"]].astype({"sex": int})
patients.to_csv("patients.csv", index=False)

train = patients.sample(frac=0.5, random_state=rng)
train.to_csv("train.csv", index=False)
patients.drop(train.index).sample(frac=1, random_state=0).to_csv("holdout.csv", index=False)

# One generator shuffles each column by itself. The other copies, and moves each age a little.
shuffled = pd.DataFrame({name: rng.permutation(train[name]) for name in train})
shuffled.to_csv("shuffled.csv", index=False)
copier = train.assign(age=train["age"] + rng.integers(-2, 3, len(train)))
copier.sample(frac=1, random_state=rng).to_csv("copier.csv", index=False)
