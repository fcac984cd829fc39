"""Dilated-Net, single-eye and multi-region, and the same without dilation (the paper's 3.3)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from foveal.geometry import Array
from foveal.trackers.webcam.network import Kind
from foveal.training.pretrained import imagenet_input, load_pretrained

VGG = "timm/vgg16.tv_in1k"
VGG_EYE_LAYERS = 9
ANGLE_UNIT_DEG = 10.0
DROPOUT = 0.1


class BatchRenorm(nn.BatchNorm2d):
    """Batch renormalisation (Ioffe 2017), for maps or vectors.

    In training it corrects the batch's statistics towards the running ones, within limits that
    widen as those settle. So a batch of one person's images is treated as it will be in use.
    """

    def _check_input_dim(self, input: Tensor) -> None:
        pass

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return super().forward(input)
        running_mean, running_var, steps = self.buffers()
        with torch.no_grad():
            mean, variance = torch.batch_norm_update_stats(
                input, running_mean + 0, running_var + 0, 0
            )
            settled = min(max(int(steps) - 300, 0) / 1500, 1.0)
            deviation = (running_var + self.eps).sqrt()
            ratio = (variance + self.eps).sqrt() / deviation
            ratio = ratio.clamp(1 / (1 + 2 * settled), 1 + 2 * settled)
            offset = ((mean - running_mean) / deviation).clamp(-5 * settled, 5 * settled)
            steps += 1
        weight, bias = self.weight * ratio, self.bias + self.weight * offset
        return functional.batch_norm(input, running_mean, running_var, weight, bias, True)


def _conv(
    inputs: int, outputs: int, size: int = 3, dilation: tuple[int, int] = (1, 1), padding: int = 0
) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, size, padding=padding, dilation=dilation, bias=False)
    return nn.Sequential(conv, BatchRenorm(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, outputs: int) -> nn.Module:
    linear = nn.Linear(inputs, outputs, bias=False)
    return nn.Sequential(nn.Flatten(), linear, BatchRenorm(outputs), nn.ReLU(), nn.Dropout(DROPOUT))


def _vgg(blocks: list[list[int]]) -> nn.Sequential:
    layers: list[nn.Module] = []
    inputs = 3
    for block in blocks:
        for outputs in block:
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
            inputs = outputs
        layers.append(nn.MaxPool2d(2))
    return nn.Sequential(*layers[:-1]).requires_grad_(False)


def _eye_trunk(dilated: bool) -> nn.Sequential:
    """From VGG's 128×32×48 to 128×4×6, with the same number of parameters either way."""
    widths = [(64, 64), (64, 64), (64, 128), (128, 128)]
    if dilated:
        rates = [(2, 2), (3, 3), (4, 5), (5, 11)]
        layers = [_conv(*pair, dilation=rate) for pair, rate in zip(widths, rates, strict=True)]
    else:
        a, b, c, d = (_conv(*pair, padding=1) for pair in widths)
        layers = [nn.MaxPool2d(2), a, b, nn.MaxPool2d(2), c, d, nn.MaxPool2d(2)]
    return nn.Sequential(_conv(128, 64, 1), *layers)


class GazeNetwork(nn.Module):
    """Takes batches of a `View`'s `eyes` and `context`; gives angles (n, 2) and contact logits.

    VGG-16's layers stay frozen, so that
    training can use what `frozen` gives more than once.
    """

    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind = kind
        self.multi = kind.endswith("multi")
        self.features = _vgg([[64, 64], [128, 128], [256, 256, 256]][: 3 if self.multi else 2])
        self.eye_trunk = _eye_trunk(kind.startswith("dilated"))
        self.eye_dense = nn.ModuleList(_dense(128 * 4 * 6, 256) for _ in range(1 + self.multi))
        self.context: nn.Module = nn.Identity()
        if self.multi:
            self.context = nn.Sequential(
                *(_conv(256, 64, 1), nn.MaxPool2d(2)),
                *(_conv(64, 64, padding=1), _conv(64, 64, padding=1), nn.MaxPool2d(2)),
                *(_dense(64 * 6 * 6, 256), _dense(256, 32)),
            )
        self.joint = _dense(544 if self.multi else 258, 256)
        self.gaze = nn.Linear(256, 2)
        self.contact = nn.Linear(256, 1)

    def load_vgg(self) -> None:
        load_pretrained(nn.ModuleDict({"features": self.features}), VGG)

    def frozen(self, eyes: Tensor, context: Tensor) -> list[Tensor]:
        """The inputs of the layers that learn: each eye's features, and then the context's."""
        first = self.features[:VGG_EYE_LAYERS]
        maps = [first(self._input(eye)) for eye in eyes.unbind(1)]
        if self.multi:
            return [*maps, self.features(self._input(context))]
        return [*maps, context / ANGLE_UNIT_DEG]

    def _input(self, grey: Tensor) -> Tensor:
        pixels = imagenet_input(grey[:, None])
        return pixels.contiguous(memory_format=torch.channels_last) if self.training else pixels

    def learned(self, features: list[Tensor]) -> tuple[Tensor, Tensor]:
        *eyes, context = features
        maps = self.eye_trunk(torch.cat(eyes)).chunk(2) if self.multi else [self.eye_trunk(*eyes)]
        parts = [dense(eye) for dense, eye in zip(self.eye_dense, maps, strict=True)]
        joint = self.joint(torch.cat([*parts, self.context(context)], 1))
        return self.gaze(joint).float() * ANGLE_UNIT_DEG, self.contact(joint).float()[:, 0]

    def forward(self, eyes: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        return self.learned(self.frozen(eyes, context))

    @torch.no_grad()
    def estimate(self, eyes: Array, context: Array) -> tuple[Array, Array]:
        """As `GazeModel.estimate`, without an export."""
        angles_deg, logits = self(torch.from_numpy(eyes), torch.from_numpy(context))
        return angles_deg.numpy(), logits.numpy()
