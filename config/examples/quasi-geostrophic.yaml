# The subgrid forcing of two-layer quasi-geostrophic turbulence, under three filters.
# First write the three files into the study's folder, with quasi_geostrophic.py.
target: given
data:
  sharp: {files: [sharp.nc], variable: q, variable_axis: lev, given_variable: forcing}
  gaussian: {files: [gaussian.nc], variable: q, variable_axis: lev, given_variable: forcing}
  diffusive: {files: [diffusive.nc], variable: q, variable_axis: lev, given_variable: forcing}
diagnostics: {saturation: []}
