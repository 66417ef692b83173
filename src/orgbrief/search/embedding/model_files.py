"""The embedding model's files: where they come from, and where they are kept."""

import os
from importlib import invalidate_caches
from importlib.util import find_spec

from orgbrief.errors import OrgbriefError
from orgbrief.runtime import paths

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_PACKAGES = ("numpy", "onnxruntime", "tokenizers")


class ModelError(OrgbriefError):
    """The model cannot be had. Keywords serve without it."""


def path_of(name: str) -> str:
    return os.path.join(paths.cache_folder(), "models", REVISION, name)


def is_ready() -> bool:
    return all(os.path.exists(path_of(name)) for name in _SHA256) and _has_packages()


def fetch() -> None:
    """Downloads each file that is missing or damaged."""
    if not _has_packages():
        raise ModelError("the model's packages are not installed yet")
    for name in _SHA256:
        if not _is_sound(path_of(name), name):
            _download(name)


def _has_packages() -> bool:
    if all(map(find_spec, _PACKAGES)):
        return True
    invalidate_caches()  # the launcher may install them while a server runs
    return False


def _is_sound(path: str, name: str) -> bool:
    import hashlib

    if not os.path.exists(path):
        return False
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]


def _download(name: str) -> None:
    import tempfile

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download

    with tempfile.TemporaryDirectory(dir=paths.made_in_cache("models")) as scratch:
        try:
            # The model is public, so the user's token is not sent.
            path = hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=scratch, token=False)
        except Exception as error:
            cause = str(error).partition("\n")[0][:200]
            raise ModelError(f"the model {REPOSITORY} could not be downloaded ({cause})") from None
        if not _is_sound(path, name):
            raise ModelError(f"what was downloaded as {REPOSITORY} is not that model")
        os.makedirs(os.path.dirname(path_of(name)), exist_ok=True)
        os.replace(path, path_of(name))
