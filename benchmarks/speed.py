"""Time every interface, with river and Gymnasium in the same run.

    python -m benchmarks.speed [harness] [growth] [cores] [python] [steps] [envs] [saving] [startup]

With no argument, it runs them all. Each prints a Markdown table.
"""

import sys

from benchmarks import envs, harness, live, startup

SECTIONS = {
    "harness": harness.every_agent,
    "growth": harness.growth,
    "cores": harness.cores,
    "python": harness.python_agent,
    "steps": live.step_by_step,
    "saving": live.saving,
    "envs": envs.stepping,
    "startup": startup.first_results,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}\n")
        for place, row in enumerate(SECTIONS[name]()):
            print("|", " | ".join(row), "|", flush=True)
            if place == 0:
                print("|---" * len(row) + "|")
