"""Finds a dataset's pictures, references and labels, in whichever of the known layouts it is."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.training.labels import DatasetError, Labels, read_labels

_DEFECT_FOLDERS = ("defect", "defects", "defective", "bad", "ng", "input", "inputs")
_CLEAN_FOLDERS = ("clean", "reference", "references", "golden", "target", "targets", "good", "ok")
_GOOD, _BAD = {"good", "ok"}, {"bad", "ng", "defect", "defects", "defective"}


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
            return hashlib.sha256(self.image.read_bytes()).hexdigest()[:16]
        except OSError as error:
            raise DatasetError(f"cannot read {self.image}: {error.strerror}") from error


def find_pairs(root: Path) -> list[Sample]:
    """Defective pictures, each with its reference."""
    files = _Files(root)
    if pairs := _hripcb(files) or _deeppcb(files) or _paired_folders(files, _CLEAN_FOLDERS):
        return pairs
    raise DatasetError(
        f"{root} holds no pairs: expected HRIPCB (PCB_USED, images, Annotations), DeepPCB (*_test.jpg beside "
        "*_temp.jpg), or the folders defect and clean with like-named pictures"
    )


def find_boards(root: Path) -> list[Sample]:
    """Pictures known to be good or bad. Here good/ holds boards of its own, not the references of bad/."""
    files = _Files(root)
    references = [name for name in _CLEAN_FOLDERS if name not in _GOOD]
    return _hripcb(files) or _deeppcb(files) or _paired_folders(files, references) or _sorted_boards(files)


class _Files:
    """A dataset's files. Names are matched whatever their letter case."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise DatasetError(f"the dataset {root} is not a folder")
        source = FolderSource([root])
        self.root, self.images = root, source.images
        self.others = [path for path in source.passed_over if not path.name.startswith("._")]
        self._voc = _by_stem(path for path in self.others if path.suffix.lower() == ".xml")

    def name(self, path: Path) -> str:
        return as_text(path.relative_to(self.root).as_posix())

    def folders(self, path: Path) -> list[str]:
        return [part.casefold() for part in path.relative_to(self.root).parts[:-1]]

    def images_under(self, names: Iterable[str]) -> list[Path]:
        return [image for image in self.images if set(names) & set(self.folders(image))]

    def voc_labels(self, image: Path) -> Labels | None:
        found = self._voc[image.stem.casefold()]
        return read_labels(self.nearest(image, found)) if found else None

    def check_labels_have_images(self, images: Iterable[Path]) -> None:
        for stem in sorted(self._voc.keys() - {image.stem.casefold() for image in images}):
            if self._voc[stem]:
                raise DatasetError(f"the labels {self._voc[stem][0]} have no picture")

    def nearest(self, image: Path, candidates: list[Path]) -> Path:
        """Of like-named files, the one whose folders are most like the image's."""
        likeness = [len(set(self.folders(image)) & set(self.folders(other))) for other in candidates]
        best = [other for other, like in zip(candidates, likeness, strict=True) if like == max(likeness)]
        if len(best) > 1:
            raise DatasetError(f"both {best[0]} and {best[1]} could belong to {image}")
        return best[0]


def _hripcb(files: _Files) -> list[Sample]:
    references = _by_stem(files.images_under(["pcb_used"]))
    if not references and not any("annotations" in files.folders(path) for path in _hripcb_named(files.others)):
        return []
    samples = []
    for image in files.images_under(["images"]):  # not rotation/, which repeats them without labels
        design = image.stem.partition("_")[0]
        if not references[design.casefold()]:
            raise DatasetError(f"{image} has no reference: PCB_USED/{design}.JPG is missing")
        if (labels := files.voc_labels(image)) is None:
            raise DatasetError(f"{image} has no labels: {image.stem}.xml is missing from Annotations")
        reference = files.nearest(image, references[design.casefold()])
        samples.append(Sample(files.name(image), image, design, labels, reference, bool(labels.defects)))
    files.check_labels_have_images(sample.image for sample in samples)
    return samples


def _hripcb_named(paths: Iterable[Path]) -> list[Path]:
    """Such as Short/01_short_07.xml: HRIPCB is known by these even when its references are missing."""
    return [path for path in paths if path.stem.casefold().split("_", 1)[-1][:-3] == path.parent.name.casefold()]


def _deeppcb(files: _Files) -> list[Sample]:
    tests, templates = (
        _by_stem((image for image in files.images if image.stem.casefold().endswith(ending)), ending)
        for ending in ("_test", "_temp")
    )
    lines = _by_stem(path for path in files.others if path.parent.name.casefold().endswith("_not"))
    if not templates and not lines:
        return []
    samples = []
    for stem, images in tests.items():
        for image in images:
            for kind, found in ((f"reference {stem}_temp.jpg", templates), (f"label file {stem}.txt", lines)):
                if not found[stem]:
                    raise DatasetError(f"{image} has no {kind}")
            labels, reference = read_labels(files.nearest(image, lines[stem])), files.nearest(image, templates[stem])
            samples.append(Sample(files.name(image), image, image.parent.name, labels, reference, bool(labels.defects)))
    # A template alone is no fault: the publisher's own copy has one.
    for stem in sorted(lines.keys() - tests.keys()):
        raise DatasetError(f"the labels {lines[stem][0]} have no picture {stem}_test.jpg")
    return samples


def _paired_folders(files: _Files, clean_folders: Iterable[str]) -> list[Sample]:
    defective, clean = files.images_under(_DEFECT_FOLDERS), files.images_under(clean_folders)
    if not defective or not clean:
        return []
    references, samples = _by_stem(clean), []
    for image in defective:
        if not references[image.stem.casefold()]:
            raise DatasetError(f"{image} has no clean picture of the same name")
        reference, labels = files.nearest(image, references[image.stem.casefold()]), files.voc_labels(image)
        design = "/".join(part for part in files.name(image).split("/")[:-1] if part.casefold() not in _DEFECT_FOLDERS)
        samples.append(Sample(files.name(image), image, design, labels, reference, not labels or bool(labels.defects)))
    for reference in sorted(set(clean) - {sample.reference for sample in samples}):
        raise DatasetError(f"{reference} has no defective picture of the same name")
    files.check_labels_have_images(defective)
    return samples


def _sorted_boards(files: _Files) -> list[Sample]:
    samples, namesakes = [], _by_stem(files.images)
    for image in files.images:
        good, bad = (bool(names & set(files.folders(image))) for names in (_GOOD, _BAD))
        labels = files.voc_labels(image)
        if labels and files.nearest(labels.file, _owners(files, labels, namesakes[image.stem.casefold()])) != image:
            labels = None  # good/1.png does not take the boxes of bad/1.png
        if good == bad and (good or labels is None):
            raise DatasetError(f"{image} is not known as good or bad: put it in good/ or bad/, or give it VOC labels")
        if good and labels and labels.defects:
            raise DatasetError(f"{image} is among the good boards, but {labels.file} gives it defects")
        samples.append(Sample(files.name(image), image, "", labels, None, bad or bool(labels and labels.defects)))
    files.check_labels_have_images(files.images)
    return samples


def _owners(files: _Files, labels: Labels, images: list[Path]) -> list[Path]:
    """Boxes belong to a board that is not a good one, if there is a choice."""
    return [image for image in images if labels.defects and not _GOOD & set(files.folders(image))] or images


def _by_stem(paths: Iterable[Path], ending: str = "") -> defaultdict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        found[path.stem.casefold().removesuffix(ending)].append(path)
    return found
