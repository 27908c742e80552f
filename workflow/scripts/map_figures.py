from recov.outputs.comparison import paper_comparison
from recov.outputs.context import Outputs, read_table
from recov.outputs.curves import by_cutoff, onset_curves
from recov.outputs.map_figures import maps_side_by_side, maps_with_energy
from recov.study.publishing_job import publishing

with publishing(snakemake) as (context, publish):
    table = {name: read_table(path) for name, path in snakemake.input.items() if path.endswith(".csv")}
    maps = table["maps"]
    publish(paper_comparison(context, maps, table["summary"], table["monotonicity"], table["decorrelation"]))
    figures = {
        "figure3_maps": maps_side_by_side(context, maps, table["lyapunov"])
        or maps_with_energy(context, maps, table["modes"]),
        "figure4_onset": onset_curves(context, table["onset"]),
        "by_cutoff": by_cutoff(context, maps),
    }
    publish(Outputs({}, figures))
