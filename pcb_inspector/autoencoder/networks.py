"""The networks' layers. `weights` saves and loads them; `runtime` runs them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pcb_inspector.autoencoder.encoding import CHANNELS, CLOSE_UP_CHANNELS, CLOSE_UP_PX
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


class PaperAutoencoder(nn.Module):
    """Table 2 of Kim et al. (2021), the yardstick for speed. They name no output activation; ours is a sigmoid."""

    def __init__(self) -> None:
        super().__init__()
        widths = [(3, 64, 5), (64, 64, 5), (64, 128, 3), (128, 128, 3)]
        self.encoder = nn.ModuleList(Layer(*width) for width in widths)
        self.conv5, self.conv6 = Layer(128, 128), Layer(128, 128)
        self.conv7, self.conv8 = Layer(128, 64, 5), Layer(64, 64, 5)
        self.conv9 = nn.Conv2d(64, 3, 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        skips, features = [], image
        for layer in self.encoder:
            skips.append(layer(features))
            features = functional.max_pool2d(skips[-1], 2)
        features = self.conv6(_doubled(self.conv5(features)))
        features = self.conv7(_doubled(features) + skips[2])
        features = self.conv8(_doubled(features) + skips[1])
        return torch.sigmoid(self.conv9(_doubled(features) + skips[0]))
