"""The engines that work on formulas, by SAT and Z3."""
