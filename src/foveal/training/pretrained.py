"""ImageNet weights from the Hugging Face hub."""

import logging

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open

from foveal.core.errors import FovealError

log = logging.getLogger(__name__)

FILE = "model.safetensors"


def load_pretrained(module: torch.nn.Module, repository: str) -> None:
    """Fill a module whose tensors are named as the repository's. Only the first use goes online."""
    path = try_to_load_from_cache(repository, FILE)
    if not isinstance(path, str):
        log.info("Downloading %s from Hugging Face, once", repository)
        try:
            path = hf_hub_download(repository, FILE)
        except Exception as error:  # the hub's, its HTTP client's or the system's
            raise FovealError(
                f"Cannot download {repository} from Hugging Face ({type(error).__name__}). Check "
                "the connection, or set HF_HUB_CACHE to a copy of a cache folder that holds it."
            ) from error
    with safe_open(path, "pt") as tensors:
        module.load_state_dict({name: tensors.get_tensor(name) for name in module.state_dict()})


def imagenet_input(pixels: torch.Tensor) -> torch.Tensor:
    """Bytes (n, 1 or 3, h, w) as the three standardised channels that those weights expect."""
    mean = torch.tensor([123.675, 116.28, 103.53], device=pixels.device)[:, None, None]
    deviation = torch.tensor([58.395, 57.12, 57.375], device=pixels.device)[:, None, None]
    return (pixels.float() - mean) / deviation


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """A context that works in bfloat16 on processors that do it natively."""
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", enabled=native)
