# The library's tests on the newest dependencies, whichever those are when it is built.
# The tests of images are skipped: envs/tools/dev.yaml has the newest torch that conda-forge builds.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pip
  - pip:
      - charset-normalizer
      - duckdb
      - jinja2
      - matplotlib
      - pandas
      - pyarrow
      - python-calamine
      - scikit-learn
      - scipy
      - tqdm
      # For the tests alone.
      - hypothesis
      - openpyxl
      - playwright
      - polars
      - pytest
      - pytest-xdist
