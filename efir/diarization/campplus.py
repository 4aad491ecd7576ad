"""Voice embeddings from 3D-Speaker's CAM++ (Apache-2.0), or from any ONNX model that reads Kaldi filterbanks."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from efir.audio import SAMPLE_RATE, Floats, Samples
from efir.diarization.filterbank import BINS, filterbank
from efir.errors import ModelError, readvised
from efir.models.cache import Weights, converted, converted_folder
from efir.models.session import Session
from efir.progress import ProgressHook

REPOSITORY = "csukuangfj/speaker-embedding-models"
REVISION = "0743f301363dec56491a490f6d6cbc9d67f9a3bf"
FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
WEIGHTS = Weights(REPOSITORY, REVISION, (FILE,))
INPUT = "x"
FEWEST_SAMPLES = SAMPLE_RATE // 5  # such models stride by up to 8 frames, then take a deviation, which needs two


class CamPlusPlus:
    """Several threads may call it at once."""

    def __init__(self, folder: Path | None, progress: ProgressHook) -> None:
        weights = WEIGHTS if folder is None else replace(WEIGHTS, files=(_model_file(folder),), folder=folder)
        path = _fetched(progress) if folder is None else folder / weights.files[0]
        self.model = weights.as_model("embedder")
        self._input = INPUT if folder is None else _input_name(path)
        self._session = Session(path)

    def __call__(self, samples: Samples) -> Floats:
        """An embedding of unit length."""
        features = filterbank(np.resize(samples, max(len(samples), FEWEST_SAMPLES)))
        features -= features.mean(axis=0)
        embedding = self._session(**{self._input: features[None]})[-1].ravel()
        length = np.linalg.norm(embedding)
        if not 0 < length < np.inf:  # some models divide by the deviation of silence
            return np.full_like(embedding, len(embedding) ** -0.5)
        return np.asarray(embedding / length, np.float32)


def is_cached() -> bool:
    return converted_folder(WEIGHTS, "copy").is_dir()


def _fetched(progress: ProgressHook) -> Path:
    def copy(source: Path, target: Path) -> None:
        shutil.copyfile(source / FILE, target / FILE)

    try:
        return converted(WEIGHTS, "copy", copy, progress) / FILE
    except ModelError as error:
        raise readvised(error, f"give a folder that holds {FILE} in --diarizer-model") from error


def _model_file(folder: Path) -> str:
    names = [path.name for path in folder.glob("[!.]*.onnx") if path.is_file()]
    if FILE in names:
        return FILE
    if len(names) != 1:
        raise ModelError(f"the embedder's folder {folder} must hold one .onnx file, and holds {len(names)}")
    return names[0]


def _input_name(path: Path) -> str:
    import onnx  # slow to import, and needed only for a folder

    try:
        graph = onnx.load(path, load_external_data=False).graph
    except Exception as error:  # from the file system or from protobuf
        raise ModelError(f"cannot read {path} as an ONNX model; copy it again") from error
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    match [[size.dim_value for size in value.type.tensor_type.shape.dim] for value in inputs]:
        case [[_, frames, bins]] if frames <= 0 and (bins <= 0 or bins == BINS):  # a free size is 0 or -1
            return str(inputs[0].name)
    raise ModelError(f"{path} is not a filterbank embedder: it must have one input, of shape [batch, frames, {BINS}]")
