name: recov
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - pip:
      - filelock>=3.16
      - h5py>=3.12
      - jax[cuda12]>=0.10
      - jinja2>=3.1
      - matplotlib>=3.9
      - netcdf4>=1.7.2
      - numpy>=2.0
      - optax>=0.2.5
      - pandas>=2.2
      - pydantic>=2.9
      - pyyaml>=6
      - rich>=13
      - scipy>=1.14
      - snakemake>=9.27
      - snakemake-executor-plugin-slurm>=2.8
      - typer>=0.15
      - xarray>=2025.1
      - zarr>=3.1
