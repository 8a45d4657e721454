"""A dataset's files, and which of them belong together. Names are matched whatever their letter case."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from pcb_inspector.paths import as_text
from pcb_inspector.sources.folder import FolderSource
from pcb_inspector.training.labels import DatasetError, Labels, is_voc, read_labels


def stem(path: Path) -> str:
    return path.stem.casefold()


def grouped(paths: Iterable[Path], key: Callable[[Path], str] = stem) -> defaultdict[str, list[Path]]:
    found = defaultdict(list)
    for path in paths:
        found[key(path)].append(path)
    return found


class Files:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise DatasetError(f"the dataset {root} is not a folder")
        source = FolderSource([root])
        self.root, self.images = root, source.images
        self._others = [path for path in source.passed_over if not path.name.startswith("._")]
        # For each file, the folders that lead to it from the root.
        self.folders = {
            path: [part.casefold() for part in path.relative_to(root).parts[:-1]]
            for path in (*self.images, *self._others)
        }

    def name(self, path: Path) -> str:
        return as_text(path.relative_to(self.root).as_posix())

    def with_suffix(self, suffix: str) -> list[Path]:
        return [path for path in self._others if path.suffix.lower() == suffix]

    def folders_named(self, name: str) -> list[Path]:
        within = ((path, folders[::-1]) for path, folders in self.folders.items() if name in folders)
        return sorted({path.parents[outwards.index(name)] for path, outwards in within})

    def sorted_into(self, one: Collection[str], other: Collection[str]) -> tuple[list[Path], list[Path]]:
        """The pictures in folders of the one set of names, and of the other. In defects/clean/, the innermost tells."""
        ones, others = list[Path](), list[Path]()
        for image in self.images:
            if named := [folder for folder in self.folders[image] if folder in one or folder in other]:
                (ones if named[-1] in one else others).append(image)
        return ones, others

    def partners(
        self, images: Iterable[Path], candidates: Iterable[Path], key: Callable[[Path], str] = stem
    ) -> dict[Path, Path]:
        """Each picture's like-named candidate, if it has one. test/clean/1.png never stands in for train/'s."""
        namesakes, offers = grouped(images, key), defaultdict(list)
        for candidate in candidates:
            for image in self._most_alike(candidate, namesakes[key(candidate)]):
                offers[image].append(candidate)
        return {image: self.nearest(image, offered) for image, offered in offers.items()}

    def voc_labels(self, images: Iterable[Path], good: Collection[Path] = ()) -> dict[Path, Labels]:
        """A file labels one picture alone, and boxes go to a `good` one only if it has no namesake."""
        namesakes = grouped(images)
        offers: dict[Path, dict[Path, Labels]] = defaultdict(dict)
        for file in self.with_suffix(".xml"):
            if owners := namesakes[stem(file)]:
                labels = read_labels(file)
                owners = [image for image in owners if labels.defects and image not in good] or owners
                offers[self.nearest(file, owners)][file] = labels
            elif is_voc(file):
                raise DatasetError(f"the labels {file} have no picture")
        return {image: offered[self.nearest(image, list(offered))] for image, offered in offers.items()}

    def nearest(self, path: Path, candidates: Sequence[Path]) -> Path:
        best = self._most_alike(path, candidates)
        if len(best) > 1:
            raise DatasetError(f"both {best[0]} and {best[1]} could belong to {path}")
        return best[0]

    def _most_alike(self, path: Path, candidates: Sequence[Path]) -> list[Path]:
        """Those that share the most folder names with it."""
        own = set(self.folders[path])
        likeness = [len(own.intersection(self.folders[other])) for other in candidates]
        most = max(likeness, default=0)
        return [other for other, like in zip(candidates, likeness, strict=True) if like == most]
