"""A cell's results side by side, and the verdict on it."""

from __future__ import annotations

from dataclasses import dataclass

from .cells import Cell
from .contenders import ESTIMATE, FULL, PEERS, TORUS
from .results import OK, Key, Result

# Below this bound, in seconds, 16 ranks on two cores measure the scheduler.
RESOLUTION = 0.002
LOSS = 0.95
WIN = 1.05
TOLERANCE = 0.15


@dataclass(frozen=True)
class Row:
    cell: Cell
    results: dict[str, Result]

    def seconds(self, contender: str) -> float | None:
        result = self.results.get(contender)
        return result.seconds if result and result.status == OK else None

    def ratio(self, above: str, below: str) -> float | None:
        top, bottom = self.seconds(above), self.seconds(below)
        return top / bottom if top and bottom else None

    @property
    def bound(self) -> float:
        return max((r.bound for name, r in self.results.items() if name != ESTIMATE), default=0)

    @property
    def is_resolved(self) -> bool:
        return self.bound >= RESOLUTION

    @property
    def best_peer(self) -> str | None:
        timed = [(self.results[name].seconds, name) for name in PEERS if self.seconds(name)]
        return min(timed)[1] if timed else None

    @property
    def speed(self) -> float | None:
        """torus's, as a multiple of the best peer's."""
        return self.ratio(self.best_peer, TORUS) if self.best_peer else None

    @property
    def is_loss(self) -> bool:
        return self.speed is not None and self.speed < LOSS

    @property
    def is_win(self) -> bool:
        return self.speed is not None and self.speed > WIN

    @property
    def estimate_error(self) -> float | None:
        ratio = self.ratio(ESTIMATE, FULL)
        return None if ratio is None else ratio - 1


def rows_of(results: dict[Key, Result]) -> list[Row]:
    cells: dict[Cell, dict[str, Result]] = {}
    for (cell, contender), result in results.items():
        cells.setdefault(cell, {})[contender] = result
    return [Row(cell, cells[cell]) for cell in sorted(cells, key=lambda cell: cell.position)]
