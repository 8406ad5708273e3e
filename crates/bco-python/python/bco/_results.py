"""What an experiment measured."""

import os
from functools import cached_property
from pathlib import Path

from bco import _bco
from bco._table import Table


class Figure:
    """An experiment's figure, as its `width`, `x_label` and the like shape it. A notebook shows it."""

    def __init__(self, native: _bco.Results) -> None:
        self._native = native

    def svg(self) -> str:
        """The figure as SVG."""
        return self._native.svg()

    def png(self) -> bytes:
        """The figure as PNG."""
        return self._native.png()

    def pdf(self) -> bytes:
        """The figure as PDF, without its title, since a paper gives it a caption."""
        return self._native.pdf()

    _repr_svg_ = svg
    _repr_png_ = png


class Results:
    """Every run of an experiment. A notebook shows its figure, its claims and its final values.

    Each table also has a column for each swept parameter. A pickle of it opens in the same version of bco.
    """

    def __init__(self, native: _bco.Results) -> None:
        self._native = native

    @cached_property
    def summary(self) -> Table:
        """The final value of each metric of each series: the rows of `summary.csv`."""
        return Table(self._native.summary())

    @cached_property
    def curves(self) -> Table:
        """Each metric of each series over the rounds: the rows of `NAME.parquet`."""
        return Table(self._native.curves())

    @cached_property
    def runs(self) -> Table:
        """Each draw's final values: the rows of `runs.csv`."""
        return Table(self._native.runs())

    @cached_property
    def comparisons(self) -> Table:
        """Each series less the best of its panel, on paired draws: the rows of `comparisons.csv`."""
        return Table(self._native.comparisons())

    @property
    def verdicts(self) -> dict[str, str]:
        """For the text of each claim, whether it is "confirmed", "undecided" or "contradicted"."""
        return dict(self._native.verdicts())

    @property
    def figure(self) -> Figure:
        """Its figure."""
        return Figure(self._native)

    def value(self, series: str, metric: str = "policy_regret") -> float:
        """The final value of one metric of one series, as a mean over the draws."""
        values = {(row["series"], row["metric"]): row["value"] for row in self.summary.to_pylist()}
        if (series, metric) not in values:
            known = [own for label, own in values if label == series] or sorted({label for label, _ in values})
            raise KeyError(f"there is no {metric} of {series!r}; there are {known}")
        return float(values[series, metric])

    def latex(self) -> str:
        """The final values as a LaTeX table."""
        return self._native.latex()

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the report, the figure and the tables as `bco run` does, and return the report's path."""
        return self._native.save(folder)

    def __repr__(self) -> str:
        return "\n".join([*self._native.data_origins(), repr(self.summary)])

    def _repr_html_(self) -> str:
        return self._native.html()
