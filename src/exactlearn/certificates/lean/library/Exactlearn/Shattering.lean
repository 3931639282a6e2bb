import Exactlearn.Samples

/-!
# The checker for `vc`

A shattered set proves the lower bound. For the upper bound the checker tries all sets, and gives one up once some
pattern on it has too few concepts for the instances to come.
-/

namespace Exactlearn

variable {X L : Type} [DecidableEq L] {t : Table X L} {C : Class X L} {one : L}

def hasAtLeast (n S : Nat) : Bool :=
  down (fun _ => true) (fun _ rest S => Nat.casesOn S false fun less => rest (Nat.land S less)) n S

theorem hasAtLeast_iff {n S} : hasAtLeast n S = true ↔ n ≤ ones S := by
  induction n generalizing S with
  | zero => simp [hasAtLeast]
  | succ n ih =>
    cases S with
    | zero => simp [hasAtLeast]
    | succ S => rw [← ones_and_pred S.succ_ne_zero, Nat.add_le_add_iff_right]; exact ih

/-- Each pattern on the columns has at least `n` concepts of `S`. -/
def patterns (one : L) (n : Nat) (columns : List (Column X L)) (S : Nat) : Bool :=
  fold (fun column rest S => force S fun S =>
    pick (rest (Nat.land S (column.cell one))) (rest (minus S (column.cell one))) false) (hasAtLeast n) columns S

theorem patterns_cons {n S} {column : Column X L} {columns} : patterns one n (column :: columns) S = true ↔
    patterns one n columns (S &&& column.cell one) = true ∧ patterns one n columns (minus S (column.cell one)) = true := by
  simp [patterns]

/-- Distinct columns of the table, which the concepts in `S` shatter. -/
structure Table.Shatters (t : Table X L) (C : Class X L) (one : L) (S : Nat) (columns : List (Column X L)) : Prop where
  mem : ∀ column ∈ columns, column ∈ t.columns
  nodup : (columns.map (·.x)).Nodup
  parts : Exactlearn.Shatters (t.members C S) one (columns.map (·.x))

namespace Table

theorem Shatters.perm {S l l'} (h : t.Shatters C one S l) (perm : l.Perm l') : t.Shatters C one S l' :=
  ⟨fun _ mem => h.mem _ (perm.symm.subset mem), (perm.map _).nodup h.nodup,
    fun part => (h.parts part).imp fun _ hc => ⟨hc.1, fun x mem => hc.2 x ((perm.map _).symm.subset mem)⟩⟩

theorem Shatters.halves (holds : t.Holds C) {S column l} (h : t.Shatters C one S (column :: l)) :
    t.Shatters C one (S &&& column.cell one) l ∧ t.Shatters C one (minus S (column.cell one)) l := by
  have ⟨listed, others⟩ := List.forall_mem_cons.1 h.mem
  have ⟨new, nodup⟩ := List.nodup_cons.1 h.nodup
  have half (b : Bool) {U : Nat} (sub : ∀ i, S.testBit i = true → (column.cell one).testBit i = b → U.testBit i = true) :
      t.Shatters C one U l := by
    refine ⟨others, nodup, fun part => ?_⟩
    have ⟨c, hc, fits⟩ := h.parts fun x => (x = column.x → b = true) ∧ (x ≠ column.x → part x)
    have ⟨first, rest⟩ := List.forall_mem_cons.1 fits
    refine ⟨c, ⟨hc.1, sub _ hc.2 (Bool.eq_iff_iff.2 ((holds.cell listed one c hc.1).trans (by simpa using first)))⟩, ?_⟩
    exact fun x mem => by simpa [show x ≠ column.x from fun e => new (by rwa [e] at mem)] using rest x mem
  exact ⟨half true (by simp +contextual), half false (by simp +contextual)⟩

theorem Shatters.large (holds : t.Holds C) {S l} (h : t.Shatters C one S l) : 2 ^ l.length ≤ ones S := by
  induction l generalizing S with
  | nil =>
    have ⟨c, hc, _⟩ := h.parts fun _ => True
    exact Nat.pos_of_ne_zero fun zero => by simpa [ones_eq_zero zero] using hc.2
  | cons column l ih =>
    rw [← ones_split S (column.cell one), List.length_cons, Nat.pow_succ, Nat.mul_two]
    exact Nat.add_le_add (ih (h.halves holds).1) (ih (h.halves holds).2)

