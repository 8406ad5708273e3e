"""What a tuner has found so far."""

import json
import os
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

from bco import _bco
from bco._table import html_table


class Interval(NamedTuple):
    """An estimate, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float


class StatusWarning(NamedTuple):
    """A reason not to take the best setting as it stands. `kind` is as in `bco tune status --json`."""

    kind: str
    message: str


@dataclass(frozen=True, repr=False)
class Status:
    """The fields of `bco tune status --json`. It prints as `bco tune status` does.

    Attributes:
        round: The round under way, or the next one.
        measured: How many rounds had a loss.
        failed: How many broke the system.
        skipped: How many had no measurement.
        pending: How many are waiting for their reports.
        pending_rounds: The numbers of those.
        imported: How many rounds were imported.
        context: The context for which `best` and `gain` hold.
        best: The setting to deploy. It stays at the start until another is clearly better.
        gain: How much better a round is at `best` than at the start, once that can be said.
        further_gain: How much better than that a round can be expected to get with more tuning.
        spread: About how far from `best` each numeric knob is probed.
        relative_spread: The largest spread as a share of its knob's range.
        recent_loss: The mean of the last twenty losses.
        loss_has_varied: Whether any two losses have differed.
        effect_detected: Whether the whole interval of `gain` lies above zero.
        warnings: What to look into.
    """

    round: int
    measured: int
    failed: int
    skipped: int
    pending: int
    pending_rounds: list[int]
    imported: int
    context: dict[str, Any]
    best: dict[str, Any]
    gain: Interval | None
    further_gain: float | None
    spread: dict[str, float] | None
    relative_spread: float | None
    recent_loss: float | None
    loss_has_varied: bool
    effect_detected: bool
    warnings: list[StatusWarning]
    _text: str = field(compare=False)

    @staticmethod
    def _read(as_json: str, text: str, messages: list[str]) -> "Status":
        fields = json.loads(as_json)
        gain = fields["gain"] and Interval(**fields["gain"])
        warnings = [StatusWarning(own["kind"], words) for own, words in zip(fields["warnings"], messages, strict=True)]
        return Status(**fields | {"gain": gain, "warnings": warnings, "_text": text})

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # The text ends in a line for each knob, which the table replaces.
        sentences = self._text.split("\n")[: -len(self.best)]
        rows = [[name, value, (self.spread or {}).get(name)] for name, value in self.best.items()]
        return f"<p>{'<br>'.join(map(escape, sentences))}</p>" + html_table(["knob", "best", "probing ±"], rows)


@dataclass(frozen=True, repr=False)
class Report:
    """The page of `bco tune report`, which works offline. A notebook shows it."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page. Only an earlier report is ever replaced."""
        _bco.save_page(self.html, path)

    def _repr_html_(self) -> str:
        # In a frame, its style sheet leaves the notebook's alone.
        style = "width: 100%; height: 50rem; border: 0"
        return f'<iframe sandbox title="The tuning report" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
