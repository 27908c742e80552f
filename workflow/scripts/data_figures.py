from recov.outputs.context import Outputs, read_table
from recov.outputs.map_figures import figures_of_data
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    tables = (read_table(snakemake.input[name]) for name in ("maps", "modes", "onset"))
    publish(Outputs({}, figures_of_data(context, *tables)))