theorem Shatters.patterns (holds : t.Holds C) {S taken more} (h : t.Shatters C one S (taken ++ more)) :
    patterns one (2 ^ more.length) taken S = true := by
  induction taken generalizing S with
  | nil => exact hasAtLeast_iff.2 (h.large holds)
  | cons column taken ih => exact patterns_cons.2 ((h.halves holds).imp ih ih)

/-- Any column of the rest may be taken next. -/
theorem Shatters.take {S taken more column} (h : t.Shatters C one S (taken ++ more)) (mem : column ∈ more) :
    ∃ rest, t.Shatters C one S (column :: taken ++ rest) ∧ rest.length + 1 = more.length ∧
      ∀ other ∈ rest, other ∈ more ∧ other ≠ column := by
  obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
  have moved := h.perm ((List.perm_middle.append_left taken).trans List.perm_middle)
  refine ⟨before ++ after, moved, by simp [Nat.add_assoc], fun other mem => ⟨?_, fun same => ?_⟩⟩
  · exact List.perm_middle.symm.subset (.tail _ mem)
  · exact (List.nodup_cons.1 moved.nodup).1 (List.mem_map_of_mem (List.mem_append_right _ (same ▸ mem)))

/-- Take each column that leaves room for `less` more, and look for those among the earlier ones that did: `fit`. -/
def tryEach (t : Table X L) (one : L) (barren : (taken columns : List (Column X L)) → Bool) (less : Nat)
    (taken columns fit : List (Column X L)) : Bool :=
  fold (fun column rest fit => pick (patterns one (2 ^ less) (column :: taken) t.full)
    (pick (barren (column :: taken) fit) (rest (column :: fit)) false) (rest fit)) (fun _ => true) columns fit

/-- No `missing` of the columns make a shattered set with those `taken`. -/
def barren (t : Table X L) (one : L) (missing : Nat) : (taken columns : List (Column X L)) → Bool :=
  down (fun _ _ _ => false) (fun less deeper _ taken columns => t.tryEach one (deeper 0) less taken columns []) missing 0

theorem barren_sound (holds : t.Holds C) {missing taken columns more} (checked : t.barren one missing taken columns = true)
    (h : t.Shatters C one t.full (taken ++ more)) (length : more.length = missing) : ¬ more ⊆ columns := by
  induction missing generalizing taken columns more with
  | zero => contradiction
  | succ less deeper =>
    change t.tryEach one (t.barren one less) less taken columns [] = true at checked
    have out : ¬ more ⊆ [] := fun sub => by simp [List.subset_nil.1 sub] at length
    rw [← columns.append_nil]
    generalize [] = fit at checked out ⊢
    induction columns generalizing fit with
    | nil => exact out
    | cons column columns ih =>
      rw [tryEach, fold_cons, pick_eq, pick_eq] at checked
      intro sub
      split at checked
      next =>
        split at checked
        next barren =>
          refine ih _ checked (fun sub => ?_) (sub.trans List.perm_middle.symm.subset)
          by_cases mem : column ∈ more
          · have ⟨rest, moved, shorter, others⟩ := h.take mem
            exact deeper barren moved (by omega) fun a ha => List.mem_of_ne_of_mem (others a ha).2 (sub (others a ha).1)
          · exact out fun a ha => List.mem_of_ne_of_mem (fun (e : a = column) => mem (e ▸ ha)) (sub ha)
        next => contradiction
      next unfit =>
        refine ih _ checked out fun a ha => List.mem_of_ne_of_mem (fun e => unfit ?_) (sub ha)
        have ⟨rest, moved, shorter, _⟩ := h.take (e ▸ ha)
        exact (show rest.length = less by omega) ▸ moved.patterns holds

/-- No shattered set of more than `upper` columns ends with column `i`. -/
def endsNone (t : Table X L) (one : L) (upper i : Nat) : Bool :=
  Option.casesOn t.columns[i]? true fun column =>
    pick (patterns one (2 ^ upper) [column] t.full) (t.barren one upper [column] (t.columns.take i)) true

