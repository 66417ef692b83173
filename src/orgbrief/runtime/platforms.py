"""Which machines the locked packages have no build for. CI checks this against the package index."""

import sys

MODEL_GROUPS = ("model", "multilingual")
_NEWEST_PYTHON_WITH_MODEL = (3, 14)
_OLDEST_MACOS_WITH_MODEL = (14,)
_OLDEST_GLIBC_WITH_MODEL = (2, 28)


def why_no_build(group: str) -> str:
    """Why the group cannot be installed on this machine; "" where nothing is known to stand in its way."""
    if group not in MODEL_GROUPS:
        return ""
    import platform

    if sys.platform == "darwin":
        system, version = "macos", platform.mac_ver()[0]
    elif sys.platform == "linux":
        system, version = platform.libc_ver()
    else:
        system, version = sys.platform, ""
    if group == "multilingual" and (system, platform.machine()) == ("win32", "ARM64"):
        return "tiktoken has no build for Windows on Arm"
    lacking = model_lacks_build_for(system or "musl", version, platform.machine(), sys.version_info[:2])
    return f"onnxruntime has no build for {lacking}" if lacking else ""


def model_lacks_build_for(system: str, version: str, processor: str, python: tuple[int, int]) -> str:
    """The trait of a machine that rules the model out, or "". On Linux, `system` is the C library."""
    release = tuple(int(part) for part in version.split(".") if part.isdigit())
    if system == "macos" and processor == "x86_64":
        return "Intel Macs, or an Intel Python on Apple silicon"
    if system == "macos" and release < _OLDEST_MACOS_WITH_MODEL:
        return f"macOS before {_OLDEST_MACOS_WITH_MODEL[0]}"
    if system == "musl":
        return "Linux with musl, such as Alpine"
    if system == "glibc" and release < _OLDEST_GLIBC_WITH_MODEL:
        return "Linux with glibc before {}.{}".format(*_OLDEST_GLIBC_WITH_MODEL)
    if python > _NEWEST_PYTHON_WITH_MODEL:
        return "Python {}.{}; it has one for {}.{}".format(*python, *_NEWEST_PYTHON_WITH_MODEL)
    return ""
