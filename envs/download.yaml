# Fetches images and weights, and decodes the images.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy=2.5.4
  - pillow=12.3.0
  - pyarrow-core=25.0.0
  - libparquet=25.0.0
  - wget=1.25.0
  - filelock=4.2.0
  - tqdm=4.70.1
  - huggingface_hub=1.32.0
  - scikit-learn=1.9.1