theorem Holds.vc_le (holds : t.Holds C) {upper} (checked : Below (t.endsNone one upper) t.columns.length) :
    (vc C one).suffice upper := by
  have none (n) (le : n ≤ t.columns.length) {l} (h : t.Shatters C one t.full l) (length : l.length = upper + 1) :
      ¬ l ⊆ t.columns.take n := by
    induction n with
    | zero => exact fun sub => by simp [List.subset_nil.1 sub] at length
    | succ n ih =>
      rw [List.take_succ_eq_append_getElem le]
      intro sub
      replace sub := sub.trans (List.perm_append_singleton ..).subset
      refine ih (by omega) fun a ha => List.mem_of_ne_of_mem (fun e => ?_) (sub ha)
      have ⟨rest, moved, shorter, others⟩ := Shatters.take (taken := []) h (e ▸ ha)
      have length : rest.length = upper := by omega
      have ends := checked n le
      simp only [endsNone, List.getElem?_eq_getElem le, length ▸ moved.patterns holds, pick_eq, if_true] at ends
      exact barren_sound holds ends moved length fun a ha => List.mem_of_ne_of_mem (others a ha).2 (sub (others a ha).1)
  refine fun points nodup shatters => Nat.le_of_not_lt fun long => ?_
  let l := (points.take (upper + 1)).map fun x => (holds.instances x).choose
  have mem : l ⊆ t.columns := List.forall_mem_map.2 fun x _ => (holds.instances x).choose_spec.1
  have same : l.map (·.x) = points.take (upper + 1) := by
    rw [List.map_map]; exact List.map_id'' (fun x => (holds.instances x).choose_spec.2) _
  refine none _ (Nat.le_refl _) (l := l) ⟨mem, same ▸ nodup.take, fun part => ?_⟩ (by simp [l]; omega) (by simpa using mem)
  rw [holds.members_full, same]
  exact (shatters part).imp fun _ hc => ⟨hc.1, fun x mem => hc.2 x (List.mem_of_mem_take mem)⟩

theorem Holds.shatters (holds : t.Holds C) {columns S} (mem : columns ⊆ t.columns) (sub : Inside S t.full)
    (checked : patterns one 1 columns S = true) : Exactlearn.Shatters (t.members C S) one (columns.map (·.x)) := by
  intro part
  induction columns generalizing S with
  | nil =>
    have some := (hasAtLeast_iff (n := 1) (S := S)).1 checked
    exact ((holds.nonempty sub).2 fun zero => by simp [zero] at some).imp fun _ hc => ⟨hc, nofun⟩
  | cons column columns ih =>
    have ⟨listed, others⟩ := List.cons_subset.1 mem
    have ⟨yes, no⟩ := patterns_cons.1 checked
    have ⟨c, hc, side, fits⟩ : ∃ c, t.members C S c ∧ ((column.cell one).testBit (t.index c) = true ↔ part column.x) ∧
        ∀ x ∈ columns.map (·.x), (c x = one ↔ part x) := by
      by_cases wanted : part column.x
      · exact (ih others (sub.and _) yes).imp fun c ⟨hc, fits⟩ => ⟨by simp_all [members], by simp_all [members], fits⟩
      · exact (ih others (fun i hi => sub i (by simp_all)) no).imp fun c ⟨hc, fits⟩ =>
          ⟨by simp_all [members], by simp_all [members], fits⟩
    exact ⟨c, hc, List.forall_mem_cons.2 ⟨(holds.cell listed one c hc.1).symm.trans side, fits⟩⟩

/-- The soundness theorem. `chosen` has the columns of a shattered set. -/
theorem Holds.vc (holds : t.Holds C) {most n} (checked : Below (t.endsNone one most) n) (chosen lower upper : Nat)
    (h : (Nat.beq n t.columns.length && Nat.ble most upper && Nat.ble lower (select t.columns chosen).length &&
      patterns one 1 (select t.columns chosen) t.full) = true) : (vc C one).Between lower upper := by
  simp only [Bool.and_eq_true, Nat.beq_eq, Nat.ble_eq] at h
  obtain ⟨⟨⟨rfl, le⟩, long⟩, shattered⟩ := h
  refine ⟨fun k suffices_ => Nat.le_trans long ?_, most, holds.vc_le checked, le⟩
  have sub := select_sublist t.columns chosen
  have shatters := holds.shatters sub.subset (fun _ => id) shattered
  simpa using suffices_ _ (holds.nodup.sublist (sub.map _)) (holds.members_full ▸ shatters)

end Table

end Exactlearn
