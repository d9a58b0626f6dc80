# All that the image holds beside the steps' environments: a C library, a shell, the conda that
# Snakemake activates them with, and git for the provenance.
channels:
  - conda-forge
dependencies:
  - sysroot_linux-64=2.28
  - bash=5
  - coreutils=9
  - grep=3
  - sed=4
  - python=3.12
  - conda=26.7.3
  - git=2
