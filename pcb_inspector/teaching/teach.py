import numpy as np
from pcb_inspector.inspection.values import Reference
from pcb_inspector.teaching.report import *
from pcb_inspector.teaching.stack import *
def teach(frames, *, quick=False, device="auto", progress=lambda stage, share: None):
    progress("Aligning the good boards", 0.0)
    boards, left = stack(frames)
    g = golden_of([b.pixels for b in boards])
    progress("Done", 1.0)
    return Taught(Reference(g, mask_of(boards), np.full((g.shape[0]//4, g.shape[1]//4), 2.5, np.float32)), TeachReport(tuple(b.source for b in boards), tuple(left), (), False, False, (0.3,), 8.0))
