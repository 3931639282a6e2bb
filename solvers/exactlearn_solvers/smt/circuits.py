"""From a Z3 formula to a circuit."""

from collections.abc import Callable, Sequence
from functools import reduce

import z3

from exactlearn_solvers.runtime.limits import Limits
from exactlearn_solvers.runtime.supervision import Undecided, paced
from exactlearn_solvers.sat.circuits import Circuit
from exactlearn_solvers.smt.solving import milliseconds
from exactlearn_solvers.smt.terms import Term, all_of, any_of, false, nodes

_GATES: dict[int | None, Callable[[Circuit, list[int]], int]] = {
    z3.Z3_OP_TRUE: lambda circuit, _: circuit.true,
    z3.Z3_OP_FALSE: lambda circuit, _: -circuit.true,
    z3.Z3_OP_NOT: lambda _, wires: -wires[0],
    z3.Z3_OP_AND: Circuit.all_of,
    z3.Z3_OP_OR: Circuit.any_of,
    z3.Z3_OP_IMPLIES: lambda circuit, wires: circuit.any_of([-wires[0], wires[1]]),
    z3.Z3_OP_ITE: lambda circuit, wires: circuit.select(*wires),
    z3.Z3_OP_EQ: lambda circuit, wires: circuit.select(wires[0], wires[1], -wires[1]),
    z3.Z3_OP_XOR: lambda circuit, wires: reduce(lambda a, b: circuit.select(a, -b, b), wires),
}


def plain_circuit(formula: Term, inputs: Sequence[Term], choices: bool = False) -> tuple[Circuit, int] | None:
    """Return a circuit and its output wire, or None unless the formula joins `inputs` by connectives alone.

    With `choices`, other Boolean variables may occur, and become free choices.
    """
    circuit = Circuit(len(inputs))
    wires = {variable.ast.value: wire for wire, variable in enumerate(inputs, 1)}
    for node, operator, arguments in paced(nodes(formula, wires)):
        if operator in _GATES:
            wires[node.value] = _GATES[operator](circuit, [wires[argument] for argument in arguments])
        elif choices and operator == z3.Z3_OP_UNINTERPRETED and z3.ExprRef(node).sort() == z3.BoolSort():
            wires[node.value] = circuit.choice()
        else:
            return None
    return circuit, wires[formula.ast.value]


def circuit_of(formula: Term, inputs: Sequence[Term], limits: Limits) -> tuple[Circuit, int] | None:
    """As `plain_circuit` with choices, for a formula that may also compare sums of conditions with constants."""
    # Where the user has asked for proofs, card2bv does nothing.
    context = z3.Context(proof=False) if z3.get_param("proof") == "true" else formula.ctx
    simplify = z3.With("simplify", arith_lhs=True, blast_distinct=True, ctx=context)
    # By default it leaves weighted equations as they are.
    sums = z3.With("card2bv", ctx=context, **{"pb.solver": "totalizer"})
    steps = z3.Then(simplify, sums, simplify, "bit-blast", ctx=context)
    try:
        goals = z3.TryFor(steps, milliseconds(limits), context)(_moved(formula, context))
    except z3.Z3Exception as error:
        limits.check()
        raise Undecided(f"Z3 could not write the formula as a circuit ({error})") from None
    return plain_circuit(_moved(goals.as_expr(), formula.ctx), inputs, choices=True)


def _moved(term: Term, context: z3.Context) -> Term:
    return term if term.ctx is context else term.translate(context)


def regardless(formula: Term, known: Sequence[Term], unknown: Sequence[Term]) -> Term:
    """A condition on `known` under which `unknown` cannot change the formula. False unless that is a plain circuit.

    It is three-valued evaluation, so it needs no quantifier, and it misses cases such as `a or not a`.
    """
    if not (built := plain_circuit(formula, [*known, *unknown])):
        return false()
    circuit, output = built
    surely = {sign * wire: false() for wire in range(1, circuit.width + 1) for sign in (1, -1)}
    for wire, atom in enumerate(known, 1):
        surely[wire], surely[-wire] = atom, z3.Not(atom)
    for gate, operands in circuit.gates.items():
        surely[gate], surely[-gate] = all_of(surely[w] for w in operands), any_of(surely[-w] for w in operands)
    return any_of([surely[output], surely[-output]])
