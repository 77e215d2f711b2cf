"""`rovers reproduce difference`: the experiments of Agogino & Tumer 2006, section 5."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rover_coordination.errors import InputError
from rover_coordination.progress import Progress
from rover_coordination.results.files import write_table, write_text
from rover_coordination.results.result import Array, Result, final
from rover_coordination.settings.scenario import Scenario
from rover_coordination.studies import difference_figures
from rover_coordination.studies.charts import open_study
from rover_coordination.studies.claims import Claim, above, claims_table, table, within
from rover_coordination.studies.properties import factoredness, sensitivity
from rover_coordination.studies.statistics import estimate, half_width, ratio
from rover_coordination.training.runner import Batch

FAULTS = ("none", "actuator", "communication", "controller")
EVALUATIONS = ("random", "G", "D")
FILES = ("report.md", "curves.csv", "final.csv", *(f"fig{n}.png" for n in range(4, 10)))
type Results = dict[tuple[str, str], Result]
type Margins = dict[tuple[str, str], Array]


def reproduce(settings: dict[str, str]) -> tuple[Path, str]:
    """Returns the folder and the report."""
    for varied in {"faults", "evaluation"} & set(settings):
        raise InputError(f"this study varies {varied} itself")
    base = Scenario(**{"learner": "paper", "trials": 400} | settings)
    if base.trials < 2 or not 10 <= base.fault_step // base.window <= base.windows - 10:
        raise InputError(
            "this study needs 2 trials or more, and 10 windows on each side of the fault"
        )
    with open_study(base.out, base.overwrite, FILES, base.figures) as output:
        results = _run_all(base)
        margins = {key: result.G - results[key[0], "random"].G for key, result in results.items()}
        report = _report(base, results, margins)
        with output.finishing() as draft:
            _write_data(draft, results, margins)
            difference_figures.draw(draft, results["none", "D"], margins)
            write_text(draft / "report.md", report)
    return output.path, report


def _run_all(base: Scenario) -> Results:
    """Trial n has the same POIs, first weights, mutations and victims in all twelve runs."""
    results: Results = {}
    progress = Progress(len(EVALUATIONS) * base.trials, "trials")

    def show(earlier: int, batch: Batch) -> None:
        progress.show(earlier + len(batch.result().G))

    for done, evaluation in enumerate(EVALUATIONS):
        variants = [base.replace(faults=fault, evaluation=evaluation) for fault in FAULTS]
        batch = Batch(*variants)
        batch.run(partial(show, done * base.trials, batch))
        results |= {(fault, evaluation): batch.result(n) for n, fault in enumerate(FAULTS)}
    progress.close()
    return results


def _write_data(folder: Path, results: Results, margins: Margins) -> None:
    curves: list[tuple[object, ...]] = []
    for key, result in results.items():
        g, margin = result.G, margins[key]
        bands = g.mean(0), half_width(g), margin.mean(0), half_width(margin)
        curves += [(*key, *row) for row in zip(result.steps, *bands, strict=True)]
    columns = ("faults", "evaluation", "step", "G", "G_ci95", "margin", "margin_ci95")
    write_table(folder / "curves.csv", columns, curves)
    finals = [(*key, *row) for key, result in results.items() for row in enumerate(result.final_G)]
    write_table(folder / "final.csv", ("faults", "evaluation", "trial", "final_G"), finals)


def _claims_on_learning(base: Scenario, margins: Margins) -> Iterator[Claim]:
    for kind in FAULTS:
        d, g = final(margins[kind, "D"]), final(margins[kind, "G"])
        for rival, gap in (("G", d - g), ("random", d)):
            yield above(f"D beats {rival} (fault: {kind})", f"final G, D minus {rival}", gap)
    d, g = margins["none", "D"], margins["none", "G"]
    third, tenth = base.windows // 3, base.windows // 10
    overall, at_end = ratio(d.mean(1), g.mean(1)), ratio(final(d), final(g))
    yield above("D does five times as well as G", "whole-run margins, D over G", overall, 5)
    yield above("... also at the end", "final margins, D over G", at_end, 5)
    early, late, small = g[:, :third].mean(1), g[:, third:].mean(1), 0.1 * d.mean()
    yield within("G is no better than random for the first third", "G's margin then", early, small)
    yield above("G is better than random after that", "G's margin then", late)
    gain = final(d) - d[:, tenth : 2 * tenth].mean(axis=1)
    yield above("D goes on improving", "D's final margin minus that in the second tenth", gain)


def _claims_on_faults(base: Scenario, margins: Margins) -> Iterator[Claim]:
    fault, tenth = base.fault_step // base.window, base.windows // 10
    before, after = slice(max(0, fault - tenth), fault), slice(fault, fault + tenth)
    healthy, stopped, cut, noisy = (margins[kind, "D"] for kind in FAULTS)
    kept, dip = ratio(final(stopped), final(healthy)), (healthy - cut)[:, after].mean(1)
    gain, loss = final(cut) - cut[:, before].mean(1), noisy[:, before].mean(1) - final(noisy)
    says = "The actuator fault costs D only a little"
    yield above(says, "share of the final margin kept", kept, 0.8)
    says = "The communication fault lowers D at first"
    yield above(says, "margin lost in the next tenth", dip, 0.1)
    yield above("... and D ends higher than before it", "final margin minus that before", gain)
    says = "D does not fully recover from the controller fault"
    yield above(says, "margin before minus final", loss)
    for kind in ("actuator", "communication"):
        says = f"For D, the controller fault is worse than the {kind} fault"
        yield above(says, "difference of final margins", final(margins[kind, "D"]) - final(noisy))


def _properties(base: Scenario) -> str:
    names = ["rovers", "pois", "world_size", "min_distance", "sensor_range", "seed"]
    names += ["communication_range", "coupling", "observation_range"]
    world, rows = {name: getattr(base, name) for name in names}, []
    healthy = [(name, "none") for name in (*EVALUATIONS, "local", "D++")]
    for name, fault in [*healthy, ("D", "communication")]:
        aligned, ties, literal = factoredness(name, faults=fault, **world)
        signal = sensitivity(name, faults=fault, **world)
        label = name if fault == "none" else f"{name}, {fault} fault"
        rows.append((label, aligned, f"{ties:.0%}", literal, *(f"{x:.2f}" for x in signal[:2])))
    columns = ("Factoredness", "Ties in G", "Eq. 1 as written", "Sensitivity", "Median ratio")
    return table(("Evaluation", *columns), rows)


def _report(base: Scenario, results: Results, margins: Margins) -> str:
    rows = [(kind, *(estimate(results[kind, e].final_G) for e in EVALUATIONS)) for kind in FAULTS]
    return f"""# Agogino & Tumer 2006, reproduced

{base.trials} paired trials of {base.steps} steps from seed {base.seed}, with {base.rovers} rovers \
and learner `{base.learner}`.
Final G is G per window over the last tenth of a trial. A margin is G minus that of the same trial
under random evaluation. A claim is inconclusive if its interval lies on both sides of the test.
Where the paper gives no number, the level in the test is our reading.

## Final G

{table(("Fault", *EVALUATIONS), rows)}

## Claims

{claims_table([*_claims_on_learning(base, margins), *_claims_on_faults(base, margins)])}

## Factoredness and sensitivity

Over random states. Factoredness counts the pairs of states whose G differs. Sensitivity is the mean
change in a rover's evaluation when it moves, over the mean change when all the others do.

{_properties(base)}
"""
