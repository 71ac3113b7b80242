"""Builds the program and the library with the project's Makefile, and puts them in the wheel."""
import os
import re
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

PROJECT = Path(__file__).resolve().parents[2]
HEADER = PROJECT / "core/include/weir/base.h"
if not HEADER.exists():
    raise SystemExit("this package builds only inside a whole copy of weir; "
                     "give pip the project's URL with #subdirectory=bench/python")


class BuildWithProgram(build_py):
    def run(self) -> None:
        super().run()
        bundle = Path(self.build_lib, "weir", "bundle").resolve()
        made = subprocess.run(["make", "-C", PROJECT, f"-j{os.cpu_count()}", "install",
                               f"DESTDIR={bundle}", "PREFIX="])
        if made.returncode:
            raise SystemExit("weir did not build; `make setup` installs the packages that it needs")
        for unused in ("libweir.a", "libweir.so"):
            (bundle / "lib" / unused).unlink()


class HoldsMachineCode(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(version=re.findall(r'WEIR_VERSION "(.*)"', HEADER.read_text())[0],
      cmdclass={"build_py": BuildWithProgram}, distclass=HoldsMachineCode)
