"""`rovers reproduce amfl`: the experiments of Yates, Aydeniz & Tumer 2021, and adaptation."""

from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event

from rover_coordination.amfl.hierarchy import EPISODES, TRAINING_EPISODES
from rover_coordination.amfl.mission import SEED
from rover_coordination.progress import Progress
from rover_coordination.results.files import write_table, write_text
from rover_coordination.settings.groups import FIGURES
from rover_coordination.settings.values import PATH, SWITCH, entries, or_auto, whole
from rover_coordination.studies import amfl_report
from rover_coordination.studies.amfl_trial import STAGES, CurvePoint, SeedStudy
from rover_coordination.studies.charts import open_study
from rover_coordination.training.threads import cores, on_threads

FILES = ("report.md", "curves.csv", "fig2.png", "fig3.png", "adaptation.png")
SETTINGS = {
    "seed": (SEED, 0),
    "trials": (whole(2, 1000), 20),
    "episodes": (EPISODES, TRAINING_EPISODES),
    "healthy_episodes": (whole(1, 10**6), 10_000),
    "threads": (or_auto(whole(1, 1024)), "auto"),
    "figures": (FIGURES, "png"),
    "out": (PATH, ""),
    "overwrite": (SWITCH, False),
}


def reproduce(settings: dict[str, str]) -> tuple[Path, str]:
    """Returns the folder and the report."""
    typed = entries("setting", settings, SETTINGS)
    given = {
        name: kind.parse(name, typed.get(name, usual)) for name, (kind, usual) in SETTINGS.items()
    }
    seeds = range(given["seed"], given["seed"] + given["trials"])
    trials = [SeedStudy(seed, given["episodes"], given["healthy_episodes"]) for seed in seeds]
    with open_study(given["out"], given["overwrite"], FILES, given["figures"]) as output:
        _run_all(trials, given["threads"] or cores())
        points = [point for trial in trials for point in trial.points]
        curves, false_alarms = amfl_report.gather(points), sum(t.false_alarms for t in trials)
        report = amfl_report.report(curves, seeds, false_alarms, given["healthy_episodes"])
        with output.finishing() as draft:
            write_table(draft / "curves.csv", CurvePoint._fields, points)
            amfl_report.draw(draft, curves)
            write_text(draft / "report.md", report)
    return output.path, report


def _run_all(trials: list[SeedStudy], threads: int) -> None:
    stages_done = [0] * len(trials)

    def work(number: int, stopping: Event) -> None:
        for _ in trials[number].stages():
            stages_done[number] += 1
            if stopping.is_set():
                return

    def show() -> None:
        progress.show(sum(stages_done), f"{stages_done.count(STAGES)} seeds done")

    with closing(Progress(STAGES * len(trials), "stages")) as progress:
        list(on_threads([partial(work, number) for number in range(len(trials))], threads, show))
