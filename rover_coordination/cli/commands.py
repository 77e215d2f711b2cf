"""One function per command. Each imports only what it needs, so that it starts quickly."""

from argparse import Namespace

from rover_coordination.progress import Progress
from rover_coordination.settings.scenario import Scenario


def swarm(options: Namespace, settings: dict[str, str]) -> int:
    from rover_coordination.live.plan import plan
    from rover_coordination.live.supervisor import supervise

    return supervise(plan(settings))


def run(options: Namespace, settings: dict[str, str]) -> None:
    scenario = Scenario(**settings)
    from rover_coordination.offline.runner import Batch, run_into
    from rover_coordination.results.folder import claim

    batch = Batch(scenario)
    folder = claim(scenario.out, scenario.overwrite)
    progress = Progress(scenario.trials * scenario.steps, "steps")
    try:
        run_into(folder, batch, progress)
    except KeyboardInterrupt:
        print(f"\n{batch.result().summary()}\nResults: {folder}")
        raise
    finally:
        progress.close()
    print(f"{batch.result().summary()}\nResults: {folder}")
