"""The networks' layers. `weights` saves and loads them; `runtime` runs them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pcb_inspector.autoencoder.close_ups import CLOSE_UP_CHANNELS, CLOSE_UP_PX
from pcb_inspector.autoencoder.encoding import CHANNELS
from pcb_inspector.inspection.values import CELL_PX, Kind


class Layer(nn.Module):
    """Convolution, batch normalisation and ReLU. The normalisation is folded away once it has done its work."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - stride + 1) // 2)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.norm(self.conv(features)))

    def fold(self) -> None:
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv = nn.utils.fuse_conv_bn_eval(self.conv.eval(), self.norm.eval())
            self.norm = nn.Identity()


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class CompactAutoencoder(nn.Module):
    """The golden-guided skip-connected autoencoder.

    For each cell of the board it gives four values: the log-odds that the cell needs restoring, and the BGR
    correction that turns the golden image into this board as it should be. The golden image is thus the outermost
    skip connection, and carries the fine detail that would be costly to decode.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Layer(CHANNELS, 32, CELL_PX + 2, CELL_PX), Layer(32, 16, 1), Layer(16, 16))
        self.middle = nn.Sequential(Layer(16, 32, stride=2), Layer(32, 32))
        self.coarse = nn.Sequential(Layer(32, 48, stride=2), Layer(48, 48), Layer(48, 32, 1))
        self.middle_up = nn.Sequential(Layer(32, 32), Layer(32, 16, 1))
        self.fine_up = Layer(16, 16)
        self.head = nn.Conv2d(16, 4, 1)
        with torch.no_grad():
            self.head.bias.copy_(torch.tensor([-3.0, 0, 0, 0]))  # type: ignore[union-attr]

    def forward(self, encoded: Tensor) -> Tensor:
        fine = self.fine(encoded)
        middle = self.middle(fine)
        middle = self.middle_up(middle + _doubled(self.coarse(middle)))
        cells: Tensor = self.head(self.fine_up(fine + _doubled(middle)))
        return cells


class ScreenNetwork(nn.Module):
    """Looks at a board at half size. For each of its cells: the log-odds that the autoencoder would find something."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Layer(CHANNELS, 32, CELL_PX, CELL_PX), Layer(32, 16, 1), Layer(16, 16))
        self.middle = nn.Sequential(Layer(16, 16, stride=2), Layer(16, 16))
        self.fine_up = Layer(16, 16, 1)
        self.head = nn.Conv2d(16, 1, 1)
        nn.init.constant_(self.head.bias, -3)  # type: ignore[arg-type]

    def forward(self, encoded: Tensor) -> Tensor:
        fine = self.fine(encoded)
        cells: Tensor = self.head(self.fine_up(fine + _doubled(self.middle(fine))))
        return cells


class Namer(nn.Sequential):
    """Tells a mark's kind from a close-up of it. It has no say in the verdict."""

    def __init__(self) -> None:
        super().__init__(
            Layer(CLOSE_UP_CHANNELS, 32, 4, 2),
            Layer(32, 48, stride=2),
            Layer(48, 48),
            Layer(48, 64, stride=2),
            nn.Flatten(),
            nn.Linear(64 * (CLOSE_UP_PX // 8) ** 2, 96),
            nn.ReLU(),
            nn.Linear(96, len(Kind)),
        )


class UnguidedCompactAutoencoder(nn.Module):
    """The compact design for a board alone. With no golden image to lean on, it is wider and sees further.

    It gives the restored BGR pixels, board + gate x (clean - board), and then the gate's log-odds.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(Layer(3, 48, CELL_PX + 2, CELL_PX), Layer(48, 32, 1), Layer(32, 32))
        self.middle = nn.Sequential(Layer(32, 64, stride=2), Layer(64, 64))
        self.coarse = nn.Sequential(Layer(64, 96, stride=2), Layer(96, 96), Layer(96, 96), Layer(96, 64, 1))
        self.middle_up = nn.Sequential(Layer(64, 64), Layer(64, 32, 1))
        self.fine_up = Layer(32, 32)
        self.gate, self.clean = nn.Conv2d(32, CELL_PX**2, 1), nn.Conv2d(32, 3 * CELL_PX**2, 1)
        nn.init.constant_(self.gate.bias, -4)  # type: ignore[arg-type]

    def forward(self, board: Tensor) -> Tensor:
        fine = self.fine(board - 0.5)
        middle = self.middle(fine)
        middle = self.middle_up(middle + _doubled(self.coarse(middle)))
        fine = self.fine_up(fine + _doubled(middle))
        log_odds, clean = (functional.pixel_shuffle(head(fine), CELL_PX).float() for head in (self.gate, self.clean))
        return torch.cat([board + torch.sigmoid(log_odds) * (0.5 + clean / 4 - board), log_odds], 1)


class PaperAutoencoder(nn.Module):
    """Table 2 of Kim et al. (2021), or its twin without skips. They name no output activation; ours is a sigmoid."""

    def __init__(self, *, skips: bool = True) -> None:
        super().__init__()
        self.skips = skips
        self.conv1, self.conv2 = Layer(3, 64, 5), Layer(64, 64, 5)
        self.conv3, self.conv4 = Layer(64, 128), Layer(128, 128)
        self.conv5, self.conv6 = Layer(128, 128), Layer(128, 128)
        self.conv7, self.conv8 = Layer(128, 64, 5), Layer(64, 64, 5)
        self.conv9 = nn.Conv2d(64, 3, 3, padding=1)
        self.pool, self.upsample = nn.MaxPool2d(2), nn.Upsample(scale_factor=2.0)

    def forward(self, board: Tensor) -> Tensor:
        encoded, features = [], board
        for layer in (self.conv1, self.conv2, self.conv3, self.conv4):
            encoded.append(layer(features))
            features = self.pool(encoded[-1])
        features = self.conv6(self.upsample(self.conv5(features)))
        for conv, skip in zip((self.conv7, self.conv8, self.conv9), encoded[2::-1], strict=True):
            features = self.upsample(features)
            features = conv(features + skip if self.skips else features)
        return torch.sigmoid(features.float())
