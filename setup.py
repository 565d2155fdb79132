"""List the packages to ship. Everything else about the build is in pyproject.toml.

`resources/` lies outside the package, where hosts connected from a checkout expect it, so setuptools cannot find it.
"""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["engramory_desktop*"]), "engramory_desktop.resources"])
