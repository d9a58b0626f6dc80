# How the Snakemake workflow catalogue presents this workflow. No image is hosted: users build it.
usage:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
