"""`rovers reproduce coevolution`: the field's episodic benchmarks, under each evaluation."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rover_coordination.errors import InputError
from rover_coordination.progress import Progress
from rover_coordination.results.files import write_table, write_text
from rover_coordination.results.result import Array, final
from rover_coordination.settings.scenario import Scenario
from rover_coordination.studies.charts import COLOURS, band, chart, open_study, save
from rover_coordination.studies.claims import Claim, above, claims_table, table
from rover_coordination.studies.grid import Piece
from rover_coordination.studies.statistics import estimate, half_width, paired_difference
from rover_coordination.studies.workers import here
from rover_coordination.training.threads import cores

EVALUATIONS = ("G", "D", "D++", "CFL")
ORDERINGS = (("D", "G"), ("D++", "G"), ("D++", "D"), ("CFL", "D"), ("CFL", "D++"))
# Each scenario's changes. Without coupling, D++ and CFL are D.
WORLDS: dict[str, dict[str, Any]] = {
    "zerbel": {"generations": 1000},
    "cfl": {"generations": 1000, "coupling": 2},
    "merl": {},
    "aadi": {"generations": 200},
}
FILES = ("report.md", "curves.csv", "final.csv", *(f"{name}.png" for name in WORLDS))
POINTS_PER_CURVE = 100


class Study(NamedTuple):
    scenario: Scenario
    curves: dict[str, Array]  # per evaluation: (trials, generations)


def reproduce(settings: dict[str, str]) -> tuple[Path, str]:
    """Returns the folder and the report. `scenario` may name one of the four."""
    for varied in {"evaluation", "learner", "task", "policy"} & set(settings):
        raise InputError(f"this study sets {varied} itself")
    names = [name for name in WORLDS if settings.get("scenario", name).strip().lower() == name]
    if not names:
        raise InputError(f"in this study, scenario is one of {', '.join(WORLDS)}")
    studies = {name: _plan(name, settings) for name in names}
    first = studies[names[0]].scenario
    if first.trials < 2:
        raise InputError("this study needs 2 trials or more")
    with open_study(first.out, first.overwrite, FILES, first.figures) as output:
        _run_all(list(studies.values()), first.threads or cores())
        report = _report(studies)
        with output.finishing() as draft:
            _write(draft, studies)
            write_text(draft / "report.md", report)
    return output.path, report


def _plan(name: str, settings: dict[str, str]) -> Study:
    base = Scenario(scenario=name, trials=15, seed=5000, **WORLDS[name])
    scenario = base.replace(**{n: v for n, v in settings.items() if n != "scenario"})
    evaluations = EVALUATIONS if scenario.coupling > 1 else EVALUATIONS[:2]
    return Study(scenario, {e: np.zeros((scenario.trials, scenario.windows)) for e in evaluations})


def _run_all(studies: list[Study], threads: int) -> None:
    """Trial n has the same POIs, starts and first networks under every evaluation."""
    curves = {
        study.scenario.replace(evaluation=evaluation): curve
        for study in studies
        for evaluation, curve in study.curves.items()
    }
    pieces = [Piece("", each, range(n, n + 1), None) for each in curves for n in range(each.trials)]
    work = here(iter(pieces), threads)
    with closing(Progress(len(pieces), "trials")) as progress, closing(work):
        for done, (piece, scores) in enumerate(work, 1):
            curves[piece.scenario][piece.trials] = scores[..., 0]
            progress.show(done)


def _claims(name: str, curves: dict[str, Array]) -> list[Claim]:
    return [
        above(
            f"{better} beats {worse} ({name})",
            f"final G, {better} minus {worse}",
            paired_difference(final(curves[better]), final(curves[worse])),
        )
        for better, worse in ORDERINGS
        if better in curves
    ]


def _report(studies: dict[str, Study]) -> str:
    rows = (
        (
            name,
            s.coupling,
            f"{s.windows:,}",
            *(estimate(final(curves[each])) if each in curves else "" for each in EVALUATIONS),
        )
        for name, (s, curves) in studies.items()
    )
    claims = (claim for name, study in studies.items() for claim in _claims(name, study.curves))
    first = next(iter(studies.values())).scenario
    return (
        "# Cooperative coevolution in the episodic rover domain\n\n"
        f"Each cell has {first.trials} paired trials from seed {first.seed}. Final G is that of the "
        "best networks, over the last tenth of the generations, with its 95% interval.\n\n"
        f"{table(('Scenario', 'Coupling', 'Generations', *EVALUATIONS), rows)}\n\n"
        f"## The published orderings\n\n{claims_table(claims)}\n\n"
        + "".join(f"![G by generation in {name}]({name}.png)\n" for name in studies)
    )


def _write(folder: Path, studies: dict[str, Study]) -> None:
    generations: list[tuple[object, ...]] = []
    finals: list[tuple[object, ...]] = []
    for name, (scenario, curves) in studies.items():
        title = f"{name}: {scenario.rovers} rovers, coupling {scenario.coupling}"
        figure, axes = chart(title, "generation", "G of the best networks (95% band)")
        counted = np.arange(1, scenario.windows + 1)
        groups = np.array_split(counted, min(POINTS_PER_CURVE, scenario.windows))
        for (evaluation, curve), colour in zip(curves.items(), COLOURS, strict=False):
            rows = zip(counted, curve.mean(axis=0), half_width(curve), strict=True)
            generations += [(name, evaluation, *row) for row in rows]
            finals += [(name, evaluation, *row) for row in enumerate(final(curve))]
            means = np.column_stack([curve[:, group - 1].mean(axis=1) for group in groups])
            band(axes, [group.mean() for group in groups], means, label=evaluation, color=colour)
        axes.legend(title="evaluation")
        save(figure, folder / f"{name}.png")
    keys = "scenario", "evaluation"
    write_table(folder / "curves.csv", (*keys, "generation", "G", "G_ci95"), generations)
    write_table(folder / "final.csv", (*keys, "trial", "final_G"), finals)
