"""PCB Inspector: optical inspection of circuit boards, taught from good boards alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcb_inspector.api import inspect, teach
    from pcb_inspector.errors import InspectorError
    from pcb_inspector.inspection.values import Area, Call, CameraSettings, Inspection, Verdict
    from pcb_inspector.store.recipes import Recipe, load_recipe, revise
    from pcb_inspector.teaching.markup import Markup
    from pcb_inspector.training.evaluate import evaluate
    from pcb_inspector.training.train import train

__version__ = "0.3.0"
__all__ = [
    "Area",
    "Call",
    "CameraSettings",
    "Inspection",
    "InspectorError",
    "Markup",
    "Recipe",
    "Verdict",
    "evaluate",
    "inspect",
    "load_recipe",
    "revise",
    "teach",
    "train",
]

# Imported on first use, so that `pcb-inspector --help` loads neither numpy nor a network runtime.
_HOMES = {
    "Area": "inspection.values",
    "Call": "inspection.values",
    "CameraSettings": "inspection.values",
    "Inspection": "inspection.values",
    "InspectorError": "errors",
    "Markup": "teaching.markup",
    "Recipe": "store.recipes",
    "Verdict": "inspection.values",
    "evaluate": "training.evaluate",
    "inspect": "api",
    "load_recipe": "store.recipes",
    "revise": "store.recipes",
    "teach": "api",
    "train": "training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
