# A fit runs workflow/scripts/fit.py, or fit_data.py on a user's files.
# Those behind the maps go first, the longest at the front.


use rule simulate as equivariant with:
    output:
        "results/store/equivariant/{job}/record.json",
    log:
        "results/store/equivariant/{job}/log.txt",
    priority: 50


# One job for each (F, k, k_cut).
use rule simulate as mlp with:
    output:
        "results/store/mlp/{job}/record.json",
    log:
        "results/store/mlp/{job}/log.txt",
    priority: 40


# One job for each (F, k_cut).
use rule simulate as rewind with:
    output:
        "results/store/rewind/{job}/record.json",
    log:
        "results/store/rewind/{job}/log.txt",
    priority: 45


use rule simulate as triad with:
    output:
        "results/store/triad/{job}/record.json",
    log:
        "results/store/triad/{job}/log.txt",
    priority: 30


use rule simulate as linear with:
    output:
        "results/store/linear/{job}/record.json",
    log:
        "results/store/linear/{job}/log.txt",
    priority: 30


# The other points of the saturation sweeps.
use rule simulate as sweep with:
    output:
        "results/store/sweep/{job}/record.json",
    log:
        "results/store/sweep/{job}/log.txt",
    priority: 10


# Other seeds, and half the time step.
use rule simulate as refit with:
    output:
        "results/store/refit/{job}/record.json",
    log:
        "results/store/refit/{job}/log.txt",
    priority: 10


# For shell energies, and for a field that breaks shift symmetry.
use rule simulate as dense with:
    output:
        "results/store/dense/{job}/record.json",
    log:
        "results/store/dense/{job}/log.txt",
    priority: 30
