"""Production on a thread of its own. It waits for boards, and the worker must stay free for orders."""

import threading
from collections.abc import Callable
from pathlib import Path

from pcb_inspector.gui.inspect.state import Origin, Way
from pcb_inspector.inspection.values import Inspection
from pcb_inspector.production import Production
from pcb_inspector.sources.camera.source import CameraSource
from pcb_inspector.sources.watched import WatchedFolder
from pcb_inspector.station import Station


class LiveRun:
    """Runs from the moment that it is made. It calls all of its functions on its own thread."""

    def __init__(
        self,
        origin: Origin,
        open_station: Callable[[], Station],
        began: Callable[["LiveRun"], None],
        recorded: Callable[[Station, Inspection, int], None],
        ended: Callable[["LiveRun"], None],
    ) -> None:
        self.production: Production | None = None
        self.camera: CameraSource | None = None
        self.error: Exception | None = None  # why it ended by itself
        self._origin, self._open_station = origin, open_station
        self._began, self._recorded, self._ended = began, recorded, ended
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name="production")
        self._thread.start()

    def finish(self) -> None:
        """Returns once every board that was triggered is recorded, and the source is released."""
        self._stopped = True  # first, so that either this thread or the other sees what the other has set
        if self.production:
            self.production.stop()
        self._thread.join()

    def _run(self) -> None:
        try:
            with self._open_station() as station:
                # Before it is entered, so that a stop ends the wait for a camera that does not answer.
                self.production = Production(station, self._source(station))
                if self._stopped:
                    self.production.stop()
                with self.production:
                    self._began(self)
                    for trigger, (_, inspection) in enumerate(self.production.run(), start=1):
                        self._recorded(station, inspection, trigger)
        except Exception as error:  # whatever it was, the operator must know
            self.error = error
        self._ended(self)

    def _source(self, station: Station) -> CameraSource | WatchedFolder:
        origin = self._origin
        if origin.way is Way.WATCH:
            return WatchedFolder(Path(origin.place), station.log.has_seen)
        producers = tuple(dict.fromkeys((*origin.producers, *station.settings.station.producers)))
        self.camera = CameraSource(origin.place, origin.trigger, producers=producers, line=origin.line)
        return self.camera
