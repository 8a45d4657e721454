"""Finds a dataset's pictures, references and labels, in whichever of the known layouts it is."""

import hashlib
import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pcb_inspector.paths import as_text
from pcb_inspector.reading.files import read_file
from pcb_inspector.reading.pictures import LARGEST_PICTURE_BYTES
from pcb_inspector.training.dataset_files import Files, grouped, stem
from pcb_inspector.training.labels import DatasetError, Labels, read_labels

_GOOD, _BAD = {"good", "ok"}, {"bad", "ng", "defect", "defects", "defective"}
_DEFECTIVE = _BAD | {"input", "inputs"}
_CLEAN = _GOOD | {"clean", "reference", "references", "golden", "target", "targets"}

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Sample:
    """One source image."""

    name: str  # its path within the dataset
    image: Path
    design: str
    labels: Labels | None
    reference: Path | None = None  # the same view with no defect
    is_bad: bool = True

    @cached_property
    def digest(self) -> str:
        try:
            return hashlib.sha256(read_file(self.image, LARGEST_PICTURE_BYTES)).hexdigest()[:16]
        except (OSError, ValueError) as error:
            raise DatasetError(f"cannot read {self.image}: {getattr(error, 'strerror', error)}") from error


def find_pairs(root: Path) -> list[Sample]:
    """Defective pictures, each with its reference."""
    files = Files(root)
    if pairs := _published(files) or _paired_folders(files):
        return pairs
    for annotations in files.folders_named("annotations"):
        if any(map(_is_named_as_in_hripcb, files.with_suffix(".xml"))):
            _hripcb(Files(annotations.parent))  # names the reference that is missing
    raise DatasetError(
        f"{root} holds no pairs: expected HRIPCB (PCB_USED, images, Annotations), DeepPCB (*_test.jpg beside "
        "*_temp.jpg), or the folders defect and clean with like-named pictures"
    )


def find_boards(root: Path) -> list[Sample]:
    """Pictures known to be good or bad. Here good/ holds boards of its own, not the references of bad/."""
    files = Files(root)
    good, _ = files.sorted_into(_GOOD, _BAD)
    return _published(files) or (not good and _paired_folders(files)) or _sorted_boards(files)


def _published(files: Files) -> list[Sample]:
    """Each is read from its own folder, so that what lies round it in a download plays no part."""
    found = [(folder.parent, _hripcb) for folder in files.folders_named("pcb_used")]
    if _looks_like_deeppcb(files):
        found += [(folder, _deeppcb) for folder in files.folders_named("pcbdata") or [files.root]]
    if len(found) > 1:
        raise DatasetError(f"{files.root} holds more than one dataset: give the folder of one, such as {found[0][0]}")
    return [sample for folder, read in found for sample in read(Files(folder))]


def _hripcb(files: Files) -> list[Sample]:
    images, unmarred = files.sorted_into({"images"}, {"pcb_used"})  # not rotation/, which repeats them without labels
    references, labelled, samples = grouped(unmarred), files.voc_labels(images), []
    for image in images:
        design = image.stem.partition("_")[0]
        if not references[design.casefold()]:
            raise DatasetError(f"{image} has no reference: PCB_USED/{design}.JPG is missing")
        if (labels := labelled.get(image)) is None:
            raise DatasetError(f"{image} has no labels: {image.stem}.xml is missing from Annotations")
        reference = files.nearest(image, references[design.casefold()])
        samples.append(Sample(files.name(image), image, design, labels, reference, bool(labels.defects)))
    return samples


def _is_named_as_in_hripcb(path: Path) -> bool:
    """Such as Short/01_short_07.xml."""
    return stem(path).split("_", 1)[-1][:-3] == path.parent.name.casefold()


def _deeppcb(files: Files) -> list[Sample]:
    tests, templates, label_files = _deeppcb_files(files)
    references, labelled = (files.partners(tests, each, _pair_name) for each in (templates, label_files))
    samples = []
    for image in tests:
        for missing, found in (("reference {}_temp.jpg", references), ("label file {}.txt", labelled)):
            if image not in found:
                raise DatasetError(f"{image} has no {missing.format(_pair_name(image))}")
        samples.append(
            Sample(files.name(image), image, image.parent.name, read_labels(labelled[image]), references[image])
        )
    # A template alone is no fault: the publisher's own copy has one.
    if spare := set(label_files) - set(labelled.values()):
        raise DatasetError(f"the labels {min(spare)} have no picture {min(spare).stem}_test.jpg")
    return samples


def _looks_like_deeppcb(files: Files) -> bool:
    """Not by a name alone: good/low_temp.png is anybody's."""
    tests, templates, label_files = _deeppcb_files(files)
    return bool(label_files or set(map(_pair_name, tests)) & set(map(_pair_name, templates)))


def _deeppcb_files(files: Files) -> tuple[list[Path], list[Path], list[Path]]:
    """The defective pictures, their templates and their labels."""
    tests, templates = ([image for image in files.images if stem(image).endswith(end)] for end in ("_test", "_temp"))
    return tests, templates, [file for file in files.with_suffix(".txt") if stem(file.parent).endswith("_not")]


def _pair_name(path: Path) -> str:
    return stem(path).removesuffix("_test").removesuffix("_temp")


def _paired_folders(files: Files) -> list[Sample]:
    defective, clean = files.sorted_into(_DEFECTIVE, _CLEAN)
    if not defective or not clean:
        return []
    references = files.partners(defective, clean)
    if lonely := set(defective) - references.keys():
        raise DatasetError(f"{min(lonely)} has no clean picture of the same name")
    if lonely := set(clean) - set(references.values()):
        raise DatasetError(f"{min(lonely)} has no defective picture of the same name")
    labelled, designs = files.voc_labels(defective), _designs([*defective, *clean], _DEFECTIVE | _CLEAN)
    return [Sample(files.name(i), i, designs[i], labelled.get(i), references[i]) for i in defective]


def _sorted_boards(files: Files) -> list[Sample]:
    good, bad = map(set, files.sorted_into(_GOOD, _BAD))
    labelled = files.voc_labels(files.images, good)
    boxed = {image for image, labels in labelled.items() if labels.defects}
    if both := good & boxed:
        raise DatasetError(f"{min(both)} is among the good boards, but {labelled[min(both)].file} gives it defects")
    known = good | bad | labelled.keys()
    _check_the_rest([image for image in files.images if image not in known], known)
    designs, bad = _designs(list(known), _GOOD | _BAD), bad | boxed
    return [Sample(files.name(i), i, designs[i], labelled.get(i), None, i in bad) for i in files.images if i in known]


def _check_the_rest(unknown: Sequence[Path], known: Collection[Path]) -> None:
    """A picture among labelled ones has lost its labels. One elsewhere may be a golden image, or an earlier report."""
    folders = {image.parent for image in known}
    for image in unknown:
        if not known or image.parent in folders:
            raise DatasetError(f"{image} is not known as good or bad: put it in good/ or bad/, or give it VOC labels")
    if unknown:
        _logger.warning(
            "Pictures not tested, being neither good nor bad: %d, such as %r", len(unknown), str(unknown[0])
        )


def _designs(images: Sequence[Path], roles: Collection[str]) -> dict[Path, str]:
    """A design is a subfolder. Counted from the folder that holds them all, it is the same from any root above."""
    depth = len(Path(os.path.commonpath([image.parent for image in images])).parts)
    return {
        image: as_text("/".join(folder for folder in image.parts[depth:-1] if folder.casefold() not in roles))
        for image in images
    }
