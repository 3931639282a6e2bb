import Exactlearn.Tables

/-! # Finished sets, as bits -/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] {t : Table X L} {C : Class X L}

structure Ending where
  finished : Nat → Bool
  capacity : Nat

structure Table.Ends (t : Table X L) (C : Class X L) (goal : Goal) (e : Ending) : Prop where
  means {S} : Inside S t.full → (e.finished S = true ↔ goal.Reached C (t.members C S))
  empty : e.finished 0 = true
  subset {S U} : Inside U S → e.finished S = true → e.finished U = true
  capacity {S} : e.finished S = true → ones S ≤ e.capacity

theorem single_subset {S U} (sub : Inside U S) (h : single S = true) : single U = true :=
  single_iff.2 fun i j hi hj => single_iff.1 h i j (sub i hi) (sub j hj)

def Ending.exact : Ending := ⟨single, 1⟩

theorem Table.Holds.ends_exact (h : t.Holds C) : t.Ends C .exact .exact :=
  ⟨fun sub => by simpa [Goal.Reached, Ending.exact] using h.identified sub, rfl, single_subset, ones_single⟩

/-! ## The concepts near each concept -/

/-- One more column, on which the concepts in `agree` make no error. -/
def widen (agree : Nat) : List Nat → List Nat
  | [] => []
  | level :: lower => Nat.lor (Nat.land agree level) (lower.headD 0) :: widen agree lower

/-- The concepts that differ from `c` on fewer than `limit` columns, then on fewer than `limit - 1`, and so on. -/
def levels (full : Nat) (c : X → L) (limit : Nat) (columns : List (Column X L)) : List Nat :=
  fold (fun column => widen (column.cell (c column.x))) (List.replicate limit full) columns

def errors (columns : List (Column X L)) (c c' : X → L) : Nat := columns.countP fun column => c column.x ≠ c' column.x

def Table.Counts (t : Table X L) (C : Class X L) (count : (X → L) → Nat) : List Nat → Nat → Prop
  | [], limit => limit = 0
  | level :: lower, limit => 0 < limit ∧ t.Marks C level (count · < limit) ∧ t.Counts C count lower (limit - 1)

theorem Table.Counts.head {count l limit} (h : t.Counts C count l limit) : t.Marks C (l.headD 0) (count · < limit) := by
  cases l with
  | nil => cases h; simp [Table.Marks]
  | cons => exact h.2.1

theorem Table.Holds.levels (h : t.Holds C) (c limit) {columns} (sub : ∀ column ∈ columns, column ∈ t.columns) :
    t.Counts C (errors columns c) (levels t.full c limit columns) limit := by
  induction columns with
  | nil =>
    induction limit with
    | zero => rfl
    | succ _ ih => exact ⟨by omega, fun _ hc => by simp [h.bit hc, errors], ih⟩
  | cons column columns ih =>
    have ⟨mem, sub⟩ := List.forall_mem_cons.1 sub
    have counts := ih sub
    rw [Exactlearn.levels, fold_cons, ← Exactlearn.levels]
    generalize Exactlearn.levels t.full c limit columns = l at counts
    clear ih
    induction l generalizing limit with
    | nil => exact counts
    | cons level lower ih =>
      refine ⟨counts.1, fun c' hc => ?_, ih _ counts.2.2⟩
      simp only [lor_eq, land_eq, Nat.testBit_or, Nat.testBit_and, Bool.or_eq_true, Bool.and_eq_true,
        h.cell mem _ c' hc, counts.2.1 c' hc, counts.2.2.head c' hc, errors, List.countP_cons, eq_comm (a := c' _)]
      by_cases e : c column.x = c' column.x <;> simp [e] <;> omega

