"""Deals a dataset's source images into training, calibration and test, so that no patch's image is in two."""

import logging
from collections.abc import Sequence

import numpy as np

from pcb_inspector.autoencoder.trained import Split
from pcb_inspector.training.dataset_files import stem
from pcb_inspector.training.datasets import Sample
from pcb_inspector.training.labels import DatasetError

SHARES = (0.60, 0.15, 0.25)
_FEWEST = 4

_logger = logging.getLogger(__name__)


def split(samples: Sequence[Sample], seed: int, leave_out: Sequence[str] = ()) -> Split:
    """Each design and each kind of defect is dealt as evenly as its numbers allow."""
    left_out = tuple(sorted({design_named(name, samples) for name in leave_out}))
    distinct = list({sample.digest: sample for sample in samples if sample.design not in left_out}.values())
    if len(distinct) < _FEWEST:
        raise DatasetError(f"training needs at least {_FEWEST} different pairs, and there are {len(distinct)}")
    shuffled = [distinct[index] for index in np.random.default_rng(seed).permutation(len(distinct))]
    parts: tuple[dict[str, str], ...] = ({}, {}, {})
    for dealt, sample in enumerate(sorted(shuffled, key=_stratum), 1):
        shortfalls = [share * dealt - len(part) for share, part in zip(SHARES, parts, strict=True)]
        parts[int(np.argmax(shortfalls))][sample.name] = sample.digest
    return Split(seed=seed, training=parts[0], calibration=parts[1], test=parts[2], left_out_designs=left_out)


def unseen(samples: Sequence[Sample], dealt: Split) -> list[Sample]:
    """Without those that the model learned from or was calibrated on, also if renamed or saved again."""
    seen = dealt.training | dealt.calibration
    digests = set(seen.values())
    learned = {sample for sample in samples if sample.digest in digests}
    namesakes = {sample for sample in samples if sample.name in seen}
    if learned:
        learned |= namesakes
    elif namesakes:  # no file is the same, so this is another lot whose files are numbered alike
        _logger.warning("Pictures taken for new, though named as training pictures were: %d", len(namesakes))
    # Trained on as a pair, good/1.png was the target of bad/1.png.
    twins = {(design, stem(sample.image)) for sample in learned for design in (sample.design, "")}
    return [s for s in samples if s not in learned and (s.is_bad or (s.design, stem(s.image)) not in twins)]


def design_named(name: str, samples: Sequence[Sample]) -> str:
    """The paper's design 5 is the files' 05, and DeepPCB's group00041 holds 00041."""

    def plain(text: str) -> str:
        return text.strip().casefold().removeprefix("group").lstrip("0")

    designs = sorted({sample.design for sample in samples} - {""})
    found = [name] if name in designs else [design for design in designs if plain(design) == plain(name)]
    if len(found) != 1:
        raise DatasetError(f"the dataset has no design {name}; it has {', '.join(designs) or 'no named designs'}")
    return found[0]


def _stratum(sample: Sample) -> tuple[str, str]:
    return sample.design, str(sample.labels.defects[0].kind if sample.labels and sample.labels.defects else "")
