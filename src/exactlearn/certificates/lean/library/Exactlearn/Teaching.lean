import Exactlearn.Rules
import Exactlearn.Samples

/-!
# The checker for `rtd`

An order of the concepts, with a sample for each, proves the upper bound. A set in which no concept has a smaller sample
proves the lower bound, since none of its concepts can be the first to go.
-/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] {t : Table X L} {C : Class X L}

/-- The concepts that have the label of this row. -/
def Column.like (column : Column X L) (row : Nat) : Nat :=
  fold (fun p rest => pick (Nat.beq (Nat.land p.2 (2 ^ row)) 0) rest p.2) 0 column.cells

namespace Table

theorem Holds.like (h : t.Holds C) {column c} (mem : column ∈ t.columns) (hc : C c) :
    t.Marks C (column.like (t.index c)) fun c' => c' column.x = c column.x := by
  have own := h.labels _ mem c hc
  have marks := h.cells _ mem
  rw [Column.like]
  generalize column.cells = cells at own marks
  induction cells with
  | nil => simp at own
  | cons p rest ih =>
    have ⟨first, others⟩ := List.forall_mem_cons.1 marks
    simp only [fold_cons, pick_eq (Nat.beq (Nat.land p.2 _) 0), Nat.beq_eq]
    rw [land_eq]
    by_cases same : c column.x = p.1
    · rw [if_neg (by simp [and_two_pow_eq_zero, (first c hc).2 same]), same]
      exact first
    · rw [if_pos (and_two_pow_eq_zero.2 (Bool.eq_false_iff.2 (mt (first c hc).1 same)))]
      exact ih (own.imp fun q hq => ⟨List.mem_of_ne_of_mem (fun (e : q = p) => same (e ▸ hq.2.symm)) hq.1, hq.2⟩) others

/-- In step `i`, the columns `hints` tell the row `bound` from the rest of the set, and the next step has that rest. -/
def teaches (t : Table X L) (steps : Steps) (k i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).bound fun row =>
    let sample := select t.columns (steps.get i).hints
    Nat.ble sample.length k && single (meet S sample (·.like row)) &&
      inside (minus S (2 ^ row)) (steps.get (Nat.succ i)).set

