"""The benchmark's inputs. Each is a folder with an experiment and its true values in truth.json."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Failure

PROJECT = Path(__file__).resolve().parent.parent
OWN_WRITERS = "the project's own writers"
GENERATORS = "the generators of RANKSCOPE_GENERATORS"


@dataclass(frozen=True)
class Recipe:
    # Arguments of benches/generate.
    own: str
    # A file in the folder of generators and its arguments, where there is one for this input.
    generator: str | None = None

    def variant(self) -> Recipe:
        return Recipe(f"{self.own} --variant", self.generator and f"{self.generator} --variant")


def ranks_beyond_memory(bytes_per_rank: int) -> int:
    return int(1.25 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / bytes_per_rank)


RECIPES = {
    "sparse-1m": Recipe(
        "sparse --contexts 1000000 --ranks 1024 --metrics 4 --density 0.002",
        "make_hpctoolkit.py --contexts 1000000 --processes 256 --threads 4 --metrics 4 --density 0.002",
    ),
    "xml-1m": Recipe(
        "xml --contexts 1000000 --ranks 8 --metrics 4",
        "make_hpctoolkit.py --format xml --contexts 1000000 --processes 8 --metrics 4",
    ),
    "mdb-2g": Recipe(
        "merged --contexts 32768 --ranks 4096",
        "make_hpctoolkit.py --format xml --merged --contexts 32768 --processes 4096 --metrics 1",
    ),
    "chain": Recipe(
        "sparse --contexts 310000 --chain 100000 --ranks 4",
        "make_hpctoolkit.py --contexts 310000 --chain 100000 --processes 4 --metrics 1",
    ),
    "cube-1g": Recipe("cube --contexts 10000 --ranks 4096", "make_cubex.py"),
    "otf2-50m": Recipe("otf2 --ranks 64 --events 50000000", "make_big_otf2.c 64 50"),
    "otf2-500m": Recipe("otf2 --ranks 64 --events 500000000", "make_big_otf2.c 64 500"),
    "kineto-200m": Recipe("kineto --ranks 8 --events 700000", "make_chrome_trace.py"),
    "caliper-172": Recipe("caliper --runs 172 --contexts 100 --ranks 27"),
    "tau-ranks-100": Recipe("tau --contexts 1000 --ranks 100"),
    "tau-ranks-1k": Recipe("tau --contexts 1000 --ranks 1000"),
    "kineto-events-100k": Recipe("kineto --ranks 8 --events 100000"),
    "kineto-events-1m": Recipe("kineto --ranks 8 --events 1000000"),
    "runs-100": Recipe("study --runs 100 --contexts 12"),
    "runs-1k": Recipe("study --runs 1000 --contexts 12"),
    "grid": Recipe("study --runs 5 --contexts 100"),
    "sparse-contexts-100k": Recipe("sparse --contexts 100000 --ranks 4"),
    "sparse-contexts-1m": Recipe("sparse --contexts 1000000 --ranks 4"),
    "sparse-contexts-10m": Recipe("sparse --contexts 10000000 --ranks 4"),
    "xml-contexts-100k": Recipe("xml --contexts 100000 --ranks 2"),
    "xml-contexts-1m": Recipe("xml --contexts 1000000 --ranks 2"),
    "sparse-ranks-100k": Recipe("sparse --contexts 40 --ranks 100000 --density 0.1"),
    "sparse-ranks-1m": Recipe("sparse --contexts 40 --ranks 1000000 --density 0.1"),
    "merged-ranks-400": Recipe("merged --contexts 8192 --ranks 400"),
    "merged-ranks-4k": Recipe("merged --contexts 8192 --ranks 4000"),
    "otf2-events-2m": Recipe("otf2 --ranks 64 --events 2000000"),
    "otf2-events-20m": Recipe("otf2 --ranks 64 --events 20000000"),
    "metrics-1200": Recipe("sparse --contexts 2000 --ranks 4 --metrics 1200"),
    "metrics-400": Recipe("sparse --contexts 20 --ranks 2 --metrics 400"),
    "metrics-4k": Recipe("sparse --contexts 20 --ranks 2 --metrics 4000"),
    "otf2-ranks-1k": Recipe("otf2 --ranks 1000 --events 2000000"),
    "loose-1k": Recipe("xml --contexts 1000 --ranks 1000"),
    "loose-50k": Recipe("xml --contexts 100 --ranks 50000"),
    # Nearly all of it is holes, so it takes little disk.
    "beyond-memory": Recipe(f"merged --contexts 250000 --ranks {ranks_beyond_memory(250_000 * 16)} --working 8"),
}
RECIPES |= {f"{name}-variant": RECIPES[name].variant() for name in ("sparse-1m", "xml-1m")}


def cargo_bench(name: str, *arguments: str) -> list[str]:
    return ["cargo", "bench", "--quiet", f"--manifest-path={PROJECT / 'Cargo.toml'}", "--bench", name, "--", *arguments]


class Inputs:
    def __init__(self, folder: Path, generators: Path | None) -> None:
        self.folder = folder
        self.generators = generators
        # The names of the inputs that were asked for, by their maker.
        self.makers: dict[str, set[str]] = {}

    def path(self, name: str) -> Path:
        """Makes the input unless it is there."""
        path = self.folder / name
        if not (path / "truth.json").exists():
            if path.exists():
                raise Failure(f"{path} has no truth.json; remove the folder to have it made anew")
            self._make(RECIPES[name], path)
        return path

    def matching(self, name: str) -> list[Path]:
        """The input, or with `NAME/PATTERN` the runs in it that match."""
        name, _, pattern = name.partition("/")
        path = self.path(name)
        return sorted(path.glob(pattern)) if pattern else [path]

    def truth(self, name: str) -> dict[str, Any]:
        truth: dict[str, Any] = json.loads((self.path(name) / "truth.json").read_text())
        maker = OWN_WRITERS if truth.get("reference") == "rankscope" else GENERATORS
        self.makers.setdefault(maker, set()).add(name)
        return truth

    def _make(self, recipe: Recipe, path: Path) -> None:
        partial = path.with_name(f"{path.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        generator = recipe.generator if self.generators else None
        print(f"Making {path} with {GENERATORS if generator else OWN_WRITERS}", file=sys.stderr)
        try:
            if self.generators and generator:
                file, *arguments = generator.split()
                run_generator(self.generators / file, partial, arguments)
            else:
                subprocess.run(cargo_bench("generate", str(partial), *recipe.own.split()), check=True, cwd=PROJECT)
        except (subprocess.CalledProcessError, OSError) as cause:
            raise Failure(f"cannot make {path}: {cause}") from cause
        partial.rename(path)


def run_generator(source: Path, folder: Path, arguments: list[str]) -> None:
    if source.suffix == ".py":
        subprocess.run([sys.executable, source, folder, *arguments], check=True, stdout=sys.stderr)
        beside = folder.with_name(f"{folder.name}.truth.json")
        if beside.exists():
            beside.rename(folder / "truth.json")
        return
    program = folder.with_name(source.stem)
    subprocess.run(["cc", "-O2", source, "-lopen-trace-format2", "-o", program], check=True)
    truth = subprocess.run([program, folder, *arguments], check=True, stdout=subprocess.PIPE).stdout
    (folder / "truth.json").write_bytes(truth)
    program.unlink()
