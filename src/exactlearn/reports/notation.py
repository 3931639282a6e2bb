"""The names of measures and families in the papers' notation."""

from exactlearn.classes.concept_class import ConceptClass
from exactlearn.core.names import printable
from exactlearn.measures import registry
from exactlearn.measures.custom import CustomGame
from exactlearn.measures.measure import Measure, written
from exactlearn.reports.formats import latex as escaped

# Each #k is the family's k-th argument.
FAMILIES = {
    "monotone_monomials": r"\mathcal{C}_{\mathrm{pmon}}^{#1}",
    "monomials": r"\mathcal{C}_{\mathrm{mon}}^{#1}",
    "clauses": r"\mathcal{C}_{\mathrm{claus}}^{#1}",
    "parities": r"\mathcal{C}_{\mathrm{par}}^{#1}",
    "decision_lists": r"\mathrm{DL}_{#1}^{#2}",
    "monotone_dnf": r"\mathcal{C}_{\mathrm{MDNF}}^{#1,#2,#3}",
}


def _text(name: str) -> str:
    return escaped(printable(name))


def of_measure(measure: Measure) -> str:
    r"""Set the symbol that a measure declares, or else its name, and then its parameters as text.

    >>> from exactlearn import measure_of
    >>> print(of_measure(measure_of("sd")))
    $\mathrm{SD}$
    """
    symbol = _symbol(measure)
    name = f"${symbol}$" if symbol else _text(measure.name)
    parameters = {} if isinstance(measure, CustomGame) else measure.parameters
    arguments = [
        of_measure(value) if key == "game" else _text(f"{key}={written(value)}") for key, value in parameters.items()
    ]
    return f"{name} ({', '.join(arguments)})" if arguments else name


def _symbol(measure: Measure) -> str:
    """A symbol goes with a name, so a measure never takes that of another which it extends."""
    declaring = [measure, type(measure), *registry.forms(measure.name)]
    return next((str(vars(one)["latex"]) for one in declaring if "latex" in vars(one)), "")


def of_class(cls: ConceptClass) -> str:
    """A family's symbol, unless the user has named the class."""
    family, arguments = cls.family or ("", ())
    if family not in FAMILIES or cls.name != f"{family}:{','.join(map(str, arguments))}":
        return _text(cls.name)
    symbol = FAMILIES[family]
    for place, argument in enumerate(arguments, 1):
        symbol = symbol.replace(f"#{place}", str(argument))
    return f"${symbol}$"
