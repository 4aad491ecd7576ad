"""From what the user names to a folder that CTranslate2 loads."""

from functools import partial
from pathlib import Path

from efir.errors import OptionError
from efir.models.cache import Weights, converted
from efir.progress import ProgressHook
from efir.transcript import Model

DEFAULT = "large-v3-turbo"
REVISIONS = {
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
# Without tokenizer.json in the folder, faster-whisper would fetch one from the hub.
CTRANSLATE2_FILES = ("config.json", "tokenizer.json", "model.bin")
TRANSFORMERS_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "model.safetensors",
)


def prepare(model: str | None, progress: ProgressHook) -> tuple[Path, Model]:
    """The CTranslate2 folder for a model's name or folder, converted on first use."""
    name = model or DEFAULT
    if name in REVISIONS:
        weights = Weights(f"openai/whisper-{name}", REVISIONS[name], TRANSFORMERS_FILES)
    elif not (folder := Path(name).expanduser()).is_dir():
        raise OptionError(f"the Whisper model {name} is neither a folder nor one of {', '.join(REVISIONS)}")
    elif (folder / "model.bin").exists():
        weights = Weights("", "", CTRANSLATE2_FILES, folder)
        return weights.fetch(progress), weights.as_model("recognizer")
    else:
        weights = Weights("", "", TRANSFORMERS_FILES, folder)
    return converted(weights, "ct2-int8-1", partial(_convert, progress), progress), weights.as_model("recognizer")


def _convert(progress: ProgressHook, source: Path, target: Path) -> None:
    from efir.recognizer.whisper.conversion import convert  # ctranslate2.specs imports torch where it is installed

    convert(source, target, progress)
