"""A frozen MobileNetV2 under a small head that gives a density of fixations."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from foveal.training.pretrained import imagenet_input

BACKBONE = "timm/mobilenetv2_100.ra_in1k"
STAGES = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2)]  # width, blocks, stride


def _layers(*convs: tuple[str, nn.Conv2d]) -> OrderedDict[str, nn.Module]:
    """Each convolution with its norm, and ReLU6 between them, named as in the pretrained file."""
    layers = OrderedDict[str, nn.Module]()
    for number, (name, conv) in enumerate(convs, 1):
        layers[name], layers[f"bn{number}"] = conv, nn.BatchNorm2d(conv.out_channels)
        if number < len(convs):
            layers[f"act{number}"] = nn.ReLU6()
    return layers


def _pointwise(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 1, bias=False)


def _depthwise(width: int, stride: int) -> nn.Conv2d:
    return nn.Conv2d(width, width, 3, stride, 1, groups=width, bias=False)


class InvertedResidual(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        wide = 6 * inputs
        super().__init__(
            _layers(
                ("conv_pw", _pointwise(inputs, wide)),
                ("conv_dw", _depthwise(wide, stride)),
                ("conv_pwl", _pointwise(wide, outputs)),
            )
        )
        self.residual = inputs == outputs

    def forward(self, input: Tensor) -> Tensor:
        output: Tensor = super().forward(input)  # type: ignore[no-untyped-call]
        return input + output if self.residual else output


class Backbone(nn.Module):
    """From bytes (n, h, w, 3) to maps at 1/8, 1/16 and 1/32 of their size."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = nn.Conv2d(3, 32, 3, 2, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(32)
        first = _layers(("conv_dw", _depthwise(32, 1)), ("conv_pw", _pointwise(32, 16)))
        self.blocks = nn.ModuleList([nn.Sequential(nn.Sequential(first))])
        inputs = 16
        for width, count, stride in STAGES:
            rest = (InvertedResidual(width, width, 1) for _ in range(count - 1))
            self.blocks.append(nn.Sequential(InvertedResidual(inputs, width, stride), *rest))
            inputs = width

    def forward(self, rgb: Tensor) -> list[Tensor]:
        pixels = imagenet_input(rgb.permute(0, 3, 1, 2))
        maps = [functional.relu6(self.bn1(self.conv_stem(pixels)))]
        for stage in self.blocks:
            maps.append(stage(maps[-1]))
        return [maps[3], maps[5], maps[6]]


def _resized(maps: Tensor, like: Tensor) -> Tensor:
    resized: Tensor = functional.interpolate(maps, like.shape[2:], mode="bilinear")
    return resized


def _conv(inputs: int, outputs: int, size: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(nn.Dropout2d(0.1), conv, nn.BatchNorm2d(outputs), nn.ReLU())


class Head(nn.Module):
    """From the backbone's maps to log densities (n, h / 8, w / 8), with a learned centre bias."""

    def __init__(self) -> None:
        super().__init__()
        self.coarse = _conv(160, 64, 1)
        self.middle = nn.Sequential(_conv(64 + 96, 64, 1), _conv(64, 32, 3))
        self.fine = nn.Sequential(_conv(32 + 32, 16, 3), nn.Conv2d(16, 1, 3, padding=1))
        self.prior = nn.Parameter(torch.zeros(1, 1, 6, 6))

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        middle = self.middle(torch.cat([_resized(self.coarse(coarse), middle), middle], 1))
        logits: Tensor = self.fine(torch.cat([_resized(middle, fine), fine], 1))
        return (logits + _resized(self.prior, fine))[:, 0]


class SaliencyNetwork(nn.Module):
    """From bytes (n, h, w, 3) to densities (n, h / 8, w / 8) whose peaks are 1."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone().requires_grad_(False).eval()
        self.head = Head()

    def forward(self, rgb: Tensor) -> Tensor:
        logits: Tensor = self.head(*self.backbone(rgb))
        return (logits - logits.amax((1, 2), keepdim=True)).exp()
