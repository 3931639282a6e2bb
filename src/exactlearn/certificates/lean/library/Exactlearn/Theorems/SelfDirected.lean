import Exactlearn.Theorems.Values

/-!
# Two mistakes buy a contrastive example

To put the query `x`, a self-directed learner guesses its label. It then predicts that label for the other instances,
nearest first. Its next mistake is a nearest contrast.
-/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] {C : Class X L}

/-- The concepts of `S` have the label `a` outside `ys`. One mistake finds the first instance of another label. -/
theorem scan {far : X → Nat} {a : L} {k} (ys : List X) (sorted : ys.Pairwise fun y z => far y ≤ far z) (S : Class X L)
    (rest : ∀ c, S c → ∀ z, c z ≠ a → z ∈ ys)
    (found : ∀ y b (U : Class X L), b ≠ a → (∃ c, U c) → (∀ c, U c → S c ∧ c y = b ∧ ∀ z, c z ≠ a → far y ≤ far z) →
      (selfDirected.value (Goal.exact.Reached C) U).suffice k) :
    (selfDirected.value (Goal.exact.Reached C) S).suffice (k + 1) := by
  induction ys generalizing S with
  | nil =>
    have constant (c) (hc : S c) (z) : c z = a := Decidable.byContradiction fun ne => nomatch rest c hc z ne
    exact ⟨.stop, .inl fun c c' hc hc' => funext fun z => (constant c hc z).trans (constant c' hc' z).symm⟩
  | cons y ys ih =>
    have ⟨nearest, sorted⟩ := List.pairwise_cons.1 sorted
    refine Game.value_ask (y, a) fun b c hc => ?_
    by_cases right : b = a
    · rw [show selfDirected.cost (y, a) b = 0 from if_pos right]
      refine ⟨Nat.zero_le _, ih sorted _ (fun c hc z ne => ?_) fun y b U ne some h => ?_⟩
      · exact (List.mem_cons.1 (rest c hc.1 z ne)).resolve_left fun e => ne (e ▸ hc.2.symm.trans right)
      · exact found y b U ne some fun c hc => (h c hc).imp_left And.left
    · rw [show selfDirected.cost (y, a) b = 1 from if_neg right]
      refine ⟨Nat.le_add_left .., found y b _ right ⟨c, hc⟩ fun c hc => ⟨hc.1, hc.2.symm, fun z ne => ?_⟩⟩
      exact (List.mem_cons.1 (rest c hc.1 z ne)).elim (· ▸ Nat.le_refl _) (nearest z)

/-- The distance `d S` may depend on the concepts that remain. -/
theorem simulate [Inhabited L] {xs : List X} (all : ∀ x, x ∈ xs) {d : Class X L → Distance X} {strategy S k}
    (wins : (contrastive id fun S c x y => Nearest (d S) c x y).Wins (Goal.exact.Reached C) strategy S k)
    (U : Class X L) (sub : ∀ c, U c → S c) (budget) (enough : 2 * k ≤ budget) :
    (selfDirected.value (Goal.exact.Reached C) U).suffice budget := by
  induction strategy generalizing S k U budget with
  | stop => exact ⟨.stop, wins.imp_left fun one c c' hc hc' => one c c' (sub c hc) (sub c' hc')⟩
  | ask x next ih =>
    let ys := xs.mergeSort fun y z => d S x y ≤ d S x z
    have sorted : ys.Pairwise fun y z => d S x y ≤ d S x z :=
      (List.pairwise_mergeSort (by simp; omega) (by simp; omega) xs).imp of_decide_eq_true
    have mem (z) : z ∈ ys := List.mem_mergeSort.2 (all z)
    refine Game.value_ask (x, default) fun a c hc => ?_
    have paid : 1 ≤ k := by
      cases first : ys.find? (c · ≠ c x) with
      | none => exact (wins (c x, none) ⟨c, sub c hc.1, rfl, fun y ne _ =>
          List.find?_eq_none.1 first y (mem y) (decide_eq_true ne)⟩).1
      | some y =>
        have ⟨ne, before, after, split, same⟩ := List.find?_eq_some_iff_append.1 first
        refine (wins (c x, some (y, c y)) ⟨c, sub c hc.1, rfl, rfl, of_decide_eq_true ne, fun z differs => ?_⟩).1
        have later := (List.pairwise_cons.1 (List.pairwise_append.1 (split ▸ sorted)).2.1).1
        rcases List.mem_append.1 (split ▸ mem z) with early | late
        · exact (differs (by simpa using same z early)).elim
        · exact (List.mem_cons.1 late).elim (· ▸ Nat.le_refl _) (later z)
    have guess : selfDirected.cost (x, (default : L)) a ≤ 1 := by dsimp only [selfDirected]; split <;> omega
    generalize selfDirected.cost (x, (default : L)) a = cost at guess
    obtain ⟨left, split⟩ : ∃ left, budget - cost = left + 1 := ⟨budget - cost - 1, by omega⟩
    refine ⟨by omega, split ▸ scan (a := a) ys sorted _ (fun _ _ z _ => mem z) fun y b V ne some h => ?_⟩
    have kept (c) (hc : V c) : (contrastive id fun S c x y => Nearest (d S) c x y).after S x (a, .some (y, b)) c :=
      have ⟨⟨hU, (label : a = c x)⟩, other, nearest⟩ := h c hc
      ⟨sub c hU, label, other.symm, other ▸ ne, fun z ne => nearest z (label ▸ ne)⟩
    exact ih _ (wins _ (some.imp kept)).2 V kept left (show 2 * (k - 1) ≤ left by omega)

theorem half_sd_le [Inhabited L] (finite : ∃ xs : List X, ∀ x, x ∈ xs) (C : Class X L) (d : Class X L → Distance X) :
    ∃ s k, (sd C).Is s ∧ (queries (contrastive id fun S c x y => Nearest (d S) c x y) C).Is k ∧ (s + 1) / 2 ≤ k := by
  have ⟨k, value, _, wins⟩ := contrastive_value finite (fun S c x y => Nearest (d S) c x y) C
  have twice := simulate finite.choose_spec wins C (fun _ => id) _ (Nat.le_refl _)
  have ⟨s, least, _⟩ := Measure.exists_value twice
  have := least.1 _ twice
  exact ⟨s, k, least, value, by omega⟩

end Exactlearn
