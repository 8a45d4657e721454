"""Whether the networks run. Each check imports its own libraries, so that one broken library fails one check."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pcb_inspector.care.findings import REINSTALL, Finding, fault, sound, warning
from pcb_inspector.errors import DeviceError

if TYPE_CHECKING:
    from pcb_inspector.autoencoder.sessions import Device

_KNOWN_VERDICTS = {"board_01.jpg": "OK", "board_02.jpg": "NG"}
_CUDA = "CUDAExecutionProvider"
_MEND_CUDA = "Install NVIDIA's driver, with the CUDA and cuDNN that onnxruntime-gpu names; or use --device cpu."


def check_runtime(_: "Device") -> Iterator[Finding]:
    if wrong := _misjudged("cpu"):
        yield fault(wrong, REINSTALL)
    else:
        yield sound("the shipped models pass a good demo board and fail a bad one")


def check_device(device: "Device") -> Iterator[Finding]:
    from pcb_inspector.autoencoder.runtime import shipped_model
    from pcb_inspector.autoencoder.sessions import session
    from pcb_inspector.inspection.workers import CORES

    # isort: split

    import onnxruntime  # after `sessions`, which turns its telemetry off

    runtime = f"ONNX Runtime {onnxruntime.__version__}"
    try:
        on_cuda = _CUDA in session(shipped_model("namer"), device).get_providers()
    except DeviceError as error:
        yield fault(error, _MEND_CUDA if device == "cuda" else REINSTALL)
        return
    if on_cuda:
        yield fault(wrong, _MEND_CUDA) if (wrong := _misjudged(device)) else sound(f"{runtime} runs on CUDA")
    elif device == "auto" and _CUDA in onnxruntime.get_available_providers():
        yield warning(f"{runtime} is made for CUDA, but runs on the CPU", _MEND_CUDA)
    else:
        yield sound(f"{runtime} runs on the CPU; cores: {CORES}")


def check_teaching(device: "Device") -> Iterator[Finding]:
    import torch

    from pcb_inspector.autoencoder.encoding import CHANNELS, STRIDE_PX
    from pcb_inspector.autoencoder.fitting import torch_device
    from pcb_inspector.autoencoder.networks import CompactAutoencoder

    try:
        place = torch_device(device)
    except DeviceError as error:
        yield fault(error, "Install a CUDA build of torch, or use --device cpu.")
        return
    CompactAutoencoder().to(place)(torch.ones(2, CHANNELS, STRIDE_PX, STRIDE_PX, device=place)).sum().backward()
    yield sound(f"torch {torch.__version__} takes a training step on {place}")


def _misjudged(device: "Device") -> str | None:
    from pcb_inspector.autoencoder.runtime import open_inspector
    from pcb_inspector.demo import DEMO_BOARDS, SHIPPED_RECIPE
    from pcb_inspector.sources.folder import read_frame
    from pcb_inspector.store.recipes import load_recipe

    recipe = load_recipe(SHIPPED_RECIPE)
    inspector = open_inspector(replace(recipe.reference, model=None), device=device)  # not the recipe's own copy
    for name, known in _KNOWN_VERDICTS.items():
        found = inspector.inspect(read_frame(DEMO_BOARDS / name), recipe.threshold)
        if found.verdict != known:
            return f"the demo's {name} is {known}, but was judged {found.verdict} {found.reason or ''}".strip()
    return None
