"""The four charts."""

from PySide6.QtWidgets import QGridLayout, QWidget

from pcb_inspector.gui.records.defect_charts import ParetoChart, PlacesChart
from pcb_inspector.gui.records.queries import Figures
from pcb_inspector.gui.records.time_charts import DriftChart, YieldChart
from pcb_inspector.gui.widgets.controls import GAP_PX


class ChartsPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figures: Figures | None = None
        self.yields, self.pareto, self.drift, self.places = YieldChart(), ParetoChart(), DriftChart(), PlacesChart()
        self._charts = (self.yields, self.pareto, self.drift, self.places)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GAP_PX)
        for place, chart in enumerate(self._charts):
            grid.addWidget(chart, *divmod(place, 2))
        for line in range(2):
            grid.setRowStretch(line, 1)
            grid.setColumnStretch(line, 1)

    def show_figures(self, figures: Figures) -> None:
        self.figures = figures
        for chart in self._charts:
            chart.show_figures(figures)
        self.setEnabled(True)
