"""Print pip constraints that pin each of pigjson's dependencies to the lowest version that it declares."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
requirements = set(project["dependencies"])
for extra, needed in project["optional-dependencies"].items():
    if extra not in ("test", "lint"):
        requirements.update(needed)
for requirement in sorted(requirements):
    if not requirement.startswith("pigjson"):
        name, _, floor = requirement.partition(">=")
        print(f"{name.partition('[')[0]}=={floor}")
