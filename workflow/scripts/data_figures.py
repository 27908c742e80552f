from recov.outputs.context import Outputs, read_table
from recov.outputs.curves import onset_curves
from recov.outputs.map_figures import maps_with_energy
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    figure = maps_with_energy(context, read_table(snakemake.input.maps), read_table(snakemake.input.modes))
    publish(Outputs({}, {"map": figure, "onset": onset_curves(context, read_table(snakemake.input.onset))}))
