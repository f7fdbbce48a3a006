"""`pedbayes train`."""

from pathlib import Path

import click

from pedbayes_ros.cli.options import CAMERA, OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model_file import load_model, model_bytes
from pedbayes_ros.core.settings import retirement
from pedbayes_ros.datasets.masked import mask_layout
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.datasets.stills import holds_stills
from pedbayes_ros.output.staging import staged


def _retired(_context: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        click.echo(retirement(option.opts[0]), err=True)


@click.command()
@click.argument("paths", metavar="INPUT...", type=PATH, nargs=-1, required=True)
@click.option("--out", required=True, type=PATH, help="The model file to write.")
@click.option("--recipe", type=click.Choice(["default", "paper"]), default="default", help="`paper` is Klinger's own.")
@click.option("--network-steps", "--near-steps", type=click.IntRange(min=0), help="For the person network; 0 keeps it.")
@click.option("--afresh", is_flag=True, help="Start the person network from ImageNet's weights. It needs a GPU.")
@click.option("--checkpoints", type=PATH, help="A folder from which the same command goes on after a stop.")
@click.option("--look-rounds", hidden=True, expose_value=False, callback=_retired)
@click.option("--teacher", hidden=True, expose_value=False, callback=_retired)
@CAMERA
@OVERWRITE
@source_options
def train(
    paths: tuple[Path, ...],
    out: Path,
    recipe: str,
    network_steps: int | None,
    afresh: bool,
    checkpoints: Path | None,
    camera: str,
    overwrite: bool,
    source: SourceOptions,
) -> None:
    """Learn a model's edges and appearance from labelled sequences, its person network from stills in COCO's or YOLO's
    format, and its ISM from folders of images with masks.

    What the inputs cannot teach is kept from the default model.
    """
    from pedbayes_ros.training.parts import Material, Schedule, train_model

    masked = [path for path in paths if mask_layout(path)]
    stills = [path for path in paths if path not in masked and holds_stills(path)]
    sequences = [open_input(path, source) for path in paths if path not in masked + stills]
    if source.labels and len(sequences) > 1:
        raise InputError("--labels cannot serve several inputs: put each one's labels in its folder")
    base, schedule = load_model(), Schedule(network_steps, afresh, checkpoints)
    with staged(out.parent, [out.name], overwrite) as scratch:
        model = train_model(Material(sequences, masked, stills), base, recipe, camera == "static", schedule)
        (scratch / out.name).write_bytes(model_bytes(model))
    for part, names in sorted(model.trained_on.items()):
        is_kept = names is base.trained_on.get(part)
        click.echo(f"{part}: learnt from {', '.join(names)}" + (" (kept from the default model)" if is_kept else ""))
    click.echo(f"wrote {out}")
