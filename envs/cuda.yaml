name: recov
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14 # h5py has no wheel for 3.15 yet
  - pip
  - pip:
      - cftime>=1.6.7
      - equinox>=0.13.8
      - filelock>=4.7.0
      - h5py>=3.16.0
      - jax[cuda12]>=0.12.2
      - jinja2>=3.1.6
      - matplotlib>=3.11.2
      - netcdf4>=1.7.6
      - numpy>=2.6.0
      - optax>=0.2.9
      - pandas>=3.1.2
      - pyarrow>=27.0.0
      - pydantic>=2.14.4
      - pyyaml>=6.0.5
      - rich>=15.0.0
      - scipy>=1.18.1
      - seaborn>=0.13.2
      - snakemake>=9.27.2
      - snakemake-executor-plugin-slurm>=2.8.0
      - typer>=0.37.1
      - xarray>=2026.12.0
      - zarr>=3.5.0
