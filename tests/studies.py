"""Run the real workflow in a scratch directory."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import yaml
from snakemake import api
from snakemake.settings import types
from snakemake.utils import update_config

ROOT = Path(__file__).parents[1]
SMOKE = yaml.safe_load((ROOT / "config/smoke.yaml").read_text())
TINY = {
    "forcings": [8],
    "estimators": ["linear", "mlp"],
    "simulation": {"sites": 8, "members": 4, "snapshots": 12_000, "stride": 200, "burn_in": 200},
    "blocks": {"fitting": 3000, "validation": 3000, "test": 6000},
    "mlp": {"cells": [[4, 3]], "width": 8, "steps": 40, "batch_size": 32},
}


def merged(*configs):
    total = {}
    for config in configs:
        update_config(total, json.loads(json.dumps(config)))
    return total


def planned(config, targets="all robustness", attempt=1):
    """The keyed jobs in Snakemake's graph for a config, by folder. Nothing is run."""
    with (
        tempfile.TemporaryDirectory() as folder,
        api.SnakemakeApi(types.OutputSettings(quiet={types.Quietness.ALL})) as run,
    ):
        settings = types.ResourceSettings(cores=8), types.ConfigSettings(config=merged(config))
        dag_api = run.workflow(*settings, snakefile=ROOT / "Snakefile", workdir=Path(folder))
        dag_api = dag_api.dag(types.DAGSettings(targets=targets.split()))
        dag_api.execute_workflow("local", "dryrun")
        jobs = {}
        for job in filter(lambda job: job.wildcards, dag_api.workflow_api._workflow.dag.jobs):
            job.attempt = attempt
            frozen = json.loads(Path(job.input.settings).read_text())
            jobs[Path(job.output.record).parent] = SimpleNamespace(
                rule=job.rule.name,
                wildcards=dict(job.wildcards_dict),
                resources=dict(job.resources),
                settings=frozen["settings"],
            )
        return jobs


def copy_project(to):
    for name in ("Snakefile", "config", "envs", "profiles", "slurm", "src", "workflow"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, to / name)
    return to


class Study:
    def __init__(self, directory, config, target="results/maps.csv", project=ROOT):
        self.directory, self.config, self.target, self.project = directory, config, target, project
        self.results = directory / "results"
        self.configfile = directory / "study.yaml"
        directory.mkdir(exist_ok=True)

    def copy(self, directory):
        shutil.copytree(self.directory, directory, dirs_exist_ok=True)
        return Study(directory, self.config, self.target, self.project)

    def command(self, changes=None, *arguments, target=None):
        self.configfile.write_text(yaml.safe_dump(merged(self.config, changes or {}), sort_keys=False))
        where = ["--snakefile", self.project / "Snakefile", "--directory", self.directory]
        options = ["--cores", "2", "--configfile", self.configfile, *where, *arguments]
        return list(map(str, [sys.executable, "-m", "snakemake", *(target or self.target).split(), *options]))

    def attempt(self, *arguments, **options):
        command = self.command(*arguments, **options)
        return subprocess.run(command, cwd=self.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def run(self, *arguments, **options):
        """Count the jobs that ran, by rule."""
        done = self.attempt(*arguments, **options)
        self.output = done.stdout
        assert done.returncode == 0, done.stdout
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.stdout))

    def table(self, name):
        return pd.read_csv(self.results / ("maps.csv" if name == "maps" else f"tables/{name}.csv"))

    def maps(self):
        return (self.results / "maps.csv").read_text()

    def folders(self, rule):
        return sorted((self.results / "store" / rule).glob("*"))

    def records(self, rule):
        return [json.loads(path.read_text()) for path in sorted(self.results.glob(f"store/{rule}/*/record.json"))]
