"""The `recov` command. Each subcommand imports what it needs, so that `--help` is quick."""

import ast
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from recov.errors import RecovError
from recov.options import keyword, spelled_by

app = typer.Typer(
    help="How much of each fine Fourier mode of a field the coarser modes determine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

FILES_HELP = (
    "npy, npz, NetCDF, HDF5, Zarr, MATLAB, Parquet or text. Several are joined by their times, or else are runs."
)
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help=FILES_HELP)]
Variable = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="The field, if a file has several. Repeat it for variables that go together."),
]
TimeAxis = Annotated[
    str | None, typer.Option(metavar="AXIS", help="A dimension's name, its number from 0, or files for one to a file.")
]
SiteAxis = Annotated[list[str] | None, typer.Option(metavar="AXIS", help="An axis of space; up to three times.")]
Bounded = Annotated[list[str] | None, typer.Option(metavar="AXIS", help="An axis of space that has two ends.")]
RunAxis = Annotated[str | None, typer.Option(metavar="AXIS", help="Runs or members of one system, which are pooled.")]
VariableAxis = Annotated[str | None, typer.Option(metavar="AXIS", help="Variables, layers or levels.")]
By = Annotated[
    str | None, typer.Option(metavar="AXIS", help="Make a map for each position along it, such as each latitude.")
]
Slice = Annotated[str | None, typer.Option(metavar="INDEX", help="Read only this part, as in NumPy: '1000:,0,:'.")]
Select = Annotated[
    list[str] | None, typer.Option(metavar="AXIS=VALUE", help="By coordinate: lat=50 or time=2001:2010; repeatable.")
]
Cycle = Annotated[
    str, typer.Option(metavar="N|none", help="Remove a cycle of N snapshots. auto: any annual or daily one in dates.")
]
Trend = Annotated[str, typer.Option(metavar="linear|none", help="Remove a trend. auto: if there is one in dates.")]
Independent = Annotated[
    bool, typer.Option("--independent", help="The snapshots are independent draws, so close pairs are no leak.")
]
Given = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Your own target, once for each FILE.")]
GivenVariable = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Your own target's variable, there or beside the snapshots.")
]
BurnIn = Annotated[int, typer.Option(metavar="N", help="Snapshots to drop from the start of each run.")]


@app.command("map")
def map_(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the tables, figures and report.")],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help=FILES_HELP)] = None,
    system: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="In place of files: lorenz96, two_scale, kuramoto_sivashinsky, kolmogorov or FILE.py:FUNCTION.",
        ),
    ] = None,
    parameter: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Of the system, such as length=100; repeatable.")
    ] = None,
    simulation: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="sites, time_step, stride, burn_in, members or snapshots; repeatable."),
    ] = None,
    observation: Annotated[
        str, typer.Option(metavar="NAME", help="fourier_truncation, sites, boxes, gaussian or shell_energy.")
    ] = "fourier_truncation",
    target: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="fourier_mode (the default), rest, subgrid_tendency, subgrid_stress, shell_energy or given.",
        ),
    ] = None,
    given: Given = None,
    given_variable: GivenVariable = None,
    shell_width: Annotated[int, typer.Option(metavar="N", help="Modes in each shell, for shell_energy.")] = 1,
    variable: Variable = None,
    time_axis: TimeAxis = None,
    site_axis: SiteAxis = None,
    bounded: Bounded = None,
    run_axis: RunAxis = None,
    variable_axis: VariableAxis = None,
    by: By = None,
    slice: Slice = None,
    select: Select = None,
    burn_in: BurnIn = 0,
    cycle: Cycle = "auto",
    trend: Trend = "auto",
    independent: Independent = False,
    estimator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="linear, triad, equivariant, dense or mlp; repeatable. Default: those that suit."
        ),
    ] = None,
    effort: Annotated[float, typer.Option(help="Multiplies the training steps. More gives a tighter map.")] = 1.0,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Also check how far to trust the map. Takes a few times as long.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the training and the bootstrap.")] = 0,
    device: Annotated[str, typer.Option(metavar="auto|cpu|gpu", help="Where networks train.")] = "auto",
) -> None:
    """Estimate the recoverability map of your snapshots, or of a system."""
    from recov import api
    from recov.report.console import closing_words
    from recov.runtime import devices
    from recov.storage import owned

    if device not in ("auto", "cpu", "gpu"):
        raise RecovError(f"--device is auto, cpu or gpu, not {device!r}.")
    owned.require_free(out, api.files_in(out))
    with devices.claimed(device):
        result = api.recoverability_map(
            files or None,
            system=system,
            parameters=_pairs("--parameter", parameter),
            simulation=_pairs("--simulation", simulation),
            observation=observation,
            target=target,
            given=given or None,
            shell_width=shell_width,
            seed=seed,
            estimators=estimator or "auto",
            effort=effort,
            diagnostics=diagnostics,
            progress=True,
            **_reading(context),
        )
    result.save(out)
    print(closing_words(out, with_reading=True))


@app.command()
def inspect(
    context: typer.Context,
    files: Files,
    variable: Variable = None,
    time_axis: TimeAxis = None,
    site_axis: SiteAxis = None,
    bounded: Bounded = None,
    run_axis: RunAxis = None,
    variable_axis: VariableAxis = None,
    by: By = None,
    slice: Slice = None,
    select: Select = None,
    burn_in: BurnIn = 0,
    cycle: Cycle = "auto",
    trend: Trend = "auto",
    independent: Independent = False,
    given: Given = None,
    given_variable: GivenVariable = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Say how the files are read and how much they hold. Trains nothing."""
    from recov import api
    from recov.outputs.map_tables import in_words

    summary = api.inspect(
        files,
        given=given or None,
        progress=True,
        **_reading(context),
    )
    lines = [*in_words(summary), *(f"Caution: {caution}" for caution in summary.cautions)]
    print(json.dumps(asdict(summary)) if as_json else "\n".join(lines))


@app.command()
def init(directory: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a runnable copy of the Snakemake workflow."""
    from recov.study.template import write_workflow

    write_workflow(directory)
    print(f"Wrote the workflow to {directory}. Edit config/config.yaml there, then run: snakemake --cores all")


def _reading(context: typer.Context) -> dict[str, Any]:
    """A command's options that say how to read its files."""
    from recov.settings.data import Reading

    return {key: context.params[key] for key in Reading.model_fields}


def _pairs(option: str, given: list[str] | None) -> dict[str, Any]:
    """A value is a Python literal, such as a number or a list, or else text."""
    pairs = {}
    for key, equals, value in (text.partition("=") for text in given or ()):
        if not equals:
            raise RecovError(f"{option} takes KEY=VALUE, not {key!r}.")
        try:
            pairs[key] = ast.literal_eval(value)
        except ValueError, SyntaxError:
            pairs[key] = value
    return pairs


def _flag(key: str) -> str:
    """`simulation.stride` is `--simulation stride`."""
    name, _, within = keyword(key).partition(".")
    name = {"estimators": "estimator", "parameters": "parameter"}.get(name, name)
    return f"--{name.replace('_', '-')} {within}".strip()


def main() -> None:
    os.environ["MPLBACKEND"] = "agg"  # figures go to files
    try:
        with spelled_by(_flag):
            app(prog_name="recov")
    except (RecovError, OSError) as error:
        sys.exit(f"recov: {error}")
