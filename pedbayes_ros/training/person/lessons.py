"""The two ways to a person network. In each, a teacher's maps keep it from learning the stills by heart."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from pedbayes_ros.core.errors import InputError
from pedbayes_ros.core.model import Part
from pedbayes_ros.training.person import teacher
from pedbayes_ros.training.person.network import STEM, Folded, Fresh

BACKBONE, TEACHER = "timm/mobilenetv4_conv_small.e2400_r224_in1k", "facebook/detr-resnet-50"
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Adaptation(nn.Module):
    """A trained network learns on, slowly, and is held to what it said before."""

    steps, batch, rate, weight_decay, averaged_steps = 600, 8, 5e-5, 0.0, 200
    RESTRAINT = 1.0
    kept_share = 1 / 3  # of the change in its weights. All of it costs two points in other places

    def __init__(self, part: Part) -> None:
        super().__init__()
        self.network = Folded(part)
        self.network.layers[: 1 + len(STEM)].requires_grad_(False)
        self.before = copy.deepcopy(self.network).requires_grad_(False)

    def imitation(self, clean: Tensor, augmented: Tensor, maps: list[Tensor]) -> Tensor:
        pairs = zip(self.network.heads(maps), self.before.heads(self.before(augmented)), strict=True)
        return self.RESTRAINT * sum(functional.mse_loss(own.float(), theirs.float()) for own, theirs in pairs)


class FromImageNet(nn.Module):
    """The recipe of the shipped weights."""

    steps, batch, rate, weight_decay, averaged_steps = 20_500, 128, 2e-3, 0.05, 600
    IMITATED_SHARE = 0.25  # of a batch
    kept_share = 1.0

    def __init__(self) -> None:
        super().__init__()
        self.network, self._teacher = Fresh(published(BACKBONE)), teacher.Detr(published(TEACHER), DEVICE)
        channels = [self.network.channels[number] for number in self.network.imitating]
        self.projections = nn.ModuleList(map(nn.Conv2d, channels, teacher.CHANNELS, (1, 1, 1)))

    def imitation(self, clean: Tensor, augmented: Tensor, maps: list[Tensor]) -> Tensor:
        count, total = max(round(self.IMITATED_SHARE * len(clean)), 1), torch.zeros((), device=DEVICE)
        wanted = self._teacher.maps(clean[:count])
        for projection, number, theirs in zip(self.projections, self.network.imitating, wanted, strict=True):
            standardised = functional.batch_norm(theirs.float(), None, None, training=True)
            total = total + functional.mse_loss(projection(maps[number][:count]).float(), standardised)
        return total / len(wanted)


def published(name: str) -> dict[str, Tensor]:
    """That model's weights, from the Hugging Face hub."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        return load_file(hf_hub_download(name, "model.safetensors"))
    except ImportError as error:
        raise InputError(f"--afresh needs {error.name}: pip install huggingface_hub safetensors") from None
    except OSError as error:
        raise InputError(f"cannot download {name}, which --afresh starts from: {error}") from None