theorem Holds.untaught (h : t.Holds C) {steps k n} (checked : Below (t.teaches steps k) n)
    (start : Inside t.full (steps.get 0).set) : ∀ c, untaught C k n c → t.members C (steps.get n).set c := by
  induction n with
  | zero => exact fun c hc => ⟨hc, start _ (h.bit hc)⟩
  | succ n ih =>
    have ih := ih fun i lt => checked i (by omega)
    have step := checked n (by omega)
    simp only [teaches, force_eq, Bool.and_eq_true, Nat.ble_eq, single_iff, inside_iff] at step
    obtain ⟨⟨short, alone⟩, next⟩ := step
    refine fun c ⟨left, hard⟩ => ⟨(ih c left).1, next _ ?_⟩
    suffices (steps.get n).bound ≠ t.index c by simp [(ih c left).2, this]
    intro row
    have sub := (select_sublist t.columns (steps.get n).hints).subset
    generalize select t.columns _ = sample at *
    have fit (c') (left' : Exactlearn.untaught C k n c') (fits : ∀ x ∈ sample.map (·.x), c' x = c x) :
        (meet (steps.get n).set sample (·.like (steps.get n).bound)).testBit (t.index c') = true := by
      rw [testBit_meet, (ih c' left').2, Bool.and_true, List.all_eq_true, row]
      exact fun _ mem => (h.like (sub mem) (ih c left).1 c' (ih c' left').1).2 (fits _ (List.mem_map_of_mem mem))
    exact hard ⟨sample.map (·.x), by simpa using short, fun c' left' fits =>
      h.injective (ih c' left').1 (ih c left).1 (alone _ _ (fit c' left' fits) (fit c left fun _ _ => rfl))⟩

/-- The first of the `rivals` in the first set of `rings` that has any. The sets lie side by side. -/
def nearest (size rivals rings : Nat) : Nat :=
  down (fun _ => 0) (fun _ rest rings => force rings fun rings =>
    Nat.casesOn (Nat.land rivals rings) (rest (Nat.shiftRight rings size)) fun less => minus less.succ less) size rings

/-- Some rival is in any `k` of the cells. If not, one of them would lack the nearest rival: try each that does. -/
def resists (size rings : Nat) (cells : List Nat) (k rivals : Nat) : Bool :=
  down (fun rivals => Nat.blt 0 rivals) (fun _ deeper rivals => force rivals fun rivals =>
    force (nearest size rivals rings) fun rival => Nat.blt 0 (Nat.land rival rivals) &&
      every cells fun cell => pick (inside rival cell) true (deeper (Nat.land rivals cell))) k rivals

theorem resists_sound {size rings cells k rivals} (checked : resists size rings cells k rivals = true) (sample : List Nat)
    (sub : sample ⊆ cells) (short : sample.length ≤ k) :
    ∃ i, rivals.testBit i = true ∧ ∀ cell ∈ sample, cell.testBit i = true := by
  induction k generalizing rivals sample with
  | zero =>
    cases List.eq_nil_of_length_eq_zero (Nat.le_zero.1 short)
    exact (Nat.exists_testBit_of_ne_zero (Nat.ne_of_gt (Nat.blt_eq ▸ checked))).imp fun _ bit => ⟨bit, nofun⟩
  | succ k ih =>
    rw [resists, down_succ, force_eq, force_eq, Bool.and_eq_true, Nat.blt_eq, every_eq, List.all_eq_true] at checked
    generalize nearest size rivals rings = rival at checked
    by_cases lacks : ∃ cell ∈ sample, ¬ inside rival cell = true
    · have ⟨cell, mem, bit⟩ := lacks
      have deeper := checked.2 cell (sub mem)
      rw [pick_eq (inside ..), if_neg bit] at deeper
      have ⟨j, left, fits⟩ := ih deeper (sample.erase cell) (List.erase_subset.trans sub)
        (by rw [List.length_erase_of_mem mem]; omega)
      rw [land_eq, Nat.testBit_and, Bool.and_eq_true] at left
      exact ⟨j, left.1, fun other mem => if e : other = cell then e ▸ left.2 else fits _ ((List.mem_erase_of_ne e).2 mem)⟩
    · have ⟨i, bit⟩ := Nat.exists_testBit_of_ne_zero (Nat.ne_of_gt checked.1)
      simp at lacks bit
      exact ⟨i, bit.2, fun cell mem => lacks cell mem i bit.1⟩

/-- If the row is in `hard`, no `k` columns tell it from the others there. Its step has its `rings` as hints. -/
def unteachable (t : Table X L) (steps : Steps) (hard k row : Nat) : Bool :=
  pick (hard.testBit row) (force (steps.get row).hints fun rings =>
    resists t.size rings (each t.columns (·.like row)) k (minus hard (2 ^ row))) true

theorem Holds.stays (h : t.Holds C) {steps hard k j} (checked : Below (t.unteachable steps hard k) t.size)
    (sub : Inside hard t.full) (le : j ≤ k) (rounds) : ∀ c, t.members C hard c → Exactlearn.untaught C j rounds c := by
  induction rounds with
  | zero => exact fun _ => And.left
  | succ rounds ih =>
    refine fun c hc => ⟨ih c hc, fun ⟨points, short, tells⟩ => ?_⟩
    have resists := checked (t.index c) (by simpa [Table.full] using h.bit hc.1)
    rw [unteachable, hc.2, pick_eq, if_pos rfl, force_eq, each_eq] at resists
    have ⟨i, rival, fits⟩ := resists_sound resists (points.map fun x => (h.instances x).choose.like (t.index c))
      (List.forall_mem_map.2 fun x _ => List.mem_map_of_mem (h.instances x).choose_spec.1) (by simp; omega)
    simp [Nat.testBit_two_pow] at rival
    obtain ⟨c', hc', rfl⟩ := (h.full i).1 (sub i rival.1)
    refine rival.2 (congrArg _ (tells c' (ih c' ⟨hc', rival.1⟩) fun x mem => ?_).symm)
    have ⟨listed, same⟩ := (h.instances x).choose_spec
    exact same ▸ (h.like listed hc.1 c' hc').1 (List.forall_mem_map.1 fits x mem)

/-- The soundness theorem. -/
theorem Holds.rtd (h : t.Holds C) {order rings hard lower upper n} (taught : Below (t.teaches order upper) n)
    (resisted : Below (t.unteachable rings hard (lower - 1)) t.size)
    (ends : (Exactlearn.inside t.full (order.get 0).set && Nat.beq (order.get n).set 0 &&
      Exactlearn.inside hard t.full && (Nat.beq lower 0 || Nat.blt 0 hard)) = true) : (rtd C).Between lower upper := by
  simp only [Bool.and_eq_true, Bool.or_eq_true, inside_iff, Nat.beq_eq, Nat.blt_eq] at ends
  obtain ⟨⟨⟨start, stop⟩, sub⟩, nonempty⟩ := ends
  refine ⟨fun j ⟨rounds, gone⟩ => Nat.le_of_not_lt fun lt => ?_, upper, ⟨n, fun c left => ?_⟩, Nat.le_refl _⟩
  · have ⟨c, hc⟩ := (h.nonempty sub).2 (by omega)
    exact gone c (h.stays resisted sub (by omega) rounds c hc)
  · simpa [stop] using (h.untaught taught start c left).2

end Table

end Exactlearn
