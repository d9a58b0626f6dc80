# Builds the Apptainer image.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - apptainer=1.4.5
  - micromamba=2.9.0
