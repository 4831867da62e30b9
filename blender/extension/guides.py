"""The lines and labels that show a KMP, in the game's coordinates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

import kcol

from .settings import Settings
from .space import Points

Color = tuple[float, float, float, float]

ENEMY_ROUTE = (1.0, 0.25, 0.2, 1.0)
ITEM_ROUTE = (0.2, 1.0, 0.3, 1.0)
CHECKPOINT = (0.25, 0.55, 1.0, 1.0)
KEY_CHECKPOINT = (1.0, 0.3, 1.0, 1.0)
SECTOR = (0.25, 0.55, 1.0, 0.4)
RESPAWN = (1.0, 0.9, 0.1, 1.0)
START = (1.0, 1.0, 1.0, 1.0)

ARROW_LENGTH = 900


@dataclass(frozen=True)
class Guide:
    """Things of one kind."""

    color: Color
    lines: Points
    """The two ends of each line, of shape `(n, 2, 3)`."""
    labels: dict[int, Points]
    """Where each thing is, by its index in the KMP."""


def guides(kmp: kcol.Kmp, settings: Settings) -> list[Guide]:
    """Draw the parts of a KMP that are to be shown."""
    shown = []
    if settings.show_checkpoints:
        shown += _checkpoints(kmp)
    if settings.show_routes:
        shown += [_route(ITEM_ROUTE, kmp.item_route), _route(ENEMY_ROUTE, kmp.enemy_route)]
    if settings.show_respawns:
        shown += [_arrows(RESPAWN, kmp.respawns), _arrows(START, kmp.starts)]
    return shown


def _rows(points: ArrayLike, *shape: int) -> Points:
    return np.array(points, np.float32).reshape(-1, *shape)


def _route(color: Color, points: list[kcol.Waypoint]) -> Guide:
    lines = [(point.position, points[index].position) for point in points for index in point.next]
    return Guide(color, _rows(lines, 2, 3), dict(enumerate(_rows([point.position for point in points], 3))))


def _arrows(color: Color, poses: list[kcol.KmpPose]) -> Guide:
    tails = _rows([pose.position for pose in poses], 3)
    shafts = _rows([pose.forward for pose in poses], 3) * ARROW_LENGTH
    tips, sideways = tails + shafts, np.cross(shafts, [0, 1, 0])
    ends: list[ArrayLike] = [tails, tips - shafts / 3 + sideways / 4, tips - shafts / 3 - sideways / 4]
    lines = np.array([np.stack([end, tips], axis=1) for end in ends])
    return Guide(color, _rows(lines, 2, 3), dict(enumerate(tails)))


def _checkpoints(kmp: kcol.Kmp) -> list[Guide]:
    lines = _rows([[(x, 0, z) for x, z in each.ends] for each in kmp.checkpoints], 2, 3)
    # A checkpoint has no height, so it takes that of the route's nearest point.
    if kmp.enemy_route:
        route = _rows([point.position for point in kmp.enemy_route], 3)
        distances = np.linalg.norm((lines.mean(axis=1)[:, None] - route)[..., ::2], axis=-1)
        lines[..., 1] = route[distances.argmin(axis=1), 1:2]

    def guide(color: Color, is_key: bool) -> Guide:
        indices = [index for index, each in enumerate(kmp.checkpoints) if (each.key is not None) == is_key]
        return Guide(color, lines[indices], {index: lines[index, 0] for index in indices})

    links = [(index, following) for index, each in enumerate(kmp.checkpoints) for following in each.next]
    sides = _rows([lines[[index, following], end] for index, following in links for end in (0, 1)], 2, 3)
    return [Guide(SECTOR, sides, {}), guide(CHECKPOINT, False), guide(KEY_CHECKPOINT, True)]
