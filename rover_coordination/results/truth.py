"""truth.csv: what a physics simulator saw in each window, beside what the robots reported."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rover_coordination.errors import InputError
from rover_coordination.results.files import write_text

TRUTH_FILE = "truth.csv"
TRUTH_COLUMNS = ("G_reported", "G_true", "pose_error", "clearance", "contacts")


def write_truth(folder: Path, steps: NDArray[np.int64], truth: NDArray[np.float64]) -> None:
    rows = [
        f"{step},{reported:.10g},{true:.10g},{error:.4f},{clearance:.4f},{contacts:.0f}\n"
        for step, (reported, true, error, clearance, contacts) in zip(steps, truth, strict=True)
    ]
    header = f"step,{','.join(TRUTH_COLUMNS)}\n"
    write_text(folder / TRUTH_FILE, header + "".join(rows).replace("nan", ""))


def read_truth(folder: Path) -> NDArray[np.float64] | None:
    path = folder / TRUTH_FILE
    if not path.exists():
        return None
    try:
        rows = [line.split(",") for line in path.read_text("utf-8-sig").split()[1:]]
        table = np.array([[float(cell or "nan") for cell in row[1:]] for row in rows])
        return table.reshape(len(rows), len(TRUTH_COLUMNS))
    except ValueError:
        raise InputError(f"{path} is damaged: expected a row of numbers per window") from None


def describe_truth(truth: NDArray[np.float64], final_true: float) -> str:
    _, _, errors, clearances, contacts = truth.T
    score = f"true G {final_true:.4g}; " * bool(np.isfinite(final_true))
    return (
        f"In the simulator: {score}worst pose error {errors.max():.3f} m; "
        f"least clearance {clearances.min():.3f} m; contacts {contacts.sum():.0f}."
    )
