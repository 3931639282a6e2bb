import Exactlearn.Samples

/-! # Sums over a set of concepts, and over the parts into which a column splits it -/

namespace Exactlearn

variable {α X L : Type}

theorem sum_map_le {l : List α} {f g : α → Nat} (h : ∀ a ∈ l, f a ≤ g a) : (l.map f).sum ≤ (l.map g).sum := by
  induction l with
  | nil => exact Nat.le_refl _
  | cons a l ih => exact Nat.add_le_add (h a (.head _)) (ih fun a mem => h a (.tail _ mem))

theorem sum_map_add (l : List α) (f g : α → Nat) : (l.map fun a => f a + g a).sum = (l.map f).sum + (l.map g).sum := by
  induction l <;> simp [*] <;> omega

/-- The sum of `f` over the labels and their parts of `S`. No concept is counted twice. -/
def overParts (cells : List (L × Nat)) (f : L → Nat → Nat) (S : Nat) : Nat :=
  fold (fun p rest S => Nat.casesOn S 0 fun less => force (Nat.land less.succ p.2) fun part =>
    Nat.add (f p.1 part) (rest (Nat.xor less.succ part))) (fun _ => 0) cells S

@[simp] theorem overParts_nil {f : L → Nat → Nat} {S} : overParts [] f S = 0 := rfl

theorem overParts_cons {p cells} {f : L → Nat → Nat} {S} :
    overParts (p :: cells) f S = if S = 0 then 0 else f p.1 (S &&& p.2) + overParts cells f (minus S p.2) := by
  cases S with
  | zero => rfl
  | succ S => exact force_eq _ fun part => f p.1 part + overParts cells f (S + 1 ^^^ part)

theorem Inside.minus {a b : Nat} (h : Inside a b) (c : Nat) : Inside (minus a c) b := fun i hi => h i (by simp_all)

theorem overParts_le {cells} {f g : L → Nat → Nat} {S}
    (h : ∀ p ∈ cells, ∀ P, Inside P S → Inside P p.2 → f p.1 P ≤ g p.1 P) : overParts cells f S ≤ overParts cells g S := by
  induction cells generalizing S with
  | nil => exact Nat.le_refl _
  | cons p cells ih =>
    rw [overParts_cons, overParts_cons]
    split
    · exact Nat.le_refl _
    · exact Nat.add_le_add (h p (.head _) _ (.and (fun _ => id) _) fun _ => by simp)
        (ih fun q mem P sub => h q (.tail _ mem) P fun i hi => Inside.minus (fun _ => id) _ i (sub i hi))

theorem overParts_add (cells) (f g : L → Nat → Nat) (S) :
    overParts cells (fun a P => f a P + g a P) S = overParts cells f S + overParts cells g S := by
  induction cells generalizing S with
  | nil => rfl
  | cons p cells ih => simp only [overParts_cons, ih]; split <;> omega

theorem overParts_mono {cells} {f : L → Nat → Nat} (mono : ∀ a P Q, Inside P Q → f a P ≤ f a Q) {U S} (sub : Inside U S) :
    overParts cells f U ≤ overParts cells f S := by
  induction cells generalizing U S with
  | nil => exact Nat.le_refl _
  | cons p cells ih =>
    rw [overParts_cons, overParts_cons]
    split
    · exact Nat.zero_le _
    next some =>
      have ⟨i, bit⟩ := Nat.exists_testBit_of_ne_zero some
      rw [if_neg fun zero => by simpa [zero] using sub i bit]
      exact Nat.add_le_add (mono _ _ _ fun i => by simp +contextual [sub i]) (ih fun i => by simp +contextual [sub i])

namespace Table

variable [DecidableEq L] {t : Table X L} {C : Class X L} {concepts : List (X → L)} {f g : (X → L) → Nat}

/-- The sum of `f` over the concepts whose bits are in `S`. -/
def sum (t : Table X L) (concepts : List (X → L)) (f : (X → L) → Nat) (S : Nat) : Nat :=
  (concepts.map fun c => if S.testBit (t.index c) then f c else 0).sum

