"""The concept classes of the papers, and ways to make more. Each is cheap until its table is needed."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

from exactlearn.families.family import REGISTRY
from exactlearn.families.parsing import parse

if TYPE_CHECKING:  # Only for editors: a family works without a line here.
    from exactlearn.families.boxes import real_rectangles as real_rectangles
    from exactlearn.families.boxes import rectangles as rectangles
    from exactlearn.families.clustered import grouped as grouped
    from exactlearn.families.codes import mastermind as mastermind
    from exactlearn.families.dnf import dnf as dnf
    from exactlearn.families.dnf import monotone_dnf as monotone_dnf
    from exactlearn.families.graphs import balls as balls
    from exactlearn.families.graphs import convex_sets as convex_sets
    from exactlearn.families.halfspaces import halfspaces as halfspaces
    from exactlearn.families.joins import clauses as clauses
    from exactlearn.families.joins import monomials as monomials
    from exactlearn.families.joins import monotone_monomials as monotone_monomials
    from exactlearn.families.joins import parities as parities
    from exactlearn.families.juntas import group_testing as group_testing
    from exactlearn.families.juntas import juntas as juntas
    from exactlearn.families.lifts import complement as complement
    from exactlearn.families.lifts import dual as dual
    from exactlearn.families.lifts import product as product
    from exactlearn.families.lifts import xor_lift as xor_lift
    from exactlearn.families.lines import interval_unions as interval_unions
    from exactlearn.families.lines import power_set as power_set
    from exactlearn.families.lines import real_thresholds as real_thresholds
    from exactlearn.families.lines import singletons as singletons
    from exactlearn.families.lines import thresholds as thresholds
    from exactlearn.families.lists import decision_lists as decision_lists
    from exactlearn.families.planes import projective_plane as projective_plane
    from exactlearn.families.random_classes import random as random

for _file in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_file.name}")
globals().update(REGISTRY)
__all__ = ["parse"]
__all__ += sorted(REGISTRY)
