# Reads the leaderboard's tables, with the library's own reader.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=3.0.6
  - scikit-learn=1.9.1
  - pyarrow-core=25.0.0
  - libparquet=25.0.0
  - tqdm=4.70.1
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - duckdb==2.0.1
      - python-calamine==0.11.0
