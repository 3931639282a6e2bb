"""The names in the registry, for tests that run over every measure."""

from exactlearn.measures import registry
from exactlearn.measures.dimension import Dimension
from exactlearn.measures.expressions import measure_of
from exactlearn.measures.query_game import QueryGame

EXAMPLES = [example for example in registry.examples() if measure_of(example).fits_every_class]
MEASURES = [name for name in registry.names() if name in EXAMPLES]  # Those that need no parameter.
GAMES = [name for name in registry.names(QueryGame) if name in MEASURES]
DIMENSIONS = [name for name in registry.names(Dimension) if name in MEASURES]
