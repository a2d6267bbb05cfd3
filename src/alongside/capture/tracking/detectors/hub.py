"""An object detector from Hugging Face, by name or from a folder."""

from typing import Any

import numpy as np

from alongside.capture.tracking.detectors.suppression import strongest
from alongside.capture.video import Frame
from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.formats.common.names import PEOPLE
from alongside.world.arrays import Floats

with needing("detect", "A Hugging Face detector"):
    import torch
    import transformers

PROMPTED = ("owlvit", "owlv2")  # these find whatever a text names
LEAST_SCORES = {"detr": 0.7, "yolos": 0.7, "owlvit": 0.1, "owlv2": 0.15}  # a softmax runs high, and OWL low
LEAST_SCORE, OVERLAP, PROMPTED_OVERLAP = 0.35, 0.7, 0.4

# DETR comes with timm's ResNet, which needs torchvision. This renames its weights for transformers' own.
BLOCK, STAGE = r"model\.layer{}\.(\d+)\.", r"model.encoder.stages.{}.layers.\1."
PARTS = {
    r"downsample\.0": "shortcut.convolution",
    r"downsample\.1": "shortcut.normalization",
    **{f"conv{number + 1}": f"layer.{number}.convolution" for number in range(3)},
    **{f"bn{number + 1}": f"layer.{number}.normalization" for number in range(3)},
}
RESNET_NAMES = {
    r"model\.conv1": "model.embedder.embedder.convolution",
    r"model\.bn1": "model.embedder.embedder.normalization",
    **{BLOCK.format(n + 1) + old: STAGE.format(n) + new for n in range(4) for old, new in PARTS.items()},
}
DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}


class HubModel:
    """It runs on a GPU if PyTorch has one. Code that comes with a model is never run."""

    def __init__(self, name: str) -> None:
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            processors: Any = transformers.AutoProcessor
            self._processor = processors.from_pretrained(name, trust_remote_code=False)
            self._model = _load(name, config).to("cuda" if torch.cuda.is_available() else "cpu")
        except (OSError, ValueError, ImportError) as error:
            raise AlongsideError(
                f"The model {name} cannot be loaded: {str(error).strip().splitlines()[0]} Check its name and "
                "the network, or use --detector background."
            ) from error
        self._least = LEAST_SCORES.get(config.model_type, LEAST_SCORE)
        self._is_prompted = config.model_type in PROMPTED
        labels = {0: "person"} if self._is_prompted else config.id2label or {}
        self._people = [number for number, label in labels.items() if label.lower() in PEOPLE]
        if not self._people:
            raise AlongsideError(
                f"The model {name} has no class named person or pedestrian. Give one that has."
            )

    def __call__(self, frame: Frame) -> Floats:
        prompt = {"text": [["a photo of a person"]]} if self._is_prompted else {}
        inputs = self._processor(images=frame.pixels(frame.size_within(1920)), return_tensors="pt", **prompt)
        with torch.inference_mode():
            outputs = self._model(**inputs.to(self._model.device))
        (found,) = getattr(self._processor, "image_processor", self._processor).post_process_object_detection(
            outputs, threshold=self._least, target_sizes=[frame.size[::-1]]
        )
        corners, scores, labels = (found[name].cpu().numpy() for name in ("boxes", "scores", "labels"))
        overlap = PROMPTED_OVERLAP if self._is_prompted else OVERLAP
        return strongest(corners, scores * np.isin(labels, self._people), self._least, overlap)


def _load(name: str, config: Any) -> Any:
    options: dict[str, Any] = {}
    depths = DEPTHS.get(getattr(getattr(config, "backbone_config", None), "backbone", ""))
    if config.model_type == "detr" and depths and not config.dilation:
        config.backbone_config = transformers.AutoConfig.for_model("resnet", depths=depths, out_indices=[4])
        options["key_mapping"] = RESNET_NAMES
    is_prompted = config.model_type in PROMPTED
    kind = (
        transformers.AutoModelForZeroShotObjectDetection
        if is_prompted
        else transformers.AutoModelForObjectDetection
    )
    model, report = kind.from_pretrained(
        name, config=config, dtype=torch.float32, trust_remote_code=False, output_loading_info=True, **options
    )
    if report["missing_keys"]:  # which would be left random
        raise ValueError(f"it lacks weights such as {min(report['missing_keys'])}.")
    return model
