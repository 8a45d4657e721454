"""One inspection as a JSON line, or as lines for a reader."""

import json
import sys
from pathlib import Path

from pcb_inspector.cli.terminal import counted, escaped, say
from pcb_inspector.inspection.values import Call, Inspection
from pcb_inspector.paths import as_text
from pcb_inspector.store.records import call_fields, score_text

CALLS_LISTED = 10  # for a reader; the JSON line and the log hold them all


def print_json(inspection: Inspection, overlay: Path | None, *, in_production: bool) -> None:
    fields: dict[str, object] = {"image": inspection.source, "verdict": inspection.verdict}
    if inspection.score is None:
        fields["reason"] = inspection.reason
    else:
        fields |= {
            "score": float(inspection.score),  # not rounded, or an OK board could show the threshold's own value
            "threshold": inspection.threshold,
            "elapsed_ms": round(inspection.elapsed_ms, 1),
            "defects": [call_fields(call) for call in inspection.calls],
        }
    if in_production:
        fields["record_id"] = inspection.record_id
    if inspection.serial:
        fields["serial"] = inspection.serial
    if overlay:
        fields["overlay"] = as_text(overlay)
    # As bytes, so that it is UTF-8 whatever the console's encoding.
    sys.stdout.buffer.write(escaped(json.dumps(fields, ensure_ascii=False)).encode() + b"\n")
    sys.stdout.buffer.flush()


def print_text(inspection: Inspection) -> None:
    calls = inspection.calls
    outcome = inspection.reason if inspection.score is None else f"score {score_text(inspection.score)}"
    serial = f" ({inspection.serial})" if inspection.serial else ""
    say(f"{inspection.verdict:<5}  {inspection.source}{serial}: {outcome}")
    for number, call in enumerate(calls[:CALLS_LISTED], start=1):
        say(f"{number:9}. {_describe(call)}")
    if len(calls) > CALLS_LISTED:
        say(f"{'':8}and {counted(len(calls) - CALLS_LISTED, 'weaker call')}")


def _describe(call: Call) -> str:
    x0, y0, x1, y1 = call.box
    size = f"{call.length_px:.0f} x {call.width_px:.0f} px"
    if call.length_mm is not None:
        size += f" ({call.length_mm:.2f} x {call.width_mm:.2f} mm)"
    return (
        f"{call.kind.replace('_', ' ')} at ({(x0 + x1) // 2}, {(y0 + y1) // 2}), {size}, score {score_text(call.score)}"
    )