@[simp] theorem sum_zero : t.sum concepts f 0 = 0 := by simp [sum, List.map_const']

theorem sum_add (S) : t.sum concepts (fun c => f c + g c) S = t.sum concepts f S + t.sum concepts g S := by
  rw [sum, sum, sum, ← sum_map_add]
  exact congrArg _ (List.map_congr_left fun _ _ => by split <;> rfl)

theorem sum_mul (k S) : t.sum concepts (fun c => k * f c) S = k * t.sum concepts f S := by
  induction k with
  | zero => simp [sum, List.map_const']
  | succ k ih => simp only [Nat.succ_mul, sum_add, ih]

theorem sum_split (S U) : t.sum concepts f (S &&& U) + t.sum concepts f (minus S U) = t.sum concepts f S := by
  rw [sum, sum, sum, ← sum_map_add]
  exact congrArg _ (List.map_congr_left fun c _ => by cases bit : U.testBit (t.index c) <;> simp [bit])

theorem sum_le {U S} (sub : Inside U S) (le : ∀ c ∈ concepts, U.testBit (t.index c) = true → f c ≤ g c) :
    t.sum concepts f U ≤ t.sum concepts g S :=
  sum_map_le fun c mem => by
    split
    next bit => rw [if_pos (sub _ bit)]; exact le c mem bit
    next => exact Nat.zero_le _

theorem Holds.sum_full (h : t.Holds C) (listed : ∀ c, c ∈ concepts ↔ C c) : t.sum concepts f t.full = (concepts.map f).sum :=
  congrArg _ (List.map_congr_left fun c mem => if_pos (h.bit ((listed c).1 mem)))

theorem Holds.sum_parts (h : t.Holds C) (listed : ∀ c, c ∈ concepts ↔ C c) {column} (mem : column ∈ t.columns) (f S) :
    overParts column.cells (fun _ => t.sum concepts f) S = t.sum concepts f S := by
  have cover (c) (hc : c ∈ concepts) (_ : S.testBit (t.index c) = true) :
      ∃ p ∈ column.cells, p.2.testBit (t.index c) = true :=
    Column.testBit_cell.1 ((h.cell mem _ c ((listed c).1 hc)).2 rfl) |>.imp fun _ h => ⟨h.1, h.2.2⟩
  generalize column.cells = cells at cover
  induction cells generalizing S with
  | nil => exact (List.sum_eq_zero_iff_forall_eq_nat.2 (List.forall_mem_map.2 fun c hc =>
      if_neg fun bit => by simpa using cover c hc bit)).symm
  | cons p cells ih =>
    rw [overParts_cons]
    split
    next zero => rw [zero, sum_zero]
    rw [ih, sum_split]
    intro c hc bit
    simp at bit
    simpa [bit.2, -Prod.exists] using cover c hc bit.1

/-- `w` gives the weight of each set, in whichever order the class is listed. -/
def Weighs (t : Table X L) (C : Class X L) (weight : (X → L) → Nat) (w : Nat → Nat) : Prop :=
  ∀ concepts : List (X → L), concepts.Nodup → (∀ c, c ∈ concepts ↔ C c) → ∀ S, w S = t.sum concepts weight S

omit [DecidableEq L] in
theorem sum_constant (p : (X → L) → Bool) (k : Nat) :
    (concepts.map fun c => if p c then k else 0).sum = k * (concepts.filter p).length := by
  induction concepts with
  | nil => rfl
  | cons c l ih => cases h : p c <;> simp [h, ih, Nat.mul_add, Nat.add_comm]

theorem Holds.weighs_equally (h : t.Holds C) : t.Weighs C (fun _ => 1) fun S => count (Nat.land t.full S) := by
  intro concepts nodup listed S
  show count (t.full &&& S) = _
  rw [count_eq, ← h.size_members (.and (fun _ => id) S), sum, sum_constant, Nat.one_mul]
  exact size_eq (nodup.filter _) fun c => by simp +contextual [listed, members, h.bit]

theorem Holds.exists_list (h : t.Holds C) : ∃ concepts : List (X → L), concepts.Nodup ∧ ∀ c, c ∈ concepts ↔ C c := by
  refine Classical.byContradiction fun infinite => ?_
  have empty := h.size_members (S := t.full) fun _ => id
  rw [h.members_full, Exactlearn.size, dif_neg infinite] at empty
  exact infinite ⟨[], .nil, fun c => iff_of_false nofun fun hc => by simpa [ones_eq_zero empty.symm] using h.bit hc⟩

/-- Each entry is a concept's bit and its weight. -/
def weigh (entries : List (Nat × Nat)) (S : Nat) : Nat :=
  fold (fun p rest => pick (Nat.beq (Nat.land S p.1) 0) rest (Nat.add p.2 rest)) 0 entries

theorem Holds.weighs_prior (h : t.Holds C) {rows} (all : ∀ c, c ∈ rows ↔ C c) {weights entries}
    (same : (entries == each (rows.zip weights) fun p => (t.find p.1, p.2)) = true) :
    t.Weighs C (prior rows weights) (weigh entries) := by
  classical
  intro concepts nodup listed S
  have own (p) (mem : p ∈ rows.zip weights) : C p.1 := (all _).1 (List.of_mem_zip mem).1
  rw [eq_of_beq same, each_eq]
  unfold prior
  generalize rows.zip weights = pairs at own
  induction pairs with
  | nil => simp [weigh, sum, List.map_const']
  | cons p pairs ih =>
    have ⟨first, others⟩ := List.forall_mem_cons.1 own
    have one : t.sum concepts (fun c => if p.1 = c then p.2 else 0) S = if S.testBit (t.index p.1) then p.2 else 0 := by
      have ⟨before, after, split⟩ := List.append_of_mem ((listed _).2 first)
      have out := (List.nodup_cons.1 (List.perm_middle.nodup (split ▸ nodup))).1
      rw [sum, split, (List.perm_middle.map _).sum_nat, List.map_cons, List.sum_cons,
        List.sum_eq_zero_iff_forall_eq_nat.2 (List.forall_mem_map.2 fun c mem => by
          simp [show p.1 ≠ c from fun e => out (e ▸ mem)])]
      simp
    simp only [List.map_cons, List.sum_cons]
    rw [sum_add, ← ih others, one, weigh, fold_cons, pick_eq]
    cases bit : S.testBit (t.index p.1) <;> simp [h.find _ first, and_two_pow_eq_zero, bit, weigh]

end Table

end Exactlearn
