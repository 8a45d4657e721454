"""How one board is drawn in the gallery."""

from PySide6.QtCore import QCoreApplication, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QTransform

from pcb_inspector.gui import theme
from pcb_inspector.gui.review.judging import Judged
from pcb_inspector.gui.review.thumbnails import Thumbnail
from pcb_inspector.gui.review.words import LABEL_ICONS, disagreement_words, label_words
from pcb_inspector.gui.widgets.layers import box_rect
from pcb_inspector.gui.words import score_words
from pcb_inspector.paths import as_text

TEXT_PX = 64  # under the picture
_LINE_PX = 19
_SYMBOL_PX = 15
_MOST_MARKERS = 20
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def paint_tile(
    painter: QPainter, cell: QRectF, judged: Judged, thumbnail: Thumbnail | None, threshold: float, *, chosen: bool
) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    card = cell - QMarginsF(3, 3, 3, 3)
    if chosen:
        painter.setPen(QPen(QColor(theme.DATA), 2))
        painter.setBrush(QColor(theme.CHOSEN))
        painter.drawRoundedRect(card, 4, 4)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inside = card - QMarginsF(4, 4, 4, 2)
    frame = inside - QMarginsF(0, 0, 0, TEXT_PX - 2)
    _paint_picture(painter, frame, judged, thumbnail, threshold)
    line = QRectF(inside.left(), frame.bottom() + 3, inside.width(), _LINE_PX)
    name = as_text(judged.board.path.name)
    painter.setPen(QColor(theme.TEXT if chosen else theme.MUTED))
    shortened = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(line.width()))
    painter.drawText(line.translated(0, _LINE_PX), _LEFT, shortened)
    _paint_label(painter, line.translated(0, 2 * _LINE_PX), judged)
    _paint_verdict(painter, line, judged)


def _paint_picture(
    painter: QPainter, frame: QRectF, judged: Judged, thumbnail: Thumbnail | None, threshold: float
) -> None:
    painter.fillRect(frame, QColor(theme.CANVAS))
    if thumbnail is None:
        return
    if thumbnail.image.isNull():
        place = QRectF(0, 0, 32, 32)
        place.moveCenter(frame.center())
        theme.icon("image-broken-variant", theme.DISABLED).paint(painter, place.toRect())
        return
    place = QRectF(frame)
    place.setSize(QSizeF(thumbnail.image.size()).scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(frame.center())
    painter.drawImage(place, thumbnail.image)
    if judged.board.result:
        scale = max(place.width(), place.height()) / thumbnail.frame_side_px
        to_tile = QTransform(scale, 0, 0, scale, place.left(), place.top())
        calls = judged.board.result.calls(threshold)[:_MOST_MARKERS]
        markers = [to_tile.mapRect(box_rect(call.box)) + QMarginsF(3, 3, 3, 3) for call in calls]
        for colour, width_px in ((theme.CANVAS, 3), (theme.PREVIEW if judged.flipped else theme.BAD, 1.5)):
            painter.setPen(QPen(QColor(colour), width_px))
            painter.drawRects(markers)


def _paint_label(painter: QPainter, line: QRectF, judged: Judged) -> None:
    if judged.label:
        text = disagreement_words(judged.disagreement) if judged.disagreement else label_words(judged.label)
        paper, ink = (theme.WARNING, theme.CANVAS) if judged.disagreement else (theme.LINE, theme.TEXT)
        painter.fillRect(line, QColor(paper))
        _paint_word(painter, line - QMarginsF(4, 0, 0, 0), theme.icon(LABEL_ICONS[judged.label], ink), text, ink)


def _paint_verdict(painter: QPainter, line: QRectF, judged: Judged) -> None:
    result = judged.board.result
    if result is None or judged.verdict is None:
        waiting = QCoreApplication.translate("Tile", "Waiting")
        _paint_word(painter, line, theme.icon("timer-sand", theme.MUTED), waiting, theme.MUTED)
        return
    if result.score is not None:
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(line, _RIGHT, score_words(result.score))
    font = painter.font()
    font.setBold(True)
    painter.setFont(font)
    colour, word = theme.VERDICT_COLOURS[judged.verdict], judged.verdict.value
    if judged.flipped:
        colour, word = theme.PREVIEW, QCoreApplication.translate("Tile", "now {0}").format(word)
    _paint_word(painter, line, theme.verdict_icon(judged.verdict, colour), word, colour)


def _paint_word(painter: QPainter, line: QRectF, symbol: QIcon, word: str, colour: str) -> None:
    symbol.paint(painter, QRectF(line.left(), line.center().y() - _SYMBOL_PX / 2, _SYMBOL_PX, _SYMBOL_PX).toRect())
    painter.setPen(QColor(colour))
    painter.drawText(line - QMarginsF(_SYMBOL_PX + 4, 0, 0, 0), _LEFT, word)
