import Exactlearn.Theorems.DecisionLists
import Exactlearn.Theorems.SelfDirected

/-!
# Theorems for all sizes

Each statement uses only `Definitions.lean`, and says that the values exist, so that none holds for want of a strategy.
Division rounds down, so `(s + 1) / 2` is ⌈s/2⌉.
-/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] [Inhabited L]

/-- ⌈sd/2⌉ ≤ cs_min, for each class on a finite domain and each distance. With `Bool` for `L`, this is Theorem 1 of
Mansouri, Simon, Singla, Chen and Zilles, *Formal Models of Active Learning from Contrastive Examples*. -/
theorem half_sd_le_cs_min (finite : ∃ xs : List X, ∀ x, x ∈ xs) (C : Class X L) (d : Distance X) :
    ∃ s k, (sd C).Is s ∧ (cs_min C d).Is k ∧ (s + 1) / 2 ≤ k :=
  half_sd_le finite C fun _ => d

/-- ⌈sd/2⌉ ≤ cs_dyn, by the same proof. -/
theorem half_sd_le_cs_dyn (finite : ∃ xs : List X, ∀ x, x ∈ xs) (C : Class X L) :
    ∃ s k, (sd C).Is s ∧ (cs_dyn C).Is k ∧ (s + 1) / 2 ≤ k :=
  half_sd_le finite C disagreement

/-- cs_min(DL²_m) ≥ 2^(m−1) under the Hamming distance. Their Theorem 2 has 2^(m−2) − 1. -/
theorem two_pow_le_cs_min_decision_lists (m : Nat) (positive : 1 ≤ m) :
    ∃ k, (cs_min (decision_lists m 2) hamming).Is k ∧ 2 ^ (m - 1) ≤ k :=
  match m, positive with
  | n + 1, _ => two_pow_le n

/-! The build fails if a proof rests on anything more. -/

/-- info: 'Exactlearn.half_sd_le_cs_min' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms half_sd_le_cs_min

/-- info: 'Exactlearn.half_sd_le_cs_dyn' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms half_sd_le_cs_dyn

/-- info: 'Exactlearn.two_pow_le_cs_min_decision_lists' depends on axioms: [propext, Classical.choice, Quot.sound] -/
#guard_msgs in #print axioms two_pow_le_cs_min_decision_lists

end Exactlearn
