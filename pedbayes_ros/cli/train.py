"""`pedbayes train`."""

from pathlib import Path

import click

from pedbayes_ros.cli.options import CAMERA, OVERWRITE, PATH, open_input, source_options
from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Model
from pedbayes_ros.datasets.masked import mask_layout
from pedbayes_ros.datasets.source import SourceOptions
from pedbayes_ros.output.staging import staged


@click.command()
@click.argument("paths", metavar="INPUT...", type=PATH, nargs=-1, required=True)
@click.option("--out", required=True, type=PATH, help="The model file to write.")
@click.option("--recipe", type=click.Choice(["default", "paper"]), default="default", help="`paper` is Klinger's own.")
@CAMERA
@OVERWRITE
@source_options
def train(paths: tuple[Path, ...], out: Path, recipe: str, camera: str, overwrite: bool, source: SourceOptions) -> None:
    """Learn a model from labelled sequences, and its ISM from folders of images with masks.

    What the inputs cannot teach is kept from the default model.
    """
    from pedbayes_ros.training.recipes import train_model

    masked = [path for path in paths if mask_layout(path)]
    sequences = [open_input(path, source) for path in paths if path not in masked]
    if source.labels and len(sequences) > 1:
        raise InputError("--labels cannot serve several inputs: put each one's labels in its folder")
    with staged(out.parent, [out.name], overwrite) as scratch:
        model = train_model(sequences, masked, Model.load(), recipe, static=camera == "static")
        (scratch / out.name).write_bytes(model.to_bytes())
    for part, names in sorted(model.record["trained_on"].items()):
        click.echo(f"{part}: learnt from {', '.join(names)}")
    click.echo(f"wrote {out}")
