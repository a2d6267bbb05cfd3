"""Loading a Whisper model for CTranslate2, converted once if it is stored for Transformers."""

from pathlib import Path

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.files.atomic import new_folder

with needing("speech", "Transcribing"):
    import huggingface_hub
    from faster_whisper import WhisperModel, download_model

WEIGHTS = "model.bin"
COPIED = ["tokenizer.json", "preprocessor_config.json"]


def load_whisper(name: str) -> WhisperModel:
    """`name` is a size such as "small", a name on Hugging Face, or a folder."""
    try:
        folder = Path(name if Path(name, "config.json").is_file() else download_model(name))
        if not (folder / WEIGHTS).is_file():
            folder = _converted(name, folder)
        return WhisperModel(str(folder), device="cpu", compute_type="int8")
    except AlongsideError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise AlongsideError(
            f"The Whisper model {name} cannot be loaded ({reason}). Check the connection, "
            "or give another name or a model's folder with --model."
        ) from error


def _converted(name: str, original: Path) -> Path:
    # A download's folder is named after its revision, and a user's own may be written again.
    changed = (original / "config.json").stat().st_mtime_ns
    folder = (
        Path(huggingface_hub.cached_assets_path("alongside", "whisper"))
        / f"{original.resolve().name}-{changed}"
    )
    if not (folder / WEIGHTS).is_file():
        with needing("detect", f"{name} is stored for Transformers. Converting it"):
            import torch  # noqa: F401
            import transformers  # noqa: F401
            from ctranslate2.converters import TransformersConverter
        with new_folder(folder, marker=WEIGHTS) as scratch:
            TransformersConverter(name, copy_files=COPIED).convert(
                str(scratch), quantization="int8", force=True
            )
    return folder
