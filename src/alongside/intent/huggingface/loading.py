"""Loading with transformers. Weights are only ever safetensors, and a model's own code is never run."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from alongside.errors import AlongsideError
from alongside.extras import needing

with needing("finetune", "A Hugging Face model"):
    import torch as torch  # re-exported, so that the missing extra is named in one place
    import transformers as transformers
    from transformers import processing_utils
    from transformers.utils.hub import cached_file
    from transformers.video_processing_utils import VideoProcessorMixin


class _NoVideo(VideoProcessorMixin):  # type: ignore[misc]
    """Frames go in as pictures. A real video processor, such as Qwen3-VL's, would need torchvision."""

    num_frames = fps = None  # SmolVLM2 looks at them regardless


@contextmanager
def loading(name: object) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        reason = " ".join(str(error).split())[:300]
        remedy = "" if isinstance(error, ImportError) else " Check its name or folder, and the network."
        raise AlongsideError(f"The model {name} cannot be loaded: {reason}{remedy}") from error


def load_config(name: str) -> Any:
    with loading(name):
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)


def revision_of(name: str) -> str | None:
    """The hub's commit, after which the cache names its folder."""
    with loading(name):
        return None if Path(name).exists() else Path(str(cached_file(name, "config.json"))).parent.name


def load_processor(name: str) -> Any:
    # A processor checks its video processor against this class, which it looks up by name in `transformers`.
    # The class needs no torchvision, but is exported only with it, and so is `AutoVideoProcessor.register`.
    vars(processing_utils)["transformers_module"].VideoProcessorMixin = VideoProcessorMixin
    with loading(name):
        processors: Any = transformers.AutoProcessor
        return processors.from_pretrained(name, trust_remote_code=False, video_processor=_NoVideo())


def fit_tiles(processor: Any, pixels: int) -> None:
    """Limit SmolVLM's and Idefics' tiling to `pixels`. They would enlarge any picture to 17 tiles."""
    pictures = processor.image_processor
    if hasattr(processor, "image_seq_len") and hasattr(pictures, "max_image_size"):
        tile, side = pictures.max_image_size["longest_edge"], math.isqrt(pixels)
        token = tile // math.isqrt(processor.image_seq_len)  # pixels across one
        tile = min(tile, max(side // token, 1) * token)
        pictures.max_image_size, processor.image_seq_len = {"longest_edge": tile}, (tile // token) ** 2
        pictures.size = {"longest_edge": max(side // tile, 1) * tile}


def load_network(kind: Any, name: str, device: Any = None) -> Any:
    """Without `device` it spreads over the GPUs, if there are any. Most CPUs are slow in half precision."""
    on_gpu = torch.accelerator.is_available() and str(device) != "cpu"
    with loading(name):
        network, report = kind.from_pretrained(
            name,
            dtype="auto" if on_gpu else torch.float32,
            device_map=(device or "auto") if on_gpu else None,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        if report["missing_keys"]:  # which would be left random
            raise ValueError(f"it lacks weights such as {min(report['missing_keys'])}.")
    return network
