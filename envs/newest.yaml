# The library's tests on the newest dependencies, whichever those are when it is built.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch-cpu>=2.13
  - torchvision>=0.28
  - pip
  - pip:
      - charset-normalizer
      - huggingface-hub
      - jinja2
      - matplotlib
      - pandas
      - pyarrow
      - python-calamine
      - safetensors
      - scikit-learn
      - scipy
      - tqdm
      # For the tests alone.
      - duckdb
      - hypothesis
      - openpyxl
      - playwright
      - polars
      - pytest
      - pytest-xdist
