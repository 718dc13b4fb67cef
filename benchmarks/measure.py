"""Timing processes and frames, measuring pictures, and printing Markdown tables."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from PIL import Image, ImageChops

SIZE = 1920, 1080
MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024  # in the units of ru_maxrss
ANSWER = "answer: "  # starts a contender's line of JSON, among whatever its library prints
LAUNCHER = Path(__file__).with_name("launch.py")

Command = Sequence[str | Path]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    megabytes: float  # the peak of its largest process
    answer: Any = None
    failure: str | None = None  # a message with all that it printed, if it failed


def run(command: Command, environment: Mapping[str, str] | None = None) -> Run:
    """One whole process, from its start to its exit. If it fails, so does the benchmark."""
    result = attempt(command, environment)
    if result.failure:
        raise SystemExit(result.failure)
    return result


def attempt(
    command: Command, environment: Mapping[str, str] | None = None, folder: Path | None = None, limit: int = 0
) -> Run:
    """One whole process, which may fail. With a `limit`, it is stopped after that many seconds."""
    with tempfile.TemporaryFile("w+") as output:
        line = _launched(command, limit)
        process = subprocess.run(line, stdout=output, stderr=output, env=environment, cwd=folder)
        output.seek(0)
        lines = output.readlines()
    failure = f"{' '.join(map(str, command))} failed:\n{''.join(lines)}" if process.returncode else None
    try:
        cost = _cost(lines[-1])
    except (IndexError, ValueError):  # it could not be started
        raise SystemExit(failure) from None
    answers = [json.loads(line.removeprefix(ANSWER)) for line in lines if line.startswith(ANSWER)]
    return cost._replace(answer=answers[-1] if answers else None, failure=failure)


def _launched(command: Command, limit: int = 0) -> Command:
    return [sys.executable, "-S", LAUNCHER, str(limit), *command]


def _cost(line: str) -> Run:
    """From the launcher's last line."""
    seconds, cpu_seconds, memory = map(float, line.split())
    return Run(seconds, cpu_seconds, memory / MEGABYTE)


def in_turns(commands: Sequence[Command], rounds: int) -> list[list[Run]]:
    """Each command's runs. They alternate, so that a busy spell slows all alike."""
    runs: list[list[Run]] = [[] for _ in commands]
    for _ in range(rounds):
        for own, command in zip(runs, commands, strict=True):
            own.append(run(command))
    return runs


def middle(runs: Sequence[Run]) -> Run:
    seconds, cpu_seconds, megabytes = map(median, zip(*(each[:3] for each in runs), strict=True))
    return Run(seconds, cpu_seconds, megabytes, runs[-1].answer)


class Viewer:
    """A contender that keeps its model loaded and draws frames on request: see contenders/serving.py."""

    def __init__(self, command: Command, environment: Mapping[str, str] | None = None) -> None:
        self._process = subprocess.Popen(
            _launched(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def frames(
        self, look: str, steps: Sequence[int], picture: Path | None = None, clock: str = "perf_counter"
    ) -> list[float]:
        """The seconds that each frame took, by a clock of `time`. The last is saved to `picture`."""
        assert self._process.stdin and self._process.stdout
        request = {"look": look, "steps": list(steps), "clock": clock, "picture": picture and str(picture)}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith(ANSWER):
                return json.loads(line.removeprefix(ANSWER))
        raise SystemExit(f"{self._process.args!r} stopped")

    def close(self) -> float:
        """Its peak memory."""
        return _cost(self._process.communicate()[0].splitlines()[-1]).megabytes


def coverage(path: Path) -> float:
    """The share of a picture that is not the colour of its corner."""
    with Image.open(path) as image:
        if image.size != SIZE:
            raise SystemExit(f"{path} is {image.size}, not {SIZE}")
        picture = image.convert("RGB")
    difference = ImageChops.difference(picture, picture.crop((0, 0, 1, 1)).resize(SIZE)).convert("L")
    return sum(difference.histogram()[3:]) / (SIZE[0] * SIZE[1])


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
