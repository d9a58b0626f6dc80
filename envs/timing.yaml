# The timing sweep of Figure 7.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=3.0.6
  - scikit-learn=1.9.1
  - threadpoolctl=3.7.0