theorem Table.Holds.error (h : t.Holds C) (c c' : X → L) :
    error c c' = (errors t.columns c c' : Nat) / (t.columns.length : Nat) := by
  have all (x) : x ∈ t.columns.map (·.x) := List.mem_map.2 (h.instances x)
  rw [Exactlearn.error, size_eq (S := fun _ => True) h.nodup fun x => iff_true_intro (all x),
    size_eq (h.nodup.filter fun x => c x ≠ c' x) fun x => by simp only [List.mem_filter, all]; simp,
    ← List.countP_eq_length_filter, List.countP_map, List.length_map]
  rfl

/-! ## With ε -/

/-- `near` pairs each concept's bit with the concepts near it. If `pairwise`, each member must be near all others. -/
def Ending.near (pairwise : Bool) (near : List (Nat × Nat)) (capacity : Nat) : Ending where
  finished S := force S fun S => single S || (exist near fun p => inside S p.2)
    && (!pairwise || every near fun p => pick (inside p.1 S) (inside S p.2) true)
  capacity := capacity

def Goal.allows : Goal → Rat → Bool
  | .exact, _ => false
  | .hypothesis ε, share => share < ε
  | .diameter ε, share => share ≤ ε

/-- Two concepts are near if they differ on fewer than `limit` instances. -/
def Table.checkNear (t : Table X L) (concepts : List (X → L)) (goal : Goal) (limit : Nat) (near : List (Nat × Nat))
    (capacity : Nat) : Bool :=
  (every (List.range (t.columns.length + 1)) fun e => goal.allows ((e : Nat) / (t.columns.length : Nat)) == (e < limit))
  && near == each concepts (fun c => (t.find c, (levels t.full c limit t.columns).headD 0))
  && Nat.ble 1 capacity && every near fun p => Nat.ble (count p.2) capacity

theorem Table.Holds.ends_near (h : t.Holds C) {concepts} (listed : ∀ c, c ∈ concepts ↔ C c) {goal limit near capacity}
    (checked : t.checkNear concepts goal limit near capacity = true) :
    t.Ends C goal (.near (goal matches .diameter _) near capacity) := by
  simp only [Table.checkNear, Bool.and_eq_true, every_eq, List.all_eq_true, beq_iff_eq, List.mem_range, each_eq,
    Nat.ble_eq, count_eq] at checked
  obtain ⟨⟨⟨allows, table⟩, positive⟩, small⟩ := checked
  have finished {pairwise S} : (Ending.near pairwise near capacity).finished S = true ↔ single S = true ∨
      (∃ p ∈ near, Inside S p.2) ∧ (pairwise = true → ∀ p ∈ near, Inside p.1 S → Inside S p.2) := by
    cases pairwise <;> simp [Ending.near, -Prod.forall, -Prod.exists, Classical.or_iff_not_imp_left]
  refine ⟨fun {S} sub => ?_, finished.2 (.inl rfl), fun sub done => finished.2 ?_, fun done => ?_⟩
  · have close (c) : Inside S ((Exactlearn.levels t.full c limit t.columns).headD 0) ↔
        ∀ c', t.members C S c' → goal.allows (Exactlearn.error c c') = true := by
      refine h.inside sub fun c' hc => ((h.levels c limit fun _ => id).head c' hc).trans ?_
      rw [h.error, allows (errors ..) (Nat.lt_succ_of_le List.countP_le_length), decide_eq_true_eq]
    have own (c) (hc : C c) : Inside (t.find c) S ↔ S.testBit (t.index c) = true := by
      simp [Inside, h.find c hc, Nat.testBit_two_pow]
    have some : (∃ p ∈ near, Inside S p.2) ↔
        ∃ c, C c ∧ ∀ c', t.members C S c' → goal.allows (Exactlearn.error c c') = true := by
      simp only [table, List.mem_map, listed, ← close]
      exact ⟨fun ⟨_, ⟨c, hc, e⟩, sub⟩ => ⟨c, hc, by subst e; exact sub⟩, fun ⟨c, hc, sub⟩ => ⟨_, ⟨c, hc, rfl⟩, sub⟩⟩
    rw [finished, h.identified sub, some]
    simp only [table, List.forall_mem_map, listed, close, Goal.Reached]
    by_cases one : Identified (t.members C S)
    · simp [one]
    have ⟨c, hc⟩ : ∃ c, t.members C S c := Classical.byContradiction fun no => one fun c _ hc => (no ⟨c, hc⟩).elim
    cases goal <;> simp [one, Goal.allows]
    · exact fun _ _ => ⟨c, hc⟩
    · exact ⟨fun all c c' hc => all.2 c hc.1 ((own c hc.1).2 hc.2) c',
        fun all => ⟨⟨c, hc.1, (all c · hc)⟩, fun c hc bit c' => all c c' ⟨hc, (own c hc).1 bit⟩⟩⟩
  · have trans {a b c} (ab : Inside a b) (bc : Inside b c) : Inside a c := fun i hi => bc i (ab i hi)
    exact (finished.1 done).imp (single_subset sub) fun ⟨⟨p, hp, near⟩, all⟩ =>
      ⟨⟨p, hp, trans sub near⟩, fun yes p hp own => trans sub (all yes p hp (trans own sub))⟩
  · obtain one | ⟨⟨p, hp, near⟩, _⟩ := finished.1 done
    · exact Nat.le_trans (ones_single one) positive
    · exact Nat.le_trans (ones_le near) (small p hp)

end Exactlearn
