import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27.2")

ROOT = Path(str(workflow.current_basedir))
if (ROOT / "src" / "recov").is_dir():  # a checkout, and each of its jobs, runs the source beside this file
    sys.path.insert(0, str(ROOT / "src"))
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))

from recov.study.snakefile import Study


configfile: str(ROOT / "config" / "config.yaml")


study = Study(workflow, config, ROOT, rules, checkpoints)


# A job's folder ends in a key, which is a hash of its settings and its source code. Those settings are frozen in
# results/store/settings/KEY.json. {blocks} is the key of the blocks that a job reads.
wildcard_constraints:
    dataset=r"[^/]+",
    key=r"[0-9a-f]{12}",
    blocks=r"[0-9a-f]{12}",
    k=r"\d+",
    k_cut=r"\d+",


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/checks.smk"
include: "workflow/rules/maps.smk"
include: "workflow/rules/diagnostics.smk"
include: "workflow/rules/store.smk"


rule all:
    """The maps, every diagnostic and the report."""
    default_target: True
    input:
        outputs_of(*MAP_RULES, *DIAGNOSTIC_RULES, "report"),


rule maps:
    """Only the maps and what is derived from them."""
    input:
        outputs_of(*MAP_RULES),


rule robustness:
    """The spread over training seeds, and the effect of halving the time step."""
    input:
        outputs_of("robustness_table"),
