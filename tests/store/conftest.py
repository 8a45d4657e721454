import numpy as np
import pytest

from pcb_inspector.autoencoder.runtime import shipped_model
from pcb_inspector.inspection.values import Call, Inspection, Kind, Reference
from pcb_inspector.teaching.report import LeftOut, Taught, TeachReport


@pytest.fixture
def make_taught():
    def make(seed=0):
        rng = np.random.default_rng(seed)
        golden, exemplar = (rng.integers(0, 256, shape, dtype=np.uint8) for shape in [(24, 32, 3), (6, 8, 3)])
        tolerance = rng.uniform(1, 2, (6, 8)).astype(np.float32)
        mask = np.full((24, 32), 255, np.uint8)
        model = shipped_model("base") + b"\x1a\x01%d" % seed  # another producer version, and so another file
        reference = Reference(golden, mask, tolerance, model, (exemplar,), 2 * tolerance)
        report = TeachReport(
            boards=("기판 1.png",),
            left_out=(LeftOut("2.png", "it is of another product"),),
            warnings=("too few boards",),
            fine_tuned=True,
            parts_move=np.True_,
            good_scores=(0.5, np.float32(0.625)),
            smallest_defect_px=6.0,
        )
        return Taught(reference, report)

    return make


@pytest.fixture
def ng():
    """One call and one weaker candidate, with numpy numbers, as the chain may give them."""
    box = tuple(np.array([200, 120, 216, 136]))
    call = Call(box, (100, 60, 116, 76), np.float32(2.5), Kind.SHORT, 16.0, np.float32(8), 100.0, 0.8, 0.4, 0.25)
    weak = Call((1, 1, 5, 5), (1, 1, 5, 5), 0.5, Kind.OTHER, 4.0, 4.0, 16.0)
    return Inspection("lot/1.png", 1.0, 12.5, np.float32(2.5), (call, weak))
