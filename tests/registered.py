"""The names in the registry, for tests that run over every measure."""

from exactlearn.measures import registry
from exactlearn.measures.dimension import Dimension
from exactlearn.measures.query_game import QueryGame

MEASURES, GAMES, DIMENSIONS = registry.names(), registry.names(QueryGame), registry.names(Dimension)
