import Exactlearn.Definitions

/-! # On a finite domain, each contrastive game has a value -/

namespace Exactlearn

variable {X L Concept Query Reply : Type}

theorem Measure.exists_value {M : Measure Nat} {k} (h : M.suffice k) : ∃ value, M.Is value ∧ M.suffice value := by
  induction k using Nat.strongRecOn with | _ k ih
  by_cases less : ∃ j < k, M.suffice j
  · have ⟨j, lt, hj⟩ := less
    exact ih j lt hj
  · exact ⟨k, ⟨fun j hj => Nat.le_of_not_lt fun lt => less ⟨j, lt, hj⟩, k, h, Nat.le_refl k⟩, h⟩

/-- A query is enough if each of its replies leaves enough. -/
theorem Game.value_ask {G : Game Concept Query Reply} {finished S k} (q : Query)
    (h : ∀ r c, G.after S q r c → G.cost q r ≤ k ∧ (G.value finished (G.after S q r)).suffice (k - G.cost q r)) :
    (G.value finished S).suffice k := by
  have each (r) : ∃ next, (∃ c, G.after S q r c) →
      G.cost q r ≤ k ∧ G.Wins finished next (G.after S q r) (k - G.cost q r) := by
    by_cases possible : ∃ c, G.after S q r c
    · have ⟨paid, next, wins⟩ := h r _ possible.choose_spec
      exact ⟨next, fun _ => ⟨paid, wins⟩⟩
    · exact ⟨.stop, fun h => (possible h).elim⟩
  exact ⟨.ask q fun r => (each r).choose, fun r => (each r).choose_spec⟩

/-- It is enough to ask for each instance on which the concepts may differ. -/
theorem contrastive_suffice {allowed} {C : Class X L} (xs : List X) (S : Class X L)
    (agree : ∀ c c', S c → S c' → ∀ x, x ∉ xs → c x = c' x) :
    ((contrastive id allowed).value (Goal.exact.Reached C) S).suffice xs.length := by
  induction xs generalizing S with
  | nil => exact ⟨.stop, .inl fun c c' hc hc' => funext fun x => agree c c' hc hc' x nofun⟩
  | cons x xs ih =>
    refine Game.value_ask x fun r _ _ => ⟨Nat.le_add_left .., ih _ fun c c' hc hc' y out => ?_⟩
    by_cases same : y = x
    · rcases r with ⟨a, _ | _⟩ <;> exact same ▸ hc.2.1.symm.trans hc'.2.1
    · exact agree c c' hc.1 hc'.1 y (List.not_mem_cons_of_ne_of_not_mem same out)

theorem contrastive_value (finite : ∃ xs : List X, ∀ x, x ∈ xs) (allowed) (C : Class X L) :
    ∃ k, (queries (contrastive id allowed) C).Is k ∧ (queries (contrastive id allowed) C).suffice k :=
  have ⟨xs, all⟩ := finite
  Measure.exists_value (contrastive_suffice xs C fun _ _ _ _ x out => (out (all x)).elim)

end Exactlearn
