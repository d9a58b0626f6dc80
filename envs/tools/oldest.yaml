# The library's tests on the oldest Python and dependencies that pyproject.toml allows.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy==2.0.0
  - pytorch-cpu==2.12.1
  - torchvision==0.27.1=cpu*
  - pip
  - pip:
      - charset-normalizer==3.4.0
      - duckdb==2.0.0
      - huggingface-hub==1.0.0
      - jinja2==3.1.0
      - matplotlib==3.9.0
      - pandas==2.2.2
      - pillow==11.3.0
      - pyarrow==17.0.0
      - python-calamine==0.3.0
      - safetensors==0.5.0
      - scikit-learn==1.7.0
      - scipy==1.15.0
      - tqdm==4.66.0
      # For the tests alone.
      - hypothesis==6.170.1
      - openpyxl==3.1.5
      - playwright==1.66.1
      - polars==2.2.0
      - pytest==9.2.0
      - pytest-xdist==3.9.0
